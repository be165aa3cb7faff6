//! Lemma B.9: the effective dimension of a growing band.
//!
//! **Statement.** Take frequencies uniform on (−S, S)ᵈ, the cube (−R, R)ᵈ, c = SR and 0 < a < 1. There is
//! a constant C ≥ 1, which depends on a and d alone, such that d(λ; 1 − a, a) ≤ 2Jᵈ for every
//! J ≥ max(2c, 2), at λ = C (π/S)^(da) (1 + c)ᵃ (c/J)^(2aJ)/J.
//!
//! **Set-up.** Nothing is random. The effective dimension is summed over products of prolate eigenvalues,
//! on a grid of d, a, c and J. The lemma hides C, so for each d and a it is set to the least value that
//! serves every c at the least J allowed. The claim is that this C then serves the larger J. That C stays
//! bounded in c is not tested, so the claim has no rival and cannot support the lemma. The control takes the smaller penalty that belongs to 3J.

use rflab_core::statistics::largest;
use rflab_core::{Threads, Wide};
use rflab_lab::prelude::*;
use rflab_spectra::bounds::growing_band_penalty;
use rflab_spectra::{Kernel, Measure, Penalty};

experiment!("rfm-lemma-b-9", "lemma_b_9");

/// The digits that an effective dimension, or a penalty, is asked for.
const DIGITS: usize = 7;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    dims: Vec<usize>,
    powers: Vec<f64>,
    bands: Vec<f64>,
    multiples: Vec<usize>,
}

#[derive(Clone, Copy, Record)]
struct Case {
    /// The dimension d.
    dim: usize,
    /// The power a.
    a: f64,
    /// The constant C.
    #[column(digits = 4)]
    constant: f64,
    /// The band S.
    band: f64,
    /// J over the least that the lemma allows.
    multiple: usize,
}

/// One point of the grid, with R = 1.
#[derive(Record, Serialize, Deserialize)]
struct Dimension {
    /// The size J.
    j: usize,
    /// The effective dimension over 2J^d.
    #[column(digits = 4)]
    ratio: f64,
    /// The same at the penalty of 3J.
    #[column(digits = 4)]
    control_ratio: f64,
}

impl Case {
    fn size(&self) -> usize {
        self.multiple * (2.0 * self.band).max(2.0).ceil() as usize
    }

    fn bound(&self) -> f64 {
        2.0 * (self.size() as f64).powi(self.dim as i32)
    }

    fn kernel(&self) -> Result<Kernel> {
        Ok(Kernel::new(Measure::Uniform { band: self.band }, self.dim, 1.0)?)
    }

    fn penalty(&self, size: usize) -> Wide {
        growing_band_penalty(self.dim, self.a, self.band, 1.0, size) * self.constant
    }

    /// The effective dimension at the penalty of a size, over the bound.
    fn ratio(&self, size: usize) -> Result<f64> {
        let penalty = Penalty::new(self.penalty(size), 1.0 - self.a, self.a)?;
        Ok(self.kernel()?.effective_dimension(penalty, DIGITS, Threads::One)?.value.to_f64() / self.bound())
    }

    /// The least constant, from this case's own on, that meets the bound.
    fn least_constant(&self) -> Result<f64> {
        if self.ratio(self.size())? <= 1.0 {
            return Ok(self.constant);
        }
        let indices = (1.0 - self.a, self.a);
        let critical =
            self.kernel()?.penalties_for_dimensions(&[self.bound()], indices, DIGITS, Threads::One)?;
        Ok(self.constant * (critical[0].value / self.penalty(self.size())).to_f64())
    }
}

fn run(Settings { dims, powers, bands, multiples }: &Settings, lab: &mut Lab) -> Result<()> {
    ensure!(dims.iter().all(|&dim| dim <= 3), "`dims` may hold 1, 2 and 3");
    ensure!(powers.iter().all(|&a| 0.0 < a && a < 1.0), "`powers` must lie between 0 and 1");
    ensure!(bands.iter().all(|band| (0.01..=100.0).contains(band)), "`bands` must lie between 0.01 and 100");
    ensure!(multiples.iter().any(|&multiple| multiple > 1), "`multiples` needs one above 1");
    let calibrated = lab.prepare(iproduct!(dims, powers), |(&dim, &a)| {
        let case = Case { dim, a, constant: 1.0, band: 0.0, multiple: 1 };
        let constants: Vec<f64> =
            bands.iter().map(|&band| Case { band, ..case }.least_constant()).try_collect()?;
        Ok(Case { constant: largest(constants), ..case })
    })?;
    let cases = iproduct!(&calibrated, bands, multiples).map(|(&case, &band, &multiple)| Case {
        band,
        multiple,
        ..case
    });
    let rows = lab.each("dimensions", cases, |case| {
        let j = case.size();
        Ok([Dimension { j, ratio: case.ratio(j)?, control_ratio: case.ratio(3 * j)? }])
    })?;

    let larger = rows.filter(|row| row.case.multiple > 1);
    lab.paper("bound", "d(λ)/2Jᵈ at the larger J, with the C of the least J", larger.every(|row| row.ratio))
        .at_most(1.0);
    lab.control("smaller-penalty", "the same at the penalty of 3J", larger.every(|row| row.control_ratio))
        .at_most(1.0);
    lab.summary(format!(
        "The constant that the least J needs, {}, serves the larger J, where d(λ) is {} of its bound.",
        rows.every(|row| row.case.constant).span(3),
        larger.every(|row| row.ratio).span(2)
    ));

    let label = |row: &Row<Case, Dimension>| format!("$d = {}$", row.case.dim);
    let constants = Panel::new("The least constant", Axis::log("$a$"), Axis::log("$C$"));
    let mut ratios = Panel::new(
        "The largest over $a$ and $c$",
        Axis::linear(r"$J/\max(2c, 2)$"),
        Axis::linear("$d(λ)/2J^d$"),
    );
    for own in rows.group_by(|row| row.case.dim) {
        let by_size = own.group_by(|row| row.case.multiple);
        let worst = by_size.iter().map(|rows| (rows.case().multiple as f64, rows.largest(|row| row.ratio)));
        ratios = ratios.series(Series::dots(label(&own[0]), worst));
    }
    let figure = panels([
        rows.plot(constants, label, |row| row.case.a, |row| row.case.constant),
        ratios.series(Series::bound("the lemma", multiples.iter().map(|&multiple| (multiple as f64, 1.0)))),
    ]);
    lab.figure(
        "The constant that the least J needs, and the effective dimension with that constant.",
        figure,
    );
    Ok(())
}
