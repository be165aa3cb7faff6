//! Reads a stored model, of this version or an earlier one.

use serde::Deserialize;

use super::{Column, Coordinate, Error, Kind, Map, Model, Profile};

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

/// Version 1 had columns of numbers, and one length for all.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Version1 {
    #[serde(rename = "version")]
    _version: u32,
    target: String,
    kernel: Profile,
    length_scale: f64,
    lambda: f64,
    intercept: f64,
    columns: Vec<Column1>,
    coefficients: Vec<f64>,
    centres: Vec<Vec<f64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Column1 {
    name: String,
    shift: f64,
    factor: f64,
}

impl Model {
    /// Reads and checks what `serde_json` wrote of a model, in any release.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let unreadable = |error: serde_json::Error| Error::Stored(error.to_string());
        let model = match serde_json::from_str::<Versioned>(text).map_err(unreadable)?.version {
            1 => serde_json::from_str::<Version1>(text).map_err(unreadable)?.into(),
            Self::VERSION => serde_json::from_str::<Self>(text).map_err(unreadable)?,
            version => return Err(Error::Version(version)),
        };
        model.check().map(|()| model)
    }
}

impl From<Version1> for Model {
    fn from(old: Version1) -> Self {
        let Version1 {
            target, kernel, length_scale: length, lambda, intercept, coefficients, centres, ..
        } = old;
        let column = |(place, Column1 { name, shift, factor })| {
            let coordinates = vec![Coordinate { map: Map::Value, shift, factor, length }];
            let (kind, sentinels) = (Kind::Number, Vec::new());
            let mut column = Column {
                name,
                kind,
                range: [shift; 2],
                median: shift,
                missing_cells: 0,
                sentinels,
                coordinates,
            };
            // The centres are rows of the data, so they show its range.
            let scaled =
                centres.iter().filter_map(|centre| centre.get::<usize>(place)).filter(|_| factor != 0.0);
            column.describe(&scaled.map(|z| z / factor + shift).collect::<Vec<_>>());
            column
        };
        let columns = old.columns.into_iter().enumerate().map(column).collect();
        let (version, root, posterior, fallback) = (Self::VERSION, None, None, None);
        Self {
            version,
            target,
            kernel,
            lambda,
            intercept,
            columns,
            coefficients,
            centres,
            root,
            posterior,
            fallback,
        }
    }
}
