//! Norms, balls and decay against closed forms.

use std::f64::consts::{FRAC_PI_2, PI};

use rflab_core::quadrature::Rule;
use rflab_features::Integrability::{Infinite, One, Two};
use rflab_features::decay::{Tail, ln_derivatives};
use rflab_features::{Ball, Law, Norm, Polynomials, Sobolev};
use rflab_spectra::operator::{KernelOperator, Resolution};
use rflab_spectra::{Kernel, Measure};

fn bandlimited(dim: usize, band: f64, radius: f64) -> KernelOperator {
    let resolution = Resolution { edges: vec![0.0, band], order: 12, degree: [31, 24, 18][dim - 1] };
    KernelOperator::new(Kernel::new(Measure::Uniform { band }, dim, radius).unwrap(), &resolution).unwrap()
}

fn worst(polynomials: &Polynomials, space: Sobolev, ball: &Ball) -> f64 {
    Norm::new(polynomials, space).unwrap().worst(ball).unwrap()
}

fn single(polynomials: &Polynomials, f: impl Fn(&[f64]) -> f64) -> Ball<'static> {
    Ball::single(
        &polynomials.interpolate(&polynomials.nodes().chunks(polynomials.dim()).map(f).collect::<Vec<_>>()),
    )
}

#[test]
fn norms_of_one_function() {
    let polynomials = Polynomials::new(&bandlimited(2, 1.0, 1.0), 0);
    // A Neumann eigenfunction of L² norm 1, with the wave numbers π and 3π/2.
    let (a, b) = (PI, 3.0 * FRAC_PI_2);
    let wave = single(&polynomials, |x| (a * x[0]).cos() * (b * x[1]).sin());
    let cases = [
        (0.0, Two, 1.0, 1e-12),
        (0.5, Two, (1.0 + a * a + b * b).powf(0.25), 1e-10),
        (2.0, Two, (1.0 + a * a + b * b + a.powi(4) + (a * b).powi(2) + b.powi(4)).sqrt(), 1e-10),
        (1.0 + 1e-9, Two, (1.0 + a * a + b * b).sqrt(), 1e-7),
        (1.0, One, (4.0 / PI).powi(2) * (1.0 + a + b), 1e-3),
        (2.0, Infinite, b * b, 1e-10),
    ];
    for (t, p, expected, tolerance) in cases {
        let found = worst(&polynomials, Sobolev { t, p }, &wave);
        assert!((found / expected - 1.0).abs() < tolerance, "t = {t}, {p:?}: {found} is not {expected}");
    }
    assert!(Norm::new(&polynomials, Sobolev { t: 0.5, p: One }).is_err());
}

#[test]
fn the_bandlimited_ball_has_slepians_radius_and_the_kernels_supremum() {
    // λ₀(c = 2) of Slepian and Sonnenblick, "Eigenvalues associated with prolate spheroidal wave functions".
    let (band, concentration) = (4.0, 0.880_559_92_f64);
    for dim in 1..=3 {
        let operator = bandlimited(dim, band, 0.5);
        let polynomials = Polynomials::new(&operator, 0);
        let ball = polynomials.fourier_ball(&Rule::gauss(7).on(0.0, band), |_| 1.0);
        let radius = concentration.powf(dim as f64 / 2.0);
        assert!((ball.radius().unwrap() - radius).abs() < 1e-6);
        assert!((polynomials.to_modes(&operator, &ball).radius().unwrap() - radius).abs() < 1e-6);
        assert!((ball.beside(&ball).radius().unwrap() - radius * 2f64.sqrt()).abs() < 1e-6);
        if dim < 3 {
            // In the RKHS ball the largest value at any point is √k(x, x) = 1.
            let rkhs = polynomials.from_modes(&operator, &Ball::source(operator.eigenvalues(), 1.0));
            assert!((worst(&polynomials, Sobolev { t: 0.0, p: Infinite }, &rkhs) - 1.0).abs() < 1e-10);
        }
    }
}

#[test]
fn the_ascent_in_l1_leaves_the_worst_member_in_l2() {
    let polynomials = Polynomials::new(&bandlimited(1, 1.0, 1.0), 0);
    let ball = single(&polynomials, |x| 4.0 * x[0].powi(16)).beside(&single(&polynomials, |_| 1.0));
    // Both are positive, so the worst combination has the length of their integrals.
    assert!(
        (worst(&polynomials, Sobolev { t: 0.0, p: One }, &ball) - f64::hypot(8.0 / 17.0, 2.0)).abs() < 1e-9
    );
}

#[test]
fn each_law_fits_its_own_data_best() {
    for law in Law::Stretched(0.4).with_rivals() {
        let points = [10.0, 20.0, 40.0, 80.0].map(|size| (size, 1.0 - 0.7 * law.scale(size, 2)));
        assert!((law.fit(points, 2).coefficients[1] - 0.7).abs() < 1e-12);
        assert_eq!(law.with_rivals().iter().filter(|rival| rival.fit(points, 2).residual < 1e-3).count(), 1);
    }
}

#[test]
fn the_transform_of_sech_decays_at_the_width_of_its_strip() {
    let tail = Tail::of_transform(|x| x.cosh().recip(), 64.0, 1 << 12).unwrap();
    assert!(tail.0.iter().all(|(w, ln)| (ln - (PI / (FRAC_PI_2 * w).cosh()).ln()).abs() < 1e-3));
    let decay = tail.decay(0.2);
    assert!((decay.exponent - 1.0).abs() < 1e-3 && (decay.rate - FRAC_PI_2).abs() < 1e-2, "{decay:?}");
    assert!(tail.growth(1.5, 1.0)[0] < 0.0 && tail.growth(1.6, 1.0)[0] > 0.0);
}

#[test]
fn high_derivatives_agree_with_exact_polynomials() {
    // ln |f⁽¹²⁰⁾(x)| for f = exp(−x^q), from its integer polynomial in python-flint at 2000 bits.
    for (q, x, expected) in [
        (2, 3.5, 262.9605535033),
        (4, 0.5, 397.5210441036),
        (4, 2.25, 444.077784637),
        (6, 1.5, 518.9303960024),
    ] {
        assert!((ln_derivatives(q, x, 120)[120] - expected).abs() < 1e-9, "q = {q}, x = {x}");
    }
}
