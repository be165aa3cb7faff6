//! Edge functions: corner functions across an edge, times amplitudes along it.

use std::f64::consts::PI;

use rflab_core::random::Stream;
use rflab_problem::Row;
use rflab_problem::geometry::{Point, difference, dot};

use super::jet::Jet;
use super::{Basis, CornerFunctions};
use crate::equation::Equation;
use crate::functional::Functional;
use crate::sampling::{direction, lattice};
use crate::survey::{Coupling, Edge, Frame};

/// The amplitudes of the leading function, over the degree of the waves. They fall with the power of the distance, by the
/// fraction `FEWER` up to the highest. With fewer the amplitude limits the convergence, and more cost their cube in time.
const AMPLITUDES_PER_DEGREE: f64 = 0.7;
const FEWER: f64 = 0.9;
/// The degrees of the waves for each power of the distance: at a straight edge, at a round one, and at a re-entrant one
/// between planes. They were set on a cube, a cylinder and three quarters of one. With more, the first power that is left
/// out limits the convergence. With 1.55 on the cylinder, the fit swings between its points.
const DEGREES_PER_ORDER: [f64; 3] = [2.7, 1.9, 1.1];

#[derive(Debug)]
pub struct EdgeFunctions {
    frame: Frame,
    across: CornerFunctions,
    /// For each function across the edge, the number of its amplitudes.
    amplitudes: Vec<usize>,
}

impl EdgeFunctions {
    pub fn new(equation: &Equation, edge: &Edge, degree: usize) -> Self {
        let is_reentrant = edge.corner.angle > PI && edge.corner.coupling == Coupling::Radial;
        let kind = if is_reentrant { 2 } else { usize::from(matches!(edge.frame, Frame::Round { .. })) };
        let highest = (degree as f64 / DEGREES_PER_ORDER[kind]).floor().max(1.0);
        let across =
            CornerFunctions::of_edge(equation, edge, highest + 0.1, 2.0 * equation.domain.bounds().radius());
        let lowest = across.orders().fold(f64::INFINITY, f64::min);
        let count = |order: f64| {
            let fraction = 1.0 - FEWER * (order - lowest) / highest;
            let most = if is_reentrant { 1.0 } else { AMPLITUDES_PER_DEGREE } * degree as f64;
            let count = (fraction * most).max(1.0) as usize;
            // On a circle they come in pairs, after the constant.
            if matches!(edge.frame, Frame::Round { .. }) { count | 1 } else { count }
        };
        Self { frame: edge.frame, amplitudes: across.orders().map(count).collect(), across }
    }

    pub fn count(&self) -> usize {
        self.amplitudes.iter().sum()
    }

    /// Points about the edge, up to this distance, that crowd towards it. Many lie outside the domain.
    pub fn points(&self, reach: f64, stream: &mut Stream) -> impl Iterator<Item = Point> + use<'_> {
        lattice(3, stream).map(move |[t, turn, fraction]| {
            let [xi, eta, _] = direction(2, turn, 0.0).map(|own| reach * t * t * own);
            self.frame.at([xi, eta, fraction])
        })
    }

    /// ξ, η, and the first `count` amplitudes.
    fn jets(&self, x: Point, count: usize) -> ([Jet; 2], Vec<Jet>) {
        match self.frame {
            Frame::Straight { start, axes } => {
                let [xi, eta, t] = axes.map(|axis| Jet::linear(dot(axis, difference(x, start)), axis));
                let t = t * (2.0 / dot(axes[2], axes[2])) + Jet::constant(-1.0);
                ([xi, eta], t.chebyshev(count))
            }
            Frame::Round { center, radius, side, up } => {
                let (offset, mut amplitudes) = (difference(x, center), vec![Jet::constant(1.0)]);
                let [p, q, eta] = [0, 1, 2]
                    .map(|axis| Jet::linear(offset[axis], std::array::from_fn(|i| f64::from(i == axis))));
                let square = p * p + q * q;
                // The powers of (p + iq)/R inside the circle, and of its mirror image outside.
                let scale = if side > 0.0 { Jet::constant(1.0 / radius) } else { square.powf(-1.0) * radius };
                let (p, q, mut power) = (p * scale, q * scale, [amplitudes[0], Jet::default()]);
                while amplitudes.len() < count {
                    power = [power[0] * p + power[1] * q * -1.0, power[0] * q + power[1] * p];
                    amplitudes.extend(power);
                }
                (
                    [(square + Jet::constant(-radius * radius)) * (-side / (2.0 * radius)), eta * up],
                    amplitudes,
                )
            }
        }
    }
}

impl Basis for EdgeFunctions {
    fn columns(&self) -> usize {
        self.count()
    }

    /// For g(ξ, η) times an amplitude a, the row is a · row(g) + g · (the row's derivatives of a) + 2 ∇g · H ∇a.
    fn fill(&self, functionals: &[Functional], columns: &mut [&mut [f64]]) {
        let (count, most) = (functionals.len(), self.amplitudes.iter().copied().max().unwrap_or(0));
        // For row(g), g, ∂g/∂ξ and ∂g/∂η: the rows in the plane, and the factors of each amplitude.
        let (mut planes, mut factors) = ([(); 4].map(|()| Vec::new()), vec![vec![[0.0; 4]; count]; most]);
        for (i, Functional { x, row, kind }) in functionals.iter().enumerate() {
            let (across, amplitudes) = self.jets(*x, most);
            let bent = across.map(|own| row.hessian.map(|line| dot(line, own.gradient)));
            let mut own =
                [Row { value: row.value, ..Row::default() }, Row::VALUE, Row::default(), Row::default()];
            for a in 0..2 {
                (own[0].gradient[a], own[2 + a].gradient[a]) = (across[a].derivatives_in(row), 1.0);
                (0..2).for_each(|b| own[0].hessian[a][b] = dot(bent[a], across[b].gradient));
            }
            let x = [across[0].value, across[1].value, 0.0];
            planes
                .iter_mut()
                .zip(own)
                .for_each(|(plane, row)| plane.push(Functional { x, row, kind: *kind }));
            for (factors, a) in factors.iter_mut().zip(&amplitudes) {
                factors[i] = [
                    a.value,
                    a.derivatives_in(row),
                    2.0 * dot(bent[0], a.gradient),
                    2.0 * dot(bent[1], a.gradient),
                ];
            }
        }
        for (term, plane) in planes.iter().enumerate() {
            if factors.iter().flatten().all(|own| own[term] == 0.0) {
                continue;
            }
            let mut values = vec![0.0; count * self.amplitudes.len()];
            self.across.fill(plane, &mut values.chunks_mut(count).collect::<Vec<_>>());
            let pairs = values
                .chunks(count)
                .zip(&self.amplitudes)
                .flat_map(|(values, &own)| factors[..own].iter().map(move |own| (values, own)));
            for (column, (values, factors)) in columns.iter_mut().zip(pairs) {
                column
                    .iter_mut()
                    .zip(values)
                    .zip(factors)
                    .for_each(|((entry, value), factors)| *entry += value * factors[term]);
            }
        }
    }
}
