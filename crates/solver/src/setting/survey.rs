//! Looks over the data before any solve, for narrow features, kinks and jumps.

use rflab_core::random::Stream;

use super::breaks::{self, Break, excess_roughness};
use super::{Goal, Setting};
use crate::region::Region;
use rflab_problem::geometry::{Path, Point, Surface, along, distance, dot};
use rflab_problem::{Datum, Error, Field};

/// The most lines along each axis that pass through landmarks.
const MOST_LINES: usize = 40;

impl Setting<'_> {
    pub(super) fn survey(&mut self) -> Result<(), Error> {
        self.keep_rough_landmarks();
        for (datum, field) in self.varying_data() {
            for axis in 0..self.dim() {
                self.find_planes(datum, field, axis)?;
            }
        }
        if self.dim() == 1 {
            // What passes for a kink may be a very steep front.
            self.landmarks.extend(self.planes.iter().map(|&(_, level)| [level, 0.0, 0.0]));
        }
        self.wall_breaks = (0..self.domain.pieces().len())
            .map(|piece| self.breaks_along(piece))
            .collect::<Result<_, _>>()?;
        Ok(())
    }

    fn refuse_poles(
        &self,
        datum: Datum,
        breaks: &[Break],
        place: impl Fn(f64) -> Point,
    ) -> Result<(), Error> {
        let Some(pole) = breaks.iter().find(|found| found.is_pole) else { return Ok(()) };
        let x = self.global(place(pole.at)).map(|c| if c.abs() < 4.0 * self.grain { 0.0 } else { c });
        Err(Error::NotFinite { datum, x, dim: self.dim() })
    }

    pub(super) fn has_trap(&self) -> bool {
        if self.goal != Goal::Solution || self.floating || self.problem.advection.iter().all(Field::is_zero) {
            return false;
        }
        let (region, mut stream) = (Region::whole(self), Stream::new(0, &["trap"]));
        let mut walls =
            region.walls.iter().flat_map(|wall| region.along_wall(self, wall, 4.0, 0.0, &mut stream));
        !walls.any(|wall| {
            let (Ok(row), Ok((condition, _))) = (self.operator(wall.x), self.condition(wall)) else {
                return false;
            };
            let [c, outflow, a] = row.on_ridge(wall.normal);
            let is_held = self.is_dirichlet(wall.piece) || condition.value > -1e-2 * a / self.radius();
            outflow <= 0.0 && is_held || outflow > 0.0 && c * self.radius() > 1e-2 * outflow
        })
    }

    /// Whether a coefficient of the operator has a smooth peak that is much narrower than the region.
    pub fn has_narrow_coefficient(&self, region: &Region) -> bool {
        let (center, half, tiny) =
            (region.bounds.center(), region.bounds.half_widths(), 1e-8 * self.radius());
        let is_peak = |field: &Field, mark: Point| {
            (0..self.dim()).all(|axis| {
                let line = |level| {
                    field.at(self.global(std::array::from_fn(|i| if i == axis { level } else { mark[i] })))
                };
                let is_rough = |from: f64, to: f64| {
                    let (rough, size) = excess_roughness(&line, from.min(to), from.max(to), self.grain);
                    rough > 1e-3 * size
                };
                let far_side = center[axis] + half[axis].copysign(center[axis] - mark[axis]) * (1.0 - 1e-6);
                is_rough(mark[axis], far_side) && !is_rough(mark[axis] - tiny, mark[axis] + 1.3 * tiny)
            })
        };
        let mut data = self.varying_data();
        data.retain(|(datum, _)| *datum != Datum::Source);
        let mut marks = self.landmarks.iter().filter(|&&mark| region.gap(mark) <= tiny);
        region.bounds.radius() > 100.0 * tiny
            && marks.any(|&mark| data.iter().any(|(_, field)| is_peak(field, mark)))
    }

    /// Whether the diffusion has a front or a spike between two points of a line.
    pub fn has_rough_diffusion(&self, low: f64, high: f64) -> bool {
        let a = |x: f64| self.problem.diffusion.fields()[0].at(self.global([x, 0.0, 0.0]));
        let [under, over] = [low, high].map(|level| self.blur(0, level, (high - low) / 2.0));
        let (low, high) = (low + under, high - over);
        let marks = self.landmarks.iter().map(|x| x[0]).filter(|x| (low..high).contains(x));
        let mut roughnesses = marks.chain([high]).map(|end| excess_roughness(&a, low, end, self.grain));
        roughnesses.any(|(rough, size)| rough > 1e-5 * size)
    }

    fn keep_rough_landmarks(&mut self) {
        let (radius, data) = (self.radius(), self.varying_data());
        let slant = rflab_problem::geometry::point(&[0.8, 0.52, 0.3][..self.dim()]);
        let (mut inside, mut on_wall) = (Vec::new(), Vec::new());
        for x in self.problem.landmarks.iter().map(|&x| self.local(x)) {
            let is_rough = |along_line: &dyn Fn(Point) -> f64| {
                [2e-2, 4e-4, 8e-6, 2e-7].iter().any(|share| {
                    let function = |step: f64| along_line(along(x, step, slant));
                    let (rough, size) =
                        excess_roughness(&function, -share * radius, share * radius, self.grain);
                    rough > 1e-11 * size
                })
            };
            let wall = self.domain.nearest(x);
            let touches = distance(wall.x, x) < 1e-6 * radius;
            let is_new = inside.iter().all(|&other| distance(other, x) > 1e-8 * radius);
            // A peak that is centred outside still reaches in, most of all at the nearest wall.
            let place = if self.domain.encloses(x) { x } else { wall.x };
            if is_new && data.iter().any(|(_, field)| is_rough(&|x| field.at(self.global(x)))) {
                inside.push(place);
            }
            let on_surface = |field: &Field, x| {
                let (x, normal) = self.domain.pieces()[wall.piece].surface.nearest(x);
                field.on_boundary(self.global(x), normal)
            };
            if touches
                && self
                    .varying_wall_data(wall.piece)
                    .iter()
                    .any(|(_, field)| is_rough(&|x| on_surface(field, x)))
            {
                on_wall.push(wall);
            }
        }
        (self.landmarks, self.wall_landmarks) = (inside, on_wall);
    }

    fn breaks_along(&self, piece: usize) -> Result<Vec<f64>, Error> {
        let Surface::Path(path) = &self.domain.pieces()[piece].surface else { return Ok(Vec::new()) };
        // A loop is searched from an odd place, since a break often lies where it starts.
        let start = if matches!(path, Path::Loop(_)) { 0.137_035 } else { 0.0 };
        let velocity = path.jet(start)[1];
        let grain = (self.grain / dot(velocity, velocity).sqrt()).max(2.0 * f64::EPSILON);
        let mut found: Vec<f64> = Vec::new();
        for (datum, field) in self.varying_wall_data(piece) {
            let marks = self.wall_landmarks.iter().filter(|wall| wall.piece == piece);
            let hints = marks.map(|wall| start + (path.nearest(wall.x) - start).rem_euclid(1.0));
            let function = |s: f64| {
                let (x, normal) = path.at(s);
                field.on_boundary(self.global(x), normal)
            };
            if let (breaks, true) = breaks::find(function, [start, start + 1.0], hints, grain, 5000) {
                self.refuse_poles(datum, &breaks, |s| path.at(s).0)?;
                found.extend(breaks.iter().map(|found| found.at));
            }
        }
        // Where a plane meets the wall, the solution is as singular as at a break in the wall's own data.
        let crossings = self.planes.iter().flat_map(|&(axis, level)| path.crossings(axis, level));
        let crossings = crossings.map(|s| start + (s - start).rem_euclid(1.0));
        found.extend(crossings.filter(|s| (1e-9..1.0 - 1e-9).contains(&(s - start))));
        found.sort_by(f64::total_cmp);
        found.dedup_by(|a, b| *a - *b < 1e-9);
        Ok(found)
    }

    /// Searches lines along an axis. A break that stays put when its line is moved lies on a plane.
    fn find_planes(&mut self, datum: Datum, field: &Field, axis: usize) -> Result<(), Error> {
        let is_diffusion = datum == Datum::Diffusion;
        let (dim, radius) = (self.dim(), self.radius());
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
        let lines: Vec<_> = spread.map(|shares| self.domain.bounds().at(shares)).chain(marks).collect();
        let budget = if is_diffusion || dim == 1 { 40_000 } else { 1500 };
        for through in lines {
            for chord in self.chords(axis, through) {
                let at = |level: f64, offset: f64| -> Point {
                    std::array::from_fn(|i| {
                        if i == axis { level } else { through[i] + offset * f64::from(i < dim) }
                    })
                };
                let search = |span, offset, budget| {
                    let hints = self.landmarks.iter().map(|x| x[axis]);
                    breaks::find(
                        |level| field.at(self.global(at(level, offset))),
                        span,
                        hints,
                        self.grain,
                        budget,
                    )
                };
                let (found, complete) = search(chord, 0.0, budget);
                self.refuse_poles(datum, &found, |level| at(level, 0.0))?;
                if !complete && !is_diffusion {
                    // Rounding noise, or more waves than lines can follow: the residuals will tell.
                    return Ok(());
                }

                let stays = |level: f64| {
                    let close = |other: &Break| (other.at - level).abs() < 1e-10 * radius + 4.0 * self.grain;
                    let span = [level - 1e-3 * radius, level + 1.3e-3 * radius];
                    [-1e-3, 1e-3].iter().any(|share| search(span, share * radius, 400).0.iter().any(close))
                };
                let judged: Vec<_> =
                    found.iter().map(|found| complete && (dim == 1 || stays(found.at))).collect();
                for (Break { at: level, jumps, .. }, flat) in found.into_iter().zip(judged) {
                    let known = |&(own, at): &(usize, f64)| {
                        own == axis && (at - level).abs() < (1e-9 * radius).max(2.0 * self.grain)
                    };
                    if !flat || dim == 3 || self.options.plain.is_some() {
                        self.hidden_jump =
                            self.hidden_jump.or((jumps && is_diffusion).then(|| at(level, 0.0)));
                        continue;
                    }
                    let plane = self.planes.iter().copied().find(known);
                    self.planes.extend(plane.is_none().then_some((axis, level)));
                    self.interfaces.extend((jumps && is_diffusion).then(|| plane.unwrap_or((axis, level))));
                }
            }
        }
        Ok(())
    }

    /// The stretches within the domain of the line along `axis` through a point.
    pub fn chords(&self, axis: usize, through: Point) -> Vec<[f64; 2]> {
        let mut cuts = Vec::new();
        for piece in self.domain.pieces() {
            match &piece.surface {
                Surface::Face { bounds, normal } => {
                    cuts.extend((normal[axis] != 0.0).then_some(bounds.min[axis]))
                }
                Surface::Path(path) => {
                    cuts.extend(
                        path.crossings(1 - axis, through[1 - axis]).iter().map(|&s| path.jet(s)[0][axis]),
                    );
                }
                Surface::Sphere { center, radius, .. } => {
                    let square = radius.powi(2) - distance(through, *center).powi(2)
                        + (through[axis] - center[axis]).powi(2);
                    cuts.extend(
                        [-1.0, 1.0]
                            .iter()
                            .filter(|_| square > 0.0)
                            .map(|sign| center[axis] + sign * square.sqrt()),
                    );
                }
            }
        }
        cuts.sort_by(f64::total_cmp);
        let is_inside = |&[low, high]: &[f64; 2]| {
            let mut middle = through;
            middle[axis] = (low + high) / 2.0;
            low < high && self.domain.encloses(middle)
        };
        cuts.windows(2).map(|pair| [pair[0], pair[1]]).filter(is_inside).collect()
    }
}
