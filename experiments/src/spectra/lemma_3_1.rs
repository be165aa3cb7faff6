//! Lemma 3.1: the kernel operator has no null space.
//!
//! **Statement.** If the support of the symmetrised measure has an interior point, Σ is injective, so
//! every eigenvalue is positive. The remark after it adds that a measure of finitely many points gives
//! a finite rank.
//!
//! **Set-up.** Nothing is random. Σ is restricted to the step functions on n equal cells of (−1, 1), and
//! all n eigenvalues are computed with hundreds to thousands of bits. An eigenvalue counts as positive if
//! it is at least 10¹² times the bound on its rounding error. The measures are uniform on bands, with
//! and without the origin. The control has a few pairs of points ±w.

use anyhow::{Result, ensure};
use rflab_core::Wide;
use rflab_core::statistics::{Estimate, largest};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::old::{Claim, Findings, Lab, Table};
use rflab_spectra::cells::Support;
use serde::{Deserialize, Serialize};

rflab_lab::experiment!(old "rfm-lemma-3-1", "lemma_3_1");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    bands: Vec<(f64, f64)>,
    atoms: Vec<f64>,
    cells: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    positive: Vec<Wide>,
    noise: Wide,
}

fn label(support: &Support) -> String {
    match support {
        Support::Band(low, high) => format!("{low} < |w| < {high}"),
        Support::Atoms(atoms) => format!("{} pairs of points", atoms.len()),
    }
}

fn run(Settings { bands, atoms, cells }: &Settings, lab: &Lab) -> Result<Findings> {
    let rank = 2 * atoms.len();
    ensure!(cells.iter().any(|&count| count > rank), "`cells` needs one above twice the number of `atoms`");
    let supports: Vec<_> = bands
        .iter()
        .map(|&(low, high)| Support::Band(low, high))
        .chain([Support::Atoms(atoms.clone())])
        .collect();
    let cases: Vec<(&Support, usize)> =
        supports.iter().flat_map(|support| cells.iter().map(move |&count| (support, count))).collect();
    let records = lab.each("eigenvalues", &cases, |&(support, count)| {
        let found = support.eigenvalues(count)?;
        let positive = found.values.iter().enumerate().filter(|&(k, _)| found.digits(k) >= 12);
        Ok(Record { positive: positive.map(|(_, &value)| value).collect(), noise: found.noise })
    });
    let rows: Vec<_> = cases
        .iter()
        .zip(records.flat()?)
        .map(|(&(support, count), record)| (support, count, record))
        .collect();
    let (spread, discrete) = rows.split_at(bands.len() * cells.len());
    let null_space = |rows: &[(&Support, usize, Record)]| {
        Estimate::exact(largest(rows.iter().map(|row| (row.1 - row.2.positive.len()) as f64)))
    };
    let largest_rank = Estimate::exact(largest(discrete.iter().map(|row| row.2.positive.len() as f64)));

    let mut counts = Panel::new("Positive eigenvalues", Axis::linear("cells n"), Axis::linear("rank"));
    let mut spectra = Panel::new("On the most cells", Axis::linear("j"), Axis::log10("λⱼ"));
    for own in rows.chunks(cells.len()) {
        let (name, finest) = (label(own[0].0), own.iter().max_by_key(|row| row.1).unwrap_or(&own[0]));
        counts = counts
            .series(Series::dots(&name, own.iter().map(|row| (row.1 as f64, row.2.positive.len() as f64))));
        spectra = spectra.series(Series::line(
            name,
            (1..).zip(&finest.2.positive).map(|(j, value)| (f64::from(j), value.log10())),
        ));
    }
    Ok(Findings::new()
        .table(
            Table::of("ranks", "one measure on one number of cells", &rows)
                .exact("support", "the support of the measure", |row| label(row.0))
                .exact("cells", "the number n of cells", |row| row.1)
                .exact("rank", "the number of positive eigenvalues", |row| row.2.positive.len())
                .wide("least_eigenvalue", "the least of them", 12, |row| row.2.positive.last().copied())
                .wide("noise", "the bound on the rounding error of each eigenvalue", 1, |row| row.2.noise),
        )
        .figure(
            "A band gives full rank, however small the eigenvalues; points do not.",
            Figure::new("RFM Lemma 3.1").panel(counts).panel(spectra),
        )
        .claims([
            Claim::paper(
                "injective",
                "for a band, the largest number of eigenvalues that are not positive is 0",
                null_space(spread),
            )
            .at_most(0.0),
            Claim::paper("finite-rank", "for points, the rank is at most their number", largest_rank)
                .at_most(rank as f64),
            Claim::control("points", "for points too, every eigenvalue is positive", null_space(discrete))
                .at_most(0.0),
        ]))
}
