//! Finds the lowest eigenvalues slice by slice, and shows that none was skipped.

use rflab_core::progress::{Stage, time_is_up};
use rflab_core::random::Stream;
use rflab_problem::geometry::dot;

use super::count::{Comparison, Counter, List, confinement, least_reaction, tails};
use super::recount::Listed;
use super::search::{Mode, Modes, Quest, Search};
use super::select::{Parabola, Rule};
use super::slices::{Slice, Slicer, unit};
use super::symmetrise::symmetric_part;
use crate::approximation::Approximation;
use crate::assemble::Setup;
use crate::equation::{Class, Equation};
use crate::estimate::Doubtful;
use crate::method;
use crate::options::Options;
use crate::outcome::{Error, MAX_EIGENVALUES, Shortfall};
use crate::refine::{Outcome, Study};
use crate::survey::Survey;

/// How often the shift may move towards the lowest eigenvalue, and the fraction of the way that it moves. A longer move
/// may pass it, and a shorter one gains little.
const MOST_RESHIFTS: usize = 3;
const RESHIFT: f64 = 0.96;
/// How often a slice is sought again because the count found more.
const MOST_RETRIES: usize = 2;
/// The count is taken at this fraction of the gap. A grid's eigenvalues are mostly too low.
const WITHIN_GAP: f64 = 0.35;
/// The operations of one count after which no finer grid follows. They take a few tenths of a second, about as long as
/// a second search, which is the other way to count.
const COUNT_BUDGET: f64 = 1e9;
/// A grid's eigenvalues may lie this fraction of the slice too low. With less, a coarse grid fails a right list; with
/// more, it vouches for less.
const SLACK: f64 = 0.1;
/// The points at which the advection's size is taken, and the margin on what they show. With less, the disc may miss an
/// eigenvalue; with more, it holds more to be found.
const FLOW_SAMPLES: (usize, f64) = (400, 1.05);

/// The eigenvalues found, which may be more than were wanted.
#[derive(Clone, Debug, Default)]
pub struct Found {
    pub modes: Vec<Mode>,
    /// The functions of each slice.
    pub approximations: Vec<Approximation>,
    pub shortfall: Option<Shortfall>,
    /// The least estimate that any eigenvalue may be given.
    pub doubt: f64,
    /// The largest part of what unresolved coefficients add to the errors.
    pub doubtful: Option<Doubtful>,
    /// Whether a count agrees with the list.
    pub is_counted: bool,
}

pub struct Lowest<'a> {
    pub equation: &'a Equation,
    pub survey: &'a Survey,
    pub options: &'a Options,
    pub wanted: usize,
    /// How many eigenvalues are known to be zero.
    pub zeros: usize,
}

impl Lowest<'_> {
    /// For a self-adjoint operator, or any on a line.
    pub fn real(&self) -> Result<Found, Error> {
        let counter = Counter::new(self.equation, &self.survey.planes);
        let mut slicer = Slicer::new(&counter, self.wanted)?;
        let (mut found, mut floor) = (Found { is_counted: true, ..Found::default() }, f64::NEG_INFINITY);
        let stage = Stage::new("eigenvalues", self.wanted);
        while found.modes.len() < self.wanted {
            let before = found.modes.len();
            let slice =
                slicer.as_mut().map_or_else(|| self.blind_slice(), |slicer| slicer.next(before, floor));
            floor = self.real_slice(&counter, slice, floor, &mut found)?;
            stage.advance(found.modes.len().min(self.wanted) - before);
        }
        Ok(found)
    }

    /// With no grid, a rough result to go with the reason.
    fn blind_slice(&self) -> Slice {
        let (least, unit) = (least_reaction(self.equation).high, unit(self.equation));
        Slice { shift: least - unit, top: least + unit * self.wanted as f64, end: self.wanted }
    }

    /// Adds one slice's eigenvalues, which lie above `floor`, and gives a level above them.
    fn real_slice(
        &self,
        counter: &Counter,
        slice: Slice,
        floor: f64,
        found: &mut Found,
    ) -> Result<f64, Error> {
        let (equation, before) = (self.equation, found.modes.len());
        let is_constant = equation.class <= Class::Helmholtz && counter.robin.is_empty();
        let bottom = if is_constant { least_reaction(equation).low } else { f64::INFINITY };
        let (wanted, scales) = (slice.end - before, counter.scales(slice.top).unwrap_or_default());
        let (mut least, mut retries) = (wanted, 0);
        loop {
            let sought = |wanted: usize, least: usize, shift: f64| Quest {
                wanted,
                rule: Rule::UpToGap {
                    floor: floor - shift,
                    least,
                    bottom: (bottom - shift).min(0.0),
                    dim: equation.dim(),
                },
                top: slice.top - shift,
                zeros: self.zeros.saturating_sub(before),
                unit: found.modes.iter().map(|mode| mode.value.norm()).find(|unit| *unit != 0.0),
                block: if retries > 0 { least - wanted + 2 } else { 0 },
            };
            let quest = |shift: f64| sought(wanted, least, shift);
            let wells = scales.iter().filter_map(|scale| scale.well(retries > 0)).collect();
            // The grid's eigenvalues may be too low by a good part of the slice.
            let tails =
                tails(equation, &scales, slice.top + (slice.top - slice.shift) / 2.0, self.options.tolerance);
            let guided = Equation { wells, tails, confinement: confinement(equation), ..equation.clone() };
            let (Outcome { level, approximation, shortfall }, shift) =
                self.seek(guided.clone(), slice.shift, quest)?;
            let Modes { list, next, .. } = &level.found;
            let (last, total) = (list[list.len() - 1].value.re, before + list.len());
            let ceiling = last + (WITHIN_GAP * (next - last)).min((last - shift).abs());
            let gap = (next - last) / (next - shift.min(bottom));
            let is_usable =
                matches!(shortfall, None | Some(Shortfall::Rounding | Shortfall::IllConditioned { .. }));
            let comparison = if is_usable {
                let values: Vec<_> = found.modes.iter().chain(list).map(|mode| mode.value.re).collect();
                let slack = SLACK * (ceiling - slice.shift.min(bottom));
                counter.compare(&List { values: &values, ceiling, gap, slack }, COUNT_BUDGET)?
            } else {
                Comparison::Undecided(None)
            };
            // With constant coefficients nothing can bind a mode that only the grid would see.
            let counted = match comparison {
                Comparison::Differs(count) => Some(count),
                Comparison::Undecided(count) if !is_constant => count,
                _ => None,
            };
            let may_retry = retries < MOST_RETRIES && self.options.plain.is_none() && !time_is_up();
            if let Some(count) =
                counted.filter(|count| may_retry && (total + 1..=2 * MAX_EIGENVALUES).contains(count))
            {
                (least, retries) = (count - before, retries + 1);
                continue;
            }
            let incomplete = match comparison {
                Comparison::Agrees => None,
                Comparison::Differs(counted) => {
                    Some(Shortfall::Miscounted { found: total, counted, level: ceiling })
                }
                Comparison::Undecided(_) if !is_constant => Some(Shortfall::Uncounted),
                _ if shortfall.is_some() => Some(Shortfall::Uncounted),
                _ => {
                    let whole = |shift: f64| sought(list.len(), list.len() + 1, shift);
                    self.recount(guided, shift, whole, Listed { modes: list, before, ceiling, gap })?
                }
            };
            if shortfall.is_some() {
                found.doubt = found.doubt.max(level.estimate);
            }
            if incomplete.is_some() && (shortfall.is_none() || counted.is_some()) {
                found.doubt = f64::INFINITY;
            }
            found.shortfall = found.shortfall.or(shortfall).or(incomplete);
            found.is_counted &= incomplete.is_none();
            found.doubtful = found.doubtful.or(level.found.doubtful);
            found.modes.extend(list);
            found.approximations.push(approximation);
            return Ok(ceiling);
        }
    }

    /// For an operator that may have complex eigenvalues. Its symmetric part bounds them, and shows the wells.
    pub fn complex(&self) -> Result<Found, Error> {
        let equation = self.equation;
        let part = Equation::of_eigenfunctions(&symmetric_part(equation))?;
        let counter = Counter::new(&part, &self.survey.planes);
        let mut slicer = Slicer::new(&counter, self.wanted)?;
        let slice =
            slicer.as_mut().map_or_else(|| self.blind_slice(), |slicer| slicer.next(0, f64::NEG_INFINITY));
        let top = slicer.as_ref().map_or(slice.top, Slicer::top);
        let wells =
            counter.scales(top).unwrap_or_default().iter().filter_map(|scale| scale.well(false)).collect();
        // With no negative α, the maximum principle puts every real part above the least reaction.
        let by_principle = Counter::new(equation, &[])
            .robin
            .is_empty()
            .then(|| least_reaction(equation).low - unit(equation));
        let shift = by_principle.map_or(slice.shift, |bound| bound.max(slice.shift));

        let least = least_reaction(&part);
        let least = if least.low.is_finite() { least.low } else { slice.shift };
        // Half of the energy pays for what a negative α or a singular well gives.
        let (slope, vertex) =
            if counter.robin.is_empty() { (1.0, least) } else { (2.0, least.min(2.0 * slice.shift - least)) };
        let (beta, skew) = self.flow();
        let quest = |shift: f64| Quest {
            wanted: self.wanted,
            rule: Rule::WithinDisc(Parabola { beta, skew, slope, vertex: vertex - shift }),
            top: (slice.top - shift).max(unit(equation) * self.wanted as f64),
            zeros: self.zeros,
            unit: None,
            block: 0,
        };
        let guided = Equation { wells, ..equation.clone() };
        let (Outcome { level, approximation, shortfall }, shift) = self.seek(guided.clone(), shift, quest)?;
        let Modes { list, doubtful, .. } = level.found;
        let incomplete = if slicer.is_none() || shortfall.is_some() {
            Some(Shortfall::Uncounted)
        } else {
            let (modes, last) = (&list[..self.wanted], list[self.wanted - 1]);
            self.recount(guided, shift, quest, Listed { modes, before: 0, ceiling: last.value.re, gap: 1.0 })?
        };
        let doubt = match (incomplete, shortfall) {
            (None, _) => 0.0,
            (_, Some(_)) if slicer.is_some() => level.estimate,
            _ => f64::INFINITY,
        };
        Ok(Found {
            modes: list,
            approximations: vec![approximation],
            shortfall: shortfall.or(incomplete),
            doubt,
            doubtful,
            is_counted: incomplete.is_none(),
        })
    }

    /// The largest b·A⁻¹b / mass, and the largest skew part of A relative to its symmetric part.
    fn flow(&self) -> (f64, f64) {
        let (equation, problem, dim) = (self.equation, &self.equation.problem, self.equation.dim());
        let (region, mut stream) = (self.survey.whole(equation), Stream::new(0, &["flow"]));
        let mut points = region.graded_points(equation, FLOW_SAMPLES.0, &mut stream);
        points.extend(region.boundary_points(equation, 8.0, &mut stream).iter().map(|point| point.x));
        points.extend(super::symmetrise::flow_witnesses(equation));
        let sizes = points.into_iter().map(|x| {
            let x = equation.global(x);
            let (a, b) = (problem.diffusion.at(x, dim), problem.advection.each_ref().map(|b| b.at(x)));
            let symmetric = rflab_core::dense::Mat::from_fn(dim, dim, |i, j| (a[i][j] + a[j][i]) / 2.0);
            let weakest = match problem.diffusion.fields() {
                [_] => a[0][0],
                _ => rflab_core::dense::eigenvalues(symmetric.as_ref())
                    .map_or(f64::NAN, |own| own.into_iter().fold(f64::MAX, f64::min)),
            };
            let skew = [a[0][1] - a[1][0], a[0][2] - a[2][0], a[1][2] - a[2][1]];
            (dot(b, b) / weakest / problem.mass.at(x), dot(skew, skew).sqrt() / 2.0 / weakest)
        });
        let (beta, skew) = sizes
            .filter(|own| own.0.is_finite())
            .fold((0.0f64, 0.0f64), |most, own| (most.0.max(own.0), most.1.max(own.1)));
        (FLOW_SAMPLES.1 * beta, FLOW_SAMPLES.1 * skew)
    }

    /// Solves from a shift, which moves up if the iteration is slow. Also gives the last shift.
    pub(super) fn seek(
        &self,
        mut equation: Equation,
        mut shift: f64,
        quest: impl Fn(f64) -> Quest,
    ) -> Result<(Outcome<Modes>, f64), Error> {
        let Options { seed, threads, tolerance, .. } = *self.options;
        let (mut reshifts, mut least_top) = (0, 0.0f64);
        loop {
            equation.shift = -shift;
            equation.inform_subdomains();
            let (setup, quest) =
                (Setup { equation: &equation, survey: self.survey, seed, threads }, quest(shift));
            let mut search = Search::new(setup, Quest { top: quest.top.max(least_top), ..quest }, tolerance);
            let mut outcome = method::run(setup, self.options, &mut search)?;
            if outcome.shortfall.is_none() || !search.has_given_up() || time_is_up() {
                return Ok((outcome, shift));
            }
            outcome.shortfall = Some(Shortfall::Iteration);
            let step = RESHIFT * (outcome.level.found.list[0].value.re - shift);
            if reshifts == MOST_RESHIFTS || !(step > 0.0 && step.is_finite()) {
                return Ok((outcome, shift));
            }
            least_top = (search.target().highest_eigenvalue - step).max((1.0 - RESHIFT) * step);
            (shift, reshifts) = (shift + step, reshifts + 1);
        }
    }
}
