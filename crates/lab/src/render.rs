//! Turns what a run found into the bytes of its files.

use anyhow::{Result, ensure};

use crate::claims_table::{self, ClaimRow};
use crate::lab::Findings;
use crate::manifest::{Contents, Files, Run, StoredFigure, StoredTable};
use crate::report::{Outline, experiment_page};
use crate::{Experiment, Profile};

/// What a run was given.
pub(crate) struct Inputs<'a> {
    pub experiment: &'a Experiment,
    pub outline: &'a Outline,
    pub profile: Profile,
    pub seed: u64,
    pub settings: &'a toml::Table,
    /// Whether each figure is wanted as PNG too.
    pub png: bool,
}

/// A run's manifest, its other files, and its judged claims.
pub(crate) fn render(inputs: &Inputs, findings: Findings) -> Result<(Run, Files, Vec<ClaimRow>)> {
    let &Inputs { experiment, outline, profile, seed, settings, png } = inputs;
    let name = experiment.name;
    let summarised = findings.sentences.summaries.iter().map(|summary| &summary.statement);
    for statement in findings.claims.iter().map(|claim| &claim.tests).chain(summarised) {
        ensure!(outline.may_test(name, statement), "the report's outline has no {statement} to test");
    }
    let claims = claims_table::judge(&findings.claims, name, profile, seed)?;

    let (mut files, mut tables, mut figures) = (Files::new(), Vec::new(), Vec::new());
    for table in findings.tables.into_iter().chain([claims_table::table(&claims)]) {
        let file = format!("results/{name}/{}.csv", table.name);
        ensure!(files.insert(file.clone(), table.csv()?).is_none(), "two tables are named {}", table.name);
        tables.push(StoredTable { file, meaning: table.meaning, columns: table.columns });
    }
    for each in findings.figures {
        let stem = format!("figures/{name}{}", each.suffix);
        let file = format!("{stem}.svg");
        ensure!(
            files.insert(file.clone(), each.figure.svg()?.into()).is_none(),
            "two figures are named {stem}"
        );
        if png {
            files.insert(format!("{stem}.png"), each.figure.png()?);
        }
        figures.push(StoredFigure { file, caption: each.caption });
    }
    let mut run = Run {
        experiment: name.into(),
        title: experiment.title(),
        description: experiment.description(),
        module: experiment.module.into(),
        program_version: env!("CARGO_PKG_VERSION").into(),
        profile,
        seed,
        settings: serde_json::to_value(settings)?,
        sentences: findings.sentences,
        figures,
        contents: Contents { tables, ..Contents::default() },
    };
    files.insert(format!("results/{name}/README.md"), experiment_page(&run, &claims).into_bytes());
    run.contents = Contents::new(run.contents.tables, &files);
    Ok((run, files, claims))
}
