"""Overrides of Django's date formats, which the admin uses. The defaults omit the time zone."""

DATETIME_FORMAT = "Y-m-d H:i:s T"
