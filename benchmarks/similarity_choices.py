"""Counts the pairs that choice agreement lists among 24 variants of one search, and the copies that it finds."""

import itertools
import math

from tests.sandbox.similarity.test_choices import build_index, create_search

EVALUATIONS = (0, 0), (4, 0), (10, 0), (0, 0.5), (6, 0.25), (0, 1)
"""The bonus for an extra choice, and the weight of the seeds in the bot's pits."""


def main() -> None:
    variants = [(depth, *weights, order) for depth, weights, order in itertools.product((2, 3), EVALUATIONS, (1, -1))]
    strategies = list(itertools.starmap(create_search, variants))
    pairs = list(build_index(*strategies).find_agreeing_pairs())
    print(f"Listed: {len(pairs)} of {math.comb(len(variants), 2)} pairs (depth, bonus, pit weight, tie-break)")
    for first, second in pairs:
        print(f"  {variants[first]} {variants[second]}")
    found_count = sum(
        build_index(*strategies, strategy).measure_agreement(index, len(strategies)).is_high
        for index, strategy in enumerate(strategies)
    )
    print(f"Found: {found_count} of {len(strategies)} copies, added to the class one at a time")


if __name__ == "__main__":
    main()
