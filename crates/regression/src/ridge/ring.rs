//! The exact fit on the circle for s = 1, where ‖f‖²_K = (1/2π) ∫ f² + f′².
//!
//! Between two points the fit is a combination of eˣ and e⁻ˣ, so its values solve a ring of resistors.

use std::f64::consts::TAU;

use rflab_core::elementary::tanh_in_place;

use crate::chain::Chain;

/// A current in every node that is too small to matter, and keeps subnormal numbers away.
const TRICKLE: f64 = 1e-200;

/// tanh(h/2) for each h.
fn half_tangents(lengths: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = lengths.map(|length| length / 2.0).collect();
    tanh_in_place(&mut values);
    values
}

/// sinh h from tanh(h/2).
fn sinh(tangent: f64) -> f64 {
    2.0 * tangent / (1.0 - tangent * tangent)
}

/// `points` ascend in [0, 2π), and may repeat.
pub(super) fn fit(points: &[f64], targets: &[[f64; 2]], lambdas: &[f64], side: usize) -> Vec<Vec<[f64; 2]>> {
    let last = points.len() - 1;
    let gaps = half_tangents(
        points.windows(2).map(|pair| pair[1] - pair[0]).chain([points[0] + TAU - points[last]]),
    );
    let stencils = stencils(points, side);
    let mut nodes = Vec::with_capacity(points.len());
    let fit = |lambda: &f64| {
        let stiffness = points.len() as f64 * lambda / TAU;
        let resistance = |&gap: &f64| sinh(gap) / stiffness;
        let before = gaps[last..].iter().chain(&gaps);
        let leaks = before.zip(&gaps).map(|(before, after)| 1.0 + stiffness * (before + after)).collect();
        // The ring is cut at the wrap. A third set of currents, across the cut, closes it again.
        nodes.clear();
        nodes.extend(targets.iter().map(|&[a, b]| [a, b, TRICKLE]));
        nodes[0][2] += 1.0;
        nodes[last][2] -= 1.0;
        Chain::new(gaps[..last].iter().map(resistance).collect(), leaks).solve(&mut nodes);
        let jump = |set: usize| nodes[0][set] - nodes[last][set];
        let closing = [0, 1].map(|set| jump(set) / (resistance(&gaps[last]) + jump(2)));
        let value = |node: usize, set: usize| nodes[node][set] - closing[set] * nodes[node][2];
        let at = |&(left, [a, b]): &(usize, [f64; 2])| {
            let right = if left == last { 0 } else { left + 1 };
            [0, 1].map(|set| a * value(left, set) + b * value(right, set))
        };
        stencils.iter().map(at).collect()
    };
    lambdas.iter().map(fit).collect()
}

/// For each grid point, the last data point before it, and the weights of that one and the next.
fn stencils(points: &[f64], side: usize) -> Vec<(usize, [f64; 2])> {
    let (mut lefts, mut distances, mut next) = (Vec::with_capacity(side), Vec::with_capacity(3 * side), 0);
    for x in (0..side).map(|i| i as f64 * TAU / side as f64) {
        next += points[next..].iter().take_while(|&&point| point <= x).count();
        let left = next.checked_sub(1).unwrap_or(points.len() - 1);
        let from = if next == 0 { points[left] - TAU } else { points[left] };
        let to = points.get(next).map_or(points[0] + TAU, |&point| point);
        lefts.push(left);
        distances.extend([to - x, x - from, to - from]);
    }
    let tangents = half_tangents(distances.into_iter());
    let weights = |&[a, b, whole]: &[f64; 3]| [sinh(a) / sinh(whole), sinh(b) / sinh(whole)];
    lefts.into_iter().zip(tangents.as_chunks().0.iter().map(weights)).collect()
}
