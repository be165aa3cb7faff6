//! The functions of one argument that formulas know.

use std::sync::LazyLock;

use Shape::{Abs, Analytic, Floor, Monotone, Sign};

use crate::{Enclosure, Formula, Variable};

/// A function, and its derivative as a formula in `x`.
pub(crate) struct Definition {
    pub name: &'static str,
    pub value: fn(f64) -> f64,
    derivative: &'static str,
    pub shape: Shape,
}

/// How a function is enclosed.
#[derive(Clone, Copy)]
pub(crate) enum Shape {
    /// By a rule of its own.
    Analytic(fn(Enclosure) -> Enclosure),
    /// By its ends and its derivative, as it is monotone on its domain, which has these ends.
    Monotone(f64, f64),
    Abs,
    Sign,
    Floor,
}

const ANY: f64 = f64::INFINITY;

const fn define(
    name: &'static str,
    value: fn(f64) -> f64,
    derivative: &'static str,
    shape: Shape,
) -> Definition {
    Definition { name, value, derivative, shape }
}

/// −1, 0 or 1.
pub(crate) fn sign(x: f64) -> f64 {
    if x == 0.0 { 0.0 } else { x.signum() }
}

const DEFINITIONS: &[Definition] = &[
    define("sin", f64::sin, "cos(x)", Analytic(Enclosure::sin)),
    define("cos", f64::cos, "-sin(x)", Analytic(Enclosure::cos)),
    define("tan", f64::tan, "1 + tan(x)^2", Analytic(|x| x.sin() / x.cos())),
    define("asin", f64::asin, "1/sqrt(1 - x^2)", Monotone(-1.0, 1.0)),
    define("acos", f64::acos, "-1/sqrt(1 - x^2)", Monotone(-1.0, 1.0)),
    define("atan", f64::atan, "1/(1 + x^2)", Monotone(-ANY, ANY)),
    define("sinh", f64::sinh, "cosh(x)", Analytic(Enclosure::sinh)),
    define("cosh", f64::cosh, "sinh(x)", Analytic(Enclosure::cosh)),
    define("tanh", f64::tanh, "sech(x)^2", Analytic(Enclosure::tanh)),
    define("sech", |x| 1.0 / x.cosh(), "-sech(x)*tanh(x)", Analytic(|x| x.cosh().powf(-1.0))),
    define("asinh", libm::asinh, "1/sqrt(x^2 + 1)", Monotone(-ANY, ANY)),
    define("acosh", libm::acosh, "1/sqrt(x^2 - 1)", Monotone(1.0, ANY)),
    define("atanh", libm::atanh, "1/(1 - x^2)", Monotone(-1.0, 1.0)),
    define("exp", f64::exp, "exp(x)", Analytic(Enclosure::exp)),
    define("expm1", f64::exp_m1, "exp(x)", Monotone(-ANY, ANY)),
    define("log", f64::ln, "1/x", Analytic(Enclosure::ln)),
    define("log1p", f64::ln_1p, "1/(1 + x)", Monotone(-1.0, ANY)),
    define("log2", f64::log2, "1/(log(2)*x)", Monotone(0.0, ANY)),
    define("log10", f64::log10, "1/(log(10)*x)", Monotone(0.0, ANY)),
    define("sqrt", f64::sqrt, "0.5/sqrt(x)", Analytic(Enclosure::sqrt)),
    define("cbrt", f64::cbrt, "1/(3*cbrt(x)^2)", Analytic(Enclosure::cbrt)),
    define("erf", libm::erf, "2/sqrt(pi)*exp(-x^2)", Monotone(-ANY, ANY)),
    define("erfc", libm::erfc, "-2/sqrt(pi)*exp(-x^2)", Monotone(-ANY, ANY)),
    define("abs", f64::abs, "sign(x)", Abs),
    define("sign", sign, "0", Sign),
    define("floor", f64::floor, "0", Floor),
];

/// A place in the list of definitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Function(u8);

impl Function {
    /// The function with this name. `ln` is `log`, and `arcsin` is `asin`.
    pub fn named(name: &str) -> Option<Self> {
        let name = if name == "ln" { "log".to_owned() } else { name.replacen("arc", "a", 1) };
        DEFINITIONS
            .iter()
            .zip(0..)
            .find(|(definition, _)| definition.name == name)
            .map(|(_, place)| Self(place))
    }

    pub fn definition(self) -> &'static Definition {
        &DEFINITIONS[usize::from(self.0)]
    }

    /// The derivative, as a formula in `x`.
    pub fn derivative(self) -> &'static Formula {
        static DERIVATIVES: LazyLock<Vec<Formula>> = LazyLock::new(|| {
            let parse = |own: &Definition| Formula::parse(own.derivative, &[Variable::X]);
            DEFINITIONS.iter().map(|own| parse(own).expect("the derivatives are valid formulas")).collect()
        });
        &DERIVATIVES[usize::from(self.0)]
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        DEFINITIONS.iter().map(|definition| definition.name)
    }
}
