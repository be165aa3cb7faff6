//! One collocation system, solved exactly and in doubles.

use std::f64::consts::LN_2;
use std::fmt;

use rflab_core::dense::{Mat, gram, least_squares, product};
use rflab_core::precise::{Big, Precision};
use rflab_core::{Threads, Wide};
use rflab_lab::prelude::*;
use rflab_pde::collocation::{Collocation, FeatureMatrix, Target, Unsolved, model_problem};
use rflab_pde::geometry::Point;

use crate::conditioning::family::{Activation, Family, Frequencies};

/// The bits beyond log₂ cond. The wave's exact error lies some decades under |α|/cond, and keeps three digits.
const SPARE_BITS: usize = 56;
/// The largest log₂ cond that is solved for.
const MOST_BITS: usize = 2000;
/// The SVD in doubles drops the singular values under this fraction of the first.
const CUT_OFF: f64 = 1e-15;

/// Systems of growing size, as a settings file gives them.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setting {
    activation: Activation,
    dim: usize,
    band: f64,
    points_per_side: usize,
    columns: Vec<usize>,
}

/// A function of t = x + y/2.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Solution {
    Pole,
    Wave,
    Kink,
}

impl fmt::Display for Solution {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl Solution {
    const ALL: [Self; 3] = [Self::Pole, Self::Wave, Self::Kink];

    /// Its value, and its second derivative in t.
    fn at(self, t: &Big) -> [Big; 2] {
        match self {
            Self::Pole => {
                let value = Big::new(1.0, t.bits()) / (t + 2.0);
                [value.clone(), value.powi(3) * 2.0]
            }
            Self::Wave => {
                let value = (t * 2.0 + 1.0).sin();
                [value.clone(), value * -4.0]
            }
            Self::Kink => {
                let size = t * t.to_f64().signum();
                [size.powi(3), size * 6.0]
            }
        }
    }
}

#[derive(Record)]
pub struct Case<'a> {
    #[column(flatten)]
    pub family: Family,
    /// The number of collocation points.
    points: usize,
    #[column(skip)]
    pub sizes: &'a [usize],
    #[column(skip)]
    grids: Grids,
}

struct Grids {
    points: Vec<Point>,
    collocation: Collocation,
    probes: Vec<Point>,
}

/// One row for each system and solution.
#[derive(Record, Serialize, Deserialize)]
pub struct Solved {
    /// The number of columns.
    pub columns: usize,
    /// The condition number.
    #[column(digits = 3)]
    pub condition: Wide,
    /// The solution: pole is 1/(2 + t), wave is sin(2t + 1), and kink is |t|³.
    pub solution: Solution,
    /// The largest error of the exact least-squares solution.
    #[column(digits = 3)]
    pub error: Wide,
    /// The Euclidean norm of its coefficients.
    #[column(digits = 3)]
    pub coefficients: Wide,
    /// The largest error from an SVD in doubles.
    #[column(digits = 1, floor = 1e-3)]
    pub in_doubles: f64,
    /// The Euclidean norm of that solution's coefficients.
    #[column(digits = 1)]
    pub coefficients_in_doubles: f64,
    /// The largest error from the normal equations in doubles.
    #[column(digits = 1, floor = 1e-1)]
    pub normal_equations: f64,
}

/// The Chebyshev points of the second kind in (−1, 1)^d, with the boundary.
fn chebyshev(dim: usize, side: usize) -> Vec<Point> {
    let line = rflab_core::chebyshev::extrema(side - 1).collect_vec();
    iproduct!(&line, if dim == 1 { &[0.0][..] } else { &line }).map(|(&x, &y)| [x, y, 0.0]).collect()
}

fn is_interior(x: &Point) -> bool {
    x.iter().all(|x| x.abs() < 1.0)
}

impl<'a> Case<'a> {
    pub fn new(
        &Setting { activation, dim, band, points_per_side, ref columns }: &'a Setting,
    ) -> Result<Self> {
        ensure!((1..=2).contains(&dim), "`dim` must be 1 or 2");
        ensure!(
            columns.len() >= 2 && columns.is_sorted_by(|a, b| a < b),
            "`columns` needs two or more sizes, ascending"
        );
        ensure!(points_per_side.pow(dim as u32) <= 4000, "`points_per_side` may give 4000 points at most");
        let points = chebyshev(dim, points_per_side);
        ensure!(
            points.len() >= 2 * columns[columns.len() - 1],
            "`points_per_side` must give two points for each column"
        );
        let mut collocation = Collocation::new(&model_problem(dim)?);
        for x in &points {
            if is_interior(x) { collocation.push_interior(*x)? } else { collocation.push_boundary(*x)? }
        }
        let family = Family { activation, dim, frequencies: Frequencies::Uniform, band };
        let probes = chebyshev(dim, if dim == 1 { 101 } else { 15 });
        Ok(Self {
            family,
            points: points.len(),
            sizes: columns,
            grids: Grids { points, collocation, probes },
        })
    }

    fn target(&self, solution: Solution, bits: usize) -> Target {
        let at = |x: &Point| solution.at(&(Big::new(x[0], bits) + x[1] / 2.0));
        let squared_gradient = if self.family.dim == 1 { 1.0 } else { 1.25 };
        let datum = |x: &Point| {
            let [value, bend] = at(x);
            if is_interior(x) { value - bend * squared_gradient } else { value }
        };
        let Grids { points, probes, .. } = &self.grids;
        Target {
            data: points.iter().map(datum).collect(),
            values: probes.iter().map(|x| at(x)[0].clone()).collect(),
        }
    }

    pub fn solve(&self, stream: &mut Stream) -> Result<Vec<Solved>> {
        let Grids { collocation, probes, .. } = &self.grids;
        let condition = |&columns: &usize| {
            let features = self.family.features(columns, &mut stream.clone())?;
            let values = FeatureMatrix::new(collocation, &features).singular_values(4, Threads::One)?.values;
            anyhow::Ok(values[0] / values[columns - 1])
        };
        let conditions: Vec<Wide> = self.sizes.iter().map(condition).try_collect()?;
        let range = conditions[conditions.len() - 1].ln() / LN_2;
        ensure!(range < MOST_BITS as f64, "a condition number is past 2^{MOST_BITS}: use fewer `columns`");
        let precision = Precision::bits(range as usize + SPARE_BITS);

        let features = self.family.features(self.sizes[self.sizes.len() - 1], stream)?;
        let matrix = FeatureMatrix::new(collocation, &features);
        let solve = |precision: Precision| {
            let targets = Solution::ALL.map(|solution| self.target(solution, precision.get() + 8));
            matrix.least_squares(&targets, probes, self.sizes, precision).map(|exact| (targets, exact))
        };
        let (targets, exact) = match solve(precision) {
            Err(Unsolved::Precision(bits)) => solve(Precision::bits(2 * bits))?,
            solved => solved?,
        };

        let at_probes = Collocation::values_at(&model_problem(self.family.dim)?.domain, probes);
        let (entries, values) = (matrix.in_doubles(), FeatureMatrix::new(&at_probes, &features).in_doubles());
        let data = Mat::from_fn(entries.nrows(), targets.len(), |i, k| targets[k].data[i].to_f64());
        let truth = Mat::from_fn(probes.len(), targets.len(), |i, k| targets[k].values[i].to_f64());
        let mut rows = Vec::new();
        for ((&columns, condition), exact) in self.sizes.iter().zip(conditions).zip(exact) {
            let a = entries.subcols(0, columns);
            let errors = |a: Mat<f64>, b: Mat<f64>| {
                let alpha = least_squares(a, b.as_ref(), CUT_OFF, Threads::One)?;
                anyhow::Ok(product(values.subcols(0, columns), alpha.as_ref(), Threads::One) - &truth)
                    .map(|errors| (errors, alpha))
            };
            let (stable, alpha) = errors(a.to_owned(), data.clone())?;
            let (squared, _) =
                errors(gram(a, Threads::One), product(a.transpose(), data.as_ref(), Threads::One))?;
            rows.extend(exact.iter().enumerate().map(|(k, exact)| Solved {
                columns,
                condition,
                solution: Solution::ALL[k],
                error: exact.error,
                coefficients: exact.coefficients,
                in_doubles: stable.col(k).norm_max(),
                coefficients_in_doubles: alpha.col(k).norm_l2(),
                normal_equations: squared.col(k).norm_max(),
            }));
        }
        Ok(rows)
    }
}
