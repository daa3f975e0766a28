#include <algorithm>
#include <utility>

#include "rules.hpp"

Position Position::play(const Rules &rules, int pit) const {
    auto next_cups = cups;
    auto get_store_index = [](int side) { return side * 8 + 7; };
    auto lift_seeds = [&](int cup) { return std::exchange(next_cups[cup], 0); };
    auto has_seeds = [&](int side) {
        auto row = next_cups.begin() + side * 8;
        return std::any_of(row, row + 7, [](int seeds) { return seeds > 0; });
    };

    const int store = get_store_index(player);
    int cup = player * 8 + pit - 1;
    do {
        for (int hand = lift_seeds(cup); hand > 0;) {
            cup = (cup + 1) % 16;
            if (cup != get_store_index(1 - player)) {
                next_cups[cup]++;
                hand--;
            }
        }
    } while (cup != store && next_cups[cup] > 1);

    bool chooses_again = cup == store && rules.store_again;
    if (cup != store && cup / 8 == player && next_cups[14 - cup] > 0) {
        next_cups[store] += lift_seeds(14 - cup);
        if (rules.capture_takes_last) next_cups[store] += lift_seeds(cup);
        chooses_again = rules.capture_again;
    }

    const int next = chooses_again ? player : 1 - player, other = 1 - next;
    if (has_seeds(next)) return {next_cups, next};
    if (rules.pass_when_empty && has_seeds(other)) return {next_cups, other};
    if (rules.sweep_leftovers)
        for (cup = other * 8; cup < get_store_index(other); cup++) next_cups[get_store_index(other)] += lift_seeds(cup);
    return {next_cups, NOBODY};
}
