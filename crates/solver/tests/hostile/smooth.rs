//! Constant coefficients and a smooth source, for which a particular solution takes the place of waves.

use rflab_core::random::Stream;

use crate::sketch::{Outline, Sketch, decades, pick};

/// A wave, a faint and wide bump, and the field of a charge just outside.
pub fn source<const DIM: usize>(stream: &mut Stream) -> Sketch {
    let mut sketch = Sketch::new(DIM, stream).with_any_outline(stream);
    if DIM == 3 {
        sketch.outline = pick(stream, &[&Outline::Ball, &Outline::Ball, &Outline::Ring]).clone();
    }
    let most = if DIM == 2 { decades(stream, 0.0, 1.7) } else { decades(stream, 0.0, 1.0) };
    let [k, l, m] = [0, 1, 2].map(|axis| if axis < DIM { stream.between(-most, most) } else { 0.0 });
    let z = if DIM == 3 { "Z" } else { "0" };
    let wave = format!("{}*cos({k}*X + {l}*Y + {m}*{z} + 1)", decades(stream, -4.0, 0.0));
    let square =
        |[x, y, w]: [f64; 3]| format!("((X - {x})^2 + (Y - {y})^2 + ({z} - {})^2)", w * (DIM - 2) as f64);

    let (rate, middle) = (decades(stream, 0.0, 2.0), square([(); 3].map(|()| stream.uniform())));
    let bump = format!("{:e}*exp(-{rate}*{middle})", decades(stream, -12.0, 0.0));

    let gap = decades(stream, if DIM == 2 { -3.0 } else { -0.5 }, 0.0);
    let place = [-gap, pick(stream, &[0.0, 0.3, 0.5]), 0.5];
    sketch.features.push(([0.0, place[1], 0.5 * (DIM - 2) as f64], gap));
    let field = if DIM == 2 { format!("log{}", square(place)) } else { format!("{}^-0.5", square(place)) };

    let solution = format!("2 + {wave} + {bump} + {:e}*{field}", decades(stream, -8.0, -1.0));
    let reaction = pick(stream, &[0.0, 0.0, 1e-6, 3.0, 100.0]);
    let of_bump = format!("{rate}*(2*{DIM} - 4*{rate}*{middle})*{bump}");
    Sketch {
        reaction: reaction.to_string(),
        source: Some(format!("{}*{wave} + {of_bump} + {reaction}*({solution})", k * k + l * l + m * m)),
        solution,
        condition: 30.0 + most * most,
        tolerance: decades(stream, if DIM == 2 { -11.0 } else { -8.0 }, -2.0),
        ..sketch
    }
}
