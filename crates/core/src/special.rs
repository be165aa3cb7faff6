//! Special functions in doubles.

use std::f64::consts::{FRAC_PI_2, LN_2};

use crate::dense::Mat;
use crate::simd::vectorised;

/// How many arguments run through a recurrence together.
const LANES: usize = 16;

/// The spherical Bessel functions: entry (i, n) is jₙ(argumentsᵢ), for n up to `degree`.
///
/// The work is linear in the degree, whatever the arguments. Values past the turning point n = |x|
/// have a small relative error until they underflow.
pub fn spherical_bessel(degree: usize, arguments: &[f64]) -> Mat<f64> {
    tabulate(degree, arguments, |sin, cos| (cos, sin))
}

/// The functions yₙ of the second kind, laid out in the same way. No argument may be below the degree.
///
/// # Panics
/// If one is.
pub fn spherical_neumann(degree: usize, arguments: &[f64]) -> Mat<f64> {
    assert!(arguments.iter().all(|&x| x >= degree as f64), "yₙ is only computed where it oscillates");
    tabulate(degree, arguments, |sin, cos| (sin, -cos))
}

/// From sin x and cos x, x times the functions of orders −1 and 0.
type Start = fn(f64, f64) -> (f64, f64);

fn tabulate(degree: usize, arguments: &[f64], start: Start) -> Mat<f64> {
    let mut result = Mat::zeros(arguments.len(), degree + 1);
    let mut rows = vec![[0.0; LANES]; degree + 1];
    for (chunk, arguments) in arguments.chunks(LANES).enumerate() {
        let x = std::array::from_fn(|lane| arguments.get(lane).copied().unwrap_or(0.0));
        vectorised(
            #[inline(always)]
            || bessel_lanes(&x, start, &mut rows),
        );
        for (n, row) in rows.iter().enumerate() {
            result.col_as_slice_mut(n)[chunk * LANES..][..arguments.len()]
                .copy_from_slice(&row[..arguments.len()]);
        }
    }
    result
}

/// Forwards up to the turning point and by the ratios jₙ/jₙ₋₁ beyond: each is stable only there.
#[inline(always)]
fn bessel_lanes(x: &[f64; LANES], start: Start, rows: &mut [[f64; LANES]]) {
    let degree = rows.len() - 1;
    let reach = x.iter().fold(0.0, |most: f64, x| most.max(x.abs())).min(degree as f64);
    let mut ratio = [0.0; LANES];
    for n in (1..=degree + (8.0 * reach.cbrt()) as usize + 12).rev() {
        let odd = (2 * n + 1) as f64;
        for lane in 0..LANES {
            ratio[lane] = x[lane] / (odd - x[lane] * ratio[lane]);
        }
        if let Some(row) = rows.get_mut(n) {
            *row = ratio;
        }
    }
    let inverse = x.map(f64::recip);
    let (mut previous, mut current) = ([0.0; LANES], [1.0; LANES]);
    for lane in (0..LANES).filter(|&lane| inverse[lane].is_finite()) {
        let (sin, cos) = x[lane].sin_cos();
        let (before, first) = start(sin, cos);
        (previous[lane], current[lane]) = (before / x[lane], first / x[lane]);
    }
    rows[0] = current;
    for (n, row) in rows.iter_mut().enumerate().skip(1) {
        let n = n as f64;
        for lane in 0..LANES {
            let forward = (2.0 * n - 1.0) * inverse[lane] * current[lane] - previous[lane];
            row[lane] = if n <= x[lane].abs() { forward } else { row[lane] * current[lane] };
        }
        (previous, current) = (current, *row);
    }
}

/// The orthonormal Legendre polynomials on (−1, 1) at x: √(n + ½) Pₙ(x) for n = 0, 1, …
pub fn legendre(x: f64) -> impl Iterator<Item = f64> {
    // The recurrence for the differences Pₙ − Pₙ₋₁ keeps its digits near the end points.
    let (gap, sign) = (1.0 - x.abs(), x.signum());
    (0u32..).map(f64::from).scan((1.0, 0.0, 1.0), move |(value, difference, flip), n| {
        let result = *flip * *value * (n + 0.5).sqrt();
        *difference = (n * *difference - (2.0 * n + 1.0) * gap * *value) / (n + 1.0);
        *value += *difference;
        *flip *= sign;
        Some(result)
    })
}

/// K(sech z) / K(tanh z) for z > 0, with K the complete elliptic integral as a function of the modulus.
pub fn elliptic_ratio(z: f64) -> f64 {
    // Far out K(tanh z) = z + ln 2 and K(sech z) = π/2 to rounding, and sech z soon underflows.
    if z > 25.0 {
        return FRAC_PI_2 / (z + LN_2);
    }
    complete_elliptic(z.tanh()).0 / complete_elliptic(z.cosh().recip()).0
}

/// The complete elliptic integrals K and E, by the arithmetic-geometric mean. The argument is the
/// *complementary* modulus √(1 − k²), in (0, 1], which keeps its digits where K is large.
pub fn complete_elliptic(complement: f64) -> (f64, f64) {
    let (mut a, mut b) = (1.0, complement);
    let (mut fraction, mut weight) = ((1.0 + b * b) / 2.0, 1.0);
    loop {
        let gap = (a - b) / 2.0;
        fraction -= weight * gap * gap;
        (a, b, weight) = ((a + b) / 2.0, (a * b).sqrt(), 2.0 * weight);
        if gap <= 1e-9 * a || gap.is_nan() {
            return (FRAC_PI_2 / a, FRAC_PI_2 / a * fraction);
        }
    }
}

/// ln(Γ(x + step)/Γ(x)) for positive x and x + step, with no cancellation where x is large.
pub fn ln_gamma_ratio(x: f64, step: f64) -> f64 {
    let y = x + step;
    if x.min(y) < 30.0 {
        return libm::lgamma(y) - libm::lgamma(x);
    }
    let stirling = |x: f64| {
        let square = (x * x).recip();
        (1.0 / 12.0 - square * (1.0 / 360.0 - square * (1.0 / 1260.0 - square / 1680.0))) / x
    };
    (y - 0.5) * (step / x).ln_1p() + step * (x.ln() - 1.0) + stirling(y) - stirling(x)
}

/// Hurwitz's ζ(s, q) = Σₖ (q + k)⁻ˢ, for s > 1 and q > 0, by the Euler–Maclaurin formula.
pub fn hurwitz_zeta(s: f64, q: f64) -> f64 {
    /// B₂ₖ / (2k)!
    const BERNOULLI: [f64; 6] =
        [1.0 / 12.0, -1.0 / 720.0, 1.0 / 30240.0, -1.0 / 1209600.0, 1.0 / 47900160.0, -691.0 / 1307674368e3];
    let direct = (20.0 + 2.0 * s - q).clamp(0.0, 2000.0).ceil();
    let start = q + direct;
    let mut tail = start / (s - 1.0) + 0.5;
    let mut rising = s / start;
    for (k, coefficient) in BERNOULLI.iter().enumerate() {
        tail += coefficient * rising;
        rising *= (s + (2 * k + 1) as f64) * (s + (2 * k + 2) as f64) / (start * start);
    }
    (0..direct as usize).rev().fold(tail * start.powf(-s), |sum, k| sum + (q + k as f64).powf(-s))
}
