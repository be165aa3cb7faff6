//! First guesses for the stages of a nonlinear step.
//!
//! A stage is first guessed from the slope of the one before it. By how much that guess misses changes slowly from step
//! to step, so it is extrapolated by backward differences. Most stages then need one correction, and not four.

use rflab_core::simd::{add_multiple, dot};

/// The most differences. Further ones are mostly the noise of the iteration.
const MOST_DIFFERENCES: usize = 5;
/// A difference is used only if its norm is under this fraction of the one before, as in an asymptotic series.
const FALL: f64 = 0.7;

/// For one stage, the last miss and its backward differences over equal steps.
#[derive(Default)]
pub struct Misses(Vec<Vec<f64>>);

impl Misses {
    /// A guess, plus the miss that is expected of it.
    pub fn improved(&self, guess: &[f64]) -> Vec<f64> {
        let (mut improved, mut last) = (guess.to_vec(), f64::INFINITY);
        for difference in &self.0 {
            let size = dot(difference, difference).sqrt();
            if size.is_nan() || size > FALL * last {
                break;
            }
            add_multiple(&mut improved, 1.0, difference);
            last = size;
        }
        improved
    }

    /// Takes in how far the result lies from the plain guess.
    pub fn note(&mut self, mut guess: Vec<f64>, result: &[f64]) {
        guess.iter_mut().zip(result).for_each(|(own, result)| *own = result - *own);
        let mut newest = guess;
        for difference in &mut self.0 {
            std::mem::swap(difference, &mut newest);
            newest.iter_mut().zip(&*difference).for_each(|(old, new)| *old = new - *old);
        }
        if self.0.len() < MOST_DIFFERENCES {
            self.0.push(newest);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_smooth_miss_is_extrapolated_and_an_alternating_one_is_not() {
        let (mut smooth, mut rough) = (Misses::default(), Misses::default());
        for step in 0..8 {
            smooth.note(vec![1.0], &[1.0 + (0.1 * f64::from(step)).exp()]);
            rough.note(vec![0.0], &[(-1f64).powi(step)]);
        }
        assert!((smooth.improved(&[0.0])[0] - 0.8f64.exp()).abs() < 1e-4);
        assert!(rough.improved(&[0.0])[0].abs() <= 1.0);
    }
}
