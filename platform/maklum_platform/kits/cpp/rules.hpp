// The rules of an ordinary turn, under any ruleset.
#pragma once

#include <array>

enum { ME, OTHER, NOBODY };

struct Rules {
    bool store_again, capture_again, capture_takes_last, pass_when_empty, sweep_leftovers;
};

struct Position {
    // 0-6 are my pits and 7 my store; 8-14 are the other player's pits and 15 their store.
    std::array<int, 16> cups{};
    // The player to choose: ME, OTHER, or NOBODY once the game is over.
    int player = ME;

    // Pits are numbered from 1 to 7.
    bool is_legal(int pit) const { return player != NOBODY && cups[player * 8 + pit - 1] > 0; }

    // The store of ME minus the store of OTHER.
    int lead() const { return cups[7] - cups[15]; }

    // The position after a legal pit is sown through every relay.
    Position play(const Rules &rules, int pit) const;
};
