//! The boundary value problems on the disc, with the orders of their norms.

use std::fmt;

use rflab_lab::prelude::*;
use rflab_pde::problem::{Condition, Problem};

use crate::pde::models::{ball, general_operator};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Dirichlet,
    Robin,
    Neumann,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Copy, PartialEq, Record, Serialize, Deserialize)]
pub struct Setting {
    /// The boundary condition.
    pub condition: Kind,
    /// The order of the boundary norm in the loss.
    pub s: f64,
    /// The order of the error's norm.
    pub r: f64,
}

/// Those with the theorem's r = s + l + 1/2.
pub const MATCHED: [Setting; 6] = [
    Setting { condition: Kind::Dirichlet, s: 0.0, r: 0.5 },
    Setting { condition: Kind::Dirichlet, s: 0.5, r: 1.0 },
    Setting { condition: Kind::Dirichlet, s: 1.5, r: 2.0 },
    Setting { condition: Kind::Robin, s: 0.0, r: 1.5 },
    Setting { condition: Kind::Robin, s: 0.5, r: 2.0 },
    Setting { condition: Kind::Neumann, s: 0.5, r: 2.0 },
];

/// Those that ask for more than the boundary norm gives.
pub const TOO_WEAK: [Setting; 2] = [
    Setting { condition: Kind::Dirichlet, s: 0.0, r: 1.0 },
    Setting { condition: Kind::Dirichlet, s: 0.0, r: 2.0 },
];

impl Setting {
    /// With zero data.
    pub fn problem(self) -> Result<Problem> {
        Ok(match self.condition {
            Kind::Dirichlet => general_operator(ball(2)?).with_boundary(Condition::dirichlet(0.0)),
            Kind::Robin => general_operator(ball(2)?).with_boundary(Condition::robin(1.0, 0.0)),
            Kind::Neumann => Problem::new(ball(2)?).with_boundary(Condition::neumann(0.0)),
        })
    }

    /// The dimension of the null space, which is that of the constants or nothing.
    pub fn nullity(self) -> usize {
        usize::from(self.condition == Kind::Neumann)
    }

    /// The whole orders on either side of r.
    pub fn neighbours(self) -> [usize; 2] {
        [self.r.floor() as usize, self.r.ceil() as usize]
    }

    pub fn label(self) -> String {
        let control = if MATCHED.contains(&self) { "" } else { "control: " };
        format!("{control}{:?}, $s = {}$, $r = {}$", self.condition, self.s, self.r)
    }
}
