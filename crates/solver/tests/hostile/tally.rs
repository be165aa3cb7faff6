//! Runs seeded problems of several kinds, and holds each to its estimate.

use std::collections::BTreeMap;

use rflab_core::random::Stream;
use rflab_solver::Accuracy;

pub enum Attempt {
    Passed { error: f64, estimate: f64 },
    Failed(String),
}

impl Attempt {
    pub fn of(
        Accuracy { estimate, shortfall, .. }: Accuracy,
        tolerance: f64,
        error: impl FnOnce() -> f64,
    ) -> Self {
        if let Some(reason) = shortfall {
            return Self::Failed(format!("{reason}; estimate {estimate:.1e} for {tolerance:.1e}"));
        }
        assert!(estimate <= tolerance);
        Self::Passed { error: error(), estimate }
    }
}

/// Over the largest right value, or over `size` if that is more.
pub fn largest_relative_error(found: &[f64], right: &[f64], size: f64) -> f64 {
    let errors = found.iter().zip(right).map(|(u, right)| (u - right).abs());
    errors.max_by(f64::total_cmp).unwrap() / right.iter().fold(size, |size, u| u.abs().max(size))
}

pub fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// Asserts that no problem passes wrongly, and that this many tenths are solved. Each kind has a name, a generator and a
/// number of problems. `attempt` also gives the problem's file.
pub fn check<G: Copy>(
    kinds: &[(&str, G, usize)],
    tenths: usize,
    attempt: impl Fn(G, usize, &mut Stream) -> (String, Attempt),
) {
    let part = std::env::var("RFLAB_HOSTILE_KIND").unwrap_or_default();
    let kinds = kinds.iter().filter(|kind| kind.0.contains(&part));
    let kinds: Vec<_> = kinds.flat_map(|kind| std::iter::repeat_n(kind, kind.2)).collect();
    let (first, count) = (setting("RFLAB_HOSTILE_FIRST", 0), setting("RFLAB_HOSTILE_PROBLEMS", kinds.len()));
    let (mut tally, mut wrong) = (BTreeMap::<&str, (usize, Vec<f64>)>::new(), Vec::new());
    for (number, &&(name, generator, _)) in kinds.iter().cycle().enumerate().skip(first).take(count) {
        let (text, outcome) = attempt(generator, number, &mut Stream::new(number as u64, &["hostile"]));
        let (tried, margins) = tally.entry(name).or_default();
        *tried += 1;
        match outcome {
            Attempt::Passed { error, estimate } if error <= estimate => margins.push(estimate / error),
            Attempt::Passed { error, estimate } => {
                println!(
                    "{number}, {name}: WRONG, with the error {error:.1e} and the estimate {estimate:.1e}\n{text}"
                );
                wrong.push(number);
            }
            Attempt::Failed(reason) => {
                println!("{number}, {name}: {reason}")
            }
        }
    }
    for (name, (tried, margins)) in &mut tally {
        margins.sort_by(f64::total_cmp);
        let [least, median] = [0, margins.len() / 2].map(|rank| margins.get(rank).unwrap_or(&f64::NAN));
        println!(
            "{name}: {} of {tried} solved; estimate/error: least {least:.1}, median {median:.0}",
            margins.len()
        );
    }
    let (tried, solved) = tally.values().fold((0, 0), |sums, own| (sums.0 + own.0, sums.1 + own.1.len()));
    assert!(wrong.is_empty(), "wrong, and yet passed: {wrong:?}");
    assert!(10 * solved >= tenths * tried, "only {solved} of {tried} were solved");
}
