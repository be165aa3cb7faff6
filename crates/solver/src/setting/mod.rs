//! The problem as the solver sees it: about its own centre, with its rough places found.

mod breaks;
mod corners;
mod room;
mod survey;

use std::sync::OnceLock;

pub use breaks::{lobatto, roughness};
pub use corners::{Corner, Coupling};

use super::Options;
use rflab_problem::geometry::{BoundaryPoint, Domain, Point, along, difference};
use rflab_problem::{Condition, Datum, Error, Field, Problem, Row};

/// In a trap, a gain above this may be only as much of the true one as the trial space can show.
pub const SATURATED_GAIN: f64 = 3e7;

/// What is being sought.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// The solution for the problem's own data.
    Solution,
    /// Eigenvalues, from the operator plus `shift` with zero data.
    Eigenvalues {
        /// Makes the operator positive.
        shift: f64,
        /// A guess at the highest one wanted, plus the shift.
        top: f64,
    },
}

/// All coordinates here are relative to `origin`, so that a far-off domain loses no digits.
pub struct Setting<'a> {
    pub problem: &'a Problem,
    /// Its tolerance is the one to aim for.
    pub options: Options,
    /// The estimate that counts as success.
    pub accepted: f64,
    pub goal: Goal,
    pub domain: Domain,
    pub origin: Point,
    /// The rounding of a point, as the data see it.
    pub grain: f64,
    /// Whether u is fixed only up to a constant.
    pub floating: bool,
    /// Whether a flow leaves the domain and nothing fixes u where it enters. The problem is then
    /// exponentially ill-conditioned, which shows only once the layers at the outflow are resolved.
    pub traps: bool,
    /// For each piece, the parameters at which its data jump or kink.
    pub wall_breaks: Vec<Vec<f64>>,
    pub corners: Vec<Corner>,
    /// The axes and levels of planes across which the equation's data jump or kink.
    pub planes: Vec<(usize, f64)>,
    /// Those of the planes across which the diffusion jumps.
    interfaces: Vec<(usize, f64)>,
    /// A jump of the diffusion on none of the planes. No residual would show it.
    pub hidden_jump: Option<Point>,
    /// Narrow features of the equation's data.
    pub landmarks: Vec<Point>,
    /// Narrow features of the boundary data.
    pub wall_landmarks: Vec<BoundaryPoint>,
    rooms: OnceLock<Vec<room::Room>>,
}

impl<'a> Setting<'a> {
    pub fn new(problem: &'a Problem, options: Options, goal: Goal) -> Result<Self, Error> {
        (0..problem.domain.pieces().len()).try_for_each(|piece| problem.condition(piece).map(drop))?;
        let bounds = problem.domain.bounds();
        // Either way, moving a point of the domain is exact.
        let (center, half) = (bounds.center(), bounds.half_widths());
        let origin =
            std::array::from_fn(
                |axis| if center[axis].abs() >= 3.0 * half[axis] { center[axis] } else { 0.0 },
            );
        let mut setting = Self {
            problem,
            options,
            accepted: options.tolerance.min(super::TRUSTED),
            goal,
            domain: problem.domain.relative_to(origin),
            origin,
            grain: 4.0 * f64::EPSILON * bounds.reach(),
            floating: false,
            traps: false,
            wall_breaks: Vec::new(),
            corners: Vec::new(),
            planes: Vec::new(),
            interfaces: Vec::new(),
            hidden_jump: None,
            landmarks: Vec::new(),
            wall_landmarks: Vec::new(),
            rooms: OnceLock::new(),
        };
        setting.floating = goal == Goal::Solution && setting.is_insulated();
        // Very coarse levels have little margin in their estimates, and would hide an imbalance of the data.
        let coarsest = if setting.floating && setting.dim() < 3 {
            1e-8
        } else if setting.floating {
            1e-5
        } else {
            1e-3
        };
        setting.options.tolerance = options.tolerance.min(coarsest);
        setting.survey()?;
        setting.corners = corners::find(&setting)?;
        setting.traps = setting.has_trap();
        Ok(setting)
    }

    pub fn dim(&self) -> usize {
        self.domain.dim()
    }

    pub fn radius(&self) -> f64 {
        self.domain.bounds().radius()
    }

    pub fn global(&self, x: Point) -> Point {
        along(self.origin, 1.0, x)
    }

    pub fn local(&self, x: Point) -> Point {
        difference(x, self.origin)
    }

    /// The point at which the data are really taken, once x is rounded to the problem's coordinates.
    pub fn snapped(&self, x: Point) -> Point {
        self.local(self.global(x))
    }

    pub fn operator(&self, x: Point) -> Result<Row, Error> {
        let row = self.problem.interior_row(self.global(x))?;
        Ok(match self.goal {
            Goal::Solution => row,
            Goal::Eigenvalues { shift, .. } => Row { value: row.value + shift, ..row },
        })
    }

    pub fn source(&self, x: Point) -> Result<f64, Error> {
        if self.goal == Goal::Solution { self.problem.source_at(self.global(x)) } else { Ok(0.0) }
    }

    /// Both sides of the boundary condition.
    pub fn condition(&self, wall: BoundaryPoint) -> Result<(Row, f64), Error> {
        let wall = BoundaryPoint { x: self.global(wall.x), ..wall };
        let value = if self.goal == Goal::Solution { self.problem.condition_value(wall)? } else { 0.0 };
        Ok((self.problem.condition_row(wall)?, value))
    }

    pub fn is_dirichlet(&self, piece: usize) -> bool {
        matches!(self.problem.condition(piece), Ok(Condition::Dirichlet(_)))
    }

    /// How far from a patch's side rounding may blur a jump of the diffusion. Zero where there is no jump.
    pub fn blur(&self, axis: usize, level: f64, half_width: f64) -> f64 {
        let blur = (2e-9 * self.radius()).max(4.0 * self.grain).min(half_width / 4.0);
        if self.interfaces.contains(&(axis, level)) { blur } else { 0.0 }
    }

    /// How well boundary layers have to be resolved.
    pub fn layer_accuracy(&self) -> f64 {
        if self.traps { 1e-14 } else { 0.03 * self.options.tolerance }
    }

    /// Whether constants solve the homogeneous problem.
    pub fn is_insulated(&self) -> bool {
        let insulates = |piece: usize| match self.problem.condition(piece) {
            Ok(Condition::Robin { alpha, .. }) => alpha.is_zero(),
            other => matches!(other, Ok(Condition::Neumann(_))),
        };
        self.problem.reaction.is_zero() && (0..self.domain.pieces().len()).all(insulates)
    }

    /// Whether the operator is −div(A ∇u) with a constant A, whose homogeneous solutions we can write down.
    pub fn is_laplacian(&self) -> bool {
        self.goal == Goal::Solution && self.problem.reaction.is_zero() && self.has_constant_derivatives()
    }

    fn has_constant_derivatives(&self) -> bool {
        self.problem.diffusion.is_constant() && self.problem.advection.iter().all(Field::is_zero)
    }

    /// The equation's data that vary.
    pub fn varying_data(&self) -> Vec<(Datum, &'a Field)> {
        let Problem { diffusion, advection, reaction, source, .. } = self.problem;
        let source = (self.goal == Goal::Solution).then_some((Datum::Source, source));
        let diffusion = diffusion.fields().iter().map(|field| (Datum::Diffusion, field));
        let advection = advection.iter().map(|field| (Datum::Advection, field));
        let all = diffusion.chain(advection).chain([(Datum::Reaction, reaction)]).chain(source);
        all.filter(|(_, field)| field.constant().is_none()).collect()
    }

    /// The data of a piece that vary.
    fn varying_wall_data(&self, piece: usize) -> Vec<(Datum, &'a Field)> {
        let Ok(condition) = self.problem.condition(piece) else { return Vec::new() };
        let alpha = if let Condition::Robin { alpha, .. } = condition {
            Some((Datum::Alpha(piece), alpha))
        } else {
            None
        };
        let value = (self.goal == Goal::Solution).then(|| (Datum::BoundaryValue(piece), condition.value()));
        alpha.into_iter().chain(value).filter(|(_, field)| field.constant().is_none()).collect()
    }
}
