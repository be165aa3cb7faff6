//! The rows of `claims.csv`. A verdict follows from the numbers of its row, as they are printed.

use anyhow::{Result, ensure};
use itertools::Itertools;
use rflab_core::statistics::Estimate;
use serde::Deserialize;

use crate::claim::Expected;
use crate::files::shortest;
use crate::verdict::Judgement;
use crate::{Accuracy, Claim, Profile, Record, Role, Table, Verdict, significant};

/// The digits that a claim is printed with, unless its allowed range or its verdict needs more.
const DIGITS: u8 = 4;

/// One row for each claim.
#[derive(Clone, Debug, Deserialize, Record)]
pub(crate) struct ClaimRow {
    /// The experiment's name.
    pub experiment: String,
    /// The claim's name.
    pub claim: String,
    /// paper, hypothesis, corrected, sharper or control.
    pub role: Role,
    /// What is claimed.
    pub statement: String,
    /// The value that the statement predicts.
    pub predicted: String,
    /// The least value that it allows; empty for no bound.
    pub allowed_low: String,
    /// The greatest value that it allows; empty for no bound.
    pub allowed_high: String,
    /// The measured value: the median of the cases, or the case that refutes the claim most clearly.
    pub measured: String,
    /// The lower end of its interval.
    pub measured_low: String,
    /// The upper end of its interval.
    pub measured_high: String,
    /// The verdict that the experiment expects.
    pub expected: Expected,
    /// confirmed, refuted or inconclusive.
    pub verdict: Verdict,
    /// quick, standard or full.
    pub profile: String,
    /// The seed of the run.
    pub seed: u64,
    // Results of format 1 lack the columns from here on.
    /// Whether the allowed range refutes every stand-in; empty for a claim on no law.
    pub informative: Option<bool>,
    /// The rival law; of several, one that is not refuted, if there is one.
    pub stand_in: Option<String>,
    /// The lower end of the interval that the same statistic gives for the rival.
    pub stand_in_low: Option<String>,
    /// The upper end of that interval.
    pub stand_in_high: Option<String>,
    /// The number of cases in which the claim must hold.
    pub cases: Option<usize>,
    /// How many of them lie outside the allowed range.
    pub cases_refuted: Option<usize>,
    /// The paper's numbered statement that the claim is about.
    pub tests: Option<String>,
}

impl ClaimRow {
    pub fn is_as_expected(&self) -> bool {
        self.expected.admits(self.verdict)
    }

    fn new(claim: &Claim, experiment: &str, profile: Profile, seed: u64) -> Result<Self> {
        let (judgement, rival) = (claim.judge()?, claim.strongest_rival()?);
        let judgements = rival.iter().map(|(_, judgement)| judgement).chain([&judgement]);
        let digits = digits(&judgements.collect_vec(), claim.allowed);
        let print = |value: f64| {
            let rounded = significant(value, digits).parse::<f64>().ok().filter(|x| x.is_finite());
            // Zeros before the point would pass for digits.
            rounded.map_or(String::new(), |x| if x.abs() < 1e6 { shortest(x) } else { format!("{x:e}") })
        };
        let Estimate { value, low, high } = judgement.deciding;
        Ok(Self {
            experiment: experiment.into(),
            claim: claim.name.clone(),
            role: claim.role,
            statement: claim.statement.clone(),
            predicted: claim.predicted.map_or(String::new(), print),
            allowed_low: print(claim.allowed[0]),
            allowed_high: print(claim.allowed[1]),
            measured: print(value),
            measured_low: print(low),
            measured_high: print(high),
            expected: claim.expected,
            verdict: judgement.verdict,
            profile: profile.name().into(),
            seed,
            informative: rival.as_ref().map(|(_, rival)| rival.verdict == Verdict::Refuted),
            stand_in: rival.as_ref().map(|&(name, _)| name.into()),
            stand_in_low: rival.as_ref().map(|(_, rival)| print(rival.deciding.low)),
            stand_in_high: rival.as_ref().map(|(_, rival)| print(rival.deciding.high)),
            cases: Some(claim.measured.0.len()),
            cases_refuted: Some(judgement.cases_refuted),
            tests: Some(claim.tests.clone()),
        })
    }
}

/// Enough digits to resolve the allowed range, and for the printed numbers to give the verdicts.
fn digits(judgements: &[&Judgement], allowed @ [least, most]: [f64; 2]) -> usize {
    let resolving =
        if least < most { (most.abs().max(least.abs()) / (most - least)).log10() + 3.0 } else { 0.0 };
    let gives_verdicts = |&digits: &usize| {
        let printed = |x: f64| significant(x, digits).parse().unwrap_or(x);
        judgements.iter().all(|Judgement { verdict, deciding, .. }| {
            Verdict::of([deciding.low, deciding.high].map(printed), allowed.map(printed)) == *verdict
        })
    };
    ((resolving as usize).max(DIGITS.into())..17).find(gives_verdicts).unwrap_or(17)
}

/// Judges the claims that this profile makes.
pub(crate) fn judge(
    claims: &[Claim],
    experiment: &str,
    profile: Profile,
    seed: u64,
) -> Result<Vec<ClaimRow>> {
    let repeated = claims.iter().map(|claim| &claim.name).duplicates().join(", ");
    ensure!(repeated.is_empty(), "two claims are named {repeated}");
    let made = claims.iter().filter(|claim| claim.least_profile <= profile);
    made.map(|claim| ClaimRow::new(claim, experiment, profile, seed)).collect()
}

/// `claims.csv`. Its numbers are printed already, each row to its own digits.
pub(crate) fn table(rows: &[ClaimRow]) -> Table {
    let mut table = Table::new("claims", rows);
    for column in &mut table.columns {
        match column.name.as_str() {
            "predicted" | "allowed_low" | "allowed_high" => column.accuracy = Accuracy::Digits(DIGITS),
            "measured" | "measured_low" | "measured_high" | "stand_in_low" | "stand_in_high" => {
                column.accuracy = Accuracy::Interval;
            }
            _ => {}
        }
    }
    table
}
