"""Reads the board that a page displays, and computes the expected boards with the engine."""

from maklum_engine import notation
from maklum_engine.sowing import CHOOSER, CUPS, HAND

# Counts each container's seeds by their screen coordinates, independently of its count label.
_READ_BOARD_SCRIPT = """() => {
  const board = document.querySelector(".board");
  const seeds = [...board.querySelectorAll(".seed")].map((seed) => seed.getBoundingClientRect());
  const containers = Array.from({ length: 18 }, (_, container) => container);
  const seedCounts = containers.map((container) => {
    const element = board.querySelector(`[data-bowl="${container}"]`);
    if (element.closest(".idle")) return 0;
    const bowl = element.getBoundingClientRect();
    return seeds.filter(({ x, y, width, height }) => Math.hypot(
      (x + width / 2 - bowl.x) / bowl.width - 0.5, (y + height / 2 - bowl.y) / bowl.height - 0.5) < 0.5).length;
  });
  const labelCounts = containers.map((container) =>
    Number(board.querySelector(`[data-count="${container}"]`).textContent));
  return { seedCounts, labelCounts };
}"""

_COLLECT_BOARDS_SCRIPT = f"""(action) => {{
  const readBoard = {_READ_BOARD_SCRIPT};
  const scrubber = document.querySelector('[data-part="scrubber"]');
  const boards = [readBoard()];
  while (scrubber.value !== scrubber.max) {{
    document.querySelector(`[data-action="${{action}}"]`).click();
    boards.push(readBoard());
  }}
  return boards;
}}"""


def _validate_counts(board):
    assert board["seedCounts"] == board["labelCounts"]
    return board["labelCounts"]


def read_displayed_board(page):
    """The seed counts of 16 cups and two hands. Requires reduced motion, or seeds may be in mid-transition."""
    return _validate_counts(page.evaluate(_READ_BOARD_SCRIPT))


def collect_boards(page, unit):
    """The current board and each later one, stepping by `unit`: "seed", "lap" or "choice"."""
    return [_validate_counts(board) for board in page.evaluate(_COLLECT_BOARDS_SCRIPT, f"{unit}-next")]


def compute_engine_boards(start, rules, choices):
    """The board before each choice, and the last."""
    return [
        [*state[:CUPS], *(state[HAND] if seat != state[CHOOSER] else 0 for seat in (0, 1))]
        for state in notation.iterate_states(start, rules.switches, choices)
    ]
