//! The little complex arithmetic that the kernels' moments need.

use rflab_core::precise::Big;

#[derive(Clone)]
pub struct Complex {
    pub re: Big,
    pub im: Big,
}

impl Complex {
    pub fn real(re: Big) -> Self {
        Self { im: Big::new(0.0, re.bits()), re }
    }

    /// e^(i · angle).
    pub fn turn(angle: &Big) -> Self {
        Self { re: angle.cos(), im: angle.sin() }
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self { re: &self.re + &other.re, im: &self.im + &other.im }
    }

    pub fn times(&self, other: &Self) -> Self {
        Self { re: self.real_product(other), im: &self.re * &other.im + &self.im * &other.re }
    }

    /// The real part of the product.
    pub fn real_product(&self, other: &Self) -> Big {
        &self.re * &other.re - &self.im * &other.im
    }

    pub fn scaled(&self, factor: &Big) -> Self {
        Self { re: &self.re * factor, im: &self.im * factor }
    }

    pub fn recip(&self) -> Self {
        let square = self.squared_modulus();
        Self { re: &self.re / &square, im: -(&self.im / &square) }
    }

    pub fn exp(&self) -> Self {
        Self::turn(&self.im).scaled(&self.re.exp())
    }

    /// The principal logarithm. Each correction of the angle triples its digits.
    pub fn ln(&self) -> Self {
        let modulus = self.squared_modulus().sqrt();
        let (cos, sin) = (&self.re / &modulus, &self.im / &modulus);
        let (mut angle, mut bits) = (Big::new(sin.to_f64().atan2(cos.to_f64()), modulus.bits()), 50);
        while bits < modulus.bits() {
            let turn = Self::turn(&angle);
            (angle, bits) = (angle + &sin * turn.re - &cos * turn.im, 3 * bits);
        }
        Self { re: modulus.ln(), im: angle }
    }

    fn squared_modulus(&self) -> Big {
        &self.re * &self.re + &self.im * &self.im
    }
}
