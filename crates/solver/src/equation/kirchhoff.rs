//! Kirchhoff's transform. If the diffusion is s(u) A(x), the *potential* w = ∫ s du has the flux A ∇w.
//!
//! So w is the better unknown: its equation is linear in its derivatives, and its corners are those of a linear problem.
//! u is a power series in w, and would need all products of their singular functions.

use std::sync::{Arc, LazyLock, OnceLock};

use rflab_core::chebyshev;
use rflab_core::quadrature::Rule;
use rflab_formula::{Enclosure, Formula, Interval, Variable};

use crate::sampling::chebyshev_coefficients;

/// On a panel widened this many times, s is analytic and varies by at most that fraction. Its Chebyshev coefficients on
/// the panel then fall like 4.7⁻ⁿ, and so many terms reach rounding.
const WIDENED: f64 = 3.0;
const MOST_VARIATION: f64 = 0.5;
const TERMS: usize = 24;
/// The table ends where s leaves this factor of its value at the anchor: rounding in w would leave u no useful digit.
const MOST_RATIO: f64 = 1e12;
/// It also ends at this |u|, or after so many panels on one side. A kink takes about 200 of them.
const FARTHEST: f64 = 1e60;
const MOST_PANELS: usize = 20_000;
/// Newton's method on one panel starts within a few percent, and so needs four.
const MOST_STEPS: usize = 8;

/// Exact to the degree of the series.
static GAUSS: LazyLock<Rule> = LazyLock::new(|| Rule::gauss(TERMS / 2).on(0.0, 1.0));

/// The map between u and its potential. By default they are the same.
#[derive(Clone, Debug, Default)]
pub struct Kirchhoff(Option<Arc<Table>>);

#[derive(Debug)]
struct Table {
    /// s, and its derivative.
    factor: [Formula; 2],
    /// Ascending.
    panels: Vec<Panel>,
}

/// A range of u. Its first end is the one nearer to the anchor, from which w keeps its relative accuracy.
#[derive(Debug)]
struct Panel {
    u: [f64; 2],
    w: [f64; 2],
    /// The Chebyshev coefficients of s, and of its mean from the first end. Few panels are ever asked for.
    series: OnceLock<Vec<[f64; 2]>>,
}

fn value(factor: &Formula, u: f64) -> f64 {
    factor.with_values([(Variable::U, u)])
}

fn mean(factor: &Formula, from: f64, length: f64) -> f64 {
    GAUSS.integrate(|fraction| value(factor, from + fraction * length))
}

impl Panel {
    /// The next one outwards from an end, at most this long. None if s leaves its range there.
    fn beyond(factor: &Formula, [u, w]: [f64; 2], mut length: f64) -> Option<Self> {
        let enclosed = |middle: f64, half: f64| {
            let side = Interval::from(middle) + Interval::symmetric(half.abs());
            factor.enclose_with(|_| Enclosure::coordinate(0, side))
        };
        let here = value(factor, u);
        if !(1.0 / MOST_RATIO..MOST_RATIO).contains(&here) || u.abs() > FARTHEST {
            return None;
        }
        while u + length != u {
            let (wide, switches) = enclosed(u + length / 2.0, WIDENED * length / 2.0);
            // At a kink or a jump, a panel is so short that w cannot tell.
            let is_negligible = || {
                let own = enclosed(u + length / 2.0, length / 2.0).0.range();
                own.low > 0.0
                    && own.width() * length.abs() <= 4.0 * f64::EPSILON * here * (u.abs() + length.abs())
            };
            if switches.is_empty() && wide.variation() <= MOST_VARIATION * here || is_negligible() {
                let end = u + length;
                let w = [w, w + (end - u) * mean(factor, u, end - u)];
                return w[1].is_finite().then(|| Self { u: [u, end], w, series: OnceLock::new() });
            }
            length /= 2.0;
        }
        None
    }

    /// s, and w less that at the first end, at this fraction of the way from there.
    fn at(&self, factor: &Formula, fraction: f64) -> [f64; 2] {
        let length = self.u[1] - self.u[0];
        let series = self.series.get_or_init(|| {
            let of = |function: &dyn Fn(f64) -> f64| {
                let values: Vec<_> = chebyshev::extrema(TERMS).map(|x| function((x + 1.0) / 2.0)).collect();
                chebyshev_coefficients(&values).take(TERMS)
            };
            let slopes = of(&|own| value(factor, self.u[0] + own * length));
            slopes.zip(of(&|own| mean(factor, self.u[0], own * length))).map(Into::into).collect()
        });
        // Clenshaw's recurrence.
        let (x, mut last, mut before) = (2.0 * fraction - 1.0, [0.0; 2], [0.0; 2]);
        for own in series[1..].iter().rev() {
            (last, before) = ([0, 1].map(|k| (own[k] - before[k]) + 2.0 * x * last[k]), last);
        }
        let [slope, mean] = [0, 1].map(|k| series[0][k] / 2.0 - before[k] + x * last[k]);
        [slope, fraction * length * mean]
    }
}

impl Table {
    /// The panel that holds a value, by the ends that `of` gives. The last one holds those above all.
    fn panel(&self, value: f64, of: impl Fn(&Panel) -> [f64; 2]) -> &Panel {
        let place = self.panels.partition_point(|own| of(own)[0].max(of(own)[1]) < value);
        &self.panels[place.min(self.panels.len() - 1)]
    }

    fn range(&self) -> Interval {
        Interval::new(self.panels[0].u[1], self.panels[self.panels.len() - 1].u[1])
    }
}

impl Kirchhoff {
    /// For s in proportion to a formula in u, with s = 1 and w = u at the anchor. None unless s is positive about it.
    pub fn new(formula: &Formula, anchor: f64) -> Option<Self> {
        let factor = formula / &value(formula, anchor).into();
        let side = |sign: f64| {
            let first = Panel::beyond(&factor, [anchor; 2], sign * anchor.abs().max(1.0));
            let next =
                |own: &Panel| Panel::beyond(&factor, [own.u[1], own.w[1]], 2.0 * (own.u[1] - own.u[0]));
            Some(std::iter::successors(first, next).take(MOST_PANELS).collect::<Vec<_>>())
                .filter(|own| !own.is_empty())
        };
        let panels = side(-1.0)?.into_iter().rev().chain(side(1.0)?).collect();
        Some(Self(Some(Arc::new(Table { factor: [factor.clone(), factor.derivative(Variable::U)], panels }))))
    }

    pub fn is_identity(&self) -> bool {
        self.0.is_none()
    }

    /// s, as a formula in u.
    pub fn factor(&self) -> Formula {
        self.0.as_ref().map_or(1.0.into(), |table| table.factor[0].clone())
    }

    /// s = dw/du, and its derivative.
    pub fn slopes(&self, u: f64) -> [f64; 2] {
        self.0.as_ref().map_or([1.0, 0.0], |table| table.factor.each_ref().map(|own| value(own, u)))
    }

    /// Whether these values of u lie strictly within the table.
    pub fn holds(&self, range: Interval) -> bool {
        self.0.as_ref().is_none_or(|table| table.range().low < range.low && range.high < table.range().high)
    }

    /// The w of a u. It is NaN outside the table.
    pub fn potential(&self, u: f64) -> f64 {
        let Some(table) = &self.0 else { return u };
        let panel = table.panel(u, |own| own.u);
        let fraction = (u - panel.u[0]) / (panel.u[1] - panel.u[0]);
        if table.range().contains(u) {
            panel.w[0] + panel.at(&table.factor[0], fraction)[1]
        } else {
            f64::NAN
        }
    }

    /// The u of a w. Outside the table it is the nearer end, so that Newton's method can measure a step that leaves it.
    pub fn solution(&self, w: f64) -> f64 {
        let Some(table) = &self.0 else { return w };
        let panel = table.panel(w, |own| own.w);
        let (length, rise) = (panel.u[1] - panel.u[0], w - panel.w[0]);
        let mut fraction = rise / (panel.w[1] - panel.w[0]);
        // Where s vanishes, both ends of a panel may have the same w.
        if w.is_finite() && !(0.0..1.0).contains(&fraction) {
            return panel.u[usize::from(rise != 0.0)];
        }
        for _ in 0..MOST_STEPS {
            let [slope, own] = panel.at(&table.factor[0], fraction);
            let step = (rise - own) / (slope * length);
            fraction = (fraction + step).clamp(0.0, 1.0);
            // The next step would be about its square.
            if step * step <= f64::EPSILON * fraction {
                break;
            }
        }
        if fraction == 1.0 { panel.u[1] } else { panel.u[0] + fraction * length }
    }

    /// The largest du/dw for these values of u: what an error of w is multiplied by.
    pub fn gain(&self, range: Interval) -> f64 {
        let Some(table) = &self.0 else { return 1.0 };
        if !self.holds(range) {
            return MOST_RATIO;
        }
        let first = table.panels.partition_point(|own| own.u[0].max(own.u[1]) < range.low);
        let panels = table.panels[first..].iter().map(|own| Interval::new(own.u[0], own.u[1]));
        let least =
            |side: Interval| table.factor[0].enclose_with(|_| Enclosure::coordinate(0, side)).0.range().low;
        1.0 / panels
            .map_while(|own| own.intersection(range))
            .map(least)
            .fold(MOST_RATIO, f64::min)
            .max(1.0 / MOST_RATIO)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(text: &str, anchor: f64) -> Kirchhoff {
        Kirchhoff::new(&Formula::parse(text, &[Variable::U]).unwrap(), anchor).unwrap()
    }

    #[test]
    fn potentials_are_those_of_closed_forms_to_relative_rounding_and_are_inverted() {
        type Integral = fn(f64) -> f64;
        let cases: [(&str, Integral); 5] = [
            ("3 + 3*u^2", |u| u + u.powi(3) / 3.0),
            ("exp(-u)", |u| -(-u).exp_m1()),
            ("1 + abs(u)", |u| u + u * u.abs() / 2.0),
            ("if(u < 1, 1, u^2)", |u| if u < 1.0 { u } else { 1.0 + (u.powi(3) - 1.0) / 3.0 }),
            // A band that no sample would meet.
            ("1 + 1e6*sech(1e7*(u - 0.37))^2", |u| u + 0.1 * ((1e7 * (u - 0.37)).tanh() + 1.0)),
        ];
        for (text, integral) in cases {
            let transform = of(text, 0.0);
            for u in [-4.3, -1e-30, 0.0, 1e-9, 0.36, 0.999, 1.0, 2.5] {
                let (w, slack) = (transform.potential(u), if text.contains("sech") { 1e-9 } else { 2e-14 });
                assert!((w - integral(u)).abs() <= slack * w.abs(), "{text} at {u}: {w}");
                assert!((transform.solution(w) - u).abs() <= 2e-14 * u.abs(), "{text} at {u}");
            }
        }
    }

    #[test]
    fn the_table_ends_where_the_diffusion_vanishes_and_the_gain_is_its_least_value() {
        let transform = of("1 + u/2", 2.0);
        assert!(transform.potential(-2.1).is_nan() && (transform.solution(-5.0) + 2.0).abs() < 1e-10);
        assert!(!transform.holds(transform.solution(-5.0).into()));
        assert!((transform.gain(Interval::new(-1.0, 7.0)) - 4.0).abs() < 1e-12);
        assert!(Kirchhoff::new(&Variable::U.into(), 0.0).is_none());
    }
}
