//! What `approximate` says and draws beside its table.

use itertools::Itertools;
use rflab_approximation::{Approximation, Source, Trend};
use rflab_core::Wide;
use rflab_core::statistics::{largest, mean, smallest};
use rflab_features::{Form, Law};
use rflab_figures::{Axis, Figure, Panel, Series, verbatim};
use rflab_lab::process::say;

use super::{Arguments, HEADER, Row};

/// A cut tail of the measure is mentioned from this mass on.
const NOTABLE_TAIL: f64 = 1e-3;

/// Says once each way in which the draws differ from the ideal ones.
#[derive(Default)]
pub struct Draws {
    is_cut: bool,
    is_saturated: bool,
}

impl Draws {
    pub fn note(&mut self, count: usize, source: &Source) {
        let tail = 1.0 - source.mass();
        if tail > NOTABLE_TAIL && !std::mem::replace(&mut self.is_cut, true) {
            say(format_args!(
                "at N = {count} the fastest {:.1}% of the measure are not drawn from",
                100.0 * tail
            ));
        }
        if let Some(size) = source.effective_dimension().filter(|size| size + 0.25 < 2.0 * count as f64)
            && !std::mem::replace(&mut self.is_saturated, true)
        {
            say(format_args!(
                "from N = {count} the leverage is that of an effective dimension of about {size:.0}, and not \
                 2N: doubles resolve no more eigenvalues"
            ));
        }
    }
}

/// Explains the table's unusual entries, and tells whether every number has its digits.
pub fn say_remarks(rows: &[Row], form: Form) -> bool {
    let first = |test: fn(&Approximation) -> bool| rows.iter().find(|row| test(&row.found));
    let per_feature = if form == Form::Tanh { 1 } else { 2 };
    if let Some(Row { count, found, .. }) =
        rows.iter().find(|row| row.found.distinct < per_feature * row.count)
    {
        say(format_args!(
            "only {} of the {} functions are distinct and not zero; the condition number is theirs",
            found.distinct,
            per_feature * count
        ));
    }
    if let Some(Row { count, found, .. }) = first(|found| found.rank < found.distinct) {
        say(format_args!(
            "at N = {count} doubles keep only {} of {} singular values, and the condition number is theirs; \
             --exact keeps all",
            found.rank, found.distinct
        ));
    }
    if first(|found| !found.error_h1.value.is_finite()).is_some() {
        say("the formula jumps, so error_h1 is infinite");
    }
    if let Some(row) = first(|found| found.error_l2.value.is_zero() && !found.noise.is_zero()) {
        say(format_args!("the formula lies in the span, to within {}", row.found.noise.to_digits(1)));
    }
    let is_short = |&i: &usize| rows.iter().any(|row| row.found.numbers()[i].falls_short);
    let short = (0..5).filter(is_short).map(|i| HEADER[2 + i]).join(", ");
    if !short.is_empty() {
        say(format_args!(
            "warning: the integrals confirm fewer than 6 digits of {short}. Only those are printed, and a value \
             with none is left empty. The formula, or its gradient, may be singular."
        ));
    }
    short.is_empty()
}

fn by_count(rows: &[Row]) -> impl Iterator<Item = &[Row]> {
    rows.chunk_by(|a, b| a.count == b.count)
}

/// The law of the errors in L², with the counts that it was fitted on. Those are the first counts, as long
/// as every seed's fit is the best one of its span.
pub fn say_law(rows: &[Row], dim: usize) -> Option<(Trend, Vec<usize>)> {
    let seeds = by_count(rows).map(<[Row]>::len).max()?;
    let is_usable = |rows: &&[Row]| rows.len() == seeds && rows.iter().all(|row| row.found.is_best());
    let usable = by_count(rows).take_while(is_usable).collect_vec();
    let counts = usable.iter().map(|rows| rows[0].count).collect_vec();
    let errors = |seed: usize| usable.iter().map(|rows| rows[seed].found.error_l2.value.ln()).collect();
    if let Some(rows) = by_count(rows).nth(usable.len()) {
        say(format_args!(
            "the law leaves out N = {} and above, where rounding or a limit sets the error",
            rows[0].count
        ));
    }
    let trend = Trend::new(&counts, &(0..seeds).map(errors).collect_vec(), dim)
        .inspect_err(|reason| say(format_args!("law: this range cannot tell: {reason}")))
        .ok()?;
    let (rate, root) =
        (trend.fit.coefficients[1], if dim == 1 { "N".into() } else { format!("N^(1/{dim})") });
    let (form, class) = match trend.law {
        Law::Algebraic => (format!("N^-{rate:.2}"), "Sobolev"),
        Law::Stretched(a) => (format!("exp(-{rate:.2} N^{:.2})", a / dim as f64), "Gevrey"),
        Law::Exponential => (format!("exp(-{rate:.2} {root})"), "analytic"),
        Law::Super => (format!("exp(-{rate:.2} {root} ln N)"), "super-exponential and bandlimited"),
    };
    say(format_args!(
        "law: {}, as for {class} functions in RFM's Table 1. From N = {} to {}, error_l2 falls like {form}; a \
         free exponent of {root} lies between {:.2} and {:.2}",
        trend.law.name(),
        counts[0],
        counts[counts.len() - 1],
        trend.exponent.low,
        trend.exponent.high
    ));
    Some((trend, counts))
}

/// The geometric mean over the seeds of one of the table's numbers, with their range as a band.
fn series(label: &str, rows: &[Row], index: usize) -> Option<Series> {
    let logarithms = |rows: &[Row]| {
        let known = rows.iter().map(|row| row.found.numbers()[index]).filter(|number| number.digits > 0);
        let values =
            known.map(|number| Wide::log10(number.value)).filter(|own| own.is_finite()).collect_vec();
        (!values.is_empty()).then_some((rows[0].count as f64, values))
    };
    let counts = by_count(rows).filter_map(logarithms).collect_vec();
    let band = counts.iter().map(|(count, own)| (*count, smallest(own.clone()), largest(own.clone())));
    (!counts.is_empty()).then(|| {
        Series::dots(label, counts.iter().map(|(count, own)| (*count, mean(own)))).band(band).colour(index)
    })
}

pub fn figure(arguments: &Arguments, rows: &[Row], trend: Option<&(Trend, Vec<usize>)>) -> Figure {
    let (dim, label) = (arguments.kernel.dim_and_radius().0, "features $N$");
    // The axis on which the law is straight, or nearly so.
    let across = || match trend.map(|own| own.0.law) {
        Some(Law::Algebraic) | None => Axis::log(label),
        Some(Law::Stretched(a)) => Axis::power(label, a / dim as f64),
        Some(_) => Axis::power(label, 1.0 / dim as f64),
    };
    let panel = |title: &str, up: &str, labels: &[(usize, &str)]| {
        let all = labels.iter().filter_map(|&(index, label)| series(label, rows, index));
        all.fold(Panel::new(title, across(), Axis::log10(up)), Panel::series)
    };
    let mut errors = panel("Errors", "error", &[(0, "$L^2$"), (1, "$H^1$"), (2, "maximum")]);
    if let Some((Trend { law, fit, .. }, counts)) = trend {
        let at = |count: usize| {
            (count as f64, fit.at(&[1.0, -law.scale(count as f64, dim)]) / std::f64::consts::LN_10)
        };
        errors = errors.series(Series::law(
            format!("{} law", law.name()),
            (counts[0]..=counts[counts.len() - 1]).map(at),
        ));
    }
    let sizes = panel(
        "Coefficients and conditioning",
        "size",
        &[(3, "norm of the coefficients"), (4, "condition number")],
    );
    let kind = if arguments.exact { "Best approximation" } else { "Approximation in doubles" };
    Figure::new(format!("{kind} of {}", verbatim(&format!("{:.60}", arguments.formula))))
        .panel(errors)
        .panel(sizes)
}
