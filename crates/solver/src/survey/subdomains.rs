//! The survey of a divided domain.

use rflab_problem::Error;

use super::{Survey, junctions};
use crate::equation::Equation;

impl Survey {
    /// Surveys each subdomain, and then the points where they meet.
    pub(super) fn of_subdomains(equation: &Equation, tolerance: f64) -> Result<Self, Error> {
        let mut parts = equation
            .subdomains
            .iter()
            .map(|part| Self::of(part, tolerance))
            .collect::<Result<Vec<_>, _>>()?;
        junctions::mend_corners(equation, &mut parts)?;
        let solution_size = parts.iter().map(|part| part.solution_size).fold(0.0, f64::max);
        parts.iter_mut().for_each(|part| part.solution_size = solution_size);
        Ok(Self {
            features: parts.iter().flat_map(|part| part.features.clone()).collect(),
            fronts: parts.iter().flat_map(|part| part.fronts.clone()).collect(),
            corners: parts.iter().flat_map(|part| part.corners.clone()).collect(),
            planes: parts.iter().flat_map(|part| part.planes.clone()).collect(),
            jump: parts.iter().find_map(|part| part.jump),
            jump_off_planes: parts.iter().find_map(|part| part.jump_off_planes),
            singular_boundary: parts.iter().find_map(|part| part.singular_boundary),
            is_sampled: parts.iter().any(|part| part.is_sampled),
            negligible: parts[0].negligible,
            neglected: parts.iter().map(|part| part.neglected).sum(),
            bulk_diffusion: parts.iter().map(|part| part.bulk_diffusion).fold(f64::INFINITY, f64::min),
            solution_size,
            subdomains: parts,
            ..Self::default()
        })
    }
}
