//! Theorem 5.1: singular values fall super-exponentially for Fourier features, and exponentially for tanh.
//!
//! **Statement.** Take 2N columns with frequencies in `[−S, S]^d` at n points, and let 3M ln(15M) = m − 1.
//! Up to a constant times √(nN), σₘ is at most exp(−a_F M^(1/d) ln M) for Fourier features, and
//! exp(−a_T M^(1/d)) for tanh features.
//!
//! **Set-up.** The operator is −Δu + u on (−1, 1)^d with Dirichlet rows. Frequencies and biases are
//! uniform, and the points lie near the middles of a grid's cells. The constant is not given, so the
//! claim is on the rate: the slope of −ln σₘ against the paper's function of M, past the first quarter.
//! The two laws are told apart by the fall of ln σ for each polynomial degree p. As the matrix grows,
//! that fall is fitted by b + c ln p: c is 1 for decay like 1/p!, and 0 for exponential decay.

mod crowded;
mod exhibits;

use anyhow::{Result, ensure};
use rflab_core::random::Stream;
use rflab_core::statistics::{Estimate, largest, mean, slope, smallest};
use rflab_core::{Wide, dense};
use rflab_lab::old::{Claim, Findings, Lab};
use rflab_pde::collocation::FeatureMatrix;
use rflab_pde::collocation::laws::degree;
use serde::{Deserialize, Serialize};

use super::family::{Activation, Family, singular_values};

rflab_lab::experiment!(old "rfm-theorem-5-1", "theorem_5_1");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    seeds: usize,
    groups: Vec<Group>,
    crowded: crowded::Settings,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    activation: Activation,
    dim: usize,
    columns: Vec<usize>,
    bands: Vec<f64>,
}

/// One band and seed. `growth` is the fitted c; the rest is of the last size.
#[derive(Serialize, Deserialize)]
struct Draw {
    family: Family,
    growth: f64,
    exact: Vec<Wide>,
    predicted: Option<Vec<Wide>>,
    doubles: Vec<f64>,
}

fn trial((family, sizes): &(Family, &Vec<usize>), stream: &mut Stream) -> Result<Draw> {
    let mut falls = Vec::new();
    let mut last = None;
    for &columns in *sizes {
        // The same stream makes the features nested, which steadies the fit.
        let (points, features) = Family { columns, ..*family }.draw(&mut stream.clone())?;
        let exact = singular_values(&FeatureMatrix::new(&points, &features))?;
        let fall = fall_against(&exact, |m| degree(m, family.dim));
        falls.push((degree(columns, family.dim).ln(), fall));
        last = Some((points, features, exact));
    }
    let (points, features, exact) = last.expect("there are two sizes");
    let matrix = FeatureMatrix::new(&points, &features);
    let doubles = dense::singular_values(matrix.in_doubles().as_ref())?;
    Ok(Draw { family: *family, growth: slope(falls), predicted: matrix.predicted(exact[0])?, exact, doubles })
}

/// The slope of −ln σₘ against a function of m, past the first quarter.
fn fall_against(values: &[Wide], abscissa: impl Fn(usize) -> f64) -> f64 {
    slope((values.len() / 4..values.len()).map(|index| (abscissa(index + 1), -values[index].ln())))
}

impl Draw {
    fn rate_over_papers(&self) -> f64 {
        let law = self.family.law();
        fall_against(&self.exact, |m| law.growth(m)) / law.rate()
    }

    /// The largest distance from the prediction, as a share of all the decades that σ falls by.
    fn miss(&self) -> Option<f64> {
        let misses =
            self.exact.iter().zip(self.predicted.as_ref()?).map(|(&value, &law)| (value / law).ln().abs());
        Some(largest(misses) / (self.exact[0] / self.exact[self.exact.len() - 1]).ln())
    }
}

fn claims(draws: &[&Draw]) -> Vec<Claim> {
    let family = draws[0].family;
    let (name, title) = family.labels();
    let rates: Vec<f64> = draws.iter().map(|draw| draw.rate_over_papers()).collect();
    let growth = Estimate::mean(&draws.iter().map(|draw| draw.growth).collect::<Vec<_>>());
    let faster = format!(
        "{title}: the fall for each degree p grows like c ln p with c ≥ 1/2, so it is super-exponential"
    );
    let plain =
        format!("{title}: the fall for each degree p grows like c ln p with |c| ≤ 1/2, so it is exponential");
    let rate = format!("{title}: in every matrix, the measured rate over the paper's is at least 1");
    let mut claims = vec![Claim::paper(format!("rate-{name}"), rate, Estimate::range(&rates)).at_least(1.0)];
    let [for_fourier, for_tanh] = match family.activation {
        Activation::Fourier => [Claim::sharper, Claim::control],
        Activation::Tanh => [Claim::control, Claim::sharper],
    };
    claims
        .push(for_fourier(format!("super-exponential-{name}"), faster, growth).predicted(1.0).at_least(0.5));
    claims.push(for_tanh(format!("exponential-{name}"), plain, growth).near(0.0, 0.5));

    if let Some(misses) = draws.iter().map(|draw| draw.miss()).collect::<Option<Vec<_>>>() {
        let statement =
            format!("{title}: the predictor's worst miss is on average under 8% of the decades that σ falls");
        claims.push(
            Claim::sharper(format!("predictor-{name}"), statement, Estimate::mean(&misses)).at_most(0.08),
        );
    }
    claims
}

fn run(settings: &Settings, lab: &Lab) -> Result<Findings> {
    let mut cases = Vec::new();
    for Group { activation, dim, columns, bands } in &settings.groups {
        ensure!(
            columns.len() >= 2 && columns.is_sorted_by(|a, b| a < b),
            "`columns` needs two or more sizes, ascending"
        );
        let family =
            |&band| Family { activation: *activation, dim: *dim, band, columns: columns[columns.len() - 1] };
        cases.extend(bands.iter().map(|band| (family(band), columns)));
    }
    let draws = lab.trials("matrices", &cases, settings.seeds, trial);
    let crowded = crowded::trials(&settings.crowded, settings.seeds, lab);
    let draws = draws.records()?;

    let groups: Vec<_> = draws.chunk_by(|a, b| a[0].family.labels() == b[0].family.labels()).collect();
    let all = || draws.iter().flatten();
    let looseness: Vec<f64> = all().map(Draw::rate_over_papers).collect();
    let deepest = smallest(all().map(|draw| draw.exact[draw.exact.len() - 1].log10()));
    let resolved: Vec<f64> =
        all().filter(|draw| draw.family.dim == 1).map(exhibits::share_in_doubles).collect();
    let mut findings = Findings::new()
        .table(exhibits::spectra(&draws))
        .table(exhibits::rates(&draws))
        .figure(exhibits::CAPTION, exhibits::figure(&groups))
        .claims(groups.iter().flat_map(|group| claims(&group.iter().flatten().collect::<Vec<_>>())))
        .headline(format!(
            "The singular values of feature matrices fall as Theorem 5.1 says, here down to 1e{deepest:.0}, \
             but {:.0} to {:.0} times as fast in the exponent.",
            smallest(looseness.iter().copied()),
            largest(looseness.iter().copied()),
        ));
    if !resolved.is_empty() {
        let share = 100.0 * mean(&resolved);
        findings = findings
            .remark(format!("In one dimension, plain doubles resolve {share:.0}% of the singular values."));
    }
    Ok(crowded::reduce(findings, &settings.crowded, &crowded.records()?))
}
