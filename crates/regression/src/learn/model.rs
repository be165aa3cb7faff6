//! A fitted function, as it is stored and evaluated.

use rflab_core::Threads;
use rflab_core::progress::Stage;
use serde::{Deserialize, Serialize};

use super::column::{self, Column, Map, encode};
use super::deviation::{Deviation, Posterior};
use super::kernel::Profile;
use super::{Error, Root, Values, check_positive};

/// Rows that are evaluated together, few enough to stay in the first cache.
const BLOCK: usize = 256;

/// f(x) = intercept + Σ coefficients\[j\] · K(coordinates of x, centres\[j\]).
///
/// It predicts f(x), or with a [`Root`] max(f(x), 0)² + variance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    /// The format's version, [`Model::VERSION`].
    pub version: u32,
    /// The name of what is predicted.
    pub target: String,
    /// The kernel's shape.
    pub kernel: Profile,
    /// The penalty that it was fitted with.
    pub lambda: f64,
    /// The mean of what was fitted, or 0 for raw data.
    pub intercept: f64,
    /// The inputs, with their lengths.
    pub columns: Vec<Column>,
    /// One for each centre.
    pub coefficients: Vec<f64>,
    /// Points in the columns' coordinates.
    pub centres: Vec<Vec<f64>>,
    /// `None` if the target was fitted as it stands.
    pub root: Option<Root>,
    /// What standard deviations need. Models of version 1 lack it, and so may a Nyström fit whose
    /// penalty is lost in rounding errors.
    pub posterior: Option<Posterior>,
    /// What predicts where a counter is outside the data.
    pub fallback: Option<Box<Fallback>>,
}

/// A second model, without the inputs that count the rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fallback {
    /// Each counter's place among the first model's columns, and the range in which it serves.
    pub counters: Vec<(usize, [f64; 2])>,
    /// Its columns are the others, in their order.
    pub model: Model,
}

/// What a model says of some rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Predictions {
    /// One for each row.
    pub values: Vec<f64>,
    /// The standard deviation of each new observation's error, if that was asked for and the model has it.
    pub deviations: Option<Vec<f64>>,
    /// For each of the model's columns, the rows in which it is outside the fitted data.
    pub outside: Vec<Vec<usize>>,
}

impl Model {
    /// The version of the stored form.
    pub const VERSION: u32 = 2;

    /// Whether the parts fit together, as they may not in a file that was edited.
    pub fn check(&self) -> Result<(), Error> {
        let coordinates = || self.columns.iter().flat_map(|column| &column.coordinates);
        coordinates().try_for_each(|coordinate| check_positive("the length scale", coordinate.length))?;
        let width: usize = coordinates().map(|coordinate| coordinate.map.width()).sum();
        let has_value = |column: &Column| column.coordinates.first().is_some_and(|own| own.map == Map::Value);
        let mut is_whole = width > 0
            && self.columns.iter().all(has_value)
            && self.centres.len() == self.coefficients.len()
            && self.centres.iter().all(|centre| centre.len() == width)
            && self.posterior.as_ref().is_none_or(|posterior| posterior.suits(self));
        if let Some(Fallback { counters, model }) = self.fallback.as_deref() {
            model.check()?;
            is_whole &= counters.iter().all(|counter| counter.0 < self.columns.len())
                && self.others(counters).count() == model.columns.len();
        }
        if is_whole { Ok(()) } else { Err(Error::Shape) }
    }

    /// The value at each row of some columns of numbers, which are in the order of [`Model::columns`].
    pub fn predict(&self, columns: &[&[f64]], threads: Threads) -> Result<Vec<f64>, Error> {
        let columns: Vec<Values> = columns.iter().map(|&values| Values::Numbers(values.into())).collect();
        Ok(self.evaluate(&columns.iter().collect::<Vec<_>>(), false, threads)?.values)
    }

    /// The same for columns of any kind. For m centres, deviations take m³ operations, and m² for each row.
    pub fn evaluate(
        &self,
        columns: &[&Values],
        with_deviations: bool,
        threads: Threads,
    ) -> Result<Predictions, Error> {
        self.check()?;
        let count = columns.first().map_or(0, |values| values.rows());
        let pairs = || self.columns.iter().zip(columns);
        if columns.len() != self.columns.len()
            || pairs().any(|(own, new)| !own.takes(new) || new.rows() != count)
        {
            return Err(Error::Shape);
        }
        let rows: Vec<usize> = (0..count).collect();
        let read: Vec<Vec<f64>> = pairs().map(|(column, values)| column.read(values, &rows)).collect();
        let kernel = column::kernel(self.kernel, &self.columns);
        let posterior = self.posterior.as_ref().filter(|_| with_deviations);
        let deviation = posterior.map(|posterior| Deviation::new(self, posterior, threads)).transpose()?;
        let stage = Stage::new("predicting", count);
        let blocks = threads.map(count.div_ceil(BLOCK), |block| {
            let points = encode(&self.columns, &read, &rows[block * BLOCK..count.min((block + 1) * BLOCK)]);
            let sums = kernel.sum(&points, &self.centres, &self.coefficients);
            let deviations = deviation.as_ref().map_or(Vec::new(), |deviation| deviation.at(&points));
            stage.advance(sums.len());
            (sums, deviations)
        });
        let mut values: Vec<f64> =
            blocks.iter().flat_map(|block| &block.0).map(|sum| sum + self.intercept).collect();
        let mut deviations =
            deviation.map(|_| blocks.into_iter().flat_map(|block| block.1).collect::<Vec<_>>());
        if let Some(root) = self.root {
            for (deviation, &value) in deviations.iter_mut().flatten().zip(&values) {
                *deviation = Root::deviation(value, *deviation);
            }
            values.iter_mut().for_each(|value| *value = root.mean(*value));
        }
        let outside = |(column, values): (&Column, &Vec<f64>)| {
            rows.iter().copied().filter(|&place| column.is_outside(values[place])).collect()
        };
        let mut outside: Vec<Vec<usize>> = self.columns.iter().zip(&read).map(outside).collect();

        if let Some(Fallback { counters, model }) = self.fallback.as_deref() {
            let mut beyond = Vec::new();
            for &(column, [low, high]) in counters {
                outside[column] =
                    rows.iter().copied().filter(|&i| !(low..=high).contains(&read[column][i])).collect();
                beyond.extend_from_slice(&outside[column]);
            }
            let others: Vec<Values> =
                self.others(counters).map(|place| columns[place].select(&beyond)).collect();
            let with_deviations = with_deviations && !beyond.is_empty();
            let second = model.evaluate(&others.iter().collect::<Vec<_>>(), with_deviations, threads)?;
            for (i, &place) in beyond.iter().enumerate() {
                values[place] = second.values[i];
                if let (Some(own), Some(second)) = (&mut deviations, &second.deviations) {
                    own[place] = second[i];
                }
            }
        }
        if !values.iter().chain(deviations.iter().flatten()).all(|value| value.is_finite()) {
            return Err(Error::Overflow);
        }
        Ok(Predictions { values, deviations, outside })
    }

    /// The places of the columns that are no counters.
    fn others(&self, counters: &[(usize, [f64; 2])]) -> impl Iterator<Item = usize> {
        (0..self.columns.len()).filter(move |&place| counters.iter().all(|counter| counter.0 != place))
    }
}
