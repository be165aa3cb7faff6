//! Hostile problems on a line. Most spell out their data, so that a feature which is missed changes u everywhere.

use std::f64::consts::PI;

use rflab_core::random::Stream;

use crate::sketch::{Sketch, decades, pick};

/// A needle of unit mass, its integral and its double integral, in S = X − centre, the width W and
/// T = S/W. In the integrals, C is T held within [−1, 1].
const NEEDLES: [[&str; 3]; 4] = [
    ["exp(-T^2)/(W*sqrt(pi))", "erf(T)/2", "(S*erf(T) + W*exp(-T^2)/sqrt(pi))/2"],
    ["W^2/(S^2 + W^2)^1.5/2", "S/sqrt(S^2 + W^2)/2", "sqrt(S^2 + W^2)/2"],
    ["1/(pi*W*(1 + T^2))", "atan(T)/pi", "(S*atan(T) - W*log(1 + T^2)/2)/pi"],
    ["sech(T)^2/(2*W)", "tanh(T)/2", "(abs(S) + W*log1p(exp(-2*abs(T))))/2"],
];
const BOX_INTEGRALS: [&str; 2] = ["(C + 1)/2", "W*(C + 1)^2/4 + max(S - W, 0)"];
const BOXES: [&str; 7] = [
    "(abs(S) < W)/(2*W)",
    "if(S > -W, if(W > S, 1, 0), 0)/(2*W)",
    "(sign(S + W) - sign(S - W))/(4*W)",
    "max(0, sign(W - abs(S)))/(2*W)",
    "(floor(S/2 + W/2) - floor(S/2 - W/2))/(2*W)",
    "(S >= -W)*(S <= W)/(2*W)",
    "(1 - min(1, floor(T^2)))/(2*W)",
];
const CAP_INTEGRALS: [&str; 2] = ["1/2 + 3*C/4 - C^3/4", "W*(3/16 + C/2 + 3*C^2/8 - C^4/16) + max(S - W, 0)"];
const CAPS: [&str; 4] = [
    "0.75*max(0, 1 - T^2)/W",
    "(max(X, X + 0.75*(1 - T^2)/W) - X)",
    "-0.75*min(T^2 - 1, 0)/W",
    "0.375*(abs(1 - T^2) + (1 - T^2))/W",
];

/// Adds a needle of any shape, spelling and width, and gives it with its two integrals.
pub fn needle(sketch: &mut Sketch, stream: &mut Stream) -> [String; 3] {
    let width = decades(stream, if sketch.dim == 1 { -9.0 } else { -6.0 }, -1.7);
    let [offset, ..] = sketch.feature(width, stream);
    let patterns = match stream.index(4) {
        0 => [pick(stream, &BOXES), BOX_INTEGRALS[0], BOX_INTEGRALS[1]],
        1 => [pick(stream, &CAPS), CAP_INTEGRALS[0], CAP_INTEGRALS[1]],
        _ => pick(stream, &NEEDLES),
    };
    let spelt = |pattern: &str| {
        pattern.replace('C', "max(-1, min(1, T))").replace('T', "(S/W)").replace('S', &offset)
    };
    patterns.map(|pattern| format!("({})", spelt(pattern).replace('W', &format!("{width:e}"))))
}

/// Adds this many loads of any strength to a smooth solution: u, u′ and u″.
pub fn loaded(sketch: &mut Sketch, count: usize, stream: &mut Stream) -> [String; 3] {
    let k = stream.between(0.5, 6.0);
    let mut sums = [format!("2 + sin({k}*X)"), format!("{k}*cos({k}*X)"), format!("-{k}^2*sin({k}*X)")];
    for _ in 0..count {
        let strength = stream.sign() * decades(stream, -6.0, 1.0);
        for (sum, term) in sums.iter_mut().zip(needle(sketch, stream).iter().rev()) {
            *sum += &format!(" + {strength:e}*{term}");
        }
    }
    sums
}

pub fn loads(stream: &mut Stream) -> Sketch {
    let (mut sketch, count) =
        (Sketch::new(1, stream).with_any_far_end(stream), pick(stream, &[1, 1, 2, 3, 7]));
    let [u, _, curvature] = loaded(&mut sketch, count, stream);
    let c = if stream.index(2) == 0 { 0.0 } else { decades(stream, -2.0, 8.0) };
    let source = if c == 0.0 { format!("-({curvature})") } else { format!("{c:e}*({u}) - ({curvature})") };
    Sketch { reaction: format!("{c:e}"), source: Some(source), solution: u, ..sketch }
}

/// Many loads, in one periodic formula.
pub fn train(stream: &mut Stream) -> Sketch {
    let (mut sketch, count) = (Sketch::new(1, stream), stream.between(2.0, 20.0));
    let width = decades(stream, -5.0, -1.0);
    sketch.features =
        (1..count as u32).map(|k| ([(f64::from(k) - 0.5) / count, 0.0, 0.0], width / count)).collect();
    Sketch { source: None, solution: format!("X + sqrt({width:e}^2 + cos({count}*pi*X)^2)"), ..sketch }
}

/// Thin layers of high resistance, which carry a constant flux.
pub fn film(stream: &mut Stream) -> Sketch {
    let mut sketch = Sketch::new(1, stream);
    let (mut resistivity, mut solution) = ("1".to_owned(), "1 + X".to_owned());
    for _ in 0..pick(stream, &[1, 1, 2, 3]) {
        let (resistance, [density, step, _]) = (decades(stream, -6.0, 1.0), needle(&mut sketch, stream));
        resistivity += &format!(" + {resistance:e}*{density}");
        solution += &format!(" + {resistance:e}*{step}");
    }
    Sketch { diffusion: format!("1/({resistivity})"), solution, ..sketch }
}

/// A narrow well or barrier, with c = u″/u.
pub fn well(stream: &mut Stream) -> Sketch {
    let mut sketch = Sketch::new(1, stream).with_any_far_end(stream);
    let strength =
        if stream.index(2) == 0 { -decades(stream, -5.0, -0.1) } else { decades(stream, -5.0, 2.0) };
    let [density, _, ramp] = needle(&mut sketch, stream);
    let solution = format!("(1 + {strength:e}*{ramp})");
    Sketch { reaction: format!("{strength:e}*{density}/{solution}"), solution, condition: 100.0, ..sketch }
}

/// Loads in a stream, with a layer of any height where it leaves.
pub fn drift(stream: &mut Stream) -> Sketch {
    let (mut sketch, count) = (Sketch::new(1, stream), stream.index(3));
    let (b, height) = (stream.sign() * decades(stream, 0.0, 6.0), decades(stream, -8.0, 0.0));
    let [u, slope, curvature] = loaded(&mut sketch, count, stream);
    let outflow = f64::from(b > 0.0);
    sketch.features.push(([outflow, 0.0, 0.0], 1.0 / b.abs()));
    Sketch {
        advection: format!("{b:e}"),
        source: Some(format!("{b:e}*({slope}) - ({curvature})")),
        solution: format!("{u} + {height:e}*exp({b:e}*(X - {outflow}))"),
        ..sketch
    }
}

/// A flow that converges, with a layer of any height at its turning point.
pub fn turning_point(stream: &mut Stream) -> Sketch {
    let (mut sketch, width, height) =
        (Sketch::new(1, stream), decades(stream, -7.0, -1.0), decades(stream, -8.0, 0.0));
    let [offset, ..] = sketch.feature(width, stream);
    let advection = format!("-2*{offset}/{width:e}^2");
    Sketch {
        source: Some(format!("3*({advection})*cos(3*X) + 9*sin(3*X)")),
        advection,
        solution: format!("2 + sin(3*X) + {height:e}*erf({offset}/{width:e})"),
        ..sketch
    }
}

/// A diffusion that vanishes at an end, and yet passes a flux.
pub fn degenerate(stream: &mut Stream) -> Sketch {
    let (mut sketch, exponent) =
        (Sketch::new(1, stream).with_any_far_end(stream).at_zero(), stream.between(0.05, 0.7));
    sketch.features.push(([0.0; 3], 1e-3));
    Sketch {
        diffusion: format!("X^{exponent}"),
        solution: format!("1 + X^(1 - {exponent})"),
        condition: 1e16 * 1e-20f64.powf(1.0 - exponent),
        ..sketch
    }
}

/// Two fronts, with b = u″/u′. The level between them is fixed only by an exponentially small flux.
pub fn basins(stream: &mut Stream) -> Sketch {
    let (sketch, rate, height) =
        (Sketch::new(1, stream), stream.between(5.0, 70.0), decades(stream, -9.0, 0.0));
    let [p, q] = [0.25, 0.75].map(|center| format!("({rate}*(X - {center}))"));
    Sketch {
        advection: format!("-2*{rate}*(sech{p}^2*tanh{p} + sech{q}^2*tanh{q})/(sech{p}^2 + sech{q}^2)"),
        solution: format!("1 + {height:e}*(tanh{p} + tanh{q})"),
        condition: (rate / 2.0).exp(),
        ..sketch
    }
}

/// Near a resonance, a mode of full height changes the boundary values by very little.
pub fn resonance(stream: &mut Stream) -> Sketch {
    let (sketch, detuning) = (Sketch::new(1, stream), decades(stream, -9.0, -1.0));
    let k = PI * decades(stream, 0.0, 2.2).round() + stream.sign() * detuning;
    let b = if stream.index(3) == 0 { stream.between(-6.0, 6.0) } else { 0.0 };
    let (c, height) = (format!("{:e}", -k * k - b * b / 4.0), decades(stream, -3.0, 0.0));
    Sketch {
        advection: format!("{b:e}"),
        source: Some(c.clone()),
        reaction: c,
        solution: format!("1 + {height:e}*exp({b:e}*X/2)*sin({k}*X)"),
        condition: 3.0 * k * (b.abs() / 2.0).exp() / detuning,
        ..sketch
    }
}

/// A power whose source is unbounded or not smooth, at an end or inside.
pub fn power(stream: &mut Stream) -> Sketch {
    let mut sketch = Sketch::new(1, stream).with_any_far_end(stream).at_zero();
    let (term, order) = if stream.index(2) == 0 {
        let exponent = stream.between(0.5, 2.5);
        sketch.features.push(([0.0; 3], 1e-3));
        (format!("X^{exponent}"), exponent)
    } else {
        let ([offset, ..], exponent) = (sketch.feature(1e-3, stream), stream.between(1.5, 3.5));
        (
            format!(
                "{}^{exponent}",
                pick(stream, &["abs(S)", "max(S, 0)", "max(0, -S)"]).replace('S', &offset)
            ),
            exponent - 1.0,
        )
    };
    // What lies within 1e-12 of the singular place moves u by 1e-12 to the power `order`.
    Sketch {
        source: None,
        solution: format!("cos(2*X) + {term}"),
        condition: 1e16 * 1e-12f64.powf(order),
        ..sketch
    }
}
