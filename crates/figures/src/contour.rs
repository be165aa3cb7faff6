//! Contours of values on a grid, by marching squares.

use std::collections::{BTreeMap, BTreeSet};

use crate::page::Point;
use crate::polyline::between;

/// A side of a cell, as its node under the level and its node above.
type Edge = (usize, usize);

/// The lines at a level, as (column, row). Cells that lack a value, or vary by less than `flat`, have none.
pub fn lines(values: &[Option<f64>], columns: usize, level: f64, flat: f64) -> Vec<Vec<Point>> {
    // Each segment has the higher values on the same hand, so the segments of a line join head to tail.
    let mut next: BTreeMap<Edge, Edge> = BTreeMap::new();
    for first in (0..values.len() - columns).filter(|node| (node + 1) % columns != 0) {
        let nodes = [first, first + 1, first + columns + 1, first + columns];
        let [Some(a), Some(b), Some(c), Some(d)] = nodes.map(|node| values[node]) else { continue };
        if a.max(b).max(c).max(d) - a.min(b).min(c).min(d) < flat {
            continue;
        }
        let above = |corner: usize| [a, b, c, d][corner % 4] > level;
        let node = |corner: usize| nodes[corner % 4];
        for rise in (0..4).filter(|&side| !above(side) && above(side + 1)) {
            let mut falls = (rise + 1..rise + 4).filter(|&side| above(side) && !above(side + 1));
            // At a saddle, the mean decides whether the high corners are joined.
            let fall = if (a + b + c + d) / 4.0 > level { falls.next_back() } else { falls.next() };
            next.extend(fall.map(|fall| ((node(rise), node(rise + 1)), (node(fall + 1), node(fall)))));
        }
    }

    let crossing = |(under, over): Edge| {
        let [(p, low), (q, high)] = [under, over]
            .map(|node| (((node % columns) as f64, (node / columns) as f64), values[node].unwrap_or(level)));
        between(p, q, (level - low) / (high - low))
    };
    // Open lines are followed from their starts. What is then left is closed.
    let continued: BTreeSet<Edge> = next.values().copied().collect();
    let mut starts: Vec<Edge> = next.keys().copied().collect();
    starts.sort_by_key(|edge| continued.contains(edge));
    let follow = |start| {
        std::iter::successors(Some(start), |edge| next.remove(edge)).map(crossing).collect::<Vec<_>>()
    };
    starts.into_iter().map(follow).filter(|line| line.len() > 1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(f: impl Fn(f64, f64) -> f64) -> Vec<Option<f64>> {
        (0..41 * 41).map(|i| Some(f(f64::from(i % 41) - 20.0, f64::from(i / 41) - 20.0))).collect()
    }

    #[test]
    fn a_cone_has_one_closed_circle() {
        let [circle] = &lines(&grid(f64::hypot), 41, 12.3, 0.0)[..] else { panic!("not one line") };
        assert_eq!(circle.first(), circle.last());
        assert!(circle.iter().all(|(x, y)| ((x - 20.0).hypot(y - 20.0) - 12.3).abs() < 0.02));
    }

    #[test]
    fn the_branches_of_a_hyperbola_stay_apart_at_a_saddle() {
        let branches = lines(&grid(|x, y| (x - 0.5) * (y - 0.5)), 41, 0.1, 0.0);
        assert_eq!(branches.len(), 2);
        for branch in branches {
            assert!(
                branch.iter().all(|(x, y)| (*x > 20.5) == (branch[0].0 > 20.5) && (*y > 20.5) == (*x > 20.5))
            );
        }
    }
}
