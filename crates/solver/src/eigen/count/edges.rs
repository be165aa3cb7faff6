//! The edges of a graded grid along one axis.

use super::lengths::Scale;
use crate::sampling::Measure;

/// How fast the length may grow with the distance from what asked for it. Faster growth leaves the decay of a mode
/// unresolved; slower growth costs lines, in proportion to the logarithm of the ratio of scales.
const GRADE: f64 = 0.6;
/// The steps for each length, in which the number of lengths is integrated.
const STEPS: f64 = 3.0;

/// Edges through all `breaks`, which ascend, and about `fineness` local lengths apart. `None` if they exceed `most`.
pub fn edges(scales: &[&Scale], axis: usize, breaks: &[f64], fineness: f64, most: usize) -> Option<Vec<f64>> {
    let (first, last) = (breaks[0], breaks[breaks.len() - 1]);
    let scales: Vec<_> = scales.iter().filter(|scale| scale.lengths[axis].is_finite()).collect();
    let ends = |scale: &Scale| [scale.bounds.min, scale.bounds.max].map(|x| x[axis].clamp(first, last));
    let mut nodes: Vec<_> =
        scales.iter().flat_map(|scale| ends(scale)).chain(breaks.iter().copied()).collect();
    nodes.sort_by(f64::total_cmp);
    nodes.dedup();

    // The length at each node, and what is asked for between it and the next.
    let (mut at, mut after) = (vec![last - first; nodes.len()], vec![last - first; nodes.len()]);
    for scale in scales {
        let [low, high] = ends(scale).map(|end| nodes.partition_point(|node| *node < end));
        at[low..=high]
            .iter_mut()
            .chain(&mut after[low..high])
            .for_each(|own| *own = own.min(scale.lengths[axis]));
    }
    for i in 1..nodes.len() {
        at[i] = at[i].min(at[i - 1] + GRADE * (nodes[i] - nodes[i - 1]));
    }
    for i in (1..nodes.len()).rev() {
        at[i - 1] = at[i - 1].min(at[i] + GRADE * (nodes[i] - nodes[i - 1]));
    }

    let (mut edges, mut measure, mut breaks) =
        (vec![first], Measure(vec![(first, 0.0)]), breaks[1..].iter().peekable());
    for (i, (&low, &high)) in nodes.iter().zip(&nodes[1..]).enumerate() {
        let length = |x: f64| after[i].min(at[i] + GRADE * (x - low)).min(at[i + 1] + GRADE * (high - x));
        let mut x = low;
        while x < high {
            let next = (x + length(x) / STEPS).max(x.next_up()).min(high);
            measure.0.push((next, measure.total() + (next - x) / length((x + next) / 2.0)));
            x = next;
            if edges.len() as f64 + measure.total() / fineness > most as f64 {
                return None;
            }
        }
        if breaks.next_if(|level| **level == high).is_some() {
            let count = (measure.total() / fineness).ceil() as usize;
            edges.extend((1..count).map(|j| measure.parameter(j as f64 / count as f64)).chain([high]));
            measure = Measure(vec![(high, 0.0)]);
        }
    }
    edges.dedup();
    Some(edges)
}
