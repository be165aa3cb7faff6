//! When a patch in space takes the functions of its edges, and how it grows with them.

use super::Refiner;
use crate::space::Resolution;

/// The first degree with edge functions is this many more than the digits wanted. Lower ones only cost a level.
const FIRST_DEGREES: usize = 6;
/// Each level adds this many degrees, which about doubles its work, up to the highest. There a cube has some 3500 functions.
const STEP: usize = 2;
const MOST_DEGREE: usize = 19;

impl Refiner<'_> {
    /// The resolution that follows this one, if it has edge functions. They are dear, so they come in only if waves alone
    /// `fall_short`, or are sure to.
    pub(super) fn with_edges(self, now: Resolution, fall_short: bool) -> Option<Resolution> {
        let equation = self.setup.equation;
        let edges = equation
            .has_edges()
            .then(|| self.setup.survey.edges(equation))
            .filter(|own| !own.edges.is_empty())?;
        let degree = match now.digits {
            0 if fall_short || edges.are_severe() => (self.target.digits() + FIRST_DEGREES)
                .max(self.target.first_degree)
                .max(now.frequency as usize + FIRST_DEGREES),
            0 => return None,
            _ => now.degree + STEP,
        };
        let degree = degree.min(MOST_DEGREE);
        Some(Resolution { degree, digits: self.target.digits(), ..now })
    }
}
