//! Hostile problems whose data depend on u. In their formulas `U` is u, and `P` its derivative along X.

use rflab_core::random::Stream;

use crate::sketch::{Sketch, decades, pick};
use crate::{line, plane, round};

/// Functions of `V` that never fall, so that a sink which is made of one leaves the solution unique.
const SINKS: [&str; 5] = ["V^3", "sinh(V)", "V*abs(V)", "tanh(3*V)", "max(V - 1.5, 0)^2"];
/// The θ of Bratu's problem at its fold, where (θ/4) tanh(θ/4) = 1.
const FOLD: f64 = 4.798_714_561_030_935;

/// A linear problem with a spelt-out source, and a sink that vanishes at its solution.
fn with_sink(sketch: Sketch, stream: &mut Stream) -> Sketch {
    let (sink, rate) = (pick(stream, &SINKS), decades(stream, -1.0, 2.0));
    let [known, unknown] = [&format!("({})", sketch.solution), "U"].map(|u| sink.replace('V', u));
    let source = sketch.source.as_ref().map(|own| format!("{own} + {rate:e}*({known} - {unknown})"));
    Sketch { source, ..sketch }
}

pub fn loads(stream: &mut Stream) -> Sketch {
    with_sink(pick(stream, &[line::loads, line::drift, line::film])(stream), stream)
}

/// Loads under a diffusion that depends on u. Its integral is the solution of the linear problem (Kirchhoff).
pub fn conductor(stream: &mut Stream) -> Sketch {
    let (mut sketch, count) = (Sketch::new(1, stream).with_any_far_end(stream), stream.index(3));
    let ([potential, _, curvature], k) =
        (line::loaded(&mut sketch, count, stream), decades(stream, -1.0, 1.0));
    Sketch {
        diffusion: format!("cosh({k}*U)"),
        source: Some(format!("-({curvature})")),
        solution: format!("asinh({k}*({potential}))/{k}"),
        ..sketch
    }
}

/// Bratu's problem on its lower branch, at any distance from the fold.
pub fn fold(stream: &mut Stream) -> Sketch {
    let (sketch, gap) = (Sketch::new(1, stream), decades(stream, -4.0, -0.1));
    let theta = FOLD * (1.0 - gap);
    Sketch {
        source: Some(format!("{theta}^2/(2*cosh({theta}/4)^2)*exp(U)")),
        values: Some("0".into()),
        solution: format!("2*log(cosh({theta}/4)/cosh({theta}*(X - 0.5)/2))"),
        condition: 100.0 / gap,
        ..sketch
    }
}

/// The double layer of the Poisson-Boltzmann equation, or a layer of Burgers' equation, at X = 0.
pub fn layer(stream: &mut Stream) -> Sketch {
    let (mut sketch, k, height) =
        (Sketch::new(1, stream), decades(stream, 0.0, 4.0), stream.between(0.1, 0.95));
    sketch.features.push(([0.0; 3], (1.0 - height) / k));
    match stream.index(2) {
        0 => Sketch {
            source: Some(format!("-{k}^2*sinh(U)")),
            solution: format!("4*atanh({height}*exp(-{k}*X))"),
            ..sketch
        },
        _ => Sketch { advection: format!("{k}*U"), solution: format!("-tanh({k}*X/2 + {height})"), ..sketch },
    }
}

/// A reaction that acts only within a narrow band of u, as in a flame.
pub fn band(stream: &mut Stream) -> Sketch {
    let (mut sketch, width, kink) =
        (Sketch::new(1, stream), decades(stream, -5.0, -1.0), decades(stream, -4.0, 0.0));
    // It is made from the inverse function, X − centre = u + k√(u² + width²), since −u″ = X″/X′³.
    let ([s, ..], k) = (sketch.feature(width, stream), kink / 2.0);
    let root = format!("sqrt(U^2 + {width:e}^2)");
    Sketch {
        source: Some(format!("{k}*{width:e}^2/{root}^3/(1 + {k}*U/{root})^3")),
        solution: format!("({s} - {k}*sqrt({s}^2 + (1 - {k}^2)*{width:e}^2))/(1 - {k}^2)"),
        condition: 100.0,
        ..sketch
    }
}

/// A diffusion that depends on the slope, and an end that radiates. The data are derived.
pub fn shear(stream: &mut Stream) -> Sketch {
    let (sketch, k) = (Sketch::new(1, stream), stream.between(0.5, 4.0));
    Sketch {
        diffusion: pick(stream, &["1 + P^2", "(1 + P^2)^0.25", "0.3 + 1/sqrt(1 + P^2)"]).into(),
        source: None,
        solution: format!("2 + sin({k}*X)"),
        far_end: "robin = { alpha = '1 + u^2', value = 'exact' }",
        origin: 0.0,
        units: [1.0; 3],
        ..sketch
    }
}

/// Liouville's equation −Δu = eᵘ, on its lower branch.
pub fn liouville(stream: &mut Stream) -> Sketch {
    let (sketch, m) = (Sketch::new(2, stream).with_any_outline(stream), decades(stream, -1.0, 0.0));
    let solution = format!("log(8*{m}/(1 + {m}*((X - 0.4)^2 + (Y - 0.5)^2))^2)");
    Sketch { source: Some("exp(U)".into()), solution, far_end: "dirichlet = 'exact'", ..sketch }
}

/// A harmonic potential and a peak, under a diffusion that depends on u.
pub fn plane_conductor(stream: &mut Stream) -> Sketch {
    let sketch = match stream.index(2) {
        0 => round::peaks::<2>(stream),
        _ => Sketch { solution: plane::HARMONIC.into(), ..Sketch::new(2, stream).with_any_outline(stream) },
    };
    Sketch {
        diffusion: "cosh(U)".into(),
        solution: format!("asinh({})", sketch.solution),
        tolerance: sketch.tolerance.max(1e-5),
        ..sketch
    }
}

/// A faint point source near a held boundary, with a sink or under a diffusion that depends on u.
pub fn faint_peak(stream: &mut Stream) -> Sketch {
    let (sketch, k) = (round::faint_peak::<2>(stream), decades(stream, -0.5, 1.0));
    match stream.index(2) {
        0 => with_sink(sketch, stream),
        _ => Sketch {
            diffusion: format!("cosh({k}*U)"),
            solution: format!("asinh({k}*({}))/{k}", sketch.solution),
            ..sketch
        },
    }
}
