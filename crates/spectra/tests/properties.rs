//! Closed forms and identities, at parameters drawn from a seed.

use std::f64::consts::FRAC_PI_2;

use rflab_core::Threads;
use rflab_core::dense::Mat;
use rflab_core::random::Stream;
use rflab_spectra::laws::DecayLaw;
use rflab_spectra::operator::{KernelOperator, Resolution};
use rflab_spectra::{Confirmed, Error, Kernel, Measure, Penalty};

fn kernel(measure: Measure, dim: usize, radius: f64) -> Kernel {
    Kernel::new(measure, dim, radius).unwrap()
}

fn exponential(kappa: f64, a: f64) -> Measure {
    Measure::Exponential { kappa, a }
}

#[track_caller]
fn assert_digits(found: Confirmed, exact: f64, digits: usize) {
    let error = found.value.relative_distance(exact.into());
    assert!(found.digits() >= digits && error <= found.error, "{found:?} against {exact:e}: {error:e}");
}

/// For exp(−|r|) the eigenvalues are 2/(1 + ω²), where Rω + arctan ω = jπ/2.
#[test]
fn the_laplace_kernel_has_its_closed_form_spectrum() {
    let mut stream = Stream::new(1, &["laplace"]);
    for _ in 0..4 {
        let radius = stream.between(-2.0, 6.0).exp();
        let found =
            kernel(Measure::Sobolev { s: 1.0 }, 1, radius).eigenvalues(200, 12, Threads::One).unwrap();
        for (j, found) in (1u32..).zip(found) {
            let newton = |w: f64, _| {
                w - (radius * w + w.atan() - f64::from(j) * FRAC_PI_2) / (radius + 1.0 / (1.0 + w * w))
            };
            assert_digits(found, 2.0 / (1.0 + (0..30).fold(0.0, newton).powi(2)), 12);
        }
    }
}

/// There (Σ + λ)⁻¹ solves a differential equation, with boundary layers of width 1/q.
#[test]
fn the_laplace_kernel_has_its_closed_form_leverage() {
    for (radius, lambda, w, digits) in
        [(0.4_f64, 1e-3, 70.0_f64, 12), (2.0, 1e-5, 900.0, 12), (1.0, 1e-3, 1e6, 7), (1.0, 1e-3, 1e9, 12)]
    {
        let (q, symbol) = (f64::sqrt(1.0 + 2.0 / lambda), 2.0 / (1.0 + w * w));
        let ((sin, cos), slope) = ((w * radius).sin_cos(), q * (q * radius).tanh());
        let layer = 2.0 * symbol / lambda * (cos - w * sin) / (1.0 + slope) * (slope * cos + w * sin)
            / (q * q + w * w);
        let exact = (radius + sin * cos / w + layer) / (symbol + lambda);
        let penalty = Penalty::new(lambda, 0.0, 1.0).unwrap();
        let found = kernel(Measure::Sobolev { s: 1.0 }, 1, radius).leverage(
            penalty,
            &[vec![w]],
            digits,
            Threads::One,
        );
        assert_digits(found.unwrap()[0].cos, exact, digits);
    }
}

/// λ d(λ) tends to the trace, most of which lies in the tail for the first kernels.
#[test]
fn the_effective_dimension_has_its_whole_tail() {
    let penalty = Penalty::new(1e25, 0.0, 1.0).unwrap();
    for kernel in [
        kernel(Measure::Sobolev { s: 0.51 }, 1, 1.0),
        kernel(Measure::Sobolev { s: 0.75 }, 1, 0.125),
        kernel(exponential(1.0, 0.3), 1, 1.0),
        kernel(exponential(1.0, 3.0), 1, 500.0),
        kernel(exponential(2.0, 2.0), 7, 0.6),
        kernel(Measure::Uniform { band: 3.0 }, 3, 1.1),
    ] {
        assert_digits(
            kernel.effective_dimension(penalty, 11, Threads::One).unwrap(),
            kernel.trace() / 1e25,
            11,
        );
    }
}

/// The operator in doubles shares neither the rule, the basis nor the factorisation.
#[test]
fn cubes_agree_with_the_operator_in_doubles() {
    let cases = [
        (exponential(1.0, 4.0), 2, 2.4),
        (exponential(1.0, 4.0), 3, 2.0),
        (Measure::Uniform { band: 1.5 }, 3, 1.5),
    ];
    for (measure, dim, cut_off) in cases {
        let kernel = kernel(measure, dim, 0.8);
        let resolution = Resolution { edges: vec![0.0, cut_off / 2.0, cut_off], order: 12, degree: 14 };
        let operator = KernelOperator::new(kernel, &resolution).unwrap();
        let agree = |found: Confirmed, other: f64| {
            assert!(
                found.digits() >= 7 && found.value.relative_distance(other.into()) < 1e-6,
                "{kernel}: {found:?}, {other}"
            );
        };
        let found = kernel.eigenvalues(30, 7, Threads::One).unwrap();
        found.into_iter().zip(operator.sorted_eigenvalues()).for_each(|(found, other)| agree(found, other));

        let (penalty, w) = (Penalty::new(1e-2, 0.25, 1.0).unwrap(), [0.9, -0.3, 1.4][..dim].to_vec());
        agree(
            kernel.effective_dimension(penalty, 7, Threads::One).unwrap(),
            operator.effective_dimension(penalty),
        );
        let other = operator.leverage(penalty, Mat::from_fn(1, dim, |_, k| w[k]).as_ref())[0];
        let found = kernel.leverage(penalty, &[w], 7, Threads::One).unwrap()[0];
        agree(found.cos, other.cos);
        agree(found.sin, other.sin);
    }
}

#[test]
fn few_digits_are_right_digits_on_any_thread_count() {
    let mut stream = Stream::new(2, &["digits"]);
    for round in 0..24 {
        let mut draw = |low: f64, high: f64| stream.between(low.ln(), high.ln()).exp();
        let measure = if round % 3 == 0 {
            Measure::Sobolev { s: draw(0.55, 12.0) }
        } else {
            exponential(draw(0.2, 3.0), draw(0.3, 6.0))
        };
        let (kernel, count, digits) =
            (kernel(measure, 1, draw(0.2, 10.0)), draw(1.0, 50.0) as usize, 1 + round % 8);
        let rough = kernel.eigenvalues(count, digits, Threads::One).unwrap();
        assert_eq!(rough, kernel.eigenvalues(count, digits, Threads::All).unwrap());
        for (rough, fine) in rough.iter().zip(kernel.eigenvalues(count, 12, Threads::One).unwrap()) {
            let is_right = rough.value.relative_distance(fine.value) <= rough.error + fine.error;
            assert!(
                fine.digits() == 12 && rough.digits() >= digits && is_right,
                "{kernel}: {rough:?}, {fine:?}"
            );
        }
    }
}

#[test]
fn products_come_with_their_multiplicities() {
    let line = kernel(exponential(0.5, 2.0), 1, 1.0).eigenvalues(2, 12, Threads::One).unwrap();
    let cube = kernel(exponential(0.5, 2.0), 20, 1.0).eigenvalues(22, 12, Threads::One).unwrap();
    let second = line[0].value.powi(19) * line[1].value;
    let is_second = |found: &Confirmed| found.digits() == 12 && found.value.relative_distance(second) < 1e-13;
    assert!(cube[1..21].iter().all(is_second) && !is_second(&cube[0]) && !is_second(&cube[21]));
}

#[test]
fn weyls_law_has_the_right_constant() {
    let kernel = kernel(Measure::Sobolev { s: 3.0 }, 1, 0.7);
    let last = kernel.eigenvalues(100, 6, Threads::One).unwrap()[99].value;
    // The boundary shifts the index by (s + 1)/2.
    assert!(DecayLaw::of(&kernel).eigenvalue(98).unwrap().relative_distance(last) < 2e-3);
}

/// The determinant is from ball arithmetic in python-flint.
#[test]
fn bad_parameters_and_sizes_are_refused() {
    for (measure, dim) in
        [(Measure::Sobolev { s: 1.0 }, 2), (exponential(0.0, 1.0), 1), (exponential(1.0, f64::NAN), 1)]
    {
        assert!(matches!(Kernel::new(measure, dim, 1.0), Err(Error::OutOfRange { .. })));
    }
    let rough = kernel(Measure::Sobolev { s: 1.0 }, 1, 1.0);
    assert!(matches!(rough.eigenvalues(100_000, 12, Threads::One), Err(Error::TooLarge(_))));
    let infinite = rough.effective_dimension(Penalty::new(0.1, 0.5, 0.5).unwrap(), 12, Threads::One);
    assert!(infinite.unwrap_err().to_string().contains("finite"));
}
