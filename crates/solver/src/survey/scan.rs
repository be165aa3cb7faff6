//! Searches the data along lines, for narrow features, kinks and jumps.

use rflab_problem::geometry::{Path, Point, Surface, along, distance, dot};
use rflab_problem::{Datum, Error, Field};

use super::Survey;
use super::breaks::{self, Break, excess_roughness};
use crate::equation::Equation;
use crate::region::{Cut, Region};

/// The most lines along each axis that pass through landmarks.
const MOST_LINES: usize = 40;

impl Survey {
    pub(super) fn scan(&mut self, equation: &Equation) -> Result<(), Error> {
        self.keep_rough_landmarks(equation);
        for (datum, field) in equation.varying_data() {
            for axis in 0..equation.dim() {
                self.find_planes(equation, datum, field, axis)?;
            }
        }
        if equation.dim() == 1 {
            // What passes for a kink may be a very steep front.
            self.landmarks.extend(self.planes.iter().map(|plane| [plane.level, 0.0, 0.0]));
        }
        self.boundary_breaks = (0..equation.domain.pieces().len())
            .map(|piece| self.breaks_along(equation, piece))
            .collect::<Result<_, _>>()?;
        Ok(())
    }

    /// Whether a coefficient of the operator has a smooth peak that is much narrower than the region.
    pub fn has_narrow_coefficient(&self, equation: &Equation, region: &Region) -> bool {
        let (center, half, tiny) =
            (region.bounds.center(), region.bounds.half_widths(), 1e-8 * equation.radius());
        let is_peak = |field: &Field, mark: Point| {
            (0..equation.dim()).all(|axis| {
                let line = |level| {
                    field
                        .at(equation.global(std::array::from_fn(|i| if i == axis { level } else { mark[i] })))
                };
                let is_rough = |from: f64, to: f64| {
                    let (rough, size) =
                        excess_roughness(&line, from.min(to), from.max(to), equation.rounding);
                    rough > 1e-3 * size
                };
                let far_side = center[axis] + half[axis].copysign(center[axis] - mark[axis]) * (1.0 - 1e-6);
                is_rough(mark[axis], far_side) && !is_rough(mark[axis] - tiny, mark[axis] + 1.3 * tiny)
            })
        };
        let mut data = equation.varying_data();
        data.retain(|(datum, _)| *datum != Datum::Source);
        let mut marks = self.landmarks.iter().filter(|&&mark| region.gap(mark) <= tiny);
        region.bounds.radius() > 100.0 * tiny
            && marks.any(|&mark| data.iter().any(|(_, field)| is_peak(field, mark)))
    }

    /// Whether the diffusion has a front or a spike between two points of a line.
    pub fn has_rough_diffusion(&self, equation: &Equation, low: f64, high: f64) -> bool {
        let a = |x: f64| equation.problem.diffusion.fields()[0].at(equation.global([x, 0.0, 0.0]));
        let [under, over] = [low, high]
            .map(|level| self.jump_uncertainty(equation, Cut { axis: 0, level }, (high - low) / 2.0));
        let (low, high) = (low + under, high - over);
        let marks = self.landmarks.iter().map(|x| x[0]).filter(|x| (low..high).contains(x));
        let mut roughnesses =
            marks.chain([high]).map(|end| excess_roughness(&a, low, end, equation.rounding));
        roughnesses.any(|(rough, size)| rough > 1e-5 * size)
    }

    fn keep_rough_landmarks(&mut self, equation: &Equation) {
        let (radius, data) = (equation.radius(), equation.varying_data());
        let slant = rflab_problem::geometry::point(&[0.8, 0.52, 0.3][..equation.dim()]);
        let (mut inside, mut on_boundary) = (Vec::new(), Vec::new());
        for x in equation.problem.landmarks.iter().map(|&x| equation.local(x)) {
            let is_rough = |along_line: &dyn Fn(Point) -> f64| {
                [2e-2, 4e-4, 8e-6, 2e-7].iter().any(|fraction| {
                    let function = |step: f64| along_line(along(x, step, slant));
                    let (rough, size) =
                        excess_roughness(&function, -fraction * radius, fraction * radius, equation.rounding);
                    rough > 1e-11 * size
                })
            };
            let nearest = equation.domain.nearest(x);
            let touches = distance(nearest.x, x) < 1e-6 * radius;
            let is_new = inside.iter().all(|&other| distance(other, x) > 1e-8 * radius);
            // A peak that is centred outside still reaches in, most of all at the nearest boundary.
            let place = if equation.domain.encloses(x) { x } else { nearest.x };
            if is_new && data.iter().any(|(_, field)| is_rough(&|x| field.at(equation.global(x)))) {
                inside.push(place);
            }
            let on_surface = |field: &Field, x| {
                let (x, normal) = equation.domain.pieces()[nearest.piece].surface.nearest(x);
                field.on_boundary(equation.global(x), normal)
            };
            if touches
                && equation
                    .varying_boundary_data(nearest.piece)
                    .iter()
                    .any(|(_, field)| is_rough(&|x| on_surface(field, x)))
            {
                on_boundary.push(nearest);
            }
        }
        (self.landmarks, self.boundary_landmarks) = (inside, on_boundary);
    }

    fn breaks_along(&self, equation: &Equation, piece: usize) -> Result<Vec<f64>, Error> {
        let Surface::Path(path) = &equation.domain.pieces()[piece].surface else { return Ok(Vec::new()) };
        // A loop is searched from an odd place, since a break often lies where it starts.
        let start = if matches!(path, Path::Loop(_)) { 0.137_035 } else { 0.0 };
        let velocity = path.jet(start)[1];
        let rounding = (equation.rounding / dot(velocity, velocity).sqrt()).max(2.0 * f64::EPSILON);
        let mut found: Vec<f64> = Vec::new();
        for (datum, field) in equation.varying_boundary_data(piece) {
            let marks = self.boundary_landmarks.iter().filter(|mark| mark.piece == piece);
            let hints = marks.map(|mark| start + (path.nearest(mark.x) - start).rem_euclid(1.0));
            let function = |s: f64| {
                let (x, normal) = path.at(s);
                field.on_boundary(equation.global(x), normal)
            };
            if let (breaks, true) = breaks::find(function, [start, start + 1.0], hints, rounding, 5000) {
                refuse_poles(equation, datum, &breaks, |s| path.at(s).0)?;
                found.extend(breaks.iter().map(|found| found.at));
            }
        }
        // Where a plane meets the boundary, the solution is as singular as at a break in the boundary data.
        let crossings = self.planes.iter().flat_map(|&Cut { axis, level }| path.crossings(axis, level));
        let crossings = crossings.map(|s| start + (s - start).rem_euclid(1.0));
        found.extend(crossings.filter(|s| (1e-9..1.0 - 1e-9).contains(&(s - start))));
        found.sort_by(f64::total_cmp);
        found.dedup_by(|a, b| *a - *b < 1e-9);
        Ok(found)
    }

    /// Searches lines along an axis. A break that stays put when its line is moved lies on a plane.
    fn find_planes(
        &mut self,
        equation: &Equation,
        datum: Datum,
        field: &Field,
        axis: usize,
    ) -> Result<(), Error> {
        let is_diffusion = datum == Datum::Diffusion;
        let (dim, radius) = (equation.dim(), equation.radius());
        let count = if dim == 1 {
            1
        } else if is_diffusion {
            12
        } else {
            3
        };
        let spread =
            (1..=count).map(|k| [0.618_034, 0.414_214, 0.732_051].map(|step| (f64::from(k) * step).fract()));
        let marks = self.landmarks.iter().copied().take(if dim == 1 { 0 } else { MOST_LINES });
        let lines: Vec<_> =
            spread.map(|fractions| equation.domain.bounds().at(fractions)).chain(marks).collect();
        let budget = if is_diffusion || dim == 1 { 40_000 } else { 1500 };
        for through in lines {
            for chord in equation.domain.chords(axis, through) {
                let at = |level: f64, offset: f64| -> Point {
                    std::array::from_fn(|i| {
                        if i == axis { level } else { through[i] + offset * f64::from(i < dim) }
                    })
                };
                let search = |span, offset, budget| {
                    let hints = self.landmarks.iter().map(|x| x[axis]);
                    breaks::find(
                        |level| field.at(equation.global(at(level, offset))),
                        span,
                        hints,
                        equation.rounding,
                        budget,
                    )
                };
                let (found, complete) = search(chord, 0.0, budget);
                refuse_poles(equation, datum, &found, |level| at(level, 0.0))?;
                if !complete && !is_diffusion {
                    // Rounding noise, or more waves than lines can follow: the residuals will tell.
                    return Ok(());
                }

                let stays = |level: f64| {
                    let close =
                        |other: &Break| (other.at - level).abs() < 1e-10 * radius + 4.0 * equation.rounding;
                    let span = [level - 1e-3 * radius, level + 1.3e-3 * radius];
                    [-1e-3, 1e-3]
                        .iter()
                        .any(|fraction| search(span, fraction * radius, 400).0.iter().any(close))
                };
                let judged: Vec<_> =
                    found.iter().map(|found| complete && (dim == 1 || stays(found.at))).collect();
                for (Break { at: level, jumps, .. }, flat) in found.into_iter().zip(judged) {
                    let known = |&Cut { axis: own, level: at }: &Cut| {
                        own == axis && (at - level).abs() < (1e-9 * radius).max(2.0 * equation.rounding)
                    };
                    let jump = (jumps && is_diffusion).then(|| at(level, 0.0));
                    self.jump = self.jump.or(jump);
                    if !flat || dim == 3 {
                        self.jump_off_planes = self.jump_off_planes.or(jump);
                        continue;
                    }
                    let plane = self.planes.iter().copied().find(known);
                    self.planes.extend(plane.is_none().then_some(Cut { axis, level }));
                    self.diffusion_planes
                        .extend((jumps && is_diffusion).then(|| plane.unwrap_or(Cut { axis, level })));
                }
            }
        }
        Ok(())
    }
}

fn refuse_poles(
    equation: &Equation,
    datum: Datum,
    breaks: &[Break],
    place: impl Fn(f64) -> Point,
) -> Result<(), Error> {
    let Some(pole) = breaks.iter().find(|found| found.is_pole) else { return Ok(()) };
    let x = equation.global(place(pole.at)).map(|c| if c.abs() < 4.0 * equation.rounding { 0.0 } else { c });
    Err(Error::NotFinite { datum, x, dim: equation.dim() })
}
