//! Three ways to break the theorem's sampling, in d = 1.

use rflab_features::Form;
use rflab_lab::prelude::*;
use rflab_spectra::Measure;

use super::class::{Case, Prepared};
use super::{Worst, measure};
use crate::approximation::laws::{self, L2_ERROR};
use crate::approximation::{MOST_DEVIATION, largest_size_for_controls};

/// How many sizes of each class are compared.
const SIZES: usize = 5;

/// One row for each draw that breaks a hypothesis of Lemma A.2.
#[derive(Record, Serialize, Deserialize)]
struct Broken {
    /// The left side of (A.2).
    #[column(digits = 2)]
    deviation: f64,
}

pub fn run(classes: &[Prepared], seeds: usize, delta: f64, lab: &mut Lab) -> Result<()> {
    // Inside a band, the measure itself is nearly the leverage density: there nothing is broken.
    let is_unbounded = |class: &&Prepared| !matches!(class.class.measure, Measure::Uniform { .. });
    let classes = classes.iter().filter(|class| class.class.dim == 1).filter(is_unbounded).collect_vec();
    if classes.is_empty() {
        return Ok(());
    }
    let (mut compared, mut broken) = (Vec::new(), Vec::new());
    for class in classes {
        let last =
            largest_size_for_controls(&class.widths, class.class.theta).min(class.class.largest_size());
        for size in (1..=SIZES).map(|k| (k * last).div_ceil(SIZES)).dedup() {
            compared.extend([
                class.case(size, Form::CosSin, delta)?,
                class.case(size, Form::CosSin, delta)?.plain(),
            ]);
        }
        broken.push(Case { sampling: "unweighted", ..class.case(last, Form::CosSin, delta)? });
        broken.push(Case { sampling: "N = M", features: last, ..class.case(last, Form::CosSin, delta)? });
    }
    let compared = lab.trials("plain", compared, seeds, measure)?;
    let broken = lab.trials("broken", broken, seeds, |case, stream| {
        let draw = case.draw(stream)?;
        let draw = if case.sampling == "unweighted" { draw.unweighted() } else { draw };
        Ok([Broken { deviation: draw.empirical().deviation(case.penalty)? }])
    })?;

    let plain = compared.filter(|row| row.case.sampling == "plain");
    let statement =
        "with features from the measure itself, the probability that the error exceeds its bound in (B.9)";
    lab.control("plain", statement, plain.probability(|row| row.error_over_bound > 1.0)).at_most(delta);
    let by_class = compared.group_by(|row| row.case.measure);
    let loss = |class: &Rows<Case, Worst>| {
        let last = class.filter(|row| row.case.size == class[class.len() - 1].case.size);
        let median = |sampling| last.filter(|row| row.case.sampling == sampling).median(|row| row.error.ln());
        let place = format!("{}, M = {}", laws::name(last.case().measure), last.case().size);
        ((median("plain") - median("leverage")).exp(), place)
    };
    let losses = by_class.iter().map(loss).collect_vec();
    let listed = losses.iter().map(|(factor, place)| format!("{} ({place})", rounded(*factor, 1))).join(", ");
    lab.remark(format!("In d = 1, plain sampling multiplies the error by {listed}."));
    lab.advice(format!(
        "Sample by leverage: in d = 1, outside the bandlimited class, drawing from the measure itself multiplies the \
         error by {}.",
        losses.iter().map(|loss| loss.0).collect::<Measured>().span(1)
    ));
    let panel = |class: &Rows<Case, Worst>| {
        let axes =
            Panel::new(laws::label(class.case().measure), Axis::linear("size $M$"), Axis::log10(L2_ERROR));
        let bounds = class.iter().map(|row| (row.case.size as f64, row.case.bound().log10())).dedup();
        class
            .plot(
                axes,
                |row| format!("{} sampling", row.case.sampling),
                |row| row.case.size as f64,
                |row| row.error.log10(),
            )
            .series(Series::bound("the bound (B.9)", bounds))
    };
    lab.further_figure(
        "plain",
        "With the same N and λ in d = 1, plain sampling from the measure seldom draws the high frequencies that small \
         errors need. Medians over the seeds, with their ranges.",
        panels(by_class.iter().map(panel)),
    );

    lab.about("Lemma A.2");
    for (name, sampling, how) in [
        ("unweighted", "unweighted", "without the weights q^(−1/2)"),
        ("no-oversampling", "N = M", "with N = M in place of (2.7)"),
    ] {
        let exceeds = broken
            .filter(|row| row.case.sampling == sampling)
            .probability(|row| row.deviation > MOST_DEVIATION);
        lab.control(name, format!("{how}, the probability that the deviation exceeds 15/16"), exceeds)
            .at_most(delta);
    }
    Ok(())
}
