//! The windows that RFM multiplies features by, to give them a Fourier transform (Lemmas E.1 and E.2).

use std::f64::consts::{FRAC_PI_2, PI};
use std::fmt;

use rflab_core::fourier::Complex;
use rflab_core::quadrature::Rule;
use rflab_core::statistics::largest;
use serde::Serialize;

/// Derivatives of orders 0 to 3 at a point.
type Jet = [f64; 4];
const BINOMIAL: [[f64; 4]; 4] = [[1., 0., 0., 0.], [1., 1., 0., 0.], [1., 2., 1., 0.], [1., 3., 3., 1.]];

fn leibniz(f: Jet, g: Jet) -> Jet {
    std::array::from_fn(|n| (0..=n).map(|i| BINOMIAL[n][i] * f[i] * g[n - i]).sum())
}

/// One factor of a window on (−1, 1)^d.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Window {
    /// sin(πx/2) / (πx/2).
    Sinc,
    /// exp(−x²/4).
    Gaussian,
    /// (1 − x²)⁴, which vanishes at the ends and so cannot be divided by.
    Bump,
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl Window {
    fn jet(self, x: f64) -> Jet {
        match self {
            Self::Sinc => std::array::from_fn(|order| {
                // The mean of cos(wx) over 0 < w < π/2, differentiated under the integral.
                let wave = |w: f64| w.powi(order as i32) * (w * x + order as f64 * FRAC_PI_2).cos();
                Rule::gauss(10).on(0.0, FRAC_PI_2).integrate(wave) / FRAC_PI_2
            }),
            Self::Gaussian => [1.0, -x / 2.0, (x * x - 2.0) / 4.0, x * (6.0 - x * x) / 8.0]
                .map(|p| p * (-x * x / 4.0).exp()),
            Self::Bump => {
                let parabola = [1.0 - x * x, -2.0 * x, -2.0, 0.0];
                leibniz(leibniz(parabola, parabola), leibniz(parabola, parabola))
            }
        }
    }

    /// The C in ‖v‖ ≤ C^d ‖ς v‖ that Leibniz's rule gives in W^{s,p}, for s = `order` ≤ 3 and any p.
    pub fn leibniz_constant(self, order: usize) -> f64 {
        // Every derivative of 1/ς is largest at the ends: its Taylor coefficients are positive.
        let (window, mut inverse) = (self.jet(1.0), [0.0; 4]);
        for n in 0..4 {
            inverse[n] = (f64::from(n == 0) - leibniz(inverse, window)[n]) / window[0];
        }
        largest((0..=order).map(|i| (i..=order).map(|n| BINOMIAL[n][i] * inverse[n - i]).sum()))
    }

    /// The L^p norms on (−1, 1) of the derivatives of v and of ς v, for v = Re exp(z (x − 1)) and Re z ≥ 0.
    ///
    /// The three pairs are for p = 1, 2 and ∞. Kinks and peaks between the nodes leave about three digits.
    pub fn derivative_norms(self, exponents: &[Complex]) -> Vec<[[Jet; 2]; 3]> {
        let panels = 16 + 2 * largest(exponents.iter().map(|z| z.norm())) as usize;
        let edges: Vec<f64> = (0..=panels).map(|i| 2.0 * i as f64 / panels as f64 - 1.0).collect();
        let rule = Rule::gauss(8).on_panels(&edges);
        let nodes: Vec<_> =
            rule.iter().chain([(-1.0, 0.0), (1.0, 0.0)]).map(|(x, w)| (x, w, self.jet(x))).collect();
        let norms = |z: &Complex| {
            let [mut sums, mut squares, mut peaks] = [[[0.0_f64; 4]; 2]; 3];
            for &(x, weight, window) in &nodes {
                let wave = (z * (x - 1.0)).exp();
                let plain = std::array::from_fn(|order| (z.powi(order as i32) * wave).re);
                for (which, jet) in [plain, leibniz(plain, window)].into_iter().enumerate() {
                    for (order, value) in jet.into_iter().enumerate() {
                        sums[which][order] += weight * value.abs();
                        squares[which][order] += weight * value * value;
                        peaks[which][order] = peaks[which][order].max(value.abs());
                    }
                }
            }
            [sums, squares.map(|jet| jet.map(f64::sqrt)), peaks]
        };
        exponents.iter().map(norms).collect()
    }
}

/// Σ ‖∂^α f‖ over |α| ≤ `order`, for f(x) = Π g(xᵢ), from the norms of the derivatives of g.
pub fn product_norm(factor: Jet, dim: usize, order: usize) -> f64 {
    if dim == 0 {
        1.0
    } else {
        (0..=order).map(|n| factor[n] * product_norm(factor, dim - 1, order - n)).sum()
    }
}

/// ‖exp(κ|ξ|) û‖ in L²(ℝ^d), for u = exp(−|x|²/4) tanh(k·x + bias) with |k| = `steepness`, and d ≤ 3.
///
/// Along k the integral is cut where û has fallen by e⁻³⁰. That loses nothing while κ|k| ≤ π/4; the
/// whole integral diverges from κ|k| = π/2.
pub fn windowed_tanh_norm(dim: usize, steepness: f64, bias: f64, kappa: f64) -> f64 {
    let gauss = Rule::gauss(12);
    let graded = |first: f64, last: f64| {
        let edges =
            std::iter::successors(Some(first), |edge| Some(edge * 1.5)).take_while(|&edge| edge < last);
        gauss.on_panels(&[0.0].into_iter().chain(edges).chain([last]).collect::<Vec<_>>())
    };
    // Across k the transform is the Gaussian's own, √2 exp(−ξ²) in each direction.
    let across = graded(0.01, 7.0);
    let weight = |along: f64| {
        let sphere = |radius: f64| if dim == 2 { 4.0 } else { 8.0 * PI * radius };
        let ring = |r: f64| sphere(r) * (2.0 * kappa * (along * along + r * r).sqrt() - 2.0 * r * r).exp();
        if dim == 1 { (2.0 * kappa * along).exp() } else { across.integrate(ring) }
    };
    let highest = 8.0 + 60.0 * steepness / PI;
    let density = |along: f64| weight(along) * windowed_tanh_transform(steepness, bias, along).norm_sqr();
    (2.0 * graded(0.01, highest).integrate(density)).sqrt()
}

/// The transform of exp(−x²/4) tanh(kx + v): the Gaussian's, convolved with a principal value of
/// e^{iωv/k} / sinh(πω/2k). The midpoint rule takes that value, and keeps the digits of the tail.
fn windowed_tanh_transform(k: f64, bias: f64, frequency: f64) -> Complex {
    let step = 1.0 / (3.0 + (4.0 + bias.abs()) / k);
    let place = |offset: f64| ((frequency + offset) / step) as i64;
    let term = |index: i64| {
        let omega = (index as f64 + 0.5) * step;
        Complex::from_polar(
            (-(frequency - omega).powi(2)).exp() / (FRAC_PI_2 * omega / k).sinh(),
            omega * bias / k,
        )
    };
    (place(-9.0)..place(7.0)).map(term).sum::<Complex>() * Complex::new(0.0, -step / (2f64.sqrt() * k))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_unweighted_norm_is_that_of_the_function_itself() {
        let edges: Vec<f64> = (-300..=300).map(|i| f64::from(i) / 20.0).collect();
        for (k, bias) in [(0.2, 0.0), (1.0, 0.7), (9.0, -4.0)] {
            let square = |x: f64| (-x * x / 2.0).exp() * f64::tanh(k * x + bias).powi(2);
            let line = Rule::gauss(12).on_panels(&edges).integrate(square);
            for dim in 1..=3 {
                let exact = (line * (2.0 * PI).powf((dim - 1) as f64 / 2.0)).sqrt();
                assert!((windowed_tanh_norm(dim, k, bias, 0.0) / exact - 1.0).abs() < 1e-10, "{dim} {k}");
            }
        }
    }

    #[test]
    fn the_windows_have_their_closed_forms() {
        assert!((Window::Sinc.leibniz_constant(1) - PI).abs() < 1e-14);
        assert!((Window::Gaussian.leibniz_constant(1) - 1.5 * 0.25f64.exp()).abs() < 1e-14);
        let [plain, windowed] = Window::Bump.derivative_norms(&[Complex::new(0.0, 0.0)])[0][0];
        assert!((plain[0] - 2.0).abs() < 1e-14 && (windowed[0] - 256.0 / 315.0).abs() < 1e-14);
        assert!((product_norm(windowed, 2, 1) - windowed[0] * (windowed[0] + 4.0)).abs() < 1e-13);
    }
}
