//! The rows of a patch at the points that it has, for data that have changed.

use rflab_problem::Error;

use super::rows::Scales;
use super::{Patch, Setup};
use crate::functional::{Functional, Kind};

impl Patch {
    /// Makes its rows and their weights anew. The space and the points stay as they are. Says whether any left side
    /// has changed.
    pub fn renew(&mut self, setup: Setup) -> Result<bool, Error> {
        let setup @ Setup { equation, .. } = setup.within(&self.region);
        self.scales = Scales::of(setup, &self.region, &self.space);
        let mut has_changed = false;
        for rows in [&mut self.interior, &mut self.boundary] {
            for (i, old) in rows.functionals.iter_mut().enumerate() {
                let (new, datum) = match equation.boundary_point(old) {
                    Some(point) => equation.condition(point)?,
                    None if old.kind == Kind::Equation => {
                        (Functional { row: equation.operator(old.x)?, ..*old }, equation.source(old.x)?)
                    }
                    None => continue,
                };
                rows.weights[i] = self.scales.weight(&new.row, new.kind) * rows.root_fractions[i];
                let row = new.row.scaled(rows.weights[i]);
                has_changed |= row != old.row;
                (old.row, rows.data[i]) = (row, datum);
            }
        }
        Ok(has_changed)
    }
}
