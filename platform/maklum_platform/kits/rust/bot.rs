//! A starter Mak Lum bot that searches one choice ahead.

mod rules;

use rules::{ME, Position, Rules};

/// The estimated value of an extra choice, in seeds.
const EXTRA_CHOICE_BONUS: i32 = 10;

/// Return the heuristic value of `position` for ME.
fn evaluate_position(position: Position) -> i32 {
    position.lead() + if position.player == ME { EXTRA_CHOICE_BONUS } else { 0 }
}

/// Return a legal pit, from 1 to 7. Anything that you print goes to the bot's log.
fn choose(rules: Rules, position: Position, _ms_left: u64) -> usize {
    let compute_cost = |&pit: &usize| -evaluate_position(position.play(rules, pit));
    position.legal_pits().min_by_key(compute_cost).expect("the referee sends a request only if a pit is legal")
}

fn main() {
    let mut rules = Rules::default();
    for line in std::io::stdin().lines().map_while(Result::ok) {
        let tokens: Vec<&str> = line.split_whitespace().collect();
        match tokens.first() {
            Some(&"maklum") => {
                rules = Rules {
                    store_again: tokens.contains(&"store_again=1"),
                    capture_again: tokens.contains(&"capture_again=1"),
                    capture_takes_last: tokens.contains(&"capture_takes_last=1"),
                    pass_when_empty: tokens.contains(&"pass_when_empty=1"),
                    sweep_leftovers: tokens.contains(&"sweep_leftovers=1"),
                };
                println!("ready");
            }
            Some(&"choose") => {
                // choose SEAT C1 ... C16 PHASE HAND AT MS
                let cups = std::array::from_fn(|cup| tokens[2 + cup].parse().unwrap());
                let pit = choose(rules, Position { cups, player: ME }, tokens[21].parse().unwrap());
                println!("\nsow {pit}");
            }
            _ => {}
        }
    }
}
