//! Gauss rules on the cube whose panels end at the kinks.

use std::collections::BTreeMap;
use std::f64::consts::FRAC_PI_2;

use rflab_core::quadrature::Rule;
use rflab_formula::Point;

use crate::kinks::MARGIN;
use crate::target::Edge;
use crate::{Error, Result, Target};

/// The nodes that each panel has beyond its share of the degree, for each dimension.
const EXTRA_NODES: [f64; 3] = [10.0, 5.0, 3.0];
/// The rules have these multiples of the first one's nodes along an axis.
pub(crate) const GROWTH: [f64; 10] = [1.0, 1.1, 1.35, 1.8, 2.5, 3.5, 5.0, 7.0, 10.0, 14.0];
const MAX_NODES: usize = 1_000_000;
/// A Gauss rule takes a time that grows like the square of its nodes.
const MAX_ORDER: f64 = 20_000.0;

/// A point at which the error is sampled.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub x: Point,
    /// Its share of the volume. It is zero on a face or a kink, which only the maximum needs.
    pub weight: f64,
    /// The distance to its neighbours along each axis, or zero across such a face or kink.
    pub spacing: Point,
}

/// Makes one rule.
pub(crate) struct Builder<'a> {
    target: &'a Target,
    /// The degree, along each axis, of polynomials that resolve the span.
    degrees: Point,
    level: usize,
    /// Whether the rule is symmetric, and holds just one of each pair ±x.
    is_halved: bool,
    gauss: BTreeMap<(usize, bool), Rule>,
    nodes: Vec<Node>,
}

impl<'a> Builder<'a> {
    /// The nodes at this place in [`GROWTH`].
    pub fn nodes(target: &'a Target, degrees: Point, level: usize, is_halved: bool) -> Result<Vec<Node>> {
        let mut builder = Self { target, degrees, level, is_halved, gauss: BTreeMap::new(), nodes: vec![] };
        builder.fill(target.dim() - 1, Node { x: [0.0; 3], weight: 1.0, spacing: [0.0; 3] })?;
        Ok(builder.nodes)
    }

    /// Adds the nodes that have the later coordinates of `node`.
    fn fill(&mut self, axis: usize, mut node: Node) -> Result<()> {
        let (line, weight) = (self.line(axis, node.x)?, node.weight);
        let is_halved = self.is_halved && axis + 1 == self.target.dim();
        for (place, width) in line.into_iter().filter(|&(place, _)| !is_halved || place >= 0.0) {
            (node.x[axis], node.spacing[axis]) = (place, width);
            node.weight = weight * width / (2.0 * self.target.radius);
            match axis {
                0 if self.nodes.len() == MAX_NODES => return Err(Error::TooLarge),
                0 => self.nodes.push(node),
                _ => self.fill(axis - 1, node)?,
            }
        }
        Ok(())
    }

    fn edges(&self, axis: usize, x: Point) -> Vec<Edge> {
        let Target { radius, edges, kinks, .. } = self.target;
        let mut all = [-radius, *radius].map(|place| Edge { place, margin: 0.0 }).to_vec();
        for sign in [1.0, -1.0].into_iter().take(1 + usize::from(self.is_halved)) {
            let crossings = kinks.iter().flat_map(|kink| kink.crossings(axis, x.map(|x| sign * x)));
            let crossings = crossings.map(|place| Edge { place, margin: MARGIN * radius });
            let inner = edges[axis].iter().copied().chain(crossings);
            let inner = inner.filter(|edge| edge.place.abs() + edge.margin < *radius);
            all.extend(inner.map(|edge| Edge { place: sign * edge.place, ..edge }));
        }
        all.sort_by(|a, b| a.place.total_cmp(&b.place).then(b.margin.total_cmp(&a.margin)));
        all.dedup_by(|next, kept| next.place == kept.place);
        all
    }

    /// The places and weights along one axis.
    fn line(&mut self, axis: usize, x: Point) -> Result<Vec<(f64, f64)>> {
        let (edges, radius) = (self.edges(axis, x), self.target.radius);
        let mut line = vec![(-radius, 0.0), (radius, 0.0)];
        for Edge { place, margin } in edges.iter().filter(|edge| edge.margin > 0.0) {
            line.extend([place - margin, *place, place + margin].map(|place| (place, 0.0)));
        }
        let is_mapped = self.target.kinks.iter().any(|kink| kink.axis < axis);
        for pair in edges.windows(2) {
            let (low, high) = (pair[0].place, pair[1].place);
            // With this share of the degree, the nodes are nowhere sparser than the zeros of such a polynomial.
            let share = (((low / radius).acos() - (high / radius).acos()) / 2.0).sin();
            let least = share * self.degrees[axis] + EXTRA_NODES[self.target.dim() - 1];
            let order = GROWTH[self.level] * least * if is_mapped { FRAC_PI_2 } else { 1.0 };
            if order > MAX_ORDER {
                return Err(Error::TooLarge);
            }
            // An even order has no node at 0, and each level must differ from the last.
            let order = (order.round() as usize).next_multiple_of(2) + 2 * self.level;
            let rule = self.gauss.entry((order, is_mapped)).or_insert_with(|| gauss(order, is_mapped));
            line.extend(rule.on(low, high).iter());
        }
        Ok(line)
    }
}

/// Where a curved kink turns, the integral over the earlier axes has a square root. The map t ↦ sin(πt/2)
/// makes such a root at an end smooth.
fn gauss(order: usize, is_mapped: bool) -> Rule {
    let map = |(t, weight): (f64, f64)| ((FRAC_PI_2 * t).sin(), weight * FRAC_PI_2 * (FRAC_PI_2 * t).cos());
    let (nodes, weights) =
        Rule::gauss(order).iter().map(|own| if is_mapped { map(own) } else { own }).unzip();
    Rule { nodes, weights }
}
