//! `statements.csv`: what was found of each numbered statement.

use std::fmt::{self, Display};

use itertools::Itertools;

use super::{Coverage, Outline, Paper, is_as_expected};
use crate::claims_table::ClaimRow;
use crate::manifest::Run;
use crate::{Record, Role, Verdict};

/// What the claims on a statement add up to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Finding {
    /// An informative claim holds, and none fails.
    Supported,
    /// Its claims hold, but a wrong law would have passed them too.
    Consistent,
    /// The sizes do not decide it, or its assumption fails on the example that was run.
    Undecided,
    FalseAsPrinted,
    NotTested,
}

impl Finding {
    pub const ALL: [Self; 5] =
        [Self::Supported, Self::Consistent, Self::Undecided, Self::FalseAsPrinted, Self::NotTested];

    /// Only the paper's own claims count: our repairs, laws and controls say nothing of the printed text.
    pub fn of<'a>(claims: impl IntoIterator<Item = &'a ClaimRow>) -> Self {
        let own = claims.into_iter().filter(|claim| matches!(claim.role, Role::Paper | Role::Hypothesis));
        let (refuted, standing): (Vec<_>, Vec<_>) = own.partition(|claim| claim.verdict == Verdict::Refuted);
        let holds = |claim: &&ClaimRow| claim.verdict == Verdict::Confirmed;
        if refuted.iter().any(|claim| claim.role == Role::Paper) {
            Self::FalseAsPrinted
        } else if !refuted.is_empty() {
            Self::Undecided
        } else if standing.iter().any(|claim| holds(claim) && claim.informative == Some(true)) {
            Self::Supported
        } else if standing.is_empty() {
            Self::NotTested
        } else if standing.iter().all(holds) {
            Self::Consistent
        } else {
            Self::Undecided
        }
    }

    /// In a sentence.
    pub fn words(self) -> String {
        self.to_string().replace('-', " ")
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(
            ["supported", "consistent", "undecided", "false-as-printed", "not-tested"][*self as usize],
        )
    }
}

/// One row for each numbered statement of the papers.
#[derive(Record)]
pub(super) struct StatementRow {
    /// The paper's short name.
    pub paper: &'static str,
    /// The statement, as the paper numbers it.
    pub statement: &'static str,
    /// The experiment that chiefly tests it.
    pub experiment: Option<&'static str>,
    /// supported, consistent, undecided, false-as-printed or not-tested.
    pub finding: Finding,
    /// What was found, or why it was not tested.
    #[column(name = "summary")]
    pub sentence: String,
}

pub(super) fn rows(outline: &Outline, runs: &[&Run], claims: &[ClaimRow]) -> Vec<StatementRow> {
    let row = |paper: &Paper, &(statement, ref coverage): &(&'static str, Coverage)| {
        let is_about =
            |claim: &&ClaimRow| paper.has(&claim.experiment) && claim.tests.as_deref() == Some(statement);
        let run = runs.iter().find(|run| Some(run.experiment.as_str()) == coverage.experiment());
        let sentence = match (coverage, run) {
            (Coverage::Untested(reason), _) => (*reason).into(),
            (_, None) => "Its experiment has not been run in this folder.".into(),
            (_, Some(run)) if run.contents.version == 1 => {
                "Its results are of format 1, whose claims name no statement: run it again.".into()
            }
            (_, Some(run)) if !is_as_expected(run, claims) => {
                "A verdict of its experiment is not the expected one: see the claims.".into()
            }
            (_, Some(run)) => {
                let own = run.sentences.summaries.iter().filter(|each| each.statement == statement);
                own.map(|each| &each.summary).join(" ")
            }
        };
        let finding = Finding::of(claims.iter().filter(is_about));
        StatementRow { paper: paper.name, statement, experiment: coverage.experiment(), finding, sentence }
    };
    outline.papers.iter().flat_map(|paper| paper.statements.iter().map(|each| row(paper, each))).collect()
}
