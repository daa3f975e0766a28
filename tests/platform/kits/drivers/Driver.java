import java.util.Arrays;
import java.util.Scanner;

public class Driver {
    public static void main(String[] args) {
        for (var input = new Scanner(System.in); input.hasNextLine(); ) {
            int[] values = Arrays.stream(input.nextLine().split(" ")).mapToInt(Integer::parseInt).toArray();
            var rules = new Rules(values[0] == 1, values[1] == 1, values[2] == 1, values[3] == 1, values[4] == 1);
            var next = rules.play(new Rules.Position(Arrays.copyOfRange(values, 5, 21), values[21]), values[22]);
            for (int seeds : next.cups()) System.out.print(seeds + " ");
            System.out.println(next.player());
        }
    }
}
