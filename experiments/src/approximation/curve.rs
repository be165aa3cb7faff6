//! A positive quantity that is measured at several sizes, with several seeds at each.

use rflab_core::statistics::{Estimate, largest, mean, smallest};
use rflab_features::Law;
use rflab_figures::Series;

/// Laws are fitted to the geometric mean over the seeds, and intervals resample the seeds.
pub(crate) struct Curve {
    sizes: Vec<f64>,
    /// The logarithms, by seed and then by size.
    logs: Vec<Vec<f64>>,
}

impl Curve {
    /// Takes the records by size and then by seed.
    pub fn new<Record>(
        sizes: impl IntoIterator<Item = f64>,
        records: &[Vec<Record>],
        pick: impl Fn(&Record) -> f64,
    ) -> Self {
        let of_seed = |seed: usize| records.iter().map(|seeds| pick(&seeds[seed]).ln()).collect();
        Self { sizes: sizes.into_iter().collect(), logs: (0..records[0].len()).map(of_seed).collect() }
    }

    /// The seeds of several curves at the same sizes, as one.
    pub fn pooled<'a>(curves: impl IntoIterator<Item = &'a Self>) -> Self {
        let curves: Vec<&Self> = curves.into_iter().collect();
        Self {
            sizes: curves[0].sizes.clone(),
            logs: curves.iter().flat_map(|curve| curve.logs.clone()).collect(),
        }
    }

    /// The pairs (size, mean logarithm) of some seeds.
    fn means(&self, seeds: &[&Vec<f64>]) -> Vec<(f64, f64)> {
        let at = |k: usize| mean(&seeds.iter().map(|logs| logs[k]).collect::<Vec<_>>());
        self.sizes.iter().enumerate().map(|(k, &size)| (size, at(k))).collect()
    }

    fn points(&self) -> Vec<(f64, f64)> {
        self.means(&self.logs.iter().collect::<Vec<_>>())
    }

    /// The geometric mean at the largest size.
    pub fn last(&self) -> f64 {
        self.points()[self.sizes.len() - 1].1.exp()
    }

    /// The c of the law exp(−c g(size)).
    pub fn rate(&self, law: Law, dim: usize) -> Estimate {
        Estimate::bootstrap(&self.logs, |seeds| law.fit(self.means(seeds), dim).coefficients[1])
    }

    /// Of this law and its rivals, the one that leaves the least residual.
    pub fn best(&self, law: Law, dim: usize) -> Law {
        let residual = |law: &Law| law.fit(self.points(), dim).residual;
        law.with_rivals().into_iter().min_by(|a, b| residual(a).total_cmp(&residual(b))).unwrap_or(law)
    }

    /// The least residual of the rivals over that of this law. Above 1, this law is the best.
    pub fn lead(&self, law: Law, dim: usize) -> Estimate {
        Estimate::bootstrap(&self.logs, |seeds| {
            let points = self.means(seeds);
            let residual = |law: Law| law.fit(points.iter().copied(), dim).residual;
            smallest(law.with_rivals().into_iter().filter(|&rival| rival != law).map(residual))
                / residual(law)
        })
    }

    /// The residual that the nearest rival would leave if this law held exactly.
    pub fn separation(&self, law: Law, dim: usize) -> f64 {
        let rate = law.fit(self.points(), dim).coefficients[1];
        let exact = || self.sizes.iter().map(|&size| (size, rate * law.scale(size, dim)));
        smallest(
            law.with_rivals()
                .into_iter()
                .filter(|&rival| rival != law)
                .map(|rival| rival.fit(exact(), dim).residual),
        )
    }

    /// The geometric means, in a band over all seeds. `x` gives the abscissa of a size.
    pub fn series(&self, label: impl Into<String>, x: impl Fn(f64) -> f64) -> Series {
        let at = |k: usize| self.logs.iter().map(move |logs| logs[k].exp());
        let band = self.sizes.iter().enumerate().map(|(k, &size)| (x(size), smallest(at(k)), largest(at(k))));
        Series::dots(label, self.points().into_iter().map(|(size, ln)| (x(size), ln.exp()))).band(band)
    }

    /// The fitted law, with no label.
    pub fn fitted(&self, law: Law, dim: usize, x: impl Fn(f64) -> f64) -> Series {
        let (fit, first, last) =
            (law.fit(self.points(), dim), self.sizes[0], self.sizes[self.sizes.len() - 1]);
        let sizes = (0..=40).map(|k| first * (last / first).powf(f64::from(k) / 40.0));
        Series::law("", sizes.map(|size| (x(size), fit.at(&[1.0, -law.scale(size, dim)]).exp())))
    }
}
