//! The exact fit on the circle for s = 1, where ‖f‖²_K = (1/2π) ∫ f² + f′².
//!
//! Between two points the fit is a combination of eˣ and e⁻ˣ, so its values solve a ring of resistors.

use std::f64::consts::TAU;

use rflab_core::elementary::tanh_in_place;

use crate::chain::Chain;

/// A current in every node that is too small to matter, and keeps subnormal numbers away.
const TRICKLE: f64 = 1e-200;

/// A resistance above this is as good as infinite, and one under its inverse as zero. Their products stay finite.
const OPEN: f64 = 1e100;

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
    let mut kept: Vec<_> =
        stencils.iter().flat_map(|own| [own.0, (own.0 + 1) % points.len()]).chain([0, last]).collect();
    kept.sort();
    kept.dedup();
    let places: Vec<_> = stencils.iter().map(|own| kept.partition_point(|&other| other < own.0)).collect();
    let fit = |lambda: &f64| {
        let stiffness = points.len() as f64 * lambda / TAU;
        let resistance = |i: usize| 2.0 * gaps[i] / ((1.0 - gaps[i] * gaps[i]) * stiffness);
        let node = |i: usize| {
            let leak = 1.0 + stiffness * (gaps[i.checked_sub(1).unwrap_or(last)] + gaps[i]);
            [targets[i][0], targets[i][1], leak]
        };
        let (resistances, mut nodes) = condensed(&kept, resistance, node);
        // The ring is cut at the wrap. A third set of currents, across the cut, closes it again.
        let (leaks, end) =
            (nodes.iter_mut().map(|own| std::mem::replace(&mut own[2], TRICKLE)).collect(), kept.len() - 1);
        nodes[0][2] += 1.0;
        nodes[end][2] -= 1.0;
        Chain::new(resistances, leaks).solve(&mut nodes);
        let jump = |set: usize| nodes[0][set] - nodes[end][set];
        let closing = [0, 1].map(|set| jump(set) / (resistance(last) + jump(2)));
        let value = |node: usize, set: usize| nodes[node][set] - closing[set] * nodes[node][2];
        let at = |(&left, &(_, [a, b])): (&usize, &(usize, [f64; 2]))| {
            let right = if left == end { 0 } else { left + 1 };
            [a * value(left, 0) + b * value(right, 0), a * value(left, 1) + b * value(right, 1)]
        };
        places.iter().zip(&stencils).map(at).collect()
    };
    lambdas.iter().map(fit).collect()
}

/// The chain that acts on the kept nodes as the whole does: its resistances, and each node's two currents and leak.
///
/// A node between two resistances hands its currents and its leak to their other ends (the star-mesh transform).
fn condensed(
    kept: &[usize],
    resistance: impl Fn(usize) -> f64,
    node: impl Fn(usize) -> [f64; 3],
) -> (Vec<f64>, Vec<[f64; 3]>) {
    let mut nodes: Vec<_> = kept.iter().map(|&i| node(i)).collect();
    let between = |(k, pair): (usize, &[usize])| {
        let (mut behind, mut back, mut on) = (resistance(pair[0]), [0.0; 3], [0.0; 3]);
        for i in pair[0] + 1..pair[1] {
            let (own, ahead) = (node(i), resistance(i).max(1.0 / OPEN));
            let total = behind + ahead + (own[2] + on[2]) * behind * ahead;
            let inverse = 1.0 / total;
            for set in 0..3 {
                let held = (own[set] + on[set]) * inverse;
                (back[set], on[set]) = (back[set] + held * ahead, held * behind);
            }
            behind = total.min(OPEN);
        }
        for set in 0..3 {
            nodes[k][set] += back[set];
            nodes[k + 1][set] += on[set];
        }
        behind
    };
    (kept.windows(2).enumerate().map(between).collect(), nodes)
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
