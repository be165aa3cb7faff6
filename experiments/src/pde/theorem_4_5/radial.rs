//! The lowest eigenvalues of −Δ + c(|x|) on the disc and the ball.

use rflab_core::dense::MatRef;
use rflab_lab::prelude::*;
use rflab_pde::variational::radial::{Columns, Norm, Span, Zernike, neumann_eigenvalues};

use super::count_near;
use crate::pde::balls::Errors;

/// The angular degrees whose eigenvalues may lie next to those that are counted.
const DEGREES: usize = 5;

/// −Δ + c, with its three lowest eigenvalues for each angular degree.
struct Potential {
    energy: Norm,
    eigenvalues: Vec<[f64; 3]>,
}

impl Potential {
    fn new(basis: &Zernike, c: fn(f64) -> f64) -> Result<Self> {
        let eigenvalues = (0..DEGREES).map(|l| neumann_eigenvalues(basis.dim(), l, c)).try_collect()?;
        Ok(Self { energy: basis.energy_norm(|_| 1.0, c), eigenvalues })
    }

    /// The size of the lowest one's relative error.
    fn error(&self, discrete: &[f64]) -> f64 {
        (discrete[0] / self.eigenvalues[0][0] - 1.0).abs()
    }
}

/// The potential 1 + 10|x|, and the control's 1 + 1/|x|, which is unbounded.
pub struct Potentials {
    basis: Zernike,
    kink: Potential,
    pole: Potential,
}

/// One row for each draw of features on the disc or the ball.
#[derive(Record, Serialize, Deserialize)]
pub struct Spectrum {
    #[column(flatten)]
    pub errors: Errors,
    /// The number of discrete eigenvalues near the lowest of the angular degree 0, which is simple.
    found_0: usize,
    /// The same for the degree 1, of multiplicity d.
    found_1: usize,
    /// The same for the degree 2, of multiplicity 2 on the disc and 5 on the ball.
    found_2: usize,
    #[column(skip)]
    multiplicities: [usize; 3],
}

impl Spectrum {
    /// Each count, less its multiplicity.
    pub fn miscounts(&self) -> Measured {
        let found = [self.found_0, self.found_1, self.found_2];
        found.into_iter().zip(self.multiplicities).map(|(found, q)| found as f64 - q as f64).collect()
    }
}

impl Potentials {
    pub fn new(basis: &Zernike) -> Result<Self> {
        let (kink, pole) =
            (Potential::new(basis, |r| 1.0 + 10.0 * r)?, Potential::new(basis, |r| 1.0 + 1.0 / r)?);
        Ok(Self { basis: *basis, kink, pole })
    }

    pub fn measure(&self, frequencies: MatRef<f64>) -> Result<Spectrum> {
        let Self { basis, kink, pole } = self;
        let span = Span::new(frequencies, &kink.energy)?;
        let discrete = span.eigenvalues(Columns::All)?;
        let [found_0, found_1, found_2] = [0, 1, 2].map(|l| {
            let value = kink.eigenvalues[l][0];
            count_near(
                &discrete,
                value,
                kink.eigenvalues.iter().flatten().copied().filter(|&other| other != value),
            )
        });
        let errors = Errors {
            rank: span.dimension(Columns::Independent),
            error: kink.error(&discrete),
            error_at_rank: kink.error(&span.eigenvalues(Columns::Independent)?),
            control: pole.error(&Span::new(frequencies, &pole.energy)?.eigenvalues(Columns::All)?),
        };
        Ok(Spectrum {
            errors,
            found_0,
            found_1,
            found_2,
            multiplicities: [0, 1, 2].map(|l| basis.multiplicity(l)),
        })
    }
}
