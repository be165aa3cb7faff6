//! A formula at many points at once. Each step is then read once, and its loop can use vector instructions.

use crate::tape::{Operator, Step};
use crate::{Formula, Variable};

/// The points that go through the steps together, so that all their values stay in the cache.
const CHUNK: usize = 128;

impl Formula {
    /// The values at `count` points. `values` gives those of a variable: one for each point, or one for all.
    ///
    /// # Panics
    /// If a variable has more than one value, and fewer than `count`.
    pub fn at_each<'a>(&self, count: usize, values: &dyn Fn(Variable) -> &'a [f64]) -> Vec<f64> {
        let (mut results, mut table) =
            (Vec::with_capacity(count), Vec::with_capacity(self.0.len() * count.min(CHUNK)));
        for start in (0..count).step_by(CHUNK) {
            let width = CHUNK.min(count - start);
            table.resize(self.0.len() * width, 0.0);
            for (slot, &step) in self.0.iter().enumerate() {
                let (earlier, rest) = table.split_at_mut(slot * width);
                let (own, of) = (&mut rest[..width], |slot: usize| &earlier[slot * width..][..width]);
                match step {
                    Step::Number(bits) => own.fill(f64::from_bits(bits)),
                    Step::Variable(variable) => match values(variable) {
                        &[value] => own.fill(value),
                        all => own.copy_from_slice(&all[start..start + width]),
                    },
                    Step::Call(function, a) => {
                        let function = function.definition().value;
                        combine(own, of(a), of(a), |a, _| function(a));
                    }
                    Step::Binary(Operator::Add, a, b) => combine(own, of(a), of(b), |a, b| a + b),
                    Step::Binary(Operator::Subtract, a, b) => combine(own, of(a), of(b), |a, b| a - b),
                    Step::Binary(Operator::Multiply, a, b) => combine(own, of(a), of(b), |a, b| a * b),
                    Step::Binary(Operator::Power, a, b) if self.0[b].number() == Some(3.0) => {
                        combine(own, of(a), of(a), |a, _| a * a * a)
                    }
                    Step::Binary(operator, a, b) => combine(own, of(a), of(b), |a, b| operator.apply(a, b)),
                    Step::If(condition, a, b) => {
                        for (i, (own, &condition)) in own.iter_mut().zip(of(condition)).enumerate() {
                            let branch = if condition == 0.0 { b } else { a };
                            *own = if condition.is_nan() { condition } else { of(branch)[i] };
                        }
                    }
                }
            }
            results.extend_from_slice(&table[table.len() - width..]);
        }
        results
    }
}

#[inline(always)]
fn combine(results: &mut [f64], a: &[f64], b: &[f64], operation: impl Fn(f64, f64) -> f64) {
    for ((result, &a), &b) in results.iter_mut().zip(a).zip(b) {
        *result = operation(a, b);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_points_get_the_values_that_each_has_alone() {
        let formula = Formula::parse("if(x < 1, x^3/y, log(x) - max(x, y))*y + 2", &Variable::ALL).unwrap();
        let points: Vec<_> = (0..300).map(|i| f64::from(i) / 50.0 - 2.0).collect();
        let values = formula.at_each(300, &|own| if own == Variable::X { &points } else { &[2.5] });
        assert_eq!(values.len(), 300);
        assert!(
            points.iter().zip(values).all(|(&x, value)| (formula.at([x, 2.5, 0.0]) - value).abs() < 1e-14)
        );
    }
}
