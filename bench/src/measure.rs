//! Timing side by side.

use std::time::{Duration, Instant};

use crate::Result;

const ROUNDS: usize = 7;
const MIN_TIME: Duration = Duration::from_millis(700);
/// Past this, two rounds are enough.
const MAX_TIME: Duration = Duration::from_secs(6);

/// What a contender gives. All must give the same.
pub trait Answer: PartialEq {
    fn matches(&self) -> u64;
}

impl Answer for u64 {
    fn matches(&self) -> u64 {
        *self
    }
}

/// A bitset.
impl Answer for Vec<u64> {
    fn matches(&self) -> u64 {
        self.iter().map(|word| u64::from(word.count_ones())).sum()
    }
}

pub fn print_header() {
    println!(
        "| Job | Case | Matches | Contender | ms | Against the first |\n|---|---|--:|---|--:|--:|"
    );
}

/// The names of `count` contenders on a database.
pub fn peer_and_ours(count: usize) -> &'static [&'static str] {
    &["hand-written", "ours", "ours with a schema"][..count]
}

/// Runs the contenders in turns, so that noise hits all alike, and prints each one's best time.
/// `run` gets the contender's position.
pub fn compare<A: Answer>(
    job: &str,
    case: &str,
    contenders: &[&str],
    mut run: impl FnMut(usize) -> Result<A>,
) -> Result<()> {
    let expected = run(0)?;
    let mut best = vec![Duration::MAX; contenders.len()];
    let start = Instant::now();
    let mut rounds = 0;
    while start.elapsed() < MIN_TIME || rounds < if start.elapsed() < MAX_TIME { ROUNDS } else { 2 }
    {
        for (position, best) in best.iter_mut().enumerate() {
            let begun = Instant::now();
            let answer = run(position)?;
            *best = begun.elapsed().min(*best);
            if answer != expected {
                let name = contenders[position];
                return Err(format!("{job}, {case}: {name} gives another answer").into());
            }
        }
        rounds += 1;
    }
    let matches = expected.matches();
    for (name, time) in contenders.iter().zip(&best) {
        let milliseconds = time.as_secs_f64() * 1000.0;
        let ratio = time.div_duration_f64(best[0]);
        println!("| {job} | {case} | {matches} | {name} | {milliseconds:.4} | {ratio:.4} |");
    }
    Ok(())
}
