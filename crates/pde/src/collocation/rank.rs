//! Whether a feature matrix is exactly singular, and why.

use rflab_core::Threads;
use rflab_core::precise::modular::{self, Element, Exponent};

use super::{Activation, FeatureMatrix};

/// Features that make a matrix singular at any points. They are counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependence {
    /// These two are the same.
    Repeated(usize, usize),
    /// These two differ only in sign.
    Opposite(usize, usize),
    /// This one has the frequency zero, so it gives a zero column or a second constant.
    Zero(usize),
}

impl FeatureMatrix<'_> {
    /// Each feature that adds less than its share of columns to the earlier ones, whatever the points.
    pub fn dependences(&self) -> Vec<Dependence> {
        let dependence = |(j, &(k, bias)): (usize, &(_, f64))| {
            let earlier = |wanted| self.ridges[..j].iter().position(|&ridge| ridge == wanted);
            let second_constant = || self.ridges[..j].iter().any(|&(other, bias)| other == k && bias != 0.0);
            let is_void = k == [0.0; 3] && (bias == 0.0 || second_constant());
            (earlier((k, bias)).map(|i| Dependence::Repeated(i, j)))
                .or_else(|| earlier((k.map(|k| -k), -bias)).map(|i| Dependence::Opposite(i, j)))
                .or(is_void.then_some(Dependence::Zero(j)))
        };
        self.ridges.iter().enumerate().filter_map(dependence).collect()
    }

    /// The exact rank. It also sees what the points or the operator make singular.
    pub(super) fn rank(&self, threads: Threads) -> usize {
        let (dim, i, one) = (self.at.dim, Element::i(), Element::from(1.0));
        let exact = |values: &[f64; 3]| values.map(Element::from);
        let sites: Vec<_> = (self.at.sites.iter())
            .map(|site| {
                let row = &site.row;
                (
                    site.x.map(Exponent::from),
                    Element::from(row.value),
                    exact(&row.gradient),
                    row.hessian.each_ref().map(exact),
                )
            })
            .collect();
        let columns = threads.map(self.ridges.len(), |feature| {
            let (k, bias) = self.ridges[feature];
            let (rate, bias, k) = (k.map(Exponent::from), Exponent::from(bias), exact(&k));
            let dot =
                |with: [Element; 3]| (1..dim).fold(with[0] * k[0], |sum, axis| sum + with[axis] * k[axis]);
            let mut columns = vec![Vec::new(); self.activation.columns()];
            for &(x, value, gradient, hessian) in &sites {
                let power = Element::exp((0..dim).fold(bias, |z, axis| z + rate[axis] * x[axis]));
                let (first, second) = (dot(gradient), dot(hessian.map(dot)));
                match self.activation {
                    // e^{±ik·x} span what the cosine and the sine span.
                    Activation::Fourier => {
                        columns[0].push((value - second + i * first) * power);
                        columns[1].push((value - second - i * first) * power.inverse());
                    }
                    Activation::Tanh => {
                        let tanh = (power * power - one) * (power * power + one).inverse();
                        columns[0]
                            .push(value * tanh + (one - tanh * tanh) * (first - (second + second) * tanh));
                    }
                }
            }
            columns
        });
        modular::rank(columns.into_iter().flatten().collect(), threads)
    }
}
