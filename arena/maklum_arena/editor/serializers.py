"""The JSON of drafts and runs, for the API and the editor's page."""

from django.utils.translation import gettext as _

from maklum_arena.common.labels import format_match_labels, format_version_label
from maklum_arena.common.schemas import Json
from maklum_arena.editor.positions import find_critical_choice_index
from maklum_arena.editor.results import Fault, RunResult
from maklum_arena.jobs.selectors import get_language_keys
from maklum_arena.models import Draft, Run, User, Worker
from maklum_arena.replays.selectors import StoredGame, attach_private_notes
from maklum_arena.replays.viewer.serializers import serialize_replay
from maklum_engine.games import Game
from maklum_engine.record import serialize_game
from maklum_engine.sowing import NORTH, SOUTH


def serialize_draft_summary(draft: Draft) -> Json:
    return {
        "id": draft.pk,
        "name": draft.name,
        "language": draft.language or None,
        "entry": draft.entry,
        "revision": draft.revision,
        "course": draft.course and draft.course.slug,
        "assignment": draft.assignment_id,
        "is_coursework": draft.is_coursework,
        "updated_at": draft.updated_at,
    }


def serialize_draft(draft: Draft) -> Json:
    return serialize_draft_summary(draft) | {"files": draft.files}


def serialize_run(run: Run, *, include_replays: bool = False) -> Json:
    """Load `run` with `get_run_or_404`."""
    result = RunResult.from_blob(run.result) if run.result else RunResult()
    status = "finished" if run.result else "running" if run.job.leased_until else "queued"
    answer = result.answer and run.position and {**result.answer._asdict(), "played_pit": run.position["played_pit"]}
    data = {
        "id": run.pk,
        "status": status,
        "delay": _describe_delay(run) if status == "queued" else None,
        "opponent": run.opponent_id,
        "rules": run.rules,
        "clock": run.clock,
        "starts": run.starts,
        "seed": run.seed,
        "games": [_serialize_game(game) for game in result.games],
        "answer": answer,
        "diagnosis": _describe_failure(result),
        "build_log": result.build_log,
        "markers": [marker._asdict() for marker in result.markers],
    }
    if include_replays:
        data["summary"] = _summarize_result(result)
        data["replays"] = [_serialize_run_replay(run, number, game) for number, game in enumerate(result.games, 1)]
    return data


def serialize_linked_game(user: User, stored_game: StoredGame, choice_number: int | None) -> Json:
    """A match's game for the replay panel, from the loser's side."""
    match, game, seat = stored_game.match, attach_private_notes(user, stored_game), get_losing_seat(stored_game.game)
    return {
        "title": _("Match %(number)s") % {"number": match.pk},
        "origin": {"match": match.pk, "game": stored_game.number},
        "seat": seat,
        "choice_index": choice_number - 1 if choice_number else find_critical_choice_index(stored_game, seat),
        "replay": serialize_replay(game, match.ruleset, match.time_control, format_match_labels(match)),
    }


def get_losing_seat(game: Game) -> int:
    """South after a draw."""
    return NORTH if game.stores[NORTH] < game.stores[SOUTH] else SOUTH


def _serialize_game(game: Game) -> Json:
    notes = game.notes[game.get_seat(0)]
    return serialize_game(game) | {"logs": notes.logs, "comments": notes.comments}


def _serialize_run_replay(run: Run, number: int, game: Game) -> Json:
    seat = game.get_seat(0)
    names = [_("Your draft"), format_version_label(run.opponent) if run.opponent else ""]
    title = _("As North: %(own)d–%(other)d") if seat else _("As South: %(own)d–%(other)d")
    return {
        "title": title % {"own": game.stores[seat], "other": game.stores[1 - seat]},
        "origin": {"run": run.pk, "game": number},
        "seat": seat,
        "is_forfeit": game.offender == seat,
        "choice_index": len(game.choices) if game.offender == seat else 0,
        "replay": serialize_replay(game, run.ruleset, run.time_control, names),
    }


def _summarize_result(result: RunResult) -> str:
    if not result.games:
        return _("Your draft chooses pit %(pit)s.") % {"pit": result.answer.pit} if result.answer else ""
    own, other = (sum(game.stores[game.get_seat(bot)] for game in result.games) for bot in (0, 1))
    if own == other:
        return _("A draw, %(seeds)s each.") % {"seeds": own}
    if own > other:
        return _("Your draft wins the pair, %(own)d to %(other)d.") % {"own": own, "other": other}
    return _("Your draft loses the pair, %(own)d to %(other)d.") % {"own": own, "other": other}


def _describe_failure(result: RunResult) -> str | None:
    if result.fault == Fault.OPPONENT:
        return _("The opponent can no longer play. Choose another.")
    if result.fault == Fault.PLATFORM:
        return _("The site failed to run this code, through no fault of yours. Run it again, or tell the organiser.")
    return result.diagnosis.render(_) if result.diagnosis else None


def _describe_delay(run: Run) -> str | None:
    if run.job.languages not in get_language_keys(Worker.objects.filter_live()):
        return _("No worker that runs this language is online. The run waits for one.")
    return None
