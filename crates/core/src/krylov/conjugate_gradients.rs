//! The method of conjugate gradients, with a diagonal preconditioner.

use super::Stop;
use crate::dense::Error;
use crate::fourier::Complex;

/// Solves A x = b for a positive definite Hermitian A that is near the given diagonal.
///
/// It stops when the residual has fallen by the tolerance, in the norm of that diagonal's inverse.
pub fn conjugate_gradients(
    a: impl Fn(&[Complex]) -> Vec<Complex>,
    diagonal: &[f64],
    b: &[Complex],
    Stop { tolerance, most_steps }: Stop,
) -> Result<Vec<Complex>, Error> {
    let inner = |x: &[Complex], y: &[Complex]| x.iter().zip(y).map(|(x, y)| (x.conj() * y).re).sum::<f64>();
    let precondition = |r: &[Complex]| r.iter().zip(diagonal).map(|(r, d)| r / d).collect::<Vec<_>>();
    let (mut solution, mut residual, mut direction) =
        (vec![Complex::ZERO; b.len()], b.to_vec(), precondition(b));
    let mut size = inner(&residual, &direction);
    let goal = tolerance * tolerance * size;
    for _ in 0..most_steps {
        if size <= goal {
            return Ok(solution);
        }
        let image = a(&direction);
        let step = size / inner(&direction, &image);
        solution.iter_mut().zip(&direction).for_each(|(x, d)| *x += d * step);
        residual.iter_mut().zip(&image).for_each(|(r, image)| *r -= image * step);
        let next = precondition(&residual);
        let before = std::mem::replace(&mut size, inner(&residual, &next));
        direction.iter_mut().zip(next).for_each(|(d, next)| *d = next + *d * (size / before));
    }
    Err(Error::NoConvergence)
}
