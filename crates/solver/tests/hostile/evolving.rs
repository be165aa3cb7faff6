//! Hostile problems that evolve. In their formulas `T` is the time, in units of that of diffusion across the domain.

use rflab_core::random::Stream;

use crate::sketch::{Sketch, decades, pick};
use crate::{line, round};

/// A tighter tolerance takes thousands of steps, and shows nothing new.
fn until(end: f64, dim: usize, stream: &mut Stream) -> Sketch {
    let tolerance = decades(stream, [-7.0, -4.5][dim - 1], -2.0);
    Sketch { end: Some(end), tolerance, ..Sketch::new(dim, stream) }
}

/// A mode that decays, and a faint one that grows to any height. A long L-stable step would damp that one.
pub fn growth(stream: &mut Stream) -> Sketch {
    let (gain, height) = (stream.between(1.0, 12.0), decades(stream, -3.0, 0.0));
    let end = decades(stream, -2.0, 0.0);
    let rate = gain / end;
    Sketch {
        reaction: format!("-pi^2 - {rate}"),
        solution: format!(
            "{height}*exp({rate}*T - {gain})*sin(pi*X) + exp(({rate} - 399*pi^2)*T)*sin(20*pi*X)"
        ),
        values: Some("0".into()),
        condition: 1e3 * gain.exp(),
        ..until(end, 1, stream)
    }
}

/// A narrow hot layer that has spread to neither end, and a flow that carries it.
pub fn spot(stream: &mut Stream) -> Sketch {
    let (width, spread) = (decades(stream, -4.0, -1.7), stream.between(0.005, 0.02));
    let mut sketch = until(spread * spread, 1, stream);
    let ([s, ..], height) = (sketch.feature_within(0.35, width, stream), decades(stream, -3.0, 0.0));
    let speed = pick(stream, &[0.0, 0.1, -0.1]) / (spread * spread);
    let edge = |sign: &str| format!("erf(({s} - {speed}*T {sign} {width})/sqrt(4*T + 1e-300))");
    sketch.features.push((sketch.features[0].0, spread));
    Sketch {
        advection: speed.to_string(),
        initial: Some(format!("1 + {height}*(abs{s} < {width})")),
        solution: format!("1 + {height}*({} - {})/2", edge("+"), edge("-")),
        values: Some("1".into()),
        far_end: pick(stream, &["", "neumann = 0"]),
        ..sketch
    }
}

/// An end that is quenched at the start.
pub fn quench(stream: &mut Stream) -> Sketch {
    let spread = decades(stream, -4.0, -1.2);
    let mut sketch = until(spread * spread, 1, stream);
    sketch.features.push(([0.0; 3], spread));
    Sketch {
        initial: Some("1".into()),
        values: Some("0".into()),
        solution: "erf(X/sqrt(4*T + 1e-300))".into(),
        far_end: "neumann = 0",
        ..sketch
    }
}

/// A brief pulse of the source, of any shape. What it adds to u stays.
pub fn pulse(stream: &mut Stream) -> Sketch {
    let (end, strength) = (decades(stream, -2.0, 1.0), decades(stream, -4.0, 0.0));
    let mut in_time = Sketch::new(2, stream);
    let [density, step, _] =
        line::needle(&mut in_time, stream).map(|own| own.replace('X', &format!("(T/{end})")));
    Sketch {
        source: Some(format!("{strength}*({density}/{end} + (pi/2)^2*{step})*sin(pi*X/2)")),
        solution: format!("(exp(-(pi/2)^2*T) + {strength}*{step})*sin(pi*X/2)"),
        values: Some("0".into()),
        far_end: "neumann = 0",
        ..until(end, 1, stream)
    }
}

/// Loads that grow with time, under a diffusion that depends on u. Its integral is their potential times 1 + T.
pub fn conductor(stream: &mut Stream) -> Sketch {
    let mut sketch = until(decades(stream, -2.0, 0.0), 1, stream);
    let ([potential, _, curvature], k) = (line::loaded(&mut sketch, 1, stream), decades(stream, -1.0, 0.5));
    let argument = format!("{k}*(1 + T)*({potential})");
    Sketch {
        diffusion: format!("cosh({k}*U)"),
        source: Some(format!("({potential})/sqrt(1 + ({argument})^2) - (1 + T)*({curvature})")),
        solution: format!("asinh({argument})/{k}"),
        tolerance: sketch.tolerance.max(1e-6),
        ..sketch
    }
}

/// A boundary value that oscillates, with its layer.
pub fn oscillation(stream: &mut Stream) -> Sketch {
    let (k, periods) = (decades(stream, 0.0, 3.0), stream.between(0.3, 8.0));
    let mut sketch = until(periods * std::f64::consts::PI / (k * k), 1, stream).with_any_far_end(stream);
    sketch.features.push(([0.0; 3], 1.0 / k));
    Sketch { solution: format!("exp(-{k}*X)*cos(2*{k}^2*T - {k}*X)"), ..sketch }
}

/// A travelling front of Burgers' equation, or of Nagumo's.
pub fn front(stream: &mut Stream) -> Sketch {
    let (k, way) = (decades(stream, 0.5, 1.8), stream.between(0.05, 0.4));
    let (speed, is_burgers) = (k * stream.between(0.1, 0.6), stream.index(2) == 0);
    let mut sketch = until(way / speed, 1, stream);
    let phase = format!("{k}*(X - 0.3 - {speed}*T)");
    sketch.features.push(([0.3 + way, 0.0, 0.0], 1.0 / k));
    sketch.tolerance = sketch.tolerance.max(1e-6);
    if is_burgers {
        return Sketch {
            advection: format!("{speed} + {k}*U"),
            solution: format!("-tanh({phase}/2)"),
            ..sketch
        };
    }
    let threshold = 0.5 - speed / (2.0 * k);
    let source = format!("2*{k}^2*U*(1 - U)*(U - {threshold})");
    Sketch { source: Some(source), solution: format!("1/(1 + exp({phase}))"), ..sketch }
}

/// A Gaussian that spreads, on any domain in the plane.
pub fn plane_spot(stream: &mut Stream) -> Sketch {
    let width = decades(stream, -1.7, -0.5);
    let mut sketch = until(width * width * decades(stream, -1.0, 0.5), 2, stream).with_any_outline(stream);
    let ([x, y, _], height) = (sketch.feature(width, stream), decades(stream, -3.0, 0.0));
    let spread = format!("({width}^2 + 4*T)");
    Sketch {
        solution: format!("1 + X + {height}*{width}^2/{spread}*exp(-({x}^2 + {y}^2)/{spread})"),
        ..sketch
    }
}

/// A plane front of Fisher's equation (Ablowitz and Zeppetella), on any domain.
pub fn plane_front(stream: &mut Stream) -> Sketch {
    let k = stream.between(1.0, 5.0);
    Sketch {
        source: Some(format!("6*{k}^2*U*(1 - U)")),
        solution: format!("1/(1 + exp({k}*(0.6*X + 0.8*Y - 0.5) - 5*{k}^2*T))^2"),
        ..until(stream.between(0.05, 0.3) / (k * k), 2, stream).with_any_outline(stream)
    }
}

/// A faint point source near a held boundary, which grows with time. The diffusion may depend on u.
pub fn faint_peak(stream: &mut Stream) -> Sketch {
    let (sketch, end) = (round::faint_peak::<2>(stream), decades(stream, -2.0, 0.0));
    let (potential, load) = (format!("({})", sketch.solution), sketch.source.clone().unwrap_or_default());
    let (grown, sketch) = (format!("(1 + T)*{potential}"), Sketch { end: Some(end), ..sketch });
    match stream.index(2) {
        0 => Sketch { source: Some(format!("{potential} + (1 + T)*({load})")), solution: grown, ..sketch },
        _ => Sketch {
            diffusion: "cosh(U)".into(),
            source: Some(format!("{potential}/sqrt(1 + ({grown})^2) + (1 + T)*({load})")),
            solution: format!("asinh({grown})"),
            ..sketch
        },
    }
}

/// A linear problem in which one coefficient changes with the time, slowly or all of a sudden.
pub fn coefficient(stream: &mut Stream) -> Sketch {
    let (end, steepness) = (decades(stream, -2.0, 0.0), decades(stream, 0.0, 2.0));
    let change = format!("(1 + tanh({steepness}*(T/{end} - {})))", stream.between(0.2, 0.8));
    let mut sketch = Sketch {
        source: None,
        solution: format!("2 + exp(-T/{end})*sin(3*X + 1)"),
        ..until(end, 1, stream).with_any_far_end(stream)
    };
    let coefficients = [&mut sketch.diffusion, &mut sketch.advection, &mut sketch.reaction];
    *coefficients[stream.index(3)] = format!("1 + {}*{change}", decades(stream, -1.0, 1.0));
    sketch
}
