//! The text of `results/README.md`. Every number in it comes from the stored runs.

use std::collections::BTreeSet;

use super::exhibit::markdown_table;
use super::{Coverage, Exhibit, Outline};
use crate::Sheet;
use crate::manifest::Run;

/// A longer list of claims is folded away, so that the page can be skimmed.
const UNFOLDED_CLAIMS: usize = 8;

const READING: &str = include_str!("reading.md");

pub(crate) fn markdown(
    outline: &Outline,
    runs: &[&Run],
    claims: &Sheet,
    exhibits: &[(&str, Exhibit)],
) -> String {
    let mut parts =
        vec!["# Results".into(), opening(outline, runs, claims), "## Verdicts at a glance".into()];
    parts.extend([glance(runs, claims), READING.into()]);
    for (name, exhibit) in exhibits {
        let links = format!("All rows: [{name}.csv]({name}.csv). For print: [{name}.tex]({name}.tex).");
        parts.extend([format!("## {}", exhibit.title), exhibit.markdown(), links]);
    }
    parts.extend(runs.iter().flat_map(|run| section(run, claims)));
    parts.extend(["## Coverage".into(), coverage(outline, runs)]);
    parts.iter().map(|part| part.trim_end()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
        + "\n"
}

fn link(experiment: &str) -> String {
    format!("[{experiment}](#{experiment})")
}

fn opening(outline: &Outline, runs: &[&Run], claims: &Sheet) -> String {
    let mut lines = Vec::new();
    for paper in outline.papers {
        let prefix = paper.name.to_lowercase();
        let own: Vec<&Run> = runs.iter().copied().filter(|run| run.experiment.starts_with(&prefix)).collect();
        if own.is_empty() {
            continue;
        }
        let count = |run: &Run, role, verdict| {
            claims.matching(&[("experiment", &run.experiment), ("role", role), ("verdict", verdict)]).count()
        };
        let total = |role, verdict| own.iter().map(|run| count(run, role, verdict)).sum::<usize>();
        let [confirmed, refuted, open] =
            ["confirmed", "refuted", "inconclusive"].map(|verdict| total("paper", verdict));
        lines.push(format!(
            "**{}**: {}. Its statements as printed make {} claims here: {confirmed} confirmed, {refuted} \
             refuted and {open} inconclusive.\n",
            paper.name,
            paper.citation,
            confirmed + refuted + open,
        ));
        for run in &own {
            lines.extend(
                run.headlines.iter().map(|sentence| format!("- {sentence} ({})", link(&run.experiment))),
            );
        }
        for (role, failure) in
            [("paper", "Refuted as printed"), ("hypothesis", "An assumption fails on its own example")]
        {
            let failing: Vec<_> = own.iter().filter(|run| count(run, role, "refuted") > 0).collect();
            if !failing.is_empty() {
                let links = failing.iter().map(|run| link(&run.experiment)).collect::<Vec<_>>().join(", ");
                lines.push(format!(
                    "- **{failure}** in {links}. The [errata](../docs/errata.md) say what follows."
                ));
            }
        }
        lines.push(String::new());
    }
    let controls = claims.matching(&[("role", "control")]).count();
    let refuted = claims.matching(&[("role", "control"), ("verdict", "refuted")]).count();
    let surprises =
        claims.rows.iter().filter(|row| claims.cell(row, "verdict") != claims.cell(row, "expected")).count();
    let inputs: BTreeSet<_> =
        runs.iter().map(|run| format!("profile `{}` and seed {}", run.profile.name(), run.seed)).collect();
    lines.push(format!(
        "Of {controls} negative controls, {refuted} are refuted. Of all {} claims in \
         [claims.csv](claims.csv), {surprises} have a verdict other than the expected one. `rflab \
         reproduce` wrote this page, with {}.",
        claims.rows.len(),
        inputs.into_iter().collect::<Vec<_>>().join("; "),
    ));
    lines.join("\n")
}

fn glance(runs: &[&Run], claims: &Sheet) -> String {
    let groups: [&[&str]; 3] = [&["paper", "hypothesis"], &["corrected", "sharper"], &["control"]];
    let row = |run: &&Run| {
        let tally = |roles: &[&str]| {
            let counted = ["confirmed", "refuted", "inconclusive"].into_iter().filter_map(|verdict| {
                let wanted = [("experiment", run.experiment.as_str()), ("verdict", verdict)];
                let count =
                    claims.matching(&wanted).filter(|row| roles.contains(&claims.cell(row, "role"))).count();
                (count > 0).then(|| format!("{count} {}", emphasised(verdict, roles[0])))
            });
            counted.collect::<Vec<_>>().join(", ")
        };
        [link(&run.experiment), run.title.clone()].into_iter().chain(groups.map(tally)).collect()
    };
    let header = ["Experiment", "Tests", "The paper's claims", "Our claims", "Controls"];
    markdown_table(header.map(String::from).into(), runs.iter().map(row))
}

/// A verdict, in bold unless it is the usual one for its role.
fn emphasised(verdict: &str, role: &str) -> String {
    let usual = if role == "control" { "refuted" } else { "confirmed" };
    if verdict == usual { verdict.into() } else { format!("**{verdict}**") }
}

fn section(run: &Run, claims: &Sheet) -> Vec<String> {
    let name = &run.experiment;
    let mut parts = vec![format!("## {name}"), format!("**{}**", run.title), run.description.clone()];
    for figure in &run.figures {
        parts.extend([format!("![{name}](../{})", figure.file), figure.caption.clone()]);
    }
    parts.push(run.headlines.iter().chain(&run.remarks).map(|sentence| format!("- {sentence}\n")).collect());

    let rows: Vec<_> = claims.matching(&[("experiment", name)]).map(|row| claim_row(claims, row)).collect();
    let (count, header) = (rows.len(), ["Role", "Claim", "Allowed", "Measured", "Verdict"]);
    let table = markdown_table(header.map(String::from).into(), rows.into_iter());
    match count {
        0 => {}
        1..=UNFOLDED_CLAIMS => parts.push(table),
        _ => parts.push(format!("<details><summary>The {count} claims</summary>\n\n{table}\n</details>")),
    }

    let data = run.contents.tables.iter().map(|table| table.file.clone()).chain([Run::path(name)]);
    let data = data.map(|file| format!("[{}](../{file})", file.rsplit('/').next().unwrap_or_default()));
    let source = run.module.split("::").skip(1).collect::<Vec<_>>().join("/");
    parts.push(format!(
        "Data: {}. [Source](../experiments/src/{source}.rs) and \
         [settings](../experiments/src/{source}.toml). Rerun: `rflab reproduce {name} --profile {} --seed \
         {}`.",
        data.collect::<Vec<_>>().join(", "),
        run.profile.name(),
        run.seed,
    ));
    parts
}

fn claim_row(claims: &Sheet, row: &[String]) -> Vec<String> {
    let cell = |column| claims.cell(row, column);
    let allowed = match (cell("allowed_low"), cell("allowed_high")) {
        ("", most) => format!("≤ {most}"),
        (least, "") => format!("≥ {least}"),
        (least, most) => format!("{least} to {most}"),
    };
    let measured = match (cell("measured_low"), cell("measured_high")) {
        (low, high) if low == high => cell("measured").into(),
        (low, high) => format!("{} ({low} to {high})", cell("measured")),
    };
    let mut verdict = emphasised(cell("verdict"), cell("role"));
    if cell("verdict") != cell("expected") {
        verdict += &format!(", but expected {}", cell("expected"));
    }
    // A statement is plain text, in which f* and the like are no emphasis.
    vec![cell("role").into(), cell("statement").replace('*', "\\*"), allowed, measured, verdict]
}

fn coverage(outline: &Outline, runs: &[&Run]) -> String {
    let rows = outline.papers.iter().flat_map(|paper| {
        paper.statements.iter().map(|(statement, coverage)| {
            let tested = match coverage {
                Coverage::By(name) if runs.iter().any(|run| run.experiment == *name) => link(name),
                Coverage::By(name) => format!("{name} (not run in this folder)"),
                Coverage::Untested(reason) => format!("None: {reason}"),
            };
            vec![paper.name.into(), statement.replace('*', "\\*"), tested]
        })
    });
    markdown_table(["Paper", "Statement", "Experiment"].map(String::from).into(), rows)
}
