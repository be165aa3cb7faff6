//! The generated report, `results/README.md`, and the papers' tables as LaTeX.

mod exhibit;
mod page;

use std::collections::BTreeMap;

pub use exhibit::{Cell, Exhibit};
pub(crate) use page::markdown;

use crate::Sheet;
use crate::manifest::Run;

/// Lays a joined table out as the paper does.
pub type Layout = fn(&Sheet) -> Exhibit;

/// What the report knows of the papers.
pub struct Outline {
    /// The papers, in the report's order.
    pub papers: &'static [Paper],
    /// The tables that are joined from every experiment that has one of the name.
    pub tables: &'static [(&'static str, Layout)],
}

/// A paper, and what tests each of its numbered statements.
pub struct Paper {
    /// Its short name.
    pub name: &'static str,
    /// Its authors and title, in Markdown.
    pub citation: &'static str,
    /// Its statements, in its own order.
    pub statements: &'static [(&'static str, Coverage)],
}

/// What tests a statement.
pub enum Coverage {
    /// The experiment of this name.
    By(&'static str),
    /// Nothing, for this reason.
    Untested(&'static str),
}

impl Outline {
    /// The experiments' names in the papers' order, once for each statement that they test.
    pub fn experiments(&self) -> impl Iterator<Item = &'static str> {
        self.papers.iter().flat_map(|paper| paper.statements).filter_map(|(_, coverage)| match coverage {
            Coverage::By(name) => Some(*name),
            Coverage::Untested(_) => None,
        })
    }

    /// Where an experiment stands in the papers' order. One that tests no statement comes last.
    pub fn position(&self, experiment: &str) -> usize {
        self.experiments().position(|name| name == experiment).unwrap_or(usize::MAX)
    }

    pub(crate) fn in_order<'a>(&self, runs: &'a BTreeMap<String, Run>) -> Vec<&'a Run> {
        let mut runs: Vec<_> = runs.values().collect();
        runs.sort_by_key(|run| self.position(&run.experiment));
        runs
    }
}
