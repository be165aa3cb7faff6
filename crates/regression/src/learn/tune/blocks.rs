//! Neighbourhoods: small exact fits that stand in for the fit of all rows.
//!
//! The observations are cut in two along their widest axis until each part is small. Unlike a
//! random subsample, such a block keeps the spacing of the data, and so shows short scales.

use rflab_core::Threads;

use crate::learn::Error;
use crate::learn::exact::Exact;
use crate::learn::kernel::Kernel;
use crate::learn::sample::Sample;

/// The most observations in a block that gives leave-one-out errors.
const VALIDATED_BLOCK: usize = 512;

/// The mean square distance along each axis between two observations, over the length.
pub fn widths(sample: &Sample, kernel: &Kernel, part: &[usize]) -> Vec<f64> {
    // The order is random, so some hundreds of successive pairs are a fair sample.
    let pairs = part.windows(2).take(500);
    let width = |place: usize| {
        let (x, axis) = (sample.points.col_as_slice(place), kernel.axes[place]);
        pairs.clone().map(|pair| axis.step(x[pair[0]], x[pair[1]]).powi(2)).sum::<f64>()
            / pairs.len().max(1) as f64
    };
    (0..kernel.axes.len()).map(width).collect()
}

/// As few parts of at most `most` observations as there can be, all of about one size.
pub fn partition(sample: &Sample, kernel: &Kernel, most: usize) -> Vec<Vec<usize>> {
    let (mut parts, mut pending) = (Vec::new(), vec![(0..sample.len()).collect::<Vec<_>>()]);
    while let Some(part) = pending.pop() {
        let count = part.len().div_ceil(most);
        if count <= 1 {
            parts.push(part);
            continue;
        }
        let widths = widths(sample, kernel, &part);
        let widest = (0..widths.len()).max_by(|&a, &b| widths[a].total_cmp(&widths[b])).unwrap_or(0);
        let x = sample.points.col_as_slice(widest);
        let order = |a: &usize, b: &usize| x[*a].total_cmp(&x[*b]).then(a.cmp(b));
        // Plain halving would make the blocks half as large, and eight times as cheap, at one more row.
        let cut = *part.clone().select_nth_unstable_by(part.len() * (count / 2) / count, order).1;
        let (low, high) = part.iter().partition(|i| order(i, &cut).is_lt());
        pending.extend([high, low]);
    }
    parts
}

/// Each observation's leave-one-out error within its block, in time proportional to their number.
pub fn local_errors(
    sample: &Sample,
    kernel: &Kernel,
    ridge: f64,
    threads: Threads,
) -> Result<Vec<f64>, Error> {
    let parts = partition(sample, kernel, VALIDATED_BLOCK);
    let found = threads.map(parts.len(), |part| {
        let block = sample.select(&parts[part]);
        Ok(Exact::new(&block, kernel, ridge, Threads::One)?.leave_one_out(Threads::One).errors)
    });
    let mut errors = vec![0.0; sample.len()];
    for (part, found) in parts.iter().zip(found) {
        part.iter().zip(found?).for_each(|(&i, error)| errors[i] = error);
    }
    Ok(errors)
}
