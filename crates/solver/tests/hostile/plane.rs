//! Hostile problems on a square.

use std::f64::consts::PI;

use rflab_core::random::Stream;

use crate::line::needle;
use crate::sketch::{Sketch, decades};

const HARMONIC: &str = "2 + exp(X)*cos(Y)";

/// A concentrated source, whose potential is felt everywhere.
pub fn load(stream: &mut Stream) -> Sketch {
    let (mut sketch, width) = (Sketch::new(2, stream).with_any_far_end(stream), decades(stream, -5.0, -1.0));
    let ([x, y], strength) = (sketch.feature(width, stream), decades(stream, -4.0, 0.0));
    let square = format!("({x}^2 + {y}^2 + {width:e}^2)");
    Sketch {
        source: Some(format!("-4*{strength:e}*{width:e}^2/{square}^2")),
        solution: format!("{HARMONIC} + {strength:e}*log{square}"),
        ..sketch
    }
}

/// A load on a narrow strip across the square.
pub fn strip(stream: &mut Stream) -> Sketch {
    let mut sketch = Sketch::new(2, stream);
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
