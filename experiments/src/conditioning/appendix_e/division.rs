//! Lemma E.1: ‖v‖ ≲ ‖ς v‖ in W^{s,p}.

use std::f64::consts::FRAC_PI_2;

use rflab_core::fourier::Complex;
use rflab_core::statistics::largest;
use rflab_lab::prelude::*;

use super::windows::{Window, product_norm};

#[derive(Record)]
pub struct Case {
    /// The window: sinc and gaussian are the paper's, and bump, (1 − x²)⁴, is the control.
    window: Window,
    /// The |z| of the test functions Re exp(z (x − 1)).
    rate: f64,
}

/// One row for each window, size of z and norm.
#[derive(Record, Serialize, Deserialize)]
pub struct Division {
    /// The dimension d.
    dim: usize,
    /// The order of the Sobolev norm.
    s: usize,
    /// Its exponent.
    p: String,
    /// The largest norm of v over that of the window times v.
    #[column(digits = 2)]
    quotient: f64,
    /// The bound from Leibniz's rule; the sinc's for the bump.
    #[column(digits = 6)]
    constant: f64,
}

pub fn trials(lab: &mut Lab, dims: &[usize], rates: &[f64]) -> Result<Rows<Case, Division>> {
    let cases = iproduct!([Window::Sinc, Window::Gaussian, Window::Bump], rates);
    lab.each("division", cases.map(|(window, &rate)| Case { window, rate }), |&Case { window, rate }| {
        let exponents =
            (0..=8).map(|turn| Complex::from_polar(rate, FRAC_PI_2 * f64::from(turn) / 8.0)).collect_vec();
        let norms = window.derivative_norms(&exponents);
        // The bump has no constant of its own, and takes the larger of the other two.
        let bounded = if window == Window::Bump { Window::Sinc } else { window };
        let division = |(&dim, s, p): (&usize, usize, usize)| {
            let pairs = norms.iter().map(|norms| norms[p].map(|factor| product_norm(factor, dim, s)));
            let quotient = largest(pairs.map(|[plain, windowed]| plain / windowed));
            let constant = bounded.leibniz_constant(s).powi(dim as i32);
            Division { dim, s, p: ["1", "2", "infinity"][p].into(), quotient, constant }
        };
        Ok(iproduct!(dims, 1..=3, 0..3).map(division).collect_vec())
    })
}

pub fn claim(lab: &mut Lab, rows: &Rows<Case, Division>) -> Panel {
    lab.about("Lemma E.1");
    let worst = |rows: &Rows<Case, Division>| rows.largest(|row| row.quotient / row.constant);
    let mut panel = Panel::new(
        "E.1: dividing by a window",
        Axis::log("$|z|$"),
        Axis::log(r"$\|v\| / (C \|ς v\|)$").range(0.1, 1e3),
    );
    for rows in rows.group_by(|row| row.case.window) {
        let (window, measured) = (rows.case().window, Estimate::relative(worst(&rows), 1e-2));
        let (name, statement) = (
            format!("e1-{window}"),
            format!("for the {window} window, the largest ‖v‖/‖ςv‖ over the constant of Leibniz's rule"),
        );
        let label = if window == Window::Bump {
            lab.control(name, statement, measured).at_most(1.0);
            format!("control: {window}")
        } else {
            lab.paper(name, statement, measured).at_most(1.0).bound();
            window.to_string()
        };
        panel = panel
            .series(Series::dots(label, rows.by_case().iter().map(|rows| (rows.case().rate, worst(rows)))));
    }
    let reached = worst(&rows.filter(|row| row.case.window != Window::Bump));
    lab.summary(format!(
        "The quotient reaches {} of the constant that Leibniz's rule gives.",
        rounded(reached, 2)
    ));
    panel.series(Series::bound(
        "Lemma E.1",
        rows.iter().map(|row| (row.case.rate, 1.0)).dedup().take(rows.group_by(|row| row.case.rate).len()),
    ))
}
