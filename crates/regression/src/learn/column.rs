//! From a column's cells to the coordinates that the kernel sees.

use std::collections::HashMap;
use std::f64::consts::TAU;

use rflab_core::dense::Mat;
use rflab_core::statistics::{largest, smallest};
use serde::{Deserialize, Serialize};

use super::kernel::{Axis, Kernel, Profile};
use super::sample::moments;
use super::{Frame, Options, Values};

/// A new value is outside the data if it exceeds their range by this fraction of it, or by this
/// fraction of a length. With no margin, about 2d/n of ordinary rows would be.
const MARGINS: [f64; 2] = [0.05, 0.5];
/// The number of a category that the fit has not seen.
const NEW_LEVEL: f64 = -1.0;

/// An input of a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Column {
    /// Its name in the data.
    pub name: String,
    /// What its cells are.
    pub kind: Kind,
    /// The least and the largest value that was fitted.
    pub range: [f64; 2],
    /// What replaces a missing value.
    pub median: f64,
    /// The number of fitted rows that had no value.
    pub missing_cells: usize,
    /// Numbers that stand for a missing cell.
    pub sentinels: Vec<f64>,
    /// The value itself, and then any derived ones.
    pub coordinates: Vec<Coordinate>,
}

/// What a column's cells are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Kind {
    /// Numbers, or truth values.
    Number,
    /// Days since the start of 1970.
    Date {
        /// As in [`Values::Dates`].
        is_day_first: Option<bool>,
    },
    /// Categories.
    Text {
        /// Sorted. A cell's value is its place here, and the empty string stands for missing cells.
        levels: Vec<String>,
    },
}

/// A function of a column's value x.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Map {
    /// x itself.
    Value,
    /// asinh(1/2 + (x − least) / (2 knee)): about ln x for positive data, and finite for every x.
    Log,
    /// 1 where x is missing, and otherwise 0.
    Missing,
    /// The time of day, as a point on the unit circle.
    Day,
    /// The time of the week, likewise.
    Week,
    /// The time of the year, likewise.
    Year,
}

impl Map {
    /// All but [`Map::Value`].
    pub const DERIVED: [Self; 5] = [Self::Log, Self::Missing, Self::Day, Self::Week, Self::Year];

    /// Its name in options and model files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Value => "value",
            Self::Log => "log",
            Self::Missing => "missing",
            Self::Day => "day",
            Self::Week => "week",
            Self::Year => "year",
        }
    }

    /// In days, if it is a cycle.
    pub(super) fn period(self) -> Option<f64> {
        match self {
            Self::Day => Some(1.0),
            Self::Week => Some(7.0),
            Self::Year => Some(365.25),
            _ => None,
        }
    }

    pub(super) fn suits(self, values: &Values) -> bool {
        match values {
            Values::Numbers(_) => matches!(self, Self::Log | Self::Missing),
            Values::Dates { .. } => self == Self::Missing || self.period().is_some(),
            Values::Text(_) => false,
        }
    }

    /// The number of axes that it takes.
    pub(super) fn width(self) -> usize {
        if self.period().is_some() { 2 } else { 1 }
    }
}

/// (map(x) − shift) · factor, with the kernel's length along it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Coordinate {
    /// The function of the value.
    pub map: Map,
    /// The mean, or 0 for raw data, text, flags and cycles.
    pub shift: f64,
    /// One over the standard deviation; 1 where `shift` is not the mean; 0 for a constant column.
    pub factor: f64,
    /// The kernel's length.
    pub length: f64,
}

/// Words are one category in any letter case. Short codes, such as the genotypes Aa and aa, are not.
fn level(cell: &str) -> String {
    if cell.chars().count() > 2 { cell.to_lowercase() } else { cell.to_owned() }
}

impl Column {
    /// The inputs that `options` describe, scaled on these rows. Lengths that are not given are 1.
    pub(super) fn all(frame: &Frame, options: &Options, rows: &[usize]) -> Vec<Self> {
        let column = |(input, place): (usize, usize)| {
            let (name, values) = &frame.columns[place];
            let own =
                options.length_scale.get(input).or(options.length_scale.first()).map_or(1.0, |&own| own);
            let derived = options.derived.iter().filter(|derived| derived.column == *name);
            let maps = derived.map(|derived| (derived.map, derived.length.unwrap_or(own)));
            Self::new(name, values, [(Map::Value, own)].into_iter().chain(maps), options, rows)
        };
        options.inputs(frame).into_iter().enumerate().map(column).collect()
    }

    fn new(
        name: &str,
        values: &Values,
        maps: impl Iterator<Item = (Map, f64)>,
        options: &Options,
        rows: &[usize],
    ) -> Self {
        let kind = match values {
            Values::Numbers(_) => Kind::Number,
            &Values::Dates { is_day_first, .. } => Kind::Date { is_day_first },
            Values::Text(cells) => {
                let distinct: std::collections::HashSet<&str> = rows.iter().map(|&row| cells[row]).collect();
                let mut levels: Vec<String> = distinct.into_iter().map(level).collect();
                levels.sort_by_cached_key(|level| (level.to_lowercase(), level.clone()));
                levels.dedup();
                Kind::Text { levels }
            }
        };
        let (name, sentinels, coordinates) = (name.to_owned(), options.sentinels(name), Vec::new());
        let mut column =
            Self { name, kind, range: [0.0; 2], median: 0.0, missing_cells: 0, sentinels, coordinates };
        let mut known = column.read(values, rows);
        known.retain(|value| !value.is_nan());
        column.missing_cells = rows.len() - known.len();
        column.describe(&known);
        let coordinate = |(map, length)| {
            let is_measured = matches!(map, Map::Value | Map::Log) && !column.is_nominal();
            let (shift, spread) = if is_measured && !options.raw && !known.is_empty() {
                moments(&known.iter().map(|&x| column.mapped(map, x, 0)).collect::<Vec<_>>())
            } else if map == Map::Value && !options.raw && column.range[0] == column.range[1] {
                (0.0, 0.0)
            } else {
                (0.0, 1.0)
            };
            Coordinate { map, shift, factor: if spread > 0.0 { 1.0 / spread } else { 0.0 }, length }
        };
        column.coordinates = maps.map(coordinate).collect();
        column
    }

    /// Sets the range and the median.
    pub(super) fn describe(&mut self, known: &[f64]) {
        if !known.is_empty() {
            self.range = [smallest(known.iter().copied()), largest(known.iter().copied())];
            self.median = *known.to_vec().select_nth_unstable_by(known.len() / 2, f64::total_cmp).1;
        }
    }

    fn is_nominal(&self) -> bool {
        matches!(self.kind, Kind::Text { .. })
    }

    /// Whether it has no effect, as its values were all the same.
    pub fn is_constant(&self) -> bool {
        self.coordinates.iter().all(|coordinate| coordinate.factor == 0.0)
    }

    /// Whether the cells are of this column's kind.
    pub(super) fn takes(&self, values: &Values) -> bool {
        self.is_nominal() == matches!(values, Values::Text(_))
    }

    /// The value in each of these rows: NaN if it is missing, and for text the number of its category.
    pub(super) fn read(&self, values: &Values, rows: &[usize]) -> Vec<f64> {
        let (Kind::Text { levels }, Values::Text(cells)) = (&self.kind, values) else {
            let values = values.numbers();
            let value = |x: f64| if x.is_nan() || self.sentinels.contains(&x) { f64::NAN } else { x };
            return rows.iter().map(|&row| value(values[row])).collect();
        };
        let numbers: HashMap<&str, f64> =
            levels.iter().map(String::as_str).zip((0..).map(f64::from)).collect();
        let look_up = |cell: &str| {
            let spellings = [level(cell), cell.to_lowercase(), cell.to_uppercase()];
            spellings.iter().find_map(|spelling| numbers.get(spelling.as_str())).map_or(NEW_LEVEL, |&x| x)
        };
        let mut seen = HashMap::new();
        rows.iter().map(|&row| *seen.entry(cells[row]).or_insert_with(|| look_up(cells[row]))).collect()
    }

    /// One axis of a map, at a value that `read` gave.
    fn mapped(&self, map: Map, value: f64, axis: usize) -> f64 {
        let (x, [low, high]) = (if value.is_nan() { self.median } else { value }, self.range);
        match (map, map.period()) {
            (_, Some(period)) => libm::cos(TAU * (x.rem_euclid(period) / period - axis as f64 / 4.0)),
            (Map::Missing, _) => f64::from(value.is_nan()),
            (Map::Log, _) => {
                // Where the data reach 0 or less, the logarithm begins a little above their least value.
                let bulk = if self.median > low { self.median - low } else { (high - low) / 16.0 };
                let knee = if low > 0.0 { low } else { bulk / 4.0 };
                libm::asinh(0.5 + (x - low) / (2.0 * knee.max(1e-12 * (high - low)).max(f64::MIN_POSITIVE)))
            }
            _ => x,
        }
    }

    /// Whether the fitted rows had nothing like a value that `read` gave.
    pub(super) fn is_outside(&self, value: f64) -> bool {
        let ([low, high], own) = (self.range, &self.coordinates[0]);
        let margin = (MARGINS[0] * (high - low)).min(MARGINS[1] * own.length / own.factor);
        match self.kind {
            Kind::Text { .. } => value == NEW_LEVEL,
            _ if value.is_nan() => self.missing_cells == 0,
            _ => value < low - margin || value > high + margin,
        }
    }
}

/// The points of some rows, given what `read` gave for each column.
pub(super) fn encode(columns: &[Column], values: &[Vec<f64>], rows: &[usize]) -> Mat<f64> {
    let width = columns.iter().flat_map(|column| &column.coordinates).map(|own| own.map.width()).sum();
    let (mut points, mut place) = (Mat::zeros(rows.len(), width), 0);
    for (column, values) in columns.iter().zip(values) {
        for &Coordinate { map, shift, factor, .. } in &column.coordinates {
            for axis in 0..map.width() {
                for (entry, &row) in points.col_as_slice_mut(place).iter_mut().zip(rows) {
                    *entry = (column.mapped(map, values[row], axis) - shift) * factor;
                }
                place += 1;
            }
        }
    }
    points
}

/// The kernel on the points that [`encode`] gives.
pub(super) fn kernel(profile: Profile, columns: &[Column]) -> Kernel {
    let mut axes = Vec::new();
    for column in columns {
        for own in &column.coordinates {
            let axis = Axis { rate: 1.0 / own.length, is_nominal: column.is_nominal() };
            axes.extend(std::iter::repeat_n(axis, own.map.width()));
        }
    }
    Kernel { profile, axes }
}
