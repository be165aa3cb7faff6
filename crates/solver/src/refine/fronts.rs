//! When a patch has too many functions for its fronts.

use super::Refiner;
use crate::assemble::Setup;
use crate::region::Region;
use crate::space::{ProfileFunctions, Resolution, Shape};

/// The most functions of the fronts on one patch. On a shorter piece of a curve, their heights need fewer amplitudes. Set on a
/// wavy front and a round one in the diffusion: with more, each patch costs their cube, and with fewer, the interfaces across
/// the front cost more than the patches.
const MOST_FUNCTIONS: usize = 700;

impl Refiner<'_> {
    pub(super) fn has_crowded_fronts(self, region: &Region, resolution: Resolution) -> bool {
        let Setup { equation, survey, .. } = self.setup;
        let functions = || ProfileFunctions::near(equation, survey, region, resolution).into_iter();
        let count = || functions().filter(|own| matches!(own.shape, Shape::Front(_))).map(|own| own.count());
        !survey.fronts.is_empty() && count().sum::<usize>() > MOST_FUNCTIONS
    }
}
