//! The error of one stage, as that of a steady problem: its residuals on fresh points, times the stability constant.

use rflab_core::dense::Mat;

use crate::assemble::{Rows, Setup};
use crate::check::Jump;
use crate::estimate::stability_constant;
use crate::factor::Node;
use crate::functional::Kind;
use crate::law::{Laws, Moment, Sites};
use crate::norms::{norm, relative};
use crate::outcome::Error;

/// A misfit of the Dirichlet values is an error by itself, and counts this many times for the peaks between the points.
const LOCAL_MARGIN: f64 = 2.5;

/// The fresh rows of a factored tree.
struct Fresh {
    own: Vec<[Rows; 2]>,
    jumps: Vec<Jump>,
}

impl Fresh {
    fn of(setup: Setup, tree: &Node) -> Result<Self, Error> {
        let patches = tree.patches();
        let own = setup.threads.map(patches.len(), |i| patches[i].fresh_rows(setup));
        let nothing: Vec<_> = patches.iter().map(|patch| Mat::zeros(patch.columns(), 0)).collect();
        Ok(Self { own: own.into_iter().collect::<Result<_, _>>()?, jumps: Jump::all(setup, tree, &nothing)? })
    }

    /// Two for each patch, and then two for each interface.
    fn rows(&self) -> Vec<(usize, &Rows)> {
        let own =
            self.own.iter().enumerate().flat_map(|(patch, rows)| rows.iter().map(move |own| (patch, own)));
        own.chain(self.jumps.iter().flat_map(|jump| jump.patches.into_iter().zip(&jump.rows))).collect()
    }
}

pub struct Monitor<'a> {
    pub sites: Sites<'a>,
    fresh: Fresh,
    pub stability: f64,
}

impl<'a> Monitor<'a> {
    pub fn new(setup: Setup<'a>, laws: &'a Laws, tree: &Node) -> Result<Self, Error> {
        let fresh = Fresh::of(setup, tree)?;
        let sites = Sites::of_check(setup, laws, tree, &fresh.rows());
        Ok(Self { sites, fresh, stability: stability_constant(setup, tree, &[]) })
    }

    /// Takes the weights of a tree that has been factored for another step. The points stay the same.
    pub fn reweigh(&mut self, setup: Setup, tree: &Node) -> Result<(), Error> {
        let fresh = Fresh::of(setup, tree)?;
        let lengths = |own: &Fresh| own.rows().iter().map(|own| own.1.len()).collect::<Vec<_>>();
        if lengths(&fresh) == lengths(&self.fresh) {
            (self.fresh, self.stability) = (fresh, stability_constant(setup, tree, &[]));
        }
        Ok(())
    }

    /// The part of the error that each patch shows. Their norm is the estimate.
    pub fn errors(&self, coefficients: &[Mat<f64>], jets: &[f64], moment: Moment) -> Vec<f64> {
        let residuals = self.sites.residuals(coefficients, jets, moment);
        let (own, across) = residuals.split_at(2 * self.fresh.own.len());
        let square = |rows: &Rows, residuals: &[f64], scale: f64| -> f64 {
            rows.weights.iter().zip(residuals).map(|(weight, own)| (weight * own / scale).powi(2)).sum()
        };
        // Squares are taken at the size of u, so that they do not overflow.
        let scale = self.sites.size(jets).max(f64::MIN_POSITIVE);
        let of_patch = |([interior, boundary], own): (&[Rows; 2], &[Vec<f64>])| {
            let values = boundary
                .functionals
                .iter()
                .zip(&own[1])
                .filter(|own| matches!(own.0.kind, Kind::Dirichlet { .. }));
            let local = LOCAL_MARGIN * values.map(|own| own.1.abs()).fold(0.0, f64::max);
            let spread = (square(interior, &own[0], scale) + square(boundary, &own[1], scale)).sqrt();
            relative(self.stability * scale * spread, 1.0).max(local)
        };
        let mut errors: Vec<_> = self.fresh.own.iter().zip(own.chunks(2)).map(of_patch).collect();
        for (jump, sides) in self.fresh.jumps.iter().zip(across.chunks(2)) {
            let size = norm((0..sides[0].len()).map(|i| jump.weight(i) * (sides[0][i] - sides[1][i])));
            let half = relative(self.stability * size, std::f64::consts::SQRT_2);
            jump.patches.into_iter().for_each(|patch| errors[patch] = errors[patch].hypot(half));
        }
        let gain = self.sites.gain(jets);
        errors.into_iter().map(|own| gain * own).collect()
    }
}
