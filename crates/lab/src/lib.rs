//! Reproducible experiments: settings, trials, tables, claims and the report.
//!
//! An experiment is a function from its settings to its [`Findings`], in three steps: it prepares
//! what its trials share, runs them through [`Lab::trials`], and reduces their records. This crate
//! does the threads, the checkpoints and the files, and has the one rule that gives a verdict.
//!
//! ```
//! use rflab_core::statistics::Estimate;
//! use rflab_lab::{Claim, Verdict};
//!
//! let slope = Estimate::within(-2.01, 0.03);
//! let verdict = |claim: Claim| claim.verdict().unwrap();
//! assert_eq!(verdict(Claim::paper("rate", "the error falls like 1/N", slope).at_most(-1.0)), Verdict::Confirmed);
//! assert_eq!(verdict(Claim::control("cubic", "it falls like 1/N³", slope).at_most(-3.0)), Verdict::Refuted);
//! ```

mod checkpoint;
mod claim;
mod compare;
mod experiment;
pub mod files;
mod manifest;
pub mod process;
pub mod report;
mod reproduce;
mod settings;
mod store;
mod table;
mod trials;
mod watch;

pub use claim::{Claim, Verdict};
pub use compare::compare;
pub use experiment::{Experiment, Findings, Steps};
pub use reproduce::{Options, main, reproduce};
pub use settings::Profile;
pub use table::{Accuracy, Sheet, Table, TableBuilder, significant};
pub use trials::{Lab, Trials};
