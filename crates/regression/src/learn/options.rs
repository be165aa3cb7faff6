//! What the user may fix of a fit. Tuning fills in the rest, so a tuned fit can be repeated.

use super::{Column, Coordinate, Error, Frame, Map, Profile, check_positive};

/// How to fit. The default chooses everything. With lengths and a penalty, nothing is chosen.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The kernel's shape. If `None` it is Gaussian where lengths are given, and otherwise chosen.
    pub kernel: Option<Profile>,
    /// One length for all inputs, or one for each, in standard deviations. Tuned if there is none.
    pub length_scale: Vec<f64>,
    /// The penalty λ; tuned if `None`.
    pub lambda: Option<f64>,
    /// Neither scales the columns nor centres the target.
    pub raw: bool,
    /// Whether the square root of the target is fitted. If `None` it is not where lengths are given, and
    /// otherwise that is chosen.
    pub root: Option<bool>,
    /// Decides the subsamples and the centres.
    pub seed: u64,
    /// Coordinates beyond the columns' own values.
    pub derived: Vec<Derived>,
    /// Numbers that stand for a missing cell, each with its column, which may be the target.
    pub missing: Vec<(String, f64)>,
    /// Rows that are not fitted, from 0.
    pub skipped_rows: Vec<usize>,
    /// Columns that are no inputs.
    pub excluded: Vec<String>,
    /// Inputs that serve only within their range. Beyond it, a second fit without them predicts.
    pub counters: Vec<String>,
    /// Takes every column as it is, even one that counts the rows.
    pub trusts_counters: bool,
    /// The centres of a Nyström fit. As many as there are distinct rows give the exact fit.
    pub centres: Option<usize>,
}

/// A further coordinate of a column.
#[derive(Clone, Debug, PartialEq)]
pub struct Derived {
    /// The column's name.
    pub column: String,
    /// The function of its value.
    pub map: Map,
    /// If `None`, the column's own. Where that is tuned, so is this.
    pub length: Option<f64>,
}

impl Options {
    /// Whether there is nothing left to choose.
    pub fn is_complete(&self) -> bool {
        !self.length_scale.is_empty() && self.lambda.is_some()
    }

    /// The numbers that stand for a missing cell in a column.
    pub(super) fn sentinels(&self, name: &str) -> Vec<f64> {
        self.missing.iter().filter(|(column, _)| column == name).map(|&(_, value)| value).collect()
    }

    /// The rows that are fitted: those that have a target, and are not skipped.
    pub fn rows(&self, frame: &Frame) -> Vec<usize> {
        let ((name, target), mut skipped) = (frame.target, self.skipped_rows.clone());
        let sentinels = self.sentinels(name);
        skipped.sort_unstable();
        let has_target = |&row: &usize| !target[row].is_nan() && !sentinels.contains(&target[row]);
        (0..target.len()).filter(has_target).filter(|row| skipped.binary_search(row).is_err()).collect()
    }

    /// The places of the inputs among the frame's columns.
    pub(super) fn inputs(&self, frame: &Frame) -> Vec<usize> {
        let is_input = |&place: &usize| !self.excluded.iter().any(|name| name == frame.columns[place].0);
        (0..frame.columns.len()).filter(is_input).collect()
    }

    /// Takes over a kernel, the columns' lengths and a penalty.
    pub(super) fn set(&mut self, profile: Profile, columns: &[Column], lambda: f64) {
        (self.kernel, self.lambda) = (Some(profile), Some(lambda));
        self.length_scale = columns.iter().map(|column| column.coordinates[0].length).collect();
        self.derived.clear();
        for Column { name, coordinates, .. } in columns {
            let derived =
                |own: &Coordinate| Derived { column: name.clone(), map: own.map, length: Some(own.length) };
            self.derived.extend(coordinates[1..].iter().map(derived));
        }
    }

    /// The same options with more columns left out.
    pub(super) fn without(&self, names: &[String]) -> Self {
        let mut options = self.clone();
        options.excluded.extend_from_slice(names);
        options.derived.retain(|derived| !names.contains(&derived.column));
        options.counters.retain(|counter| !names.contains(counter));
        options
    }

    pub(super) fn check(&self, frame: &Frame) -> Result<(), Error> {
        let derived = self.derived.iter().filter_map(|derived| derived.length.as_ref());
        for &length in self.length_scale.iter().chain(derived) {
            check_positive("the length scale", length)?;
        }
        self.lambda.map_or(Ok(()), |lambda| check_positive("the penalty λ", lambda))?;
        frame.check(&self.rows(frame))?;
        let inputs: Vec<_> = self.inputs(frame).into_iter().map(|place| &frame.columns[place]).collect();
        let refuse = |problem: String| Err(Error::Options(problem));
        if ![0, 1, inputs.len()].contains(&self.length_scale.len()) {
            let names: Vec<&str> = inputs.iter().map(|input| input.0).collect();
            let count = self.length_scale.len();
            return refuse(format!("{count} lengths are given; give one, or one for each of {names:?}"));
        }
        let (name, target) = frame.target;
        if self.root == Some(true)
            && let Some(&row) = self.rows(frame).iter().find(|&&row| target[row] < 0.0)
        {
            return Err(Error::Root { column: name.to_owned(), row, value: target[row] });
        }
        let input = |name: &str| inputs.iter().find(|input| input.0 == name).map(|input| &input.1);
        for Derived { column, map, .. } in &self.derived {
            if !input(column).is_some_and(|values| map.suits(values)) {
                return refuse(format!("{column:?} is no input that has a coordinate {:?}", map.name()));
            }
        }
        if let Some(name) =
            self.counters.iter().find(|name| input(name).is_none_or(|x| x.numbers().is_empty()))
        {
            return refuse(format!("the counter {name:?} is no input of numbers"));
        }
        if self.without(&self.counters).inputs(frame).is_empty() {
            return refuse("there must be an input that is neither left out nor a counter".into());
        }
        if self.centres.is_some_and(|centres| !(1..=super::MOST_CENTRES).contains(&centres)) {
            return refuse(format!("there must be from 1 to {} centres", super::MOST_CENTRES));
        }
        Ok(())
    }
}
