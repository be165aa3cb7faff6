//! Detail that a fit has taken for noise.
//!
//! Among many columns, a short scale in one or two hides from a scan of all lengths together. But rows
//! that are neighbours in those columns then have like errors.

use super::search::Found;
use super::space::Space;
use crate::learn::sample::Sample;

/// Neighbours' errors are alike if their correlation is this many standard errors.
const CORRELATED: f64 = 4.0;
/// Pairs are formed of this many axes at most: those with the shortest lengths.
const PAIRED: usize = 16;

/// The group, or the two, in which neighbours' errors are most correlated, if that is significant.
pub fn short_scale(sample: &Sample, space: &Space, found: &Found) -> Option<Vec<usize>> {
    let (size, values) = (sample.len(), |place: usize| sample.points.col_as_slice(place));
    let errors: Vec<f64> = found.errors.iter().map(|error| error / sample.unit).collect();
    let variance: f64 = errors.iter().map(|error| error * error).sum();
    // Rows that tie in x are neighbours by chance.
    let correlation = |order: &[usize], x: &[f64]| {
        let untied = order.windows(2).filter(|pair| x[pair[0]] != x[pair[1]]);
        untied.map(|pair| errors[pair[0]] * errors[pair[1]]).sum::<f64>() / variance
    };
    let sorted = |(place, group): (usize, usize)| {
        let (x, mut order): (_, Vec<usize>) = (values(place), (0..size).collect());
        order.sort_by(|&a, &b| x[a].total_cmp(&x[b]));
        (group, x, order)
    };
    let mut axes: Vec<_> = space.varying_axes().map(sorted).collect();
    axes.sort_by(|a, b| found.choice.parameters[b.0].total_cmp(&found.choice.parameters[a.0]));

    let mut candidates = Vec::new();
    for (rank, (group, x, order)) in axes.iter().enumerate() {
        candidates.push((correlation(order, x), vec![*group]));
        // In the plane, neighbours follow each other along one axis within √n strips of the other.
        let mut strips = vec![0; size];
        order.iter().enumerate().for_each(|(place, &i)| strips[i] = place / size.isqrt());
        for (other, y, order) in axes.iter().take(PAIRED).skip(rank + 1).filter(|other| other.0 != *group) {
            let mut order = order.clone();
            order.sort_by_key(|&i| strips[i]);
            candidates.push((correlation(&order, y), vec![*group, *other]));
        }
    }
    let (largest, groups) = candidates.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
    (largest > CORRELATED / (size as f64).sqrt()).then_some(groups)
}
