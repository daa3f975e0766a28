"""A starter Mak Lum bot that searches one choice ahead."""

from maklum_engine import Position, run

EXTRA_CHOICE_BONUS = 10  # The estimated value of an extra choice, in seeds.


def evaluate_position(position: Position, own_seat: int) -> int:
    """Return the heuristic value of `position` for the seat `own_seat`."""
    chooses_again = not position.over and position.seat == own_seat
    return position.lead(own_seat) + (EXTRA_CHOICE_BONUS if chooses_again else 0)


def choose(position: Position) -> int:
    """Return a legal pit, from 1 to 7. Anything that you print goes to the bot's log."""
    return max(position.legal_pits(), key=lambda pit: evaluate_position(position.play(pit), position.seat))


if __name__ == "__main__":
    run(choose)
