#include <stdio.h>

#include "rules.h"

int main(void) {
    for (int values[23];;) {
        for (int i = 0; i < 23; i++)
            if (scanf("%d", &values[i]) != 1) return 0;
        Rules rules = {values[0], values[1], values[2], values[3], values[4]};
        Position position = {.player = values[21]};
        for (int cup = 0; cup < 16; cup++) position.cups[cup] = values[5 + cup];
        position = play(&rules, position, values[22]);
        for (int cup = 0; cup < 16; cup++) printf("%d ", position.cups[cup]);
        printf("%d\n", position.player);
    }
}
