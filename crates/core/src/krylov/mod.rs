//! Extreme eigenvalues, linear systems and least squares of operators that are known only by their action.

mod arnoldi;
mod conjugate_gradients;

pub use arnoldi::{Arnoldi, Request, Ritz};
pub use conjugate_gradients::conjugate_gradients;

use crate::dense::{Eigen, Error, Mat};
use crate::gram_schmidt::{normalise, orthogonalise};
use crate::random::Stream;
use crate::simd;

/// Called with (x, y), it overwrites y with A x.
pub type Operator<'a> = &'a mut dyn FnMut(&[f64], &mut [f64]);

/// An eigenvalue, with its vector.
#[derive(Clone, Debug)]
pub struct Pair {
    /// The value.
    pub value: f64,
    /// The eigenvector, of length 1.
    pub vector: Vec<f64>,
}

/// The largest eigenvalue of a symmetric A, with a residual under `tolerance` · ‖A‖.
///
/// The value's error is at most the residual, and about its square over the gap to the next value.
///
/// # Panics
/// If the size is zero.
pub fn largest_eigenvalue(size: usize, a: Operator, tolerance: f64) -> Result<Pair, Error> {
    lanczos(size, a, tolerance, [End::Largest]).map(|[pair]| pair)
}

/// The smallest and the largest eigenvalue of a symmetric A, as by [`largest_eigenvalue`].
///
/// # Panics
/// If the size is zero.
pub fn extreme_eigenvalues(size: usize, a: Operator, tolerance: f64) -> Result<[Pair; 2], Error> {
    lanczos(size, a, tolerance, [End::Smallest, End::Largest])
}

#[derive(Clone, Copy)]
enum End {
    Smallest,
    Largest,
}

/// Lanczos's method with full reorthogonalisation, from a fixed random start.
fn lanczos<const N: usize>(
    size: usize,
    a: Operator,
    tolerance: f64,
    ends: [End; N],
) -> Result<[Pair; N], Error> {
    assert!(size > 0, "an operator on no dimensions has no eigenvalue");
    let mut stream = Stream::new(0, &["lanczos"]);
    let mut next: Vec<f64> = (0..size).map(|_| stream.normal()).collect();
    normalise(&mut next);
    let (mut basis, mut diagonal, mut beside) = (Vec::new(), Vec::new(), Vec::new());
    let (mut next_test, mut largest_entry) = (4, 0f64);
    loop {
        let mut image = vec![0.0; size];
        a(&next, &mut image);
        basis.push(next);
        let steps = basis.len();
        // The recurrence first; one pass over the whole basis then removes only rounding errors.
        let mut along_last = [0.0; 2];
        orthogonalise(&mut image, &basis[steps.saturating_sub(2)..], |part| along_last[0] = part);
        orthogonalise(&mut image, &basis, |part| along_last[1] = part);
        diagonal.push(along_last[0] + along_last[1]);
        let rest = normalise(&mut image);
        largest_entry = largest_entry.max(diagonal[steps - 1].abs()).max(rest);
        let exhausted = steps == size || rest <= 8.0 * f64::EPSILON * largest_entry;
        if exhausted || steps == next_test {
            let unit = largest_entry.max(f64::MIN_POSITIVE);
            let entry = |i: usize, j: usize| match i.wrapping_sub(j) {
                0 => diagonal[j] / unit,
                1 => beside[j] / unit,
                _ => 0.0,
            };
            let Eigen { values, vectors } = Eigen::new(Mat::from_fn(steps, steps, entry).as_ref())?;
            let allowed = tolerance * unit * values[0].abs().max(values[steps - 1].abs());
            let places = ends.map(|end| if matches!(end, End::Largest) { 0 } else { steps - 1 });
            if exhausted || places.iter().all(|&k| rest * vectors[(steps - 1, k)].abs() <= allowed) {
                return Ok(places.map(|k| {
                    let mut vector = vec![0.0; size];
                    for (direction, &coefficient) in basis.iter().zip(vectors.col_as_slice(k)) {
                        add_multiple(&mut vector, coefficient, direction);
                    }
                    Pair { value: unit * values[k], vector }
                }));
            }
            next_test += 2 + steps / 6;
        }
        beside.push(rest);
        next = image;
    }
}

/// When an iteration stops.
#[derive(Clone, Copy, Debug)]
pub struct Stop {
    /// For [`lsqr`] and r = b − A x, when ‖r‖ ≤ tolerance · ‖b‖ or ‖Aᵀr‖ ≤ tolerance · ‖A‖ ‖r‖. The longest column
    /// of the bidiagonal matrix stands for ‖A‖.
    pub tolerance: f64,
    /// After this many steps.
    pub most_steps: usize,
}

/// Where [`lsqr`] stopped.
#[derive(Clone, Debug)]
pub struct Iterate {
    /// The last x.
    pub solution: Vec<f64>,
    /// The number of steps, each with one product by A and one by Aᵀ.
    pub iterations: usize,
    /// Whether the tolerance was met.
    pub converged: bool,
}

/// Minimises ‖A x − b‖ by the method LSQR of Paige and Saunders, from x = 0.
///
/// `watch` is shown the number and the x of each step.
pub fn lsqr(
    columns: usize,
    a: Operator,
    transposed: Operator,
    b: &[f64],
    Stop { tolerance, most_steps }: Stop,
    watch: &mut dyn FnMut(usize, &[f64]),
) -> Iterate {
    let (mut u, mut v) = (b.to_vec(), vec![0.0; columns]);
    let b_norm = normalise(&mut u);
    transposed(&u, &mut v);
    let mut alpha = normalise(&mut v);
    let (mut new_u, mut new_v, mut direction) = (u.clone(), v.clone(), v.clone());
    let (mut residual, mut pivot, mut a_norm) = (b_norm, alpha, 0f64);
    let mut state = Iterate { solution: vec![0.0; columns], iterations: 0, converged: alpha == 0.0 };
    while !state.converged && state.iterations < most_steps && residual.is_finite() {
        a(&v, &mut new_u);
        add_multiple(&mut new_u, -alpha, &u);
        let beta = normalise(&mut new_u);
        a_norm = a_norm.max(alpha.hypot(beta));
        transposed(&new_u, &mut new_v);
        add_multiple(&mut new_v, -beta, &v);
        alpha = normalise(&mut new_v);
        std::mem::swap(&mut u, &mut new_u);
        std::mem::swap(&mut v, &mut new_v);
        // A rotation takes beta out of the bidiagonal matrix.
        let length = pivot.hypot(beta);
        let (cosine, sine) = (pivot / length, beta / length);
        add_multiple(&mut state.solution, cosine * residual / length, &direction);
        let carried = sine * alpha / length;
        direction.iter_mut().zip(&v).for_each(|(entry, v)| *entry = v - carried * *entry);
        (residual, pivot) = (sine * residual, -cosine * alpha);
        state.iterations += 1;
        watch(state.iterations, &state.solution);
        state.converged = residual <= tolerance * b_norm || pivot.abs() <= tolerance * a_norm;
    }
    state
}

/// [`simd::add_multiple`], vectorised.
fn add_multiple(y: &mut [f64], factor: f64, x: &[f64]) {
    simd::vectorised(
        #[inline(always)]
        || simd::add_multiple(y, factor, x),
    );
}
