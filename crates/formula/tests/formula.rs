//! Formulas: their values, their derivatives and their faults.

use std::f64::consts::{E, PI};

use rflab_formula::{Formula, MAX_DEPTH, MAX_LENGTH, Variable};

fn parse(text: &str) -> Formula {
    Formula::parse(text, &Variable::COORDINATES).unwrap()
}

#[test]
fn operators_bind_as_in_mathematics() {
    let cases = [
        ("-x^2", -9.0),
        ("2^3^2", 512.0),
        ("2**-1*x", 1.5),
        ("x-1-1", 1.0),
        ("x/2/3", 0.5),
        ("1e-3*x + .5E1", 5.003),
        ("2*-x", -6.0),
        ("(-x)^3", -27.0),
        (" SIN( Pi/2 )\t* X\n", 3.0),
        ("π − x", PI - 3.0),
        ("2*e - ln(e)", 2.0 * E - 1.0),
        ("max(x, 4) + min(x, 4) + sign(y) + abs(-x)", 10.0),
        ("(x < 3) + 2*(x <= 3) + 4*(x > 2) + 8*(x >= 4) + 16*(x ≥ 3)", 22.0),
        ("1 + x > 2*x", 0.0),
        ("if(x > 4, log(-x), 7) + IF(y, 1/y, 1) + if(2 > 1, x, 0)", 11.0),
        ("4*arctan(x/3)", PI),
    ];
    for (text, value) in cases {
        assert!((parse(text).at([3.0, 0.0, 0.0]) - value).abs() < 1e-15, "{text}");
    }
    assert!(parse("0*log(x)").at([-1.0, 0.0, 0.0]).is_nan());
    assert!(parse("max(sqrt(x), 1)").at([-1.0, 0.0, 0.0]).is_nan());
    assert!(parse("if(sqrt(x) < 1, 2, 3)").at([-1.0, 0.0, 0.0]).is_nan());
}

#[test]
fn a_branch_that_is_not_taken_leaves_no_trace_in_derivatives() {
    for text in ["max(x, 0)^1.5", "if(x > 0, x^1.5, 0)", "(1 + y)*sqrt(max(0, x))^3"] {
        let second = parse(text).derivative(Variable::X).derivative(Variable::X);
        assert_eq!(second.at([-0.5, 0.0, 0.0]), 0.0, "{text}");
        assert!((second.at([0.25, 0.0, 0.0]) - 1.5).abs() < 1e-14, "{text}");
    }
}

#[test]
fn derivatives_match_differences() {
    let functions = "sin cos tan asin acos atan sinh cosh tanh sech asinh atanh exp expm1 log log1p log2 \
                     log10 sqrt cbrt erf erfc abs sign floor";
    let calls = functions.split_whitespace().map(|name| format!("{name}(x^2*y + 0.1)"));
    let others = [
        "acosh(2+x)",
        "x^y",
        "y^x",
        "x^x",
        "(x-2)^3",
        "x/(y+x)",
        "atan2(y*x, 1-x)",
        "min(x^2,y)",
        "max(x,x^3)",
        "if(x < y, x^3*y, 1/x)",
    ];
    for text in calls.chain(others.map(String::from)) {
        let mut formula = parse(&text);
        for variable in [0, 1, 0] {
            let derivative = formula.derivative(Variable::COORDINATES[variable]);
            let at = |step: f64| {
                formula.at(std::array::from_fn(|i| [0.6, 0.7, 0.0][i] + step * f64::from(i == variable)))
            };
            let difference = (at(1e-5) - at(-1e-5)) / 2e-5;
            assert!(
                (derivative.at([0.6, 0.7, 0.0]) - difference).abs() < 1e-7 * (1.0 + difference.abs()),
                "{text}"
            );
            formula = derivative;
        }
    }
}

#[test]
fn faults_name_the_place_and_the_cause() {
    let (long, deep) = ("x+".repeat(MAX_LENGTH), "(".repeat(MAX_LENGTH / 2));
    let cases = [
        ("2x", 2, "needs `*`"),
        ("0,5", 2, "decimals take a point"),
        ("sin(x", 6, "`)`"),
        ("sin x", 5, "`(`"),
        ("1 + t", 5, "`t` is unknown"),
        ("foo(x)", 1, "the functions are"),
        ("", 1, "it ends"),
        ("1.2.3", 1, "not a finite number"),
        ("1e999", 1, "not a finite number"),
        ("0 < x < 1", 7, "do not chain"),
        ("if(x, 1)", 8, "`,`"),
        ("max(x)", 6, "`,`"),
        (&long, MAX_LENGTH + 1, "longer"),
        (&deep, MAX_DEPTH + 1, "deeper"),
        (&"-".repeat(9000), MAX_DEPTH + 1, "deeper"),
    ];
    for (text, character, cause) in cases {
        let error = Formula::parse(text, &Variable::COORDINATES).unwrap_err();
        assert!(error.character == character && error.cause.contains(cause), "{text:.20}: {error}");
    }
}
