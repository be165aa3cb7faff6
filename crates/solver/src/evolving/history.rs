//! The solution of an evolving problem, at some times.

use rflab_formula::{Formula, Variable};
use rflab_problem::Field;
use rflab_problem::geometry::{Domain, Point};

use super::timeline::spread;
use crate::approximation::Outside;
use crate::boundary_value::Solution;
use crate::outcome::Accuracy;
use crate::quantity::Measured;

/// The most times at which a known solution is compared, beside the last. Each takes a cover of it.
const MOST_COMPARED: usize = 8;

/// u at one time.
#[derive(Clone, Debug)]
pub struct Snapshot {
    /// The time.
    pub time: f64,
    pub(super) state: State,
}

#[derive(Clone, Debug)]
pub(super) enum State {
    /// At the start, and with NaN for the formula at a time that was not reached.
    Given(Formula),
    Computed(Solution),
}

impl Snapshot {
    /// u at points of the closed domain. It is NaN at a time that the solver did not reach.
    pub fn evaluate(&self, points: &[Point]) -> Result<Vec<f64>, Outside> {
        match &self.state {
            State::Given(u) => Ok(points.iter().map(|&x| u.at(x)).collect()),
            State::Computed(solution) => solution.evaluate(points),
        }
    }

    /// Likewise ∇u, as [`Solution::gradient`] gives it.
    pub fn gradient(&self, points: &[Point]) -> Result<Vec<Point>, Outside> {
        match &self.state {
            State::Given(u) => {
                let slopes = Variable::COORDINATES.map(|axis| u.derivative(axis));
                Ok(points.iter().map(|&x| slopes.each_ref().map(|own| own.at(x) + 0.0 * u.at(x))).collect())
            }
            State::Computed(solution) => solution.gradient(points),
        }
    }

    /// Whether the solver came as far as this time.
    pub fn is_reached(&self) -> bool {
        self.time == 0.0 || matches!(self.state, State::Computed(_))
    }

    /// As [`Solution::centres`].
    pub fn centres(&self) -> Vec<Point> {
        if let State::Computed(solution) = &self.state { solution.centres() } else { Vec::new() }
    }
}

/// What [`evolve`](super::evolve) finds.
#[derive(Clone, Debug)]
pub struct History {
    /// Its estimate is of the largest error at the times asked for and at the end, over the largest |u| of all times.
    pub accuracy: Accuracy,
    /// One for each time that was asked for, in that order.
    pub snapshots: Vec<Snapshot>,
    /// The start, and about eight states up to the last one reached, for a picture. The estimate does not cover them.
    pub frames: Vec<Snapshot>,
    /// The problem's quantities, at the end.
    pub quantities: Vec<Measured>,
    /// The steps of the run that gave it.
    pub steps: usize,
    /// The largest |u| of all times.
    pub scale: f64,
}

impl History {
    /// As [`Solution::allow_for_jumps`].
    pub fn allow_for_jumps(&mut self, points: &[Point]) {
        if let Some(State::Computed(last)) = self.frames.last_mut().map(|own| &mut own.state) {
            last.accuracy = self.accuracy;
            last.allow_for_jumps(points);
            self.accuracy = last.accuracy;
        }
    }

    /// As [`Solution::compare`], against a formula in t, over the largest |u| of all times.
    pub fn compare(&mut self, domain: &Domain, exact: &Formula, points: &[Point]) -> Result<f64, Outside> {
        let mut largest = 0.0f64;
        for snapshot in spread(self.snapshots.iter().collect(), MOST_COMPARED).chain(self.snapshots.last()) {
            let State::Computed(solution) = &snapshot.state else { continue };
            let exact =
                Field::from(exact.substituted(|own| (own == Variable::T).then(|| snapshot.time.into())));
            largest =
                largest.max(solution.contradict(&mut self.accuracy, (domain, &exact), points, self.scale)?);
        }
        Ok(largest)
    }
}
