//! Fits on finer and finer rules, until two agree.

use std::array::from_fn;

use rflab_core::Wide;
use rflab_core::require;
use rflab_features::rates::total_degree;
use rflab_features::{Features, Form, Span};
use rflab_formula::Point;

use crate::columns::Group;
use crate::norms::{Norms, Problem};
use crate::rule::{Builder, GROWTH};
use crate::{Error, MAX_COLUMNS, Result, Target, doubles, exact};

/// The rules are refined until they agree to this many digits, and no more are given.
const DIGITS: usize = 7;
/// Fewer digits than this are a shortfall, unless the rounding of doubles is the cause.
const PROMISED_DIGITS: usize = 6;
/// The digits that are given of a number which the rounding of doubles moves.
const ROUNDED_DIGITS: usize = 2;
/// From this level on, a number is given up if finer rules do not halve its change. The last two are looked
/// at, as one change may be small by chance.
const PATIENCE: usize = 4;
/// The largest matrix.
const MAX_BYTES: usize = 1 << 30;
/// The largest frequency times the radius, and the largest bias.
const MAX_ARGUMENT: f64 = 1e4;

/// How the least-squares problem is solved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    /// Without the singular values under 1e-14 of the largest.
    Doubles,
    /// With as many bits as the true best approximation takes.
    Exact,
}

/// A number, and how well it is known.
#[derive(Clone, Copy, Debug)]
pub struct Measured {
    /// The value on the finest rule.
    pub value: Wide,
    /// The digits on which the last rules agree; at least two if only rounding parts them.
    pub digits: usize,
    /// Whether the rules, and not rounding, leave it fewer than six digits.
    pub falls_short: bool,
}

/// How well a span approximates a target. Norms are those of the Lebesgue measure on the cube.
#[derive(Clone, Copy, Debug)]
pub struct Approximation {
    /// The error e in L².
    pub error_l2: Measured,
    /// √(‖e‖² + ‖∇e‖²), which is infinite if the target jumps.
    pub error_h1: Measured,
    /// The largest |e| that ascents from the most promising nodes find.
    pub error_max: Measured,
    /// The Euclidean norm of the coefficients; the least one, if features repeat.
    pub coefficient_norm: Measured,
    /// The largest singular value in L² of the distinct columns, over the least that is kept.
    pub condition: Measured,
    /// The number of columns that are not zero, and no multiple of an earlier one.
    pub distinct: usize,
    /// The number of singular values that are kept.
    pub rank: usize,
    /// About what rounding adds to the error in L². An exact error of zero is known to be under this.
    pub noise: Wide,
}

impl Approximation {
    /// The three errors, the coefficients' norm and the condition number.
    pub fn numbers(&self) -> [Measured; 5] {
        [self.error_l2, self.error_h1, self.error_max, self.coefficient_norm, self.condition]
    }

    /// Whether the error in L² is known to two digits, and is not set by rounding, and so can follow a law.
    pub fn is_resolved(&self) -> bool {
        self.error_l2.digits >= 2 && self.error_l2.value > self.noise * 2.0
    }
}

/// The result on one rule.
pub(crate) struct Fit {
    pub norms: Norms,
    pub coefficient_norm: Wide,
    pub condition: Wide,
    pub rank: usize,
    pub noise: Wide,
}

impl Fit {
    fn numbers(&self) -> [Wide; 5] {
        [self.norms.l2, self.norms.h1, self.norms.max, self.coefficient_norm, self.condition]
    }

    /// The relative change of each number that the rounding of doubles explains.
    fn rounding(&self) -> [f64; 5] {
        let error = (self.noise / self.norms.l2).to_f64();
        let matrix = 16.0 * f64::EPSILON * self.condition.to_f64();
        [error + matrix, 10.0 * (error + matrix), 10.0 * (error + matrix), 10.0 * matrix, matrix]
    }
}

pub(crate) fn check_memory(rows: usize, columns: usize, bytes: usize) -> Result<()> {
    if rows * (columns + 32) * bytes <= MAX_BYTES { Ok(()) } else { Err(Error::TooLarge) }
}

impl Target {
    /// The best approximation in L² from the span of cosine and sine pairs, or of tanh features.
    pub fn approximate(&self, features: &Features, arithmetic: Arithmetic) -> Result<Approximation> {
        let groups = self.groups(features)?;
        let signs: &[f64] = if features.form() == Form::Tanh { &[1.0] } else { &[1.0, -1.0] };
        let (degrees, mut bits) = self.plan(features, arithmetic);
        let (mut last, mut best, mut changes) = (None::<Fit>, None, [[f64::INFINITY; 2]; 5]);
        for level in 0..GROWTH.len() {
            let fit = Builder::nodes(self, degrees, level, signs.len() == 2).and_then(|nodes| {
                let problem = Problem { target: self, groups: &groups, signs, nodes };
                match arithmetic {
                    Arithmetic::Doubles => doubles::fit(&problem).map(Some),
                    Arithmetic::Exact => exact::fit(&problem, &mut bits),
                }
            });
            let fit = match fit {
                Ok(Some(fit)) => fit,
                Ok(None) => continue,
                Err(error @ (Error::TooLarge | Error::OutOfTime)) => return best.ok_or(error),
                Err(error) => return Err(error),
            };
            if let Some(last) = &last {
                let (approximation, is_final) = self.compare(&fit, last, &mut changes, level, arithmetic);
                best = Some(Approximation {
                    distinct: groups.iter().map(|own| own.columns.len()).sum(),
                    ..approximation
                });
                if is_final {
                    break;
                }
            }
            last = Some(fit);
        }
        best.ok_or(Error::Precision)
    }

    fn groups(&self, features: &Features) -> Result<Vec<Group>> {
        let (frequencies, biases) = (features.frequencies(), features.biases());
        let is_pairs = features.form() == Form::CosSin && biases.iter().all(|&bias| bias == 0.0);
        require(is_pairs || features.form() == Form::Tanh, "Fourier features must be pairs with no phase")?;
        require(frequencies.ncols() == self.dim(), "the features and the formula differ in dimension")?;
        require(
            features.size() <= MAX_COLUMNS,
            format_args!("the features give {} functions, and the limit is {MAX_COLUMNS}", features.size()),
        )?;
        for (number, (k, bias)) in (1..).zip(frequencies.row_iter().zip(biases)) {
            require(
                k.iter().map(|k| k * self.radius).chain([*bias]).all(|size| size.abs() <= MAX_ARGUMENT),
                format_args!(
                    "feature {number} has a bias, or a frequency times the radius, above {MAX_ARGUMENT}"
                ),
            )?;
        }
        let groups = Group::all(features);
        require(!groups.is_empty(), "there is no feature that is not zero")?;
        Ok(groups)
    }

    /// First guesses: the degree of polynomials that resolve the span along each axis, and the bits.
    fn plan(&self, features: &Features, arithmetic: Arithmetic) -> (Point, usize) {
        let (frequencies, is_tanh) = (features.frequencies(), features.form() == Form::Tanh);
        let reach: Point =
            from_fn(
                |axis| if axis < self.dim() { frequencies.col(axis).norm_max() * self.radius } else { 0.0 },
            );
        // Slow features span nearly the polynomials of this degree. The poles of tanh lie π/2k off the axis.
        let degree = total_degree(features.size() as f64, self.dim());
        let degrees = reach.map(|reach| match (arithmetic, is_tanh) {
            (Arithmetic::Doubles, false) => degree.min(Span::degree(reach) as f64).hypot(reach),
            (Arithmetic::Doubles, true) => degree.min(20.0 * reach + 20.0) + 4.0 * reach,
            (Arithmetic::Exact, false) => degree.hypot(reach),
            (Arithmetic::Exact, true) => degree + 4.0 * reach,
        });
        // The least singular value is about the features' Legendre coefficient of that degree.
        let fastest = reach.into_iter().fold(1e-3, f64::max);
        let per_degree =
            if is_tanh { (2.0 + 4.0 / fastest).log2() } else { (2.0 + 2.0 * degree / fastest).log2() };
        (degrees, ((degree * per_degree) as usize + 80).min(crate::MAX_BITS))
    }

    /// What two fits confirm, and whether a finer rule would add nothing. `changes` are those of the last two pairs.
    fn compare(
        &self,
        fit: &Fit,
        last: &Fit,
        changes: &mut [[f64; 2]; 5],
        level: usize,
        arithmetic: Arithmetic,
    ) -> (Approximation, bool) {
        let rounding = if arithmetic == Arithmetic::Doubles { fit.rounding() } else { [0.0; 5] };
        let digits = |change: f64| ((-(2.0 * change).log10()) as usize).min(DIGITS);
        let mut is_final = true;
        let [error_l2, mut error_h1, error_max, coefficient_norm, condition] = from_fn(|i| {
            let (value, other, is_h1) = (fit.numbers()[i], last.numbers()[i], i == 1);
            let own = value.relative_distance(other);
            let [before, earlier] = changes[i];
            changes[i] = [own, before];
            // At a curved kink the rules converge slowly, and two may agree by chance.
            let change = if self.kinks.is_empty() { own } else { own.max(before / 4.0) };
            let hidden = if is_h1 { fit.norms.singular_share } else { 0.0 };
            let is_rounded = change.max(hidden) <= rounding[i];
            let is_stalled = level >= PATIENCE && own > before.max(earlier / 2.0) / 2.0;
            is_final &= digits(change) == DIGITS
                || change <= rounding[i].max(hidden)
                || is_stalled
                || is_h1 && self.has_jump();
            let digits = digits(change.max(hidden)).max(if is_rounded { ROUNDED_DIGITS } else { 0 });
            Measured { value, digits, falls_short: digits < PROMISED_DIGITS && !is_rounded }
        });
        if self.has_jump() {
            error_h1 = Measured { value: f64::INFINITY.into(), digits: DIGITS, falls_short: false };
        }
        let (rank, noise) = (fit.rank, fit.noise);
        let approximation = Approximation {
            error_l2,
            error_h1,
            error_max,
            coefficient_norm,
            condition,
            distinct: rank,
            rank,
            noise,
        };
        (approximation, is_final)
    }
}
