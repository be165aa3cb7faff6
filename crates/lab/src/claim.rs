//! Claims, and the one rule that gives their verdicts.

use anyhow::{Result, ensure};
use rflab_core::statistics::Estimate;

use crate::files::shortest;
use crate::table::significant;
use crate::{Accuracy, Profile, Table};

/// The digits that a claim is printed with, unless its allowed range or its verdict needs more.
const DIGITS: u8 = 4;

/// Where the measured interval lies against the allowed range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Inside it.
    Confirmed,
    /// Outside it.
    Refuted,
    /// Across its edge.
    Inconclusive,
}

impl Verdict {
    fn of([low, high]: [f64; 2], [least, most]: [f64; 2]) -> Self {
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

/// A measurement beside what a statement allows.
///
/// Its name is short, in kebab-case, and unique in its experiment. Its statement is one line that a
/// reader can check against the numbers, so it says what was measured, and holds no measured number.
#[derive(Clone, Debug)]
pub struct Claim {
    name: String,
    role: &'static str,
    statement: String,
    predicted: Option<f64>,
    allowed: [f64; 2],
    measured: Estimate,
    expected: Verdict,
}

impl Claim {
    fn new(role: &'static str, name: String, statement: String, measured: Estimate) -> Self {
        let allowed = [f64::NEG_INFINITY, f64::INFINITY];
        Self { name, role, statement, predicted: None, allowed, measured, expected: Verdict::Confirmed }
    }

    /// The statement as printed, or a result that it quotes. The allowed range comes from it alone.
    pub fn paper(name: impl Into<String>, statement: impl Into<String>, measured: Estimate) -> Self {
        Self::new("paper", name.into(), statement.into(), measured)
    }

    /// An assumption of the paper, tested on the paper's own example.
    pub fn hypothesis(name: impl Into<String>, statement: impl Into<String>, measured: Estimate) -> Self {
        Self::new("hypothesis", name.into(), statement.into(), measured)
    }

    /// Our repair of a statement that is false as printed.
    pub fn corrected(name: impl Into<String>, statement: impl Into<String>, measured: Estimate) -> Self {
        Self::new("corrected", name.into(), statement.into(), measured)
    }

    /// Our own law or empirical band, where the paper's bound is true but loose.
    pub fn sharper(name: impl Into<String>, statement: impl Into<String>, measured: Estimate) -> Self {
        Self::new("sharper", name.into(), statement.into(), measured)
    }

    /// A wrong law or a broken hypothesis. It shows that the check can fail, and must be refuted.
    pub fn control(name: impl Into<String>, statement: impl Into<String>, measured: Estimate) -> Self {
        Self::new("control", name.into(), statement.into(), measured).expecting(Verdict::Refuted)
    }

    /// The value that the statement predicts, where it has one.
    pub fn predicted(self, value: f64) -> Self {
        Self { predicted: Some(value), ..self }
    }

    /// Allows no value under this.
    pub fn at_least(self, least: f64) -> Self {
        Self { allowed: [least, self.allowed[1]], ..self }
    }

    /// Allows no value over this.
    pub fn at_most(self, most: f64) -> Self {
        Self { allowed: [self.allowed[0], most], ..self }
    }

    /// Allows this range.
    pub fn between(self, least: f64, most: f64) -> Self {
        self.at_least(least).at_most(most)
    }

    /// Predicts a value, and allows this distance from it.
    pub fn near(self, value: f64, tolerance: f64) -> Self {
        self.predicted(value).between(value - tolerance.abs(), value + tolerance.abs())
    }

    /// The verdict that a run must give. Without this it is `Confirmed`, or `Refuted` for a control.
    pub fn expecting(self, expected: Verdict) -> Self {
        Self { expected, ..self }
    }

    /// The verdict. It is an error if a number is not finite, or if nothing is ruled out.
    pub fn verdict(&self) -> Result<Verdict> {
        let (Estimate { value, low, high }, [least, most], name) = (self.measured, self.allowed, &self.name);
        ensure!(
            [value, low, high].iter().all(|x| x.is_finite()),
            "claim {name}: the measurement is not finite"
        );
        ensure!(low <= value && value <= high, "claim {name}: the measured value is outside its interval");
        ensure!(
            least <= most && (least.is_finite() || most.is_finite()),
            "claim {name}: it has no allowed range"
        );
        Ok(Verdict::of([low, high], self.allowed))
    }

    /// Enough digits to resolve the allowed range, and for the printed numbers to give the verdict.
    fn digits(&self, verdict: Verdict) -> usize {
        let [least, most] = self.allowed;
        let resolving =
            if least < most { (most.abs().max(least.abs()) / (most - least)).log10() + 3.0 } else { 0.0 };
        let gives_verdict = |&digits: &usize| {
            let printed = |x: f64| significant(x, digits).parse().unwrap_or(x);
            Verdict::of([self.measured.low, self.measured.high].map(printed), self.allowed.map(printed))
                == verdict
        };
        ((resolving as usize).max(DIGITS.into())..17).find(gives_verdict).unwrap_or(17)
    }
}

/// The rows of `claims.csv` for one run.
pub(crate) fn table(claims: &[Claim], experiment: &str, profile: Profile, seed: u64) -> Result<Table> {
    let mut rows = Vec::new();
    for (place, claim) in claims.iter().enumerate() {
        ensure!(
            claims[..place].iter().all(|other| other.name != claim.name),
            "two claims are named {}",
            claim.name
        );
        let verdict = claim.verdict()?;
        rows.push((claim, verdict, claim.digits(verdict)));
    }
    let number = |pick: fn(&Claim) -> f64| {
        move |&(claim, _, digits): &(&Claim, Verdict, usize)| {
            let rounded = significant(pick(claim), digits).parse::<f64>().ok().filter(|x| x.is_finite());
            rounded.map_or(String::new(), shortest)
        }
    };
    let mut table: Table = Table::of("claims", "One row for each claim.", &rows)
        .exact("experiment", "the experiment's name", |_| experiment)
        .exact("claim", "the claim's name", |row| &row.0.name)
        .exact("role", "paper, hypothesis, corrected, sharper or control", |row| row.0.role)
        .exact("statement", "what is claimed", |row| &row.0.statement)
        .exact(
            "predicted",
            "the value that the statement predicts",
            number(|c| c.predicted.unwrap_or(f64::NAN)),
        )
        .exact("allowed_low", "the least value that it allows; empty for no bound", number(|c| c.allowed[0]))
        .exact(
            "allowed_high",
            "the greatest value that it allows; empty for no bound",
            number(|c| c.allowed[1]),
        )
        .exact("measured", "the measured value", number(|c| c.measured.value))
        .exact("measured_low", "the lower end of its interval", number(|c| c.measured.low))
        .exact("measured_high", "the upper end of its interval", number(|c| c.measured.high))
        .exact("expected", "the verdict that the experiment expects", |row| row.0.expected.name())
        .exact("verdict", "confirmed, refuted or inconclusive", |row| row.1.name())
        .exact("profile", "quick, standard or full", |_| profile.name())
        .exact("seed", "the seed of the run", |_| seed)
        .into();
    for column in &mut table.columns[4..10] {
        column.accuracy =
            if column.name.starts_with("measured") { Accuracy::Interval } else { Accuracy::Digits(DIGITS) };
    }
    Ok(table)
}
