//! The error estimate, on seeded random problems. `RFLAB_TRIALS` asks for more of them.

use std::f64::consts::TAU;

use crate::common::{assert_solved, file};
use rflab_core::random::Stream;
use rflab_solver::{Options, solve};

fn trials(usual: u64) -> impl Iterator<Item = (u64, Stream)> {
    let count = std::env::var("RFLAB_TRIALS").map_or(usual, |count| count.parse().unwrap());
    (0..count).map(|seed| (seed, Stream::new(seed, &["problem"])))
}

/// A shape that lies between the circles of radius 0.42 and 1.3 times `size` about the origin.
fn shape(size: f64, stream: &mut Stream) -> String {
    let (count, turn) = (5 + stream.index(5), stream.sign());
    match stream.index(4) {
        0 => format!("ball = {{ center = [0, {:?}], radius = {size:?} }}", size * stream.between(-0.2, 0.2)),
        1 => {
            let radius = format!("{size}*(1 + {}*cos({}*t + 1))", stream.between(0.0, 0.2), count - 3);
            format!(
                "curve = {{ x = '{radius}*cos(t)', y = '{turn}*{}*{radius}*sin(t)' }}",
                stream.between(0.6, 1.0)
            )
        }
        _ => {
            let vertex = |k: usize| {
                let (angle, radius) = (
                    turn * TAU * (k as f64 + stream.between(0.0, 0.3)) / count as f64,
                    stream.between(0.62, 1.3),
                );
                [size * radius * angle.cos(), size * radius * angle.sin()]
            };
            format!("polygon = {:?}", (0..count).map(vertex).collect::<Vec<_>>())
        }
    }
}

/// A domain, perhaps with a hole, an operator, and mixed conditions with these values.
fn problem(value: &str, stream: &mut Stream) -> [String; 3] {
    let mut domain = shape(1.0, stream);
    let pick =
        |options: &[&str], stream: &mut Stream| options[stream.index(options.len())].replace('V', value);
    let kinds = ["dirichlet = V", "neumann = V", "robin = { alpha = '2 + x', value = V }"];
    let mut boundary = pick(&[kinds[0], kinds[2]], stream);
    if domain.starts_with("polygon") {
        boundary +=
            &format!("|on = 'domain.1';{}|on = 'domain.3';{}", pick(&kinds, stream), pick(&kinds, stream));
    }
    if stream.index(3) == 0 {
        domain += &format!("|{}", shape(0.25, stream));
        boundary += &format!("|on = 'hole1';{}", pick(&kinds, stream));
    }
    let diffusion = pick(
        &["1", "1", "'2 + sin(x + 2*y)'", "[[2, 0.7], [0.7, 1]]", "[['2 + x', 'y/4'], ['y/4', 1]]"],
        stream,
    );
    let lower = pick(
        &["", "", "reaction = 5", "reaction = -23.7", "advection = ['3*y', -2];reaction = 'x^2'"],
        stream,
    );
    [domain, format!("diffusion = {diffusion};{lower}"), boundary]
}

#[test]
fn made_up_solutions_are_within_the_estimate() {
    for (seed, mut stream) in trials(24) {
        let [domain, equation, boundary] = problem("'exact'", &mut stream);
        let [a, b, c] = [(); 3].map(|()| stream.between(-6.0, 6.0));
        let exact =
            format!("sin({a}*x + {b}*y + 1) + 1/(4 + x + y) + exp(-{}*((x - 0.3)^2 + y^2))", c * c / 4.0);
        let options = Options { seed, ..Options::with_tolerance(10f64.powf(stream.between(-9.0, -3.0))) };
        assert_solved(
            &file(&domain, &equation, &boundary, &exact),
            &options,
            &format!("{domain};{equation};{boundary}"),
        );
    }
}

/// Plain data have singular solutions that nobody knows, so a far tighter solve stands in for them.
#[test]
fn plain_data_are_within_the_estimate() {
    for (seed, mut stream) in trials(8) {
        let [domain, equation, boundary] = problem("'x + 0.5'", &mut stream);
        let mut file = file(&domain, &format!("{equation};source = 1"), &boundary, "");
        let name = format!("{domain};{equation};{boundary}");
        let tight = solve(&file.problem, &Options { seed: seed + 1, ..Options::default() }).unwrap();
        assert_eq!(tight.accuracy.shortfall, None, "{name}");
        file.exact = Some(rflab_problem::Field::new(move |x| tight.evaluate(&[x]).unwrap()[0]));
        let (error, accuracy) = crate::common::error_of(
            &file,
            &Options { seed, ..Options::with_tolerance(10f64.powf(stream.between(-6.0, -3.0))) },
        );
        assert!(
            accuracy.shortfall.is_none() && error <= accuracy.estimate + 1e-8,
            "{name}: {error:e}, {accuracy:?}"
        );
    }
}
