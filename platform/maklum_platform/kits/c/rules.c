#include "rules.h"

static int get_store_index(int player) { return player * 8 + 7; }

static int lift_seeds(int *cups, int cup) {
    int seeds = cups[cup];
    cups[cup] = 0;
    return seeds;
}

static bool has_seeds(const int *cups, int player) {
    for (int cup = player * 8; cup < get_store_index(player); cup++)
        if (cups[cup] > 0) return true;
    return false;
}

bool is_legal(const Position *position, int pit) {
    return position->player != NOBODY && position->cups[position->player * 8 + pit - 1] > 0;
}

int lead(const Position *position) {
    return position->cups[get_store_index(ME)] - position->cups[get_store_index(OTHER)];
}

Position play(const Rules *rules, Position position, int pit) {
    int *cups = position.cups;
    int player = position.player, store = get_store_index(player), cup = player * 8 + pit - 1;
    do {
        for (int hand = lift_seeds(cups, cup); hand > 0;) {
            cup = (cup + 1) % 16;
            if (cup != get_store_index(1 - player)) {
                cups[cup]++;
                hand--;
            }
        }
    } while (cup != store && cups[cup] > 1);

    bool chooses_again = cup == store && rules->store_again;
    if (cup != store && cup / 8 == player && cups[14 - cup] > 0) {
        cups[store] += lift_seeds(cups, 14 - cup);
        if (rules->capture_takes_last) cups[store] += lift_seeds(cups, cup);
        chooses_again = rules->capture_again;
    }

    int next = chooses_again ? player : 1 - player, other = 1 - next;
    if (has_seeds(cups, next)) {
        position.player = next;
    } else if (rules->pass_when_empty && has_seeds(cups, other)) {
        position.player = other;
    } else {
        position.player = NOBODY;
        if (rules->sweep_leftovers)
            for (cup = other * 8; cup < get_store_index(other); cup++)
                cups[get_store_index(other)] += lift_seeds(cups, cup);
    }
    return position;
}
