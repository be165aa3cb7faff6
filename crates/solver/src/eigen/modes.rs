//! From shifted eigenvalues to those of the problem, each with what its error is measured against.

use rflab_core::fourier::Complex;

use crate::equation::Equation;
use crate::norms::relative;
use crate::refine::Target;

#[derive(Clone, Copy, Debug)]
pub struct Mode {
    pub value: f64,
    /// The modulus of the imaginary part.
    pub imaginary: f64,
    pub error: f64,
    /// What the error is divided by.
    pub unit: f64,
}

/// `shifted` has the shifted eigenvalues with their relative errors. The first `count` are wanted.
pub fn modes(
    equation: &Equation,
    target: Target,
    count: usize,
    shifted: impl Iterator<Item = (Complex, f64)>,
) -> Vec<Mode> {
    let (shift, top) = (equation.shift, target.highest_eigenvalue);
    // Each separate part of an insulated domain has the eigenvalue zero. Any other zero has to show itself.
    let parts = if equation.dim() == 1 { equation.domain.parts().len() } else { 1 };
    let known_zeros = if equation.is_pure_neumann() { parts } else { 0 };
    let mode = |(k, (shifted, error)): (usize, (Complex, f64))| {
        let (value, imaginary) = (shifted.re - shift, shifted.im.abs());
        let error = relative(shifted.norm() * error + f64::EPSILON * shift.abs(), 1.0);
        if value.abs() <= error && (k < known_zeros || error < 1e-10 * top) {
            Mode { value: 0.0, imaginary, error: error + value.abs(), unit: 0.0 }
        } else {
            Mode { value, imaginary, error, unit: value.abs() }
        }
    };
    let mut modes: Vec<_> = shifted.enumerate().map(mode).collect();
    let first = modes.iter().map(|mode| mode.unit).find(|unit| *unit != 0.0).unwrap_or(top);
    modes.iter_mut().filter(|mode| mode.unit == 0.0).for_each(|mode| mode.unit = first);

    // A mode beyond the last need only be sharp enough to stay beyond it.
    let last = modes[count - 1].value;
    for mode in &mut modes[count..] {
        let margin = (0.5 * (mode.value - last).abs()).min(0.1 * top).max(mode.imaginary);
        mode.unit = mode.unit.max(margin / target.tolerance);
    }
    modes
}
