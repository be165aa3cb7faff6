//! The one rule that gives a verdict.

use std::fmt::{self, Display};

use anyhow::{Result, ensure};
use rflab_core::statistics::Estimate;
use serde::{Deserialize, Serialize};

use crate::Measured;

/// Where the measured interval lies against the allowed range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Inside it.
    Confirmed,
    /// Outside it.
    Refuted,
    /// Across its edge.
    Inconclusive,
}

impl Verdict {
    pub(crate) fn of([low, high]: [f64; 2], [least, most]: [f64; 2]) -> Self {
        if least <= low && high <= most {
            Self::Confirmed
        } else if high < least || most < low {
            Self::Refuted
        } else {
            Self::Inconclusive
        }
    }

    /// The word in `claims.csv`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Confirmed => "confirmed",
            Self::Refuted => "refuted",
            Self::Inconclusive => "inconclusive",
        }
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The verdict on several cases, with the one interval that gives it.
pub(crate) struct Judgement {
    pub verdict: Verdict,
    /// The case that lies farthest outside the range, if any does. Otherwise the hull of all.
    pub deciding: Estimate,
    pub cases_refuted: usize,
}

impl Judgement {
    /// One case refutes a claim on every case. It is an error if a number is not finite.
    pub fn of(measured: &Measured, allowed @ [least, most]: [f64; 2]) -> Result<Self> {
        ensure!(!measured.0.is_empty(), "nothing was measured");
        for &Estimate { value, low, high } in &measured.0 {
            ensure!([value, low, high].iter().all(|x| x.is_finite()), "the measurement is not finite");
            ensure!(low <= value && value <= high, "the measured value is outside its interval");
        }
        let miss = |case: &Estimate| (least - case.high).max(case.low - most);
        let refuting = || measured.0.iter().copied().filter(|case| miss(case) > 0.0);
        let deciding = refuting().max_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or(measured.hull());
        let verdict = Verdict::of([deciding.low, deciding.high], allowed);
        Ok(Self { verdict, deciding, cases_refuted: refuting().count() })
    }
}
