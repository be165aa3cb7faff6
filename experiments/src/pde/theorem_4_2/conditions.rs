//! The boundary value problems on the disc, with the orders of their norms.

use anyhow::Result;
use rflab_pde::problem::{Condition, Problem};
use serde::{Deserialize, Serialize};

use crate::pde::models::{ball, general_operator};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Dirichlet,
    Robin,
    Neumann,
}

/// A boundary condition, the order s of its norm in the loss, and the order r of the error's norm.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub kind: Kind,
    pub s: f64,
    pub r: f64,
}

/// Those with the theorem's r = s + l + 1/2.
pub const MATCHED: [Setting; 6] = [
    Setting { kind: Kind::Dirichlet, s: 0.0, r: 0.5 },
    Setting { kind: Kind::Dirichlet, s: 0.5, r: 1.0 },
    Setting { kind: Kind::Dirichlet, s: 1.5, r: 2.0 },
    Setting { kind: Kind::Robin, s: 0.0, r: 1.5 },
    Setting { kind: Kind::Robin, s: 0.5, r: 2.0 },
    Setting { kind: Kind::Neumann, s: 0.5, r: 2.0 },
];

/// Those that ask for more than the boundary norm gives.
pub const TOO_WEAK: [Setting; 2] =
    [Setting { kind: Kind::Dirichlet, s: 0.0, r: 1.0 }, Setting { kind: Kind::Dirichlet, s: 0.0, r: 2.0 }];

impl Setting {
    /// With zero data.
    pub fn problem(self) -> Result<Problem> {
        Ok(match self.kind {
            Kind::Dirichlet => general_operator(ball(2)?).with_boundary(Condition::dirichlet(0.0)),
            Kind::Robin => general_operator(ball(2)?).with_boundary(Condition::robin(1.0, 0.0)),
            Kind::Neumann => Problem::new(ball(2)?).with_boundary(Condition::neumann(0.0)),
        })
    }

    /// The dimension of the null space, which is that of the constants or nothing.
    pub fn nullity(self) -> usize {
        usize::from(self.kind == Kind::Neumann)
    }

    /// The whole orders on either side of r.
    pub fn neighbours(self) -> [usize; 2] {
        [self.r.floor() as usize, self.r.ceil() as usize]
    }

    pub fn condition(self) -> String {
        format!("{:?}", self.kind).to_lowercase()
    }

    pub fn name(self, stem: &str) -> String {
        format!("{stem}-{}-s{}-r{}", self.condition(), self.s, self.r)
    }

    pub fn label(self) -> String {
        format!("{:?}, s = {}, r = {}", self.kind, self.s, self.r)
    }
}
