//! Features and their derivatives against closed forms.

use rflab_core::dense::Mat;
use rflab_core::random::Stream;
use rflab_features::{Features, Form};

#[test]
fn values_and_derivatives_match_closed_forms() {
    let mut stream = Stream::new(1, &[]);
    let points = Mat::from_fn(7, 3, |_, _| stream.between(-1.0, 1.0));
    for form in [Form::Phase, Form::CosSin, Form::Tanh] {
        let features = Features::uniform(form, 3, 2.5, 5, &mut stream);
        let (w, jet) = (features.frequencies(), features.at(points.as_ref()));
        let found = [jet.values(), jet.derivative(&[1]), jet.derivative(&[0, 2])];
        for (i, function) in (0..7).flat_map(|i| (0..features.size()).map(move |function| (i, function))) {
            let j = function % 5;
            let z = (0..3).map(|k| w[(j, k)] * points[(i, k)]).sum::<f64>() + features.biases()[j];
            let profile = match form {
                Form::Phase => [z.cos(), -z.sin(), -z.cos()].map(|value| value * 2f64.sqrt()),
                Form::CosSin if function < 5 => [z.cos(), -z.sin(), -z.cos()],
                Form::CosSin => [z.sin(), z.cos(), -z.sin()],
                Form::Tanh => [z.tanh(), z.cosh().powi(-2), -2.0 * z.sinh() / z.cosh().powi(3)],
            };
            for (order, chain) in [1.0, w[(j, 1)], w[(j, 0)] * w[(j, 2)]].into_iter().enumerate() {
                let gap = found[order][(i, function)] - chain * profile[order];
                assert!(gap.abs() < 2e-14, "{form:?}, order {order}: {gap:e}");
            }
        }
    }
}
