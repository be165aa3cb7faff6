//! Corner functions: the real and imaginary parts of ζ^β conj(ζ)^q, with a logarithm at resonances.

use std::f64::consts::TAU;

use rflab_core::elementary::{exp, sin_cos};
use rflab_core::fourier::Complex;
use rflab_core::simd::vectorised;
use rflab_problem::Row;
use rflab_problem::geometry::{Point, along, difference, distance, dot};

use super::families::{DEGREES_PER_FULL_ORDER, Family, families};
use super::lanes::{LANES, Lanes};
use super::{Basis, Resolution};
use crate::equation::{Class, Equation};
use crate::functional::{Functional, are_of_equation};
use crate::region::{Region, VERTICES};
use crate::survey::{Corner, Coupling, Edge, Survey};

/// A patch takes the functions of corners within this many times its radius. From a farther corner the
/// solution is smooth enough for waves, and the functions would only cost time. With less, waves converge slowly.
const REACH: f64 = 1.0;
/// log |ζ| at the tip itself: any positive power is negligible there, and 1/ζ² is still finite.
const LOG_AT_TIP: f64 = -150.0;
/// Under this δ, (ζ^δ − 1)/δ is log ζ to rounding.
const LEAST_DELTA: f64 = 1e-14;
/// Exponents that differ by less are equal but for rounding.
const SAME_POWER: f64 = 4e-15;
/// Where a branch cut may lie, as fractions of the angle outside the corner. Odd ones keep it off the interfaces.
const CUT_FRACTIONS: [f64; 7] = [0.487, 0.26, 0.74, 0.11, 0.89, 0.02, 0.98];
/// Within this many rounding units of the tip, a ray cannot be told from the corner's own sides. With fewer, no cut is
/// ever found. With more, one may clip the patch.
const AT_TIP: f64 = 64.0;
/// Knots that are closer than this in their parameter lie on a curve, which may bulge between them by `BULGE`
/// times their distance.
const KNOT_SPACING: f64 = 0.01;
const BULGE: f64 = 0.05;

#[derive(Debug)]
pub struct CornerFunctions {
    /// Scaled so that |ζ| ≤ 1 on the patch.
    pub corner: Corner,
    /// The argument of the branch cut.
    cut: f64,
    /// Points this close to the tip count as the tip.
    rounding: f64,
    /// The rounding of ζ.
    zeta_rounding: f64,
    families: Vec<Family>,
    /// Whether the operator is known to give zero on all of them.
    are_harmonic: bool,
}

impl CornerFunctions {
    /// The functions of each corner near the region whose branch cut can be kept out of it.
    pub fn near(equation: &Equation, survey: &Survey, region: &Region, resolution: Resolution) -> Vec<Self> {
        let near =
            survey.corners.iter().filter(|corner| region.gap(corner.at) <= REACH * region.bounds.radius());
        let functions = |corner: &Corner| {
            let reach = VERTICES
                .map(|vertex| corner.zeta(region.bounds.at(vertex)).norm())
                .into_iter()
                .fold(0.0, f64::max);
            let (cut, families) =
                (branch_cut(equation, region, corner)?, families(corner, resolution, equation));
            let is_holomorphic =
                |own: &Family| own.conjugate == 0.0 && own.terms.iter().all(|term| term.0 == 0);
            Some(Self {
                cut,
                are_harmonic: equation.class == Class::Laplace && families.iter().all(is_holomorphic),
                families,
                corner: Corner { map: corner.map.map(|entry| entry / reach), ..corner.clone() },
                rounding: equation.rounding,
                zeta_rounding: 2.0
                    * f64::EPSILON
                    * equation.domain.bounds().reach()
                    * (corner.map[0].norm() + corner.map[1].norm())
                    / reach,
            })
        };
        near.filter_map(functions).filter(|functions| !functions.families.is_empty()).collect()
    }

    /// Those across an edge, up to this power of the distance, which goes up to `reach`.
    pub(super) fn of_edge(
        equation: &Equation,
        Edge { corner, cut, .. }: &Edge,
        order: f64,
        reach: f64,
    ) -> Self {
        let degree = (DEGREES_PER_FULL_ORDER * order).ceil() as usize;
        let mut families = families(corner, Resolution { degree, frequency: 0.0, digits: 0 }, equation);
        for family in &mut families {
            family.terms.retain(|term| family.base + term.0 as f64 <= order);
        }
        families.retain(|family| !family.terms.is_empty());
        let map = corner.map.map(|entry| entry / (reach * corner.map[0].norm().max(corner.map[1].norm())));
        let (rounding, zeta_rounding) = (equation.rounding, equation.rounding / reach);
        Self {
            corner: Corner { map, ..corner.clone() },
            cut: *cut,
            rounding,
            zeta_rounding,
            families,
            are_harmonic: false,
        }
    }

    /// The power of the distance in each function.
    pub(super) fn orders(&self) -> impl Iterator<Item = f64> {
        let of_term = |base: f64, &(q, parts): &(usize, [bool; 2])| {
            parts.into_iter().filter(|&taken| taken).map(move |_| base + q as f64)
        };
        self.families
            .iter()
            .flat_map(move |family| family.terms.iter().flat_map(move |term| of_term(family.base, term)))
    }

    /// The number of functions.
    pub fn count(&self) -> usize {
        self.columns()
    }

    /// The number of distinct powers of ζ, for each of which the boundary needs points.
    pub fn powers(&self) -> usize {
        self.families.len()
    }

    /// The number of functions that do not solve the homogeneous equation.
    pub fn inexact(&self) -> usize {
        if matches!(self.corner.coupling, Coupling::None | Coupling::Holomorphic) {
            0
        } else {
            self.columns()
        }
    }

    /// Whether a point is the tip, to rounding.
    pub fn is_tip(&self, x: Point) -> bool {
        distance(x, self.corner.at) <= self.rounding
    }

    /// Whether a function's gradient grows like a power of the distance from the tip.
    pub fn has_infinite_gradient(&self) -> bool {
        self.families
            .iter()
            .any(|family| family.base + family.conjugate < 1.0 && family.terms.iter().any(|term| term.0 == 0))
    }

    /// The row as the functions see it. At a junction's tip they vanish, and an exponent may be too small for any ζ to show that.
    fn row<'a>(&self, functional: &'a Functional) -> &'a Row {
        const NOTHING: Row = Row { value: 0.0, ..Row::VALUE };
        let vanishes = self.corner.exponents.is_some() && !self.corner.jumps && self.is_tip(functional.x);
        if vanishes { &NOTHING } else { &functional.row }
    }

    /// ζ and log ζ, on the branch that is continuous over the patch.
    fn place(&self, functional: &Functional) -> (Complex, Complex) {
        if self.is_tip(functional.x) {
            let log = Complex::new(LOG_AT_TIP, self.corner.angle / 2.0);
            return (log.exp(), log);
        }
        let zeta = self.corner.zeta(functional.x);
        let (length, turned) = (zeta.norm_sqr().sqrt(), zeta.arg());
        let argument = turned + TAU * (f64::from(turned < self.cut - TAU) - f64::from(turned > self.cut));
        // Rounding moves a point off its side, and near the tip that would change the angle a lot.
        let side = [0.0, self.corner.angle]
            .into_iter()
            .find(|side| (argument - side).abs() * length <= self.zeta_rounding);
        (
            side.map_or(zeta, |side| Complex::from_polar(length, side)),
            Complex::new(length.ln(), side.unwrap_or(argument)),
        )
    }
}

/// The argument of a ray from the corner that misses the region, for the branch cut of its functions.
/// A cut through the region would be a jump that no residual sees.
pub fn branch_cut(equation: &Equation, region: &Region, corner: &Corner) -> Option<f64> {
    let outlines: Vec<_> =
        region.facets.iter().filter_map(|facet| Some(facet.outline(facet.path(equation)?))).collect();
    let at_tip = AT_TIP * equation.rounding;
    let misses = |&argument: &f64| {
        let ((sin, cos), [p, q]) = (argument.sin_cos(), corner.map);
        let ray = [q.im * cos - q.re * sin, p.re * sin - p.im * cos, 0.0];
        let ray = ray.map(|c| c / dot(ray, ray).sqrt());
        let place = |x: Point| {
            (dot(difference(x, corner.at), ray), dot(difference(x, corner.at), [-ray[1], ray[0], 0.0]))
        };
        let meets = |pair: &[(f64, Point)]| {
            let ((a, across_a), (b, across_b)) = (place(pair[0].1), place(pair[1].1));
            let is_curved = pair[1].0 - pair[0].0 < KNOT_SPACING;
            let margin = if is_curved { BULGE * distance(pair[0].1, pair[1].1) } else { 0.0 };
            let reach = a + (b - a) * (across_a / (across_a - across_b)).clamp(0.0, 1.0);
            across_a.min(across_b) <= margin
                && across_a.max(across_b) >= -margin
                && reach > at_tip + 4.0 * margin
        };
        let (mut enter, mut leave) = (0.0f64, f64::INFINITY);
        for axis in 0..2 {
            let [a, b] =
                [region.bounds.min, region.bounds.max].map(|x| (x[axis] - corner.at[axis]) / ray[axis]);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
        leave - enter < at_tip
            || !equation.domain.encloses(along(corner.at, (enter + leave) / 2.0, ray))
                && !outlines.iter().any(|outline| outline.windows(2).any(meets))
    };
    CUT_FRACTIONS.map(|fraction| corner.angle + fraction * (TAU - corner.angle)).into_iter().find(misses)
}

impl Basis for CornerFunctions {
    fn columns(&self) -> usize {
        self.families
            .iter()
            .flat_map(|family| &family.terms)
            .flat_map(|term| term.1)
            .filter(|&taken| taken)
            .count()
    }

    fn fill(&self, functionals: &[Functional], columns: &mut [&mut [f64]]) {
        if self.are_harmonic && are_of_equation(functionals) {
            return;
        }
        for (start, functionals) in (0..).step_by(LANES).zip(functionals.chunks(LANES)) {
            vectorised(
                #[inline(always)]
                || self.fill_lanes(functionals, start, columns),
            );
        }
    }
}

impl CornerFunctions {
    /// Fills the rows from `start` on. With D = ζ ∂/∂ζ, a row is c + pD + p̄D̄ + s(D² − D) + s̄(D̄² − D̄) + mDD̄, and D̄ acts as q.
    #[inline(always)]
    fn fill_lanes(&self, functionals: &[Functional], start: usize, columns: &mut [&mut [f64]]) {
        let (count, [u, v]) = (functionals.len(), self.corner.map);
        let form = |h: &[[f64; 3]; 3], a: Complex, b: Complex| {
            u * (a * h[0][0] + b * h[0][1]) + v * (a * h[1][0] + b * h[1][1])
        };
        let mut parts = [[Complex::ZERO; 5]; LANES];
        for (parts, functional) in parts.iter_mut().zip(functionals) {
            let ((zeta, log), row) = (self.place(functional), self.row(functional));
            let inverse = zeta.inv();
            let p = (u * row.gradient[0] + v * row.gradient[1]) * inverse;
            let m = 2.0 * form(&row.hessian, u.conj(), v.conj()).re * inverse.norm_sqr();
            *parts = [zeta, log, p, form(&row.hessian, u, v) * inverse * inverse, Complex::new(row.value, m)];
        }
        let [zeta, log, p, s, c_and_m] = [0, 1, 2, 3, 4].map(|k| Lanes::of(|i| parts[i][k]));
        let (mut conjugates, mut columns) = (vec![Lanes([1.0; LANES], [0.0; LANES])], columns.iter_mut());
        let mut last = (Complex::from(f64::NAN), 0.0, conjugates[0]);
        for &Family { base, imaginary, delta, conjugate: raised, is_squared, phase, ref terms } in
            &self.families
        {
            let base = Complex::new(base, imaginary);
            let (exponent, phase) = (base + delta.unwrap_or(0.0), phase.unwrap_or(Complex::ONE));
            // Most families follow one whose exponent is less by 1.
            let follows = last.0 + 1.0 - exponent;
            let unturned = match follows.norm_sqr() < SAME_POWER * SAME_POWER && last.1 == raised {
                true => Lanes::of(|i| last.2.at(i) * zeta.at(i)),
                false => Lanes::of(
                    #[inline(always)]
                    |i| complex_exp(log.at(i) * exponent + log.at(i).conj() * raised),
                ),
            };
            last = (exponent, raised, unturned);
            let power = Lanes::of(|i| phase * unturned.at(i));
            let function = match delta {
                None => power,
                Some(_) if is_squared => Lanes::of(|i| power.at(i) * log.at(i) * log.at(i)),
                Some(delta) if delta.abs() < LEAST_DELTA => Lanes::of(|i| power.at(i) * log.at(i)),
                Some(delta) => Lanes::of(|i| power.at(i) * exp_m1(-delta * log.at(i)) / -delta),
            };
            let (logarithmic, squared) =
                (f64::from(delta.is_some() && !is_squared), 2.0 * f64::from(is_squared));
            // The row of F conj(ζ)^q is conj(ζ)^q times a quadratic in q.
            let mut factors = [Lanes([0.0; LANES], [0.0; LANES]); 3];
            for i in 0..LANES {
                let (f, p, s, doubled) = (function.at(i), p.at(i), s.at(i), power.at(i) * squared);
                let extra = power.at(i) * logarithmic + doubled * log.at(i);
                let once = f * base + extra;
                let twice = once * base + extra * exponent + doubled;
                factors[0].set(i, f * c_and_m.0[i] + once * p + (twice - once) * s);
                factors[1].set(i, f * p.conj() + once * c_and_m.1[i]);
                factors[2].set(i, f * s.conj());
            }
            for &(q, parts) in terms {
                while conjugates.len() <= q {
                    let last = conjugates[conjugates.len() - 1];
                    conjugates.push(Lanes::of(|i| last.at(i) * zeta.at(i).conj()));
                }
                let (conjugate, q) = (&conjugates[q], q as f64 + raised);
                let result = Lanes::of(
                    #[inline(always)]
                    |i| {
                        (factors[0].at(i) + (factors[1].at(i) + factors[2].at(i) * (q - 1.0)) * q)
                            * conjugate.at(i)
                    },
                );
                let taken = [&result.0, &result.1].into_iter().zip(parts).filter(|part| part.1);
                for ((part, _), column) in taken.zip(&mut columns) {
                    column[start..start + count].copy_from_slice(&part[..count]);
                }
            }
        }
    }
}

#[inline(always)]
fn complex_exp(z: Complex) -> Complex {
    let (sin, cos) = sin_cos(z.im);
    Complex::new(cos, sin) * exp(z.re)
}

fn exp_m1(z: Complex) -> Complex {
    Complex::new(z.re.exp_m1() * z.im.cos() - 2.0 * (z.im / 2.0).sin().powi(2), z.re.exp() * z.im.sin())
}

#[cfg(test)]
mod tests {
    use rflab_problem::geometry::{Domain, Shape};
    use rflab_problem::{Condition, Problem};

    use super::*;

    #[test]
    fn the_argument_jumps_at_the_branch_cut_and_nowhere_else() {
        let triangle = Domain::of(Shape::Polygon(vec![[0.0, 0.0], [1.0, 0.0], [1.0, 0.6]])).unwrap();
        let equation =
            Equation::new(&Problem::new(triangle).with_boundary(Condition::dirichlet(0.0))).unwrap();
        let (survey, resolution) =
            (Survey::of(&equation, 1e-8).unwrap(), Resolution { degree: 12, frequency: 0.0, digits: 0 });
        let all = CornerFunctions::near(&equation, &survey, &survey.whole(&equation), resolution);
        assert_eq!(all.len(), 3);
        for mut functions in all {
            for fraction in CUT_FRACTIONS {
                let Corner { at, angle, .. } = functions.corner;
                functions.cut = angle + fraction * (TAU - angle);
                for turn in (0..200).map(|k| f64::from(k) * TAU / 200.0) {
                    let (_, log) =
                        functions.place(&Functional::value(along(at, 0.1, [turn.cos(), turn.sin(), 0.0])));
                    assert!(
                        (functions.cut - TAU..=functions.cut).contains(&log.im),
                        "{} for {}",
                        log.im,
                        functions.cut
                    );
                }
            }
        }
    }
}
