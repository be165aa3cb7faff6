//! Enclosures hold the values of seeded random formulas, and bound the errors of their interpolants.

use std::f64::consts::PI;

use rflab_core::random::Stream;
use rflab_formula::{Enclosure, Formula, Interval, Switch, Variable};

const FUNCTIONS: &str = "sin cos tan asin acos atan sinh cosh tanh sech asinh acosh atanh exp expm1 log log1p \
                         log2 log10 sqrt cbrt erf erfc abs sign floor";
const PATTERNS: &str = "A+B A-B A*B A/B A^B A^2 A^3 A^-1 A^-2 A^0.7 A^-1.4 min(A,B) max(A,B) atan2(A,B) A<B A>=B \
                        if(A<B,B,A*A) if(A,B,1) 30*A";

fn parse(text: &str) -> Formula {
    Formula::parse(text, &Variable::COORDINATES).unwrap()
}

fn random_text(stream: &mut Stream, depth: usize) -> String {
    let pick = |stream: &mut Stream, list: &'static str| {
        let words: Vec<_> = list.split_whitespace().collect();
        words[stream.index(words.len())]
    };
    match stream.index(if depth == 0 { 3 } else { 12 }) {
        0 | 1 => pick(stream, "x y").into(),
        2 => format!("({:.2})", stream.between(-2.0, 2.0)),
        3..7 => format!("{}({})", pick(stream, FUNCTIONS), random_text(stream, depth - 1)),
        _ => {
            let [a, b] = [(); 2].map(|()| random_text(stream, depth - 1));
            format!("({})", pick(stream, PATTERNS).replace('A', &a).replace('B', &b))
        }
    }
}

fn random_side(stream: &mut Stream) -> Interval {
    let start = if stream.index(8) == 0 { 0.0 } else { stream.between(-2.0, 2.0) };
    Interval::new(start, start + stream.sign() * 10f64.powf(stream.between(-4.0, 0.7)))
}

fn enclose(formula: &Formula, sides: [Interval; 2]) -> (Enclosure, Vec<Switch>) {
    let mut variables = [0.0.into(); 7];
    (0..2).for_each(|axis| variables[axis] = Enclosure::coordinate(axis, sides[axis]));
    formula.enclose(&variables)
}

fn at(side: Interval, fraction: f64) -> f64 {
    (side.low + fraction * side.width()).min(side.high)
}

/// The rounding of the formula in doubles: the width of its enclosure at a point.
fn rounding(formula: &Formula, x: f64, y: f64) -> f64 {
    enclose(formula, [x, y].map(Interval::from)).0.range().width()
}

#[test]
fn ranges_hold_the_values_and_monotone_functions_are_monotone() {
    let (mut stream, mut bounded) = (Stream::new(1, &["ranges"]), 0);
    for _ in 0..20_000 {
        let text = random_text(&mut stream, 4);
        let (formula, sides) = (parse(&text), [(); 2].map(|()| random_side(&mut stream)));
        let (enclosure, y) = (enclose(&formula, sides).0, at(sides[1], stream.uniform()));
        let places =
            [1e-9, 0.2, stream.between(0.3, 0.7), 0.8, 1.0 - 1e-9].map(|fraction| at(sides[0], fraction));
        let values = places.map(|x| formula.at([x, y, 0.0]));
        let noise = 1e-300 + places.iter().map(|&x| rounding(&formula, x, y)).fold(0.0, f64::max);
        if !values.iter().all(|value| value.is_finite()) {
            continue;
        }
        let range = enclosure.range() + Interval::symmetric(noise);
        assert!(
            values.iter().all(|&value| range.contains(value)),
            "{text} on {sides:?}: {values:?}, {range:?}"
        );
        let keeps = |sign: f64| values.windows(2).all(|pair| sign * (pair[1] - pair[0]) >= -2.0 * noise);
        assert!(!enclosure.is_monotone(0) || keeps(1.0) || keeps(-1.0), "{text} on {sides:?}: {values:?}");
        bounded += usize::from(range.width().is_finite());
    }
    assert!(bounded > 10_000);
}

#[test]
fn the_variation_bounds_the_chebyshev_coefficients() {
    const COUNT: usize = 48;
    let (mut stream, mut analytic) = (Stream::new(2, &["coefficients"]), 0);
    let angles: [f64; COUNT] = std::array::from_fn(|j| PI * (j as f64 + 0.5) / COUNT as f64);
    for _ in 0..20_000 {
        let text = random_text(&mut stream, 4);
        let (formula, sides) = (parse(&text), [(); 2].map(|()| random_side(&mut stream)));
        let ((enclosure, switches), y) = (enclose(&formula, sides), at(sides[1], stream.uniform()));
        let places = angles.map(|angle| at(sides[0], (1.0 + angle.cos()) / 2.0));
        let values = places.map(|x| formula.at([x, y, 0.0]));
        if !switches.is_empty() || !enclosure.variation().is_finite() || !values.iter().all(|v| v.is_finite())
        {
            continue;
        }
        let noise = 1e-10 * enclosure.range().magnitude() + 10.0 * rounding(&formula, places[9], y) + 1e-300;
        for degree in [1, 2, 5, 12, 20] {
            let terms =
                values.iter().zip(angles).map(|(value, angle)| value * (f64::from(degree) * angle).cos());
            let coefficient = 2.0 * terms.sum::<f64>() / COUNT as f64;
            let bound = 2.01 * enclosure.variation() / 2f64.powi(degree);
            assert!(
                coefficient.abs() <= bound + noise,
                "{text} on {sides:?}: {coefficient} at degree {degree}"
            );
        }
        analytic += 1;
    }
    assert!(analytic > 8000);
}

#[test]
fn rounding_is_outward() {
    let mut stream = Stream::new(3, &["rounding"]);
    for text in ["x*y - x/y + 0.1", "exp(x)*sin(30*y) - log(x^2 + 1)", "tanh(x - y)^3 + erf(y)/cosh(x)"] {
        let formula = parse(text);
        for _ in 0..200 {
            let [x, y] = [(); 2].map(|()| stream.between(-2.0, 2.0));
            let range = enclose(&formula, [x, y].map(Interval::from)).0.range();
            let exact = formula.precisely([x, y, 0.0], [0.0; 3], 128);
            assert!((&exact - range.low).to_f64() >= 0.0 && (&exact - range.high).to_f64() <= 0.0, "{text}");
            assert!(range.width() < 1e-12 * (1.0 + range.magnitude()), "{text}");
        }
    }
}

#[test]
fn only_switches_that_matter_are_reported() {
    let square = [Interval::new(-1.0, 1.0); 2];
    let cases = [
        ("abs(x + 2) + max(y, -3)", 0),
        ("abs(x - y)*sign(y - x)", 1),
        ("if((x < 0.5)*(y < 0.5), 1, x)", 2),
        ("if(x > 5, abs(y), x)", 0),
        ("atan2(y, x - 3)", 1),
        ("floor(x/4)", 1),
    ];
    for (text, count) in cases {
        assert_eq!(enclose(&parse(text), square).1.len(), count, "{text}");
    }
    let formula = parse("1 + max(x, 0.25)");
    let switch = enclose(&formula, square).1[0];
    assert_eq!(formula.switching_function(&switch).at([0.25, 0.7, 0.0]), 0.0);
    assert_eq!(switch.function.axes(), [true, false, false]);
}

#[test]
fn a_ramp_is_exactly_zero_where_it_is_flat() {
    for text in ["abs(1 - 1e20*x^2) + (1 - 1e20*x^2)", "max(exp(9*x), 1) - exp(9*x)"] {
        assert_eq!(enclose(&parse(text), [Interval::new(0.5, 0.9); 2]).0.range(), Interval::ZERO, "{text}");
    }
}

#[test]
fn the_tails_of_fronts_are_tame() {
    let far = [Interval::new(0.5, 0.9), Interval::ZERO];
    for text in
        ["x + 1/(1 + exp(1e3*x))", "x + tanh(1e9*x)", "x + sech(300*x)", "x + erf(1e4*x)", "atan(1e9*x)"]
    {
        assert!(enclose(&parse(text), far).0.variation() < 1.0, "{text}");
    }
}
