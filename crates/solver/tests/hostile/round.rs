//! Peaks, spots and wells on any domain in the plane or in space. Their fields are felt everywhere.

use rflab_core::random::Stream;

use crate::plane::HARMONIC;
use crate::sketch::{Outline, Sketch, decades, pick};

/// A source and its potential, in the width W and Q = (distance/W)², by dimension from 2. The source is over W².
const PEAKS: [&[[&str; 2]]; 2] = [
    &[["4/(1 + Q)^2", "-log(1 + Q)"], ["4*(1 - Q)*exp(-Q)", "exp(-Q)"], ["4*(1 - Q)/(1 + Q)^3", "1/(1 + Q)"]],
    &[
        ["3/(1 + Q)^2.5", "1/sqrt(1 + Q)"],
        ["(6 - 4*Q)*exp(-Q)", "exp(-Q)"],
        ["4/sqrt(pi)*exp(-Q)", "erf(sqrt(Q + 1e-30))/sqrt(Q + 1e-30)"],
    ],
];
/// A jump and a kink on the circle Q = 1, each in several spellings.
const STEPS: [&str; 4] = ["(Q < 1)", "if(sqrt(Q) > 1, 0, 1)", "(1 + sign(1 - Q))/2", "max(0, sign(1 - Q))"];
const CAPS: [&str; 4] =
    ["max(0, 1 - Q)", "(max(X, X + 1 - Q) - X)", "(1 - min(Q, 1))", "(abs(1 - Q) + (1 - Q))/2"];
/// Their potentials, by dimension from 2.
const OF_STEP: [&str; 2] = ["-(min(Q, 1) + log(max(Q, 1)))/4", "(1 - min(Q, 1))/6 + 1/sqrt(max(Q, 1))/3"];
const OF_CAP: [&str; 2] = [
    "-min(Q, 1)/4 + min(Q, 1)^2/16 - log(max(Q, 1))/8",
    "7/60 - min(Q, 1)/6 + min(Q, 1)^2/20 + 2/sqrt(max(Q, 1))/15",
];

/// Places a feature of any width, and gives its two formulas times a strength. In space it keeps from the boundary,
/// since there is only one patch.
fn placed(sketch: &mut Sketch, patterns: [&str; 2], strength: f64, stream: &mut Stream) -> [String; 2] {
    let (width, dim) = (decades(stream, -5.0, -1.5), sketch.dim);
    let offsets = sketch.feature_within(if dim == 2 { 0.02 } else { 0.35 }, width, stream);
    about(&offsets[..dim], width, patterns, strength)
}

/// The two formulas of a feature, from those of the offsets from its centre.
fn about(offsets: &[String], width: f64, patterns: [&str; 2], strength: f64) -> [String; 2] {
    let square = offsets.iter().map(|offset| format!("{offset}^2")).collect::<Vec<_>>().join(" + ");
    let [source, potential] =
        patterns.map(|pattern| pattern.replace('Q', &format!("(({square})/{width:e}^2)")));
    [format!("{strength:e}*({source})/{width:e}^2"), format!("{strength:e}*({potential})")]
}

fn spot(dim: usize, stream: &mut Stream) -> [&'static str; 2] {
    match stream.index(2) {
        0 => [pick(stream, &STEPS), OF_STEP[dim - 2]],
        _ => [pick(stream, &CAPS), OF_CAP[dim - 2]],
    }
}

/// Some features of any strength on a smooth solution.
fn loaded<const DIM: usize>(
    count: usize,
    shape: impl Fn(&mut Stream) -> [&'static str; 2],
    stream: &mut Stream,
) -> Sketch {
    let mut sketch = Sketch::new(DIM, stream).with_any_outline(stream);
    let (mut source, mut solution) = ("0".to_owned(), HARMONIC.to_owned());
    for _ in 0..count {
        let (patterns, strength) = (shape(stream), stream.sign() * decades(stream, -4.0, 0.0));
        let [density, potential] = placed(&mut sketch, patterns, strength, stream);
        source += &format!(" + {density}");
        solution += &format!(" + {potential}");
    }
    Sketch { source: Some(source), solution, ..sketch }
}

pub fn peaks<const DIM: usize>(stream: &mut Stream) -> Sketch {
    let count = if DIM == 2 { pick(stream, &[1, 1, 1, 2, 3]) } else { 1 };
    loaded::<DIM>(count, |stream| pick(stream, PEAKS[DIM - 2]), stream)
}

/// A point source whose peak is about as high as the tolerance, so that it may be left unresolved. It lies near a held
/// boundary or in a thin domain, where it is hardly felt from afar.
pub fn faint_peak<const DIM: usize>(stream: &mut Stream) -> Sketch {
    let (mut sketch, depth) = (Sketch::new(DIM, stream), decades(stream, -3.0, -1.3));
    let (width, turn) = (depth * decades(stream, -4.0, -1.0), stream.between(0.0, 6.0));
    let [x, y] = [turn.cos(), turn.sin()].map(|own| 0.5 + (0.5 - depth) * own);
    let (outline, center) = match stream.index(if DIM == 2 { 3 } else { 2 }) {
        0 => (Outline::Box, [x, depth, 0.5]),
        1 => (Outline::Ball, [x, y, 0.5]),
        _ => (Outline::Hoop, [x, y, 0.5]),
    };
    let offsets = sketch.feature_at(center, width);
    let tolerance = sketch.tolerance.max(1e-4);
    let strength = stream.sign() * tolerance * decades(stream, -2.5, 0.0);
    let [source, potential] = about(&offsets[..DIM], width, PEAKS[DIM - 2][0], strength);
    Sketch {
        outline,
        source: Some(source),
        solution: format!("{HARMONIC} + {potential}"),
        tolerance,
        ..sketch
    }
}

pub fn spots<const DIM: usize>(stream: &mut Stream) -> Sketch {
    loaded::<DIM>(1, |stream| spot(DIM, stream), stream)
}

/// A narrow well or barrier, with c = Δu/u.
pub fn well<const DIM: usize>(stream: &mut Stream) -> Sketch {
    let mut sketch = Sketch::new(DIM, stream).with_any_outline(stream);
    let patterns = if stream.index(2) == 0 { spot(DIM, stream) } else { pick(stream, PEAKS[DIM - 2]) };
    let strength = stream.sign() * decades(stream, -4.0, -1.6);
    let [density, potential] = placed(&mut sketch, patterns, strength, stream);
    let solution = format!("(1 + {potential})");
    Sketch { reaction: format!("-{density}/{solution}"), solution, condition: 100.0, ..sketch }
}

/// A peak that is longer than it is wide, or lopsided, under any operator. The source is derived.
pub fn oval(stream: &mut Stream) -> Sketch {
    let (mut sketch, width) = (Sketch::new(2, stream).with_any_outline(stream), decades(stream, -4.0, -1.3));
    let ([x, y, _], shear, height) =
        (sketch.feature(width, stream), decades(stream, -3.0, 0.0), decades(stream, -4.0, 0.0));
    let factor = pick(stream, &["1", "X", "(1 + S)"]).replace('S', &format!("{x}/{width:e}"));
    Sketch {
        diffusion: pick(stream, &["1", "1", "1 + X*Y"]).into(),
        advection: pick(stream, &["0", "0", "3"]).into(),
        reaction: pick(stream, &["0", "50", "-5"]).into(),
        source: None,
        solution: format!(
            "{HARMONIC} + {height:e}*{factor}*exp(-(({x} + {shear:e}*{y})^2 + {y}^2)/{width:e}^2)"
        ),
        tolerance: sketch.tolerance.max(1e-4),
        ..sketch
    }
}

/// Near the first resonance of a ball, at the wavenumber 2π.
pub fn ball_resonance(stream: &mut Stream) -> Sketch {
    let (sketch, detuning) = (Sketch::new(3, stream), decades(stream, -7.0, -1.0));
    let k = format!("(2*pi + {:e})", stream.sign() * detuning);
    let r = "sqrt((X - 0.5)^2 + (Y - 0.5)^2 + (Z - 0.5)^2 + 1e-30)";
    Sketch {
        outline: Outline::Ball,
        reaction: format!("-{k}^2"),
        source: Some(format!("-{k}^2")),
        values: Some(format!("1 + sin({k}/2)/({k}/2)")),
        solution: format!("1 + sin({k}*{r})/({k}*{r})"),
        condition: 1e3 / detuning,
        ..sketch
    }
}
