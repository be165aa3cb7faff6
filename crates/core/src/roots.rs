//! Where a function of one variable changes its sign.

/// Both iterations converge faster than linearly, and halve their bracket where a step would leave it.
const MOST_STEPS: usize = 200;

/// Halves a bracket so many times, or until no double lies inside. `is_before` holds at its first end,
/// and not at its second; the ends may come in either order.
pub fn bisect(
    [mut before, mut after]: [f64; 2],
    halvings: usize,
    mut is_before: impl FnMut(f64) -> bool,
) -> [f64; 2] {
    for _ in 0..halvings {
        let middle = (before + after) / 2.0;
        if middle == before || middle == after {
            break;
        }
        *(if is_before(middle) { &mut before } else { &mut after }) = middle;
    }
    [before, after]
}

/// The zero of a function that rises through it, by Newton's method held in a bracket within [−1, 1].
pub fn newton([mut low, mut high]: [f64; 2], value_and_slope: impl Fn(f64) -> (f64, f64)) -> f64 {
    let mut x = (low + high) / 2.0;
    for _ in 0..MOST_STEPS {
        let (value, slope) = value_and_slope(x);
        *(if value > 0.0 { &mut high } else { &mut low }) = x;
        let newton = x - value / slope;
        let next = if (low..=high).contains(&newton) { newton } else { (low + high) / 2.0 };
        if (next - x).abs() <= f64::EPSILON {
            return next;
        }
        x = next;
    }
    x
}

/// The least x at which a falling function is at most zero, for one that is dear to evaluate.
///
/// Steps that double from `start` find a bracket, and the Illinois form of regula falsi closes it.
pub fn regula_falsi(start: f64, falling: impl Fn(f64) -> f64) -> f64 {
    /// A function that has kept its sign this far has no zero.
    const LONGEST_STEP: f64 = 1e12;
    let point = |x: f64| (x, falling(x));
    let mut old = point(start);
    let mut step = 1.0_f64.copysign(old.1);
    let mut new = point(old.0 + step);
    while (old.1 > 0.0) == (new.1 > 0.0) && step.abs() < LONGEST_STEP {
        step *= 2.0;
        (old, new) = (new, point(new.0 + step));
    }
    for _ in 0..MOST_STEPS {
        if new.1 == 0.0 || (new.0 - old.0).abs() <= 2.0 * f64::EPSILON * new.0.abs().max(1.0) {
            break;
        }
        let fraction = Some(new.1 / (new.1 - old.1)).filter(|fraction| *fraction > 0.0 && *fraction < 1.0);
        let next = point(new.0 + fraction.unwrap_or(0.5) * (old.0 - new.0));
        old = if (next.1 > 0.0) == (new.1 > 0.0) { (old.0, old.1 / 2.0) } else { new };
        new = next;
    }
    if new.1 <= 0.0 { new.0 } else { old.0 }
}
