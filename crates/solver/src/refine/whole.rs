//! One patch on the whole domain: the first try, and for most smooth problems the last.

use rflab_core::dense::MatRef;

use super::growth::{Aim, Growth, child};
use super::resolution::{Frequencies, degree_for};
use crate::region::Region;
use crate::setting::Goal;
use crate::space::{Resolution, degree_of};
use crate::system::{Node, Patch};
use crate::{Error, MAX_FEATURES};

/// The highest degree, by dimension.
const MOST_DEGREE: [usize; 3] = [128, 44, 23];
/// Past about this many functions, patches cost less.
const MOST_COLUMNS: f64 = 1100.0;

/// A level's resolution, and the residual that it left.
#[derive(Clone, Copy)]
pub struct Step {
    pub resolution: Resolution,
    pub residual: f64,
}

impl Growth<'_> {
    pub fn start(self) -> Result<Node, Error> {
        let (setting, dim) = (self.setting, self.setting.dim());
        let region = Region::whole(setting);
        let frequencies = Frequencies::of(setting, &region)?;
        if let Some(plain) = setting.options.plain {
            let columns = plain.count * plain.activation.columns();
            return self.patch(0, region, frequencies.resolution(degree_of(dim, columns), 0)).map(Node::leaf);
        }
        // Patches take about 2.3 features for each unit of frequency along each axis.
        let along = |half: &f64| (2.3 * frequencies.expected() * half / setting.radius()).max(1.0);
        if region.bounds.half_widths()[..dim].iter().map(along).product::<f64>() > MAX_FEATURES as f64 {
            return Err(Error::TooLarge);
        }
        let frequency = frequencies.expected();
        let margin = [0.5, 0.5, 0.05][dim - 1] * (10.0 / frequency).powi(2).min(1.0);
        // At a re-entrant corner, an eigenfunction gains only about a digit in three degrees.
        let is_slow =
            setting.goal != Goal::Solution && setting.corners.iter().any(|corner| corner.angle > 4.0);
        let degree = degree_for(frequency, margin * setting.options.tolerance).max(if is_slow {
            (3 * self.digits() + 2).min(30)
        } else {
            0
        });
        let layer = region.layer(setting).filter(|_| setting.traps);
        let degree =
            degree.max(layer.map_or(0, |layer| layer.degree(setting))).max(if dim == 1 { 16 } else { 0 });
        let sources = if setting.varying_data().is_empty() { self.sources(self.digits()) } else { 0 };
        let resolution = frequencies.resolution(degree.min(MOST_DEGREE[dim - 1]), sources);
        let too_large = degree > resolution.degree || self.source_count(&region, resolution) > 700;
        let cut =
            || region.needed_cut(setting).or_else(|| too_large.then(|| region.middle_cut(setting, None)));
        let tree = match region.can_split(setting).then(cut).flatten() {
            Some(cut) => self.split(0, &region, cut, 0, Aim::FIRST)?,
            None => Node::leaf(self.patch(0, region, resolution)?),
        };
        self.tally.recount(&tree).map(|()| tree)
    }

    /// A small space, for a problem that is out of reach.
    pub fn rough_start(self) -> Result<Node, Error> {
        let degree = if self.setting.corners.len() > 100 { 1 } else { degree_of(self.setting.dim(), 250) };
        self.patch(0, Region::whole(self.setting), Resolution { degree, frequency: 0.0, sources: 0 })
            .map(Node::leaf)
    }

    /// Adds sources if the walls are what fails, and else waves. Splits when that would cost too much.
    pub fn improve_whole(
        self,
        patch: &Patch,
        residual: f64,
        fit: MatRef<f64>,
        earlier: Option<Step>,
        aim: Aim,
    ) -> Result<Option<Node>, Error> {
        let (setting, dim, region) = (self.setting, self.setting.dim(), &patch.region);
        let (now, most) = (patch.resolution, MOST_DEGREE[dim - 1]);
        let (degree, sources) = self.wanted(patch, residual, earlier, aim);
        let own_sources = patch.space.sources.count();
        let others =
            (patch.columns() - own_sources) as f64 * (degree as f64 / now.degree as f64).powi(dim as i32);
        let columns = others + (own_sources * sources / now.sources.max(1)) as f64;
        let affordable = MOST_COLUMNS.max(if earlier.is_none() { 1.3 * patch.columns() as f64 } else { 0.0 });
        if (degree > most || columns > affordable) && region.can_split(setting) {
            let cut = region.likely_cut(setting, region.layer(setting));
            let cut =
                cut.unwrap_or_else(|| region.middle_cut(setting, patch.rough_axis(setting, residual, fit)));
            return self.split(patch.id, region, cut, 0, aim).map(Some);
        }
        let degree = degree.min(now.degree + (now.degree / dim).max(2)).min(most);
        if degree == now.degree {
            return Ok(None);
        }
        let resolution = Frequencies::of(setting, region)?.resolution(degree, sources);
        Ok(Some(Node::leaf(self.patch(child(patch.id, 2), region.clone(), resolution)?)))
    }

    /// The degree and the sources that should meet the aim, by the rate of convergence so far.
    fn wanted(self, patch: &Patch, residual: f64, earlier: Option<Step>, aim: Aim) -> (usize, usize) {
        let Resolution { degree, sources, .. } = patch.resolution;
        let steps = |rate: f64| (aim.lacking(residual) / rate.max(1e-3)).ceil().min(1e3) as usize;
        let measured = |earlier: Step, steps: usize| (earlier.residual / residual).log10() / steps as f64;
        let raised = degree
            + steps(match earlier {
                Some(earlier) if earlier.resolution.sources == sources => {
                    measured(earlier, degree - earlier.resolution.degree)
                }
                // What a wavy source leaves in the equation falls fast, once the waves nearly fit.
                _ if patch.resolution.frequency > 4.0
                    && residual < (100.0 * patch.interior_misfit).min(1e-5 * aim.scale) =>
                {
                    0.8
                }
                _ => aim.rate(patch.resolution, residual),
            });
        let is_slow = raised > MOST_DEGREE[1] || sources > 0;
        if self.sources(1) == 0 || patch.misfit() <= if is_slow { 30.0 } else { 1e5 } * patch.interior_misfit
        {
            return (raised, sources);
        }
        let more = match earlier.filter(|earlier| (1..sources).contains(&earlier.resolution.sources)) {
            _ if sources == 0 => self.digits(),
            Some(earlier) => steps(measured(earlier, sources - earlier.resolution.sources)),
            None => steps((aim.scale / residual).log10().max(1.0) / sources as f64),
        };
        (degree + 1 + more / 3, sources + more)
    }
}
