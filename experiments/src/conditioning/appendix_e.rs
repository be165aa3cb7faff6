//! Lemmas E.1 to E.4: windows and Taylor remainders.
//!
//! **Statement.** These are the four tools behind Theorems 5.1 and 5.2. Dividing by the window
//! ς₁ = Π sinc(πxᵢ/2) or ς₂ = exp(−|x|²/4) is bounded in W^{s,p} (E.1). The Fourier norm of
//! ς₂ tanh(k·x + v) with weight exp(κ|ξ|), κ = min(1, 11π/(96√d S)), grows no faster than S^d (E.2).
//! A low-frequency feature is within a constant times |k|² 2^(1−T)/(T−1)! of its Taylor polynomial of
//! degree T if it is a wave (E.3), and |k|² (7√d |k|/8)^(T−1) if it is a tanh (E.4).
//!
//! **Set-up.** Nothing is random. Each left side is the worst over a grid, in d = 1, 2, 3: for E.1,
//! products of waves and boundary layers, with s = 1, 2, 3 and p = 1, 2, ∞; for E.2, frequencies up to
//! the corner of the band, and several biases; for E.3 and E.4, frequencies up to the lemma's limit,
//! along an axis and along the diagonal. Where a proof gives its constant, that is the allowed bound.
//!
//! Each lemma has a control: a window that vanishes on the boundary (E.1), a weight that reaches past the
//! poles of tanh (E.2), frequencies up to twice the limit (E.3), and tanh(2z), whose poles are nearer (E.4).

mod division;
mod remainders;
mod taylor;
mod transform;
mod windows;

use rflab_lab::prelude::*;

use remainders::MOST_DEGREE;

experiment!("rfm-appendix-e", "appendix_e");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    dims: Vec<usize>,
    rates: Vec<f64>,
    bands: Vec<f64>,
    degree: usize,
}

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    let Settings { dims, rates, bands, degree } = settings;
    ensure!(dims.iter().all(|&dim| dim <= 3), "`dims` may hold 1, 2 and 3");
    ensure!(rates.iter().all(|rate| (0.0..=1e4).contains(rate)), "`rates` must lie between 0 and 10000");
    ensure!(bands.iter().all(|band| (0.01..=1e3).contains(band)), "`bands` must lie between 0.01 and 1000");
    ensure!((10..=MOST_DEGREE).contains(degree), "`degree` must lie between 10 and {MOST_DEGREE}");

    let divisions = division::trials(lab, dims, rates)?;
    let transforms = transform::trials(lab, dims, bands)?;
    let remainders = taylor::trials(lab, dims, *degree)?;

    let (first, second) = (division::claim(lab, &divisions), transform::claim(lab, &transforms));
    let [third, fourth] = taylor::claim(lab, &remainders);
    lab.figure(
        "The worst left side of each lemma, against its right side. The right sides lack their constants in E.2 to E.4.",
        panels([first, second, third, fourth]),
    );
    Ok(())
}
