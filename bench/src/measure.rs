//! Timing side by side.

use std::time::{Duration, Instant};

use crate::Result;

const MIN_ROUNDS: usize = 7;
const MIN_TIME: Duration = Duration::from_millis(700);

pub fn print_header() {
    println!(
        "| Target | Filter | Answer | Hand-written, ms | Ours | With a schema |\n|---|---|--:|--:|--:|--:|"
    );
}

/// Runs the contenders in turns, so that noise hits all alike, and prints each one's best time
/// against the first's. `run` gets the contender's position and gives its answer.
pub fn compare(
    target: &str,
    filter: &str,
    contenders: usize,
    mut run: impl FnMut(usize) -> Result<u64>,
) -> Result<()> {
    let expected = run(0)?;
    let mut best = vec![Duration::MAX; contenders];
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < MIN_ROUNDS || start.elapsed() < MIN_TIME {
        for (position, best) in best.iter_mut().enumerate() {
            let begun = Instant::now();
            let answer = run(position)?;
            *best = begun.elapsed().min(*best);
            if answer != expected {
                return Err(format!(
                    "{target}, {filter}: contender {position} answers {answer}, not {expected}"
                )
                .into());
            }
        }
        rounds += 1;
    }
    let ratios: Vec<_> =
        best[1..].iter().map(|time| format!("{:.2}×", time.div_duration_f64(best[0]))).collect();
    println!(
        "| {target} | {filter} | {expected} | {:.3} | {} |",
        best[0].as_secs_f64() * 1000.0,
        ratios.join(" | ")
    );
    Ok(())
}
