//! What an experiment works with: it measures, claims, and says what it found.

use std::rc::Rc;

use anyhow::{Context, Result};
use itertools::Itertools;
use rayon::prelude::*;
use rflab_core::random::Stream;
use rflab_figures::Figure;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::record::{cells_of, columns_of};
use crate::trials::Runner;
use crate::{Claim, Measured, Profile, Record, Role, Row, Rows, Table};

/// One run of one experiment.
pub struct Lab {
    pub(crate) profile: Profile,
    pub(crate) runner: Runner,
    /// The numbered statement that the next claims and sentences are about.
    pub(crate) statement: String,
    pub(crate) findings: Findings,
}

/// The tables, figures, claims and sentences of one run.
#[derive(Default)]
pub(crate) struct Findings {
    pub tables: Vec<Table>,
    pub figures: Vec<CaptionedFigure>,
    pub claims: Vec<Claim>,
    pub sentences: Sentences,
}

pub(crate) struct CaptionedFigure {
    pub suffix: String,
    pub caption: String,
    pub figure: Figure,
}

/// What a run says in words. The report prints it only if every verdict is the expected one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Sentences {
    pub headlines: Vec<String>,
    pub advice: Vec<String>,
    pub remarks: Vec<String>,
    pub summaries: Vec<Summary>,
    pub overview: Vec<Overview>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub statement: String,
    pub summary: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Overview {
    pub statement: String,
    pub setting: String,
    pub predicted: String,
    pub measured: String,
}

/// Which draw a row of a table comes from.
#[derive(Record)]
struct Repetition {
    /// The repetition of the case, from 0.
    repetition: usize,
}

#[derive(Record)]
struct Joined<A: Record, B: Record> {
    #[column(flatten)]
    first: A,
    #[column(flatten)]
    second: B,
}

/// Measuring.
///
/// A case is a [`Record`]. Its columns lead each of its rows, and key its random streams, so they must
/// tell it from the other cases. It may carry prepared data in fields that are skipped. A trial gives any
/// number of records, which are small and finite, and runs on one thread.
impl Lab {
    /// The profile.
    pub fn profile(&self) -> Profile {
        self.profile
    }

    /// Prepares what several trials share, such as an operator's spectrum, for each item side by side.
    pub fn prepare<T: Send, U: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> Result<U> + Sync + Send,
    ) -> Result<Vec<U>> {
        let outcomes: Vec<_> =
            items.into_iter().collect_vec().into_par_iter().with_max_len(1).map(work).collect();
        outcomes.into_iter().collect()
    }

    /// Runs `trial` for each case and each of `seeds` repetitions, and writes the rows to `NAME.csv`.
    pub fn trials<C: Record + Sync, R: Record + Serialize + DeserializeOwned, I: IntoIterator<Item = R>>(
        &mut self,
        name: &str,
        cases: impl IntoIterator<Item = C>,
        seeds: usize,
        trial: impl Fn(&C, &mut Stream) -> Result<I> + Sync,
    ) -> Result<Rows<C, R>> {
        let rows = self.unlisted_trials(name, cases, seeds, trial)?;
        let listed = rows.0.iter().flatten().map(|row| Joined {
            first: Joined { first: &*row.case, second: Repetition { repetition: row.repetition } },
            second: &**row,
        });
        self.findings.tables.push(Table::new(name, listed).meaning(R::MEANING));
        Ok(rows)
    }

    /// Runs `work` once for each case, where nothing is random, and writes the rows to `NAME.csv`.
    pub fn each<C: Record + Sync, R: Record + Serialize + DeserializeOwned, I: IntoIterator<Item = R>>(
        &mut self,
        name: &str,
        cases: impl IntoIterator<Item = C>,
        work: impl Fn(&C) -> Result<I> + Sync,
    ) -> Result<Rows<C, R>> {
        let rows = self.unlisted_trials(name, cases, 1, |case, _| work(case))?;
        let listed = rows.0.iter().flatten().map(|row| Joined { first: &*row.case, second: &**row });
        self.findings.tables.push(Table::new(name, listed).meaning(R::MEANING));
        Ok(rows)
    }

    /// Runs trials whose rows are too many to keep. Write what they reduce to with [`Lab::table`].
    pub fn unlisted_trials<C: Record + Sync, R: Serialize + DeserializeOwned, I: IntoIterator<Item = R>>(
        &mut self,
        name: &str,
        cases: impl IntoIterator<Item = C>,
        seeds: usize,
        trial: impl Fn(&C, &mut Stream) -> Result<I> + Sync,
    ) -> Result<Rows<C, R>> {
        let cases = cases.into_iter().collect_vec();
        let keys = cases.iter().map(key).collect_vec();
        let erased = |case: usize, stream: &mut Stream| {
            Ok(serde_json::to_value(trial(&cases[case], stream)?.into_iter().collect_vec())?)
        };
        let Some(values) = self.runner.run(name, &keys, seeds, &erased)? else { return Ok(Rows(None)) };
        let (cases, mut rows) = (cases.into_iter().map(Rc::new).collect_vec(), Vec::new());
        for (place, value) in values.into_iter().enumerate() {
            let (case, repetition) = (place / seeds, place % seeds);
            // Fresh records pass through JSON too, so that a resumed run cannot differ from an unbroken one.
            let records: Vec<R> = serde_json::from_value(value).with_context(|| {
                format!("a trial of {name} ({}) gave a number that is not finite", keys[case])
            })?;
            let row = |record| Row { case: cases[case].clone(), repetition, record: Rc::new(record) };
            rows.extend(records.into_iter().map(row));
        }
        Ok(Rows(Some(rows)))
    }

    /// Writes records that were worked out from other rows, such as fitted rates, to `NAME.csv`.
    pub fn table<R: Record>(&mut self, name: &str, records: impl IntoIterator<Item = R>) {
        self.findings.tables.push(Table::new(name, records));
    }
}

/// A case as its table prints it, so that no library's choice of text moves a stream.
fn key<C: Record>(case: &C) -> String {
    let cells = columns_of::<C>().into_iter().zip(cells_of(case));
    cells.map(|(column, cell)| format!("{} = {}", column.name, cell.unwrap_or_default())).join(", ")
}

/// Claiming. [`Role`] says what each kind of claim is for.
impl Lab {
    /// Names the paper's statement that the next claims and sentences are about, such as "Lemma F.1".
    /// At first it is the earliest one that the report's outline gives this experiment.
    pub fn about(&mut self, statement: &str) {
        self.statement = statement.into();
    }

    /// Adds a claim in any role.
    pub fn claim(
        &mut self,
        role: Role,
        name: impl Into<String>,
        statement: impl Into<String>,
        measured: impl Into<Measured>,
    ) -> &mut Claim {
        let mut claim = Claim::new(role, name, statement, measured);
        claim.tests.clone_from(&self.statement);
        let place = self.findings.claims.len();
        self.findings.claims.push(claim);
        &mut self.findings.claims[place]
    }
}

macro_rules! claims_by_role {
    ($($method:ident: $role:ident),*) => {
        impl Lab {$(
            #[doc = concat!("Adds a claim in the role [`Role::", stringify!($role), "`].")]
            pub fn $method(
                &mut self,
                name: impl Into<String>,
                statement: impl Into<String>,
                measured: impl Into<Measured>,
            ) -> &mut Claim {
                self.claim(Role::$role, name, statement, measured)
            }
        )*}
    };
}
claims_by_role!(paper: Paper, hypothesis: Hypothesis, corrected: Corrected, sharper: Sharper, control: Control);

/// Reporting. The report withholds a run's sentences if any of its verdicts is not the expected one.
impl Lab {
    /// Adds `figures/NAME.svg`.
    pub fn figure(&mut self, caption: impl Into<String>, figure: Figure) {
        self.further_figure("", caption, figure);
    }

    /// Adds `figures/NAME-SUFFIX.svg`.
    pub fn further_figure(&mut self, suffix: &str, caption: impl Into<String>, figure: Figure) {
        let suffix = if suffix.is_empty() { String::new() } else { format!("-{suffix}") };
        self.findings.figures.push(CaptionedFigure { suffix, caption: caption.into(), figure });
    }

    /// Says in a sentence what was found of the present statement, for `statements.csv`.
    pub fn summary(&mut self, sentence: impl Into<String>) {
        let summary = Summary { statement: self.statement.clone(), summary: sentence.into() };
        self.findings.sentences.summaries.push(summary);
    }

    /// Gives the present statement, a main theorem, a row on the report's first page: a few words each.
    pub fn overview(
        &mut self,
        setting: impl Into<String>,
        predicted: impl Into<String>,
        measured: impl Into<String>,
    ) {
        self.findings.sentences.overview.push(Overview {
            statement: self.statement.clone(),
            setting: setting.into(),
            predicted: predicted.into(),
            measured: measured.into(),
        });
    }

    /// Adds a sentence to this experiment's page: a measured constant, or how loose a bound is.
    pub fn remark(&mut self, sentence: impl Into<String>) {
        self.findings.sentences.remarks.push(sentence.into());
    }

    /// Adds a sentence to the findings on the report's first page. Only the few chief results have one.
    pub fn headline(&mut self, sentence: impl Into<String>) {
        self.findings.sentences.headlines.push(sentence.into());
    }

    /// Adds a sentence that a practitioner can use to the report's first page.
    pub fn advice(&mut self, sentence: impl Into<String>) {
        self.findings.sentences.advice.push(sentence.into());
    }
}
