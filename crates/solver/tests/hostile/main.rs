//! Seeded problems with known solutions and hostile data: none may pass with its error above its estimate.
//!
//! `RFLAB_HOSTILE_PROBLEMS=10000` asks for more of them, `RFLAB_HOSTILE_FIRST=K` starts at number K, and
//! `RFLAB_HOSTILE_KIND=TEXT` keeps to the kinds with that in their names.
//! With `--nocapture` the test prints a tally, and the reason for each problem that was not solved.

mod line;
mod plane;
mod round;
mod sketch;

use std::collections::BTreeMap;

use rflab_core::random::Stream;
use rflab_input::problem::ProblemFile;
use rflab_solver::{Options, solve};
use sketch::Sketch;

type Generator = fn(&mut Stream) -> Sketch;

/// Each kind, with how many of two hundred problems are of it. Those off the line take twenty times as long.
const KINDS: [(&str, Generator, usize); 24] = [
    ("loads", line::loads, 42),
    ("trains", line::train, 6),
    ("films", line::film, 22),
    ("wells", line::well, 24),
    ("drift", line::drift, 20),
    ("turning points", line::turning_point, 5),
    ("degenerate ends", line::degenerate, 3),
    ("basins", line::basins, 6),
    ("resonance", line::resonance, 18),
    ("powers", line::power, 14),
    ("plane peaks", round::peaks::<2>, 7),
    ("plane spots", round::spots::<2>, 5),
    ("plane wells", round::well::<2>, 4),
    ("plane ovals", round::oval, 2),
    ("plane strips", plane::strip, 1),
    ("plane boundary", plane::boundary_peak, 1),
    ("plane dents", plane::dent, 2),
    ("plane drift", plane::drift, 2),
    ("square resonance", plane::resonance, 3),
    ("disc resonance", plane::disc_resonance, 5),
    ("space peaks", round::peaks::<3>, 2),
    ("space spots", round::spots::<3>, 2),
    ("space wells", round::well::<3>, 2),
    ("ball resonance", round::ball_resonance, 2),
];

/// The first kinds lie on a line.
const LINE_KINDS: usize = 10;

/// The error of a solve that passes and its estimate, or else the reason why it does not.
fn attempt(sketch: &Sketch, text: &str, number: usize, stream: &mut Stream) -> Result<[f64; 2], String> {
    let file = ProblemFile::parse("hostile.toml", text).unwrap_or_else(|error| panic!("{error} in\n{text}"));
    let options = Options { seed: number as u64, ..file.options };
    let solution = solve(&file.problem, &options).map_err(|error| error.to_string())?;
    if let Some(reason) = solution.accuracy.shortfall {
        return Err(format!(
            "{reason}; estimate {:.1e} for {:.1e}",
            solution.accuracy.estimate, options.tolerance
        ));
    }
    assert!(solution.accuracy.estimate <= options.tolerance);
    let mut points = sketch.points(stream);
    points.retain(|&x| file.problem.domain.contains(x));
    let exact: Vec<f64> = points.iter().map(|&x| file.exact.as_ref().unwrap().at(x)).collect();
    let errors =
        solution.evaluate(&points).unwrap().into_iter().zip(&exact).map(|(u, right)| (u - right).abs());
    let error = errors.max_by(f64::total_cmp).unwrap() / exact.iter().fold(0.0, |size, u| u.abs().max(size));
    Ok([error, solution.accuracy.estimate])
}

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// Whatever tolerance is reached, each tighter one gives at least that. `RFLAB_HOSTILE_SWEEPS` asks for more problems.
#[test]
fn a_tighter_tolerance_gives_no_worse_a_result_on_a_line() {
    let (first, mut worse) = (setting("RFLAB_HOSTILE_FIRST", 0), Vec::new());
    for number in first..first + setting("RFLAB_HOSTILE_SWEEPS", LINE_KINDS) {
        let (name, generator, _) = KINDS[number % LINE_KINDS];
        let sketch = generator(&mut Stream::new(number as u64, &["hostile"]));
        let (file, mut reached) =
            (ProblemFile::parse("hostile.toml", &sketch.file()).unwrap(), f64::INFINITY);
        for tolerance in (1..=7).map(|step| 0.01f64.powi(step)) {
            let accuracy = solve(&file.problem, &Options::with_tolerance(tolerance)).unwrap().accuracy;
            if accuracy.estimate > reached {
                worse.push(format!(
                    "{number}, {name}: {reached:.0e} was reached, but for {tolerance:.0e}: {accuracy:?}"
                ));
            }
            reached = if accuracy.shortfall.is_none() { tolerance } else { reached };
        }
    }
    assert!(worse.is_empty(), "{}", worse.join("\n"));
}

#[test]
fn no_hostile_problem_passes_wrongly_and_nine_in_ten_are_solved() {
    let (first, count) = (setting("RFLAB_HOSTILE_FIRST", 0), setting("RFLAB_HOSTILE_PROBLEMS", 200));
    let part = std::env::var("RFLAB_HOSTILE_KIND").unwrap_or_default();
    let kinds: Vec<_> = KINDS
        .iter()
        .filter(|kind| kind.0.contains(&part))
        .flat_map(|kind| std::iter::repeat_n(kind, kind.2))
        .collect();
    let (mut tally, mut wrong) = (BTreeMap::<&str, (usize, Vec<f64>)>::new(), Vec::new());
    for number in first..first + count {
        let (name, generator, _) = kinds[number % kinds.len()];
        let mut stream = Stream::new(number as u64, &["hostile"]);
        let sketch = generator(&mut stream);
        let (text, (tried, margins)) = (sketch.file(), tally.entry(name).or_default());
        *tried += 1;
        match attempt(&sketch, &text, number, &mut stream) {
            Ok([error, estimate]) if error <= estimate => margins.push(estimate / error),
            Ok([error, estimate]) => {
                println!(
                    "{number}, {name}: WRONG, with the error {error:.1e} and the estimate {estimate:.1e}\n{text}"
                );
                wrong.push(number);
            }
            Err(reason) => println!("{number}, {name}: {reason}{}", if count == 1 { &text } else { "" }),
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
    let solved: usize = tally.values().map(|(_, margins)| margins.len()).sum();
    assert!(wrong.is_empty(), "wrong, and yet passed: {wrong:?}");
    assert!(10 * solved >= 9 * count, "only {solved} of {count} were solved");
}
