#[allow(dead_code)]
mod rules;

fn main() {
    for line in std::io::stdin().lines() {
        let values: Vec<usize> = line.unwrap().split(' ').map(|token| token.parse().unwrap()).collect();
        let rules = rules::Rules {
            store_again: values[0] == 1,
            capture_again: values[1] == 1,
            capture_takes_last: values[2] == 1,
            pass_when_empty: values[3] == 1,
            sweep_leftovers: values[4] == 1,
        };
        let cups = std::array::from_fn(|cup| values[5 + cup] as i32);
        let next = rules::Position { cups, player: values[21] }.play(rules, values[22]);
        println!("{} {}", next.cups.map(|seeds| seeds.to_string()).join(" "), next.player);
    }
}
