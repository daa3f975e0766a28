"""Writes the record of a finished tournament, and verifies one by recomputing it from its seed and its games."""

import json
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from maklum_engine.games import Match
from maklum_engine.record import Json, RecordError, build_match_record, check_match_record, convert_to_record_error
from maklum_engine.rules import Ruleset
from maklum_engine.terms import MAX_PAIRS, Clock, Scoring, Starts, Terms
from maklum_engine.tournament.commitment import derive_match_terms, derive_receipt_code, hash_seed
from maklum_engine.tournament.corrections import merge_pairings
from maklum_engine.tournament.extension import get_match_lengths
from maklum_engine.tournament.schedule import check_entrant_count, create_next_round
from maklum_engine.tournament.serializers import serialize_standing
from maklum_engine.tournament.standings import compute_standings
from maklum_engine.tournament.state import Disqualification, Entrant, Format, Pairing, Result, Round, Tournament
from maklum_engine.tournament.swiss import WINDOW_SIZE, get_safe_round_count

TOURNAMENT_FORMAT = "maklum-tournament"
TOURNAMENT_VERSION = 3


class Entry(NamedTuple):
    bot: str
    owner: str | None
    version: int
    hash: str


class PlayedMatch(NamedTuple):
    round: int
    table: int
    match: Match


def write_tournament_record(
    name: str,
    tournament: Tournament,
    terms: Terms,
    seed: str,
    entries: Sequence[Entry],
    matches: Iterable[PlayedMatch],
    audit: Sequence[Json] = (),
    reruns: Sequence[Json] = (),
) -> Iterator[str]:
    """Yield one JSON object, a match per chunk. `entries` are in order of number, `matches` in order of play.

    Each of `reruns` has its `round`, its `table` and the `previous_scores` that it replaced.
    """
    header = {
        "format": TOURNAMENT_FORMAT,
        "version": TOURNAMENT_VERSION,
        "name": name,
        "system": str(tournament.format),
        "swiss_rounds": tournament.swiss_rounds,
        "swiss_window": tournament.swiss_window,
        "rules": str(terms.rules),
        "clock": str(terms.clock),
        "pairs": terms.pairs,
        "max_pairs": sum(tournament.match_lengths) or None,
        "starts": str(terms.starts),
        "scoring": str(terms.scoring),
        "seed": seed,
        "seed_hash": hash_seed(seed),
        "entrants": [
            _serialize_entrant(entrant, entry, seed)
            for entrant, entry in zip(tournament.entrants, entries, strict=True)
        ],
        "rounds": [[_serialize_pairing(pairing) for pairing in pairings] for pairings in tournament.rounds],
        "disqualifications": [
            {"entrant_number": event.entrant_number, "annuls_round": event.annuls_round}
            for event in tournament.disqualifications
        ],
        "reruns": list(reruns),
        "standings": list(map(serialize_standing, compute_standings(tournament))),
        "audit": list(audit),
    }
    yield _dump_json(header).removesuffix("}") + ',"matches":['
    tables = {(number, pairing.table): pairing for number, pairing in tournament.iterate_pairings()}
    for index, (number, table, match) in enumerate(matches):
        bots = [entries[side - 1].bot for side in tables[number, table].sides]
        yield (
            ("," if index else "")
            + "\n"
            + _dump_json({"round": number, "table": table, **build_match_record(match, bots)})
        )
    yield "]}\n"


def check_tournament_record(data: Json) -> Tournament:
    """Recompute the tournament from its seed and games, and raise RecordError at the first difference."""
    try:
        data = _upgrade_record(data)
        if hash_seed(data["seed"]) != data["seed_hash"]:
            raise RecordError(f"the hash of 'seed' is not the published 'seed_hash' {data['seed_hash']!r}")
        tournament = _check_rounds(data, _check_entrants(data))
        expected = list(map(serialize_standing, compute_standings(tournament)))
        _check_rows_equal("standings, row", data["standings"], expected, "the results give")
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise convert_to_record_error(error) from None
    return tournament


def _upgrade_record(data: Json) -> Json:
    """`data` in the current format. The rules of formats 1 and 2 are expressed as values of format 3."""
    if data["format"] != TOURNAMENT_FORMAT:
        raise RecordError(f"the format is {data['format']!r}, not {TOURNAMENT_FORMAT!r}")
    version = data["version"]
    if type(version) is not int or not 1 <= version <= TOURNAMENT_VERSION:
        raise RecordError(f"the record has version {version!r}, and this release reads 1 to {TOURNAMENT_VERSION}")
    if version == TOURNAMENT_VERSION:
        return data
    data = data | {"swiss_window": None}
    if version == 2:
        return data
    entrants = data["entrants"]
    disqualified = sorted((entrant["out_in"], entrant["number"]) for entrant in entrants if entrant["out_in"])
    max_round_count = get_safe_round_count(sum(entrant["first_round"] == 1 for entrant in entrants))
    return data | {
        "swiss_rounds": data["swiss_rounds"] and min(data["swiss_rounds"], max_round_count),
        "max_pairs": None,
        "disqualifications": [{"entrant_number": number, "annuls_round": True} for _, number in disqualified],
        "reruns": [],
    }


def _dump_json(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _serialize_entrant(entrant: Entrant, entry: Entry, seed: str) -> Json:
    return {
        "number": entrant.number,
        "first_round": entrant.first_round,
        "out_in": entrant.disqualified_in,
        "bot": entry.bot,
        "owner": entry.owner,
        "version": entry.version,
        "hash": entry.hash,
        "receipt": derive_receipt_code(seed, entry.version, entry.hash),
    }


def _serialize_pairing(pairing: Pairing) -> Json:
    return {"table": pairing.table, "first": pairing.first, "second": pairing.second}


def _check_rows_equal(label: str, actual_rows: Sequence[Json], expected_rows: Sequence[Json], source: str) -> None:
    """Raise RecordError at the first difference. Its message contains `label`, the row number and `source`."""
    for row_number, (actual, expected) in enumerate(zip_longest(actual_rows, expected_rows), 1):
        location = f"{label} {row_number}"
        if actual is None or expected is None:
            raise RecordError(f"{location}: {len(actual_rows)} are listed, but {source} {len(expected_rows)}")
        for field, value in expected.items():
            if actual[field] != value:
                raise RecordError(f"{location}: {field!r} is given as {actual[field]}, but {source} {value}")


def _check_entrants(data: Json) -> Tournament:
    format = Format(data["system"])
    check_entrant_count(format, len(data["entrants"]))
    entrants: list[Entrant] = []
    for number, entry in enumerate(data["entrants"], 1):
        label = f"entrant {number} ({entry['bot']})"
        entrant = Entrant(number, entry["first_round"], entry["out_in"])
        if entry["number"] != number:
            raise RecordError(f"{label}: 'number' is given as {entry['number']}")
        if entry["receipt"] != derive_receipt_code(data["seed"], entry["version"], entry["hash"]):
            raise RecordError(f"{label}: 'version' and 'hash' do not match 'receipt' {entry['receipt']!r}")
        min_first_round = entrants[-1].first_round if entrants else 1
        max_first_round = 1 if format.is_knockout else max(len(data["rounds"]) + 1, data["swiss_rounds"] or 0)
        if not min_first_round <= entrant.first_round <= max_first_round:
            raise RecordError(f"{label} cannot have joined in round {entrant.first_round}")
        if entrant.disqualified_in is not None and not 1 <= entrant.disqualified_in <= len(data["rounds"]):
            raise RecordError(f"{label} cannot have been disqualified in round {entrant.disqualified_in}")
        entrants.append(entrant)
    events = tuple(
        Disqualification(event["entrant_number"], event.get("annuls_round", False))
        for event in data["disqualifications"]
    )
    if sorted(event.entrant_number for event in events) != [
        entrant.number for entrant in entrants if entrant.disqualified_in
    ]:
        raise RecordError("'disqualifications' does not list exactly the entrants that have an 'out_in'")
    match_lengths: tuple[int, ...] = ()
    if data["max_pairs"] is not None:
        if not format.is_knockout or not 1 <= data["pairs"] <= data["max_pairs"] <= MAX_PAIRS:
            raise RecordError(f"'max_pairs' cannot be {data['max_pairs']} with this format and 'pairs'")
        match_lengths = get_match_lengths(data["pairs"], data["max_pairs"])
    if data["swiss_window"] not in (None, WINDOW_SIZE):
        raise RecordError(f"'swiss_window' cannot be {data['swiss_window']!r}: expected null or {WINDOW_SIZE}")
    return Tournament(
        format, tuple(entrants), (), data["swiss_rounds"], match_lengths, events, swiss_window=data["swiss_window"]
    )


def _check_rounds(data: Json, tournament: Tournament) -> Tournament:
    base_terms = Terms(
        Ruleset.parse(data["rules"]),
        Clock.parse(data["clock"]),
        data["pairs"],
        Starts(data["starts"]),
        Scoring(data["scoring"]),
    )
    records = deque(data["matches"])
    first_rerun_round = min((rerun["round"] for rerun in data["reruns"]), default=len(data["rounds"]) + 1)

    def replay_table(number: int, pairing: Pairing) -> Pairing:
        entrants = list(map(tournament.get_entrant, pairing.sides))
        # Before the round of its disqualification, an entrant forfeits only what a rerun left to play.
        may_forfeit = any(
            entrant.is_disqualified_by(number) or (entrant.disqualified_in and number >= first_rerun_round)
            for entrant in entrants
        )
        while not tournament.get_played_outcome(pairing):
            has_record = bool(records) and (records[0]["round"], records[0]["table"]) == (number, pairing.table)
            if may_forfeit and not has_record:
                break
            index = len(pairing.results)
            terms = derive_match_terms(base_terms, data["seed"], number, pairing.table, index, tournament.match_lengths)
            bots = [data["entrants"][side - 1]["bot"] for side in pairing.sides]
            try:
                result = _check_match(records.popleft() if has_record else None, terms, bots)
            except RecordError as error:
                suffix = ", extra pairs" if index else ""
                raise RecordError(f"round {number}, table {pairing.table}{suffix}: {error}") from None
            pairing = pairing._replace(results=(*pairing.results, result))
        return pairing

    for number, recorded_pairings in enumerate(data["rounds"], 1):
        pairings = create_next_round(tournament)
        if pairings is None:
            raise RecordError(f"round {number} is listed, but the tournament ended with round {number - 1}")
        if number > first_rerun_round:
            pairings = _apply_recorded_table_order(tournament.format, recorded_pairings, pairings)
        _check_rows_equal(
            f"round {number}, pairing", recorded_pairings, list(map(_serialize_pairing, pairings)), "the rules give"
        )
        played: Round = tuple(replay_table(number, pairing) for pairing in pairings)
        tournament = replace(tournament, rounds=(*tournament.rounds, played))
    if create_next_round(tournament) is not None:
        raise RecordError(f"round {len(tournament.rounds) + 1} is missing")
    if records:
        raise RecordError(f"round {records[0]['round']}, table {records[0]['table']}: the match belongs to no pairing")
    return tournament


def _apply_recorded_table_order(format: Format, recorded_pairings: Sequence[Json], expected: Round) -> Round:
    """`expected` with the numbers and sides of `recorded_pairings`, which a pairing unchanged by a rerun keeps."""
    if [pairing["table"] for pairing in recorded_pairings] != [pairing.table for pairing in expected]:
        return expected
    return merge_pairings(
        format, tuple(Pairing(row["table"], row["first"], row["second"]) for row in recorded_pairings), expected
    )


def _check_match(record: Json | None, terms: Terms, bots: list[str]) -> Result:
    if record is None:
        raise RecordError("its match is missing")
    # A ruleset can have several spellings.
    record = record | {"rules": str(Ruleset.parse(record["rules"]))}
    for field, value in build_match_record(Match(terms, ()), bots).items():
        if field not in ("score", "games") and record[field] != value:
            raise RecordError(f"{field!r} is given as {record[field]}, but the tournament gives {value}")
    return Result.from_match(check_match_record(record))
