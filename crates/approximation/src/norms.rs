//! The norms of a fit's error.

use std::array::from_fn;

use rflab_core::Wide;
use rflab_formula::Point;
use rflab_problem::geometry::dot;

use crate::kinks::MARGIN;
use crate::rule::Node;
use crate::{Result, Target};

/// The most nodes from which the largest error is sought.
const STARTS: usize = 12;
/// A node is passed over if the wave through it seems lower than this share of the largest error so far.
const PROMISING: f64 = 0.85;
/// The ascent ends when a step would gain less than this share.
const LEAST_GAIN: f64 = 1e-10;
const MOST_STEPS: usize = 40;
/// Nodes closer than this share of the radius lie at a singular place. What they add to the H¹ norm is
/// about what the place itself may hide.
const SINGULAR_SPACING: [f64; 3] = [1e-12, 1e-8, 1e-8];

/// An error and its gradient.
pub(crate) type Jet = [Wide; 4];

/// A least-squares problem on one rule.
pub(crate) struct Problem<'a> {
    pub target: &'a Target,
    pub groups: &'a [crate::columns::Group],
    /// Each node x stands for sign · x, with each of these.
    pub signs: &'static [f64],
    pub nodes: Vec<Node>,
}

/// The norms of an error.
pub(crate) struct Norms {
    pub l2: Wide,
    pub h1: Wide,
    pub max: Wide,
    /// The share of the square of `h1` that lies at singular places.
    pub singular_share: f64,
}

impl Problem<'_> {
    /// The points that have a weight, with the roots of the weights. These have the sum of squares 1.
    pub fn rows(&self) -> Vec<(Point, f64)> {
        let nodes = self.nodes.iter().filter(|node| node.weight > 0.0);
        nodes.map(|node| (node.x, (node.weight * self.signs.len() as f64).sqrt())).collect()
    }

    pub fn volume(&self) -> f64 {
        (2.0 * self.target.radius).powi(self.target.dim() as i32)
    }

    /// `errors` gives the error at each point, with each sign in turn.
    pub fn norms(&self, errors: impl Fn(&[Point], &[f64]) -> Vec<Jet>) -> Result<Norms> {
        let mut samples: Vec<(Node, Jet)> = Vec::new();
        for nodes in self.nodes.chunks(1024) {
            crate::check_time()?;
            let jets = errors(&nodes.iter().map(|node| node.x).collect::<Vec<_>>(), self.signs);
            let mirrored = |node: &Node, sign: f64| Node { x: node.x.map(|x| sign * x), ..*node };
            let nodes =
                nodes.iter().flat_map(|node| self.signs.iter().map(move |&sign| mirrored(node, sign)));
            samples.extend(nodes.zip(jets));
        }
        let (dim, mut values, mut slopes, mut singular) =
            (self.target.dim(), Wide::ZERO, Wide::ZERO, Wide::ZERO);
        for (node, jet) in samples.iter().filter(|(node, _)| node.weight > 0.0) {
            if !jet[0].is_finite() {
                return Err(self.target.not_finite(node.x));
            }
            values = values + jet[0] * jet[0] * node.weight;
            // A node may round to the very place at which a derivative has no value.
            for axis in (0..dim).filter(|&axis| jet[1 + axis].is_finite()) {
                let square = jet[1 + axis] * jet[1 + axis] * node.weight;
                slopes = slopes + square;
                if node.spacing[axis] < SINGULAR_SPACING[dim - 1] * self.target.radius {
                    singular = singular + square;
                }
            }
        }
        samples.retain(|(_, jet)| jet[0].is_finite());
        Ok(Norms {
            l2: (values * self.volume()).sqrt(),
            h1: ((values + slopes) * self.volume()).sqrt(),
            max: self.largest(&samples, |x| errors(&[x], &[1.0])[0]),
            singular_share: if singular.is_zero() { 0.0 } else { (singular / (values + slopes)).to_f64() },
        })
    }

    fn largest(&self, samples: &[(Node, Jet)], error: impl Fn(Point) -> Jet) -> Wide {
        let mut best = samples.iter().map(|own| own.1[0].abs()).max_by(Wide::total_cmp).unwrap_or(Wide::ZERO);
        if best.is_zero() {
            return best;
        }
        // The amplitude of a wave with this value and slope, whose half period is the spacing.
        let unit = best;
        let amplitude = |(node, jet): &(Node, Jet)| {
            let slopes = slope(node, jet, unit).map(|slope| slope / std::f64::consts::PI);
            slopes.into_iter().fold((jet[0] / unit).to_f64(), f64::hypot)
        };
        let mut starts: Vec<_> = samples.iter().map(|sample| (amplitude(sample), sample)).collect();
        starts.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (amplitude, (node, jet)) in starts.into_iter().take(STARTS) {
            if unit * amplitude > best * PROMISING {
                let top = unit * self.ascend(*node, *jet, unit, &error);
                best = if top > best { top } else { best };
            }
        }
        best
    }

    /// The local maximum of |error|/unit, by gradient steps of the lengths of Barzilai and Borwein. A node
    /// on a face or a kink stays on it.
    fn ascend(&self, mut node: Node, jet: Jet, unit: Wide, error: impl Fn(Point) -> Jet) -> f64 {
        let (radius, start) = (self.target.radius, node.x);
        let kink = self.target.kinks.iter().find(|kink| kink.offset(start).abs() < 2.0 * MARGIN * radius);
        let unit = if jet[0] < Wide::ZERO { -unit } else { unit };
        let measure = |node: &Node, jet: Jet| {
            let mut gradient: Point = from_fn(|axis| (jet[1 + axis] / unit).to_f64());
            gradient = kink.map_or(gradient, |kink| kink.along(node.x, gradient));
            let jet = [jet[0] / unit, gradient[0].into(), gradient[1].into(), gradient[2].into()];
            (jet[0].to_f64(), slope(node, &jet, 1.0.into()))
        };
        let ((mut value, mut gradient), mut length) = (measure(&node, jet), 0.1);
        for _ in 0..MOST_STEPS {
            if length * dot(gradient, gradient) < LEAST_GAIN {
                break;
            }
            let step = gradient.map(|slope| length * slope);
            let x = from_fn(|axis| (node.x[axis] + step[axis] * node.spacing[axis]).clamp(-radius, radius));
            let next = Node { x: kink.map_or(x, |kink| kink.project(x, kink.offset(start))), ..node };
            let is_inside = next.x.iter().all(|x| x.abs() <= radius);
            match is_inside.then(|| measure(&next, error(next.x))).filter(|found| found.0 > value) {
                Some(found) => {
                    let bend = dot(step, gradient) - dot(step, found.1);
                    length = if bend > 0.0 { dot(step, step) / bend } else { 2.0 * length };
                    (node, (value, gradient)) = (next, found);
                }
                None => length /= 8.0,
            }
        }
        value
    }
}

/// The change of error/unit over one spacing along each axis, or zero where it has no value.
fn slope(node: &Node, jet: &Jet, unit: Wide) -> Point {
    let change = |axis: usize| (jet[1 + axis] / unit).to_f64() * node.spacing[axis];
    from_fn(|axis| Some(change(axis)).filter(|change| change.is_finite()).unwrap_or(0.0))
}
