//! A region with its trial space and its own rows.

use std::sync::Arc;

use rflab_core::random::Stream;
use rflab_problem::geometry::Point;

use super::Setup;
use super::collocation::{Draw, Purpose};
use super::rows::{Rows, Scales};
use crate::functional::Functional;
use crate::outcome::Error;
use crate::region::Region;
use crate::space::{Resolution, Space};

/// The most entries of one patch's matrix: 320 MB.
const MAX_ENTRIES: usize = 40_000_000;

pub struct Patch {
    /// Differs between any two patches, and keys their random numbers.
    pub id: u64,
    pub region: Region,
    pub resolution: Resolution,
    pub space: Arc<Space>,
    pub scales: Scales,
    /// What the points on its boundary and its interfaces are multiplied by, since many corners and poles share them.
    pub crowding: f64,
    /// The rows of the equation.
    pub interior: Rows,
    /// The rows of the boundary conditions, and that of the pin if it is here.
    pub boundary: Rows,
}

impl Patch {
    /// Draws the space and the points.
    pub fn new(setup: Setup, id: u64, region: Region, resolution: Resolution) -> Result<Self, Error> {
        let setup = setup.within(&region);
        let space = |region: &Region, stream: &mut Stream| {
            Space::new(setup.equation, setup.survey, region, resolution, stream)
        };
        Self::with_space(setup, id, region, resolution, space)
    }

    /// Draws any space, and points for about this resolution.
    pub fn with_space(
        setup: Setup,
        id: u64,
        region: Region,
        resolution: Resolution,
        space: impl FnOnce(&Region, &mut Stream) -> Space,
    ) -> Result<Self, Error> {
        let mut stream = Stream::new(setup.seed, &["fit", &id.to_string()]);
        let space = Arc::new(space(&region, &mut stream));
        let scales = Scales::of(setup, &region, &space);
        let (interior, boundary) = Default::default();
        let mut patch = Self { id, region, resolution, space, scales, crowding: 1.0, interior, boundary };
        patch.crowding = patch.draw(setup, Purpose::Fit).crowding();
        [patch.interior, patch.boundary] = patch.draw(setup, Purpose::Fit).rows(&mut stream)?;
        if patch.interior.len() == 0
            || (patch.interior.len() + patch.boundary.len()) * patch.columns() > MAX_ENTRIES
        {
            return Err(Error::TooLarge);
        }
        let is_here = |pin: &Point| patch.region.cell.contains(*pin);
        if let Some(pin) = setup.equation.pin.filter(is_here) {
            patch.boundary.push(&scales, (Functional::value(pin), 0.0), 1.0);
        }
        Ok(patch)
    }

    pub fn columns(&self) -> usize {
        self.space.columns()
    }

    /// Rows of the equation and of the boundary conditions, at more points than the fit has, and at others.
    pub fn fresh_rows(&self, setup: Setup) -> Result<[Rows; 2], Error> {
        Ok(self
            .draw(setup, Purpose::Check)
            .rows(&mut Stream::new(setup.seed, &["check", &self.id.to_string()]))?)
    }

    fn draw<'a>(&'a self, setup: Setup<'a>, purpose: Purpose) -> Draw<'a> {
        let Self { region, space, scales, resolution, .. } = self;
        Draw {
            setup: setup.within(region),
            region,
            space,
            degree: resolution.degree,
            scales: *scales,
            crowding: self.crowding,
            purpose,
        }
    }
}
