//! Jumps and kinks of a function of one variable, found by bisection.

use std::sync::LazyLock;

use crate::points::crowd_ends;

/// The degree of the polynomial that a smooth stretch must follow.
const DEGREE: usize = 16;
/// A stretch that is still rough at this share of the whole holds a break.
const NARROW: f64 = 1e-6;
/// Stretches are cut off centre, since breaks like to sit at round numbers and a cut would hide them.
const CUT: f64 = 0.487_123;

/// About the stretches that one zoom looks at.
const ZOOM_COST: usize = 60;

/// A place where a function is not smooth.
#[derive(Clone, Copy, Debug)]
pub struct Break {
    pub at: f64,
    pub jumps: bool,
    /// Whether the function grows like 1/distance or faster, so that it has no integral.
    pub is_pole: bool,
}

/// The extreme points of the Chebyshev polynomial of degree [`DEGREE`], from `low` to `high`.
pub fn lobatto(low: f64, high: f64) -> [f64; DEGREE + 1] {
    static SHARES: LazyLock<[f64; DEGREE + 1]> =
        LazyLock::new(|| std::array::from_fn(|j| crowd_ends(j as f64 / DEGREE as f64)));
    SHARES.map(|share| low + (high - low) * share)
}

/// The size of the last two Chebyshev coefficients of values at the [`lobatto`] points.
pub fn roughness(values: &[f64; DEGREE + 1]) -> f64 {
    let (mut last, mut before) = (0.0, 0.0);
    for (j, (value, x)) in values.iter().zip(lobatto(-1.0, 1.0)).enumerate() {
        let term = value * if j % 2 == 0 { 1.0 } else { -1.0 } * if j % DEGREE == 0 { 0.5 } else { 1.0 };
        (last, before) = (last + term, before + 2.0 * x * term);
    }
    last.abs().max(before.abs()) / DEGREE as f64
}

/// The roughness of a stretch beyond what rounding explains, and the largest modulus on it.
pub fn excess_roughness(function: &impl Fn(f64) -> f64, low: f64, high: f64, grain: f64) -> (f64, f64) {
    let values = lobatto(low, high).map(function).map(|value| if value.is_finite() { value } else { 0.0 });
    let size = values.iter().fold(0.0, |size: f64, value| size.max(value.abs()));
    let mut steps: [f64; DEGREE] = std::array::from_fn(|j| (values[j + 1] - values[j]).abs());
    // The median step shows the slope, whatever a jump does.
    let slope = *steps.select_nth_unstable_by(DEGREE / 2, f64::total_cmp).1 * DEGREE as f64 / (high - low);
    (roughness(&values) - slope * grain, size)
}

/// The breaks strictly inside (low, high), and whether the search ended within `budget` stretches.
///
/// `grain` is the rounding of the variable, and `hints` are places of narrow features.
pub fn find(
    function: impl Fn(f64) -> f64,
    [low, high]: [f64; 2],
    hints: impl Iterator<Item = f64>,
    grain: f64,
    budget: usize,
) -> (Vec<Break>, bool) {
    let (width, margin) = (high - low, (1e-9 * (high - low)).max(16.0 * grain));
    let mut edges: Vec<_> = hints.map(|at| at + 1e-7 * width).filter(|at| (low..high).contains(at)).collect();
    edges.extend([low + grain, low + CUT * width, high - grain]);
    edges.sort_by(f64::total_cmp);
    let mut pending: Vec<_> =
        edges.windows(2).rev().map(|pair| [pair[0], pair[1]]).filter(|[a, b]| a < b).collect();
    let scale = excess_roughness(&function, low + 0.013 * width, high - 0.029 * width, grain).1;
    // Each break, with the end and the roughness of its stretch.
    let mut narrow: Vec<(Break, f64, f64)> = Vec::new();
    let (mut spent, mut largest) = (0, 0.0f64);
    while spent < budget
        && let Some([a, b]) = pending.pop()
    {
        let (rough, size) = excess_roughness(&function, a, b, grain);
        (spent, largest) = (spent + 1, largest.max(size));
        if rough <= 1e-11 * scale.max(size).max(1e-3 * largest) {
            continue;
        }
        if b - a > NARROW * width {
            pending.extend([[a + CUT * (b - a), b], [a, a + CUT * (b - a)]]);
            continue;
        }
        let found = zoom(&function, [a, b], grain, scale);
        spent += ZOOM_COST;
        if found.jumps && !found.is_pole {
            // Another jump may lie very near.
            pending.extend(
                [[found.at + 2.0 * grain, b], [a, found.at - 2.0 * grain]]
                    .iter()
                    .filter(|[a, b]| b - a > 8.0 * grain),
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
fn zoom(function: &impl Fn(f64) -> f64, [mut low, mut high]: [f64; 2], grain: f64, scale: f64) -> Break {
    while high - low > grain / 2.0 {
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
    let sizes = [4.0, 128.0, 4096.0, 131_072.0].map(|grains| size(grains * grain));
    let is_pole = sizes.windows(2).all(|pair| pair[0] > 20.0 * pair[1]) && sizes[3] > scale;
    Break { at, is_pole, jumps: step(2.0 * grain) > (1e-13 * scale).max(0.25 * step(32.0 * grain)) }
}
