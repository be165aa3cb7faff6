//! Short ways to write a problem file and to judge a solution.

use rflab_core::random::Stream;
use rflab_input::problem::ProblemFile;
use rflab_problem::geometry::{Point, along, point};
use rflab_solver::{Accuracy, Options, solve};

pub const ROD: &str = "box = { min = [-1], max = [1] }";
pub const SQUARE: &str = "box = { min = [0, 0], max = [1, 1] }";
pub const DISC: &str = "ball = { center = [0, 0], radius = 1 }";
pub const BALL: &str = "ball = { center = [0, 0, 0], radius = 1 }";
pub const L_SHAPE: &str = "polygon = [[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]]";

/// In each part, `;` ends a line and `|` starts another entry. Domains after the first are holes.
pub fn file(domains: &str, equation: &str, boundaries: &str, exact: &str) -> ProblemFile {
    let (domains, boundaries) =
        (domains.replace('|', ";[[domain]];hole = true;"), boundaries.replace('|', ";[[boundary]];"));
    let exact = if exact.is_empty() { String::new() } else { format!("[exact];u = '{exact}'") };
    let text = format!("[[domain]];{domains};[equation];{equation};[[boundary]];{boundaries};{exact}");
    ProblemFile::parse("test.toml", &text.replace(';', "\n"))
        .unwrap_or_else(|error| panic!("{error} in {text}"))
}

/// Points inside, on the boundary, close under them and about the centres of the patches.
fn probes(file: &ProblemFile, centres: &[Point]) -> Vec<Point> {
    let (domain, mut stream) = (&file.problem.domain, Stream::new(9, &["probes"]));
    let mut points = Vec::new();
    for round in 0..400 {
        let x = domain.bounds().at([stream.uniform(), stream.uniform(), stream.uniform()]);
        let (nearest, depth) =
            (domain.nearest(x), domain.bounds().radius() * 10f64.powf(stream.between(-7.0, -1.0)));
        let direction = point(&[stream.normal(), stream.normal(), stream.normal()][..domain.dim()]);
        let mark = centres.iter().cycle().nth(round).map(|&mark| along(mark, depth, direction));
        points.extend([x, nearest.x, along(nearest.x, -depth, nearest.normal)].into_iter().chain(mark));
    }
    points.retain(|&x| domain.contains(x));
    points
}

/// Solves, and gives the largest error against `[exact]` over the largest |u|.
pub fn error_of(file: &ProblemFile, options: &Options) -> (f64, Accuracy) {
    let solution = solve(&file.problem, options).unwrap();
    let points = probes(file, &solution.centres());
    let (mut error, mut size) = (0.0f64, 0.0f64);
    for (&x, u) in points.iter().zip(solution.evaluate(&points).unwrap()) {
        let right = file.exact.as_ref().unwrap().at(x);
        assert!((u - right).is_finite());
        (error, size) = (error.max((u - right).abs()), size.max(right.abs()));
    }
    (error / size, solution.accuracy)
}

/// Asserts error ≤ estimate ≤ tolerance.
#[track_caller]
pub fn assert_solved(file: &ProblemFile, options: &Options, name: &str) -> Accuracy {
    let (error, accuracy) = error_of(file, options);
    let holds =
        accuracy.shortfall.is_none() && error <= accuracy.estimate && accuracy.estimate <= options.tolerance;
    assert!(holds, "{name} at {:e}, seed {}: error {error:e}, {accuracy:?}", options.tolerance, options.seed);
    accuracy
}
