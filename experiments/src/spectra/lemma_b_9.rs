//! Lemma B.9: the effective dimension of a growing band.
//!
//! **Statement.** Take frequencies uniform on (−S, S)ᵈ, the cube (−R, R)ᵈ, c = SR and 0 < a < 1. There is
//! a constant C, which depends on a and d alone, such that d(λ; 1 − a, a) ≤ 2Jᵈ for every J ≥ max(2c, 2),
//! at λ = C (π/S)^(da) (1 + c)ᵃ (c/J)^(2aJ)/J.
//!
//! **Set-up.** Nothing is random. The effective dimension is summed over products of prolate eigenvalues,
//! on a grid of d, a, c and J, from the least J allowed. The claim takes C = 1, which serves for
//! a ≥ 0.2. Smaller a need a larger C, as the lemma allows; the table has the least C for those.

use anyhow::{Result, ensure};
use rflab_core::statistics::{Estimate, largest};
use rflab_core::{Threads, Wide};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::Accuracy::Digits;
use rflab_lab::old::{Claim, Findings, Lab, Table};
use rflab_spectra::bounds::growing_band_penalty;
use rflab_spectra::{Kernel, Measure, Penalty};
use serde::{Deserialize, Serialize};

rflab_lab::experiment!(old "rfm-lemma-b-9", "lemma_b_9");

/// From this a on, the claims take C = 1.
const LEAST_POWER: f64 = 0.2;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    dims: Vec<usize>,
    powers: Vec<f64>,
    bands: Vec<f64>,
    multiples: Vec<usize>,
}

#[derive(Serialize)]
struct Case {
    dim: usize,
    a: f64,
    band: f64,
    size: usize,
}

#[derive(Serialize, Deserialize)]
struct Record {
    share: f64,
    control_share: f64,
    least_constant: Option<Wide>,
}

fn measure(&Case { dim, a, band, size }: &Case) -> Result<Record> {
    let (kernel, bound) =
        (Kernel::new(Measure::Uniform { band }, dim, 1.0)?, 2.0 * (size as f64).powi(dim as i32));
    let lambda = |size| growing_band_penalty(dim, a, band, 1.0, size);
    let share = |size| {
        let dimension =
            kernel.effective_dimension(Penalty::new(lambda(size), 1.0 - a, a)?, 7, Threads::One)?;
        anyhow::Ok(dimension.value.to_f64() / bound)
    };
    let (share, control_share) = (share(size)?, share(3 * size)?);
    let critical =
        (share > 1.0).then(|| kernel.penalties_for_dimensions(&[bound], (1.0 - a, a), 5, Threads::One));
    Ok(Record {
        share,
        control_share,
        least_constant: critical.transpose()?.map(|found| found[0].value / lambda(size)),
    })
}

fn run(Settings { dims, powers, bands, multiples }: &Settings, lab: &Lab) -> Result<Findings> {
    ensure!(dims.iter().all(|&dim| dim <= 3), "`dims` may hold 1, 2 and 3");
    ensure!(powers.iter().any(|&a| a >= LEAST_POWER), "`powers` needs one of at least {LEAST_POWER}");
    ensure!(bands.iter().all(|band| (0.01..=100.0).contains(band)), "`bands` must lie between 0.01 and 100");
    let mut cases = vec![];
    for (&dim, &a) in dims.iter().flat_map(|dim| powers.iter().map(move |a| (dim, a))) {
        for (&band, multiple) in
            bands.iter().flat_map(|band| multiples.iter().map(move |multiple| (band, multiple)))
        {
            cases.push(Case { dim, a, band, size: multiple * (2.0 * band).max(2.0).ceil() as usize });
        }
    }
    let rows: Vec<(&Case, Record)> =
        cases.iter().zip(lab.each("dimensions", &cases, measure).flat()?).collect();
    let worst = |share: fn(&Record) -> f64| {
        Estimate::relative(
            largest(rows.iter().filter(|row| row.0.a >= LEAST_POWER).map(|row| share(&row.1))),
            1e-7,
        )
    };

    let mut by_power =
        Panel::new("The worst over c and J", Axis::log("a"), Axis::linear("d(λ)/2Jᵈ at C = 1"));
    let mut by_size = Panel::new(
        "The worst over a ≥ 0.2 and c",
        Axis::log("J/max(2c, 2)"),
        Axis::linear("d(λ)/2Jᵈ at C = 1"),
    );
    for (dim, own) in dims.iter().zip(rows.chunks(rows.len() / dims.len())) {
        let at_power = |&a: &f64| (a, largest(own.iter().filter(|row| row.0.a == a).map(|row| row.1.share)));
        by_power = by_power.series(Series::dots(format!("d = {dim}"), powers.iter().map(at_power)));
        let at_multiple = |(place, &multiple): (usize, &usize)| {
            let rows = own.iter().skip(place).step_by(multiples.len()).filter(|row| row.0.a >= LEAST_POWER);
            (multiple as f64, largest(rows.map(|row| row.1.share)))
        };
        by_size =
            by_size.series(Series::dots(format!("d = {dim}"), multiples.iter().enumerate().map(at_multiple)));
    }
    let needed = largest(rows.iter().map(|row| row.1.least_constant.map_or(1.0, Wide::to_f64)));
    Ok(Findings::new()
        .table(
            Table::of("dimensions", "one point of the grid, with R = 1", &rows)
                .exact("dim", "the dimension d", |row| row.0.dim)
                .exact("a", "the power a", |row| row.0.a)
                .exact("band", "the band S", |row| row.0.band)
                .exact("j", "the size J", |row| row.0.size)
                .number("share", "the effective dimension over 2J^d, at C = 1", Digits(6), |row| row.1.share)
                .number("control_share", "the same at the penalty of 3J", Digits(6), |row| {
                    row.1.control_share
                })
                .wide("least_constant", "the least C that meets the bound, where 1 does not", 4, |row| {
                    row.1.least_constant
                }),
        )
        .figure(
            "The effective dimension as a share of its bound.",
            Figure::new("RFM Lemma B.9").panel(by_power).panel(by_size),
        )
        .claims([
            Claim::paper(
                "bound",
                "with C = 1 and a ≥ 0.2, the largest d(λ)/2Jᵈ is at most 1",
                worst(|record| record.share),
            )
            .at_most(1.0),
            Claim::control(
                "smaller-penalty",
                "the same holds at the penalty of 3J",
                worst(|record| record.control_share),
            )
            .at_most(1.0),
        ])
        .remark(format!("C = {needed:.2} serves at every point of the grid.")))
}
