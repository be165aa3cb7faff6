//! The same law on domains that are no cube: the unit disc, and a cross with four re-entrant corners.

use std::f64::consts::{FRAC_PI_2, LN_10};

use anyhow::Context;
use rflab_core::dense::Mat;
use rflab_core::quadrature::Rule;
use rflab_features::{Form, Law, Modes, rates};
use rflab_lab::prelude::*;

use super::class::{self, Class, Prepared};
use super::{Worst, measure};
use crate::approximation::laws::{self, Exponent, L2_ERROR};

#[derive(Clone, Copy, PartialEq)]
enum Domain {
    Disc,
    /// The square (−1, 1)² without the four squares of side ½ at its corners.
    Cross,
}

impl Domain {
    fn name(self) -> &'static str {
        ["disc", "cross"][self as usize]
    }

    /// Points and weights in the first quadrant, for products of two polynomials of this degree.
    fn rule(self, degree: usize) -> Vec<([f64; 2], f64)> {
        let gauss = Rule::gauss(degree + 1);
        match self {
            Self::Disc => {
                let (radii, angles) = (gauss.on(0.0, 1.0), Rule::gauss(2 * degree).on(0.0, FRAC_PI_2));
                iproduct!(radii.iter(), angles.iter())
                    .map(|((r, dr), (angle, step))| ([r * angle.cos(), r * angle.sin()], r * dr * step))
                    .collect()
            }
            Self::Cross => {
                let line = gauss.on_panels(&[0.0, 0.5, 1.0]);
                let square = iproduct!(line.iter(), line.iter()).map(|((x, dx), (y, dy))| ([x, y], dx * dy));
                square.filter(|([x, y], _)| x.min(*y) < 0.5).collect()
            }
        }
    }

    fn prepare(self, class: &Class) -> Result<Prepared<'_>> {
        ensure!(class.dim == 2, "`domain_classes` need `dim` = 2");
        let operator = class.operator().with_context(|| class.place())?;
        let (points, weights): (Vec<_>, Vec<_>) = self.rule(operator.basis().degree()).into_iter().unzip();
        let points = Mat::from_fn(points.len(), 2, |i, axis| points[i][axis]);
        let modes = Modes::on_domain(&operator, points.as_ref(), &weights)?;
        let (widths, last) = (modes.widths(), class.largest_size());
        ensure!(
            widths[last].to_f64() > class::LEAST_WIDTH,
            "on the {}, the size {last} is lost in rounding",
            self.name()
        );
        Ok(Prepared { class, modes, widths })
    }
}

#[derive(Record)]
struct Case<'a> {
    /// The domain: disc or cross.
    domain: &'static str,
    #[column(flatten)]
    on: class::Case<'a>,
}

pub fn run(classes: &[Class], seeds: usize, delta: f64, lab: &mut Lab) -> Result<()> {
    let domains = iproduct!(classes, [Domain::Disc, Domain::Cross]).collect_vec();
    let prepared = lab.prepare(&domains, |(class, domain)| domain.prepare(class))?;
    let mut cases = Vec::new();
    for ((class, domain), prepared) in domains.iter().zip(&prepared) {
        for &size in &class.sizes {
            cases.push(Case { domain: domain.name(), on: prepared.case(size, Form::CosSin, delta)? });
        }
    }
    let rows = lab.trials("domains", cases, seeds, |case, stream| measure(&case.on, stream))?;
    let size = |row: &Row<Case, Worst>| rates::reduced_count(row.case.on.features, delta);

    let (mut found, mut plots) = (Vec::new(), Vec::new());
    for rows in rows.group_by(|row| (row.case.on.measure, row.case.domain)) {
        let (class, domain) = (rows.case().on.measure, rows.case().domain);
        let (exponent, errors) = (Exponent::new(class, 2), rows.curve_of_logs(size, |row| row.error.ln()));
        let (name, measured) = (laws::name(class), exponent.measured(&errors));
        let claim = lab.paper(
            format!("exponent-{}-{domain}", laws::slug(class)),
            format!("{name}, on the {domain}: the power of L_N in the law, fitted freely"),
            measured,
        );
        laws::in_dimension(exponent.hold_to_printed(claim, &errors, delta), 2);
        found.push(format!("{:.2} on the {domain} ({name})", measured.value));

        let law = Law::of(class);
        let fit = law.fit(errors.points(), 2).coefficients;
        let fitted =
            errors.sizes().iter().map(|&size| (size, (fit[0] - fit[1] * law.scale(size, 2)) / LN_10));
        let title = format!("The {domain}: {}", laws::label(class));
        plots.push(
            Panel::new(title, Axis::power("$L_N$", exponent.printed()), Axis::log10(L2_ERROR))
                .series(rows.series("random features", size, |row| row.error.log10()))
                .series(Series::law("the printed law, with $c$ fitted", fitted)),
        );
    }
    lab.remark(format!("On other domains in d = 2, the power is {}.", found.join(" and ")));
    lab.further_figure(
        "domains",
        "The worst error on the unit disc and on a cross, on axes where the printed law is a straight line. Medians \
         over the seeds, with their ranges.",
        panels(plots),
    );
    Ok(())
}
