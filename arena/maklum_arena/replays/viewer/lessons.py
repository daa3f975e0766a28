"""The example positions of the rules page. The engine plays them, so they always match the rules."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from maklum_engine.animation import Json, animate_choices
from maklum_engine.rules import RULESETS, TRADITIONAL_START
from maklum_engine.sowing import SOUTH, State, create_initial_state

_SWITCHES = RULESETS["maklum"].switches


@dataclass(frozen=True)
class Lesson:
    slug: str
    title: str
    text: str
    state: State
    choices: tuple[str, ...]
    outcome: str

    @property
    def script_id(self) -> str:
        return f"lesson-{self.slug}"

    @property
    def animation(self) -> Json:
        return {**animate_choices(self.state.copy(), _SWITCHES, self.choices), "result": self.outcome}


def _create_south_turn_state(south: list[int], north: list[int], stores: tuple[int, int] = (0, 0)) -> State:
    return [*south, stores[0], *north, stores[1], SOUTH, 0, 0]


def build_turn_lessons() -> list[Lesson]:
    return [
        Lesson(
            "sowing",
            _("Sowing"),
            _(
                "Choose one of your pits, lift all its seeds and drop them clockwise, one to a cup. "
                "Your own store gets a seed; the other store is skipped. "
                "If the last seed falls into an empty pit of theirs, it is dead and your turn ends."
            ),
            _create_south_turn_state([2, 0, 3, 0, 5, 1, 2], [2, 0, 3, 1, 0, 4, 2]),
            ("S5",),
            _("The last seed is dead, so North chooses next."),
        ),
        Lesson(
            "store",
            _("Ending in your store"),
            _("If the last seed falls into your own store, you choose again. Count ahead, and you can do so often."),
            _create_south_turn_state([1, 2, 0, 4, 0, 2, 0], [3, 1, 0, 2, 4, 0, 1]),
            ("S6", "S7", "S4"),
            _("Three choices in a row, and South chooses yet again."),
        ),
        Lesson(
            "relay",
            _("Relay"),
            _(
                "If the last seed falls into a pit that holds seeds, on either side, "
                "lift them all and sow on. There is no choice to make, and no limit to the laps."
            ),
            _create_south_turn_state([2, 0, 2, 1, 0, 3, 0], [1, 0, 2, 0, 3, 1, 2]),
            ("S1",),
            _("Two relays, and then a dead seed ends the turn."),
        ),
        Lesson(
            "capture",
            _("Capture"),
            _(
                "If the last seed falls into an empty pit of yours, the seeds opposite go to your store, "
                "and you choose again. Your seed stays. With nothing opposite, your turn ends."
            ),
            _create_south_turn_state([0, 3, 1, 2, 0, 1, 0], [1, 2, 9, 0, 3, 0, 2]),
            ("S2",),
            _("South has captured 9 seeds, and chooses again."),
        ),
        Lesson(
            "end",
            _("The end"),
            _(
                "The game ends when the player who must choose has no seeds in their row. "
                "The fuller store wins, and equal stores draw. Seeds left in pits count for nobody."
            ),
            _create_south_turn_state([0, 0, 0, 0, 0, 2, 0], [0, 3, 0, 1, 0, 2, 0], stores=(46, 44)),
            ("S6", "S7"),
            _("South must choose from an empty row, and wins 48 to 44."),
        ),
    ]


def build_race_lesson() -> Lesson:
    return Lesson(
        "race",
        _("The town race"),
        _(
            "A game opens with both players taking their first turn at once. "
            "Each chooses in secret, and the two hands sow in step until one of them stops."
        ),
        create_initial_state(TRADITIONAL_START, _SWITCHES),
        ("6/7",),
        _("One hand has stopped, and the race is over."),
    )
