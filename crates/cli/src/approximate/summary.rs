//! What `approximate` says and draws beside its table.

use itertools::Itertools;
use rflab_approximation::{Approximation, Source, Trend, Undecided};
use rflab_core::Wide;
use rflab_core::statistics::{largest, mean, smallest};
use rflab_features::{Form, Law};
use rflab_figures::{Axis, Figure, Panel, Series, verbatim};
use rflab_lab::process::say;

use super::{Arguments, HEADER, Row};

/// A cut tail of the measure is mentioned from this mass on.
const NOTABLE_TAIL: f64 = 1e-3;
/// A count serves the law if doubles keep this share of the features that it adds. Beyond, the span has all
/// but stopped growing.
const LEAST_KEPT: f64 = 0.4;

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
        if let Some(size) = source.saturated_dimension()
            && !std::mem::replace(&mut self.is_saturated, true)
        {
            say(format_args!(
                "from N = {count} the leverage is that of an effective dimension of about {size:.0}, as no more \
                 eigenvalues are resolved"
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

/// A law, and each count that it was fitted on, with the part of it that doubles keep.
pub struct Named {
    trend: Trend,
    counts: Vec<(usize, f64)>,
}

/// The law of the errors in L², on the first counts: as long as more features give a larger span.
pub fn say_law(rows: &[Row], dim: usize, is_exact: bool) -> Option<Named> {
    let seeds = by_count(rows).map(<[Row]>::len).max()?;
    let mut counts: Vec<(usize, f64)> = Vec::new();
    for rows in by_count(rows) {
        let shares = rows.iter().map(|row| row.found.rank as f64 / row.found.distinct as f64).collect_vec();
        let (count, before) = (rows[0].count, counts.last().copied().unwrap_or_default());
        let kept = count as f64 * mean(&shares);
        if rows.len() < seeds
            || !rows.iter().all(|row| row.found.is_resolved())
            || kept - before.1 < LEAST_KEPT * (count - before.0) as f64
        {
            let advice = if is_exact { "" } else { "; --exact goes further" };
            say(format_args!(
                "the law leaves out N = {count} and above, where rounding or a limit sets the error{advice}"
            ));
            break;
        }
        counts.push((count, kept));
    }
    let errors = |seed: usize| {
        by_count(rows).take(counts.len()).map(|rows| rows[seed].found.error_l2.value.ln()).collect()
    };
    let kept = counts.iter().map(|count| count.1).collect_vec();
    let trend = Trend::new(&kept, &(0..seeds).map(errors).collect_vec(), dim)
        .inspect_err(|reason| {
            let is_wide = matches!(reason, Undecided::Exponent { open, .. } if open.len() > 1);
            let advice = if is_wide { "; more seeds or larger counts may tell" } else { "" };
            say(format_args!("law: this range cannot tell: {reason}{advice}"));
        })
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
        counts[0].0,
        counts[counts.len() - 1].0,
        trend.exponent.low,
        trend.exponent.high
    ));
    if counts.iter().any(|&(count, kept)| kept < count as f64) {
        say("in that law, N counts only the share of the features that doubles keep");
    }
    Some(Named { trend, counts })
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

pub fn figure(arguments: &Arguments, rows: &[Row], named: Option<&Named>) -> Figure {
    let (dim, label) = (arguments.kernel.dim_and_radius().0, "features $N$");
    // The axis on which the law is straight, or nearly so.
    let across = || match named.map(|own| own.trend.law) {
        Some(Law::Algebraic) | None => Axis::log(label),
        Some(Law::Stretched(a)) => Axis::power(label, a / dim as f64),
        Some(_) => Axis::power(label, 1.0 / dim as f64),
    };
    let panel = |title: &str, up: &str, labels: &[(usize, &str)]| {
        let all = labels.iter().filter_map(|&(index, label)| series(label, rows, index));
        all.fold(Panel::new(title, across(), Axis::log10(up)), Panel::series)
    };
    let mut errors = panel("Errors", "error", &[(0, "$L^2$"), (1, "$H^1$"), (2, "maximum")]);
    if let Some(Named { trend: Trend { law, fit, .. }, counts }) = named {
        let at = |(count, kept): (f64, f64)| {
            (count, fit.at(&[1.0, -law.scale(kept, dim)]) / std::f64::consts::LN_10)
        };
        let between = |pair: &[(usize, f64)]| {
            let [(first, low), (last, high)] = [pair[0], pair[1]];
            let slope = (high - low) / (last - first) as f64;
            (first..=last).map(move |count| (count as f64, low + slope * (count - first) as f64))
        };
        errors = errors
            .series(Series::law(format!("{} law", law.name()), counts.windows(2).flat_map(between).map(at)));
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
