//! Axes: their scales, ranges and ticks.
//!
//! A logarithmic axis is a linear axis of exponents, so it is not bound to the range of a double.

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scale {
    Linear,
    Log,
    Exponents,
}

/// An axis of a panel. Its range is that of the data, unless [`Axis::range`] sets one.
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

    /// Shows just this range, given as the series give their values.
    #[must_use]
    pub fn range(self, low: f64, high: f64) -> Self {
        Self { range: Some((low, high)), ..self }
    }

    /// Where a value lies along the axis: −∞ for one that is too small for a logarithm.
    pub(crate) fn position(&self, value: f64) -> f64 {
        match self.scale {
            Scale::Log if value <= 0.0 => f64::NEG_INFINITY,
            Scale::Log => value.log10(),
            // An exponent must fit in a label.
            Scale::Exponents if value.abs() > 1e9 => value * f64::INFINITY,
            Scale::Linear | Scale::Exponents => value,
        }
    }

    pub(crate) fn is_logarithmic(&self) -> bool {
        self.scale != Scale::Linear
    }

    /// Fits the axis to its values, with at most about `most` labels.
    pub(crate) fn ruler(&self, values: impl Iterator<Item = f64>, most: usize) -> Ruler {
        let fixed = self.range.and_then(|(low, high)| extent([low, high].map(|end| self.position(end))));
        let (low, high) = fixed.map_or_else(
            || {
                let (low, high) = extent(values.map(|value| self.position(value))).unwrap_or((0.0, 1.0));
                let (low, high) = self.widened(low, high);
                let margin = 0.04 * high - 0.04 * low;
                (low - margin, high + margin)
            },
            |(low, high)| self.widened(low, high),
        );
        if self.is_logarithmic() {
            Ruler::logarithmic(low, high, most)
        } else {
            Ruler::linear(low, high, most)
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

/// A tick's label: `base`, then a raised `exponent`, which may be empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub base: String,
    pub exponent: String,
}

impl Label {
    fn new(base: &str, exponent: &str) -> Self {
        Self { base: base.replace('-', "−"), exponent: exponent.replace('-', "−") }
    }

    /// mantissa · 10^exponent, as a decimal if that is short.
    fn scaled(mantissa: f64, decimals: i32, exponent: i32) -> Self {
        let digits = |value: f64, decimals: i32| format!("{value:.*}", decimals.max(0) as usize);
        if (-3..5).contains(&exponent) {
            Self::new(&digits(mantissa * 10_f64.powi(exponent), decimals - exponent), "")
        } else if mantissa == 0.0 {
            Self::new("0", "")
        } else {
            Self::new(&format!("{}×10", digits(mantissa, decimals)), &exponent.to_string())
        }
    }
}

/// An axis fitted to its data.
#[derive(Debug)]
pub struct Ruler {
    pub low: f64,
    pub high: f64,
    pub ticks: Vec<(f64, Label)>,
    pub minor_ticks: Vec<f64>,
}

impl Ruler {
    pub fn linear(low: f64, high: f64, most: usize) -> Self {
        let ticks = round_values(low, high, most, 0);
        Self { low, high, ticks, minor_ticks: Vec::new() }
    }

    fn logarithmic(low: f64, high: f64, most: usize) -> Self {
        let multiples = |of: &[f64]| -> Vec<(f64, f64, i32)> {
            let decades = low.floor() as i32..=high.floor() as i32;
            let all = decades
                .flat_map(|decade| of.iter().map(move |m| (f64::from(decade) + m.log10(), *m, decade)));
            all.filter(|(at, ..)| (low..=high).contains(at)).collect()
        };
        let power = |at: f64| (at, Label::new("10", &format!("{:.0}", at + 0.0)));
        let powers = high.floor() - low.ceil() + 1.0;
        if powers > most as f64 {
            let ticks =
                round_values(low, high, most, 0).into_iter().map(|(at, _)| power(at.round())).collect();
            return Self { low, high, ticks, minor_ticks: Vec::new() };
        }
        let steps = multiples(&[1.0, 2.0, 5.0]);
        let ticks = if powers >= 3.0 || high - low > 2.4 {
            multiples(&[1.0]).into_iter().map(|(at, ..)| power(at)).collect()
        } else if steps.len() >= 3 {
            steps.into_iter().map(|(at, multiple, decade)| (at, Label::scaled(multiple, 0, decade))).collect()
        } else {
            let decade = low.floor();
            let values =
                round_values(10_f64.powf(low - decade), 10_f64.powf(high - decade), most, decade as i32);
            values.into_iter().map(|(value, label)| (decade + value.log10(), label)).collect()
        };
        let minor_ticks =
            multiples(&[2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]).iter().map(|tick| tick.0).collect();
        Self { low, high, ticks, minor_ticks }
    }

    /// How far along the axis a position lies: 0 at the low end, 1 at the high end.
    pub fn fraction(&self, position: f64) -> f64 {
        (position - self.low) / (self.high - self.low)
    }
}

/// Evenly spaced round values in a range, each labelled as itself times 10^shift.
fn round_values(low: f64, high: f64, most: usize, shift: i32) -> Vec<(f64, Label)> {
    // The ticks are found on a copy of the range that is moved near 0 and scaled to a width of 10
    // to 100, where they are whole numbers.
    let last_digit = (high - low).log10().floor() as i32 - 1;
    let unit = 10_f64.powi(last_digit);
    let origin = (low / unit / 100.0).floor() * 100.0;
    let near = RangedCoordf64::from(low / unit - origin..high / unit - origin).key_points(most.clamp(3, 10));
    let counts: Vec<f64> = near.iter().map(|tick| origin + tick.round() + 0.0).collect();
    let zeros =
        (0..3).rfind(|&zeros| counts.iter().all(|count| count % 10_f64.powi(zeros) == 0.0)).unwrap_or(0);
    let leading = counts.iter().fold(1.0, |largest, count| count.abs().max(largest)).log10().floor() as i32;
    let label = |count: f64| {
        Label::scaled(count / 10_f64.powi(leading), leading - zeros, leading + last_digit + shift)
    };
    counts.into_iter().map(|count| (count * unit, label(count))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis, values: [f64; 2]) -> String {
        let ticks = axis.ruler(values.into_iter(), 7).ticks;
        let text =
            |Label { base, exponent }: &Label| format!("{base}^{exponent}").trim_end_matches('^').to_owned();
        ticks.iter().map(|(_, label)| text(label)).collect::<Vec<_>>().join(" ")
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
                for axis in [Axis::linear(""), Axis::log("")] {
                    let Ruler { low, high, ticks, .. } = axis.ruler([low, low + width].into_iter(), 6);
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
