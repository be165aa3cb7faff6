//! A logarithm in φ against every power, by the curvature of the bias.
//!
//! Small n bends every curve, so that a pure power alone would seem to have a logarithm. Dividing by the
//! bias of the nearest power, on the same points, removes that.

use rflab_core::statistics::Fit;
use rflab_lab::prelude::*;
use rflab_regression::ridge::Target;
use rflab_regression::scales::Index;

use super::Case;
use crate::krr::laws::{decimals, log_slope};

/// The power of t in φ.
const BETA: f64 = 0.75;
/// Half the distance to the next whole power of the logarithm.
const TOLERANCE: f64 = 0.5;
/// The octaves beyond hold under 0.1% of any bias.
const OCTAVES: usize = 15;
/// A trial repeats small samples up to this many points, but 8 times at most.
const REPEATED_POINTS: usize = 1 << 15;
/// The bias varies little between samples, so a few of the experiment's seeds suffice.
const MOST_SEEDS: usize = 12;

#[derive(Record)]
pub struct Logarithm {
    /// The power q of the logarithm in φ, which sets λₙ.
    log_power: f64,
}

/// The bias of one target, for one n.
#[derive(Record, Serialize, Deserialize)]
pub struct Bias {
    /// The target's scale: that of φ, or of a control.
    target: String,
    /// λₙ.
    #[column(digits = 6)]
    lambda: f64,
    /// The squared bias, over that of the power nearest to φ.
    #[column(digits = 5)]
    ratio: f64,
}

/// The targets' names, with what each is. The first is φ's own.
const TARGETS: [(&str, &str); 4] = [
    ("logarithm", "a target of φ"),
    ("lower-power", "a target of t^0.75, outside the scale of φ"),
    ("higher-power", "a target of t^0.95"),
    ("squared-logarithm", "a target whose logarithm has the power 2q"),
];

fn trial(&Logarithm { log_power }: &Logarithm, stream: &mut Stream) -> Result<Vec<Bias>> {
    let phi = Index { power: BETA, log_power };
    let case = Case {
        name: String::new(),
        k: 0,
        s: 1.0,
        dim: 1,
        phi,
        octaves: OCTAVES,
        log2_points: 20,
        target_factor: None,
        growth: None,
    };
    let nearest = Index::power(log_slope(case.schedule().map(|(_, lambda)| (lambda, phi.at(lambda)))));
    let scales =
        [phi, Index::power(BETA), Index::power(0.95), Index { log_power: 2.0 * log_power, ..phi }, nearest];
    let (torus, side) = (case.torus(), 2 << OCTAVES);
    let targets: Vec<Target> =
        scales.iter().map(|&scale| Target::new(torus, scale, OCTAVES)).try_collect()?;
    let truths = targets.iter().map(|target| target.at(&torus.grid(side))).collect_vec();

    let mut rows = Vec::new();
    for (n, lambda) in case.schedule() {
        let mut biases = [0.0; 5];
        for _ in 0..(REPEATED_POINTS / n).clamp(1, 8) {
            let points = torus.draw(n, stream);
            // A fit takes two targets at once.
            for pair in [[0, 1], [2, 3], [4, 4]] {
                let [first, second] = pair.map(|target| targets[target].at(&points));
                let values = first.into_iter().zip(second).map(Into::into).collect_vec();
                let fit = torus.fit(&points, &values, &[lambda], side)?.concat();
                for (set, &target) in pair.iter().dedup().enumerate() {
                    biases[target] +=
                        fit.iter().zip(&truths[target]).map(|(fit, f)| (fit[set] - f).powi(2)).sum::<f64>();
                }
            }
        }
        let row = |(&(target, _), bias): (&(&str, &str), f64)| Bias {
            target: target.into(),
            lambda,
            ratio: bias / biases[4],
        };
        rows.extend(TARGETS.iter().zip(biases).map(row));
    }
    Ok(rows)
}

pub fn measure(log_powers: &[f64], seeds: usize, lab: &mut Lab) -> Result<Option<Rows<Logarithm, Bias>>> {
    ensure!(log_powers.iter().all(|q| (1.0..=2.0).contains(q)), "`log_powers` must lie between 1 and 2");
    let cases = log_powers.iter().map(|&log_power| Logarithm { log_power });
    (!log_powers.is_empty()).then(|| lab.trials("logarithm", cases, seeds.min(MOST_SEEDS), trial)).transpose()
}

/// The logarithm of 1/(1 + ln(1/λ)/8).
fn logarithm(lambda: f64) -> f64 {
    Index { power: 0.0, log_power: 1.0 }.at(lambda).ln()
}

fn estimate_of_q(curve: &Curve) -> Estimate {
    let terms = |lambda: f64| [1.0, lambda.ln(), logarithm(lambda)];
    curve.estimate(|points| Fit::new(points.iter().copied(), terms).coefficients[2])
}

/// What the best power of λ leaves of the points (λ, ln value).
fn curvature(points: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let line = Fit::new(points.iter().copied(), |lambda| [1.0, lambda.ln()]);
    points.iter().map(|&(lambda, ln)| (lambda, (ln - line.at(&[1.0, lambda.ln()])).exp())).collect()
}

pub fn claim(rows: &Option<Rows<Logarithm, Bias>>, lab: &mut Lab) {
    let Some(rows) = rows else { return };
    let mut all = Vec::new();
    for rows in rows.by_case() {
        let q = rows.case().log_power;
        let y = Axis::linear("ratio of biases, over its best power");
        let mut panel =
            Panel::new(format!(r"$\beta = {BETA}$, $q = {q}$"), Axis::log(r"penalty $\lambda_n$"), y);
        for (place, (name, target)) in TARGETS.into_iter().enumerate() {
            let curve = rows.filter(|row| row.target == name).curve(|row| row.lambda, |row| row.ratio);
            let (found, label) = (estimate_of_q(&curve), name.replace('-', " "));
            let name = format!("curvature-{q}-{name}").replace('.', "-");
            let statement =
                format!("q = {q}: the logarithm's power, from the curvature of the bias of {target}");
            if place == 0 {
                lab.sharper(name, statement, found)
                    .near(q, TOLERANCE)
                    .stand_in("any power of λ", estimate_of_q(&curve.following(f64::ln)));
                lab.remark(format!(
                    "The curvature of the bias gives {:.2} for the logarithm's power {q}.",
                    found.value
                ));
                let law = curve.following(|lambda| q * logarithm(lambda));
                panel = panel.series(Series::law(r"$\phi(\lambda_n)$", curvature(&law.points())));
            } else {
                lab.control(name, statement, found).near(q, TOLERANCE);
            }
            let label = format!("{label}: {}", decimals(found.value));
            panel = panel.series(Series::dots(label, curvature(&curve.points())));
        }
        all.push(panel);
    }
    let caption =
        "A power would be level. Only the target of φ bends as φ does. The legend gives each estimate of q.";
    lab.further_figure("logarithm", caption, panels(all));
}
