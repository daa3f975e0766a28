// The rules of an ordinary turn, under any ruleset.
#ifndef RULES_H
#define RULES_H

#include <stdbool.h>

enum { ME, OTHER, NOBODY };

typedef struct {
    bool store_again, capture_again, capture_takes_last, pass_when_empty, sweep_leftovers;
} Rules;

typedef struct {
    int cups[16]; // 0-6 are my pits and 7 my store; 8-14 are the other player's pits and 15 their store.
    int player;   // The player to choose: ME, OTHER, or NOBODY once the game is over.
} Position;

// Pits are numbered from 1 to 7.
bool is_legal(const Position *position, int pit);

// The store of ME minus the store of OTHER.
int lead(const Position *position);

// The position after a legal pit is sown through every relay.
Position play(const Rules *rules, Position position, int pit);

#endif
