/** The rules of an ordinary turn, under any ruleset. */
record Rules(
        boolean storeAgain,
        boolean captureAgain,
        boolean captureTakesLast,
        boolean passWhenEmpty,
        boolean sweepLeftovers) {

    static final int ME = 0, OTHER = 1, NOBODY = 2;

    /**
     * Cups 0-6 are my pits and 7 my store; 8-14 are the other player's pits and 15 their store. {@code player}
     * is the player to choose: ME, OTHER, or NOBODY once the game is over.
     */
    record Position(int[] cups, int player) {
        /** Pits are numbered from 1 to 7. */
        boolean isLegal(int pit) {
            return player != NOBODY && cups[player * 8 + pit - 1] > 0;
        }

        /** The store of ME minus the store of OTHER. */
        int lead() {
            return cups[getStoreIndex(ME)] - cups[getStoreIndex(OTHER)];
        }
    }

    /** The position after a legal pit is sown through every relay. */
    Position play(Position position, int pit) {
        int[] cups = position.cups().clone();
        int player = position.player(), store = getStoreIndex(player), cup = player * 8 + pit - 1;
        do {
            for (int hand = liftSeeds(cups, cup); hand > 0; ) {
                cup = (cup + 1) % 16;
                if (cup != getStoreIndex(1 - player)) {
                    cups[cup]++;
                    hand--;
                }
            }
        } while (cup != store && cups[cup] > 1);

        boolean choosesAgain = cup == store && storeAgain;
        if (cup != store && cup / 8 == player && cups[14 - cup] > 0) {
            cups[store] += liftSeeds(cups, 14 - cup);
            if (captureTakesLast) cups[store] += liftSeeds(cups, cup);
            choosesAgain = captureAgain;
        }

        int next = choosesAgain ? player : 1 - player, other = 1 - next;
        if (hasSeeds(cups, next)) return new Position(cups, next);
        if (passWhenEmpty && hasSeeds(cups, other)) return new Position(cups, other);
        if (sweepLeftovers) {
            for (cup = other * 8; cup < getStoreIndex(other); cup++) cups[getStoreIndex(other)] += liftSeeds(cups, cup);
        }
        return new Position(cups, NOBODY);
    }

    private static int getStoreIndex(int player) {
        return player * 8 + 7;
    }

    private static int liftSeeds(int[] cups, int cup) {
        int seeds = cups[cup];
        cups[cup] = 0;
        return seeds;
    }

    private static boolean hasSeeds(int[] cups, int player) {
        for (int cup = player * 8; cup < getStoreIndex(player); cup++) {
            if (cups[cup] > 0) return true;
        }
        return false;
    }
}
