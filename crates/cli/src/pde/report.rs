//! What `solve` and `eigen` say about their result.

use std::path::Path;

use anyhow::Result;
use rflab_lab::files::{self, shortest};
use rflab_lab::process::{Status, say};
use rflab_pde::solver::{Accuracy, Measured, Options, TRUSTED};

use super::Task;

#[derive(serde::Serialize)]
pub struct Report {
    version: u32,
    converged: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    tolerance: f64,
    error_estimate: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_zero: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counted: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub quantities: Vec<Quantity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<usize>,
    features: usize,
    patches: usize,
    seed: u64,
    seconds: f64,
}

/// What stands for an infinite estimate, since JSON and spreadsheets have no infinity.
const HUGE: f64 = 1e300;

#[derive(serde::Serialize)]
pub struct Quantity {
    name: String,
    value: Option<f64>,
    error_estimate: f64,
}

impl Quantity {
    pub fn new(Measured { name, value, estimate }: &Measured) -> Self {
        Self {
            name: name.clone(),
            value: value.is_finite().then_some(*value),
            error_estimate: estimate.min(HUGE),
        }
    }

    pub fn cells(&self) -> [String; 3] {
        [self.name.clone(), self.value.map(shortest).unwrap_or_default(), shortest(self.error_estimate)]
    }
}

impl std::fmt::Display for Quantity {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (name, estimate) = (self.name.escape_debug(), self.error_estimate);
        match self.value.map(shortest) {
            None => write!(formatter, "{name} has no finite value"),
            Some(value) if estimate == HUGE => write!(formatter, "{name} = {value}, with no correct digits"),
            Some(value) => write!(formatter, "{name} = {value} ± {estimate:.1e}"),
        }
    }
}

/// An estimate as it is written: JSON and spreadsheets have no infinity, and past [`TRUSTED`] the
/// error may well be as large as the result.
pub fn finite(estimate: f64) -> f64 {
    if estimate > TRUSTED { estimate.clamp(1.0, HUGE) } else { estimate }
}

impl Report {
    pub fn new(task: &Task, accuracy: Accuracy) -> Self {
        Self::of(&task.file.options, task.seconds, accuracy)
    }

    pub fn of(
        options: &Options,
        seconds: f64,
        Accuracy { estimate, shortfall, features, patches, .. }: Accuracy,
    ) -> Self {
        Self {
            version: 1,
            converged: shortfall.is_none(),
            reason: shortfall.map(|shortfall| shortfall.to_string()),
            tolerance: options.tolerance,
            error_estimate: finite(estimate),
            error: None,
            mean_zero: None,
            counted: None,
            quantities: Vec::new(),
            steps: None,
            features,
            patches,
            seed: options.seed,
            seconds,
        }
    }

    /// Says how it went, and writes the file if one was asked for.
    pub fn finish(self, path: Option<&Path>) -> Result<Status> {
        let Self { error_estimate: estimate, features, seconds, tolerance, .. } = self;
        let estimate = if estimate > TRUSTED {
            "no correct digits".to_owned()
        } else {
            format!("error estimate {estimate:.1e}")
        };
        let error = self.error.map(|error| format!(", true error {error:.1e}")).unwrap_or_default();
        let steps = self.steps.map(|steps| format!(" and {steps} steps")).unwrap_or_default();
        say(format_args!("{estimate}{error}, with {features} features{steps}, in {seconds:.3} s"));
        if let Some(reason) = &self.reason {
            say(format_args!("the tolerance {tolerance:e} was not reached: {reason}"));
        }
        if let Some(path) = path {
            files::replace(path, (serde_json::to_string_pretty(&self)? + "\n").as_bytes())?;
        }
        Ok(if self.converged { Status::Done } else { Status::Inaccurate })
    }
}
