"""The baseline for the strongest house bot: a conventional alpha-beta search in plain Python.

It uses iterative deepening within a time budget, and a transposition table for bounds and move ordering.
"""

from maklum_engine import run, time_left

INFINITY = 1000
SOLVED_DEPTH = 1000
RESERVE_SECONDS = 0.025


class SearchTimeoutError(Exception):
    pass


class Search:
    def __init__(self, seat, min_time_left):
        self.seat = seat
        self.min_time_left = min_time_left
        self.table = {}
        self.estimate_count = 0

    def search_position(self, position, depth, alpha, beta):
        """The minimax lead of `self.seat` at `depth`, and the chooser's best pit."""
        if position.over:
            return position.lead(self.seat), 0
        if depth == 0:
            self.estimate_count += 1
            return position.lead(self.seat), 0
        if time_left() < self.min_time_left:
            raise SearchTimeoutError

        pits = position.legal_pits()
        if entry := self.table.get(position.state):
            entry_depth, lower, upper, pit = entry
            if entry_depth >= depth and (lower >= beta or upper <= alpha or lower == upper):
                self.estimate_count += entry_depth != SOLVED_DEPTH
                return upper if upper <= alpha else lower, pit
            pits.remove(pit)
            pits.insert(0, pit)

        is_maximizing = position.seat == self.seat
        estimate_count, low, high = self.estimate_count, alpha, beta
        best_value, best_pit = -INFINITY if is_maximizing else INFINITY, 0
        for pit in pits:
            value, _ = self.search_position(position.play(pit), depth - 1, low, high)
            if is_maximizing and value > best_value:
                best_value, best_pit, low = value, pit, max(low, value)
            elif not is_maximizing and value < best_value:
                best_value, best_pit, high = value, pit, min(high, value)
            if low >= high:
                break
        self.table[position.state] = (
            SOLVED_DEPTH if estimate_count == self.estimate_count else depth,
            best_value if best_value > alpha else -INFINITY,
            best_value if best_value < beta else INFINITY,
            best_pit,
        )
        return best_value, best_pit


def choose_pit(position):
    pits = position.legal_pits()
    if len(pits) == 1:
        return pits[0]
    # Endgames are solved quickly, so most of the time is spent early in the game.
    search = Search(position.seat, max(RESERVE_SECONDS, time_left() * 0.8 - 0.02))
    pit, depth = pits[0], 0
    try:
        while depth == 0 or search.estimate_count:
            search.estimate_count = 0
            depth += 1
            _, pit = search.search_position(position, depth, -INFINITY, INFINITY)
    except SearchTimeoutError:
        depth -= 1
    return pit, f"depth {depth}"


if __name__ == "__main__":
    run(choose_pit)
