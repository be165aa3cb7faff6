//! Seeded problems with known solutions and hostile data: none may pass with its error above its estimate.
//!
//! `RFLAB_HOSTILE_PROBLEMS=10000` asks each test for more of them, `RFLAB_HOSTILE_FIRST=K` starts at number K, and
//! `RFLAB_HOSTILE_KIND=TEXT` keeps to the kinds with that in their names.
//! With `--nocapture` the test prints a tally, and the reason for each problem that was not solved. A single problem of up
//! to three dimensions is printed too.

mod evolving;
mod high;
mod line;
mod nonlinear;
mod plane;
mod round;
mod sketch;
mod smooth;
mod tally;

use rflab_core::random::Stream;
use rflab_formula::Variable;
use rflab_input::problem::ProblemFile;
use rflab_problem::Field;
use rflab_solver::{Options, Snapshot, evolve, solve};
use sketch::Sketch;
use tally::{Attempt, largest_relative_error, setting};

type Generator = fn(&mut Stream) -> Sketch;

/// Each kind, with how many of about two hundred problems are of it. Those off the line take twenty times as long.
const KINDS: [(&str, Generator, usize); 29] = [
    ("loads", line::loads, 39),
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
    ("plane faint peaks", round::faint_peak::<2>, 2),
    ("plane spots", round::spots::<2>, 5),
    ("plane wells", round::well::<2>, 4),
    ("plane ovals", round::oval, 2),
    ("plane strips", plane::strip, 1),
    ("plane boundary", plane::boundary_peak, 1),
    ("plane dents", plane::dent, 2),
    ("plane drift", plane::drift, 2),
    ("plane holes", plane::hole, 2),
    ("square resonance", plane::resonance, 3),
    ("disc resonance", plane::disc_resonance, 5),
    ("space peaks", round::peaks::<3>, 2),
    ("space faint peaks", round::faint_peak::<3>, 1),
    ("space spots", round::spots::<3>, 2),
    ("space wells", round::well::<3>, 2),
    ("ball resonance", round::ball_resonance, 2),
    ("plane smooth sources", smooth::source::<2>, 12),
    ("space smooth sources", smooth::source::<3>, 3),
];

/// The first kinds lie on a line.
const LINE_KINDS: usize = 10;

const NONLINEAR: [(&str, Generator, usize); 9] = [
    ("nonlinear loads", nonlinear::loads, 12),
    ("nonlinear conductors", nonlinear::conductor, 6),
    ("nonlinear folds", nonlinear::fold, 5),
    ("nonlinear layers", nonlinear::layer, 6),
    ("nonlinear bands", nonlinear::band, 5),
    ("nonlinear shear", nonlinear::shear, 3),
    ("nonlinear plane growth", nonlinear::liouville, 2),
    ("nonlinear plane conductors", nonlinear::plane_conductor, 1),
    ("nonlinear plane faint peaks", nonlinear::faint_peak, 2),
];

const EVOLVING: [(&str, Generator, usize); 11] = [
    ("evolving growth", evolving::growth, 3),
    ("evolving spots", evolving::spot, 3),
    ("evolving quenches", evolving::quench, 3),
    ("evolving pulses", evolving::pulse, 4),
    ("evolving oscillations", evolving::oscillation, 2),
    ("evolving fronts", evolving::front, 3),
    ("evolving conductors", evolving::conductor, 2),
    ("evolving plane spots", evolving::plane_spot, 1),
    ("evolving plane fronts", evolving::plane_front, 1),
    ("evolving plane faint peaks", evolving::faint_peak, 1),
    ("evolving coefficients", evolving::coefficient, 3),
];

const HIGH: [(&str, high::Generator, usize); 4] = [
    ("high ridges", high::ridge, 1),
    ("high sums", high::additive, 1),
    ("high pairs", high::pairs, 1),
    ("high radial", high::radial, 1),
];

fn attempt(generator: Generator, number: usize, stream: &mut Stream) -> (String, Attempt) {
    let sketch = generator(stream);
    let text = sketch.file();
    let file = ProblemFile::parse("hostile.toml", &text).unwrap_or_else(|error| panic!("{error} in\n{text}"));
    if setting("RFLAB_HOSTILE_PROBLEMS", 0) == 1 {
        println!("{text}");
    }
    let options = Options { seed: number as u64, ..file.options };
    let mut points = sketch.points(stream);
    points.retain(|&x| file.problem.domain.contains(x));
    let right = |time: f64| {
        let exact = file.exact.as_ref().and_then(Field::to_formula).unwrap();
        let exact = exact.substituted(|variable| (variable == Variable::T).then(|| time.into()));
        points.iter().map(|&x| exact.at(x)).collect::<Vec<_>>()
    };
    let outcome = match file.end {
        None => solve(&file.problem, &options).map(|solution| {
            let error = || largest_relative_error(&solution.evaluate(&points).unwrap(), &right(0.0), 0.0);
            Attempt::of(solution.accuracy, options.tolerance, error)
        }),
        Some(end) => {
            evolve(&file.problem, end, &[end * stream.between(0.1, 1.0), end], &options).map(|history| {
                let all = (0..=8).flat_map(|eighths| right(end * f64::from(eighths) / 8.0));
                let size = all.fold(0.0, |size, u| u.abs().max(size));
                let error = |own: &Snapshot| {
                    largest_relative_error(&own.evaluate(&points).unwrap(), &right(own.time), size)
                };
                Attempt::of(history.accuracy, options.tolerance, || {
                    history.snapshots.iter().map(error).max_by(f64::total_cmp).unwrap()
                })
            })
        }
    };
    (text, outcome.unwrap_or_else(|error| Attempt::Failed(error.to_string())))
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
fn no_linear_problem_passes_wrongly_and_nine_in_ten_are_solved() {
    tally::check(&KINDS, 9, attempt);
}

#[test]
fn no_nonlinear_problem_passes_wrongly_and_most_are_solved() {
    tally::check(&NONLINEAR, 8, attempt);
}

#[test]
fn no_evolving_problem_passes_wrongly_and_most_are_solved() {
    tally::check(&EVOLVING, 8, attempt);
}

#[test]
fn no_problem_in_many_dimensions_passes_wrongly_and_half_are_solved() {
    tally::check(&HIGH, 5, high::attempt);
}
