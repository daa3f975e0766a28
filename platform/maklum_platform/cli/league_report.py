"""Output formats of a local league: a table and JSON."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from maklum_engine.games import Match
from maklum_engine.rating.elo import ANCHOR_ELO
from maklum_engine.rating.league import Standing
from maklum_engine.terms import Terms
from maklum_platform.cli.terminal import print_json, print_output, print_table

type LeagueStatus = Literal["finished", "interrupted"]


@dataclass
class LeagueReport:
    names: Sequence[str]
    anchor: int | None
    terms: Terms
    errors: dict[str, str]
    """By the name of a bot that could not be read or built."""
    diagnoses: dict[int, str] = field(default_factory=dict)
    """The cause of each bot's first forfeit."""

    def record_diagnoses(self, bots: tuple[int, int], match: Match) -> None:
        for game in match.games:
            if game.offender is not None and game.diagnosis:
                self.diagnoses.setdefault(bots[game.offender ^ game.south], game.diagnosis.render().rstrip())

    def print_standings(self, standings: Sequence[Standing], status: LeagueStatus, as_json: bool) -> None:
        rated_bots = {standing.bot for standing in standings}
        unrated_names = [name for bot, name in enumerate(self.names) if bot not in rated_bots]
        anchor_name = None if self.anchor is None else self.names[self.anchor]
        if as_json:
            print_json(
                {
                    "status": status,
                    "standings": [self._serialize_standing(standing) for standing in standings],
                    "unrated": unrated_names,
                    "failed": [{"name": name, "error": error} for name, error in self.errors.items()],
                    "anchor": anchor_name,
                    "rules": str(self.terms.rules),
                    "clock": str(self.terms.clock),
                    "seed": self.terms.seed,
                }
            )
            return

        for standing in standings:
            if diagnosis := self.diagnoses.get(standing.bot):
                suspension = ", and was suspended" if standing.is_suspended else ""
                games = "game" if standing.forfeits == 1 else "games"
                print_output(f"{self.names[standing.bot]} forfeited {standing.forfeits} {games}{suspension}:")
                print_output(f"{diagnosis}\n")
        if standings:
            header = "Rank", "Bot", "Elo", "Margin", "Pairs", "Won", "Drawn", "Lost", "Forfeits"
            print_table([header, *map(self._format_row, standings)], right_aligned=(0, *range(2, len(header))))
            scale = f"{anchor_name} is rated {ANCHOR_ELO}" if anchor_name else "The mean rating is 0"
            print_output(f"\n{scale}. Ranks follow Elo minus its 95% margin.")
        if unrated_names:
            print_output(f"No result yet: {', '.join(unrated_names)}")
        if self.errors:
            print_output(f"Could not be built: {', '.join(self.errors)}")
        verb = "Played" if status == "finished" else "Interrupted after"
        pair_count = sum(standing.pairs for standing in standings) // 2
        terms = self.terms
        print_output(f"{verb} {pair_count} pairs with --rules {terms.rules} --clock {terms.clock} --seed {terms.seed}")

    def _serialize_standing(self, standing: Standing) -> dict[str, object]:
        fields = standing._asdict()
        bot, is_suspended = fields.pop("bot"), fields.pop("is_suspended")
        return {"name": self.names[bot], **fields, "suspended": is_suspended, "diagnosis": self.diagnoses.get(bot)}

    def _format_row(self, standing: Standing) -> tuple[object, ...]:
        rating = round(standing.elo), f"± {standing.margin:.0f}"
        counts = standing.pairs, standing.wins, standing.draws, standing.losses, standing.forfeits
        return standing.rank, self.names[standing.bot], *rating, *counts
