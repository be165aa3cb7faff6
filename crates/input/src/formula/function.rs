//! The functions of one argument that formulas know.

/// A function, and its derivative as a formula in `x`.
pub(super) struct Definition {
    pub name: &'static str,
    pub value: fn(f64) -> f64,
    pub derivative: &'static str,
}

const fn define(name: &'static str, value: fn(f64) -> f64, derivative: &'static str) -> Definition {
    Definition { name, value, derivative }
}

const DEFINITIONS: &[Definition] = &[
    define("sin", f64::sin, "cos(x)"),
    define("cos", f64::cos, "-sin(x)"),
    define("tan", f64::tan, "1 + tan(x)^2"),
    define("asin", f64::asin, "1/sqrt(1 - x^2)"),
    define("acos", f64::acos, "-1/sqrt(1 - x^2)"),
    define("atan", f64::atan, "1/(1 + x^2)"),
    define("sinh", f64::sinh, "cosh(x)"),
    define("cosh", f64::cosh, "sinh(x)"),
    define("tanh", f64::tanh, "sech(x)^2"),
    define("sech", |x| 1.0 / x.cosh(), "-sech(x)*tanh(x)"),
    define("asinh", libm::asinh, "1/sqrt(x^2 + 1)"),
    define("acosh", libm::acosh, "1/sqrt(x^2 - 1)"),
    define("atanh", libm::atanh, "1/(1 - x^2)"),
    define("exp", f64::exp, "exp(x)"),
    define("expm1", f64::exp_m1, "exp(x)"),
    define("log", f64::ln, "1/x"),
    define("log1p", f64::ln_1p, "1/(1 + x)"),
    define("log2", f64::log2, "1/(log(2)*x)"),
    define("log10", f64::log10, "1/(log(10)*x)"),
    define("sqrt", f64::sqrt, "0.5/sqrt(x)"),
    define("cbrt", f64::cbrt, "1/(3*cbrt(x)^2)"),
    define("erf", libm::erf, "2/sqrt(pi)*exp(-x^2)"),
    define("erfc", libm::erfc, "-2/sqrt(pi)*exp(-x^2)"),
    define("abs", f64::abs, "sign(x)"),
    define("sign", |x| if x == 0.0 { 0.0 } else { x.signum() }, "0"),
    define("floor", f64::floor, "0"),
];

/// A place in the list of definitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Function(u8);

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

    pub fn names() -> impl Iterator<Item = &'static str> {
        DEFINITIONS.iter().map(|definition| definition.name)
    }
}
