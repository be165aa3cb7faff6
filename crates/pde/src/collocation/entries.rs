//! The entries of a feature matrix, in fixed point.
//!
//! A row applies c + b·∇ + A:∇² to σ(k·x + bias), which gives c σ + (b·k) σ′ + (kᵀA k) σ″. Every
//! factor is scaled by a power of two to be at most 1, so that units and offsets cost no digits.

use rflab_core::dense::Mat;
use rflab_core::precise::{Elementary, Fixed, LANES, Precision};
use rflab_core::{Threads, Wide};

use super::points::Site;
use super::{Activation, FeatureMatrix};
use crate::geometry::Point;

/// The monomials of a frequency that a row multiplies, as lists of axes: kᵢ, and kᵢkⱼ for i ≤ j.
fn monomials(dim: usize) -> impl Iterator<Item = (usize, Option<usize>)> + Clone {
    (0..dim).flat_map(move |i| (i..dim).map(Some).chain([None]).map(move |j| (i, j)))
}

fn coefficient(site: &Site, (i, j): (usize, Option<usize>)) -> Wide {
    j.map_or(site.row.gradient[i].into(), |j| Wide::new(site.row.hessian[i][j], i64::from(i != j)))
}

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
        let terms = monomials(matrix.at.dim).flat_map(|term| sites.iter().map(move |site| (site, term)));
        let values = sites.iter().map(|site| site.row.value.into());
        scales.entries = ceiling(terms.map(|(site, term)| scales.coefficient(site, term)).chain(values));
        scales
    }

    /// What multiplies a monomial of the scaled frequency.
    fn coefficient(&self, site: &Site, term: (usize, Option<usize>)) -> Wide {
        over(
            coefficient(site, term),
            self.entries - self.frequencies[term.0] - term.1.map_or(0, |j| self.frequencies[j]),
        )
    }
}

/// One block of rows.
struct Block {
    x: Vec<Fixed>,
    value: Fixed,
    /// One for each monomial, unless it is zero in all these rows.
    coefficients: Vec<Option<Fixed>>,
}

impl FeatureMatrix<'_> {
    /// The columns divided by a power of two, and that power.
    pub(super) fn entries(&self, precision: Precision, threads: Threads) -> (Vec<Vec<Fixed>>, Wide) {
        let (scales, dim) = (Scales::of(self), self.at.dim);
        let functions = Elementary::new(precision, scales.argument as usize);
        let working = functions.working();
        let block = |sites: &[Site]| {
            let fixed = |value: &dyn Fn(&Site) -> Wide| Fixed::new(sites.iter().map(value), working);
            let unless_zero = |term| {
                let is_used = sites.iter().any(|site| !coefficient(site, term).is_zero());
                is_used.then(|| fixed(&|site| scales.coefficient(site, term)))
            };
            Block {
                x: (0..dim).map(|axis| fixed(&|site| over(site.x[axis], scales.points[axis]))).collect(),
                value: fixed(&|site| over(site.row.value, scales.entries)),
                coefficients: monomials(dim).map(unless_zero).collect(),
            }
        };
        let blocks: Vec<Block> = self.at.sites.chunks(LANES).map(block).collect();

        let columns = threads.map(self.ridges.len(), |feature| {
            let (k, bias) = self.ridges[feature];
            let splat = |value: f64, twos: i64| Fixed::splat(over(value, twos), working);
            let along: Vec<_> =
                (0..dim).map(|axis| splat(k[axis], scales.argument - scales.points[axis])).collect();
            let unit = |axis: usize| splat(k[axis], scales.frequencies[axis]);
            let monomials: Vec<_> = monomials(dim)
                .map(|(i, j)| j.map_or_else(|| (0, unit(i)), |j| (1, working.mul(&unit(i), &unit(j)))))
                .collect();
            let (bias, zero) = (splat(bias, scales.argument), splat(0.0, 0));

            let mut columns = vec![Vec::new(); self.columns() / self.ridges.len()];
            for block in &blocks {
                let z = along.iter().zip(&block.x).fold(bias.clone(), |z, (k, x)| working.mul_add(k, x, z));
                let mut factors = [zero.clone(), zero.clone()];
                for ((order, monomial), coefficient) in monomials.iter().zip(&block.coefficients) {
                    if let Some(coefficient) = coefficient {
                        factors[*order] = working.mul_add(monomial, coefficient, factors[*order].clone());
                    }
                }
                let entries = self.activation.apply(&functions, &z, &block.value, factors);
                columns
                    .iter_mut()
                    .zip(entries)
                    .for_each(|(column, entry)| column.push(precision.cut(&entry)));
            }
            columns
        });
        (columns.into_iter().flatten().collect(), Wide::new(1.0, scales.entries))
    }

    /// The matrix with each entry rounded to a double. A cosine's column is followed by its sine's.
    pub fn in_doubles(&self) -> Mat<f64> {
        let (columns, scale) = self.entries(Precision::bits(96), Threads::One);
        Mat::from_fn(self.rows(), self.columns(), |i, j| {
            (columns[j][i / LANES].get(i % LANES) * scale).to_f64()
        })
    }
}

impl Activation {
    /// value · σ(z) + first · σ′(z) + second · σ″(z), for each function σ of this activation.
    fn apply(
        self,
        functions: &Elementary,
        z: &Fixed,
        value: &Fixed,
        [first, second]: [Fixed; 2],
    ) -> Vec<Fixed> {
        let working = functions.working();
        match self {
            Self::Fourier => {
                let ((sin, cos), even) = (functions.sin_cos(z), value.clone() - &second);
                vec![
                    working.mul_add(&even, &cos, working.mul(&-&first, &sin)),
                    working.mul_add(&even, &sin, working.mul(&first, &cos)),
                ]
            }
            Self::Tanh => {
                let tanh = functions.tanh(z);
                let slope = working.mul_add(&-&tanh, &tanh, Fixed::splat(1.0, working));
                let bent = first.plus(-2.0, &working.mul(&second, &tanh));
                vec![working.mul_add(&slope, &bent, working.mul(value, &tanh))]
            }
        }
    }
}
