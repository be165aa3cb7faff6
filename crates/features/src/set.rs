//! Sets of features, with their values and derivatives at points.

use std::f64::consts::{PI, SQRT_2};
use std::fmt;

use rflab_core::dense::{Mat, MatRef, apply, product};
use rflab_core::random::Stream;
use rflab_core::{Activation, Threads, elementary};
use serde::{Deserialize, Serialize};

/// What a frequency w and a bias b make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    /// The function √2 cos(w·x + b) of RFM (3.1).
    Phase,
    /// The two functions cos(w·x + b) and sin(w·x + b) of RFM (3.3), which has b = 0.
    CosSin,
    /// The function tanh(w·x + b).
    Tanh,
}

impl From<Activation> for Form {
    /// The form in which RFM's Sections 4 and 5 use the activation.
    fn from(activation: Activation) -> Self {
        match activation {
            Activation::Fourier => Self::CosSin,
            Activation::Tanh => Self::Tanh,
        }
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(["phase", "cos-sin", "tanh"][*self as usize])
    }
}

/// N features of one form. Frequencies and points are the rows of a matrix with d columns.
///
/// In the form [`Form::CosSin`] there are 2N functions: all the cosines, then all the sines.
#[derive(Clone, Debug)]
pub struct Features {
    form: Form,
    frequencies: Mat<f64>,
    biases: Vec<f64>,
}

impl Features {
    /// Takes one bias for each frequency.
    ///
    /// # Panics
    /// If there is not one bias for each frequency.
    pub fn new(form: Form, frequencies: Mat<f64>, biases: Vec<f64>) -> Self {
        assert_eq!(frequencies.nrows(), biases.len(), "each frequency needs one bias");
        Self { form, frequencies, biases }
    }

    /// Draws frequencies uniformly from (−band, band)ᵈ, with phases from (0, π) or, for tanh, biases
    /// from (−band, band). A larger count from the same stream begins with the same features.
    pub fn uniform(form: Form, dim: usize, band: f64, count: usize, stream: &mut Stream) -> Self {
        let mut frequencies = Mat::zeros(count, dim);
        let draw = |row: usize| {
            (0..dim).for_each(|axis| frequencies[(row, axis)] = stream.between(-band, band));
            match form {
                Form::Phase => stream.between(0.0, PI),
                Form::CosSin => 0.0,
                Form::Tanh => stream.between(-band, band),
            }
        };
        let biases = (0..count).map(draw).collect();
        Self { form, frequencies, biases }
    }

    /// The form.
    pub fn form(&self) -> Form {
        self.form
    }

    /// The frequencies, one in each row.
    pub fn frequencies(&self) -> MatRef<'_, f64> {
        self.frequencies.as_ref()
    }

    /// The biases.
    pub fn biases(&self) -> &[f64] {
        &self.biases
    }

    /// The number of functions.
    pub fn size(&self) -> usize {
        self.biases.len() * if self.form == Form::CosSin { 2 } else { 1 }
    }

    /// Evaluates the activation at the points, once for all derivatives.
    ///
    /// # Panics
    ///
    /// If the points have another dimension than the frequencies.
    pub fn at(&self, points: MatRef<f64>) -> Jet<'_> {
        let count = self.biases.len();
        let mut first = product(points, self.frequencies.transpose(), Threads::One);
        let mut second = Mat::zeros(points.nrows(), count);
        for (j, bias) in self.biases.iter().enumerate() {
            let (first, second) = (first.col_as_slice_mut(j), second.col_as_slice_mut(j));
            first.iter_mut().for_each(|angle| *angle += bias);
            if self.form == Form::Tanh {
                elementary::tanh_in_place(first);
                second.iter_mut().zip(first).for_each(|(slope, t)| *slope = (1.0 - *t) * (1.0 + *t));
            } else {
                elementary::sin_cos_in_place(first, second);
            }
        }
        Jet { features: self, first, second }
    }

    /// The factor of a function's partial derivative, and whether it multiplies the sine or tanh. Otherwise it
    /// multiplies the cosine or tanh′, and at order 2 the product of tanh and tanh′.
    fn differentiate(&self, function: usize, axes: &[usize]) -> (f64, bool) {
        let (is_sine, j) = (function / self.biases.len(), function % self.biases.len());
        let amplitude = if self.form == Form::Phase { SQRT_2 } else { 1.0 };
        let chain = amplitude * axes.iter().map(|&axis| self.frequencies[(j, axis)]).product::<f64>();
        // Each derivative of a cosine turns it by a quarter, and a sine is three turns ahead.
        match (self.form, (axes.len() + 3 * is_sine) % 4) {
            (Form::Tanh, 0) => (chain, true),
            (Form::Tanh, 1) | (_, 0) => (chain, false),
            (Form::Tanh, _) => (-2.0 * chain, false),
            (_, 1) => (-chain, true),
            (_, 2) => (-chain, false),
            _ => (chain, true),
        }
    }

    /// For cosine and sine pairs: the function that each one's partial derivative is a multiple of, and the factor.
    pub fn as_multiples(&self, axes: &[usize]) -> Option<Vec<(usize, f64)>> {
        let multiple = |function: usize| {
            let (count, (factor, is_sine)) = (self.biases.len(), self.differentiate(function, axes));
            (usize::from(is_sine) * count + function % count, factor)
        };
        (self.form == Form::CosSin).then(|| (0..self.size()).map(multiple).collect())
    }

    /// The places of the functions of the first `count` features.
    pub fn places_of_first(&self, count: usize) -> Vec<usize> {
        (0..self.size()).filter(|function| function % self.biases.len() < count).collect()
    }

    /// Σⱼ coefficients\[j\] · functionⱼ at each point. The memory does not grow with the points.
    ///
    /// # Panics
    ///
    /// If the points have another dimension, or there is not one coefficient for each function.
    pub fn sum(&self, coefficients: &[f64], points: MatRef<f64>) -> Vec<f64> {
        let step = ((1 << 16) / self.size().max(1)).max(16);
        let part = |start: usize| {
            let points = points.subrows(start, step.min(points.nrows() - start));
            apply(self.at(points).values().as_ref(), coefficients)
        };
        (0..points.nrows()).step_by(step).flat_map(part).collect()
    }
}

/// Features at some points. Each matrix has a row for each point and a column for each function.
#[derive(Clone, Debug)]
pub struct Jet<'a> {
    features: &'a Features,
    /// The sine and the cosine, or tanh and its derivative.
    first: Mat<f64>,
    second: Mat<f64>,
}

impl Jet<'_> {
    /// The values.
    pub fn values(&self) -> Mat<f64> {
        self.derivative(&[])
    }

    /// A partial derivative: `&[0]` is ∂/∂x₀, and `&[0, 1]` is ∂²/∂x₀∂x₁. For tanh, up to order 2.
    ///
    /// # Panics
    /// If a derivative of tanh features has an order above 2.
    pub fn derivative(&self, axes: &[usize]) -> Mat<f64> {
        let Features { form, biases, .. } = self.features;
        assert!(*form != Form::Tanh || axes.len() <= 2, "tanh features have derivatives up to order 2");
        let mut result = Mat::zeros(self.first.nrows(), self.features.size());
        for function in 0..result.ncols() {
            let j = function % biases.len();
            let (first, second) = (self.first.col_as_slice(j), self.second.col_as_slice(j));
            let (factor, is_first) = self.features.differentiate(function, axes);
            let source = if is_first { first } else { second };
            let column = result.col_as_slice_mut(function);
            column.iter_mut().zip(source).for_each(|(entry, value)| *entry = factor * value);
            if *form == Form::Tanh && axes.len() == 2 {
                column.iter_mut().zip(first).for_each(|(entry, tanh)| *entry *= tanh);
            }
        }
        result
    }
}
