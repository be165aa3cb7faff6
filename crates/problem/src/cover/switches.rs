//! The switches that cut a box: those along planes of the axes are located, and the others sampled.

use rflab_formula::{Axes, Formula, Switch};

use super::samples::{Function, Samples, moved};
use crate::Field;
use crate::geometry::{Bounds, Point, along, difference};

/// The most that a switching function may vary near a box, over its range in it. With more, its surface could have a
/// finger that is much narrower than the box. With less, ordinary curves need many boxes.
const MAX_VARIATION: f64 = 1e3;
/// Enough halvings to bring any box down to the rounding of its coordinates.
const HALVINGS: usize = 100;

/// The only axis of a set.
pub(super) fn only(axes: Axes) -> Option<usize> {
    let mut members = (0..3).filter(|&axis| axes[axis]);
    members.next().filter(|_| members.next().is_none())
}

/// Whether the switch is monotone along an axis, so that its surface has no island in the box.
pub(super) fn is_simple(Switch { function, .. }: &Switch) -> bool {
    (0..3).any(|axis| function.is_monotone(axis))
        && function.variation() <= MAX_VARIATION * function.range().width()
}

/// A switching function on the chart.
pub(super) struct Switching<'a> {
    field: Field,
    owner: Function<'a>,
}

impl<'a> Switching<'a> {
    pub fn new(owner: Function<'a>, formula: &Formula, switch: &Switch) -> Self {
        Self { field: formula.switching_function(switch).into(), owner }
    }

    fn is_positive(&self, s: Point) -> bool {
        let (x, normal) = self.owner.chart.at(s);
        self.field.on_boundary(x, normal) > 0.0
    }

    /// The sign at a point, where an exact zero is a sign of its own. `None` if rounding leaves it in doubt.
    fn certain_sign(&self, s: Point) -> Option<i8> {
        let [x, normal] = self.owner.chart.enclose(&Bounds { min: s, max: s });
        let range = self.field.enclose(x, normal)?.0.range();
        let sign = |value: f64| i8::from(value > 0.0) - i8::from(value < 0.0);
        (sign(range.low) == sign(range.high)).then(|| sign(range.low))
    }

    /// Two close points on the segment between these two, of which `is_first` holds for only the first.
    fn bisect(&self, [mut first, mut second]: [Point; 2], is_first: impl Fn(Point) -> bool) -> [Point; 2] {
        for _ in 0..HALVINGS {
            let (gap, least) = (
                difference(second, first),
                self.owner.chart.rounding_in(&Bounds::around([first, second])) / 4.0,
            );
            if gap.iter().all(|step| step.abs() <= least) {
                break;
            }
            let middle = along(first, 0.5, gap);
            *(if is_first(middle) { &mut first } else { &mut second }) = middle;
        }
        [first, second]
    }

    /// For a function that is monotone along the only axis on which it depends: levels that hold a change
    /// of its sign within the box, with all the doubt of rounding. `None` if there is no change.
    pub fn bracket(&self, cell: &Bounds, axis: usize) -> Option<[f64; 2]> {
        let ends = [cell.min[axis], cell.max[axis]].map(|level| moved(cell.center(), axis, level));
        let signs = ends.map(|s| self.certain_sign(s));
        if signs[0] == signs[1] {
            return signs[0].is_none().then(|| ends.map(|s| s[axis]));
        }
        // The last level that surely has the sign of one end, as seen from that end.
        let last_from = |end: usize| match signs[end] {
            None => ends[end][axis],
            sign => self.bisect([ends[end], ends[1 - end]], |s| self.certain_sign(s) == sign)[0][axis],
        };
        let [low, high] = [last_from(0), last_from(1)];
        Some([low.min(high), low.max(high)])
    }

    /// The jump of the field where the surface passes between two samples, with that place.
    fn jump_between(&self, ends: [Point; 2]) -> (f64, Point) {
        let side = self.is_positive(ends[0]);
        let [first, second] = self.bisect(ends, |s| self.is_positive(s) == side);
        // Some switches have a third value on the surface itself.
        let step = difference(second, first);
        (
            (self.owner.value(along(first, -2.0, step)) - self.owner.value(along(second, 2.0, step))).abs(),
            first,
        )
    }
}

/// If the samples in the domain show every combination of the switches' signs, so that no thin part
/// lies between their surfaces: the largest jump across them, with its place.
pub(super) fn sampled_jump(switches: &[Switching], samples: &Samples) -> Option<(f64, Point)> {
    let mut witnesses = vec![None; 1 << switches.len()];
    for &(s, _) in samples.values.iter().filter(|(_, value)| value.is_some()) {
        let signs: usize =
            switches.iter().enumerate().map(|(bit, own)| usize::from(own.is_positive(s)) << bit).sum();
        witnesses[signs] = Some(s);
    }
    let witnesses = witnesses.into_iter().collect::<Option<Vec<_>>>()?;
    let across = |signs: usize, bit: usize| {
        switches[bit].jump_between([witnesses[signs], witnesses[signs ^ (1 << bit)]])
    };
    let pairs = (0..witnesses.len()).flat_map(|signs| (0..switches.len()).map(move |bit| (signs, bit)));
    let jumps = pairs.filter(|(signs, bit)| signs >> bit & 1 == 0).map(|(signs, bit)| across(signs, bit));
    jumps.max_by(|a, b| a.0.total_cmp(&b.0))
}
