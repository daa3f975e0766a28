// A starter Mak Lum bot that searches one choice ahead.

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rules.h"

enum { EXTRA_CHOICE_BONUS = 10 }; // The estimated value of an extra choice, in seeds.

// Return the heuristic value of `position` for ME.
static int evaluate_position(const Position *position) {
    return lead(position) + (position->player == ME ? EXTRA_CHOICE_BONUS : 0);
}

// Return a legal pit, from 1 to 7. Anything that you print goes to the bot's log.
static int choose(const Rules *rules, Position position, int ms_left) {
    (void)ms_left; // A deeper search will need it.
    int best_pit = 0, best_value = INT_MIN;
    for (int pit = 1; pit <= 7; pit++) {
        if (!is_legal(&position, pit)) continue;
        Position next_position = play(rules, position, pit);
        int value = evaluate_position(&next_position);
        if (value > best_value) {
            best_pit = pit;
            best_value = value;
        }
    }
    return best_pit;
}

int main(void) {
    Rules rules = {0};
    char line[1024];
    while (fgets(line, sizeof line, stdin)) {
        if (strncmp(line, "maklum ", 7) == 0) {
            rules.store_again = strstr(line, " store_again=1");
            rules.capture_again = strstr(line, " capture_again=1");
            rules.capture_takes_last = strstr(line, " capture_takes_last=1");
            rules.pass_when_empty = strstr(line, " pass_when_empty=1");
            rules.sweep_leftovers = strstr(line, " sweep_leftovers=1");
            puts("ready");
        } else if (strncmp(line, "choose ", 7) == 0) {
            // choose SEAT C1 ... C16 PHASE HAND AT MS
            char *tokens[22] = {strtok(line, " ")};
            for (int index = 1; index < 22; index++) tokens[index] = strtok(NULL, " ");
            Position position = {.player = ME};
            for (int cup = 0; cup < 16; cup++) position.cups[cup] = atoi(tokens[2 + cup]);
            printf("\nsow %d\n", choose(&rules, position, atoi(tokens[21])));
        }
        fflush(stdout);
    }
    return 0;
}
