//! The arrangement of some paths in the plane: they are split wherever they meet, and parts that coincide become one.

use std::collections::HashMap;

use super::contact::{coincide, crossings};
use super::{Bounds, Path, Point, distance};

/// A part of a path that no other path meets, except at its ends or all along.
pub(super) struct Edge {
    pub path: Path,
    /// The numbers of its two vertices, unless it is a loop.
    pub ends: Option<[usize; 2]>,
    /// The given paths of which it is a part, ascending, each with whether it runs the same way.
    pub sources: Vec<(usize, bool)>,
}

impl Edge {
    /// The first given path that has this side of the edge on its left. Side 0 is the edge's own left.
    pub fn source(&self, side: usize) -> Option<usize> {
        self.sources.iter().find(|source| source.1 == (side == 0)).map(|source| source.0)
    }

    /// Its path, with this side on the left.
    pub fn facing(&self, side: usize) -> Path {
        if side == 0 { self.path.clone() } else { self.path.reversed() }
    }
}

/// Points of which no two are within the slack. The first to come keeps its place.
struct Vertices {
    points: Vec<Point>,
    by_square: HashMap<[i64; 2], Vec<usize>>,
    slack: f64,
}

impl Vertices {
    fn number(&mut self, x: Point) -> usize {
        let [i, j] = [0, 1].map(|axis| (x[axis] / self.slack).floor().clamp(-1e18, 1e18) as i64);
        let squares = (0..9).filter_map(|k| self.by_square.get(&[i + k % 3 - 1, j + k / 3 - 1]));
        let known =
            squares.flatten().copied().filter(|&own| distance(self.points[own], x) <= self.slack).min();
        known.unwrap_or_else(|| {
            self.by_square.entry([i, j]).or_default().push(self.points.len());
            self.points.push(x);
            self.points.len() - 1
        })
    }
}

/// The pairs of boxes that are within the slack of each other, by a sweep along x. The lower number comes first.
pub(super) fn near_pairs(bounds: &[Bounds], slack: f64) -> Vec<[usize; 2]> {
    let mut order: Vec<_> = (0..bounds.len()).collect();
    order.sort_by(|&a, &b| bounds[a].min[0].total_cmp(&bounds[b].min[0]));
    let mut pairs = Vec::new();
    for (place, &a) in order.iter().enumerate() {
        let reached =
            order[place + 1..].iter().take_while(|&&b| bounds[b].min[0] <= bounds[a].max[0] + slack);
        pairs.extend(reached.filter(|&&b| bounds[a].gap(&bounds[b]) <= slack).map(|&b| [a.min(b), a.max(b)]));
    }
    pairs.sort_unstable();
    pairs
}

/// The edges, in the order of the paths. Those are also split at any `extra` points that lie on them.
pub(super) fn arrange(paths: &[Path], extra: &[Point], slack: f64) -> Vec<Edge> {
    let mut vertices = Vertices { points: Vec::new(), by_square: HashMap::new(), slack };
    let ends: Vec<_> = paths.iter().map(|path| Some(path.ends()?.map(|end| vertices.number(end)))).collect();
    let bounds: Vec<_> = paths.iter().map(Path::bounds).collect();
    let crossed =
        near_pairs(&bounds, slack).into_iter().flat_map(|[a, b]| crossings(&paths[a], &paths[b], slack));
    for x in crossed.chain(extra.iter().copied()) {
        vertices.number(x);
    }
    let mut points = vertices.points;
    let stops = stops(paths, &bounds, &mut points, slack);

    let (mut edges, mut by_ends) = (Vec::<Edge>::new(), HashMap::<_, Vec<usize>>::new());
    for (source, (path, mut stops)) in paths.iter().zip(stops).enumerate() {
        match ends[source] {
            Some([first, last]) => {
                stops.retain(|stop| stop.1 != first && stop.1 != last);
                stops = [&[(0.0, first)], &stops[..], &[(1.0, last)]].concat();
            }
            None => stops.extend(stops.first().map(|&(s, vertex)| (s + 1.0, vertex))),
        }
        let part = |pair: &[(f64, usize)]| {
            let (span, ends) = ([pair[0].0, pair[1].0], [pair[0].1, pair[1].1]);
            (path.part(span, ends.map(|vertex| points[vertex])), Some(ends))
        };
        let parts: Vec<_> =
            if stops.is_empty() { vec![(path.clone(), None)] } else { stops.windows(2).map(part).collect() };
        for (path, ends) in parts.into_iter().filter(|(path, _)| path.bounds().radius() > slack / 4.0) {
            let (rivals, own) =
                (by_ends.entry(ends.map(|[a, b]| [a.min(b), a.max(b)])).or_default(), path.bounds());
            let same = |&edge: &usize| {
                let is_near =
                    ends.is_some() || distance(bounds[edges[edge].sources[0].0].min, own.min) <= 2.0 * slack;
                Some((edge, is_near.then(|| coincide(&edges[edge].path, &path, slack))??))
            };
            match rivals.iter().find_map(same) {
                Some((edge, is_forward)) => edges[edge].sources.push((source, is_forward)),
                None => {
                    rivals.push(edges.len());
                    edges.push(Edge { path, ends, sources: vec![(source, true)] });
                }
            }
        }
    }
    edges
}

/// For each path, the vertices on it with their parameters, ascending. A vertex on a side along an axis is moved
/// exactly onto it, so that the side's parts stay along that axis.
fn stops(paths: &[Path], bounds: &[Bounds], points: &mut [Point], slack: f64) -> Vec<Vec<(f64, usize)>> {
    let mut order: Vec<_> = points.iter().copied().zip(0..).collect();
    order.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
    let mut stops = vec![Vec::new(); paths.len()];
    // Backwards, so that the earliest path has the last word.
    for ((path, bounds), stops) in paths.iter().zip(bounds).zip(&mut stops).rev() {
        let first = order.partition_point(|(x, _)| x[0] < bounds.min[0] - slack);
        for &(x, vertex) in order[first..].iter().take_while(|(x, _)| x[0] <= bounds.max[0] + slack) {
            if distance(bounds.clamp(x), x) <= slack && path.gap(x) <= slack {
                stops.push((path.nearest(x), vertex));
                for axis in (0..2).filter(|&axis| bounds.min[axis] == bounds.max[axis]) {
                    points[vertex][axis] = bounds.min[axis];
                }
            }
        }
        stops.sort_by(|a: &(f64, usize), b| a.0.total_cmp(&b.0));
    }
    stops
}
