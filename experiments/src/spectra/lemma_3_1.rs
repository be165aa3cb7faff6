//! Lemma 3.1: the kernel operator has no null space.
//!
//! **Statement.** If the support of the symmetrised measure has an interior point, Σ is injective, so
//! every eigenvalue is positive. The remark after it adds that a measure of finitely many points gives
//! a finite rank.
//!
//! **Set-up.** Nothing is random. Σ is restricted to the step functions on n equal cells of (−1, 1), and
//! all n eigenvalues are computed with hundreds to thousands of bits. An eigenvalue counts as positive if
//! it is at least 10¹² times the bound on its rounding error. The measures are uniform on bands, with
//! and without the origin. The control has a few pairs of points ±w, so its support has no interior.

mod cells;

use rflab_core::Wide;
use rflab_lab::prelude::*;

use self::cells::Support;

experiment!("rfm-lemma-3-1", "lemma_3_1");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    bands: Vec<(f64, f64)>,
    atoms: Vec<f64>,
    cells: Vec<usize>,
}

#[derive(Record)]
struct Case {
    /// The support of the measure.
    support: Support,
    /// The number n of cells.
    cells: usize,
}

/// One measure on one number of cells.
#[derive(Record, Serialize, Deserialize)]
struct Rank {
    /// The number of positive eigenvalues.
    rank: usize,
    /// The least of them.
    #[column(digits = 12)]
    least_eigenvalue: Option<Wide>,
    /// The bound on the rounding error of each eigenvalue.
    #[column(digits = 1)]
    noise: Wide,
    #[column(skip)]
    positive: Vec<Wide>,
}

fn run(Settings { bands, atoms, cells }: &Settings, lab: &mut Lab) -> Result<()> {
    let points = 2 * atoms.len();
    ensure!(cells.iter().any(|&count| count > points), "`cells` needs one above twice the number of `atoms`");
    let supports =
        bands.iter().map(|&(low, high)| Support::Band(low, high)).chain([Support::Atoms(atoms.clone())]);
    let cases = iproduct!(supports, cells).map(|(support, &cells)| Case { support, cells });
    let rows = lab.each("ranks", cases, |case| {
        let found = case.support.eigenvalues(case.cells)?;
        let positive = (0..).zip(&found.values).filter(|&(k, _)| found.digits(k) >= 12);
        let positive = positive.map(|(_, &value)| value).collect_vec();
        Ok([Rank {
            rank: positive.len(),
            least_eigenvalue: positive.last().copied(),
            noise: found.noise,
            positive,
        }])
    })?;

    let spread = rows.filter(|row| matches!(row.case.support, Support::Band(..)));
    let discrete = rows.filter(|row| matches!(row.case.support, Support::Atoms(_)));
    let nullity = |row: &Row<Case, Rank>| (row.case.cells - row.rank) as f64;
    lab.paper(
        "injective",
        "for a band, the number of eigenvalues that are not positive",
        spread.every(nullity),
    )
    .at_most(0.0)
    .stand_in(format!("the rank {points}"), spread.every(|row| row.case.cells.saturating_sub(points) as f64));
    lab.paper(
        "finite-rank",
        "for points, the rank is at most their number",
        discrete.every(|row| row.rank as f64),
    )
    .at_most(points as f64)
    .stand_in("full rank", discrete.every(|row| row.case.cells as f64));
    lab.control(
        "points",
        "for points, the number of eigenvalues that are not positive",
        discrete.every(nullity),
    )
    .at_most(0.0);
    let most = spread.largest(|row| row.case.cells as f64);
    lab.summary(format!(
        "A band gives full rank on up to {most} cells, and {points} points give at most {points}."
    ));

    let ranks = Panel::new("Positive eigenvalues", Axis::linear("cells $n$"), Axis::linear("rank"));
    let ranks = rows.plot(
        ranks,
        |row| row.case.support.to_string(),
        |row| row.case.cells as f64,
        |row| row.rank as f64,
    );
    let mut spectra = Panel::new(format!("On $n = {most}$ cells"), Axis::linear("$j$"), Axis::log10("$λ_j$"));
    for row in rows.filter(|row| row.case.cells as f64 == most).iter() {
        let points = (1..).zip(&row.positive).map(|(j, value)| (f64::from(j), value.log10()));
        spectra = spectra.series(Series::dots(row.case.support.to_string(), points));
    }
    lab.figure(
        "A band gives full rank, however small the eigenvalues; points do not.",
        panels([ranks, spectra]),
    );
    Ok(())
}
