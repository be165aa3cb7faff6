//! Looks over the data before any solve, for corners, jumps and narrow features. Its findings do not change afterwards.

mod breaks;
mod continuation;
mod corners;
mod scan;

use std::sync::OnceLock;

use rflab_problem::Error;
use rflab_problem::geometry::{BoundaryPoint, Point};

pub use continuation::Continuation;
pub use corners::{Corner, Coupling};

use crate::equation::Equation;
use crate::region::{Cut, Region};

#[derive(Default)]
pub struct Survey {
    /// For each piece of the boundary, the parameters at which its data jump or kink.
    pub boundary_breaks: Vec<Vec<f64>>,
    pub corners: Vec<Corner>,
    /// The planes across which the equation's data jump or kink.
    pub planes: Vec<Cut>,
    /// Those of the planes across which the diffusion jumps.
    diffusion_planes: Vec<Cut>,
    /// Any jump of the diffusion. Within a patch, no residual would show it.
    pub jump: Option<Point>,
    /// A jump of the diffusion on none of the planes.
    pub jump_off_planes: Option<Point>,
    /// Narrow features of the equation's data.
    pub landmarks: Vec<Point>,
    /// Narrow features of the boundary data.
    pub boundary_landmarks: Vec<BoundaryPoint>,
    continuations: OnceLock<Vec<Continuation>>,
}

impl Survey {
    pub fn of(equation: &Equation) -> Result<Self, Error> {
        let mut survey = Self::default();
        survey.scan(equation)?;
        survey.corners = corners::find(equation, &survey.boundary_breaks, &survey.planes)?;
        Ok(survey)
    }

    /// The whole domain, with facets that end where the boundary data break.
    pub fn whole(&self, equation: &Equation) -> Region {
        Region::whole(equation, &self.boundary_breaks)
    }

    /// How far from a plane rounding may move a jump of the diffusion. Zero where there is no jump.
    pub fn jump_uncertainty(&self, equation: &Equation, plane: Cut, half_width: f64) -> f64 {
        let uncertainty = (2e-9 * equation.radius()).max(4.0 * equation.rounding).min(half_width / 4.0);
        if self.diffusion_planes.contains(&plane) { uncertainty } else { 0.0 }
    }

    /// In two dimensions, for each piece of the boundary. They are worked out when first needed.
    pub fn continuations(&self, equation: &Equation) -> &[Continuation] {
        self.continuations.get_or_init(|| Continuation::of_each_piece(&equation.domain))
    }
}
