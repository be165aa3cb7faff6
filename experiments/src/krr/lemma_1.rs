//! Lemmas 1 and A.1: the Mercer spectrum under a density with a zero.
//!
//! **Statement.** Take a kernel on the circle with Fourier coefficients κⱼ, and the measure ν_k whose
//! density vanishes like x^2k. If the Mercer eigenfunctions are polynomials, then μᵢ ≍ i κᵢ / s(i) with
//! s(i) ≍ i^(2k+1), so the zero steepens the spectrum by i^(−2k). Lemma A.1, a tool of the proof, says
//! that a sampled smooth bump has a Toeplitz form of order n^(−2k).
//!
//! **Set-up.** Nothing is random. The kernel has κⱼ = (1 + j²)^(−s), so the printed exponent is
//! −2s − 2k. An exponent is the slope over the last doubling of i, and is read to one decimal. Only
//! k = 0 meets the hypothesis, and there the lemma predicts no gap. For k ≥ 1 the lemma does not apply,
//! and its conclusion is the control: see the errata.

use std::f64::consts::TAU;

use rflab_core::Threads;
use rflab_core::statistics::largest;
use rflab_lab::prelude::*;
use rflab_regression::circle::Mercer;

use super::laws::{Model, RESOLUTION, decimals, doublings, exponent, exponents, log_slope};

mod toeplitz;

experiment!("krr-lemma-1", "lemma_1");

/// A part of an eigenfunction under this is rounding error.
const ROUNDING: f64 = 1e-9;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    circles: Vec<Model>,
    count: usize,
    bump_samples: usize,
}

/// One Mercer eigenvalue.
#[derive(Record, Serialize, Deserialize)]
struct Eigenvalue {
    /// The index, from 1.
    i: f64,
    /// μᵢ.
    #[column(digits = 12)]
    eigenvalue: f64,
    /// i^2s μᵢ over Weyl's constant.
    #[column(digits = 10)]
    over_weyl: f64,
    /// The least Rayleigh quotient on polynomials of degree below i; empty where doubles do not resolve it.
    #[column(digits = 4)]
    proof_minimum: Option<f64>,
}

/// The first four eigenfunctions of one kernel and measure.
#[derive(Record, Serialize, Deserialize)]
struct Degrees {
    /// The largest fraction of the norm of an eᵢ that lies at frequencies from i on.
    #[column(digits = 3, floor = 1e-9)]
    beyond: f64,
}

fn eigenvalues(model: &Model, count: usize) -> Result<Vec<Eigenvalue>> {
    let (circle, sizes) = (model.circle(), doublings(count)?);
    let values = circle.eigenvalues(count, Threads::One)?;
    let row = |index: usize| {
        let (i, eigenvalue) = (index as f64, values[index - 1]);
        let is_resolved = index <= 512 && i.powf(circle.s + f64::from(circle.k)) < 1e11;
        let proof_minimum = is_resolved.then(|| toeplitz::least_quotient(circle, index - 1)).transpose()?;
        let over_weyl = eigenvalue * i.powf(2.0 * circle.s) / circle.weyl_constant();
        Ok(Eigenvalue { i, eigenvalue, over_weyl, proof_minimum })
    };
    sizes.into_iter().map(row).collect()
}

fn degrees(model: &Model) -> Result<[Degrees; 1]> {
    let grid = (0..256).map(|point| TAU * f64::from(point) / 256.0).collect_vec();
    let functions = Mercer::new(model.circle(), 4)?.functions_at(&grid);
    let beyond = |i: usize| {
        let values = functions.col_as_slice(i - 1);
        // The waves cos jx + sin jx, over all whole j, are orthogonal on the grid.
        let energy = |j: i32| {
            let wave = grid.iter().map(|x| libm::cos(f64::from(j) * x) + libm::sin(f64::from(j) * x));
            wave.zip(values).map(|(wave, value)| wave * value).sum::<f64>().powi(2)
        };
        let from =
            |least: usize| (-127..128).filter(|j: &i32| j.abs() >= least as i32).map(energy).sum::<f64>();
        (from(i) / from(0)).sqrt()
    };
    Ok([Degrees { beyond: largest((1..=4).map(beyond)) }])
}

/// The lemma's exponent of μᵢ.
fn printed(model: &Model) -> f64 {
    -2.0 * (model.s + f64::from(model.k))
}

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    let spectra =
        lab.each("eigenvalues", settings.circles.clone(), |model| eigenvalues(model, settings.count))?;
    let shapes = lab.each("degrees", settings.circles.clone(), degrees)?;

    for group in shapes.group_by(|row| row.case.k == 0) {
        let (name, measures, expected) = match group.case().k {
            0 => ("polynomials-uniform", "k = 0", Verdict::Confirmed),
            _ => ("polynomials", "k ≥ 1", Verdict::Refuted),
        };
        let statement =
            format!("{measures}: for i ≤ 4, the part of eᵢ of degree i or more is 0, up to rounding");
        lab.hypothesis(name, statement, group.every(|row| row.beyond)).at_most(ROUNDING).expecting(expected);
    }
    for group in spectra.group_by(|row| row.case.k == 0) {
        let excess = exponents(&group, |row| (row.i, row.eigenvalue / row.i.powf(printed(&row.case))));
        if group.case().k == 0 {
            let no_gap = |row: &Row<Model, Eigenvalue>| row.case.circle().symbol(row.i);
            lab.paper("printed", "k = 0: the exponent of μᵢ, less −2s − 2k", excess)
                .near(0.0, RESOLUTION)
                .stand_in(
                    "no gap, μᵢ = κᵢ",
                    exponents(&group, |row| (row.i, no_gap(row) / row.i.powf(printed(&row.case)))),
                );
        } else {
            lab.control(
                "gap",
                "k ≥ 1, where the hypothesis fails: the exponent of μᵢ, less −2s − 2k",
                excess,
            )
            .near(0.0, RESOLUTION);
        }
    }
    let with_gap = |row: &Row<Model, Eigenvalue>| row.i.powi(-2 * row.case.k as i32);
    let flatness = exponents(&spectra, |row| (row.i, row.over_weyl));
    lab.corrected("fourier-decay", "μᵢ ≍ κᵢ for every k: the exponent of i^2s μᵢ", flatness)
        .near(0.0, RESOLUTION)
        .stand_in("the gap i^(−2k)", exponents(&spectra, |row| (row.i, with_gap(row))));
    let last = spectra.last_of_each_trial();
    let uniform_constant = |model: &Model| Model { k: 0, ..*model }.circle().weyl_constant();
    lab.sharper(
        "weyl",
        "i^2s μᵢ over Weyl's constant ((1/π) ∫ w^(1/2s))^2s, at the last i",
        last.every(|row| row.over_weyl),
    )
    .near(1.0, 0.01)
    .stand_in(
        "the uniform measure's constant",
        last.every(|row| uniform_constant(&row.case) / row.case.circle().weyl_constant()),
    )
    .needs(Standard);

    lab.summary("It is true but vacuous for k ≥ 1, where no eigenfunction is a polynomial; there μᵢ ≍ κᵢ, with no gap.");
    if let Some(rows) = spectra.by_case().iter().find(|rows| rows.case().k > 0) {
        let found = exponent(rows, |row| (row.i, row.eigenvalue)).value;
        lab.headline(format!(
            "KRR's Lemma 1 is true but vacuous where the density vanishes, and the gap between the Fourier and Mercer \
             spectra that is drawn from it is not there: for {}, μᵢ has the exponent {}, not {}.",
            rows.case().circle(),
            decimals(found),
            decimals(printed(rows.case())),
        ));
    }

    let label = |row: &Row<Model, Eigenvalue>| row.case.label();
    let scaled = |row: &Row<Model, Eigenvalue>| row.eigenvalue * row.i.powf(2.0 * row.case.s);
    let panel = Panel::new("A gap would slope", Axis::log("index $i$"), Axis::log(r"$i^{2s} \mu_i$"));
    let mut levels = spectra.plot(panel, label, |row| row.i, scaled);
    let mut minima =
        Panel::new("The proof's lower bound", Axis::log("index $i$"), Axis::log("least quotient"));
    for (colour, rows) in spectra.by_case().iter().enumerate() {
        let gap = rows[..2].iter().map(|row| (row.i, scaled(&rows[0]) * with_gap(row) / with_gap(&rows[0])));
        if rows.case().k > 0 {
            levels = levels.series(Series::law("the gap $i^{-2k}$", gap).colour(colour));
        }
        let resolved = rows.iter().filter_map(|row| Some((row.i, row.proof_minimum?))).collect_vec();
        if let [.., before, last] = resolved[..] {
            let slope = decimals(log_slope([before, last]));
            let label = format!("{}: slope {slope}", rows.case().label());
            minima = minima.series(Series::dots(label, resolved).colour(colour));
        }
    }
    let bumps = toeplitz::run(settings.bump_samples, lab)?;
    lab.figure(
        "The density's zero does not steepen the spectrum. It steepens only the least Rayleigh quotient on \
         polynomials, which the proof finds, to the exponent −2s − 2k.",
        panels([levels, minima, bumps]),
    );
    Ok(())
}
