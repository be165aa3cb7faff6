//! Theorem 4.5: eigenspaces converge like η, and eigenvalues like η².
//!
//! **Statement.** Let η be the distance in H¹ of an eigenspace from the trial space. Once that space is
//! rich enough, exactly q discrete eigenvalues converge to an eigenvalue of multiplicity q. They lie within
//! a constant times η² of it, and their eigenfunctions span a space within a constant times η of its own.
//!
//! **Set-up.** Neumann problems on (−1, 1)². *Laplace* is −Δ + 1, whose eigenvalue 1 + π²/4 is double. With
//! c = 1 + x² + y², *simple* has A = (2 + sin xy) I and *double* has A = (2 + x²y²) I; their second
//! eigenvalues are studied. The reference is the space of all polynomials of a high degree. A discrete
//! eigenvalue is counted if it lies within half the gap to the nearest other eigenvalue. A space is taken
//! as rich enough if η < 1e-2. Orders are fitted from there down to η = 1e-6, where η² nears rounding, and
//! claimed to their first decimal. The control has cosines alone, which miss these odd eigenfunctions.
//!
//! *The rate.* −Δ + 1 + 10|x| on the unit disc and ball has a lowest eigenfunction in Hˢ for s < 3 + d/2.
//! With the N leverage features of Theorem 3.2 (1), the eigenvalue's error should then have the order
//! p = 2(s − 1) = 4 + d in L_N^(−p/d). The claim allows a half less, which is half way to its stand-in. Doubles
//! keep only some of so many features, so the error is found from all of them and from those alone. The
//! lowest eigenvalues of the angular degrees 0, 1 and 2 are counted too: they have multiplicities up to 5.

mod radial;
mod square;

use rflab_core::statistics::slope;
use rflab_features::{Features, Form};
use rflab_lab::prelude::*;

use super::balls::{self, Ball, Rate};
use super::spaces::{self, Family};
use radial::Potentials;
use square::{Errors, Operator, Square};

experiment!("rfm-theorem-4-5", "theorem_4_5");

/// The η of the spaces that are rich enough, and that rounding leaves alone.
const WINDOW: std::ops::Range<f64> = 1e-6..1e-2;
/// M/α, from 1 ≤ A ≤ 3 and 1 ≤ c ≤ 3. It bounds the square of the energy norm over that of H¹.
const CONDITION: f64 = 3.0;
/// The relative rounding error of an eigenvalue.
const ROUNDING: f64 = 1e-13;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    operators: Vec<Operator>,
    spaces: Vec<Family>,
    degree: usize,
    seeds: usize,
    balls: Vec<Ball>,
    ball_seeds: usize,
}

/// How many discrete eigenvalues lie within half the gap from `value` to the nearest of the `others`.
fn count_near(discrete: &[f64], value: f64, others: impl IntoIterator<Item = f64>) -> usize {
    let gap = others.into_iter().map(|other| (other - value).abs()).fold(f64::INFINITY, f64::min);
    discrete.iter().filter(|&found| (found - value).abs() < gap / 2.0).count()
}

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    spaces::check(&settings.spaces)?;
    let grid = square::grid(&settings.spaces, settings.degree)?;
    let square = Square::new(lab, &grid, &settings.operators, settings.degree)?;
    let rows = lab.trials("errors", &settings.spaces, settings.seeds, |family, stream| {
        family
            .draw(stream)
            .map(|(_, features)| square.errors(&features))
            .flatten_ok()
            .collect::<Result<Vec<_>>>()
    })?;
    let cosines = lab.trials("cosines", [()], settings.seeds, |(), stream| {
        let frequencies = Features::uniform(Form::CosSin, 2, 4.0, 60, stream).frequencies().to_owned();
        square.errors(&Features::new(Form::Phase, frequencies, vec![0.0; 60]))
    })?;
    let on_balls =
        balls::trials(lab, (&settings.balls, settings.ball_seeds), Potentials::new, Potentials::measure)?;

    let miscount = |row: &Errors| row.found as f64 - row.multiplicity as f64;
    let statement = "the number of discrete eigenvalues near λ, less its multiplicity";
    let rich = rows.filter(|row| row.eta < WINDOW.end);
    lab.paper("count", format!("in every space with η < 1e-2, {statement}"), rich.every(|row| miscount(row)))
        .near(0.0, 0.0);
    lab.paper(
        "count-on-balls",
        format!("in every draw on the disc and the ball, {statement}"),
        on_balls.iter().map(|row| row.miscounts()).collect::<Measured>(),
    )
    .near(0.0, 0.0);
    lab.control(
        "cosines-alone",
        format!("with cosines alone, {statement}"),
        cosines.every(|row| miscount(row)),
    )
    .near(0.0, 0.0);

    let fitted = rows.filter(|row| WINDOW.contains(&row.eta));
    let is_enough =
        |trial: &Rows<_, Errors>| trial.iter().filter(|row| WINDOW.contains(&row.eta)).count() >= 2;
    ensure!(
        rows.by_trial()
            .iter()
            .flat_map(|trial| trial.group_by(|row| row.operator))
            .all(|trial| is_enough(&trial)),
        "`counts` must give each draw two spaces with 1e-6 < η < 1e-2"
    );
    let order = |error: fn(&Errors) -> f64| -> Measured {
        let fit =
            |rows: &Rows<_, Errors>| slope(rows.iter().map(|row| (row.eta.ln(), error(row).abs().ln())));
        fitted.group_by(|row| (row.case.form, row.operator)).iter().map(|rows| rows.bootstrap(fit)).collect()
    };
    let (of_spaces, of_values) = (order(|row| row.eigenspace_error), order(|row| row.eigenvalue_error));
    lab.paper(
        "eigenspace",
        "for every operator and form, the power of η in the eigenspace's error",
        &of_spaces,
    )
    .predicted(1.0)
    .at_least(0.95)
    .stand_in("√η", order(|row| row.eta.sqrt()));
    lab.paper(
        "eigenvalue",
        "for every operator and form, the power of η in the eigenvalues' error",
        &of_values,
    )
    .predicted(2.0)
    .at_least(1.95)
    .stand_in("η", order(|row| row.eta));
    let constant =
        |error: fn(&Errors) -> f64| rich.every(|row| error(row) / (row.eta * row.eta).max(ROUNDING));
    lab.sharper(
        "constant",
        "in every space with η < 1e-2, (λ_RF − λ)/λ over η² or 1e-13, against M/α",
        constant(|row| row.eigenvalue_error),
    )
    .at_most(CONDITION)
    .stand_in("η", constant(|row| row.eta));
    lab.sharper(
        "from-above",
        "in every space, the least (λ_RF − λ)/λ is not negative beyond rounding",
        rows.every(|row| row.least_error),
    )
    .at_least(-ROUNDING);
    lab.remark(format!(
        "Where orders are fitted, (λ_RF − λ)/λ is {} times η². The largest spaces reach a relative error of {}.",
        fitted.every(|row| row.eigenvalue_error / (row.eta * row.eta)).span(2),
        rounded(rows.filter(|row| row.case.counts.last() == Some(&row.features)).largest(|row| row.eigenvalue_error.abs()), 1),
    ));
    let caption = "Each space in the window of the fits, 1e-6 < η < 1e-2, against its distance η from the eigenspace. Distances \
                   are in H¹, and the eigenvalues' errors are relative.";
    lab.figure(caption, panels(fitted.group_by(|row| row.operator).iter().map(panel)));

    let rate = Rate {
        error: ["the lowest eigenvalue's error", r"$(\lambda_N - \lambda)/\lambda$"],
        order: |dim| 4.0 + dim as f64,
        half_derivative: 1.0,
        control: "the potential 1 + 1/|x|",
    };
    let [predicted, found, in_doubles] = rate.claim(lab, &on_balls, |row| &row.errors);
    let (of_spaces, of_values) = (of_spaces.span(2), of_values.span(2));
    lab.summary(format!(
        "The discrete eigenvalues number the multiplicity, and the powers of η are {of_spaces} for eigenspaces and \
         {of_values} for eigenvalues. With Theorem 3.2's features an eigenvalue's order is {found}, where at least {predicted} is due."
    ));
    lab.overview(
        "Eigenvalues; square, then disc and ball",
        format!("error ≲ η², the eigenfunctions' best error squared; orders ≥ {predicted}"),
        format!(
            "power {of_values} of η; orders {found}, but {in_doubles} from the features that doubles keep"
        ),
    );
    Ok(())
}

fn panel(rows: &Rows<&Family, Errors>) -> Panel {
    let Errors { operator, eigenvalue, multiplicity, .. } = *rows[0];
    let title = format!(r"{operator:?}: $\lambda = {eigenvalue:.4}$, $q = {multiplicity}$");
    let mut panel = Panel::new(title, Axis::log(r"$\eta$"), Axis::log("error"));
    for rows in rows.by_case() {
        let label = |error: &str| format!("{error}; {}", rows.case().title());
        panel = panel
            .series(Series::scatter(
                label("eigenspace"),
                rows.iter().map(|row| (row.eta, row.eigenspace_error)),
            ))
            .series(Series::scatter(
                label("eigenvalue"),
                rows.iter().map(|row| (row.eta, row.eigenvalue_error)),
            ));
    }
    panel.series(Series::slope(r"$\eta$", 1.0).colour(0)).series(Series::slope(r"$\eta^2$", 2.0).colour(1))
}
