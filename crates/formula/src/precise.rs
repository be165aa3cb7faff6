//! A formula's value at any precision. Its constants are doubles, and are taken as exact.

use rflab_core::precise::Big;

use crate::tape::{Operator, Step};
use crate::{Formula, Point};

impl Formula {
    /// The value at a point with this normal, with each step right to about this many bits of 1 or of itself.
    pub fn precisely(&self, x: Point, normal: Point, bits: usize) -> Big {
        let variables = [x, normal].concat();
        self.precisely_at(&variables.iter().map(|&value| Big::new(value, bits)).collect::<Vec<_>>(), bits)
    }

    /// The same at values that need not be doubles, in the order of [`crate::Variable`]. Further ones are 0.
    pub fn precisely_at(&self, variables: &[Big], bits: usize) -> Big {
        let mut values: Vec<Big> = Vec::with_capacity(self.0.len());
        for step in &self.0 {
            values.push(match *step {
                Step::Number(number) => Big::new(f64::from_bits(number), bits),
                Step::Variable(variable) => {
                    variables.get(variable.place()).cloned().unwrap_or_else(|| Big::new(0.0, bits))
                }
                Step::Call(function, a) => call(function.definition().name, &values[a]),
                Step::Binary(operator, a, b) => apply(operator, &values[a], &values[b]),
                Step::If(condition, a, b) => {
                    values[if sign(&values[condition]) == 0.0 { b } else { a }].clone()
                }
            });
        }
        values.pop().expect("a formula has a step")
    }
}

fn sign(x: &Big) -> f64 {
    if x.to_wide().is_zero() { 0.0 } else { x.to_f64().signum() }
}

fn apply(operator: Operator, a: &Big, b: &Big) -> Big {
    let number = |value: f64| Big::new(value, a.bits());
    match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Chain if sign(a) == 0.0 || sign(b) == 0.0 => number(0.0),
        Operator::Multiply | Operator::Chain => a * b,
        Operator::Less | Operator::LessOrEqual => number(operator.apply(sign(&(a - b)), 0.0)),
        Operator::Divide => a / b,
        Operator::Power if b.floor() == *b && b.to_f64().abs() < 1e6 => {
            let power = a.powi(b.to_f64().abs() as usize);
            if sign(b) < 0.0 { number(1.0) / power } else { power }
        }
        Operator::Power if sign(a) == 0.0 => number(0f64.powf(b.to_f64())),
        Operator::Power => (a.ln() * b).exp(),
        Operator::Atan2 if sign(a) == 0.0 => Big::pi(a.bits()) * f64::from(sign(b) < 0.0),
        Operator::Atan2 => (a / ((a * a + b * b).sqrt() + b)).atan() * 2.0,
        Operator::Min | Operator::Max => if (a < b) == (operator == Operator::Min) { a } else { b }.clone(),
    }
}

fn call(name: &str, x: &Big) -> Big {
    let number = |value: f64| Big::new(value, x.bits());
    let (one, modulus) = (number(1.0), x * sign(x));
    let complement = || (&one - x * x).sqrt();
    match name {
        "sin" => x.sin(),
        "cos" => x.cos(),
        "tan" => x.sin() / x.cos(),
        "asin" => apply(Operator::Atan2, x, &complement()),
        "acos" => apply(Operator::Atan2, &complement(), x),
        "atan" => x.atan(),
        "sinh" => (x.exp() - (-x).exp()) / 2.0,
        "cosh" => (x.exp() + (-x).exp()) / 2.0,
        "tanh" => x.tanh(),
        "sech" => one / call("cosh", x),
        "asinh" => (modulus + (x * x + 1.0).sqrt()).ln() * sign(x),
        "acosh" => (x + (x * x - 1.0).sqrt()).ln(),
        "atanh" => ((&one + x) / (one - x)).ln() / 2.0,
        "exp" => x.exp(),
        "expm1" => x.exp() - 1.0,
        "log" => x.ln(),
        "log1p" => (x + 1.0).ln(),
        "log2" => x.ln() / number(2.0).ln(),
        "log10" => x.ln() / number(10.0).ln(),
        "sqrt" => x.sqrt(),
        "cbrt" => apply(Operator::Power, &modulus, &(one / 3.0)) * sign(x),
        "erf" => erf(&modulus) * sign(x),
        "erfc" => one - call("erf", x),
        "abs" => modulus,
        "sign" => number(sign(x)),
        "floor" => x.floor(),
        _ => number(f64::NAN),
    }
}

/// (2/√π) exp(−x²) Σ 2ⁿ x²ⁿ⁺¹ / (2n + 1)!!, whose terms are all positive for x ≥ 0.
fn erf(x: &Big) -> Big {
    let (square, bits) = (x * x, x.bits());
    if square.to_f64() > bits as f64 {
        return Big::new(1.0, bits);
    }
    let (mut term, mut sum, mut odd) = (x.clone(), x.clone(), 1.0);
    while term > sum.scaled(-(bits as i32)) {
        odd += 2.0;
        term = term * &square * 2.0 / odd;
        sum = sum + &term;
    }
    sum * (-square).exp() * 2.0 / Big::pi(bits).sqrt()
}

#[cfg(test)]
mod tests {
    use crate::function::Function;
    use crate::{Formula, Variable};

    #[test]
    fn every_function_and_operator_agrees_with_its_double() {
        let operators = [
            "x^3",
            "x^-2",
            "abs(x)^0.3",
            "atan2(x, -0.4)",
            "atan2(0.2, x)",
            "min(x, 0.1)",
            "max(x, 0.1)",
            "x < 0.7",
            "x >= 0.7",
            "if(x > 0, log(x), 2)",
        ];
        for text in Function::names().map(|name| format!("{name}(x)")).chain(operators.map(String::from)) {
            let formula = Formula::parse(&text, &[Variable::X]).unwrap();
            for x in [-2.5, -1.0, -0.3, 0.0, 0.7, 1.0, 1.9].map(|x| [x, 0.0, 0.0]) {
                let (double, precise) = (formula.at(x), formula.precisely(x, [0.0; 3], 128).to_f64());
                assert!(
                    !double.is_finite() || (precise - double).abs() <= 1e-14 * double.abs(),
                    "{text} at {x:?}"
                );
            }
        }
    }
}
