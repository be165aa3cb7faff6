//! The steps in time of one run.

use rflab_formula::Interval;

use super::timeline::{SHORTEST, Timeline, spread};

/// The first steps over a time as long as that since the start, or since the last break of the data. Rough data give an
/// error like the fourth power of that fraction. With more, the patches are found at a higher cost.
const FIRST_STEPS: f64 = 8.0;
/// Data are taken this fraction of the time away from a break, so that they are those of the step's own side.
const OFF_BREAK: f64 = 1e-13;
/// A break this near to an output time, as a fraction of the time, is at it.
const SAME_TIME: f64 = 1e-11;
/// The fewest steps across a feature of the data. With one, the first run has no digit of a faint pulse, and its error may
/// by chance be that of the second.
const PER_WINDOW: f64 = 2.0;
/// The runs are compared within features too, from this many steps after a break. Sooner, a rough start would decide the
/// steps.
const SETTLED: f64 = 2.5;
/// A step this many of its lengths from a feature lies in its tail.
const TAIL: f64 = 4.0;
/// The most such times. Each keeps a state.
const MOST_IN_FEATURES: usize = 256;
/// Between two output times or breaks, up to this many steps are all equal, so that one factorisation serves.
const MOST_EQUAL: f64 = 64.0;

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub start: f64,
    pub end: f64,
    /// The times between the breaks of the data before and after it.
    smooth: Interval,
    /// The time of that earlier break.
    pub since: f64,
    /// The length of the span between output times or breaks in which it lies.
    pub span: f64,
}

impl Step {
    pub fn length(&self) -> f64 {
        self.end - self.start
    }

    /// The time at which the data are taken, for this fraction of it.
    pub fn time(&self, fraction: f64) -> f64 {
        (self.start + fraction * self.length()).max(self.smooth.low).min(self.smooth.high)
    }

    /// Whether the state that it starts from may disagree with the data.
    pub fn is_first(&self) -> bool {
        self.start == self.since
    }

    /// Its equal parts.
    pub fn divided(self, count: usize) -> impl DoubleEndedIterator<Item = Self> {
        let at = move |k: usize| {
            if k == count { self.end } else { self.start + self.length() * (k as f64 / count as f64) }
        };
        (0..count).map(move |k| Self { start: at(k), end: at(k + 1), ..self })
    }

    /// The time between it and a window.
    fn gap(&self, window: Interval) -> f64 {
        (window.low - self.end).max(self.start - window.high).max(0.0)
    }

    /// Halves it until it is short enough for each window. Beside one, the tail of its feature varies on the distance.
    fn push_within(self, windows: &[Interval], shortest: f64, steps: &mut Vec<Self>) {
        let meets = |own: &Interval| own.width() + self.gap(*own) < PER_WINDOW * self.length();
        let windows: Vec<_> = windows.iter().copied().filter(meets).collect();
        if windows.is_empty() || self.length() < shortest {
            return steps.push(self);
        }
        self.divided(2).for_each(|half| half.push_within(&windows, shortest, steps));
    }
}

/// Each step in equal parts.
pub fn divided(steps: &[Step], count: usize) -> Vec<Step> {
    steps.iter().flat_map(|step| step.divided(count)).collect()
}

/// The steps of the first run. They end at each break, and at each of these times, which ascend and are positive.
pub fn first(timeline: &Timeline, times: &[f64]) -> Vec<Step> {
    let (end, mut steps, mut start) = (times[times.len() - 1], Vec::new(), 0.0);
    let breaks: Vec<_> =
        [0.0.into()].into_iter().chain(timeline.breaks.iter().copied()).chain([end.into()]).collect();
    for pair in breaks.windows(2) {
        let [before, after]: [Interval; 2] = [pair[0], pair[1]];
        let last =
            times.iter().copied().rfind(|own| (own - after.low).abs() < SAME_TIME * end).unwrap_or(after.low);
        let (smooth, since) =
            (Interval::new(before.high + OFF_BREAK * end, after.low - OFF_BREAK * end), start);
        let marks = times.iter().copied().filter(|&own| since < own && own < last).chain([last]);
        for mark in marks.filter(|&own| own > since) {
            let whole = Step { start, end: mark, smooth, since, span: mark - start };
            let met = timeline.windows.iter().filter(|own| own.low < mark && own.high > start);
            let near = timeline.windows.iter().filter(|own| own.low < last && own.high > since);
            let near: Vec<_> = near.copied().collect();
            let by_windows = met.map(|own| PER_WINDOW * whole.length() / own.width()).fold(0.0, f64::max);
            let by_age = FIRST_STEPS * whole.length() / (mark - since);
            let count = by_age
                .max(if by_windows <= MOST_EQUAL { by_windows } else { 0.0 })
                .log2()
                .ceil()
                .max(0.0)
                .exp2();
            whole
                .divided(count as usize)
                .for_each(|step| step.push_within(&near, SHORTEST * end, &mut steps));
            start = mark;
        }
    }
    steps
}

/// The ends of those steps that lie in a feature of the data or in its tail, and not just after a break, where any run is far off.
pub fn in_features(timeline: &Timeline, steps: &[Step]) -> Vec<f64> {
    let is_in_feature = |step: &&Step| {
        step.start - step.since >= SETTLED * step.length()
            && timeline.windows.iter().any(|own| step.gap(*own) < TAIL * step.length())
    };
    spread(steps.iter().filter(is_in_feature).map(|step| step.end).collect(), MOST_IN_FEATURES).collect()
}
