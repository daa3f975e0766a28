/* Chooses legal pits, but never flushes. */
#include <stdio.h>
#include <string.h>

int main(void) {
    char line[512];
    while (fgets(line, sizeof line, stdin)) {
        if (!strncmp(line, "maklum", 6)) printf("ready\n");
        if (strncmp(line, "choose", 6)) continue;
        strtok(line, " ");
        strtok(NULL, " ");
        int pit = 1;
        while (!strcmp(strtok(NULL, " "), "0")) pit++;
        printf("sow %d\n", pit);
    }
}
