//! The remedies for ill-conditioning.
//!
//! **Statement.** Section 5 closes with remedies from the literature, and proves nothing about them. A
//! partition of unity slows the decay of the singular values, and filtering features locally helps
//! further. An overlapping Schwarz preconditioner and a right preconditioner from a random sketch help too.
//!
//! **Set-up.** One Dirichlet problem on (−1, 1)², with the operator and the solution of Theorem 4.2's
//! experiment, collocated at evenly spaced points. The *plain* method has Fourier features on the whole
//! square. *Partition* deals the same frequencies out to overlapping patches, with smooth windows that
//! add up to 1. *Filtering* then keeps the columns of each patch that a pivoted QR finds independent,
//! and *local QR* also makes them orthonormal. *Schwarz* preconditions the partition's system by solves
//! on overlapping blocks of 2 × 2 patches. *Sketch* preconditions the plain system by the pivoted QR of
//! a sparse random sketch. The control takes its preconditioner from the sketch of other features.
//!
//! Each remedy is compared with the system that it is applied to, in the decay of the singular values,
//! in LSQR's steps and error under one budget, and in the error of a direct solve. The decay is σ₁/σₘ at
//! the last m that doubles resolve in both systems, so that dropping columns gains nothing by itself. A
//! ratio within 5% of 1 is a tie, as rounding moves LSQR's path by that much. The claims are on the decay,
//! which is what the paper speaks of. Dropping columns can raise no singular value, so filtering is
//! claimed with its local QR, and shown without it too.

mod methods;

use rflab_core::statistics::{largest, smallest};
use rflab_lab::prelude::*;

use methods::{Method, Outcome};

experiment!("rfm-remedies", "remedies");

/// Ratios nearer to 1 than this are ties.
const TIE: f64 = 0.05;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    band: f64,
    cells: usize,
    features_per_patch: usize,
    window_width: f64,
    points_per_side: usize,
    penalty: f64,
    filter_cut_off: f64,
    preconditioner_cut_off: f64,
    sketch_rows_per_column: usize,
    tolerance: f64,
    most_steps: usize,
    seeds: usize,
}

/// A quantity's name, and its ratio between a remedy and its base. Under 1, the remedy is better.
type Quantity = (&'static str, fn(&Outcome, &Outcome) -> f64);

const DECAY: Quantity = ("decay", |remedy, base| {
    let last = remedy.rank.min(base.rank) - 1;
    base.singular_values[last] / remedy.singular_values[last]
});
const QUANTITIES: [Quantity; 4] = [
    DECAY,
    ("LSQR steps", |remedy, base| remedy.steps as f64 / base.steps as f64),
    ("LSQR error", |remedy, base| remedy.lsqr_error / base.lsqr_error),
    ("direct error", |remedy, base| remedy.direct_error / base.direct_error),
];

/// One row for each remedy and quantity.
#[derive(Record)]
struct Comparison {
    /// The remedy.
    remedy: Method,
    /// The system that it is applied to.
    base: Method,
    /// What is compared.
    quantity: &'static str,
    /// The remedy's value over the base's: the median and the range over the seeds.
    #[column(digits = 1)]
    ratio: Estimate,
    /// A win or a loss if it is one in every seed, and otherwise a tie.
    outcome: &'static str,
}

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    let rows = methods::trials(lab, settings)?;
    let ratios = |remedy: Method, (_, ratio): Quantity| {
        rows.by_trial()
            .iter()
            .map(|trial| ratio(&trial[remedy as usize], &trial[remedy.base() as usize]))
            .collect_vec()
    };

    use Method::{Filtering, LocalQr, Partition, Schwarz, Sketch, WrongSketch};
    for remedy in [Partition, LocalQr, Schwarz, Sketch, WrongSketch] {
        let statement =
            format!("in every draw, σ₁/σₘ for {} over that for {}", remedy.title(), remedy.base().title());
        let (name, measured) = (format!("{remedy}-decay"), Measured::from_iter(ratios(remedy, DECAY)));
        if remedy == WrongSketch {
            lab.control(name, statement, measured).at_most(1.0 - TIE);
        } else {
            let unchanged = Estimate::exact(DECAY.1(&rows[0], &rows[0]));
            lab.paper(name, statement, measured).at_most(1.0 - TIE).stand_in("no remedy", unchanged);
        }
    }

    let compare = |(remedy, quantity): (Method, Quantity)| {
        let ratios = ratios(remedy, quantity);
        let outcome = match (smallest(ratios.clone()), largest(ratios.clone())) {
            (_, most) if most < 1.0 - TIE => "win",
            (least, _) if least > 1.0 + TIE => "loss",
            _ => "tie",
        };
        Comparison {
            remedy,
            base: remedy.base(),
            quantity: quantity.0,
            ratio: Estimate::range(&ratios),
            outcome,
        }
    };
    let table =
        iproduct!([Partition, Filtering, LocalQr, Schwarz, Sketch], QUANTITIES).map(compare).collect_vec();
    let with = |outcome: &'static str| table.iter().filter(move |row| row.outcome == outcome);
    lab.summary(format!(
        "The four remedies slow the decay of the singular values, unless filtering is used alone. They need not lower the \
         error: of {} comparisons, {} are \
         wins, {} ties and {} losses.",
        table.len(),
        with("win").count(),
        with("tie").count(),
        with("loss").count(),
    ));
    for (outcome, heading) in [("win", "Wins"), ("tie", "Ties"), ("loss", "Losses")] {
        let cell = |row: &Comparison| format!("{} ({})", row.quantity, rounded(row.ratio.value, 1));
        let by_remedy = with(outcome).chunk_by(|row| row.remedy);
        let list = by_remedy
            .into_iter()
            .map(|(remedy, own)| format!("{} in {}", remedy.title(), own.map(cell).join(", ")))
            .join("; ");
        if !list.is_empty() {
            lab.remark(format!("{heading}, with their median ratios: {list}."));
        }
    }
    lab.table("comparisons", table);

    let first = rows.filter(|row| row.repetition == 0);
    let spectra = first.iter().flat_map(|row| {
        (1..).zip(&row.singular_values).map(|(m, &sigma)| Sigma { method: row.method, m, sigma })
    });
    lab.table("singular-values", spectra);
    lab.table(
        "lsqr",
        first.iter().flat_map(|row| {
            row.history.iter().map(|&(step, error)| Step { method: row.method, step, error })
        }),
    );
    let mut spectra =
        Panel::new("Singular values", Axis::linear("index $m$"), Axis::log(r"$\sigma_m/\sigma_1$"));
    let mut descents = Panel::new("LSQR", Axis::log("steps"), Axis::log(r"$\|u - u_N\|_{L^2}/\|u\|_{L^2}$"));
    for row in first.iter() {
        spectra = spectra
            .series(Series::line(row.method.title(), (1..).map(f64::from).zip(row.singular_values.clone())));
        descents = descents.series(Series::line(
            row.method.title(),
            row.history.iter().map(|&(step, error)| (step as f64, error)),
        ));
    }
    let caption = format!(
        "The first draw, with S = {}, {cells} × {cells} patches and {} columns. Singular values under 1e-14 of the first \
         are rounding noise, and left out.",
        settings.band,
        rows[0].columns,
        cells = settings.cells,
    );
    lab.figure(caption, panels([spectra, descents]));
    Ok(())
}

/// One row for each method and singular value, in the first draw.
#[derive(Record)]
struct Sigma {
    /// The method.
    method: Method,
    /// The index, from 1.
    m: usize,
    /// The singular value over the largest.
    #[column(digits = 2, floor = 1e-14)]
    sigma: f64,
}

/// One row for each method and watched step of LSQR, in the first draw.
#[derive(Record)]
struct Step {
    /// The method.
    method: Method,
    /// The number of steps.
    #[column(digits = 2)]
    step: usize,
    /// The relative L² error.
    #[column(digits = 1, floor = 1e-10)]
    error: f64,
}
