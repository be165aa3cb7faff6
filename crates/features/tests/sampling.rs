//! Each sampler against its own density, and against a wrong one that must fail.

use rflab_core::dense::MatRef;
use rflab_core::random::Stream;
use rflab_features::{Circle, Empirical, Features, Form, Sample, Sampler};
use rflab_spectra::operator::{KernelOperator, Resolution};
use rflab_spectra::{Kernel, Measure, Penalty};

const DRAWS: usize = 40_000;
/// The density exp(−|w|²/2).
const NORMAL: Measure = Measure::Exponential { kappa: 0.25, a: 2.0 };

fn gaussian(dim: usize) -> KernelOperator {
    let resolution = Resolution {
        edges: vec![0.0, 2.0, 4.0, 7.0],
        order: [12, 10, 7][dim - 1],
        degree: [24, 18, 10][dim - 1],
    };
    KernelOperator::new(Kernel::new(NORMAL, dim, 1.0).unwrap(), &resolution).unwrap()
}

/// How many standard errors the mean of some values is from a prediction.
fn score(values: impl Iterator<Item = f64>, predicted: f64) -> f64 {
    let gaps: Vec<f64> = values.map(|value| value - predicted).collect();
    let (count, sum) = (gaps.len() as f64, gaps.iter().sum::<f64>());
    sum.abs() / (gaps.iter().map(|gap| gap * gap).sum::<f64>() - sum * sum / count).sqrt()
}

/// Estimates of the kernel k(x, y), one from each feature.
fn kernel_estimates(sample: &Sample, x: &[f64], y: &[f64]) -> Vec<f64> {
    let values = sample.features.at(MatRef::from_row_major_slice(&[x, y].concat(), 2, x.len())).values();
    let product =
        |j| (j..values.ncols()).step_by(DRAWS).map(|k| values[(0, k)] * values[(1, k)]).sum::<f64>();
    (0..DRAWS).map(|j| product(j) / sample.densities[j]).collect()
}

#[test]
fn weighted_features_have_the_kernel_as_their_mean() {
    let (x, y) = ([0.7, -0.1, 0.4], [-0.3, 0.5, 0.2]);
    for dim in 1..=3 {
        let operator = gaussian(dim);
        let penalty = operator.penalty_for_dimension(6.0, 0.5, 0.5).unwrap();
        let square: f64 = (0..dim).map(|k| f64::powi(x[k] - y[k], 2)).sum();
        for sampler in [Sampler::plain(&operator, penalty), Sampler::leverage(&operator, penalty)] {
            for form in [Form::Phase, Form::CosSin] {
                let sample = sampler.draw(form, DRAWS, &mut Stream::new(1, &[])).unwrap();
                let estimates = kernel_estimates(&sample, &x[..dim], &y[..dim]);
                let against =
                    |variance: f64| score(estimates.iter().copied(), (-variance * square / 2.0).exp());
                assert!(against(1.0) < 4.0, "d = {dim}, {form:?}: {}", against(1.0));
                assert!(against(0.5) > 8.0, "half the variance passes in d = {dim}");
            }
        }
    }
}

#[test]
fn frequencies_and_phases_follow_the_leverage_density() {
    for dim in 1..=3 {
        let operator = gaussian(dim);
        let [penalty, other] =
            [8.0, 12.0].map(|size| operator.penalty_for_dimension(size, 0.5, 0.5).unwrap());
        let sample =
            Sampler::leverage(&operator, penalty).draw(Form::Phase, DRAWS, &mut Stream::new(2, &[])).unwrap();
        let (w, b) = (sample.features.frequencies(), sample.features.biases());
        // The means of cos(t w₀) and of cos(t w₀) cos 2b under ℓ dτ/d, by quadrature.
        let worst_score = |penalty: Penalty| {
            let (nodes, total) = (operator.grid().nodes(), operator.effective_dimension(penalty));
            let leverages = operator.leverage(penalty, nodes);
            let scores = [0.0, 0.3, 0.6, 1.0, 1.5].map(|t: f64| {
                let mass = |k: usize| operator.weights()[k] * (t * nodes[(k, 0)]).cos() / total;
                let even: f64 = leverages.iter().enumerate().map(|(k, l)| mass(k) * l.total()).sum();
                let odd: f64 =
                    leverages.iter().enumerate().map(|(k, l)| mass(k) * (l.cos - l.sin) / 2.0).sum();
                let wave = |j: usize| (t * w[(j, 0)]).cos();
                let of_phase = score((0..DRAWS).map(|j| wave(j) * (2.0 * b[j]).cos()), odd);
                if t == 0.0 { of_phase } else { of_phase.max(score((0..DRAWS).map(wave), even)) }
            });
            scores.into_iter().fold(0.0, f64::max)
        };
        assert!(worst_score(penalty) < 4.0, "d = {dim}: {}", worst_score(penalty));
        assert!(worst_score(other) > 5.0, "d = {dim}: another penalty passes, {}", worst_score(other));

        // ℓ/q is d(λ) at every feature, so d_max = d in (2.7).
        for (j, leverage) in operator.leverage(penalty, w.subrows(0, 50)).into_iter().enumerate() {
            assert!((leverage.at_phase(b[j]) / sample.densities[j] - 8.0).abs() < 1e-8);
        }
    }
}

#[test]
fn the_streamed_operator_is_that_of_the_drawn_features_and_tends_to_the_mean() {
    let operator = gaussian(2);
    let penalty = operator.penalty_for_dimension(15.0, 0.5, 0.5).unwrap();
    let sampler = Sampler::leverage(&operator, penalty);
    for form in [Form::Phase, Form::CosSin] {
        let deviation = |empirical: Empirical| empirical.deviation(penalty).unwrap();
        let streamed = deviation(sampler.empirical(form, DRAWS, &mut Stream::new(3, &[])).unwrap());
        let mut sample = sampler.draw(form, DRAWS, &mut Stream::new(3, &[])).unwrap();
        assert!((deviation(Empirical::of(&operator, &sample).unwrap()) - streamed).abs() < 1e-8);
        assert!(streamed < 3.0 * (15.0 / DRAWS as f64).sqrt(), "{streamed}");
        sample.densities.fill(1.0);
        assert!(deviation(Empirical::of(&operator, &sample).unwrap()) > 2.0);
    }
}

#[test]
fn points_on_the_circle_follow_their_tilt() {
    let points = Circle::draw(DRAWS, 0.8, &mut Stream::new(4, &[]));
    let sines = || points.iter().map(|point| point.0.sin());
    assert!(score(sines(), 0.8 * std::f64::consts::FRAC_2_PI) < 4.0);
    assert!(score(sines(), 0.7 * std::f64::consts::FRAC_2_PI) > 8.0);
    assert!(score(points.iter().map(|(v, weight)| weight * v.sin()), 0.0) < 4.0);
}

#[test]
fn bad_requests_are_refused() {
    let operator = gaussian(1);
    let sampler = Sampler::leverage(&operator, Penalty::new(1e-3, 0.0, 1.0).unwrap());
    for (form, count) in [(Form::Tanh, 5), (Form::Phase, 0), (Form::CosSin, usize::MAX)] {
        assert!(sampler.draw(form, count, &mut Stream::new(0, &[])).is_err());
    }
}

#[test]
fn first_draws_are_pinned() {
    // A change here changes every stored result.
    let operator = gaussian(2);
    let penalty = operator.penalty_for_dimension(6.0, 0.5, 0.5).unwrap();
    let stream = || Stream::new(7, &[]);
    let first = |features: Features| [features.frequencies()[(0, 1)], features.biases()[0]];
    let drawn = |sampler: Sampler| first(sampler.draw(Form::Phase, 1, &mut stream()).unwrap().features);
    let found = [
        drawn(Sampler::leverage(&operator, penalty)),
        drawn(Sampler::plain(&operator, penalty)),
        first(Features::uniform(Form::Tanh, 2, 3.0, 1, &mut stream())),
        Circle::draw(1, 0.5, &mut stream())[0].into(),
    ];
    assert_eq!(
        format!("{found:.6?}"),
        "[[-0.122244, 1.196865], [-0.196970, 1.196865], [1.914377, 2.472884], [2.573162, 0.666667]]"
    );
}
