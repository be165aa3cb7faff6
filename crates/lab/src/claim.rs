//! Claims: a measurement beside what a statement allows, and the rivals that it must rule out.

use std::fmt::{self, Display};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::verdict::Judgement;
use crate::{Measured, Profile, Verdict};

/// A bound with no natural rival is informative if data this many times worse would break it. Under
/// 2 the scatter between seeds would decide; at 10, a bound a decade above the data would count.
const BOUND_SLACK: f64 = 5.0;

/// Whose claim it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The statement as printed, within its hypotheses. The allowed range comes from it alone.
    Paper,
    /// An assumption of the paper, tested on the paper's own example.
    Hypothesis,
    /// Our repair of a statement that is false as printed.
    Corrected,
    /// Our own law or band, which the paper does not state.
    Sharper,
    /// The same code with a hypothesis broken. It must be refuted.
    Control,
}

impl Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// The verdicts that leave a run's exit status at 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Expected {
    Confirmed,
    Refuted,
    Inconclusive,
    #[serde(rename = "not refuted")]
    NotRefuted,
}

impl Expected {
    pub fn admits(self, verdict: Verdict) -> bool {
        match self {
            Self::Confirmed => verdict == Verdict::Confirmed,
            Self::Refuted => verdict == Verdict::Refuted,
            Self::Inconclusive => verdict == Verdict::Inconclusive,
            Self::NotRefuted => verdict != Verdict::Refuted,
        }
    }
}

impl Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// A measurement beside what a statement allows. [`Lab::paper`](crate::Lab::paper) and its kin make one.
///
/// Its name is short, in kebab-case, and unique in its experiment. Its statement is one line that a
/// reader can check against the numbers, so it says what was measured, and holds no measured number.
#[derive(Clone, Debug)]
pub struct Claim {
    pub(crate) name: String,
    pub(crate) role: Role,
    pub(crate) statement: String,
    /// The numbered statement of the paper that it is about.
    pub(crate) tests: String,
    pub(crate) predicted: Option<f64>,
    pub(crate) allowed: [f64; 2],
    pub(crate) measured: Measured,
    pub(crate) expected: Expected,
    pub(crate) least_profile: Profile,
    stand_ins: Vec<(String, Measured)>,
}

impl Claim {
    /// A claim that allows every value so far.
    pub fn new(
        role: Role,
        name: impl Into<String>,
        statement: impl Into<String>,
        measured: impl Into<Measured>,
    ) -> Self {
        Self {
            name: name.into(),
            role,
            statement: statement.into(),
            tests: String::new(),
            predicted: None,
            allowed: [f64::NEG_INFINITY, f64::INFINITY],
            measured: measured.into(),
            expected: if role == Role::Control { Expected::Refuted } else { Expected::Confirmed },
            least_profile: Profile::Quick,
            stand_ins: Vec::new(),
        }
    }

    /// The value that the statement predicts, where it has one.
    pub fn predicted(&mut self, value: f64) -> &mut Self {
        self.predicted = Some(value);
        self
    }

    /// Allows no value under this.
    pub fn at_least(&mut self, least: f64) -> &mut Self {
        self.allowed[0] = least;
        self
    }

    /// Allows no value over this.
    pub fn at_most(&mut self, most: f64) -> &mut Self {
        self.allowed[1] = most;
        self
    }

    /// Allows this range.
    pub fn between(&mut self, least: f64, most: f64) -> &mut Self {
        self.at_least(least).at_most(most)
    }

    /// Predicts a value, and allows this distance from it.
    pub fn near(&mut self, value: f64, tolerance: f64) -> &mut Self {
        self.predicted(value).between(value - tolerance.abs(), value + tolerance.abs())
    }

    /// Adds a rival law, with what the same statistic gives for it at the same sizes. The claim is
    /// informative if its allowed range refutes every rival.
    pub fn stand_in(&mut self, rival: impl Into<String>, measured: impl Into<Measured>) -> &mut Self {
        self.stand_ins.push((rival.into(), measured.into()));
        self
    }

    /// Adds the stand-in for a bound on a positive quantity that has no natural rival: data five times
    /// worse. So a bound that lies far from the data is not informative. Give the bound first.
    pub fn bound(&mut self) -> &mut Self {
        let (word, factor) = if self.allowed[1].is_finite() {
            ("larger", BOUND_SLACK)
        } else {
            ("smaller", 1.0 / BOUND_SLACK)
        };
        let worse = self.measured.map(|value| factor * value);
        self.stand_in(format!("values {BOUND_SLACK} times {word}"), worse)
    }

    /// The verdict that a run must give. Without this it is `Confirmed`, or `Refuted` for a control.
    pub fn expecting(&mut self, verdict: Verdict) -> &mut Self {
        self.expected = match verdict {
            Verdict::Confirmed => Expected::Confirmed,
            Verdict::Refuted => Expected::Refuted,
            Verdict::Inconclusive => Expected::Inconclusive,
        };
        self
    }

    /// For a case that these sizes may not decide: a run must not refute it.
    pub fn may_be_inconclusive(&mut self) -> &mut Self {
        self.expected = Expected::NotRefuted;
        self
    }

    /// Leaves the claim out of smaller profiles, whose sizes are too small for its statistic.
    pub fn needs(&mut self, profile: Profile) -> &mut Self {
        self.least_profile = profile;
        self
    }

    /// The verdict. It is an error if a number is not finite, or if nothing is ruled out.
    pub fn verdict(&self) -> Result<Verdict> {
        Ok(self.judge()?.verdict)
    }

    pub(crate) fn judge(&self) -> Result<Judgement> {
        let ([least, most], name) = (self.allowed, &self.name);
        let has_range = least <= most && (least.is_finite() || most.is_finite());
        ensure!(has_range, "claim {name}: it has no allowed range");
        let is_sound = self.role != Role::Control || self.expected == Expected::Refuted;
        ensure!(is_sound, "claim {name}: a control must be refuted");
        Judgement::of(&self.measured, self.allowed).with_context(|| format!("claim {name}"))
    }

    /// The first rival that is not refuted, or else the first of all.
    pub(crate) fn strongest_rival(&self) -> Result<Option<(&str, Judgement)>> {
        let mut rivals = Vec::new();
        for (rival, measured) in &self.stand_ins {
            let judgement = Judgement::of(measured, self.allowed)
                .with_context(|| format!("claim {}, stand-in {rival}", self.name))?;
            rivals.push((rival.as_str(), judgement));
        }
        Ok(rivals.into_iter().min_by_key(|(_, judgement)| judgement.verdict == Verdict::Refuted))
    }
}
