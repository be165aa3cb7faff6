//! The distinct functions of a span, in groups that are orthogonal on the cube.

use rflab_core::dense::Mat;
use rflab_features::{Features, Form};
use rflab_formula::Point;

/// The function of k·x + bias.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Function {
    Cos,
    Sin,
    Tanh,
}

/// One function of the span.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Column {
    pub k: Point,
    pub bias: f64,
    /// The sum of the squares of its multiples among the features. The coefficients of least norm share
    /// it out, which divides the square of its coefficient by this.
    pub copies: f64,
}

/// The cosines, which fit the even part of the target; the sines, which fit the odd part; or all tanh.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub function: Function,
    pub columns: Vec<Column>,
}

impl Group {
    pub fn all(features: &Features) -> Vec<Self> {
        let functions: &[_] =
            if features.form() == Form::Tanh { &[Function::Tanh] } else { &[Function::Cos, Function::Sin] };
        let groups = functions.iter().map(|&function| Self::new(function, features));
        groups.filter(|group| !group.columns.is_empty()).collect()
    }

    fn new(function: Function, features: &Features) -> Self {
        let mut columns: Vec<Column> = Vec::new();
        for (row, &bias) in features.frequencies().row_iter().zip(features.biases()) {
            let k: Point = std::array::from_fn(|axis| if axis < row.ncols() { row[axis] } else { 0.0 });
            let is_constant = k == [0.0; 3];
            if is_constant && bias == 0.0 && function != Function::Cos {
                continue;
            }
            let is_multiple = |own: &&mut Column| {
                own.k == k && (is_constant || own.bias == bias) || own.k == k.map(|k| -k) && own.bias == -bias
            };
            match columns.iter_mut().find(is_multiple) {
                Some(own) if bias != 0.0 => own.copies += (bias.tanh() / own.bias.tanh()).powi(2),
                Some(own) => own.copies += 1.0,
                None => columns.push(Column { k, bias, copies: 1.0 }),
            }
        }
        Self { function, columns }
    }

    /// The value at −x over that at x, for the groups whose rules are halved.
    pub fn parity(&self) -> f64 {
        if self.function == Function::Sin { -1.0 } else { 1.0 }
    }

    /// The factors of this group's value and gradient at sign · x, over those at x.
    pub fn reflection(&self, sign: f64) -> [f64; 4] {
        let value = if sign < 0.0 { self.parity() } else { 1.0 };
        [value, sign * value, sign * value, sign * value]
    }

    /// Features that hold these columns, and the place of the first among their functions.
    pub fn features(&self, dim: usize) -> (Features, usize) {
        let frequencies = Mat::from_fn(self.columns.len(), dim, |j, axis| self.columns[j].k[axis]);
        let form = if self.function == Function::Tanh { Form::Tanh } else { Form::CosSin };
        let first = if self.function == Function::Sin { self.columns.len() } else { 0 };
        (Features::new(form, frequencies, self.columns.iter().map(|own| own.bias).collect()), first)
    }
}
