//! What the report knows of the papers.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Exhibit;
use crate::Sheet;
use crate::manifest::Run;

/// Lays a joined table out as the paper does, in one part or in several that each fit a page. It reads
/// the rows with [`Sheet::typed`], so that a column which is missing is an error.
pub type Layout = fn(&Sheet) -> Result<Vec<Exhibit>>;

/// The papers, and what the report's first page shows.
pub struct Outline {
    /// The papers, in the report's order.
    pub papers: &'static [Paper],
    /// A paragraph that defines the first page's symbols.
    pub notation: &'static str,
    /// The tables that are joined from every experiment that has one of the name.
    pub tables: &'static [(&'static str, Layout)],
    /// The figures of the first page, by the stems of their files.
    pub figures: &'static [&'static str],
}

/// A paper, and what tests each of its numbered statements.
pub struct Paper {
    /// Its short name.
    pub name: &'static str,
    /// Its authors and title, in Markdown.
    pub citation: &'static str,
    /// Its statements, in its own order.
    pub statements: &'static [(&'static str, Coverage)],
    /// Experiments on questions that it raises, and that no one statement answers.
    pub studies: &'static [&'static str],
}

/// What tests a statement.
pub enum Coverage {
    /// Chiefly the experiment of this name.
    By(&'static str),
    /// Nothing, for this reason.
    Untested(&'static str),
}

impl Coverage {
    pub(crate) fn experiment(&self) -> Option<&'static str> {
        match self {
            Self::By(name) => Some(name),
            Self::Untested(_) => None,
        }
    }
}

impl Paper {
    /// Its experiments in its own order, once for each statement that they test.
    pub(crate) fn experiments(&self) -> impl Iterator<Item = &'static str> {
        let testing = self.statements.iter().filter_map(|(_, coverage)| coverage.experiment());
        testing.chain(self.studies.iter().copied())
    }

    pub(crate) fn has(&self, experiment: &str) -> bool {
        self.experiments().any(|name| name == experiment)
    }
}

impl Outline {
    /// The experiments' names in the papers' order, once for each statement that they test.
    pub fn experiments(&self) -> impl Iterator<Item = &'static str> {
        self.papers.iter().flat_map(Paper::experiments)
    }

    /// Where an experiment stands in the papers' order. One that tests no statement comes last.
    pub fn position(&self, experiment: &str) -> usize {
        self.experiments().position(|name| name == experiment).unwrap_or(usize::MAX)
    }

    /// The earliest statement that an experiment tests; empty if there is none.
    pub(crate) fn first_statement(&self, experiment: &str) -> &'static str {
        let mut statements = self.papers.iter().flat_map(|paper| paper.statements);
        statements.find(|(_, coverage)| coverage.experiment() == Some(experiment)).map_or("", |each| each.0)
    }

    /// Whether an experiment's paper has this statement, and does not list it as untested.
    pub(crate) fn may_test(&self, experiment: &str, statement: &str) -> bool {
        let mut own =
            self.papers.iter().filter(|paper| paper.has(experiment)).flat_map(|paper| paper.statements);
        statement.is_empty()
            || own.any(|(name, coverage)| *name == statement && coverage.experiment().is_some())
    }

    pub(crate) fn in_order<'a>(&self, runs: &'a BTreeMap<String, Run>) -> Vec<&'a Run> {
        let mut runs: Vec<_> = runs.values().collect();
        runs.sort_by_key(|run| self.position(&run.experiment));
        runs
    }
}
