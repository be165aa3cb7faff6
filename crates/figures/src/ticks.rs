//! Ticks at round values, and their labels.

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;

/// An axis fitted to its data. All numbers are positions: on a logarithmic axis, exponents.
#[derive(Clone, Debug)]
pub struct Ruler {
    pub low: f64,
    pub high: f64,
    pub ticks: Vec<(f64, String)>,
    pub minor_ticks: Vec<f64>,
}

impl Ruler {
    pub fn linear(low: f64, high: f64, most: usize, counts: bool) -> Self {
        Self { low, high, ticks: round_values(low, high, most, 0, counts), minor_ticks: Vec::new() }
    }

    pub fn logarithmic(low: f64, high: f64, most: usize, counts: bool) -> Self {
        let multiples = |of: &[f64]| -> Vec<(f64, f64, i32)> {
            let decades = low.floor() as i32..=high.floor() as i32;
            let all = decades
                .flat_map(|decade| of.iter().map(move |m| (f64::from(decade) + m.log10(), *m, decade)));
            all.filter(|(at, ..)| (low..=high).contains(at)).collect()
        };
        let power = |at: f64| (at, format!("$10^{{{:.0}}}$", at + 0.0));
        let powers = high.floor() - low.ceil() + 1.0;
        if powers > most as f64 {
            let ticks =
                round_values(low, high, most, 0, true).into_iter().map(|(at, _)| power(at.round())).collect();
            return Self { low, high, ticks, minor_ticks: Vec::new() };
        }
        let mut steps = multiples(&[1.0, 2.0, 5.0]);
        steps.retain(|(.., decade)| !counts || *decade >= 0);
        let ticks = if powers >= 3.0 || high - low > 2.4 {
            multiples(&[1.0]).into_iter().map(|(at, ..)| power(at)).collect()
        } else if steps.len() >= 3 {
            steps.into_iter().map(|(at, multiple, decade)| (at, label(multiple, 0, decade))).collect()
        } else {
            let decade = low.floor();
            let (from, to) = (10_f64.powf(low - decade), 10_f64.powf(high - decade));
            let values = round_values(from, to, most, decade as i32, counts);
            values.into_iter().map(|(value, label)| (decade + value.log10(), label)).collect()
        };
        let minor_ticks =
            multiples(&[2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]).iter().map(|tick| tick.0).collect();
        Self { low, high, ticks, minor_ticks }
    }

    /// Cuts the axis into equal parts, and takes the roundest value from the middle of each.
    pub fn power(low: f64, high: f64, most: usize, counts: bool, exponent: f64) -> Self {
        /// The part of each cell in which no tick lies, so that labels stay apart.
        const GAP: f64 = 0.4;
        let step = (high - low) / (most as f64 - GAP);
        let tick = |cell: usize| {
            let ends = [0.0, 1.0 - GAP].map(|end| low + step * (cell as f64 + end));
            let [a, b] = ends.map(|at| at.max(0.0).powf(exponent.recip()));
            let (value, label) = roundest(a.min(b), a.max(b)).filter(|_| ends[1] >= 0.0)?;
            Some((value.powf(exponent), label))
        };
        let (first, last) = (low.max(0.0).powf(exponent.recip()), high.powf(exponent.recip()));
        let few = counts && (0.0..=most as f64).contains(&(last - first)) && last.floor() > first.ceil();
        let ticks = if few {
            let values = round_values(first, last, most + 1, 0, true);
            values.into_iter().map(|(value, label)| (value.powf(exponent), label)).collect()
        } else {
            (0..most)
                .filter_map(tick)
                .filter(|(_, label)| !(counts && label.contains('.') && !label.contains('×')))
                .collect()
        };
        Self { low, high, ticks, minor_ticks: Vec::new() }
    }

    /// The positions of all ticks, labelled or not.
    pub fn marks(&self) -> impl Iterator<Item = f64> {
        self.ticks.iter().map(|tick| tick.0).chain(self.minor_ticks.iter().copied())
    }

    /// How far along the axis a position lies: 0 at the low end, 1 at the high end.
    pub fn fraction(&self, position: f64) -> f64 {
        (position - self.low) / (self.high - self.low)
    }
}

/// mantissa · 10^exponent, as a decimal if that is short.
fn label(mantissa: f64, decimals: i32, exponent: i32) -> String {
    let digits = |value: f64, decimals: i32| format!("{value:.*}", decimals.max(0) as usize);
    if (-3..5).contains(&exponent) {
        format!("${}$", digits(mantissa * 10_f64.powi(exponent), decimals - exponent))
    } else if mantissa == 0.0 {
        "$0$".to_owned()
    } else {
        format!("${}{{×}}10^{{{exponent}}}$", digits(mantissa, decimals))
    }
}

/// The number of fewest digits in a range of numbers that are not negative, with its label.
fn roundest(low: f64, high: f64) -> Option<(f64, String)> {
    if low == 0.0 {
        return Some((0.0, label(0.0, 0, 0)));
    }
    let decade = high.is_normal().then(|| high.log10().floor() as i32)?;
    let mut steps = (0..16).flat_map(|decimals| [(10.0, decimals), (5.0, decimals), (2.0, decimals)]);
    steps.find_map(|(step, decimals)| {
        let unit = 10_f64.powi(decade - decimals);
        let count = (low / unit / step).ceil() * step;
        let (count, decimals, unit) =
            if step == 10.0 { (count / 10.0, decimals - 1, 10.0 * unit) } else { (count, decimals, unit) };
        let leading = count.log10().floor() as i32;
        (count * unit <= high).then(|| {
            (count * unit, label(count / 10_f64.powi(leading), leading, leading + decade - decimals))
        })
    })
}

/// Evenly spaced round values in a range, each labelled as itself times 10^shift. With `counts` the
/// labels are whole, if the range has two such.
fn round_values(low: f64, high: f64, most: usize, shift: i32, counts: bool) -> Vec<(f64, String)> {
    // The ticks are found on a copy of the range that is moved near 0 and scaled to a width of 10
    // to 100, where they are whole numbers.
    let last_digit = (high - low).log10().floor() as i32 - 1;
    let unit = 10_f64.powi(last_digit);
    let origin = (low / unit / 100.0).floor() * 100.0;
    let near = RangedCoordf64::from(low / unit - origin..high / unit - origin).key_points(most.clamp(3, 10));
    let mut ticks: Vec<f64> = near.iter().map(|tick| origin + tick.round() + 0.0).collect();
    let one = 10_f64.powi((-last_digit - shift).max(0));
    if counts && ticks.iter().filter(|tick| *tick % one == 0.0).count() >= 2 {
        ticks.retain(|tick| tick % one == 0.0);
    }
    let zeros = (0..3).rfind(|&zeros| ticks.iter().all(|tick| tick % 10_f64.powi(zeros) == 0.0)).unwrap_or(0);
    let leading = ticks.iter().fold(1.0, |largest, tick| tick.abs().max(largest)).log10().floor() as i32;
    let label = |tick: f64| label(tick / 10_f64.powi(leading), leading - zeros, leading + last_digit + shift);
    ticks.into_iter().map(|tick| (tick * unit, label(tick))).collect()
}
