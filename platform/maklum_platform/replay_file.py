"""Writes a match as a self-contained HTML file that embeds the replay viewer."""

import json
from collections.abc import Sequence
from pathlib import Path

from maklum_engine.games import Match
from maklum_engine.replay_data import serialize_replay

_RENDERED_PAGE_PATH = Path(__file__).with_name("replay_page.html")
"""Only in the wheel that a site gives to authors, who have no Django to render the page."""
_DATA_TAG = '<script type="application/json" id="match">'


def write_replay_file(match: Match, names: Sequence[str], path: Path) -> None:
    """Write `match`, with both bots' logs, to `path`. `names` are those of the first and second bot."""
    terms = match.terms
    games = [
        {
            **serialize_replay(game, terms.rules, terms.clock, names),
            "diagnosis": game.diagnosis.render() if game.diagnosis else "",
        }
        for game in match.games
    ]
    score = "{:g}–{:g}".format(*match.score)
    labels = {"first": names[0], "score": score, "second": names[1], "rules": str(terms.rules)}
    # A literal `<` in a log could close the script element.
    data = json.dumps({"labels": labels, "games": games}).replace("<", r"\u003c")
    path.write_text(_load_page().replace(_DATA_TAG, _DATA_TAG + data), encoding="utf-8")


def _load_page() -> str:
    if _RENDERED_PAGE_PATH.exists():
        return _RENDERED_PAGE_PATH.read_text(encoding="utf-8")
    from maklum_arena.replays.viewer.standalone_page import render_standalone_page

    return render_standalone_page()
