//! Counts the eigenvalues where no grid can: by a second search, which shares neither the shift, nor the features, nor
//! the start of the iteration with the first.

use super::lowest::Lowest;
use super::search::{Mode, Quest};
use crate::equation::Equation;
use crate::options::Options;
use crate::outcome::{Error, Shortfall};
use crate::refine::Outcome;

/// A second search moves the shift this fraction of the way to the first eigenvalue, and holds waves up to this many
/// times the last one. With less, the two searches are more alike; with more, the first eigenvalue swamps the others,
/// and the waves cost more.
const RECOUNT: (f64, f64) = (0.25, 1.3);
/// Its tolerance is this fraction of the relative gap above the list, and at most the second number. A looser one
/// cannot tell the sides of the gap apart, and a tighter one takes as long as the first search.
const RECOUNT_TOLERANCE: (f64, f64) = (0.1, 1e-4);

/// The eigenvalues of one slice, which are to be counted again.
pub struct Listed<'a> {
    pub modes: &'a [Mode],
    /// The number of those in earlier slices.
    pub before: usize,
    /// No other should lie under this level, which is in a gap of this relative width.
    pub ceiling: f64,
    pub gap: f64,
}

impl Lowest<'_> {
    /// Gives the reason if the second search has an eigenvalue under its place in the list, or cannot tell.
    pub(super) fn recount(
        &self,
        equation: Equation,
        shift: f64,
        quest: impl Fn(f64) -> Quest,
        listed: Listed,
    ) -> Result<Option<Shortfall>, Error> {
        let Listed { modes, before, ceiling, gap } = listed;
        let options = Options {
            tolerance: (RECOUNT_TOLERANCE.0 * gap).min(RECOUNT_TOLERANCE.1).max(self.options.tolerance),
            seed: !self.options.seed,
            plain: None,
            ..*self.options
        };
        let richer =
            |shift: f64| Quest { top: quest(shift).top.max(RECOUNT.1 * (ceiling - shift)), ..quest(shift) };
        let shift = shift + RECOUNT.0 * (modes[0].value.re - shift);
        let Outcome { level, shortfall, .. } =
            Lowest { options: &options, ..*self }.seek(equation, shift, richer)?.0;
        if shortfall.is_some() || !level.found.has_waves {
            return Ok(Some(
                shortfall.filter(|own| *own == Shortfall::TimeLimit).unwrap_or(Shortfall::Uncounted),
            ));
        }
        let floors = modes
            .iter()
            .map(|mode| mode.value.re - mode.error)
            .chain([ceiling - modes[modes.len() - 1].error]);
        let seconds = level.found.list.iter().map(|mode| mode.value.re + mode.error);
        let skipped = floors.zip(seconds).enumerate().find(|(_, (floor, second))| second < floor);
        Ok(skipped.map(|(k, (level, _))| Shortfall::Miscounted {
            found: before + k,
            counted: before + k + 1,
            level,
        }))
    }
}

#[cfg(test)]
mod tests {
    use rflab_problem::geometry::{Domain, Shape};
    use rflab_problem::{Condition, Problem};

    use super::super::select::Rule;
    use super::*;
    use crate::survey::Survey;

    #[test]
    fn a_list_that_lacks_an_eigenvalue_does_not_pass() {
        let square =
            Domain::of(Shape::Box { min: vec![0.0; 2], max: vec![std::f64::consts::PI; 2] }).unwrap();
        let equation =
            Equation::of_eigenfunctions(&Problem::new(square).with_boundary(Condition::dirichlet(0.0)))
                .unwrap();
        let (survey, options) = (Survey::of(&equation, 1e-8).unwrap(), Options::default());
        let recount = |values: &[f64]| {
            let wanted = values.len();
            let modes: Vec<_> =
                values.iter().map(|&own| Mode { value: own.into(), error: 1e-8, unit: own }).collect();
            let rule = Rule::UpToGap { floor: f64::NEG_INFINITY, least: wanted + 1, bottom: 0.0, dim: 2 };
            let quest = |shift: f64| Quest { wanted, rule, top: 6.0 - shift, zeros: 0, unit: None, block: 0 };
            let lowest = Lowest { equation: &equation, survey: &survey, options: &options, wanted, zeros: 0 };
            lowest
                .recount(
                    equation.clone(),
                    0.0,
                    quest,
                    Listed { modes: &modes, before: 0, ceiling: 6.0, gap: 0.4 },
                )
                .unwrap()
        };
        assert_eq!(recount(&[2.0, 5.0, 5.0]), None);
        assert!(matches!(recount(&[2.0, 5.0]), Some(Shortfall::Miscounted { found: 2, .. })));
        assert!(matches!(recount(&[5.0, 5.0]), Some(Shortfall::Miscounted { found: 0, .. })));
    }
}
