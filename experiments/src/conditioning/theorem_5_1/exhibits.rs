//! The tables and the figure of Theorem 5.1. Whole spectra are shown for the first seed.

use rflab_core::Wide;
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::old::{Accuracy, Table};

use super::Draw;
use crate::conditioning::family::{DIGITS, describe, over_seeds};

/// An SVD in doubles errs by about this share of σ₁.
const ROUNDING: f64 = 1e-14;

pub const CAPTION: &str = "Solid: the median of σₘ/σ₁, in its range over the seeds. Dashed in colour: the \
                           predictor for the first seed. Dashed in black: the paper's bound, with its \
                           constant chosen to start at 1. The same matrix in plain doubles, for the first \
                           band, flattens into rounding noise.";

pub fn share_in_doubles(draw: &Draw) -> f64 {
    draw.exact.iter().filter(|&&value| value > draw.exact[0] * ROUNDING).count() as f64
        / draw.exact.len() as f64
}

/// The paper's bound over its value at m = 4, where M = 0.5 and its exponent is about zero.
fn bound(draw: &Draw, m: usize) -> Wide {
    let law = draw.family.law();
    Wide::exp(-law.rate() * (law.growth(m.max(4)) - law.growth(4)))
}

pub fn spectra(draws: &[Vec<Draw>]) -> Table {
    let rows: Vec<_> =
        draws.iter().flat_map(|seeds| (0..seeds[0].exact.len()).map(|index| (&seeds[0], index))).collect();
    describe(
        Table::of("singular-values", "One row for each singular value of the first seed's matrices.", &rows),
        |r| r.0.family,
    )
    .exact("m", "the index, from 1", |&(_, index)| index + 1)
    .wide("sigma", "the singular value", DIGITS, |&(draw, index)| draw.exact[index])
    .number(
        "log10_predicted",
        "the sharp predictor, where there is one",
        Accuracy::Decimals(1),
        |&(draw, index)| Some(draw.predicted.as_ref()?.get(index)?.log10()),
    )
    .number(
        "bound",
        "the paper's bound on sigma / sigma_1, scaled to start at 1",
        Accuracy::Digits(6),
        |&(draw, index)| bound(draw, index + 1).to_f64(),
    )
    .number(
        "ratio_in_doubles",
        "sigma / sigma_1 from an SVD in doubles: rounding noise under 1e-14",
        Accuracy::DigitsAbove(6, ROUNDING),
        |&(draw, index)| draw.doubles[index] / draw.doubles[0],
    )
    .into()
}

pub fn rates(draws: &[Vec<Draw>]) -> Table {
    let rows: Vec<_> = draws.iter().flat_map(|seeds| seeds.iter().enumerate()).collect();
    describe(Table::of("rates", "One row for each band and seed.", &rows), |row| row.1.family)
        .exact("repetition", "the seed's number, from 0", |row| row.0)
        .wide("sigma_last", "the least singular value", DIGITS, |(_, draw)| draw.exact[draw.exact.len() - 1])
        .number("paper_rate", "a_F or a_T", Accuracy::Digits(6), |(_, draw)| draw.family.law().rate())
        .number("rate_ratio", "the measured rate over the paper's", Accuracy::Digits(6), |(_, draw)| {
            draw.rate_over_papers()
        })
        .number(
            "c",
            "the growth of the fall for each degree p with ln p",
            Accuracy::Decimals(6),
            |(_, draw)| draw.growth,
        )
        .number(
            "miss",
            "the predictor's worst miss over the whole fall, in logarithms",
            Accuracy::Decimals(3),
            |r| r.1.miss(),
        )
        .into()
}

pub fn figure(groups: &[&[Vec<Draw>]]) -> Figure {
    let panel = |group: &&[Vec<Draw>]| {
        let first = &group[0][0];
        let indices = || (0..first.exact.len()).map(|index| (index, (index + 1) as f64));
        let mut panel = Panel::new(first.family.labels().1, Axis::linear("index m"), Axis::log10("σₘ / σ₁"));
        for (colour, seeds) in group.iter().enumerate() {
            let ratios =
                |index: usize| seeds.iter().map(|draw| (draw.exact[index] / draw.exact[0]).log10()).collect();
            let samples = indices().map(|(index, m)| (m, ratios(index)));
            panel = panel.series(over_seeds(format!("S = {}", seeds[0].family.band), samples).colour(colour));
            if let Some(predicted) = &seeds[0].predicted {
                let law = predicted
                    .iter()
                    .zip(indices())
                    .map(|(&value, (_, m))| (m, (value / seeds[0].exact[0]).log10()));
                panel = panel.series(Series::law("", law).colour(colour));
            }
        }
        let doubles = indices().map(|(index, m)| (m, (first.doubles[index] / first.doubles[0]).log10()));
        panel
            .series(Series::line("doubles", doubles).colour(group.len()))
            .series(Series::law("bound", indices().map(|(index, m)| (m, bound(first, index + 1).log10()))))
    };
    groups
        .iter()
        .map(panel)
        .fold(Figure::new("RFM Theorem 5.1: singular values"), Figure::panel)
        .columns(groups.len().min(3))
}
