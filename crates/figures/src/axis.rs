//! Axes: their scales and ranges.
//!
//! A logarithmic axis is a linear axis of exponents, so it is not bound to the range of a double.

use crate::ticks::Ruler;

/// The room left beyond the data at each end, as a fraction of their range.
const MARGIN: f64 = 0.04;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scale {
    Linear,
    Log,
    Exponents,
    Power(f64),
}

/// An axis of a panel. Its range is that of the data, unless [`Axis::range`] sets one. If the
/// measurements along it are all whole numbers, so are its ticks.
#[derive(Clone, Debug)]
pub struct Axis {
    pub(crate) label: String,
    scale: Scale,
    range: Option<(f64, f64)>,
}

impl Axis {
    /// A linear axis.
    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), scale: Scale::Linear, range: None }
    }

    /// A logarithmic axis. A value that is not positive leaves a gap, and a note under the panel.
    pub fn log(label: impl Into<String>) -> Self {
        Self { scale: Scale::Log, ..Self::linear(label) }
    }

    /// A logarithmic axis whose series give log₁₀ of their values: −500 is drawn at 10⁻⁵⁰⁰.
    pub fn log10(label: impl Into<String>) -> Self {
        Self { scale: Scale::Exponents, ..Self::linear(label) }
    }

    /// An axis on which a value lies at value^exponent, with ticks at round values. On it, and a
    /// logarithmic y, exp(−c · x^exponent) is straight. A negative value leaves a gap.
    pub fn power(label: impl Into<String>, exponent: f64) -> Self {
        let scale = if exponent == 1.0 { Scale::Linear } else { Scale::Power(exponent) };
        Self { scale, ..Self::linear(label) }
    }

    /// Shows just this range, given as the series give their values.
    #[must_use]
    pub fn range(self, low: f64, high: f64) -> Self {
        Self { range: Some((low, high)), ..self }
    }

    /// Where a value lies along the axis: −∞ for one that is too small for the scale.
    pub(crate) fn position(&self, value: f64) -> f64 {
        match self.scale {
            Scale::Log if value <= 0.0 => f64::NEG_INFINITY,
            Scale::Log => value.log10(),
            // An exponent must fit in a label.
            Scale::Exponents if value.abs() > 1e9 => value * f64::INFINITY,
            Scale::Linear | Scale::Exponents => value,
            Scale::Power(_) if value < 0.0 => f64::NEG_INFINITY,
            Scale::Power(exponent) => value.powf(exponent),
        }
    }

    pub(crate) fn is_logarithmic(&self) -> bool {
        matches!(self.scale, Scale::Log | Scale::Exponents)
    }

    /// Fits the axis to its values, with at most about `most` labels, whole ones if `counts`.
    pub(crate) fn ruler(&self, values: impl Iterator<Item = f64>, most: usize, counts: bool) -> Ruler {
        let fixed = self.range.and_then(|(low, high)| extent([low, high].map(|end| self.position(end))));
        let (low, high) = fixed.map_or_else(
            || {
                let (low, high) = extent(values.map(|value| self.position(value))).unwrap_or((0.0, 1.0));
                let lone = counts && low == high && self.scale == Scale::Linear;
                let (low, high) =
                    if lone { self.widened(low - 1.0, high + 1.0) } else { self.widened(low, high) };
                let margin = MARGIN * high - MARGIN * low;
                (low - margin, high + margin)
            },
            |(low, high)| self.widened(low, high),
        );
        match self.scale {
            Scale::Linear => Ruler::linear(low, high, most, counts),
            Scale::Log => Ruler::logarithmic(low, high, most, counts),
            Scale::Exponents => Ruler::logarithmic(low, high, most, false),
            Scale::Power(exponent) => Ruler::power(low, high, most, counts, exponent),
        }
    }

    /// Opens a range whose ends differ by rounding alone.
    pub(crate) fn widened(&self, low: f64, high: f64) -> (f64, f64) {
        let size = low.abs().max(high.abs()).max(if self.is_logarithmic() { 1.0 } else { 0.0 });
        if high - low > (1e-12 * size).max(1e-300) {
            return (low.max(-1e307), high.min(1e307));
        }
        let half = if self.is_logarithmic() || size < 1e-290 { 1.0 } else { 0.1 * size };
        (low - half, high + half)
    }
}

/// The least and the greatest of the finite values.
pub fn extent(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(axis: &Axis, values: [f64; 2], counts: bool) -> String {
        let ticks = axis.ruler(values.into_iter(), 7, counts).ticks;
        let labels: Vec<_> = ticks.into_iter().map(|(_, label)| label).collect();
        labels.join(" ").replace(['$', '{', '}'], "").replace('-', "−")
    }

    fn labels(axis: &Axis, values: [f64; 2]) -> String {
        ticks(axis, values, false)
    }

    #[test]
    fn counts_have_whole_ticks() {
        assert_eq!(ticks(&Axis::linear(""), [1.0, 3.0], true), "1 2 3");
        assert_eq!(ticks(&Axis::log(""), [2.0, 4.0], true), "2 3 4");
        assert_eq!(ticks(&Axis::power("", 0.5), [1.0, 4.0], true), "1 2 3 4");
    }

    #[test]
    fn a_power_axis_has_round_values_at_their_powers() {
        let ticks = Axis::power("", 1.0 / 3.0).ruler([8.0, 4000.0].into_iter(), 7, true).ticks;
        assert!(ticks.len() >= 5, "{ticks:?}");
        for (at, label) in ticks {
            let digits = label.trim_matches('$');
            assert!((digits.parse::<f64>().unwrap().cbrt() - at).abs() < 1e-12);
            assert!(digits.trim_end_matches('0').len() <= 2, "{label}");
        }
    }

    #[test]
    fn logarithmic_labels_are_whole_powers_over_the_whole_axis() {
        assert_eq!(labels(&Axis::log(""), [1e-15, 10.0]), "10^−15 10^−10 10^−5 10^0");
        assert_eq!(labels(&Axis::log(""), [1e-80, 1.0]), "10^−80 10^−60 10^−40 10^−20 10^0");
        assert_eq!(labels(&Axis::log10(""), [-500.0, -90.0]), "10^−500 10^−400 10^−300 10^−200 10^−100");
    }

    #[test]
    fn a_short_logarithmic_axis_is_labelled_between_the_powers() {
        assert_eq!(labels(&Axis::log(""), [8.0, 128.0]), "10 20 50 100");
        assert_eq!(labels(&Axis::log(""), [0.3, 0.5]), "0.30 0.35 0.40 0.45 0.50");
    }

    #[test]
    fn linear_labels_have_no_rounding_error() {
        assert_eq!(labels(&Axis::linear(""), [-0.3, 0.3]), "−0.3 −0.2 −0.1 0.0 0.1 0.2 0.3");
        assert_eq!(
            labels(&Axis::linear(""), [0.0, 3e-20]),
            "0 0.5×10^−20 1.0×10^−20 1.5×10^−20 2.0×10^−20 2.5×10^−20 3.0×10^−20"
        );
        assert_eq!(labels(&Axis::linear(""), [2001.0, 2004.5]), "2001 2002 2003 2004");
    }

    #[test]
    fn every_range_gets_ticks_inside_it() {
        for low in [-1e300, -7.3, 0.0, 1e-310, 1e-30, 0.999, 1.7e9] {
            for width in [0.0, 1e-13, 1e-5, 0.37, 1.0, 9.99, 4e5, 1e300] {
                let power = (low >= 1e-30).then(|| Axis::power("", 0.5));
                for axis in [Axis::linear(""), Axis::log("")].into_iter().chain(power) {
                    let Ruler { low, high, ticks, .. } = axis.ruler([low, low + width].into_iter(), 6, false);
                    let slack = 1e-3 * (high - low);
                    assert!((2..=10).contains(&ticks.len()), "{low} to {high}: {ticks:?}");
                    assert!(
                        ticks.iter().all(|(at, _)| (low - slack..=high + slack).contains(at)),
                        "{ticks:?}"
                    );
                }
            }
        }
    }
}
