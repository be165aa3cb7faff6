//! A particular solution of an equation with constant coefficients and no flow. With it, the other trial functions need
//! only solve the homogeneous equation (Trefftz's method), and their number grows like the degree to one power less.
//!
//! A source that varies is fitted on the bounds of the domain by products of cosines and sines, as in a Fourier extension
//! (Boyd, J. Comput. Phys. 178, 2002). The operator multiplies each product by a number. The matrix of the fit is a
//! Kronecker product, so one small SVD for each axis solves it. No result rests on the fit: the particular solution
//! is one more trial function, and is checked like the others.

use std::f64::consts::PI;
use std::sync::Arc;

use rflab_core::dense::{Mat, MatRef, Svd, product};
use rflab_core::elementary::sin_cos_in_place;
use rflab_core::random::Stream;
use rflab_core::{Threads, chebyshev};
use rflab_formula::{Formula, Variable};
use rflab_problem::geometry::{Bounds, Point};
use rflab_problem::{Condition, Row};

use super::Survey;
use crate::equation::{Class, Equation};
use crate::functional::{Functional, are_of_equation};
use crate::norms::norm;
use crate::sampling::degree_for;

/// The relative residual that a fit must reach. It is a little above the rounding of a wavy source, so that it serves
/// any tolerance. With less, such sources are left to waves.
const ACCURACY: f64 = 2e-14;
/// Tikhonov's penalty on the coefficients. With less they grow, and the particular solution rounds badly.
const RIDGE: f64 = 1e-15;
/// The band of the first try along an axis, times the half-width: the least, and that for each unit of the source's root mean
/// square frequency on this many samples. Then the factor by which a band grows. Smaller ones take more tries, and larger
/// ones more products.
const LEAST_BAND: f64 = 5.5;
const BAND_PER_FREQUENCY: f64 = 1.3;
const COARSE_SAMPLES: usize = 60;
const GROWTH: f64 = 1.6;
/// The samples along an axis beyond its functions. The residual shows on these.
const SPARE_SAMPLES: usize = 4;
/// By dimension, the most products. With more, a source that cannot be fitted takes longer than a small solve to show it.
const MOST_PRODUCTS: [usize; 3] = [0, 20_000, 60_000];
/// Under a reaction c, the largest √(c/a) times the half-width. Beyond it, the homogeneous solutions grow too much across
/// the domain to keep their digits.
const MOST_DECAY: f64 = 6.0;

/// For a constant source it has no terms, since a quadratic polynomial solves that.
#[derive(Debug, Default)]
pub struct Particular {
    center: Point,
    /// For each axis. Each frequency has a cosine, and then a sine.
    frequencies: Vec<Vec<f64>>,
    /// The coefficients of the products in it, and in the operator's image of it over the operator's first second
    /// derivative. The first axis runs fastest.
    coefficients: [Vec<f64>; 2],
}

impl Survey {
    /// Gives a particular solution to each subdomain that can have one. The tree will then solve only for the problem's
    /// own source and for constant ones. That is enough for the estimate if c ≥ 0, α ≥ 0 and there is no null space.
    pub fn with_particular_solutions(mut self, equation: &Equation) -> Self {
        let is_damped = |part: &Equation| {
            let alphas =
                (0..part.domain.pieces().len()).filter_map(|own| match part.problem.condition(own) {
                    Ok(Condition::Robin { alpha, .. }) => Some(alpha),
                    _ => None,
                });
            alphas.chain([&part.problem.reaction]).all(|field| field.constant().is_some_and(|own| own >= 0.0))
        };
        if equation.pin.is_none() && equation.parts().iter().all(is_damped) {
            let surveys = if self.subdomains.is_empty() {
                std::slice::from_mut(&mut self)
            } else {
                &mut self.subdomains
            };
            for (survey, part) in surveys.iter_mut().zip(equation.parts()) {
                survey.particular = Particular::of(part, survey).map(Arc::new);
            }
        }
        self
    }
}

impl Particular {
    /// None unless all other trial functions that the domain and the data call for solve the homogeneous equation.
    fn of(equation: &Equation, survey: &Survey) -> Option<Self> {
        let (dim, row) = (equation.dim(), equation.operator(equation.inner_point()).ok()?);
        let is_diagonal = (0..dim).all(|i| (0..i).all(|j| row.hessian[i][j] == 0.0));
        let is_isotropic = is_diagonal && (0..dim).all(|i| row.hessian[i][i] == row.hessian[0][0]);
        let has_holes = equation.domain.parts().len() > 1;
        let suits = match equation.class {
            Class::Laplace => dim == 2 || is_isotropic || !has_holes,
            Class::Helmholtz => {
                let decay = (row.value / -row.hessian[0][0]).sqrt() * equation.radius();
                is_isotropic && !has_holes && survey.corners.is_empty() && decay <= MOST_DECAY
            }
            Class::General => false,
        };
        let is_smooth =
            survey.peaks.len() + survey.fronts.len() + survey.powers.len() + survey.planes.len() == 0;
        if dim == 1 || equation.has_edges() || !suits || !is_smooth {
            return None;
        }
        if equation.problem.source.constant().is_some() {
            return Some(Self::default());
        }
        let source = equation.problem.source.formula().filter(|_| is_diagonal && survey.doubts.is_empty())?;
        let bounds = equation.domain.bounds();
        let points =
            survey.whole(equation).even_points(equation, COARSE_SAMPLES, &mut Stream::new(0, &["bands"]));
        let size = |formula: &Formula| norm(points.iter().map(|&x| formula.at(equation.global(x))));
        let first_band = |axis: usize| {
            let slope = size(&source.derivative(Variable::COORDINATES[axis])) * bounds.half_widths()[axis];
            LEAST_BAND.max(BAND_PER_FREQUENCY * slope / size(source))
        };
        let mut bands: Vec<_> = (0..dim).map(first_band).collect();
        // The samples must see all that the cover has found.
        for cell in &survey.cells {
            for (axis, band) in bands.iter_mut().enumerate().filter(|own| cell.axes[own.0]) {
                *band = band.max(bounds.half_widths()[axis] / cell.bounds.half_widths()[axis]);
            }
        }
        while bands.iter().map(|&band| functions(band) as f64).product::<f64>()
            <= MOST_PRODUCTS[dim - 1] as f64
        {
            let mut axes = Vec::<Axis>::new();
            for (k, &band) in bands.iter().enumerate() {
                let same = bands[..k].iter().position(|&own| own == band);
                axes.push(same.map_or_else(|| Axis::new(band), |own| Some(axes[own].clone()))?);
            }
            let values = samples(equation, source, &axes);
            // It may have no value outside the domain.
            let size = Some(norm(values.iter().copied()))
                .filter(|own| own.is_normal() && values.iter().all(|own| own.is_finite()))?;
            match fit(&axes, values.iter().map(|own| own / size).collect()) {
                Ok(coefficients) => return Some(Self::solving(&row, bounds, &axes, coefficients)),
                Err(failed) => failed.into_iter().for_each(|axis| bands[axis] *= GROWTH),
            }
        }
        None
    }

    /// For a source with these coefficients, up to a factor.
    fn solving(row: &Row, bounds: Bounds, axes: &[Axis], source: Vec<f64>) -> Self {
        let scaled = |(axis, half): (&Axis, f64)| axis.frequencies.iter().map(|own| own / half).collect();
        let frequencies: Vec<Vec<_>> = axes.iter().zip(bounds.half_widths()).map(scaled).collect();
        let squares = frequencies.iter().enumerate().map(|(axis, own)| {
            own.iter().flat_map(|frequency| [-row.hessian[axis][axis] * frequency * frequency; 2]).collect()
        });
        let symbols = on_grid(squares, row.value, |sum, own| sum + own);
        let solution: Vec<_> = source.iter().zip(symbols).map(|(own, symbol)| own / symbol).collect();
        let size = norm(solution.iter().copied()).max(f64::MIN_POSITIVE);
        let coefficients = [(solution, 1.0), (source, row.hessian[0][0])]
            .map(|(all, divisor)| all.into_iter().map(|own| own / size / divisor).collect());
        Self { center: bounds.center(), frequencies, coefficients }
    }

    pub fn has_terms(&self) -> bool {
        !self.frequencies.is_empty()
    }

    /// Adds each functional's value on it. It must have terms.
    pub fn add_rows(&self, functionals: &[Functional], sums: &mut [f64]) {
        let of_axis = |(axis, frequencies): (usize, &Vec<f64>)| {
            let places: Vec<_> = functionals.iter().map(|own| own.x[axis] - self.center[axis]).collect();
            waves(frequencies, &places)
        };
        let values: Vec<_> = self.frequencies.iter().enumerate().map(of_axis).collect();
        let is_equation = are_of_equation(functionals);
        for (axis, frequencies) in self.frequencies.iter().enumerate() {
            if axis > 0 && functionals.iter().all(|own| own.row.gradient[axis] == 0.0) {
                continue;
            }
            let own = &values[axis];
            let applied = Mat::from_fn(own.nrows(), own.ncols(), |i, j| {
                let (row, slope) =
                    (&functionals[i].row, [-1.0, 1.0][j % 2] * frequencies[j / 2] * own[(i, j ^ 1)]);
                let value = if is_equation { row.hessian[0][0] } else { row.value };
                f64::from(axis == 0) * value * own[(i, j)] + row.gradient[axis] * slope
            });
            let factors: Vec<_> =
                (0..values.len()).map(|k| if k == axis { &applied } else { &values[k] }).collect();
            add_products(sums, &factors, &self.coefficients[usize::from(is_equation)]);
        }
    }
}

/// The cosines and sines of one axis, on [−1, 1].
#[derive(Clone)]
struct Axis {
    frequencies: Vec<f64>,
    /// The samples, as fractions of the side.
    fractions: Vec<f64>,
    /// Of the functions at the samples.
    svd: Svd,
}

/// The number that give every slower wave to rounding, by interpolation in the frequency at Chebyshev points.
fn functions(band: f64) -> usize {
    degree_for(band, RIDGE).next_multiple_of(2)
}

impl Axis {
    fn new(band: f64) -> Option<Self> {
        let count = functions(band);
        let frequencies: Vec<_> =
            (0..count / 2).map(|j| band * (PI * (j as f64 + 0.5) / count as f64).cos()).collect();
        let fractions: Vec<_> = chebyshev::zeros(count + SPARE_SAMPLES).collect();
        let places: Vec<_> = fractions.iter().map(|own| 2.0 * own - 1.0).collect();
        Some(Self { svd: Svd::new(waves(&frequencies, &places).as_ref()).ok()?, frequencies, fractions })
    }
}

/// A row for each place, with the cosine and the sine of each frequency.
fn waves(frequencies: &[f64], places: &[f64]) -> Mat<f64> {
    let (mut matrix, mut sines) = (Mat::zeros(places.len(), 2 * frequencies.len()), Vec::new());
    for (j, frequency) in frequencies.iter().enumerate() {
        sines.clear();
        sines.extend(places.iter().map(|x| frequency * x));
        sin_cos_in_place(&mut sines, matrix.col_as_slice_mut(2 * j));
        matrix.col_as_slice_mut(2 * j + 1).copy_from_slice(&sines);
    }
    matrix
}

/// One number of each axis, combined, for every point of their grid.
fn on_grid(
    axes: impl Iterator<Item = Vec<f64>>,
    start: f64,
    combine: impl Fn(f64, f64) -> f64 + Copy,
) -> Vec<f64> {
    axes.fold(vec![start], |grid, axis| {
        axis.iter().flat_map(|&own| grid.iter().map(move |&earlier| combine(earlier, own))).collect()
    })
}

/// A formula on the grid of the samples.
fn samples(equation: &Equation, formula: &Formula, axes: &[Axis]) -> Vec<f64> {
    let bounds = equation.domain.bounds();
    let coordinate = |wanted: usize| {
        let levels = axes.iter().enumerate().map(|(axis, own)| {
            let level = |&fraction: &f64| equation.global(bounds.at([fraction; 3]))[axis];
            own.fractions.iter().map(|own| f64::from(axis == wanted) * level(own)).collect()
        });
        on_grid(levels, 0.0, |sum, own| sum + own)
    };
    let grid = [0, 1, 2].map(coordinate);
    formula.at_each(grid[0].len(), &|variable| variable.axis().map_or(&[0.0], |axis| &grid[axis]))
}

/// The coefficients of samples with the norm 1, or else the axes whose bands are too narrow.
fn fit(axes: &[Axis], mut values: Vec<f64>) -> Result<Vec<f64>, Vec<usize>> {
    // Each product makes the next axis the fastest.
    let times = |values: &[f64], matrix: MatRef<f64>| {
        let grid = MatRef::from_column_major_slice(values, matrix.nrows(), values.len() / matrix.nrows());
        let image = product(grid.transpose(), matrix, Threads::One);
        (0..image.ncols()).flat_map(|j| image.col_as_slice(j)).copied().collect::<Vec<_>>()
    };
    let mut failed = Vec::new();
    for (number, Axis { svd: Svd { left, .. }, .. }) in axes.iter().enumerate() {
        let (projected, rest) = (times(&values, left.as_ref()), values.len() / left.nrows());
        let kept = MatRef::from_column_major_slice(&projected, rest, left.ncols());
        let lost = product(left.as_ref(), kept.transpose(), Threads::One)
            - MatRef::from_column_major_slice(&values, left.nrows(), rest);
        failed.extend((lost.norm_l2() > ACCURACY).then_some(number));
        values = projected;
    }
    let singular = on_grid(axes.iter().map(|own| own.svd.values.clone()), 1.0, |product, own| product * own);
    let (ridge, mut lost) = ((RIDGE * singular[0]).powi(2), 0.0);
    for (value, singular) in values.iter_mut().zip(singular) {
        *value /= singular * singular + ridge;
        (lost, *value) = (lost + (ridge * *value).powi(2), *value * singular);
    }
    match failed.is_empty() {
        true if lost.sqrt() > ACCURACY => Err((0..axes.len()).collect()),
        true => Ok(axes.iter().fold(values, |values, own| times(&values, own.svd.right.transpose()))),
        false => Err(failed),
    }
}

/// For each row i, adds Σ coefficients[j, k, …] · factors[0][i, j] · factors[1][i, k] ⋯.
fn add_products(sums: &mut [f64], factors: &[&Mat<f64>], coefficients: &[f64]) {
    let first = factors[0].ncols();
    let lines = MatRef::from_column_major_slice(coefficients, first, coefficients.len() / first);
    let mut partial = product(factors[0].as_ref(), lines, Threads::One);
    for factor in &factors[1..] {
        let mut next = Mat::<f64>::zeros(sums.len(), partial.ncols() / factor.ncols());
        for j in 0..partial.ncols() {
            let terms = partial.col_as_slice(j).iter().zip(factor.col_as_slice(j % factor.ncols()));
            next.col_as_slice_mut(j / factor.ncols())
                .iter_mut()
                .zip(terms)
                .for_each(|(sum, (a, b))| *sum += a * b);
        }
        partial = next;
    }
    sums.iter_mut().zip(partial.col_as_slice(0)).for_each(|(sum, own)| *sum += own);
}
