//! The rules of an ordinary turn, under any ruleset.

use std::mem::take;

pub const ME: usize = 0;
pub const OTHER: usize = 1;
pub const NOBODY: usize = 2;

#[derive(Clone, Copy, Default)]
pub struct Rules {
    pub store_again: bool,
    pub capture_again: bool,
    pub capture_takes_last: bool,
    pub pass_when_empty: bool,
    pub sweep_leftovers: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Position {
    /// 0-6 are my pits and 7 my store; 8-14 are the other player's pits and 15 their store.
    pub cups: [i32; 16],
    /// The player to choose: ME, OTHER, or NOBODY once the game is over.
    pub player: usize,
}

fn get_store_index(player: usize) -> usize {
    player * 8 + 7
}

impl Position {
    /// Pits are numbered from 1 to 7.
    pub fn legal_pits(self) -> impl Iterator<Item = usize> {
        (1..=7).filter(move |pit| self.player != NOBODY && self.cups[self.player * 8 + pit - 1] > 0)
    }

    /// The store of ME minus the store of OTHER.
    pub fn lead(self) -> i32 {
        self.cups[get_store_index(ME)] - self.cups[get_store_index(OTHER)]
    }

    /// The position after a legal pit is sown through every relay.
    pub fn play(self, rules: Rules, pit: usize) -> Position {
        let Position { mut cups, player } = self;
        let store = get_store_index(player);
        let mut cup = player * 8 + pit - 1;
        loop {
            let mut hand = take(&mut cups[cup]);
            while hand > 0 {
                cup = (cup + 1) % 16;
                if cup != get_store_index(1 - player) {
                    cups[cup] += 1;
                    hand -= 1;
                }
            }
            if cup == store || cups[cup] == 1 {
                break;
            }
        }

        let mut chooses_again = cup == store && rules.store_again;
        if cup != store && cup / 8 == player && cups[14 - cup] > 0 {
            cups[store] += take(&mut cups[14 - cup]);
            if rules.capture_takes_last {
                cups[store] += take(&mut cups[cup]);
            }
            chooses_again = rules.capture_again;
        }

        let next = if chooses_again { player } else { 1 - player };
        let other = 1 - next;
        let has_seeds = |side: usize| cups[side * 8..get_store_index(side)].iter().any(|&seeds| seeds > 0);
        if has_seeds(next) {
            return Position { cups, player: next };
        }
        if rules.pass_when_empty && has_seeds(other) {
            return Position { cups, player: other };
        }
        if rules.sweep_leftovers {
            for cup in other * 8..get_store_index(other) {
                cups[get_store_index(other)] += take(&mut cups[cup]);
            }
        }
        Position { cups, player: NOBODY }
    }
}
