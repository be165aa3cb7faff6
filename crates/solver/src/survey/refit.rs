//! The corners of a survey, for another diffusion.

use rflab_problem::Error;

use super::{Survey, corners, junctions};
use crate::equation::Equation;

impl Survey {
    /// Finds the corners anew, for an equation that differs from the surveyed one only in the values of its data. The
    /// exponents at a corner depend on the diffusion there, which a nonlinear problem has only once u is known.
    pub fn refit_corners(&mut self, equation: &Equation) -> Result<(), Error> {
        if self.subdomains.is_empty() {
            self.corners = corners::find(equation, &self.boundary_breaks, &self.planes)?;
            return Ok(());
        }
        for (survey, part) in self.subdomains.iter_mut().zip(&equation.subdomains) {
            survey.refit_corners(part)?;
        }
        junctions::mend_corners(equation, &mut self.subdomains)?;
        self.corners = self.subdomains.iter().flat_map(|part| part.corners.clone()).collect();
        Ok(())
    }
}
