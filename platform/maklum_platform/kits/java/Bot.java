import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;

/** A starter Mak Lum bot that searches one choice ahead. */
public class Bot {
    /** The estimated value of an extra choice, in seeds. */
    static final int EXTRA_CHOICE_BONUS = 10;

    /** Return the heuristic value of {@code position} for ME. */
    static int evaluatePosition(Rules.Position position) {
        return position.lead() + (position.player() == Rules.ME ? EXTRA_CHOICE_BONUS : 0);
    }

    /** Return a legal pit, from 1 to 7. Anything that you print goes to the bot's log. */
    static int choose(Rules rules, Rules.Position position, int msLeft) {
        int bestPit = 0, bestValue = Integer.MIN_VALUE;
        for (int pit = 1; pit <= 7; pit++) {
            if (!position.isLegal(pit)) continue;
            int value = evaluatePosition(rules.play(position, pit));
            if (value > bestValue) {
                bestPit = pit;
                bestValue = value;
            }
        }
        return bestPit;
    }

    public static void main(String[] args) throws IOException {
        var input = new BufferedReader(new InputStreamReader(System.in));
        Rules rules = null;
        for (String line; (line = input.readLine()) != null; ) {
            var tokens = List.of(line.split(" "));
            if (tokens.get(0).equals("maklum")) {
                rules = new Rules(
                        tokens.contains("store_again=1"),
                        tokens.contains("capture_again=1"),
                        tokens.contains("capture_takes_last=1"),
                        tokens.contains("pass_when_empty=1"),
                        tokens.contains("sweep_leftovers=1"));
                System.out.println("ready");
            } else if (tokens.get(0).equals("choose")) {
                // choose SEAT C1 ... C16 PHASE HAND AT MS
                int[] cups = new int[16];
                for (int cup = 0; cup < 16; cup++) cups[cup] = Integer.parseInt(tokens.get(2 + cup));
                int pit = choose(rules, new Rules.Position(cups, Rules.ME), Integer.parseInt(tokens.get(21)));
                System.out.println("\nsow " + pit);
            }
            System.out.flush();
        }
    }
}
