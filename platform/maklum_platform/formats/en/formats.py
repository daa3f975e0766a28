from maklum_platform.formats import DATETIME_FORMAT

__all__ = ["DATETIME_FORMAT"]
