//! No sketch may pass with an error above its estimate, in u or in a quantity.

use std::f64::consts::TAU;

use rflab_core::random::Stream;
use rflab_formula::Variable;
use rflab_input::problem::ProblemFile;
use rflab_problem::geometry::{Point, along, point};
use rflab_solver::{Options, eigen, solve};

use crate::sketches::{self, Sketch};

type Generator = fn(&mut Sketch) -> String;

const KINDS: [(&str, Generator); 10] = [
    ("inclusions", sketches::inclusions),
    ("junction", sketches::junction),
    ("crack", sketches::crack),
    ("bites", sketches::bites),
    ("channel", sketches::channel),
    ("revolution", sketches::revolution),
    ("front", sketches::front),
    ("power", sketches::power),
    ("thin hole", sketches::thin_hole),
    ("prism", sketches::prism),
];

/// Points inside, just under the boundary, and ever nearer to the tips.
fn points(sketch: &mut Sketch, file: &ProblemFile) -> Vec<Point> {
    let (domain, mut points) = (&file.problem.domain, Vec::new());
    for _ in 0..300 {
        let x =
            domain.bounds().at([sketch.stream.uniform(), sketch.stream.uniform(), sketch.stream.uniform()]);
        let (nearest, depth) =
            (domain.nearest(x), sketch.size * 10f64.powf(sketch.stream.between(-5.0, -1.0)));
        let (sin, cos) = sketch.stream.between(0.0, TAU).sin_cos();
        points.extend([x, along(nearest.x, -depth, nearest.normal)]);
        points
            .extend(sketch.tips.iter().map(|&tip| along(point(&sketch.place(tip)), depth, [cos, sin, 0.0])));
    }
    points.retain(|&x| domain.encloses(x));
    points
}

/// The least ratio of an estimate to its error, if the solve passes, and else the reason why it does not.
fn attempt(sketch: &mut Sketch, mut text: String, number: usize) -> Result<f64, String> {
    let parse = |text: &str| ProblemFile::parse("hostile.toml", text).map_err(|error| error.to_string());
    let file = parse(&text)?;
    let (points, dim) = (points(sketch, &file), file.problem.domain.dim());
    // With no source the fluxes sum to zero, and ∫ ux is ∮ u nx.
    let (over, at) =
        (format!("over = {:?}", sketch.parts), |k: usize| format!("at = {:?}", &points[k][..dim]));
    let asked = [
        ("integral = 'flux'", over.clone()),
        ("integral = 'ux'", String::new()),
        ("integral = 'u*nx'", over),
    ];
    let asked = asked.into_iter().chain([("value = 'ux'", at(0)), ("value = 'uy'", at(1))]);
    for (k, (formula, place)) in asked.enumerate().filter(|_| number / KINDS.len() % 2 == 1) {
        text += &format!("[[quantity]]\nname = 'q{k}'\n{formula}\n{place}\n");
    }
    if std::env::var("RFLAB_JOINED_PROBLEMS").is_ok_and(|count| count == "1") {
        println!("{text}");
    }
    let file = parse(&text)?;
    let (options, exact) =
        (Options { seed: number as u64, ..file.options }, file.exact.as_ref().unwrap().formula().unwrap());
    let solution = solve(&file.problem, &options).map_err(|error| error.to_string())?;
    let estimate = solution.accuracy.estimate;
    if let Some(reason) = solution.accuracy.shortfall {
        return Err(format!("{reason}; estimate {estimate:.1e} for {:.1e}", options.tolerance));
    }
    assert!(estimate <= options.tolerance);
    let errors =
        solution.evaluate(&points).unwrap().into_iter().zip(&points).map(|(u, &x)| (u - exact.at(x)).abs());
    let size = points.iter().fold(0.0, |size, &x| exact.at(x).abs().max(size));
    let mut margins = vec![estimate * size / errors.max_by(f64::total_cmp).unwrap()];
    if let [flux, inside, around, ux, uy] = &solution.quantities[..] {
        margins.extend((!sketch.has_source).then(|| flux.estimate / flux.value.abs()));
        margins.push((inside.estimate + around.estimate) / (inside.value - around.value).abs());
        let slopes = [ux, uy].into_iter().zip(Variable::COORDINATES).zip(&points);
        margins.extend(
            slopes.map(|((own, axis), &x)| own.estimate / (own.value - exact.derivative(axis).at(x)).abs()),
        );
    }
    println!("{number}: margins {margins:.1?}, {} features", solution.accuracy.features);
    Ok(margins.into_iter().fold(f64::INFINITY, f64::min))
}

/// The number of the first problem, and their count.
fn numbers() -> (usize, usize) {
    let setting =
        |name: &str, default: usize| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    (setting("RFLAB_JOINED_FIRST", 0), setting("RFLAB_JOINED_PROBLEMS", 2 * KINDS.len()))
}

#[test]
fn no_string_has_an_eigenvalue_beyond_its_estimate() {
    let (first, count) = numbers();
    for number in first..first + count / KINDS.len() {
        let (text, right) = sketches::string(&mut Sketch::new(Stream::new(number as u64, &["strings"])));
        let file = ProblemFile::parse("string.toml", &text).unwrap();
        let spectrum = eigen(&file.problem, right.len(), &file.options).unwrap();
        assert_eq!(spectrum.accuracy.shortfall, None, "{text}");
        for (found, right) in spectrum.eigenvalues.iter().zip(right) {
            assert!(
                (found.value / right - 1.0).abs() <= found.estimate,
                "{found:?} is not {right} in {text}"
            );
        }
    }
}

#[test]
fn no_sketch_passes_wrongly_and_most_are_solved() {
    check(&KINDS, numbers(), |_| {});
}

#[test]
fn no_sketch_with_a_diffusion_that_depends_on_u_passes_wrongly_and_most_are_solved() {
    let (first, count) = numbers();
    // A source that is derived through the transform hides its fronts and powers from the survey.
    let kinds: Vec<_> = KINDS.into_iter().filter(|own| !["front", "power"].contains(&own.0)).collect();
    check(&kinds, (first, count.div_ceil(4)), |sketch| {
        (sketch.conductor, sketch.tolerance) =
            (Some(sketch.stream.between(0.3, 3.0)), sketch.tolerance.max(1e-6))
    });
}

fn check(kinds: &[(&str, Generator)], (first, count): (usize, usize), change: impl Fn(&mut Sketch)) {
    let (mut solved, mut wrong) = (0, Vec::new());
    for number in first..first + count {
        let (name, generator) = kinds[number % kinds.len()];
        let mut sketch = Sketch::new(Stream::new(number as u64, &["joined"]));
        change(&mut sketch);
        let text = generator(&mut sketch);
        match attempt(&mut sketch, text, number) {
            Ok(margin) if margin >= 1.0 => solved += 1,
            Ok(margin) => {
                println!("{number}, {name}: WRONG, with an estimate {margin:.2} times the error");
                wrong.push(number);
            }
            Err(reason) => println!("{number}, {name}: {reason}"),
        }
    }
    assert!(wrong.is_empty(), "wrong, and yet passed: {wrong:?}");
    assert!(10 * solved >= 8 * count, "only {solved} of {count} were solved");
}
