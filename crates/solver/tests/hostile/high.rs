//! Hostile problems in 4 to 20 dimensions: a solution with some structure, and often a bump that fills no volume.

use rflab_core::random::Stream;
use rflab_input::problem::AnyFile;
use rflab_solver::{Options, high};

use crate::sketch::{decades, pick};
use crate::tally::{Attempt, largest_relative_error};

/// A sum of terms in the coordinates `X1`, `X2`, ..., each from −1 to 1.
fn sum(dim: usize, mut term: impl FnMut(usize) -> String) -> String {
    format!("({})", (1..=dim).map(&mut term).collect::<Vec<_>>().join(" + "))
}

pub type Generator = fn(usize, &mut Stream) -> String;

pub fn ridge(dim: usize, stream: &mut Stream) -> String {
    let ridge = sum(dim, |i| format!("{}*X{i}", 2.0 * stream.normal() / dim as f64));
    pick(stream, &["2 + sin(S)", "exp(S/2)", "S^2 + cos(S)"]).replace('S', &ridge)
}

pub fn additive(dim: usize, stream: &mut Stream) -> String {
    format!("1 + {}", sum(dim, |i| format!("sin({}*X{i} + {i})", stream.between(0.3, 4.0))))
}

pub fn pairs(dim: usize, stream: &mut Stream) -> String {
    sum(dim / 2, |i| format!("exp({}*X{i}*X{})", stream.between(-0.5, 0.5), i + dim / 2))
}

pub fn radial(dim: usize, stream: &mut Stream) -> String {
    format!("exp(-{}*{})", decades(stream, -1.5, -0.3) / dim as f64, sum(dim, |i| format!("X{i}^2")))
}

pub fn attempt(generator: Generator, number: usize, stream: &mut Stream) -> (String, Attempt) {
    let (dim, is_ball) = (pick(stream, &[4, 5, 6, 8, 12, 20]), stream.index(2) == 0);
    let (length, origin) = (decades(stream, -6.0, 6.0), pick(stream, &[0.0, 1.0, -7.0]));
    let tolerance = decades(stream, -5.0, -2.0);
    let within = |x: Vec<f64>| {
        let radius = if is_ball { x.iter().map(|x| x * x).sum::<f64>().sqrt().max(1.0) } else { 1.0 };
        x.into_iter().map(move |x| x / radius).collect::<Vec<_>>()
    };
    let (mut u, center) =
        (generator(dim, stream), within((0..dim).map(|_| stream.between(-1.0, 1.0)).collect()));
    if stream.index(3) == 0 {
        let (square, height) =
            (sum(dim, |i| format!("(X{i} - {})^2", center[i - 1])), decades(stream, -2.0, 1.0));
        u += &format!(" + {:e}*exp(-{square}/{}^2)", tolerance * height, stream.between(0.2, 1.0));
    }
    let formula = |text: &str| {
        (1..=dim).rev().fold(text.to_owned(), |text, i| {
            text.replace(&format!("X{i}"), &format!("(x{i}/{length:e} - {origin})"))
        })
    };
    let at = |local: f64| vec![(origin + local) * length; dim];
    let shape = match is_ball {
        true => format!("ball = {{ center = {:?}, radius = {length:e} }}", at(0.0)),
        false => format!("box = {{ min = {:?}, max = {:?} }}", at(-1.0), at(1.0)),
    };
    let equation = match stream.index(4) {
        0 => format!("diffusion = '{}'", formula("1 + X2^2/3")),
        1 => format!("reaction = {:e}", pick(stream, &[-1.0, 30.0]) / (length * length)),
        2 => format!("advection = {:?}", vec![0.5 / length; dim]),
        _ => String::new(),
    };
    let condition = match (stream.index(3), is_ball) {
        (0, true) => format!("[[boundary]]\nrobin = {{ alpha = {:e}, value = 'exact' }}", 2.0 / length),
        (0, false) => "[[boundary]]\non = 'domain.x3_max'\nneumann = 'exact'".into(),
        _ => String::new(),
    };
    let text = format!(
        "\n[[domain]]\n{shape}\n[equation]\n{equation}\n[exact]\nu = '{}'\n[[boundary]]\ndirichlet = 'exact'\n\
         {condition}\n[method]\ntolerance = {tolerance:e}\n",
        formula(&u)
    );

    let Ok(AnyFile::High(file)) = AnyFile::parse("hostile.toml", &text) else { panic!("not read:\n{text}") };
    let solution = high::solve(&file.problem, &Options { seed: number as u64, ..file.options }).unwrap();
    // Inside, at vertices, on the way to the centre, and at the bump.
    let mut point = |k: usize| {
        let shrink = if k % 3 == 2 { stream.uniform() } else { 1.0 };
        within(
            (0..dim)
                .map(|_| shrink * if k.is_multiple_of(3) { stream.between(-1.0, 1.0) } else { stream.sign() })
                .collect(),
        )
    };
    let points = (0..6000).flat_map(&mut point).chain(center).map(|local| (origin + local) * length);
    let (points, exact) = (points.collect::<Vec<_>>(), file.exact.unwrap());
    let columns: Vec<Vec<_>> =
        (0..dim).map(|axis| points.iter().skip(axis).step_by(dim).copied().collect()).collect();
    let right = exact.at_each(columns[0].len(), &|variable| &columns[variable.axis().unwrap()]);
    let error = largest_relative_error(&solution.evaluate(&points), &right, 0.0);
    (text, Attempt::of(solution.accuracy, tolerance, || error))
}
