//! Lemma E.2: the weighted Fourier norm of a windowed tanh feature.

use std::f64::consts::PI;

use rflab_core::statistics::{Estimate, largest, slope};
use rflab_figures::{Axis, Panel, Series};
use rflab_lab::old::{Accuracy, Claim, Findings, Lab, Table, Trials};
use rflab_pde::collocation::windows::windowed_tanh_norm;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Norm {
    dim: usize,
    band: f64,
    kappa: f64,
    norm: f64,
    too_wide: f64,
}

pub fn trials(dims: &[usize], bands: &[f64], lab: &Lab) -> Trials<Norm> {
    let cases: Vec<_> = dims.iter().flat_map(|&dim| bands.iter().map(move |&band| (dim, band))).collect();
    lab.each("transform", &cases, |&(dim, band)| {
        let corner = (dim as f64).sqrt() * band;
        let kappa = f64::min(1.0, 11.0 * PI / (96.0 * corner));
        let features = [0.25, 0.5, 1.0]
            .into_iter()
            .flat_map(|share| [0.0, 0.5, 2.0].map(|v| (share * corner, v * corner)));
        let norm = largest(features.map(|(k, bias)| windowed_tanh_norm(dim, k, bias, kappa)));
        // The poles of tanh lie π/(2|k|) from the real axis, and this weight is twice as steep.
        let too_wide = windowed_tanh_norm(dim, corner, 0.0, f64::min(1.0, PI / corner));
        Ok(Norm { dim, band, kappa, norm, too_wide })
    })
}

pub fn reduce(mut findings: Findings, dims: &[usize], rows: &[Norm]) -> (Findings, Panel) {
    let table = Table::of("transform", "One row for each dimension and band.", rows)
        .exact("dim", "the dimension d", |r| r.dim)
        .exact("band", "the band S", |r| r.band)
        .number("kappa", "the lemma's weight", Accuracy::Digits(8), |r| r.kappa)
        .number("norm", "the largest weighted Fourier norm of a windowed feature", Accuracy::Digits(6), |r| {
            r.norm
        })
        .number("control", "part of the norm for the weight min(1, pi/|k|)", Accuracy::Digits(3), |r| {
            r.too_wide
        });
    findings = findings.table(table);

    let mut panel =
        Panel::new("E.2: a windowed tanh", Axis::log("band S"), Axis::log("weighted Fourier norm"));
    for (colour, &dim) in dims.iter().enumerate() {
        let own: Vec<_> = rows.iter().filter(|row| row.dim == dim).collect();
        let growth =
            Estimate::within(slope(own[own.len() / 2..].iter().map(|r| (r.band.ln(), r.norm.ln()))), 1e-5);
        let bound = |row: &Norm| 1.0 + row.band.powi(dim as i32);
        let excess = largest(own.iter().map(|r| r.too_wide / bound(r)))
            / largest(own.iter().map(|r| r.norm / bound(r)));
        let grows = |like| {
            format!("E.2, d = {dim}: over the wider half of the bands, the norm's power of S is {like}")
        };
        findings = findings.claims([
            Claim::paper(format!("e2-d{dim}"), grows("at most d"), growth).at_most(dim as f64),
            Claim::sharper(format!("e2-d{dim}-bounded"), grows("0: it does not grow"), growth).near(0.0, 0.1),
            Claim::control(
                format!("e2-d{dim}-past-the-poles"),
                format!(
                    "E.2, d = {dim}: a weight that reaches past the poles of tanh costs at most 1000 times \
                     the constant"
                ),
                Estimate::relative(excess, 1e-2),
            )
            .at_most(1e3),
        ]);
        panel = panel
            .series(Series::dots(format!("d = {dim}"), own.iter().map(|r| (r.band, r.norm))).colour(colour))
            .series(
                Series::law(["1 + S", "1 + S²", "1 + S³"][dim - 1], own.iter().map(|r| (r.band, bound(r))))
                    .colour(colour),
            );
    }
    (findings, panel)
}
