//! Collocation matrices with Chebyshev frequencies, as the hard case of Theorem 5.1.

use std::f64::consts::{LN_10, PI};
use std::ops::RangeInclusive;

use rflab_core::dense::Mat;
use rflab_core::{Threads, Wide};
use rflab_features::{Features, Form, rates};
use rflab_lab::prelude::*;
use rflab_pde::collocation::{Collocation, FeatureMatrix, model_problem};

use crate::studies::polynomial_count;

const DIGITS: usize = 4;
/// The factor within which the formula for d = 1 is claimed.
const FORMULA_TOLERANCE: f64 = 1.25;
/// How far from 1 the coefficient of p ln p may lie.
const CONJECTURE_TOLERANCE: f64 = 0.15;

const CHEBYSHEV: &str = "chebyshev";
const UNIFORM: &str = "uniform";
const GROWING: &str = "growing";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setting {
    dim: usize,
    frequencies_per_side: usize,
    points_per_side: usize,
    bands: Vec<f64>,
}

#[derive(Clone, Copy, PartialEq, Record)]
pub struct Case {
    /// The dimension d.
    dim: usize,
    /// The frequencies: chebyshev, uniform, or growing for the control.
    frequencies: &'static str,
    /// The band S; for the control, the step between frequencies.
    band: f64,
    /// The number of frequencies along each axis. The matrix has its d-th power as columns.
    frequencies_per_side: usize,
    /// The number of collocation points along each axis.
    points_per_side: usize,
}

/// One row for each singular value.
#[derive(Record, Serialize, Deserialize)]
pub struct Sigma {
    /// The index, from 1.
    m: usize,
    /// The singular value over √(nN).
    #[column(digits = 4)]
    sigma: Wide,
}

/// The grid with these coordinates along each axis. In d = 1 the second coordinate is 0.
fn grid(dim: usize, line: impl Iterator<Item = f64>) -> Vec<[f64; 2]> {
    let line = line.collect_vec();
    iproduct!(&line, if dim == 1 { &[0.0][..] } else { &line }).map(|(&x, &y)| [x, y]).collect()
}

impl Case {
    fn features(&self, stream: &mut Stream) -> Features {
        let &Self { dim, band, frequencies_per_side: side, .. } = self;
        let pairs = side.pow(dim as u32) / 2;
        // The first half of a grid has one of each ±k.
        let chebyshev = grid(dim, (0..side).map(|j| band * libm::cos(PI * (j as f64 + 0.5) / side as f64)));
        let frequencies = match self.frequencies {
            CHEBYSHEV => Mat::from_fn(pairs, dim, |j, axis| chebyshev[j][axis]),
            GROWING => Mat::from_fn(pairs, dim, |j, _| (j as f64 + 0.5) * band),
            _ => return Features::uniform(Form::CosSin, dim, band, pairs, stream),
        };
        Features::new(Form::CosSin, frequencies, vec![0.0; pairs])
    }

    fn spectrum(&self, stream: &mut Stream) -> Result<Vec<Sigma>> {
        let last = self.points_per_side - 1;
        let points = grid(self.dim, (0..=last).map(|i| libm::cos(PI * i as f64 / last as f64)));
        let mut collocation = Collocation::new(&model_problem(self.dim)?);
        for &[x, y] in &points {
            if x.abs().max(y.abs()) < 1.0 {
                collocation.push_interior([x, y, 0.0])?;
            } else {
                collocation.push_boundary([x, y, 0.0])?;
            }
        }
        let features = self.features(stream);
        let spectrum = FeatureMatrix::new(&collocation, &features).singular_values(DIGITS, Threads::One)?;
        let is_known = spectrum.rank == features.size() && spectrum.digits.iter().all(|&has| has >= DIGITS);
        ensure!(is_known, "a matrix is singular, or needs too high a precision");
        let scale = ((points.len() * features.size() / 2) as f64).sqrt();
        Ok((1..).zip(spectrum.values).map(|(m, value)| Sigma { m, sigma: value / scale }).collect())
    }

    /// The degrees that are fitted. Below them the law has not set in, and above them the grid runs out.
    fn degrees(&self) -> RangeInclusive<usize> {
        let side = self.frequencies_per_side;
        if self.dim == 1 { side / 3 - 3..=5 * side / 6 - 3 } else { side / 3 + 1..=5 * side / 6 }
    }

    /// The m of the singular value that belongs to a degree: the first past the lower degrees. In d = 1 two
    /// more come before it, as the two boundary rows are not differentiated.
    fn index(&self, degree: usize) -> usize {
        if self.dim == 1 { degree + 3 } else { polynomial_count(degree - 1, self.dim) as usize + 1 }
    }

    /// The coefficient of p ln p in −ln σₘ, for a function that gives ln σₘ.
    fn coefficient(&self, ln_sigma: impl Fn(usize) -> f64) -> Estimate {
        Estimate::exact(rates::logarithm(
            &self.degrees().map(|p| (p as f64, ln_sigma(self.index(p)))).collect_vec(),
        ))
    }

    /// ln of 8 (S/4)^(m−1)/(m − 3)!, the formula for σₘ/√(nN) in d = 1.
    fn ln_formula(&self, m: usize) -> f64 {
        8f64.ln() + (m - 1) as f64 * (self.band / 4.0).ln() - libm::lgamma((m - 2) as f64)
    }
}

/// The spectra with fixed frequencies, and with random ones.
pub struct Spectra {
    fixed: Rows<Case, Sigma>,
    uniform: Rows<Case, Sigma>,
}

pub fn trials(lab: &mut Lab, settings: &[Setting], seeds: usize) -> Result<Spectra> {
    let mut cases = Vec::new();
    for &Setting { dim, frequencies_per_side, points_per_side, ref bands } in settings {
        ensure!((1..=2).contains(&dim), "a matrix's `dim` must be 1 or 2");
        ensure!(
            frequencies_per_side >= 12 && frequencies_per_side.is_multiple_of(2),
            "`frequencies_per_side` must be even, and at least 12"
        );
        ensure!(
            points_per_side >= frequencies_per_side + 2 && points_per_side.pow(dim as u32) <= 4000,
            "`points_per_side` must exceed `frequencies_per_side` by 2, and may give 4000 points at most"
        );
        ensure!(
            bands.iter().all(|band| (0.1..=100.0).contains(band)),
            "`bands` must lie between 0.1 and 100"
        );
        let case = |&band| Case { dim, frequencies: CHEBYSHEV, band, frequencies_per_side, points_per_side };
        cases.extend(bands.iter().map(case));
    }
    let control = cases.iter().find(|case| case.dim == 1);
    ensure!(control.is_some(), "`matrices` needs one with `dim` = 1, for the control");
    let control = control.map(|&case| Case { frequencies: GROWING, band: PI, ..case });
    let uniform = cases.iter().map(|&case| Case { frequencies: UNIFORM, ..case });
    Ok(Spectra {
        fixed: lab.trials("singular-values", cases.iter().copied().chain(control), 1, Case::spectrum)?,
        uniform: lab.trials("uniform-singular-values", uniform, seeds, Case::spectrum)?,
    })
}

fn coefficient(rows: &Rows<Case, Sigma>) -> Estimate {
    rows.case().coefficient(|m| rows[m - 1].sigma.ln())
}

pub fn report(lab: &mut Lab, Spectra { fixed, uniform }: &Spectra) {
    let chebyshev = fixed.filter(|row| row.case.frequencies == CHEBYSHEV);
    let fitted =
        chebyshev.filter(|row| row.case.dim == 1 && row.m > 2 && row.case.degrees().contains(&(row.m - 3)));
    let over_formula = |row: &Row<Case, Sigma>| (row.sigma.ln() - row.case.ln_formula(row.m)).exp();
    let ratios = fitted.every(over_formula);
    lab.sharper("formula", "d = 1, Chebyshev frequencies: σₘ over 8 √(nN) (S/4)^(m−1)/(m − 3)!", &ratios)
        .predicted(1.0)
        .between(1.0 / FORMULA_TOLERANCE, FORMULA_TOLERANCE)
        .stand_in("a band 1% wider", fitted.every(|row| over_formula(row) * 1.01f64.powi(row.m as i32 - 1)));

    let (mut found, mut plots) = (Vec::new(), Vec::new());
    for rows in chebyshev.group_by(|row| row.case.dim) {
        let (dim, measured) = (rows.case().dim, rows.in_each_case(coefficient));
        let rival = |ln_sigma: fn(f64, usize) -> f64| rows.case().coefficient(|m| ln_sigma(m as f64, dim));
        let statement =
            format!("the conjecture in d = {dim}: the coefficient of p ln p in −ln σₘ, for each band");
        lab.sharper(format!("conjecture-d{dim}"), statement, &measured)
            .near(1.0, CONJECTURE_TOLERANCE)
            .stand_in("exp(−m^(1/d))", rival(|m, dim| -m.powf(1.0 / dim as f64)))
            .stand_in("1/m", rival(|m, _| -m.ln()));
        found.push(format!("{} in d = {dim}", measured.span(2)));
        let drawn = uniform.filter(|row| row.case.dim == dim);
        remark_on_uniform(lab, &rows, &drawn);
        plots.push(panel(&rows, &drawn));
    }
    let growing = fixed.filter(|row| row.case.frequencies == GROWING);
    lab.control("growing-band", "the coefficient of p ln p, for kⱼ = (j − ½)π", coefficient(&growing))
        .near(1.0, CONJECTURE_TOLERANCE);
    lab.remark(format!(
        "With Chebyshev frequencies in d = 1, σₘ is {} times our formula. The coefficient of p ln p, which we \
         conjecture to be 1, is {}.",
        ratios.span(3),
        found.join(" and ")
    ));
    lab.further_figure(
        "singular-values",
        "Singular values with Chebyshev frequencies, and with one draw of uniform ones. In d = 1 the formula has \
         nothing fitted. In d = 2 the fit ends at the vertical line, before the grid of frequencies runs out.",
        panels(plots),
    );
}

/// Compares the draws with Chebyshev's frequencies, at the end of the fit and of the spectrum.
fn remark_on_uniform(lab: &mut Lab, chebyshev: &Rows<Case, Sigma>, uniform: &Rows<Case, Sigma>) {
    let decades = |index: fn(&Rows<Case, Sigma>) -> usize| {
        let of_band = |fixed: &Rows<Case, Sigma>| {
            let (m, case) = (index(fixed), Case { frequencies: UNIFORM, ..*fixed.case() });
            let drawn = uniform.filter(|row| *row.case == case && row.m == m);
            drawn.every(|row| (row.sigma / fixed[m - 1].sigma).log10())
        };
        chebyshev.by_case().iter().map(of_band).collect::<Measured>().span(2)
    };
    lab.remark(format!(
        "In d = {}, log₁₀ of σₘ for uniform frequencies over σₘ for Chebyshev's is {} at the end of the fit, and {} \
         at the last m.",
        chebyshev.case().dim,
        decades(|rows| rows.case().index(*rows.case().degrees().end())),
        decades(|rows| rows.len()),
    ));
}

fn panel(chebyshev: &Rows<Case, Sigma>, uniform: &Rows<Case, Sigma>) -> Panel {
    let dim = chebyshev.case().dim;
    let mut panel = Panel::new(
        format!("$d = {dim}$"),
        Axis::power("index $m$", 1.0 / dim as f64),
        Axis::log10(r"$\sigma_m/\sqrt{nN}$"),
    );
    let points =
        |rows: &Rows<Case, Sigma>| rows.iter().map(|row| (row.m as f64, row.sigma.log10())).collect_vec();
    let first_draws = uniform.filter(|row| row.repetition == 0).by_case();
    for (colour, (fixed, drawn)) in chebyshev.by_case().iter().zip(&first_draws).enumerate() {
        let case = fixed.case();
        panel = panel
            .series(Series::line(format!("Chebyshev, $S = {}$", case.band), points(fixed)).colour(colour))
            .series(Series::bound("uniform frequencies", points(drawn)).colour(colour));
        if dim == 1 {
            let formula = (3..=fixed.len()).map(|m| (m as f64, case.ln_formula(m) / LN_10));
            panel = panel.series(Series::law("our formula", formula));
        }
    }
    if dim == 1 {
        return panel;
    }
    let end = chebyshev.case().index(*chebyshev.case().degrees().end()) as f64;
    panel.series(Series::law(
        "end of the fit",
        [(end, 0.0), (end, chebyshev.smallest(|row| row.sigma.log10()))],
    ))
}
