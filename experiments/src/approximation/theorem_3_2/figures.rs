//! The hierarchy of the classes, and each law on the axes that make it straight.

use std::f64::consts::LN_10;

use rflab_core::statistics::slope;
use rflab_features::{Form, Law, rates};
use rflab_lab::prelude::*;

use super::class::Case;
use super::{Worst, errors, errors_by_degree};
use crate::approximation::laws::{self, Exponent, L2_ERROR};

pub fn draw(lab: &mut Lab, rows: &Rows<Case, Worst>, delta: f64) {
    let pairs = rows.filter(|row| row.case.representation == Form::CosSin);
    lab.figure(
        "The worst error over each class against the number N of cosine and sine pairs. The smoother the class, the \
         faster it falls. The axis is N^(1/d), on which the analytic class's law is straight up to a logarithm.",
        panels(pairs.group_by(|row| row.case.dim).iter().map(hierarchy)),
    );
    let classes = pairs.group_by(|row| row.case.measure);
    let of_law =
        |wanted: fn(Law) -> bool| classes.iter().filter(move |class| wanted(Law::of(class.case().measure)));
    let straight = of_law(|law| law != Law::Super).flat_map(|class| class.group_by(|row| row.case.dim));
    let slopes = of_law(|law| matches!(law, Law::Exponential | Law::Super)).map(local_slopes);
    lab.further_figure(
        "laws",
        "Each class on the axes where its printed law is a straight line. Last row: the local slope against \
         n = (d! M)^(1/d) is flat for the analytic class, and rises like c ln n for the two beyond it.",
        panels(straight.map(|rows| straightened(&rows, delta)).chain(slopes).take(Figure::MOST_PANELS)),
    );
}

fn hierarchy(rows: &Rows<Case, Worst>) -> Panel {
    let (dim, count) = (rows.case().dim, |row: &Row<Case, Worst>| row.case.features as f64);
    let axes = Panel::new(
        format!("$d = {dim}$"),
        Axis::power("features $N$", 1.0 / dim as f64),
        Axis::log10(L2_ERROR),
    );
    let panel = rows.group_by(|row| row.case.measure).iter().fold(axes, |panel, class| {
        let measure = class.case().measure;
        panel.series(
            class.series(laws::label(measure), count, |row| row.error.log10()).colour(laws::colour(measure)),
        )
    });
    let counts = rows.iter().map(count).sorted_by(f64::total_cmp).dedup();
    panel
        .series(Series::law("Monte Carlo rate $N^{-1/2}$", counts.map(|count| (count, -0.5 * count.log10()))))
}

/// One class in one dimension, against the power of L_N that its law has.
fn straightened(rows: &Rows<Case, Worst>, delta: f64) -> Panel {
    let (measure, dim) = (rows.case().measure, rows.case().dim);
    let (law, power, errors) = (Law::of(measure), Exponent::new(measure, dim).printed(), errors(rows, delta));
    let (x, guide) = if law == Law::Algebraic {
        (Axis::log("$L_N$"), Series::slope("the printed slope, $L_N^{-s/d}$", -power))
    } else {
        let fit = law.fit(errors.points(), dim);
        let fitted = errors.sizes().iter().map(|&size| (size, fit.at(&[1.0, -law.scale(size, dim)]) / LN_10));
        (Axis::power("$L_N$", power), Series::law("the printed law, with $c$ fitted", fitted))
    };
    let size = |row: &Row<Case, Worst>| rates::reduced_count(row.case.features, delta);
    Panel::new(format!("$d = {dim}$: {}", laws::label(measure)), x, Axis::log10(L2_ERROR))
        .series(rows.series(format!("$d = {dim}$"), size, |row| row.error.log10()).colour(dim - 1))
        .series(guide)
}

/// −Δ ln error/Δn against ln n, whose slope is the c of [`rates::logarithm`].
fn local_slopes(class: &Rows<Case, Worst>) -> Panel {
    let axes = Panel::new(
        laws::label(class.case().measure),
        Axis::log("$n = (d! M)^{1/d}$"),
        Axis::linear(r"$-Δ \ln \|u - u_N\|_{L^2} / Δn$"),
    );
    let panel = class.group_by(|row| row.case.dim).iter().fold(axes, |panel, rows| {
        let (dim, points) = (rows.case().dim, errors_by_degree(rows).points());
        let slopes = points.windows(2).map(|two| ((two[0].0 + two[1].0) / 2.0, -slope(two.iter().copied())));
        panel.series(Series::dots(format!("$d = {dim}$"), slopes).colour(dim - 1))
    });
    let limit = class.case().prepared.class.widom_logarithm();
    panel.series(Series::slope(r"$c \ln n$, with Widom's $c$ for $d = 1$", limit))
}
