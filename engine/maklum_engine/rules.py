"""Rulesets: six switches, four named presets, and their text format."""

from typing import NamedTuple

TRADITIONAL_START = (7, 7, 7, 7, 7, 7, 7)


class Ruleset(NamedTuple):
    """The defaults are `maklum`. The order of the fields is the order of the bits in `switches`."""

    race: bool = True
    store_again: bool = True
    capture_again: bool = True
    capture_takes_last: bool = False
    pass_when_empty: bool = False
    sweep_leftovers: bool = False

    @classmethod
    def parse(cls, text: str) -> Ruleset:
        """Parse a preset name with optional overrides, such as `sungka,race=0`."""
        name, *overrides = (part.strip() for part in text.lower().split(","))
        if name not in RULESETS:
            raise ValueError(f"Unknown ruleset {name!r}: use one of {', '.join(RULESETS)}.")
        switches = RULESETS[name]._asdict()
        for override in overrides:
            switch, _, value = (part.strip() for part in override.partition("="))
            if switch not in switches or value not in ("0", "1"):
                raise ValueError(f"Invalid ruleset override {override!r}: set one of {', '.join(switches)} to 0 or 1.")
            switches[switch] = value == "1"
        return cls(**switches)

    @property
    def switches(self) -> int:
        """The ruleset as the bit mask that the sowing functions take."""
        return self[0] | self[1] << 1 | self[2] << 2 | self[3] << 3 | self[4] << 4 | self[5] << 5

    def __str__(self) -> str:
        name = min(RULESETS, key=lambda name: (RULESETS[name].switches ^ self.switches).bit_count())
        settings = zip(self._fields, self, RULESETS[name], strict=True)
        return ",".join(
            [name, *(f"{switch}={enabled:d}" for switch, enabled, default in settings if enabled != default)]
        )


RULESETS = {
    "maklum": Ruleset(),
    "masters": Ruleset(store_again=False, capture_again=False, sweep_leftovers=True),
    "sungka": Ruleset(capture_again=False, capture_takes_last=True, pass_when_empty=True),
    "championship": Ruleset(race=False, store_again=False, capture_again=False, sweep_leftovers=True),
}
