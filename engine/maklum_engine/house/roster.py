"""The registry of house bots, weakest first. Importing it loads neither numba nor numpy."""

from maklum_engine.house.bot import HouseBot
from maklum_engine.house.strategies import (
    SearchStrategy,
    choose_equilibrium_pit,
    choose_greedy_pit,
    choose_half_greedy_pit,
    choose_random_pit,
)
from maklum_engine.messages import Message
from maklum_engine.search.searcher import load_compiled_search

__all__ = ["ANCHOR", "HOUSE_BOTS", "HouseBot", "warm_up"]

HOUSE_BOTS: dict[str, HouseBot] = {
    bot.name: bot
    for bot in (
        HouseBot("random", Message("Chooses any pit that holds seeds."), choose_random_pit),
        HouseBot("raft", Message("Drifts: greedy half of the time, random the rest."), choose_half_greedy_pit),
        HouseBot("greedy", Message("Takes the most seeds it can right now."), choose_greedy_pit),
        HouseBot(
            "sampan",
            Message("Paddles along, a choice or two ahead. All ratings are measured from it."),
            SearchStrategy(nodes=60, simultaneous_strategy=choose_random_pit, compiled=False),
        ),
        HouseBot(
            "barge",
            Message("Sees far down the river and is hard to turn aside."),
            SearchStrategy(nodes=15_000, simultaneous_strategy=choose_greedy_pit),
        ),
        HouseBot(
            "naga",
            Message("The serpent of the river, and the strongest of the house."),
            SearchStrategy(nodes=500_000, simultaneous_strategy=choose_equilibrium_pit),
        ),
    )
}

ANCHOR = "sampan"
"""Ratings are pinned to this bot, so its choices must never change."""


def warm_up() -> None:
    """Compile the search or load it from the cache, so that `needs_compiler` bots have no first-call delay."""
    load_compiled_search()
