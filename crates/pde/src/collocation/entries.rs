//! The entries of a feature matrix, in fixed point.
//!
//! A row applies c + b·∇ + A:∇² to σ(k·x + bias), which gives c σ + (b·k) σ′ + (kᵀA k) σ″. Every
//! factor is scaled by a power of two to be at most 1, so that units and offsets cost no digits.

use rflab_core::dense::Mat;
use rflab_core::precise::{Big, Elementary, Fixed, LANES, Precision};
use rflab_core::progress::Stage;
use rflab_core::{Threads, Wide};

use super::coefficients::Term;
use super::points::Site;
use super::{Activation, Collocation, FeatureMatrix};
use crate::geometry::Point;

/// The least e for which every value is under 2^e by modulus.
fn ceiling(values: impl Iterator<Item = Wide>) -> i64 {
    values.filter(|value| !value.is_zero()).map(Wide::exponent).max().unwrap_or(0)
}

fn over(value: impl Into<Wide>, twos: i64) -> Wide {
    value.into() * Wide::new(1.0, -twos)
}

/// The powers of two that the factors are divided by.
struct Scales {
    points: [i64; 3],
    frequencies: [i64; 3],
    argument: i64,
    entries: i64,
}

impl Scales {
    fn of(matrix: &FeatureMatrix) -> Self {
        let sites = &matrix.at.sites;
        let points = [0, 1, 2].map(|axis| ceiling(sites.iter().map(|site| site.x[axis].into())));
        let frequencies = [0, 1, 2].map(|axis| ceiling(matrix.ridges.iter().map(|(k, _)| k[axis].into())));
        let reach = |&(k, bias): &(Point, f64)| {
            (0..3).map(|axis| over(k[axis].abs(), -points[axis])).sum::<Wide>() + bias.abs()
        };
        let argument = ceiling(matrix.ridges.iter().map(reach)).max(0);
        let mut scales = Self { points, frequencies, argument, entries: 0 };
        let scaled = |term: Term| {
            let twos = scales.of_coefficient(term);
            sites.iter().map(move |site| over(term.of(&site.row), twos))
        };
        scales.entries = ceiling(Term::all(matrix.at.dim).flat_map(scaled));
        scales
    }

    /// For the coefficient that multiplies a monomial of the scaled frequency.
    fn of_coefficient(&self, term: Term) -> i64 {
        self.entries - term.axes().map(|axis| self.frequencies[axis]).sum::<i64>()
    }
}

/// One block of rows.
struct Block {
    x: Vec<Fixed>,
    /// One for each term, unless it is zero in all these rows.
    coefficients: Vec<Option<Fixed>>,
}

impl Block {
    fn new(at: &Collocation, sites: &[Site], scales: &Scales, working: Precision) -> Self {
        let in_doubles = |value: &dyn Fn(&Site) -> Wide| Fixed::new(sites.iter().map(value), working);
        let has_constant_coefficients = at.has_constant_coefficients();
        let coefficient = |term: Term| {
            let twos = scales.of_coefficient(term);
            if has_constant_coefficients {
                let is_used = sites.iter().any(|site| !term.of(&site.row).is_zero());
                return is_used.then(|| in_doubles(&|site| over(term.of(&site.row), twos)));
            }
            let precisely = |site: &Site| {
                let value = at.coefficient(site, term, working.get() + 64).scaled(-twos as i32);
                // At the very edge of a formula's range, only the rounded value may exist.
                if value.to_f64().abs() < 2.0 {
                    value
                } else {
                    Big::new(over(term.of(&site.row), twos).to_f64(), 64)
                }
            };
            Fixed::column(&sites.iter().map(precisely).collect::<Vec<_>>(), working).pop()
        };
        Self {
            x: (0..at.dim).map(|axis| in_doubles(&|site| over(site.x[axis], scales.points[axis]))).collect(),
            coefficients: Term::all(at.dim).map(coefficient).collect(),
        }
    }
}

impl FeatureMatrix<'_> {
    /// The columns divided by a power of two, and that power; `None` if `must_stop` comes to hold.
    pub(super) fn entries(
        &self,
        precision: Precision,
        threads: Threads,
        must_stop: fn() -> bool,
    ) -> Option<(Vec<Vec<Fixed>>, Wide)> {
        let (scales, dim) = (Scales::of(self), self.at.dim);
        let functions = Elementary::new(precision, scales.argument as usize);
        let working = functions.working();
        let chunks: Vec<_> = self.at.sites.chunks(LANES).collect();
        let blocks = threads.map(chunks.len(), |index| Block::new(self.at, chunks[index], &scales, working));

        let stage = Stage::new("features", self.ridges.len());
        let columns = threads.map(self.ridges.len(), |feature| {
            if must_stop() {
                return None;
            }
            let (k, bias) = self.ridges[feature];
            let splat = |value: f64, twos: i64| Fixed::splat(over(value, twos), working);
            let along: Vec<_> =
                (0..dim).map(|axis| splat(k[axis], scales.argument - scales.points[axis])).collect();
            let unit = |axis: usize| splat(k[axis], scales.frequencies[axis]);
            let monomial =
                |term: Term| term.axes().fold(splat(1.0, 0), |power, axis| working.mul(&power, &unit(axis)));
            let monomials: Vec<_> =
                Term::all(dim).map(|term| (term.axes().count(), monomial(term))).collect();
            let (bias, zero) = (splat(bias, scales.argument), splat(0.0, 0));

            let mut columns = vec![Vec::new(); self.activation.columns()];
            for block in &blocks {
                let z = along.iter().zip(&block.x).fold(bias.clone(), |z, (k, x)| working.mul_add(k, x, z));
                let mut factors = [(); 3].map(|()| zero.clone());
                for ((order, monomial), coefficient) in monomials.iter().zip(&block.coefficients) {
                    if let Some(coefficient) = coefficient {
                        factors[*order] = working.mul_add(monomial, coefficient, factors[*order].clone());
                    }
                }
                let entries = activate(self.activation, &functions, &z, factors);
                columns
                    .iter_mut()
                    .zip(entries)
                    .for_each(|(column, entry)| column.push(precision.cut(&entry)));
            }
            stage.advance(1);
            Some(columns)
        });
        let columns: Vec<_> = columns.into_iter().collect::<Option<_>>()?;
        Some((columns.into_iter().flatten().collect(), Wide::new(1.0, scales.entries)))
    }

    /// The matrix with each entry rounded to a double. A cosine's column is followed by its sine's.
    pub fn in_doubles(&self) -> Mat<f64> {
        let (columns, scale) =
            self.entries(Precision::bits(96), Threads::One, || false).expect("nothing stops it");
        Mat::from_fn(self.rows(), self.columns(), |i, j| {
            (columns[j][i / LANES].get(i % LANES) * scale).to_f64()
        })
    }
}

/// value · σ(z) + first · σ′(z) + second · σ″(z), for each function σ of the activation.
fn activate(
    activation: Activation,
    functions: &Elementary,
    z: &Fixed,
    [value, first, second]: [Fixed; 3],
) -> Vec<Fixed> {
    let working = functions.working();
    match activation {
        Activation::Fourier => {
            let ((sin, cos), even) = (functions.sin_cos(z), value - &second);
            vec![
                working.mul_add(&even, &cos, working.mul(&-&first, &sin)),
                working.mul_add(&even, &sin, working.mul(&first, &cos)),
            ]
        }
        Activation::Tanh => {
            let tanh = functions.tanh(z);
            let slope = working.mul_add(&-&tanh, &tanh, Fixed::splat(1.0, working));
            let bent = first.plus(-2.0, &working.mul(&second, &tanh));
            vec![working.mul_add(&slope, &bent, working.mul(&value, &tanh))]
        }
    }
}
