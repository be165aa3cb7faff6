//! Proposition D.1 and Lemma D.2: the loss between two Sobolev norms.

use anyhow::{Result, ensure};
use rflab_core::random::Stream;
use rflab_core::statistics::{Estimate, largest};
use rflab_features::{Features, Form};
use rflab_figures::{Axis, Panel};
use rflab_lab::old::{Accuracy, Claim, Findings, Lab, Table, Trials};
use rflab_pde::variational::{Factor, Functions, Grid, Polynomials, StrongForm};
use serde::{Deserialize, Serialize};

use super::conditions::{Kind, MATCHED, Setting, TOO_WEAK};
use crate::pde::models::ball;
use crate::pde::spaces::{Family, range, spread};

/// A bound on the error of a growth exponent, from the rounding in two suprema.
const ERROR: f64 = 1e-3;

/// The suprema over one space, whose size is a degree or a count of features.
#[derive(Clone, Serialize, Deserialize)]
pub struct Constants {
    pub setting: Setting,
    size: usize,
    /// sup ‖v‖_{H^r} / √loss(v).
    pub stability: f64,
    /// sup √loss(v) / ‖v‖_{H²}.
    pub continuity: f64,
}

/// The constants on the first functions of a space, for each pair of a size and their number.
fn measure(
    grid: &Grid,
    space: &dyn Functions,
    settings: &[Setting],
    sizes: &[(usize, usize)],
) -> Result<Vec<Constants>> {
    let (whole_norms, mut rows) = (Factor::sobolev(grid, &[space]), Vec::new());
    for alike in settings.chunk_by(|a, b| (a.kind, a.s) == (b.kind, b.s)) {
        let whole_loss = StrongForm::new(&alike[0].problem()?, grid, alike[0].s, 1.0)?.norm(&[space]);
        for &(size, count) in sizes {
            let part = |factor: &Factor| factor.leading(count).modulo(alike[0].nullity());
            let (loss, norms) = (part(&whole_loss), whole_norms.each_ref().map(part));
            let continuity = loss.largest_ratio(&norms[2])?;
            for &setting in alike {
                let [low, high] = setting.neighbours();
                let norm =
                    if low == high { norms[low].clone() } else { norms[low].half_way_to(&norms[high])? };
                rows.push(Constants { setting, size, stability: norm.largest_ratio(&loss)?, continuity });
            }
        }
    }
    Ok(rows)
}

pub fn on_polynomials(degree: usize, lab: &Lab) -> Result<Trials<Vec<Constants>>> {
    // Past 28, polynomials that are orthonormal on the square are too nearly dependent on the disc.
    ensure!(
        (8..=28).contains(&degree) && degree.is_multiple_of(4),
        "`degree` must be 8, 12, 16, 20, 24 or 28"
    );
    let disc = ball(2)?;
    let (grid, space) = (Grid::new(&disc, &[degree + 6, 2 * degree + 17])?, Polynomials::new(&disc, degree));
    let sizes =
        [degree / 4, degree / 2, degree].map(|degree| (degree, Polynomials::new(&disc, degree).size()));
    Ok(lab
        .each("polynomials", &[()], |()| measure(&grid, &space, &[&TOO_WEAK[..], &MATCHED].concat(), &sizes)))
}

/// The band grows like √N, so that the features stay independent.
pub fn on_features(counts: &[usize], seeds: usize, lab: &Lab) -> Result<Trials<Vec<Constants>>> {
    ensure!(counts.iter().all(|&count| count <= 640), "`stability_counts` may reach 640");
    let trial = |&count: &usize, stream: &mut Stream| {
        let family = Family { form: Form::CosSin, band: 1.5 * (count as f64).sqrt(), counts: vec![count] };
        let features = Features::uniform(family.form, 2, family.band, count, stream);
        let settings = [&TOO_WEAK[..], &MATCHED[1..3]].concat();
        measure(&family.grid(&ball(2)?, &[])?, &features, &settings, &[(count, features.size())])
    };
    Ok(lab.trials("stability", counts, seeds, trial))
}

pub fn reduce(
    mut findings: Findings,
    polynomials: &[Constants],
    features: &[Constants],
) -> (Findings, [Panel; 2]) {
    // The exponent p in constant ∝ degreeᵖ, over the last doubling of the degree.
    let growth = |setting: Setting, value: fn(&Constants) -> f64| {
        let c: Vec<f64> = polynomials.iter().filter(|row| row.setting == setting).map(value).collect();
        (c[2] / c[1]).log2()
    };
    let worst = |value| Estimate::within(largest(MATCHED.map(|setting| growth(setting, value))), ERROR);
    let say = |what: &str| {
        format!("{what} is bounded: its growth exponent in the degree is 0, to the nearest half")
    };
    let mut claims = vec![
        Claim::paper("d1", say("In every setting, D.1's constant"), worst(|c| c.stability)),
        Claim::paper("d2", say("In every setting, D.2's constant"), worst(|c| c.continuity)),
    ];
    for setting in TOO_WEAK {
        let (statement, exponent) =
            (say(&format!("{}: D.1's constant", setting.label())), growth(setting, |c| c.stability));
        claims.push(Claim::control(setting.name("d1"), statement, Estimate::within(exponent, ERROR)));
    }
    findings = findings.claims(claims.into_iter().map(|claim| claim.predicted(0.0).at_most(0.25)));
    let matched = features.iter().filter(|row| MATCHED.contains(&row.setting)).map(|row| row.stability);
    let statement = "on features of a growing band, D.1's constant for Dirichlet data is at most 2";
    findings = findings.claim(Claim::sharper("d1-features", statement, range(matched)).at_most(2.0));

    let spaces = [("polynomials", polynomials), ("features", features)];
    let rows: Vec<_> =
        spaces.iter().flat_map(|(name, rows)| rows.iter().map(move |row| (name, row))).collect();
    let table = Table::of("constants", "One row for each space and setting.", &rows)
        .exact("space", "polynomials, or a draw of Fourier features", |row| row.0)
        .exact("size", "the degree, or the number N of features", |row| row.1.size)
        .exact("condition", "the boundary condition", |row| row.1.setting.condition())
        .exact("s", "the order of the boundary norm", |row| row.1.setting.s)
        .exact("r", "the order of the interior norm", |row| row.1.setting.r)
        .number("stability", "sup of the H^r norm over the root of the loss", Accuracy::Digits(4), |row| {
            row.1.stability
        })
        .number("continuity", "sup of the root of the loss over the H² norm", Accuracy::Digits(4), |row| {
            row.1.continuity
        });
    let panel = |title: &str, axis: &str, rows: &[Constants]| {
        let panel = Panel::new(title, Axis::log(axis), Axis::log("sup ‖v‖ / √loss"));
        let shown = MATCHED
            .into_iter()
            .chain(TOO_WEAK)
            .filter(|setting| setting.kind == Kind::Dirichlet && setting.r >= 1.0);
        shown.fold(panel, |panel, setting| {
            let own = rows.iter().filter(|row| row.setting == setting);
            panel.series(spread(setting.label(), own.map(|row| (row.size, row.stability))))
        })
    };
    (
        findings.table(table),
        [panel("Polynomials", "degree", polynomials), panel("Fourier features", "features N", features)],
    )
}
