//! `results/README.md`. Every number on it comes from the stored runs.

use itertools::Itertools;

use super::exhibit::markdown_table;
use super::statements::{Finding, StatementRow};
use super::{Exhibit, Outline, Paper, escaped, is_as_expected, page};
use crate::claims_table::ClaimRow;
use crate::lab::Sentences;
use crate::manifest::Run;
use crate::{Role, Verdict};

const READING: &str = include_str!("reading.md");

pub(super) fn first_page(
    outline: &Outline,
    runs: &[&Run],
    claims: &[ClaimRow],
    statements: &[StatementRow],
    exhibits: &[(&str, Vec<Exhibit>)],
) -> String {
    let (sound, surprising): (Vec<&Run>, Vec<&Run>) =
        runs.iter().partition(|run| is_as_expected(run, claims));
    let mut parts = vec![
        "# Results".into(),
        provenance(runs, &surprising),
        outline.notation.into(),
        "## Findings".into(),
    ];
    for paper in outline.papers.iter().filter(|paper| runs.iter().any(|run| paper.has(&run.experiment))) {
        let own = sound.iter().copied().filter(|run| paper.has(&run.experiment));
        let main_theorems_first = own.sorted_by_key(|run| run.sentences.overview.is_empty());
        parts.push(format!("**{}**: {}.", paper.name, paper.citation));
        parts.extend([list(main_theorems_first, |said| &said.headlines), tally(paper, statements)]);
    }
    parts.extend(section("In practice", list(sound.iter().copied(), |said| &said.advice)));
    parts.extend(section("The main theorems", overview(outline, &sound, statements)));
    for (name, exhibit_parts) in exhibits {
        for exhibit in exhibit_parts {
            parts.extend([format!("## {}", exhibit.title), exhibit.markdown()]);
        }
        parts.push(format!("All rows: [{name}.csv]({name}.csv). For print: [{name}.tex]({name}.tex)."));
    }
    parts.extend(section("Figures", figures(outline, &sound)));
    parts.extend(["## How to read this".into(), READING.into(), evidence(claims)]);
    parts.extend([
        "## The experiments".into(),
        runs.iter().map(|run| link(&run.experiment, &run.experiment)).join(", "),
    ]);
    page(parts)
}

fn section(title: &str, text: String) -> Vec<String> {
    if text.is_empty() { Vec::new() } else { vec![format!("## {title}"), text] }
}

fn link(text: &str, experiment: &str) -> String {
    format!("[{}]({experiment}/README.md)", escaped(text))
}

fn provenance(runs: &[&Run], surprising: &[&Run]) -> String {
    let inputs = runs.iter().map(|run| format!("profile `{}` and seed {}", run.profile.name(), run.seed));
    let mut text = format!("`rflab reproduce` wrote this page, with {}.", inputs.unique().join("; "));
    if !surprising.is_empty() {
        let links = surprising.iter().map(|run| link(&run.experiment, &run.experiment)).join(", ");
        text +=
            &format!(" **A verdict is not the expected one in {links}**, whose conclusions are left out.");
    }
    text
}

/// The paper's statements, counted by their findings. Those that assert nothing are left out.
fn tally(paper: &Paper, statements: &[StatementRow]) -> String {
    let asserts =
        |name: &str| !["Assumption", "Definition", "Figure"].iter().any(|kind| name.starts_with(kind));
    let own = || statements.iter().filter(|row| row.paper == paper.name && asserts(row.statement));
    let counts = Finding::ALL.into_iter().filter_map(|finding| {
        let count = own().filter(|row| row.finding == finding).count();
        (count > 0).then(|| format!("{count} {}", finding.words()))
    });
    let mut text = format!(
        "Of its {} [statements](statements.csv), assumptions and definitions aside: {}.",
        own().count(),
        counts.format(", ")
    );
    let false_ones = own().filter(|row| row.finding == Finding::FalseAsPrinted);
    let links = false_ones.filter_map(|row| Some(link(row.statement, row.experiment?))).join(", ");
    if !links.is_empty() {
        text += &format!(
            " The [errata](../docs/errata.md) repair {links}. They are our reading, which the authors have not reviewed."
        );
    }
    text
}

fn list<'a>(runs: impl Iterator<Item = &'a Run>, pick: fn(&Sentences) -> &Vec<String>) -> String {
    let item = |run: &Run, sentence: &str| {
        format!("- {} ({})\n", escaped(sentence), link("details", &run.experiment))
    };
    runs.flat_map(|run| pick(&run.sentences).iter().map(move |sentence| item(run, sentence))).collect()
}

fn overview(outline: &Outline, runs: &[&Run], statements: &[StatementRow]) -> String {
    let mut rows = Vec::new();
    for (paper, run) in
        outline.papers.iter().cartesian_product(runs).filter(|(paper, run)| paper.has(&run.experiment))
    {
        for each in &run.sentences.overview {
            let row =
                statements.iter().find(|row| row.paper == paper.name && row.statement == each.statement);
            rows.push(vec![
                link(&format!("{} {}", paper.name, each.statement), &run.experiment),
                escaped(&each.setting),
                escaped(&each.predicted),
                escaped(&each.measured),
                row.map_or(String::new(), |row| row.finding.words()),
            ]);
        }
    }
    if rows.is_empty() {
        return String::new();
    }
    let header = ["Statement", "Setting", "Predicted", "Measured", "Finding"];
    markdown_table(header.map(String::from).into(), rows.into_iter())
}

fn figures(outline: &Outline, runs: &[&Run]) -> String {
    let shown = outline.figures.iter().filter_map(|stem| {
        let file = format!("figures/{stem}.svg");
        let figure = runs.iter().flat_map(|run| &run.figures).find(|figure| figure.file == file)?;
        Some(format!("![{stem}](../{file})\n\n{}", escaped(&figure.caption)))
    });
    shown.collect_vec().join("\n\n")
}

/// How much the claims could have shown.
fn evidence(claims: &[ClaimRow]) -> String {
    let of = |role| claims.iter().filter(move |claim| claim.role == role);
    let with = |role, verdict| of(role).filter(|claim| claim.verdict == verdict).count();
    format!(
        "Of the {} claims that [claims.csv](claims.csv) takes from the papers, {} are confirmed, {} refuted and {} \
         inconclusive; {} are informative. A law that the sizes cannot decide has no claim, and its page says so. \
         Of {} controls, {} are refuted.",
        of(Role::Paper).count(),
        with(Role::Paper, Verdict::Confirmed),
        with(Role::Paper, Verdict::Refuted),
        with(Role::Paper, Verdict::Inconclusive),
        of(Role::Paper).filter(|claim| claim.informative == Some(true)).count(),
        of(Role::Control).count(),
        with(Role::Control, Verdict::Refuted),
    )
}
