//! The discrete Fourier transform, of any length.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use rustfft::FftPlanner;

/// A complex double.
pub type Complex = rustfft::num_complex::Complex<f64>;

thread_local! {
    /// Keeps the twiddle factors of the lengths that this thread has used.
    static PLANS: RefCell<HashMap<usize, Fft>> = RefCell::default();
}

/// The transforms of one length n. Neither divides by n.
///
/// Each takes a slice whose length is a multiple of n, and transforms every run of n values.
#[derive(Clone)]
pub struct Fft {
    forward: Arc<dyn rustfft::Fft<f64>>,
    inverse: Arc<dyn rustfft::Fft<f64>>,
}

impl Fft {
    /// Plans the transforms. Lengths whose prime factors are 2 and 3 are the fastest.
    pub fn new(length: usize) -> Self {
        // A planner builds on its earlier plans, so a shared one would make the bits depend on them.
        let plan = || {
            let mut planner = FftPlanner::new();
            Self { forward: planner.plan_fft_forward(length), inverse: planner.plan_fft_inverse(length) }
        };
        PLANS.with_borrow_mut(|plans| plans.entry(length).or_insert_with(plan).clone())
    }

    /// Replaces x by Xₖ = Σⱼ xⱼ exp(−2πi jk/n).
    pub fn forward(&self, values: &mut [Complex]) {
        self.forward.process(values);
    }

    /// Replaces X by xⱼ = Σₖ Xₖ exp(2πi jk/n).
    pub fn inverse(&self, values: &mut [Complex]) {
        self.inverse.process(values);
    }
}
