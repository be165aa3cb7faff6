//! The operator in doubles, against closed forms and values computed in high precision.

use rflab_core::Threads;
use rflab_core::dense::{Mat, product};
use rflab_spectra::operator::{KernelOperator, LegendreBasis, Resolution};
use rflab_spectra::{Kernel, Measure, Penalty, required_features};

fn operator(measure: Measure, dim: usize, cut_off: f64) -> KernelOperator {
    let kernel = Kernel::new(measure, dim, 1.0).unwrap();
    KernelOperator::new(kernel, &Resolution::up_to(&kernel, cut_off)).unwrap()
}

#[test]
fn waves_and_their_derivatives_match_pointwise_values() {
    for dim in 1..=3 {
        let basis = LegendreBasis::new(dim, 20, 0.7);
        let (w, x) = ([1.3, -2.1, 0.4], [0.5, -0.2, 0.7]);
        let phase: f64 = (0..dim).map(|k| w[k] * x[k]).sum();
        let wave = basis.waves(Mat::from_fn(1, dim, |_, k| w[k]).as_ref());
        let values = basis.values(Mat::from_fn(1, dim, |_, k| x[k]).as_ref());
        let cosine: f64 = (0..basis.even_size()).map(|n| wave[(0, n)] * values[(0, n)]).sum();
        assert!((cosine - phase.cos()).abs() < 1e-14, "d = {dim}");
        let derivative = product(basis.derivative(dim - 1).as_ref(), wave.transpose(), Threads::One);
        let slope = product(values.as_ref(), derivative.as_ref(), Threads::One)[(0, 0)];
        assert!((slope - w[dim - 1] * (phase.cos() - phase.sin())).abs() < 1e-13, "d = {dim}");
    }
}

#[test]
fn a_product_measure_has_products_of_eigenvalues() {
    let measure = Measure::Uniform { band: 1.0 };
    let line = operator(measure, 1, 0.0).sorted_eigenvalues();
    let cube = operator(measure, 3, 0.0);
    let mut products: Vec<f64> = (0..512).map(|k| line[k % 8] * line[k / 8 % 8] * line[k / 64]).collect();
    products.sort_by(|a, b| b.total_cmp(a));
    for (found, exact) in cube.sorted_eigenvalues().iter().zip(&products[..100]) {
        assert!((found.sqrt() - exact.sqrt()).abs() < 1e-14, "{found} against {exact}");
    }
    let penalty = cube.penalty_for_dimension(30.0, 0.5, 0.5).unwrap();
    let leverage = cube.leverage(penalty, cube.grid().nodes());
    let integral: f64 =
        leverage.iter().zip(cube.weights()).map(|(value, weight)| value.total() * weight).sum();
    assert!((integral - 30.0).abs() < 1e-8, "{integral}");
}

#[test]
fn the_critical_penalty_meets_the_sampling_condition_exactly() {
    let operator = operator(Measure::Exponential { kappa: 1.0, a: 1.0 }, 1, 30.0);
    let optimal = |penalty| operator.effective_dimension(penalty);
    let critical = operator.critical_penalty(200, 0.1, (0.0, 1.0), optimal).unwrap();
    let dimension = optimal(critical);
    assert!((required_features(dimension, dimension, 0.1) - 200.0).abs() < 1e-9);

    // Plain sampling has d_max near 2R/λ, the leverage of a fast wave.
    let plain = |penalty| operator.max_dimension(penalty, |_| 1.0);
    let plain_critical = operator.critical_penalty(200, 0.1, (0.0, 1.0), plain).unwrap();
    assert!((plain(plain_critical) * plain_critical.lambda() / 2.0 - 1.0).abs() < 0.01);
    assert!(plain_critical.lambda() > 1e4 * critical.lambda());
    assert!(Penalty::new(0.0, 0.0, 1.0).is_err());
}
