//! What Theorems 4.2, 4.3 and 4.5 become with Theorem 3.2's features: rates on the unit disc and ball.

use rflab_core::dense::MatRef;
use rflab_lab::prelude::*;
use rflab_pde::variational::radial::{Columns, FourierBall, Leverage, Norm, Span, Zernike};
use rflab_spectra::required_features;
use serde::de::DeserializeOwned;

/// Theorem 3.2 (1) with s̄ = 6 and ν = 2. It covers Hˢ for 2 + d/2 < s ≤ 6, in norms up to H².
const SMOOTHNESS: f64 = 6.0;
const THETA: f64 = 2.0 / SMOOTHNESS;
const DELTA: f64 = 0.1;

/// A disc or a ball, as a settings file gives it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ball {
    dim: usize,
    cut_off: f64,
    sizes: Vec<usize>,
}

#[derive(Record)]
pub struct Case {
    /// The dimension d.
    pub dim: usize,
    /// The effective dimension M.
    m: usize,
    /// Theorem 3.2's number N of frequencies.
    features: usize,
    #[column(skip)]
    ball: usize,
}

impl Case {
    fn l_n(&self) -> f64 {
        self.features as f64 / (self.features as f64 / DELTA).ln()
    }
}

/// One row for each draw of features on the disc or the ball.
#[derive(Record, Serialize, Deserialize)]
pub struct Errors {
    /// How many of the 2N functions are independent in doubles.
    #[column(digits = 2)]
    pub rank: usize,
    /// The error from all 2N functions.
    #[column(digits = 2)]
    pub error: f64,
    /// The error from the independent ones.
    #[column(digits = 2)]
    pub error_at_rank: f64,
    /// The error from all 2N functions, for the control's rougher solutions.
    #[column(digits = 2)]
    pub control: f64,
}

/// The unit ball of Hˢ.
fn sobolev(basis: &Zernike, s: f64) -> FourierBall {
    basis.fourier_ball(|w| (1.0 + w * w).powf(-s / 2.0))
}

/// A method that minimises a norm of the error, with the solutions that it is tried on.
pub struct Projection {
    minimised: Norm,
    measured: Norm,
    smooth: FourierBall,
    rough: FourierBall,
}

impl Projection {
    /// The error is measured in Hᵗ. The solutions fill the unit ball of H⁴, and the control's that of H³.
    pub fn new(basis: &Zernike, minimised: Norm, t: usize) -> Self {
        Self {
            minimised,
            measured: basis.sobolev_norm(t),
            smooth: sobolev(basis, 4.0),
            rough: sobolev(basis, 3.0),
        }
    }

    pub fn worst_errors(&self, frequencies: MatRef<f64>) -> Result<Errors> {
        let span = Span::new(frequencies, &self.minimised)?;
        Ok(Errors {
            rank: span.dimension(Columns::Independent),
            error: span.worst_error(Columns::All, &self.smooth, &self.measured)?,
            error_at_rank: span.worst_error(Columns::Independent, &self.smooth, &self.measured)?,
            control: span.worst_error(Columns::All, &self.rough, &self.measured)?,
        })
    }
}

/// Prepares a method on each ball, and measures it on draws of Theorem 3.2's frequencies.
pub fn trials<Method: Send + Sync, R: Record + Serialize + DeserializeOwned>(
    lab: &mut Lab,
    (balls, seeds): (&[Ball], usize),
    prepare: impl Fn(&Zernike) -> Result<Method> + Send + Sync,
    measure: impl Fn(&Method, MatRef<f64>) -> Result<R> + Sync,
) -> Result<Rows<Case, R>> {
    ensure!(balls.iter().map(|ball| ball.dim).all_unique(), "`balls` may hold each `dim` once");
    let prepared = lab.prepare(balls, |Ball { dim, cut_off, sizes }| {
        ensure!(
            sizes.len() >= 3 && sizes.is_sorted_by(|a, b| a < b),
            "a ball's `sizes` need three that ascend"
        );
        let basis = Zernike::resolving(*dim, *cut_off)?;
        Ok((Leverage::new(&sobolev(&basis, SMOOTHNESS), THETA)?, prepare(&basis)?))
    })?;
    let count = |m: usize| required_features(m as f64, m as f64, DELTA).ceil() as usize;
    let cases = balls.iter().enumerate().flat_map(|(ball, Ball { dim, sizes, .. })| {
        sizes.iter().map(move |&m| Case { dim: *dim, m, features: count(m), ball })
    });
    lab.trials("balls", cases, seeds, |case, stream| {
        let (leverage, method) = &prepared[case.ball];
        Ok([measure(method, leverage.draw(case.m as f64, case.features, stream)?.as_ref())?])
    })
}

/// The law error ≲ L_N^(−order/d).
pub struct Rate<'a> {
    /// The error, in words and as a figure's label.
    pub error: [&'a str; 2],
    /// The order in d dimensions.
    pub order: fn(usize) -> f64,
    /// What the order would lose with half a derivative of the solution. That law is the stand-in.
    pub half_derivative: f64,
    /// How the control is rougher.
    pub control: &'a str,
}

/// One row for each ball: the order p of each law error ∝ size^(−p/d).
#[derive(Record)]
pub struct Orders {
    /// The dimension d.
    dim: usize,
    /// The order that the theorems give against L_N.
    paper: f64,
    /// For all 2N functions, against L_N.
    #[column(decimals = 1)]
    exact: Estimate,
    /// For all 2N functions, against N.
    #[column(decimals = 1)]
    exact_against_n: Estimate,
    /// For the independent functions, against their number.
    #[column(decimals = 1)]
    doubles_against_rank: Estimate,
    /// For the independent functions, against L_N.
    #[column(decimals = 1)]
    doubles: Estimate,
}

impl Rate<'_> {
    /// Makes the claims, the table of orders and the figure. Gives the orders in words: predicted, found, and found
    /// from the functions that doubles keep.
    pub fn claim<R>(&self, lab: &mut Lab, rows: &Rows<Case, R>, errors: fn(&R) -> &Errors) -> [String; 3] {
        let (mut table, mut figure) = (Vec::new(), Vec::new());
        let [error, label] = self.error;
        for rows in rows.group_by(|row| row.case.dim) {
            let dim = rows.case().dim;
            let (name, d, paper) = (if dim == 2 { "disc" } else { "ball" }, dim as f64, (self.order)(dim));
            let l_n = |row: &Row<Case, R>| row.case.l_n();
            let rank = |row: &Row<Case, R>| {
                rows.filter(|other| other.case.m == row.case.m).median(|row| errors(row).rank as f64)
            };
            let order = |curve: &Curve| curve.power().map(|power| -d * power);
            let exact = rows.curve(l_n, |row| errors(row).error);
            let at_rank = rows.curve(rank, |row| errors(row).error_at_rank);
            let rough = rows.curve(l_n, |row| errors(row).control);

            let (rival, least) = (paper - self.half_derivative, paper - self.half_derivative / 2.0);
            for (role, stem, curve, against) in [
                (Role::Paper, "rate", &exact, "against L_N"),
                (
                    Role::Sharper,
                    "rate-in-rank",
                    &at_rank,
                    "from the independent functions, against their number",
                ),
                (Role::Control, "rough", &rough, &format!("against L_N, for {}", self.control)),
            ] {
                let statement = format!("on the {name}, the order of {error} {against}");
                let claim = lab.claim(role, format!("{stem}-{name}"), statement, order(curve));
                claim.predicted(paper).at_least(least);
                if role == Role::Sharper {
                    claim.needs(Standard);
                }
                if role != Role::Control {
                    claim.stand_in(
                        "half a derivative less",
                        order(&curve.following(|size| -rival / d * size.ln())),
                    );
                }
            }
            table.push(Orders {
                dim,
                paper,
                exact: order(&exact),
                exact_against_n: order(&rows.curve(|row| row.case.features as f64, |row| errors(row).error)),
                doubles_against_rank: order(&at_rank),
                doubles: order(&rows.curve(l_n, |row| errors(row).error_at_rank)),
            });

            let panel = |x: &str| {
                Panel::new(format!("Unit {name}, $d = {dim}$, $p = {paper}$"), Axis::log(x), Axis::log(label))
            };
            let slope = |size: &str| Series::slope(format!("${size}^{{-p/d}}$"), -paper / d);
            let independent = "those independent in doubles";
            figure.extend([
                panel(r"$L_N = N/\ln(N/\delta)$")
                    .series(rows.series("all $2N$ functions", l_n, |row| errors(row).error))
                    .series(rows.series(independent, l_n, |row| errors(row).error_at_rank))
                    .series(rows.series(format!("control: {}", self.control), l_n, |row| errors(row).control))
                    .series(slope("L_N")),
                panel("numerical rank $r$")
                    .series(rows.series(independent, rank, |row| errors(row).error_at_rank))
                    .series(slope("r")),
            ]);
        }

        let list = |order: fn(&Orders) -> f64| table.iter().map(|row| rounded(order(row), 2)).join(" and ");
        let (predicted, found) =
            (table.iter().map(|row| row.paper).dedup().join(" and "), list(|row| row.exact.value));
        lab.remark(format!(
            "For d = {}, {error} has the order {found} against L_N, where the theorems give at least {predicted}, and {} \
             against N. Doubles keep as few as {:.0}% of the functions. Their order is {} against L_N, and {} \
             against the rank.",
            table.iter().map(|row| row.dim).join(" and "),
            list(|row| row.exact_against_n.value),
            rows.smallest(|row| 50.0 * errors(row).rank as f64 / row.case.features as f64),
            list(|row| row.doubles.value),
            list(|row| row.doubles_against_rank.value),
        ));
        lab.remark("The claims are bounds on the order. It can be higher: the span has 2N functions, where the theorems count L_N.");
        let in_doubles = list(|row| row.doubles.value);
        lab.table("orders", table);
        let caption = format!(
            "With Theorem 3.2's N features for s̄ = 6, ν = 2 and δ = 0.1: {error}, as medians with their ranges. The \
             slopes are the theorems'."
        );
        lab.further_figure("rates", caption, panels(figure));
        [predicted, found, in_doubles]
    }
}
