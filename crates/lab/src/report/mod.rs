//! The generated report: its first page, a page for each experiment, and the papers' tables as LaTeX.

mod exhibit;
mod experiment_page;
mod first_page;
mod outline;
mod statements;

use anyhow::{Context, Result};
pub use exhibit::{Cell, Exhibit};
pub(crate) use experiment_page::experiment_page;
pub use outline::{Coverage, Layout, Outline, Paper};

use crate::claims_table::ClaimRow;
use crate::manifest::{Files, Run, StoredTable};
use crate::{Sheet, Table};

/// The files that join all runs, with the tables among them. `stacked` gives the rows that the runs
/// have in their tables of one name.
pub(crate) fn joined(
    outline: &Outline,
    runs: &[&Run],
    mut stacked: impl FnMut(&str) -> Result<Sheet>,
) -> Result<(Files, StoredTable)> {
    let mut files = Files::new();
    let claims: Vec<ClaimRow> = stacked("claims")?.typed().context("cannot read the claims")?;
    let mut exhibits = Vec::new();
    for &(name, layout) in outline.tables {
        let sheet = stacked(name)?;
        if !sheet.rows.is_empty() {
            let parts = layout(&sheet).with_context(|| format!("cannot lay out {name}"))?;
            let latex: String = parts.iter().map(Exhibit::latex).collect();
            files.insert(format!("results/{name}.tex"), latex.into_bytes());
            exhibits.push((name, parts));
        }
    }
    let statements = statements::rows(outline, runs, &claims);
    let page = first_page::first_page(outline, runs, &claims, &statements, &exhibits);
    files.insert("results/README.md".into(), page.into_bytes());
    let (table, file) = (Table::new("statements", &statements), "results/statements.csv".to_owned());
    files.insert(file.clone(), table.csv()?);
    Ok((files, StoredTable { file, meaning: table.meaning, columns: table.columns }))
}

/// Whether a run's sentences may be printed. They are written for the verdicts that it expects.
fn is_as_expected(run: &Run, claims: &[ClaimRow]) -> bool {
    claims.iter().filter(|claim| claim.experiment == run.experiment).all(ClaimRow::is_as_expected)
}

/// Plain text in Markdown, in which f* and the like are no emphasis.
fn escaped(text: &str) -> String {
    text.replace('*', "\\*")
}

/// Paragraphs as a page. Empty ones are left out.
fn page(paragraphs: Vec<String>) -> String {
    let written: Vec<_> =
        paragraphs.iter().map(|each| each.trim_end()).filter(|each| !each.is_empty()).collect();
    written.join("\n\n") + "\n"
}
