//! Lemma E.2: the weighted Fourier norm of a windowed tanh feature.

use std::f64::consts::PI;

use rflab_core::statistics::{largest, slope};
use rflab_lab::prelude::*;

use super::windows::windowed_tanh_norm;
use crate::conditioning::laws::tanh_weight;

#[derive(Record)]
pub struct Case {
    /// The dimension d.
    dim: usize,
    /// The band S.
    band: f64,
}

/// One row for each dimension and band.
#[derive(Record, Serialize, Deserialize)]
pub struct Norm {
    /// The lemma's weight.
    #[column(digits = 8)]
    kappa: f64,
    /// The largest weighted Fourier norm of a windowed feature.
    #[column(digits = 6)]
    norm: f64,
    /// A finite part of the norm for the weight min(1, pi/|k|), which diverges for |k| ≥ pi/2.
    #[column(digits = 3)]
    control: f64,
}

pub fn trials(lab: &mut Lab, dims: &[usize], bands: &[f64]) -> Result<Rows<Case, Norm>> {
    lab.each(
        "transform",
        iproduct!(dims, bands).map(|(&dim, &band)| Case { dim, band }),
        |&Case { dim, band }| {
            let (corner, kappa) = ((dim as f64).sqrt() * band, tanh_weight(dim, band));
            let features = iproduct!([0.25, 0.5, 1.0], [0.0, 0.5, 2.0]);
            let norm =
                largest(features.map(|(k, bias)| windowed_tanh_norm(dim, k * corner, bias * corner, kappa)));
            // The poles of tanh lie π/(2|k|) from the real axis, and this weight is twice as steep.
            Ok([Norm {
                kappa,
                norm,
                control: windowed_tanh_norm(dim, corner, 0.0, f64::min(1.0, PI / corner)),
            }])
        },
    )
}

pub fn claim(lab: &mut Lab, rows: &Rows<Case, Norm>) -> Panel {
    lab.about("Lemma E.2");
    let powers = |norm: fn(&Row<Case, Norm>) -> f64, less: f64| -> Measured {
        let power = |rows: &Rows<Case, Norm>| {
            let power = slope(rows[rows.len() / 2..].iter().map(|row| (row.case.band.ln(), norm(row).ln())));
            Estimate::within(power - less * rows.case().dim as f64, 1e-5)
        };
        rows.group_by(|row| row.case.dim).iter().map(power).collect()
    };
    let statement = "in every dimension, over the wider half of the bands, the power of S in the norm";
    lab.paper("e2", format!("{statement}, less d"), powers(|row| row.norm, 1.0))
        .at_most(0.0)
        .stand_in("√S", powers(|row| row.case.band.sqrt(), 1.0));
    lab.sharper("e2-bounded", statement, powers(|row| row.norm, 0.0))
        .predicted(0.0)
        .at_most(0.25)
        .stand_in("√S", powers(|row| row.case.band.sqrt(), 0.0));
    let bound = |row: &Row<Case, Norm>| 1.0 + row.case.band.powi(row.case.dim as i32);
    let excess = |rows: &Rows<Case, Norm>| {
        Estimate::relative(
            rows.largest(|row| row.control / bound(row)) / rows.largest(|row| row.norm / bound(row)),
            1e-2,
        )
    };
    let by_dim = rows.group_by(|row| row.case.dim);
    let statement =
        "in every dimension, the constant for a weight that reaches past the poles of tanh, over the lemma's";
    lab.control("e2-past-the-poles", statement, by_dim.iter().map(excess).collect::<Measured>()).at_most(1e3);
    lab.summary(format!(
        "The norm stays under {} for every band, so the factor 1 + S^d is not needed here.",
        rounded(1.05 * rows.largest(|row| row.norm), 2)
    ));

    let mut panel =
        Panel::new("E.2: a windowed tanh", Axis::log("band $S$"), Axis::log(r"$\|ς_2 \tanh\|_{\kappa,1}$"));
    for (colour, rows) in by_dim.iter().enumerate() {
        panel = panel
            .series(
                rows.series(format!("$d = {}$", rows.case().dim), |row| row.case.band, |row| row.norm)
                    .colour(colour),
            )
            .series(
                Series::bound("$1 + S^d$", rows.iter().map(|row| (row.case.band, bound(row)))).colour(colour),
            );
    }
    panel
}
