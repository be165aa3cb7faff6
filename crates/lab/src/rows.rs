//! The rows of a table of trials, each with its case, and the reductions over them.

use std::ops::Deref;
use std::rc::Rc;

use rflab_core::statistics::{Estimate, largest, median, smallest};
use rflab_figures::{Figure, Panel, Series};

use crate::trials::leave_shard;
use crate::{Curve, Measured};

/// One record, with the trial that gave it. It dereferences to the record.
pub struct Row<C, R> {
    /// The trial's case.
    pub case: Rc<C>,
    /// Which repetition of that case, from 0.
    pub repetition: usize,
    pub(crate) record: Rc<R>,
}

impl<C, R> Clone for Row<C, R> {
    fn clone(&self) -> Self {
        Self { case: self.case.clone(), repetition: self.repetition, record: self.record.clone() }
    }
}

impl<C, R> Deref for Row<C, R> {
    type Target = R;
    fn deref(&self) -> &R {
        &self.record
    }
}

/// Rows by case, then by repetition, then as the trial gave them. It dereferences to a slice.
///
/// A selection shares its rows with the whole, so it is cheap.
pub struct Rows<C, R>(
    /// `None` in a shard that lacks the other shards' trials.
    pub(crate) Option<Vec<Row<C, R>>>,
);

impl<C, R> Clone for Rows<C, R> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<C, R> Deref for Rows<C, R> {
    type Target = [Row<C, R>];
    fn deref(&self) -> &[Row<C, R>] {
        self.0.as_deref().unwrap_or_else(|| leave_shard())
    }
}

impl<C, R> FromIterator<Row<C, R>> for Rows<C, R> {
    fn from_iter<I: IntoIterator<Item = Row<C, R>>>(rows: I) -> Self {
        Self(Some(rows.into_iter().collect()))
    }
}

/// Selections.
impl<C, R> Rows<C, R> {
    /// The rows that meet a condition.
    #[must_use]
    pub fn filter(&self, keep: impl Fn(&Row<C, R>) -> bool) -> Self {
        self.iter().filter(|row| keep(row)).cloned().collect()
    }

    /// The rows of each value of a key, in the order in which the values first appear.
    pub fn group_by<K: PartialEq>(&self, key: impl Fn(&Row<C, R>) -> K) -> Vec<Self> {
        let mut groups: Vec<(K, Vec<Row<C, R>>)> = Vec::new();
        for row in self.iter() {
            let key = key(row);
            match groups.iter_mut().rev().find(|group| group.0 == key) {
                Some(group) => group.1.push(row.clone()),
                None => groups.push((key, vec![row.clone()])),
            }
        }
        groups.into_iter().map(|group| Self(Some(group.1))).collect()
    }

    /// The rows of each case.
    pub fn by_case(&self) -> Vec<Self> {
        self.group_by(|row| Rc::as_ptr(&row.case))
    }

    /// The rows of each trial.
    pub fn by_trial(&self) -> Vec<Self> {
        self.group_by(|row| (Rc::as_ptr(&row.case), row.repetition))
    }

    /// The last row of each trial: its largest size, where a trial climbs through sizes.
    #[must_use]
    pub fn last_of_each_trial(&self) -> Self {
        self.by_trial().iter().filter_map(|trial| trial.last().cloned()).collect()
    }

    /// The case of a group's first row.
    ///
    /// # Panics
    /// If there is no row.
    pub fn case(&self) -> &C {
        &self[0].case
    }
}

/// Reductions. Those that give one number give NaN for no rows, which no claim accepts.
impl<C, R> Rows<C, R> {
    /// A value of each row.
    pub fn values(&self, value: impl Fn(&Row<C, R>) -> f64) -> Vec<f64> {
        self.iter().map(value).collect()
    }

    /// The median of a value.
    pub fn median(&self, value: impl Fn(&Row<C, R>) -> f64) -> f64 {
        median(&self.values(value))
    }

    /// The greatest value.
    pub fn largest(&self, value: impl Fn(&Row<C, R>) -> f64) -> f64 {
        largest(self.iter().map(value))
    }

    /// The least value.
    pub fn smallest(&self, value: impl Fn(&Row<C, R>) -> f64) -> f64 {
        smallest(self.iter().map(value))
    }

    /// A value of each row, for a claim on every row.
    pub fn every(&self, value: impl Fn(&Row<C, R>) -> f64) -> Measured {
        self.iter().map(value).collect()
    }

    /// An estimate from each case's rows, for a claim on every case.
    pub fn in_each_case(&self, estimate: impl Fn(&Self) -> Estimate) -> Measured {
        self.by_case().iter().map(estimate).collect()
    }

    /// The probability of an event in each case, with Clopper and Pearson's interval. It happens in a
    /// trial if it does in any of the trial's rows. Cases are never pooled, as one could hide in many.
    pub fn probability(&self, event: impl Fn(&Row<C, R>) -> bool) -> Measured {
        let happens = |trial: &Self| trial.iter().any(&event);
        self.in_each_case(|case| Estimate::probability(case.by_trial().iter().map(happens)))
    }

    /// A statistic, with the 95% interval from resampling whole repetitions.
    pub fn bootstrap(&self, statistic: impl Fn(&Self) -> f64) -> Estimate {
        Estimate::bootstrap(&self.group_by(|row| row.repetition), |resample| {
            let renumbered = resample
                .iter()
                .enumerate()
                .flat_map(|(repetition, rows)| rows.iter().map(move |row| Row { repetition, ..row.clone() }));
            statistic(&renumbered.collect())
        })
    }

    /// A positive value against a size, for fitting laws.
    pub fn curve(&self, size: impl Fn(&Row<C, R>) -> f64, value: impl Fn(&Row<C, R>) -> f64) -> Curve {
        self.curve_of_logs(size, |row| value(row).ln())
    }

    /// The same from the value's natural logarithm, which may lie beyond the range of doubles.
    pub fn curve_of_logs(&self, size: impl Fn(&Row<C, R>) -> f64, ln: impl Fn(&Row<C, R>) -> f64) -> Curve {
        Curve::new(self.iter().map(|row| (row.repetition, size(row), ln(row))))
    }
}

/// Plots.
impl<C, R> Rows<C, R> {
    /// The median of y at each x, in a band over its whole range where there are several rows.
    pub fn series(
        &self,
        label: impl Into<String>,
        x: impl Fn(&Row<C, R>) -> f64,
        y: impl Fn(&Row<C, R>) -> f64,
    ) -> Series {
        let mut points: Vec<(f64, f64)> = self.iter().map(|row| (x(row), y(row))).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let range = |same: &[(f64, f64)]| Estimate::range(&same.iter().map(|p| p.1).collect::<Vec<_>>());
        let ranges: Vec<_> =
            points.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, range(same))).collect();
        let medians = Series::dots(label, ranges.iter().map(|(x, y)| (*x, y.value)));
        if ranges.len() == points.len() {
            return medians;
        }
        medians.band(ranges.iter().map(|(x, y)| (*x, y.low, y.high)))
    }

    /// Adds such a series to a panel for each label that the rows have.
    pub fn plot(
        &self,
        panel: Panel,
        label: impl Fn(&Row<C, R>) -> String,
        x: impl Fn(&Row<C, R>) -> f64,
        y: impl Fn(&Row<C, R>) -> f64,
    ) -> Panel {
        let series = |group: &Self| group.series(label(&group[0]), &x, &y);
        self.group_by(&label).iter().map(series).fold(panel, Panel::series)
    }
}

/// A figure of these panels. It has no title, which its caption gives.
pub fn panels(panels: impl IntoIterator<Item = Panel>) -> Figure {
    panels.into_iter().fold(Figure::new(""), Figure::panel)
}
