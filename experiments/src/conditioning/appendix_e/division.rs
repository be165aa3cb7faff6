//! Lemma E.1: ‖v‖ ≲ ‖ς v‖ in W^{s,p}.

use std::f64::consts::FRAC_PI_2;

use rflab_core::fourier::Complex;
use rflab_core::statistics::{Estimate, largest};
use rflab_figures::{Axis, Panel, Series};
use rflab_lab::old::{Accuracy, Claim, Findings, Lab, Table, Trials};
use rflab_pde::collocation::windows::{Window, product_norm};
use serde::{Deserialize, Serialize};

const WINDOWS: [(Window, &str); 3] =
    [(Window::Sinc, "sinc"), (Window::Gaussian, "gaussian"), (Window::Bump, "bump")];

#[derive(Clone, Serialize, Deserialize)]
pub struct Division {
    window: usize,
    rate: f64,
    dim: usize,
    order: usize,
    p: usize,
    quotient: f64,
    constant: f64,
}

pub fn trials(dims: &[usize], rates: &[f64], lab: &Lab) -> Trials<Vec<Division>> {
    let cases: Vec<_> =
        (0..WINDOWS.len()).flat_map(|window| rates.iter().map(move |&rate| (window, rate))).collect();
    lab.each("division", &cases, |&(window, rate)| {
        let exponents: Vec<_> =
            (0..=8).map(|turn| Complex::from_polar(rate, FRAC_PI_2 * f64::from(turn) / 8.0)).collect();
        let norms = WINDOWS[window].0.derivative_norms(&exponents);
        // The bump has no constant of its own, and is lent the larger of the other two.
        let lender = if WINDOWS[window].0 == Window::Bump { Window::Sinc } else { WINDOWS[window].0 };
        let indices =
            dims.iter().flat_map(|&dim| (1..=3).flat_map(move |order| (0..3).map(move |p| (dim, order, p))));
        let division = |(dim, order, p): (usize, usize, usize)| {
            let quotients = norms.iter().map(|norms| norms[p].map(|factor| product_norm(factor, dim, order)));
            let quotient = largest(quotients.map(|[plain, windowed]| plain / windowed));
            Division {
                window,
                rate,
                dim,
                order,
                p,
                quotient,
                constant: lender.leibniz_constant(order).powi(dim as i32),
            }
        };
        Ok(indices.map(division).collect())
    })
}

pub fn reduce(mut findings: Findings, rows: &[Division]) -> (Findings, Panel) {
    let table = Table::of("division", "One row for each window, size of z and norm.", rows)
        .exact("window", "sinc and gaussian are the paper's; bump, (1 - x^2)^4, is the control", |r| {
            WINDOWS[r.window].1
        })
        .exact("rate", "|z| of the test functions Re exp(z (x - 1))", |r| r.rate)
        .exact("dim", "the dimension d", |r| r.dim)
        .exact("s", "the order of the Sobolev norm", |r| r.order)
        .exact("p", "its exponent", |r| ["1", "2", "infinity"][r.p])
        .number(
            "quotient",
            "the largest norm of v over that of the window times v",
            Accuracy::Digits(2),
            |r| r.quotient,
        )
        .number(
            "constant",
            "the bound from Leibniz's rule; the sinc's for the bump",
            Accuracy::Digits(6),
            |r| r.constant,
        );
    findings = findings.table(table);

    let mut panel = Panel::new(
        "E.1: dividing by a window",
        Axis::log("|z|"),
        Axis::log("‖v‖ / (C ‖ςv‖)").range(0.1, 1e3),
    );
    for (index, (window, name)) in WINDOWS.into_iter().enumerate() {
        let own: Vec<_> = rows.iter().filter(|row| row.window == index).collect();
        let worst = |rows: &[&Division]| largest(rows.iter().map(|row| row.quotient / row.constant));
        let measured = Estimate::relative(worst(&own), 1e-2);
        let statement =
            format!("E.1, {name} window: ‖v‖ / ‖ςv‖ over the constant of Leibniz's rule is at most 1");
        let role = if window == Window::Bump { Claim::control } else { Claim::paper };
        findings = findings.claim(role(format!("e1-{name}"), statement, measured).at_most(1.0));
        let points = own.chunk_by(|a, b| a.rate == b.rate).map(|rows| (rows[0].rate, worst(rows)));
        panel = panel.series(Series::dots(name, points));
    }
    (findings, panel.series(Series::law("bound", rows.iter().map(|row| (row.rate, 1.0)))))
}
