//! The vector forms of the elementary functions against the standard library.

use std::f64::consts::FRAC_PI_2;

use rflab_core::elementary::{self, LARGEST_ANGLE};
use rflab_core::random::Stream;

/// A name, the form for slices, the form for one number, and the reference.
type Case = (&'static str, fn(&mut [f64]), fn(f64) -> f64, fn(f64) -> f64);

const CASES: [Case; 5] = [
    ("sin", elementary::sin_in_place, |x| elementary::sin_cos(x).0, f64::sin),
    ("cos", elementary::cos_in_place, |x| elementary::sin_cos(x).1, f64::cos),
    ("exp", elementary::exp_in_place, elementary::exp, f64::exp),
    ("tanh", elementary::tanh_in_place, elementary::tanh, f64::tanh),
    ("ln", elementary::ln_in_place, elementary::ln, f64::ln),
];

fn moderate_arguments() -> Vec<f64> {
    let mut stream = Stream::new(1, &["arguments"]);
    let mut arguments: Vec<f64> = (0..20_000).map(|k| f64::from(k * k) * FRAC_PI_2).collect();
    for reach in [1e-310, 1e-8, 1.0, 3.0, 30.0, 760.0, 1e6, LARGEST_ANGLE] {
        arguments.extend((0..50_000).map(|_| stream.between(-reach, reach)));
    }
    arguments
}

fn assert_close(arguments: &[f64]) {
    for (name, in_place, _, reference) in CASES {
        let mut values = arguments.to_vec();
        in_place(&mut values);
        // The reference's own tanh is off by up to two ulp.
        let allowed = if name == "tanh" { 3 } else { 1 };
        for (&x, value) in arguments.iter().zip(values) {
            let expected = reference(x);
            let near = expected.is_finite() && value.to_bits().abs_diff(expected.to_bits()) <= allowed;
            let same = value == expected || (value.is_nan() && expected.is_nan());
            assert!(near || same, "{name}({x:e}) = {value:e}, not {expected:e}");
        }
    }
}

#[test]
fn values_are_within_an_ulp() {
    assert_close(&moderate_arguments());
}

#[test]
fn slices_take_every_double() {
    let edges = [0.0, 5e-324, f64::MIN_POSITIVE, 1.0, 709.78, 709.79, 745.1, 745.2, 1e13, 1e300, f64::MAX];
    let all = edges.into_iter().chain([f64::INFINITY, f64::NAN]);
    assert_close(&all.flat_map(|x| [x, -x]).collect::<Vec<_>>());
    assert!(elementary::sin_cos(2.0 * LARGEST_ANGLE).0.is_nan());
}

#[test]
fn vector_and_scalar_code_give_the_same_bits() {
    let arguments = moderate_arguments();
    for (name, in_place, scalar, _) in CASES {
        let mut values = arguments.clone();
        in_place(&mut values);
        assert!(arguments.iter().zip(values).all(|(&x, y)| scalar(x).to_bits() == y.to_bits()), "{name}");
    }
    let (mut sines, mut cosines) = (arguments.clone(), arguments.clone());
    elementary::sin_cos_in_place(&mut sines, &mut cosines);
    assert!(arguments.into_iter().map(elementary::sin_cos).eq(sines.into_iter().zip(cosines)));
}
