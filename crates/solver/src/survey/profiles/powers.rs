//! Data that go like a power of the distance from a line, a conic or a point, as x^0.6 and 1/r do.

use std::sync::Arc;

use rflab_core::Threads;
use rflab_core::dense::{Mat, column, least_squares};
use rflab_core::random::Stream;
use rflab_formula::Powers;
use rflab_problem::geometry::{Point, along, distance, dot, point};
use rflab_problem::{Datum, Field};

use super::{Distance, MOST_PROFILES, STARTS, curve_of, starts};
use crate::equation::Equation;
use crate::region::Region;
use crate::sampling::{direction, lattice};
use crate::survey::{EXPONENT_MARGIN, Survey};

/// Exponents within this of each other are one, and within this of a whole number they are whole. They come from the
/// arithmetic of a formula's own numbers.
const SAME_EXPONENT: f64 = 1e-9;
/// A quadratic whose least value is within this fraction of the domain from zero, as a distance, vanishes at its centre.
/// So does a distance at a corner. With less, the rounding of a square hides that; with more, a small circle is a point.
const AT_ZERO: f64 = 1e-7;
/// A quadratic is taken to have no centre if its curvatures differ by this factor. It is then a square but for rounding.
const MOST_ECCENTRIC: f64 = 1e-8;
/// A coefficient's power comes back into u this many times over: c = r^p gives 1 + r^(p+2) + r^(2p+4) and so on. With
/// fewer the next one limits the convergence, and each costs as many functions as the first.
const FEEDBACK: usize = 3;
/// A datum's growth is measured at these many rounding units from a point, on so many rays. Nearer, the rounding of the place
/// changes it; farther off, a weaker power may hide the strongest.
const MEASURED_AT: [f64; 2] = [1e3, 1e5];
const RAYS: usize = 16;

#[derive(Clone, Debug)]
pub struct Power {
    pub distance: Arc<Distance>,
    /// The point, if it is no curve.
    pub center: Option<Point>,
    /// The least exponents of u. Those that are whole numbers more follow them.
    pub exponents: Vec<f64>,
    pub has_logarithm: bool,
    /// The least exponent of the residual.
    pub growth: f64,
}

impl Power {
    /// In terms of the distance: the exponents of a datum itself.
    fn of(equation: &Equation, powers: &Powers) -> Option<Self> {
        let (distance, center) = match center(equation, powers) {
            Some((center, curvature)) => {
                (Distance::new(equation, &(&powers.base / &curvature.into()).root()), Some(center))
            }
            None if equation.dim() == 2 => (curve_of(equation, &powers.base)?.0, None),
            None => return None,
        };
        // A square of the distance from a point is analytic, and so is the distance from a curve.
        let unit = if center.is_some() { 2.0 } else { 1.0 };
        let is_singular = |own: &&f64| powers.has_logarithm || **own < 0.0 || !is_whole(**own);
        let exponents: Vec<_> = powers.exponents.iter().filter(is_singular).map(|own| unit * own).collect();
        let growth = exponents.iter().copied().reduce(f64::min)?;
        Some(Self {
            distance: Arc::new(distance),
            center,
            exponents,
            has_logarithm: powers.has_logarithm,
            growth,
        })
    }

    /// The length on which its functions vary at a point.
    pub fn length_at(&self, x: Point) -> f64 {
        self.distance.at(x).abs() / self.distance.slope(x).max(f64::MIN_POSITIVE)
    }

    /// The power of the distance by which the residual within that distance moves u. Unless it is positive, that is infinite.
    pub fn spare(&self) -> f64 {
        self.growth + if self.center.is_some() { 2.0 } else { 1.0 }
    }

    /// About a point: the exponent that a datum shows just above rounding. Its factors may vanish there, as that of x²/r³ does.
    fn growth_of(&self, equation: &Equation, field: &Field) -> Option<f64> {
        let (center, dim) = (self.center?, equation.dim());
        let size = |units: f64| {
            let rays = lattice(2, &mut Stream::new(0, &["rays"]))
                .take(RAYS)
                .map(|own| direction(dim, own[0], own[1]));
            let values =
                rays.map(|ray| field.at(equation.global(along(center, units * equation.rounding, ray))));
            values.fold(0.0, |most: f64, own| most.max(own.abs()))
        };
        let exponent =
            (size(MEASURED_AT[1]) / size(MEASURED_AT[0])).ln() / (MEASURED_AT[1] / MEASURED_AT[0]).ln();
        exponent.is_finite().then_some(exponent.min(0.0))
    }

    fn passes_through(&self, equation: &Equation, x: Point) -> bool {
        self.distance.at(x).abs() <= AT_ZERO * equation.radius()
    }

    /// Takes in another's exponents, if that has the same distance.
    fn absorbs(&mut self, other: &Self, samples: &[Point]) -> bool {
        let is_same = |&x: &Point| {
            let [own, other] = [self, other].map(|power| power.distance.at(x).abs());
            (own - other).abs() <= SAME_EXPONENT * own
        };
        if !samples.iter().all(is_same) {
            return false;
        }
        self.add(other.exponents.iter().copied());
        self.has_logarithm |= other.has_logarithm;
        self.growth = self.growth.min(other.growth);
        true
    }

    fn add(&mut self, exponents: impl Iterator<Item = f64>) {
        for exponent in exponents {
            match self.exponents.iter_mut().find(|own| is_whole(**own - exponent)) {
                Some(own) => *own = own.min(exponent),
                None => self.exponents.push(exponent),
            }
        }
    }
}

fn is_whole(number: f64) -> bool {
    (number - number.round()).abs() < SAME_EXPONENT
}

/// If the base vanishes only at one point: that point, and the mean of its curvatures, halved.
fn center(equation: &Equation, powers: &Powers) -> Option<(Point, f64)> {
    let (base, dim, x) =
        (Distance::new(equation, &powers.base), equation.dim(), equation.domain.bounds().center());
    let hessian = base.hessian(x);
    let solve = |right: Point| {
        let matrix = Mat::from_fn(dim, dim, |i, j| hessian[i][j]);
        let solution = least_squares(matrix, column(&right[..dim]), MOST_ECCENTRIC, Threads::One).ok()?;
        Some(point(solution.col_as_slice(0)))
    };
    let (center, curvature) = (
        along(x, -1.0, solve(base.gradient(x))?),
        (0..dim).map(|i| hessian[i][i]).sum::<f64>() / (2 * dim) as f64,
    );
    let is_definite = (0..dim).all(|i| {
        let unit = std::array::from_fn(|axis| f64::from(axis == i));
        solve(unit).is_some_and(|own| own[i] > 0.0 && (dot(hessian[i], own) - 1.0).abs() < AT_ZERO)
    });
    let vanishes = base.at(center).abs() <= curvature * (AT_ZERO * equation.radius()).powi(2);
    let is_near = distance(equation.domain.bounds().clamp(center), center) <= AT_ZERO * equation.radius();
    (is_definite && vanishes && is_near).then_some((center, curvature))
}

impl Survey {
    /// Notes the powers of a datum of the equation. Gives the field that its cover should see.
    ///
    /// No cover can close in on a slanted line, and on a point it takes longer than the solve. If a source or a reaction is a sum of integrable powers times other
    /// functions, then so is the residual. The cover then need only see those functions, and the points of
    /// [`crate::assemble`] that crowd towards the curve do the rest.
    pub(in crate::survey) fn take_powers(
        &mut self,
        equation: &Equation,
        datum: Datum,
        field: &Field,
    ) -> Field {
        let Some(mut formula) = field.formula().filter(|_| equation.dim() > 1).cloned() else {
            return field.clone();
        };
        let whole = Region::whole(equation, &[]);
        let mut samples = None;
        // The derivatives of u that the datum sets.
        let order = if matches!(datum, Datum::Diffusion | Datum::Advection) { 1.0 } else { 2.0 };
        for powers in formula.clone().powers().take(MOST_PROFILES) {
            let Some(mut power) = Power::of(equation, &powers) else { continue };
            let samples: &Vec<_> = samples
                .get_or_insert_with(|| starts(equation, &whole, STARTS, &mut Stream::new(0, &["powers"])));
            let own = std::mem::take(&mut power.exponents).into_iter().map(|own| own + order);
            let times = if datum == Datum::Source { 1 } else { FEEDBACK };
            let is_curve = power.center.is_none();
            let multiples = own.flat_map(|own| (1..=times).map(move |times| times as f64 * own));
            power.add(multiples.filter(|&own| own > 0.0 || !is_curve));
            power.growth = power.growth.max(power.growth_of(equation, field).unwrap_or(f64::NEG_INFINITY));
            if datum == Datum::Diffusion {
                power.growth -= 1.0;
            }
            let can_hold =
                matches!(datum, Datum::Source | Datum::Reaction) && power.spare() > EXPONENT_MARGIN;
            if power.exponents.is_empty() || self.powers.len() == MOST_PROFILES {
                continue;
            }
            // Earlier ones may have been held since it was found.
            let now = formula.powers().find(|own| own.base == powers.base).filter(|_| can_hold);
            let mut places = samples.clone();
            places.sort_by(|&a, &b| power.distance.at(b).abs().total_cmp(&power.distance.at(a).abs()));
            formula = now
                .and_then(|own| places.iter().find_map(|&x| own.held_at(equation.global(x))))
                .unwrap_or(formula);
            if !self.powers.iter_mut().any(|own| own.absorbs(&power, samples)) {
                self.powers.push(power);
            }
        }
        formula.into()
    }

    /// Gives each corner the exponents that the data's powers bring to it: those of the equation, and of the boundary.
    pub(in crate::survey) fn add_powers_to_corners(&mut self, equation: &Equation) {
        let mut all = self.powers.clone();
        for piece in (0..equation.domain.pieces().len()).filter(|_| equation.dim() == 2) {
            let (values, order) =
                (equation.problem.condition(piece), f64::from(!equation.is_dirichlet(piece)));
            let Some(formula) = values.ok().and_then(|own| own.value().formula()) else { continue };
            let is_new = (0..piece).all(|other| {
                equation.problem.condition(other).is_ok_and(|own| own.value().formula() != Some(formula))
            });
            for powers in formula.powers().take(if is_new { MOST_PROFILES } else { 0 }) {
                all.extend(Power::of(equation, &powers).map(|own| Power {
                    exponents: own.exponents.iter().map(|own| own + order).collect(),
                    ..own
                }));
            }
        }
        for corner in &mut self.corners {
            let here = all.iter().filter(|own| own.passes_through(equation, corner.at));
            let exponents = here.flat_map(|own| own.exponents.iter().copied());
            corner.powers = exponents.filter(|&own| own > 0.0 && !is_whole(own)).collect();
        }
    }
}
