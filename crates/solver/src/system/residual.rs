//! Residuals, on points that the fit has not seen.

use std::collections::HashMap;

use rflab_core::Threads;
use rflab_core::dense::{Mat, MatRef, product};
use rflab_core::random::Stream;

use super::rows::{Draw, Purpose};
use super::tree::Kind;
use super::{Node, Patch};
use crate::setting::Setting;
use crate::space::Probe;
use rflab_problem::Error;

/// What stands on the right of the equation, beside the problem's source.
#[derive(Clone, Copy)]
pub enum Forcing<'a> {
    /// This constant is taken away.
    Excess(f64),
    /// The functions themselves, as a row, times this matrix of eigenvalues.
    Eigenvalues(MatRef<'a, f64>),
}

/// How one function fits on one patch. A value that is not finite makes `norm` infinite.
#[derive(Clone, Copy, Debug)]
pub struct Misfit {
    /// The norm of the weighted residuals, with half of those on the sides.
    pub norm: f64,
    /// The largest error that one residual shows by itself: on a Dirichlet wall, or where the
    /// reaction rules, since the Green's function is then too narrow for the trial space to hold.
    pub local: f64,
    /// The least and the greatest value that was seen.
    pub range: [f64; 2],
}

impl Node {
    /// For each patch, the misfit of each column of its coefficients.
    pub fn misfits(
        &self,
        setting: &Setting,
        coefficients: &[Mat<f64>],
        forcing: Forcing,
    ) -> Result<Vec<Vec<Misfit>>, Error> {
        let (patches, threads) = (self.patches(), setting.options.threads);
        let own =
            threads.map(patches.len(), |i| patches[i].misfits(setting, coefficients[i].as_ref(), forcing));
        let mut misfits = own.into_iter().collect::<Result<Vec<_>, _>>()?;

        let numbers: HashMap<_, _> = patches.iter().enumerate().map(|(i, patch)| (patch.id, i)).collect();
        let sides = self
            .nodes()
            .into_iter()
            .flat_map(|node| if let Kind::Split { sides, .. } = &node.kind { &sides[..] } else { &[] });
        let sides: Vec<_> = sides.map(|side| (side, side.patches.map(|id| numbers[&id]))).collect();
        let mismatches = threads.map(sides.len(), |k| {
            let (side, pair) = sides[k];
            let trace = |i: usize| {
                let rows = side.rows(setting, patches[i], side.points * 3 / 2)?;
                Ok::<_, Error>((
                    patches[i].space.apply(&rows.probes, coefficients[i].as_ref(), Threads::One),
                    rows.weights,
                ))
            };
            let ((a, a_weights), (b, b_weights)) = (trace(pair[0])?, trace(pair[1])?);
            // The least that the two patches' rows can leave, whatever the side's unknown is.
            Ok(Mat::from_fn(a.nrows(), a.ncols(), |i, j| {
                (a[(i, j)] * b_weights[i] - b[(i, j)] * a_weights[i]) / a_weights[i].hypot(b_weights[i])
            }))
        });
        for ((_, pair), mismatch) in sides.iter().zip(mismatches) {
            let mismatch: Mat<f64> = mismatch?;
            for (&i, (j, column)) in
                pair.iter().flat_map(|i| mismatch.col_iter().enumerate().map(move |column| (i, column)))
            {
                misfits[i][j].norm = misfits[i][j].norm.hypot(column.norm_l2() / 2f64.sqrt());
            }
        }
        for misfit in misfits.iter_mut().flatten().filter(|misfit| misfit.norm.is_nan()) {
            misfit.norm = f64::INFINITY;
        }
        Ok(misfits)
    }
}

impl Patch {
    fn misfits(
        &self,
        setting: &Setting,
        coefficients: MatRef<f64>,
        forcing: Forcing,
    ) -> Result<Vec<Misfit>, Error> {
        let Self { region, space, lengths, .. } = self;
        let draw = Draw {
            setting,
            region,
            space,
            degree: self.resolution.degree,
            lengths: *lengths,
            purpose: Purpose::Check,
        };
        let [interior, walls] =
            draw.rows(&mut Stream::new(setting.options.seed, &["check", &self.id.to_string()]))?;
        let apply = |probes: &[Probe]| space.apply(probes, coefficients, setting.options.threads);
        let stride = if let Forcing::Excess(_) = forcing { 1 + interior.probes.len() / 250 } else { 1 };
        let values = apply(
            &interior.probes.iter().step_by(stride).map(|probe| Probe::value(probe.x)).collect::<Vec<_>>(),
        );
        let extra = match forcing {
            Forcing::Excess(excess) => Mat::full(interior.probes.len(), 1, -excess),
            Forcing::Eigenvalues(matrix) => product(values.as_ref(), matrix, Threads::One),
        };
        let (mut inner, mut outer) = (apply(&interior.probes), apply(&walls.probes));
        let misfit = |j: usize| {
            let mut range = [f64::INFINITY, f64::NEG_INFINITY];
            let mut see = |value: f64| range = [range[0].min(value), range[1].max(value)];
            values.col_as_slice(j).iter().copied().for_each(&mut see);
            let mut local: f64 = 0.0;
            for (i, entry) in inner.col_as_slice_mut(j).iter_mut().enumerate() {
                *entry -= interior.values[i] + interior.weights[i] * extra[(i, j)];
                local = local.max(entry.abs() / interior.stiffnesses[i]);
            }

            for (i, entry) in outer.col_as_slice_mut(j).iter_mut().enumerate() {
                if walls.probes[i].row.gradient == [0.0; 3] {
                    see(*entry / walls.weights[i]);
                    local = local.max((*entry - walls.values[i]).abs() / walls.weights[i]);
                }
                *entry -= walls.values[i];
            }
            let finite =
                inner.col(j).is_all_finite() && outer.col(j).is_all_finite() && values.col(j).is_all_finite();
            let norm =
                if finite { inner.col(j).norm_l2().hypot(outer.col(j).norm_l2()) } else { f64::INFINITY };
            Misfit { norm, local, range }
        };
        Ok((0..coefficients.ncols()).map(misfit).collect())
    }
}
