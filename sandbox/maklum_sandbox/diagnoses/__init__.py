"""Finds the cause of a failed build or a forfeit in its log, by the patterns of the language file."""

from maklum_sandbox.diagnoses.diagnostician import Diagnostician
from maklum_sandbox.diagnoses.locations import ErrorLocation, find_error_locations

__all__ = ["Diagnostician", "ErrorLocation", "find_error_locations"]
