//! The rows of the weighted least-squares problem.
//!
//! Each patch has rows for the equation and for the boundary conditions. Each interface has unknown values of u
//! and of its flux, and both of its patches have rows that match those. A row is divided by its size on a typical
//! function of size 1, and by the root of the count of its kind, so the sum of squares is a sum of mean squares
//! that has the units of u².

mod cells;
mod collocation;
mod interface;
mod joint;
mod patch;
mod polar;
mod profiles;
mod renew;
mod rows;

use rflab_core::Threads;

pub use cells::dirichlet_distance;
pub use interface::Interface;
pub use patch::Patch;
pub use rows::{Rows, Site};

use crate::equation::Equation;
use crate::region::Region;
use crate::survey::Survey;

/// What stays the same through all levels of one solve.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub equation: &'a Equation,
    pub survey: &'a Survey,
    pub seed: u64,
    pub threads: Threads,
}

impl<'a> Setup<'a> {
    /// The same for one subdomain. That of a subdomain gives itself.
    pub fn on(self, subdomain: Option<usize>) -> Self {
        let survey = subdomain.and_then(|number| self.survey.subdomains.get(number)).unwrap_or(self.survey);
        Self { equation: self.equation.on(subdomain), survey, ..self }
    }

    /// The same for the subdomain in which a region lies.
    pub fn within(self, region: &Region) -> Self {
        self.on(region.subdomain)
    }

    /// The id from which those of all patches here descend. It differs between subdomains.
    pub fn root_id(self) -> u64 {
        self.equation.number().map_or(0, |number| (number as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    /// The same for each subdomain, or for the whole if there are none.
    pub fn parts(self) -> impl Iterator<Item = Setup<'a>> {
        self.equation.parts().iter().map(move |part| self.on(part.number()))
    }
}
