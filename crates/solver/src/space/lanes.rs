//! A complex number for each of a few rows, for vector instructions.

use rflab_core::fourier::Complex;

/// The rows that are filled together. With more, the few rows of an interface are mostly padding.
pub const LANES: usize = 32;

/// Complex numbers with their parts side by side. The compiler vectorises over them only because their number is fixed,
/// and they lie on the stack, where nothing can overlap them.
#[derive(Clone, Copy)]
pub struct Lanes(pub [f64; LANES], pub [f64; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn of(value: impl Fn(usize) -> Complex) -> Self {
        let mut lanes = Self([0.0; LANES], [0.0; LANES]);
        for i in 0..LANES {
            lanes.set(i, value(i));
        }
        lanes
    }

    #[inline(always)]
    pub fn set(&mut self, i: usize, value: Complex) {
        (self.0[i], self.1[i]) = (value.re, value.im);
    }

    #[inline(always)]
    pub fn at(&self, i: usize) -> Complex {
        Complex::new(self.0[i], self.1[i])
    }
}
