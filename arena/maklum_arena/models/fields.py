"""Field validators, and a base class for models that have a ruleset and a clock."""

import zoneinfo
from functools import cache

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext_lazy as _

from maklum_engine.rules import RULESETS, Ruleset
from maklum_engine.terms import Clock

_TIME_ZONE_AREAS = (
    *("Africa/", "America/", "Antarctica/", "Arctic/", "Asia/"),
    *("Atlantic/", "Australia/", "Europe/", "Indian/", "Pacific/"),
)


@cache
def list_time_zones() -> list[str]:
    """UTC and the geographic IANA zones."""
    return ["UTC", *sorted(name for name in zoneinfo.available_timezones() if name.startswith(_TIME_ZONE_AREAS))]


def validate_time_zone(name: str) -> None:
    # The API also accepts aliases such as US/Eastern, which the form does not list.
    if name not in zoneinfo.available_timezones():
        message = _("The time zone “%(value)s” is unknown. Enter one such as Asia/Bangkok.")
        raise ValidationError(message % {"value": name})


def validate_rules(text: str) -> None:
    try:
        Ruleset.parse(text)
    except ValueError:
        message = _("Enter one of %(names)s, with optional changes such as sungka,race=0.")
        raise ValidationError(message % {"names": ", ".join(RULESETS)}) from None


def validate_clock(text: str) -> None:
    try:
        Clock.parse(text)
    except ValueError:
        message = _("The clock “%(value)s” is invalid. Give seconds per game plus seconds per choice, such as 1+0.02.")
        raise ValidationError(message % {"value": text}) from None


class RulesAndClock(models.Model):
    rules = models.CharField(_("ruleset"), max_length=150, default="maklum", validators=[validate_rules])
    clock = models.CharField(_("clock"), max_length=30, default=str(Clock()), validators=[validate_clock])

    class Meta:
        abstract = True

    @property
    def ruleset(self) -> Ruleset:
        return Ruleset.parse(self.rules)

    @property
    def time_control(self) -> Clock:
        return Clock.parse(self.clock)
