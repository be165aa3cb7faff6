//! A wide Gaussian kernel on a rectangle, with small eigenvalues right relative to themselves.
//!
//! The kernel is a product, and along each side pivoted Cholesky in many bits gives Σ dₖ Xₖ(x) Xₖ(y) with
//! polynomials Xₖ of moderate size. All the smallness is then in the dₖ, and doubles suffice for the rest.

use rflab_core::dense::{Mat, apply, product};
use rflab_core::precise::{Big, graded_singular_values};
use rflab_core::quadrature::Rule;
use rflab_core::{Threads, Wide};

use super::Moments;
use crate::mercer::polynomials::legendre;
use crate::mercer::{Confirmed, confirmed};

/// The elimination ends at this fraction of the last pivot that was asked for.
const TAIL: f64 = 1e-15;
/// The rounding error of an entry of the Gram matrix, relative to its diagonal.
const ENTRY_ERROR: f64 = 1e-15;

/// The dₖ, and the Legendre coefficients of the Xₖ, for the kernel's interpolant at `degree` Gauss points.
fn factor(width: f64, degree: usize) -> (Vec<Wide>, Mat<f64>) {
    // The pivots fall like (width/4)^2k / k!.
    let bits = 128 + degree * (2.0 * (4.0 / width).log2() + (degree as f64).log2() + 1.0) as usize;
    let rule = Rule::gauss(degree).on(0.0, 1.0);
    let entry = |i: usize, j: usize| {
        (-((Big::new(rule.nodes[i], bits) - rule.nodes[j]) * width).powi(2).scaled(-1)).exp()
    };
    let mut lower: Vec<Vec<Big>> = (0..degree).map(|i| (0..=i).map(|j| entry(i, j)).collect()).collect();
    let (mut rest, mut pivots, mut values) =
        ((0..degree).collect::<Vec<_>>(), Vec::new(), Mat::zeros(degree, degree));
    for k in 0..degree {
        rest.sort_by(|&a, &b| lower[a][a].to_wide().total_cmp(&lower[b][b].to_wide()));
        let chosen = rest[rest.len() - 1];
        let column: Vec<Big> = (0..degree).map(|i| lower[i.max(chosen)][i.min(chosen)].clone()).collect();
        for &i in &rest {
            let multiplier = &column[i] / &column[chosen];
            values[(i, k)] = rule.weights[i] * multiplier.to_f64();
            rest.iter()
                .filter(|&&j| j <= i)
                .for_each(|&j| lower[i][j] = &lower[i][j] - &multiplier * &column[j]);
        }
        pivots.push(column[chosen].to_wide());
        rest.pop();
    }
    (pivots, product(legendre(&rule.nodes, degree).transpose(), values.as_ref(), Threads::One))
}

/// The eigenvalues of √d A √d, where A is the Gram matrix of the products of the Xₖ, by pivoted Cholesky.
pub fn eigenvalues(
    moments: &Moments,
    widths: [f64; 2],
    degree: usize,
    count: usize,
    threads: Threads,
) -> Vec<Confirmed> {
    let first = factor(widths[0], degree);
    let second = if widths[1] == widths[0] { first.clone() } else { factor(widths[1], degree) };
    let (gram, size) = (moments.gram([first.1.as_ref(), second.1.as_ref()], threads), degree * degree);
    let scales: Vec<Wide> = (0..size).map(|i| first.0[i % degree] * second.0[i / degree]).collect();

    let mut diagonal: Vec<f64> = (0..size).map(|i| gram[(i, i)]).collect();
    let (mut rest, mut lower) = ((0..size).collect::<Vec<_>>(), Mat::<f64>::zeros(size, size));
    let (mut columns, mut pivots, mut cancellations) = (Vec::new(), Vec::<Wide>::new(), Vec::new());
    // A diagonal entry counts as at least its rounding error, so that one which has cancelled is noticed.
    let known = |diagonal: &[f64], i: usize| diagonal[i].max(ENTRY_ERROR * gram[(i, i)].abs());
    while let Some(place) = (0..rest.len()).max_by(|&a, &b| {
        (scales[rest[a]] * known(&diagonal, rest[a]))
            .total_cmp(&(scales[rest[b]] * known(&diagonal, rest[b])))
    }) {
        let (chosen, done) = (rest[place], pivots.len());
        let own = known(&diagonal, chosen);
        if own > diagonal[chosen]
            || pivots.get(count - 1).is_some_and(|&last| scales[chosen] * own < last * TAIL)
        {
            rest = vec![chosen];
            break;
        }
        let row: Vec<f64> = lower.row(chosen).iter().take(done).copied().collect();
        let (earlier, mut column) = (apply(lower.subcols(0, done), &row), vec![0.0; size]);
        for &i in &rest {
            let entry = (gram[(i, chosen)] - earlier[i]) / own.sqrt();
            lower[(i, done)] = entry;
            diagonal[i] -= entry * entry;
            column[i] = ((scales[i] / scales[chosen]).sqrt() * (entry / own.sqrt())).to_f64();
        }
        rest.swap_remove(place);
        columns.push(column);
        pivots.push(scales[chosen] * own);
        cancellations.push(gram[(chosen, chosen)] / own);
    }
    // The pivots that are left fall fast, so their sum is a few times the first of them.
    let left_out: Wide = rest.iter().map(|&i| scales[i] * (10.0 * known(&diagonal, i))).sum();
    let mut values = graded_singular_values(columns.clone(), &pivots, &columns, threads);
    values.resize(count, Wide::ZERO);
    let error = |i: usize| {
        let cancellation = cancellations.iter().take(i + 1).fold(1.0, |most: f64, &each| most.max(each));
        ENTRY_ERROR * cancellation + (left_out / values[i]).to_f64()
    };
    (0..count).map(|i| confirmed(values[i], error(i))).collect()
}
