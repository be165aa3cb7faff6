//! Roots, Gram–Schmidt, Chebyshev points, double-double numbers and conjugate gradients, against closed forms.

use std::f64::consts::{LN_2, SQRT_2};

use rflab_core::double_double::DoubleDouble;
use rflab_core::fourier::Complex;
use rflab_core::gram_schmidt::Orthonormal;
use rflab_core::krylov::{Stop, conjugate_gradients};
use rflab_core::quadrature::Rule;
use rflab_core::simd::dot;
use rflab_core::{chebyshev, roots};

#[test]
fn each_method_finds_a_known_root() {
    assert_eq!(roots::bisect([1.0, 2.0], 99, |x| x * x < 2.0), [SQRT_2.next_down(), SQRT_2]);
    assert_eq!(roots::bisect([2.0, 1.0], 2, |x| x * x > 2.0), [1.5, 1.25]);
    // Plain Newton diverges on an arctangent this steep.
    let steep = |x: f64| ((50.0 * (x - 0.9)).atan(), 50.0 / (1.0 + 2500.0 * (x - 0.9).powi(2)));
    assert!((roots::newton([0.0, 1.0], steep) - 0.9).abs() < 1e-15);
    for start in [-40.0, 0.0, 300.0] {
        assert!((roots::regula_falsi(start, |x| (2.0 - x.exp()).atan()) - LN_2).abs() < 1e-15);
    }
}

#[test]
fn monomials_become_legendre_polynomials() {
    let (rule, mut basis) = (Rule::gauss(20), Orthonormal::default());
    let monomial = |degree| rule.iter().map(|(x, w)| w.sqrt() * x.powi(degree)).collect();
    let columns: Vec<_> = (0..20).map(|degree| basis.push(monomial(degree))).collect();
    // x² = ⅓ P₀ + ⅔ P₂, and ‖Pₙ‖² = 2/(2n + 1).
    let expected = [SQRT_2 / 3.0, 0.0, 2.0 / 3.0 * 0.4_f64.sqrt()];
    assert!(columns[2].iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-15));
    assert!(basis.0[..19].iter().all(|unit| dot(unit, &basis.0[19]).abs() < 1e-15));
    assert_eq!((basis.push(monomial(20)).len(), basis.0.len()), (20, 20));
}

#[test]
fn chebyshev_points_show_the_last_coefficients() {
    let polynomial = |degree: f64, x: f64| (degree * x.acos()).cos();
    let last = |degree| {
        let values: Vec<_> = chebyshev::extrema(16).map(|x| polynomial(degree, x)).collect();
        chebyshev::last_coefficients(&values)
    };
    assert!(last(14.0) < 1e-14 && (last(15.0) - 1.0).abs() < 1e-13 && (last(16.0) - 1.0).abs() < 1e-13);
    assert!(chebyshev::zeros(7).all(|x| polynomial(7.0, 2.0 * x - 1.0).abs() < 1e-14));
}

#[test]
fn a_double_double_has_thirty_digits() {
    let root = DoubleDouble::exact(2.0).sqrt();
    // √2 = 1.41421356237309504880168872420969807…
    assert!(root.high == SQRT_2 && (root.low + 9.667_293_313_452_913e-17).abs() < 1e-31);
    assert!((DoubleDouble::exact(2.0) / root * root - 2.0.into()).high.abs() < 1e-30);
}

#[test]
fn conjugate_gradients_invert_second_differences() {
    let at = |x: &[Complex], i: usize| x.get(i).copied().unwrap_or_default();
    let a = |x: &[Complex]| (0..9).map(|i| 2.0 * x[i] - at(x, i.wrapping_sub(1)) - at(x, i + 1)).collect();
    let solve = |most_steps| {
        conjugate_gradients(a, &[2.0; 9], &[Complex::I; 9], Stop { tolerance: 1e-13, most_steps })
    };
    let parabola = (1..10).map(|i| Complex::I * f64::from(i * (10 - i)) / 2.0);
    assert!(
        solve(10).unwrap().iter().zip(parabola).all(|(found, expected)| (found - expected).norm() < 1e-11)
    );
    assert!(solve(2).is_err());
}
