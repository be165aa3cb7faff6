//! Jumps and kinks of a function of one variable, found by bisection.

use crate::sampling::{DEGREE, lobatto, roughness};

/// An interval that is still rough at this fraction of the whole holds a break.
const NARROW: f64 = 1e-6;
/// Intervals are cut off centre, since breaks like to sit at round numbers and a cut would hide them.
const CUT: f64 = 0.487_123;

/// About the intervals that one zoom looks at.
const ZOOM_COST: usize = 60;

/// A place where a function is not smooth.
#[derive(Clone, Copy, Debug)]
pub struct Break {
    pub at: f64,
    pub jumps: bool,
    /// Whether the function grows like 1/distance or faster, so that it has no integral.
    pub is_pole: bool,
}

/// The roughness of an interval beyond what rounding explains, and the largest modulus on it.
pub fn excess_roughness(function: &impl Fn(f64) -> f64, low: f64, high: f64, rounding: f64) -> (f64, f64) {
    let values = lobatto(low, high).map(function).map(|value| if value.is_finite() { value } else { 0.0 });
    let size = values.iter().fold(0.0, |size: f64, value| size.max(value.abs()));
    let mut steps: [f64; DEGREE] = std::array::from_fn(|j| (values[j + 1] - values[j]).abs());
    // The median step shows the slope, whatever a jump does.
    let slope = *steps.select_nth_unstable_by(DEGREE / 2, f64::total_cmp).1 * DEGREE as f64 / (high - low);
    (roughness(&values) - slope * rounding, size)
}

/// The breaks strictly inside (low, high), and whether the search ended within `budget` intervals.
///
/// `rounding` is the rounding of the variable, and `hints` are places of narrow features.
pub fn find(
    function: impl Fn(f64) -> f64,
    [low, high]: [f64; 2],
    hints: impl Iterator<Item = f64>,
    rounding: f64,
    budget: usize,
) -> (Vec<Break>, bool) {
    let (width, margin) = (high - low, (1e-9 * (high - low)).max(16.0 * rounding));
    let mut edges: Vec<_> = hints.map(|at| at + 1e-7 * width).filter(|at| (low..high).contains(at)).collect();
    edges.extend([low + rounding, low + CUT * width, high - rounding]);
    edges.sort_by(f64::total_cmp);
    let mut pending: Vec<_> =
        edges.windows(2).rev().map(|pair| [pair[0], pair[1]]).filter(|[a, b]| a < b).collect();
    let scale = excess_roughness(&function, low + 0.013 * width, high - 0.029 * width, rounding).1;
    // Each break, with the end and the roughness of its interval.
    let mut narrow: Vec<(Break, f64, f64)> = Vec::new();
    let (mut spent, mut largest) = (0, 0.0f64);
    while spent < budget
        && let Some([a, b]) = pending.pop()
    {
        let (rough, size) = excess_roughness(&function, a, b, rounding);
        (spent, largest) = (spent + 1, largest.max(size));
        if rough <= 1e-11 * scale.max(size).max(1e-3 * largest) {
            continue;
        }
        if b - a > NARROW * width {
            pending.extend([[a + CUT * (b - a), b], [a, a + CUT * (b - a)]]);
            continue;
        }
        let found = zoom(&function, [a, b], rounding, scale);
        spent += ZOOM_COST;
        if found.jumps && !found.is_pole {
            // Another jump may lie very near.
            pending.extend(
                [[found.at + 2.0 * rounding, b], [a, found.at - 2.0 * rounding]]
                    .iter()
                    .filter(|[a, b]| b - a > 8.0 * rounding),
            );
        }
        match narrow.last_mut() {
            // A singularity roughens its neighbours too, but less.
            Some(last) if last.1 == a && !last.0.jumps && !found.jumps => {
                *last = if rough > last.2 { (found, b, rough) } else { *last }
            }
            _ => narrow.push((found, b, rough)),
        }
    }
    let located = narrow.into_iter().map(|(found, ..)| found);
    (located.filter(|found| (low + margin..high - margin).contains(&found.at)).collect(), pending.is_empty())
}

/// Follows the rougher half down to rounding.
fn zoom(function: &impl Fn(f64) -> f64, [mut low, mut high]: [f64; 2], rounding: f64, scale: f64) -> Break {
    while high - low > rounding / 2.0 {
        let cut = low + CUT * (high - low);
        let [left, right] = [[low, cut], [cut, high]].map(|[a, b]| excess_roughness(function, a, b, 0.0).0);
        if !(low < cut && cut < high) || left.max(right) == 0.0 {
            break;
        }
        *(if left > right { &mut high } else { &mut low }) = cut;
    }
    let at = (low + high) / 2.0;
    let step = |reach: f64| (function(at + reach) - function(at - reach)).abs();
    let size = |reach: f64| function(at + reach).abs() + function(at - reach).abs();
    let sizes = [4.0, 128.0, 4096.0, 131_072.0].map(|units| size(units * rounding));
    let is_pole = sizes.windows(2).all(|pair| pair[0] > 20.0 * pair[1]) && sizes[3] > scale;
    Break { at, is_pole, jumps: step(2.0 * rounding) > (1e-13 * scale).max(0.25 * step(32.0 * rounding)) }
}
