// Leaves its answers in a buffer.
use std::io::{stdin, stdout, BufWriter, Write};

fn main() {
    println!("ready");
    let mut out = BufWriter::new(stdout());
    for line in stdin().lines() {
        if line.unwrap().starts_with("choose") {
            writeln!(out, "sow 1").unwrap();
        }
    }
}
