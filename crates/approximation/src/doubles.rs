//! The fit that doubles allow, by a truncated singular value decomposition.

use rflab_core::dense::{Mat, PivotedQr, Svd, apply};
use rflab_core::{Threads, Wide};
use rflab_formula::Point;

use crate::columns::Group;
use crate::norms::{Jet, Problem};
use crate::refinement::{Fit, check_memory};
use crate::{Result, check_time};

/// Singular values under this share of the largest are dropped: rounding leaves them two digits at most.
const CUT_OFF: f64 = 1e-14;
/// The points at which features are evaluated at a time.
const CHUNK: usize = 256;

pub(crate) fn fit(problem: &Problem) -> Result<Fit> {
    let (rows, Problem { target, groups, signs, .. }) = (problem.rows(), problem);
    let mut factors = Vec::new();
    for group in *groups {
        check_memory(rows.len(), group.columns.len(), size_of::<f64>())?;
        let mut matrix = Mat::zeros(rows.len(), group.columns.len());
        let mut data = Mat::zeros(rows.len(), 1);
        for (start, rows) in (0..).step_by(CHUNK).zip(rows.chunks(CHUNK)) {
            let points: Vec<Point> = rows.iter().map(|row| row.0).collect();
            let values = &derivatives(group, &points, target.dim(), 1)[0];
            for (i, &(x, root)) in rows.iter().enumerate() {
                (0..values.ncols()).for_each(|j| matrix[(start + i, j)] = root * values[(i, j)]);
                for &sign in *signs {
                    let x = x.map(|x| sign * x);
                    let value = Some(target.formulas[0].at(x)).filter(|value| value.is_finite());
                    let share = root * group.reflection(sign)[0] / signs.len() as f64;
                    data[(start + i, 0)] += share * value.ok_or_else(|| target.not_finite(x))?;
                }
            }
        }
        check_time()?;
        let qr = PivotedQr::new(matrix, Threads::All)?;
        qr.apply_q_transposed(data.as_mut());
        factors.push((Svd::new(qr.r_in_original_order().as_ref())?, data));
    }

    let largest = factors.iter().map(|(svd, _)| svd.values[0]).fold(0.0, f64::max);
    let (mut coefficients, mut rank, mut least, mut square) = (Vec::new(), 0, largest, Wide::ZERO);
    for (group, (Svd { left, values, right }, data)) in groups.iter().zip(&factors) {
        let kept = values.partition_point(|&value| value > CUT_OFF * largest);
        let along = apply(left.transpose(), &data.col_as_slice(0)[..left.nrows()]);
        let scaled: Vec<f64> =
            along.iter().zip(&values[..kept]).map(|(along, value)| along / value).collect();
        let own = apply(right.subcols(0, kept), &scaled);
        square = square
            + own.iter().zip(&group.columns).map(|(&c, of)| Wide::from(c) * c / of.copies).sum::<Wide>();
        (rank, least) = (rank + kept, values[..kept].iter().copied().fold(least, f64::min));
        coefficients.push(own);
    }

    let errors = |points: &[Point], signs: &[f64]| {
        let of_chunk = |index: usize| {
            let points = &points[index * CHUNK..points.len().min((index + 1) * CHUNK)];
            errors(problem, &coefficients, points, signs)
        };
        Threads::All.map(points.len().div_ceil(CHUNK), of_chunk).concat()
    };
    Ok(Fit {
        norms: problem.norms(errors)?,
        coefficient_norm: square.sqrt(),
        condition: (largest / least).into(),
        rank,
        noise: square.sqrt() * (4.0 * f64::EPSILON * largest * problem.volume().sqrt()),
    })
}

fn errors(problem: &Problem, coefficients: &[Vec<f64>], points: &[Point], signs: &[f64]) -> Vec<Jet> {
    let (formulas, dim) = (&problem.target.formulas, problem.target.dim());
    let sums = |(group, own): (&Group, &Vec<f64>)| {
        derivatives(group, points, dim, 1 + dim).iter().map(|matrix| apply(matrix.as_ref(), own)).collect()
    };
    let sums: Vec<Vec<Vec<f64>>> = problem.groups.iter().zip(coefficients).map(sums).collect();
    let error = |i: usize, sign: f64, order: usize| {
        let parts =
            problem.groups.iter().zip(&sums).map(|(of, sums)| of.reflection(sign)[order] * sums[order][i]);
        formulas
            .get(order)
            .map_or(0.0, |formula| formula.at(points[i].map(|x| sign * x)) - parts.sum::<f64>())
    };
    let cases = (0..points.len()).flat_map(|i| signs.iter().map(move |&sign| (i, sign)));
    cases.map(|(i, sign)| std::array::from_fn(|order| error(i, sign, order).into())).collect()
}

/// The first `count` of the columns' values and their derivatives along each axis.
fn derivatives(group: &Group, points: &[Point], dim: usize, count: usize) -> Vec<Mat<f64>> {
    let (features, first) = group.features(dim);
    let jet = features.at(Mat::from_fn(points.len(), dim, |i, axis| points[i][axis]).as_ref());
    let matrix = |order: usize| jet.derivative(order.checked_sub(1).as_slice());
    (0..count).map(|order| matrix(order).subcols(first, group.columns.len()).to_owned()).collect()
}
