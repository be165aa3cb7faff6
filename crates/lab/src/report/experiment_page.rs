//! `results/NAME/README.md`: one experiment, beside its data.

use itertools::Itertools;

use super::exhibit::markdown_table;
use super::statements::Finding;
use super::{escaped, is_as_expected, page};
use crate::claims_table::ClaimRow;
use crate::manifest::Run;
use crate::{Role, Verdict};

pub(crate) fn experiment_page(run: &Run, claims: &[ClaimRow]) -> String {
    let name = &run.experiment;
    let mut parts = vec![format!("# {}", run.title), run.description.clone(), "## Findings".into()];
    parts.push(findings(run, claims));
    for figure in &run.figures {
        parts.extend([format!("![{name}](../../{})", figure.file), escaped(&figure.caption)]);
    }
    if !claims.is_empty() {
        let header = ["Role", "Claim", "Allowed", "Measured", "Verdict", "Informative"];
        parts.push("## Claims".into());
        parts.push(markdown_table(header.map(String::from).into(), claims.iter().map(claim_row)));
        parts.push("[The report](../README.md#how-to-read-this) explains the roles and the verdicts.".into());
    }

    let data = run.contents.tables.iter().filter_map(|table| table.file.rsplit('/').next());
    let source = run.module.split("::").skip(1).join("/");
    parts.push("## Data".into());
    parts.push(format!(
        "{}; [run.json](run.json) explains their columns. [Source](../../experiments/src/{source}.rs) and \
         [settings](../../experiments/src/{source}.toml). Rerun: `rflab reproduce {name} --profile {} \
         --seed {}`.",
        data.map(|file| format!("[{file}]({file})")).join(", "),
        run.profile.name(),
        run.seed,
    ));
    page(parts)
}

fn findings(run: &Run, claims: &[ClaimRow]) -> String {
    if !is_as_expected(run, claims) {
        return "**A verdict is not the expected one**, so this run draws no conclusion: see the claims."
            .into();
    }
    let said = &run.sentences;
    let summaries = said.summaries.iter().map(|each| {
        let finding =
            Finding::of(claims.iter().filter(|claim| claim.tests.as_ref() == Some(&each.statement)));
        format!("**{}: {}.** {}", escaped(&each.statement), finding.words(), escaped(&each.summary))
    });
    let others = said.headlines.iter().chain(&said.advice).chain(&said.remarks).map(|each| escaped(each));
    summaries.chain(others).map(|sentence| format!("- {sentence}\n")).collect()
}

fn interval(low: &str, high: &str) -> String {
    if low == high { low.into() } else { format!("{low} to {high}") }
}

fn claim_row(claim: &ClaimRow) -> Vec<String> {
    let allowed = match (claim.allowed_low.as_str(), claim.allowed_high.as_str()) {
        ("", most) => format!("≤ {most}"),
        (least, "") => format!("≥ {least}"),
        (least, most) => interval(least, most),
    };
    let mut measured = claim.measured.clone();
    if claim.measured_low != claim.measured_high {
        measured += &format!(" ({})", interval(&claim.measured_low, &claim.measured_high));
    }
    match (claim.cases, claim.cases_refuted) {
        (Some(cases @ 2..), Some(0)) => measured += &format!(" in {cases} cases"),
        (Some(cases @ 2..), Some(failing)) => {
            measured += &format!(" at worst; {failing} of {cases} cases fail")
        }
        _ => {}
    }
    let usual = if claim.role == Role::Control { Verdict::Refuted } else { Verdict::Confirmed };
    let mut verdict = claim.verdict.to_string();
    if claim.verdict != usual {
        verdict = format!("**{verdict}**");
    }
    if !claim.is_as_expected() {
        verdict += &format!(", but expected {}", claim.expected);
    }
    let informative = match (&claim.stand_in, &claim.stand_in_low, &claim.stand_in_high) {
        (Some(rival), Some(low), Some(high)) => {
            let answer = if claim.informative == Some(true) { "yes" } else { "**no**" };
            format!("{answer}: {} for {}", interval(low, high), escaped(rival))
        }
        _ => String::new(),
    };
    vec![claim.role.to_string(), escaped(&claim.statement), allowed, measured, verdict, informative]
}
