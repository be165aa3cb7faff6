//! Reproducible experiments: settings, trials, tables, claims and the report.
//!
//! An experiment reads like its theorem. It draws and measures with [`Lab::trials`], which gives
//! [`Rows`] and writes their table, and then makes its claims and figures from those rows. This crate
//! does the threads, the checkpoints and the files, and has the one rule that gives a verdict.
//!
//! ```
//! use rflab_lab::prelude::*;
//!
//! #[derive(Record)]
//! struct Case {
//!     /// The number N of draws.
//!     draws: usize,
//! }
//!
//! /// One row for each mean.
//! #[derive(Record, Serialize, Deserialize)]
//! struct Mean {
//!     /// Its distance from 0.
//!     #[column(digits = 3)]
//!     error: f64,
//! }
//!
//! fn run(lab: &mut Lab) -> Result<()> {
//!     let cases = [10, 100, 1000].map(|draws| Case { draws });
//!     let rows = lab.trials("means", cases, 200, |case, stream| {
//!         let sum: f64 = (0..case.draws).map(|_| stream.normal()).sum();
//!         Ok([Mean { error: sum.abs() / case.draws as f64 }])
//!     })?;
//!     let errors = rows.curve(|row| row.case.draws as f64, |row| row.error);
//!     lab.paper("rate", "the power of N in the error is −1/2", errors.power())
//!         .near(-0.5, 0.1)
//!         .stand_in("N^(−1/4)", errors.following(|n| -0.25 * n.ln()).power());
//!     Ok(())
//! }
//! ```

// The derive macro names this crate, also when it is used here.
extern crate self as rflab_lab;

mod checkpoint;
mod claim;
mod claims_table;
mod compare;
mod curve;
mod destination;
mod experiment;
pub mod files;
mod journal;
mod lab;
mod manifest;
mod measured;
pub mod process;
mod record;
mod render;
pub mod report;
mod reproduce;
mod rows;
mod settings;
mod store;
mod table;
mod trials;
mod verdict;
mod watch;

use table::Table;

pub use claim::{Claim, Role};
pub use compare::compare;
pub use curve::Curve;
pub use experiment::{Experiment, Steps};
pub use lab::Lab;
pub use measured::Measured;
pub use record::{Number, Record};
pub use reproduce::{Options, main, reproduce};
pub use rflab_record::Record;
pub use rows::{Row, Rows, panels};
pub use settings::Profile;
pub use table::{Accuracy, Column, Sheet, rounded, rounded_up, significant};
pub use verdict::Verdict;

/// What nearly every experiment uses.
pub mod prelude {
    pub use anyhow::{Result, ensure};
    pub use itertools::{Itertools, iproduct};
    pub use rflab_core::random::Stream;
    pub use rflab_core::statistics::Estimate;
    pub use rflab_figures::{Axis, Figure, Panel, Series};
    pub use serde::{Deserialize, Serialize};

    pub use crate::Profile::Standard;
    pub use crate::{
        Curve, Lab, Measured, Record, Role, Row, Rows, Verdict, experiment, panels, rounded, rounded_up,
    };
}
