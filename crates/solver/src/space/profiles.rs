//! Functions for the fronts and the singular powers of the data: profiles in the distance s, times amplitudes along the
//! curve or round the point.
//!
//! A front's profiles are Chebyshev polynomials of its stretched distance. A power's are s^β times those of s.

use std::sync::Arc;

use rflab_core::Threads;
use rflab_core::dense::{Mat, least_squares, product};
use rflab_core::random::Stream;
use rflab_core::simd::vectorised;
use rflab_problem::Interval;
use rflab_problem::geometry::Point;

use super::amplitudes::Amplitudes;
use super::jet::Jet;
use super::radial::Chebyshev;
use super::{Basis, Resolution};
use crate::equation::Equation;
use crate::functional::Functional;
use crate::norms::norm;
use crate::region::Region;
use crate::survey::{Distance, Front, Power, Survey, starts};

/// A patch gets the functions if its least distance is under this fraction of the range of its distances. From farther
/// off, waves gain half a digit with each degree. With a longer reach they only add columns.
const REACH: f64 = 0.5;
/// The points of a patch from which its level curves are sought. They must outnumber the amplitudes several times.
const STARTS: usize = 80;
/// A front is resolved down to this many times what the cover may neglect, at the degree `DIGITS_PER_DEGREE.0`. Each further
/// degree asks for `DIGITS_PER_DEGREE.1` more digits, so that a patch that is raised gains at its fronts too. A coarser
/// start costs NIST's steep front a level, and a finer one only terms.
const ACCURACY: f64 = 300.0;
const DIGITS_PER_DEGREE: (usize, f64) = (12, 0.15);
/// The least terms for each digit and each unit of a front's variable. They are for the powers of the distance by which an
/// amplitude spreads from the front. With fewer, a front whose height varies gains nothing from a higher degree.
const TERMS_PER_DIGIT: f64 = 1.3;
/// The terms of an amplitude that is barely needed.
const LEAST_TERMS: usize = 3;
/// The highest degree of the amplitudes, and of all of a power's polynomial, over that of the waves. With less they limit the
/// convergence, and more only add columns.
const ORDER_PER_DEGREE: f64 = 0.6;
/// A front's heights are also compared on the level curves this fraction of the patch beside it. They may be constant on
/// the front itself by chance.
const BESIDE: f64 = 0.15;
/// The relative rounding of those heights. With less, noise asks for every amplitude.
const HEIGHT_NOISE: f64 = 1e-13;
/// The distance at which a power under 1 is taken on its curve: the power is then zero, and its derivatives are finite.
const LEAST_DISTANCE: f64 = 1e-100;

#[derive(Debug)]
pub enum Shape {
    Front(Front),
    /// On the side where `sign` times the distance is positive.
    Power {
        power: Power,
        exponent: f64,
        has_logarithm: bool,
        sign: f64,
    },
}

#[derive(Debug)]
pub struct ProfileFunctions {
    pub shape: Shape,
    /// The least and the greatest variable on the patch: that of the front, or the distance itself.
    pub range: [f64; 2],
    amplitudes: Amplitudes,
    /// For each degree of the amplitudes.
    terms: Vec<usize>,
    /// Distances under this are zero.
    rounding: f64,
}

impl ProfileFunctions {
    /// Those of each front and each power near the region.
    pub fn near(equation: &Equation, survey: &Survey, region: &Region, resolution: Resolution) -> Vec<Self> {
        let range = |distance: &Distance| {
            distance.range(region.bounds).filter(|own| own.mignitude() < REACH * own.width())
        };
        let fronts: Vec<_> =
            survey.fronts.iter().filter_map(|own| Some((own, range(&own.distance)?))).collect();
        let powers: Vec<_> =
            survey.powers.iter().filter_map(|own| Some((own, range(&own.distance)?))).collect();
        if fronts.len() + powers.len() == 0 {
            return Vec::new();
        }
        let starts = starts(equation, region, STARTS, &mut Stream::new(0, &["profiles"]));
        let site = Site { equation, survey, region, resolution, starts };
        let fronts = fronts.into_iter().filter_map(|(front, range)| site.of_front(front, range));
        fronts.chain(powers.into_iter().flat_map(|(power, range)| site.of_power(power, range))).collect()
    }

    pub fn distance(&self) -> &Arc<Distance> {
        match &self.shape {
            Shape::Front(Front { distance, .. }) | Shape::Power { power: Power { distance, .. }, .. } => {
                distance
            }
        }
    }

    /// The number of functions.
    pub fn count(&self) -> usize {
        self.terms.iter().enumerate().map(|(degree, terms)| self.amplitudes.count(degree) * terms).sum()
    }

    /// The most terms of one profile, and the highest degree of the amplitudes.
    pub fn orders(&self) -> (usize, usize) {
        (self.terms.iter().copied().max().unwrap_or(0), self.terms.len() - 1)
    }

    /// Drops all but the first terms, which differences can follow.
    #[cfg(test)]
    pub(super) fn shorten(&mut self, most: usize) {
        self.terms.iter_mut().for_each(|own| *own = most.min(*own));
    }

    /// The points that a boundary needs for it, as for the powers at a corner.
    pub fn powers(&self) -> usize {
        self.terms.len()
    }

    /// The length on which the functions vary at a point.
    pub fn length_at(&self, x: Point) -> f64 {
        match &self.shape {
            Shape::Front(front) => front.length_at(x),
            Shape::Power { power, .. } => power.length_at(x),
        }
    }

    /// The argument of the Chebyshev polynomials at a point, and their factor for each amplitude.
    fn jets(&self, x: Point) -> (Jet, Vec<Jet>) {
        let distance = self.distance();
        let s = Jet { value: distance.at(x), gradient: distance.gradient(x), hessian: distance.hessian(x) };
        let (mut factors, [low, high]) = (self.amplitudes.at(x), self.range);
        let variable = match self.shape {
            Shape::Front(ref front) => s.through(front.variable(s.value)),
            Shape::Power { exponent, has_logarithm, sign, .. } => {
                let (s, mut rest) = (s * sign, &mut factors[..]);
                let relative = Jet { value: s.value.max(LEAST_DISTANCE * high), ..s } * (1.0 / high);
                for degree in 0..self.terms.len() {
                    let own;
                    (own, rest) = rest.split_at_mut(self.amplitudes.count(degree));
                    // About a point, no function may be unbounded. An amplitude vanishes there to its degree.
                    let order = if exponent > 0.0 { exponent } else { exponent + degree as f64 };
                    let raised = if order > 0.0 { 0.0 } else { (-order).floor() + 1.0 };
                    let power = match exponent + raised {
                        // Rounding would give it a slope on its own curve.
                        own if s.value <= self.rounding && !(0.0 < own && own < 1.0) => Jet::default(),
                        own if has_logarithm => relative.powf(own) * relative.ln(),
                        own => relative.powf(own),
                    };
                    own.iter_mut().for_each(|own| *own = *own * power);
                }
                Jet { value: s.value.max(0.0), ..s }
            }
        };
        ((variable + Jet::constant(-low)) * (2.0 / (high - low)) + Jet::constant(-1.0), factors)
    }
}

/// A patch that is being given functions.
struct Site<'a> {
    equation: &'a Equation,
    survey: &'a Survey,
    region: &'a Region,
    resolution: Resolution,
    starts: Vec<Point>,
}

impl Site<'_> {
    fn order(&self) -> usize {
        (ORDER_PER_DEGREE * self.resolution.degree as f64) as usize
    }

    /// Points of a level curve in the region. If it has none there, those beside it.
    fn curve(&self, distance: &Distance, level: f64) -> Vec<Point> {
        let all: Vec<_> =
            self.starts.iter().filter_map(|&x| distance.project(self.equation, x, level)).collect();
        let inside: Vec<_> = all.iter().copied().filter(|&x| self.region.holds(self.equation, x)).collect();
        if inside.len() > STARTS / 8 { inside } else { all }
    }

    fn of_front(&self, front: &Front, range: Interval) -> Option<ProfileFunctions> {
        let (equation, degree) = (self.equation, self.resolution.degree);
        let nearest = 0.0f64.clamp(range.low, range.high);
        let feet = self.curve(&front.distance, nearest);
        let (mut sizes, bounds) = (Vec::<f64>::new(), self.region.bounds);
        for &x in feet.iter().step_by(feet.len().div_ceil(3).max(1)) {
            let own = front.series(equation, range, x);
            sizes.resize(own.len(), 0.0);
            sizes.iter_mut().zip(own).for_each(|(size, own)| *size = size.max(own));
        }
        let more = DIGITS_PER_DEGREE.1 * degree.saturating_sub(DIGITS_PER_DEGREE.0) as f64;
        let height = sizes.iter().copied().fold(0.0, f64::max);
        let least = (ACCURACY * self.survey.negligible * 0.1f64.powf(more)).max(f64::EPSILON * height);
        if !(height > least && height.is_finite()) {
            return None;
        }
        let mut amplitudes = Amplitudes::along(&front.distance, &feet, bounds, self.order());
        let parts: Vec<_> = if front.is_in_operator() {
            (0..=self.order())
                .map(|own| (least / height).powf(own as f64 / (self.order() + 1) as f64))
                .collect()
        } else {
            let beside = [-BESIDE, BESIDE].map(|own| nearest + own * bounds.radius());
            let others =
                beside.into_iter().filter(|&s| range.contains(s)).map(|s| self.curve(&front.distance, s));
            let curves: Vec<_> = others.chain([feet]).collect();
            let left = |degree: usize| {
                curves.iter().map(|feet| self.unfitted(front, feet, &amplitudes, degree)).fold(0.0, f64::max)
            };
            let parts = (0..self.order()).map(left).take_while(|own| *own > HEIGHT_NOISE.max(least / height));
            [1.0].into_iter().chain(parts).collect()
        };
        let range = [range.low, range.high].map(|s| front.variable(s)[0]);
        let terms = |part: &f64| {
            let own = sizes.iter().rposition(|size| size * part > least).unwrap_or(0);
            let spread = TERMS_PER_DIGIT * (range[1] - range[0]) * (height * part / least).log10();
            own.max(spread as usize) + LEAST_TERMS
        };
        amplitudes.truncate(parts.len() - 1);
        let terms = parts.iter().map(terms).collect();
        Some(ProfileFunctions { shape: Shape::Front(front.clone()), range, amplitudes, terms, rounding: 0.0 })
    }

    /// The fraction of a front's height that amplitudes up to a degree leave, on some points of a level curve. The operator's
    /// terms across the curve count too, since they shape the profile.
    fn unfitted(&self, front: &Front, feet: &[Point], amplitudes: &Amplitudes, degree: usize) -> f64 {
        let (equation, radius) = (self.equation, self.region.bounds.radius());
        let numbers = |&x: &Point| {
            let (row, [first, second]) = (equation.operator(x).ok()?, front.heights(equation, x));
            let s =
                Jet { value: 0.0, gradient: front.distance.gradient(x), hessian: front.distance.hessian(x) };
            let across = row.on_ridge(s.gradient)[2] / radius;
            let own = [first, second, s.derivatives_in(&row) / across, row.value * radius / across];
            own.iter().all(|own| own.is_finite()).then(|| (own, amplitudes.at(x)))
        };
        let rows: Vec<([f64; 4], Vec<Jet>)> = feet.iter().filter_map(numbers).collect();
        let columns: usize = (0..=degree).map(|own| amplitudes.count(own)).sum();
        let matrix = Mat::from_fn(rows.len(), columns, |i, j| rows[i].1[j].value);
        let right = Mat::from_fn(rows.len(), 4, |i, j| rows[i].0[j]);
        let fit = (rows.len() > columns)
            .then(|| least_squares(matrix.clone(), right.as_ref(), f64::EPSILON, Threads::One));
        let Some(Ok(fit)) = fit else { return 0.0 };
        let left = product(matrix.as_ref(), fit.as_ref(), Threads::One) - &right;
        let heights = left.subcols(0, 2).norm_l2() / right.subcols(0, 2).norm_l2().max(f64::MIN_POSITIVE);
        norm([heights, left.subcols(2, 2).norm_l2() / (rows.len() as f64).sqrt()]).min(1.0)
    }

    fn of_power(&self, power: &Power, range: Interval) -> Vec<ProfileFunctions> {
        let (equation, order, bounds) = (self.equation, self.order(), self.region.bounds);
        let mut all = Vec::new();
        for sign in [1.0, -1.0] {
            let [near, far] = if sign > 0.0 { [range.low, range.high] } else { [-range.high, -range.low] };
            let depth = self.starts.iter().map(|&x| sign * power.distance.at(x)).fold(0.0, f64::max);
            if depth <= f64::EPSILON.sqrt() * bounds.radius() + equation.rounding {
                continue;
            }
            let amplitudes = match power.center {
                Some(center) => Amplitudes::about(center, bounds, equation.dim(), order),
                None => {
                    let feet = self.curve(&power.distance, sign * near.max(0.0));
                    Amplitudes::along(&power.distance, &feet, bounds, order)
                }
            };
            for &exponent in &power.exponents {
                all.push(ProfileFunctions {
                    shape: Shape::Power {
                        power: power.clone(),
                        exponent,
                        has_logarithm: power.has_logarithm,
                        sign,
                    },
                    range: [near.max(0.0), far],
                    amplitudes: amplitudes.clone(),
                    terms: (0..=order).map(|degree| order + 1 - degree).collect(),
                    rounding: equation.rounding,
                });
            }
        }
        all
    }
}

impl Basis for ProfileFunctions {
    fn columns(&self) -> usize {
        self.count()
    }

    fn fill(&self, functionals: &[Functional], columns: &mut [&mut [f64]]) {
        let degrees = self.terms.iter().enumerate();
        let terms: Vec<_> = degrees
            .flat_map(|(degree, &own)| std::iter::repeat_n(own, self.amplitudes.count(degree)))
            .collect();
        // For each amplitude, the factors of Tₖ and of its two derivatives.
        let (mut factors, mut places) = (vec![<[Vec<f64>; 3]>::default(); terms.len()], Vec::new());
        for Functional { x, row, .. } in functionals {
            let (variable, amplitudes) = self.jets(*x);
            places.push(variable.value);
            for (factors, amplitude) in factors.iter_mut().zip(amplitudes) {
                let row = amplitude.as_factor_in(row);
                let own = [row.value, variable.derivatives_in(&row), row.on_ridge(variable.gradient)[2]];
                factors.iter_mut().zip(own).for_each(|(factors, own)| factors.push(own));
            }
        }
        let (mut polynomials, mut columns) = (Chebyshev::new(places), columns.iter_mut());
        vectorised(
            #[inline(always)]
            || {
                for k in 0..self.orders().0 {
                    for ((factors, _), column) in
                        factors.iter().zip(&terms).filter(|own| k < *own.1).zip(&mut columns)
                    {
                        polynomials.combine(factors, column);
                    }
                    polynomials.advance();
                }
            },
        );
    }
}
