//! Hostile problems that only the plane has.

use std::f64::consts::PI;

use rflab_core::random::Stream;

use crate::line::needle;
use crate::sketch::{Outline, Sketch, decades, pick};

pub const HARMONIC: &str = "2 + exp(X)*cos(Y)";

/// A load on a narrow strip across the square.
pub fn strip(stream: &mut Stream) -> Sketch {
    let mut sketch = Sketch::new(2, stream);
    sketch.tolerance = sketch.tolerance.max(1e-5);
    let (strength, [density, _, ramp]) = (decades(stream, -3.0, 0.5), needle(&mut sketch, stream));
    Sketch {
        source: Some(format!("-{strength:e}*{density}*(1 + Y)")),
        solution: format!("{HARMONIC} + {strength:e}*{ramp}*(1 + Y)"),
        ..sketch
    }
}

/// A narrow peak in the boundary values: the field of a dipole just outside.
pub fn boundary_peak(stream: &mut Stream) -> Sketch {
    let (mut sketch, width) = (Sketch::new(2, stream), decades(stream, -6.0, -1.0));
    sketch.tolerance = sketch.tolerance.max(1e-5);
    let (center, height) = (stream.between(0.0, 1.0), decades(stream, -3.0, 0.5));
    sketch.features.push(([center, 0.0, 0.0], width));
    let peak = format!("{width:e}*(Y + {width:e})/((X - {center})^2 + (Y + {width:e})^2)");
    Sketch { solution: format!("{HARMONIC} + {height:e}*{peak}"), ..sketch }
}

pub fn resonance(stream: &mut Stream) -> Sketch {
    let (sketch, detuning) = (Sketch::new(2, stream), decades(stream, -7.0, -1.0));
    let [m, n] = [(); 2].map(|()| PI * (1 + stream.index(5)) as f64);
    let k = n + stream.sign() * detuning;
    let c = format!("{:e}", -m * m - k * k);
    Sketch {
        source: Some(c.clone()),
        reaction: c,
        solution: format!("1 + sin({m}*X)*sin({k}*Y)"),
        condition: 100.0 * (m + k) / detuning,
        ..sketch
    }
}

/// The boundary values are stated for the true curve, so they differ from u wherever a dent in it is missed.
pub fn dent(stream: &mut Stream) -> Sketch {
    let (mut sketch, width, turn) =
        (Sketch::new(2, stream), decades(stream, -2.0, -0.7), stream.between(0.0, 2.0 * PI));
    let depth = width * decades(stream, -4.0, -1.3);
    let radius = |cosine: &str| format!("0.45 - {depth:e}*exp(({cosine} - 1)/{width:e}^2)");
    sketch.features.push(([0.5 + 0.45 * turn.cos(), 0.5 + 0.45 * turn.sin(), 0.0], width));
    let (r, along) =
        ("sqrt((X - 0.5)^2 + (Y - 0.5)^2)", format!("({}*(X - 0.5) + {}*(Y - 0.5))", turn.cos(), turn.sin()));
    Sketch {
        outline: Outline::Star(radius(&format!("cos(t - {turn})"))),
        values: Some(format!("{HARMONIC} + {r} - ({})", radius(&format!("{along}/{r}")))),
        solution: HARMONIC.into(),
        tolerance: sketch.tolerance.max(1e-5),
        ..sketch
    }
}

/// A plane wave in a disc, near one of its resonances. The wavenumbers are zeros of Bessel functions.
pub fn disc_resonance(stream: &mut Stream) -> Sketch {
    const ZEROS: [f64; 4] =
        [2.404_825_557_695_773, 3.831_705_970_207_512, 5.520_078_110_286_311, 7.588_342_434_503_804];
    let (sketch, detuning, turn) =
        (Sketch::new(2, stream), decades(stream, -7.0, -1.0), stream.between(0.0, PI));
    let k = 2.0 * (pick(stream, &ZEROS) + stream.sign() * detuning);
    Sketch {
        outline: Outline::Ball,
        reaction: format!("-{k}^2"),
        solution: format!("cos({k}*(cos({turn})*X + sin({turn})*Y))"),
        condition: 100.0 * k / detuning,
        ..sketch
    }
}

/// A stream, with a layer of any height where it leaves a square.
pub fn drift(stream: &mut Stream) -> Sketch {
    let (mut sketch, b, height) =
        (Sketch::new(2, stream), decades(stream, 0.0, 4.0), decades(stream, -8.0, 0.0));
    sketch.features.push(([1.0, 0.5, 0.0], 1.0 / b));
    Sketch {
        advection: format!("{b:e}"),
        source: Some(format!("{b:e}*exp(X)*cos(Y)")),
        solution: format!("{HARMONIC} + {height:e}*(1 + Y)*exp({b:e}*(X - 1))"),
        tolerance: sketch.tolerance.max(1e-5),
        ..sketch
    }
}

/// A solution that is singular at any depth within a round hole, under an operator that is no Laplacian.
pub fn hole(stream: &mut Stream) -> Sketch {
    let (mut sketch, radius) = (Sketch::new(2, stream).with_any_far_end(stream), decades(stream, -1.8, -0.4));
    let (depth, turn) = (decades(stream, -1.3, 0.0), stream.between(0.0, 6.0));
    let [x, y] = [turn.cos(), turn.sin()].map(|own| 0.5 + radius * (1.0 - depth) * own);
    sketch.features.push(([x, y, 0.0], radius * depth));
    let (square, height) = (format!("((X - {x})^2 + (Y - {y})^2)"), decades(stream, -4.0, 0.0));
    let singular = match stream.index(2) {
        0 => format!("log{square}/5"),
        _ => format!("{}*(X - {x})/{square}", radius * depth),
    };
    let (diffusion, advection, reaction) =
        pick(stream, &[("1 + X*Y", "0", "0"), ("1", "8", "0"), ("1", "0", "20"), ("1", "0", "-6")]);
    Sketch {
        outline: Outline::Pierced(radius),
        diffusion: diffusion.into(),
        advection: advection.into(),
        reaction: reaction.into(),
        source: None,
        solution: format!("{HARMONIC} + {height}*{singular}"),
        ..sketch
    }
}
