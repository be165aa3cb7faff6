//! The part of the domain within a box.

mod points;

use rflab_problem::geometry::{Bounds, Path, Point, Surface, along, distance};

use crate::equation::Equation;

/// Levels that differ by fewer rounding units than this are the same level.
pub const SAME_LEVEL: f64 = 4.0;
/// A vertex of a cell is tested this many rounding units inside the cell, so that a boundary along its side does not decide.
const INSET: f64 = 8.0;
/// The vertices of a rectangle, as fractions of its sides.
pub const VERTICES: [Point; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];

/// A connected part of one piece of the boundary. Only in two dimensions is it less than the whole piece.
#[derive(Clone, Copy, Debug)]
pub struct Facet {
    pub piece: usize,
    /// The parameters of its ends. On a loop they may exceed 1.
    pub span: [f64; 2],
    /// Whether it is a whole loop, with no ends.
    pub closed: bool,
}

impl Facet {
    pub fn surface<'a>(&self, equation: &'a Equation) -> &'a Surface {
        &equation.domain.pieces()[self.piece].surface
    }

    /// Its curve, in two dimensions.
    pub fn path<'a>(&self, equation: &'a Equation) -> Option<&'a Path> {
        self.surface(equation).path()
    }

    /// Whether it lies in the plane, and has this point for an end.
    pub fn ends_at(&self, equation: &Equation, x: Point) -> bool {
        self.path(equation)
            .is_some_and(|path| self.span.iter().any(|&s| distance(path.jet(s)[0], x) <= equation.rounding))
    }

    /// Parameters from end to end, with their points. Both coordinates are monotone between them.
    pub fn outline(&self, path: &Path) -> Vec<(f64, Point)> {
        let [low, high] = self.span;
        let mut outline = vec![(low, path.jet(low)[0])];
        if path.curve().is_some() {
            let knots = path.knots();
            let turns =
                (0..3).flat_map(|turn| knots[1..].iter().map(move |&(s, x)| (s + f64::from(turn), x)));
            outline.extend(turns.skip_while(|knot| knot.0 <= low).take_while(|knot| knot.0 < high));
        }
        outline.push((high, path.jet(high)[0]));
        outline
    }

    /// The facets between these parameters.
    fn divided(&self, cuts: &[f64]) -> Vec<Self> {
        let [low, high] = self.span;
        let within = cuts.iter().map(|s| low + (s - low).rem_euclid(1.0));
        let mut ends: Vec<_> = within.filter(|s| *s < high).collect();
        ends.sort_by(f64::total_cmp);
        match ends.first() {
            None => return vec![*self],
            Some(first) if self.closed => ends.push(first + 1.0),
            Some(_) => ends = [&[low], &ends[..], &[high]].concat(),
        }
        ends.windows(2).map(|pair| Self { span: [pair[0], pair[1]], closed: false, ..*self }).collect()
    }
}

/// The plane on which a coordinate has this level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    pub axis: usize,
    pub level: f64,
}

#[derive(Clone, Debug)]
pub struct Region {
    /// The box. The cells of all patches tile the domain's bounding box.
    pub cell: Bounds,
    /// The smallest box that holds the region.
    pub bounds: Bounds,
    /// The domain's boundary within the cell.
    pub facets: Vec<Facet>,
    /// The subdomain of which it is a part. Its facets are pieces of that, and its methods take that or the whole equation.
    pub subdomain: Option<usize>,
}

impl Region {
    /// The whole domain. `breaks` may have, for each piece of the boundary, parameters at which its facets end.
    pub fn whole(equation: &Equation, breaks: &[Vec<f64>]) -> Self {
        let mut facets = Vec::new();
        for (piece, own) in equation.domain.pieces().iter().enumerate() {
            let closed = matches!(
                own.surface,
                Surface::Path(Path::Loop(_)) | Surface::Wall { path: Path::Loop(_), .. }
            );
            facets.extend(
                Facet { piece, span: [0.0, 1.0], closed }
                    .divided(breaks.get(piece).map_or(&[], Vec::as_slice)),
            );
        }
        Self {
            cell: equation.domain.bounds(),
            bounds: equation.domain.bounds(),
            facets,
            subdomain: equation.number(),
        }
    }

    /// Whether a cut lies strictly within the bounds.
    pub fn is_cut_by(&self, Cut { axis, level }: Cut) -> bool {
        self.bounds.min[axis] < level && level < self.bounds.max[axis]
    }

    /// The parts below and above such a cut. Not in three dimensions.
    pub fn split(&self, equation: &Equation, Cut { axis, level }: Cut) -> [Self; 2] {
        let equation = equation.on(self.subdomain);
        let (mut cells, mut facets) = ([self.cell; 2], [Vec::new(), Vec::new()]);
        (cells[0].max[axis], cells[1].min[axis]) = (level, level);
        let slack = SAME_LEVEL * equation.rounding;
        for facet in &self.facets {
            let Some(path) = facet.path(equation) else {
                let (end, _) = facet.surface(equation).nearest([0.0; 3]);
                facets[usize::from(end[axis] > level)].push(*facet);
                continue;
            };
            for part in facet.divided(&path.crossings(axis, level)) {
                let (middle, normal) = path.at((part.span[0] + part.span[1]) / 2.0);
                // A facet that lies in the plane belongs to the side on which it has the domain.
                if distance(middle, path.jet(part.span[0])[0]) > slack {
                    facets[usize::from(along(middle, -slack, normal)[axis] > level)].push(part);
                }
            }
        }
        [0, 1].map(|half| Self::within(equation, cells[half], std::mem::take(&mut facets[half])))
    }

    fn within(equation: &Equation, cell: Bounds, facets: Vec<Facet>) -> Self {
        let mut points = Vec::new();
        for facet in &facets {
            match facet.path(equation) {
                Some(path) => points.extend(facet.outline(path).iter().map(|knot| knot.1)),
                None => points.push(facet.surface(equation).nearest([0.0; 3]).0),
            }
        }
        for vertex in VERTICES {
            let inward =
                std::array::from_fn(
                    |axis| if axis < equation.dim() { 1.0 - 2.0 * vertex[axis] } else { 0.0 },
                );
            if equation.domain.encloses(along(cell.at(vertex), INSET * equation.rounding_in(&cell), inward)) {
                points.push(cell.at(vertex));
            }
        }
        Self {
            cell,
            bounds: Bounds::around(points.into_iter().map(|x| cell.clamp(x))),
            facets,
            subdomain: equation.number(),
        }
    }

    pub fn holds(&self, equation: &Equation, x: Point) -> bool {
        self.bounds.contains(x) && (self.facets.is_empty() || equation.on(self.subdomain).domain.encloses(x))
    }

    /// The distance from x to the bounds.
    pub fn gap(&self, x: Point) -> f64 {
        distance(self.bounds.clamp(x), x)
    }

    /// The least half-width.
    pub fn thickness(&self, dim: usize) -> f64 {
        self.bounds.half_widths()[..dim].iter().copied().fold(f64::INFINITY, f64::min)
    }

    /// The intervals within the region of the line along `axis` through a point.
    pub fn chords(&self, equation: &Equation, axis: usize, through: Point) -> Vec<[f64; 2]> {
        let equation = equation.on(self.subdomain);
        let (low, high) = (self.bounds.min[axis], self.bounds.max[axis]);
        let chords =
            if self.facets.is_empty() { vec![[low, high]] } else { equation.domain.chords(axis, through) };
        chords.into_iter().map(|[a, b]| [a.max(low), b.min(high)]).filter(|[a, b]| a < b).collect()
    }

    /// The levels along an axis at which a facet ends or turns back, ascending.
    pub fn turning_levels(&self, equation: &Equation, axis: usize) -> Vec<f64> {
        let equation = equation.on(self.subdomain);
        let mut levels = vec![self.bounds.min[axis], self.bounds.max[axis]];
        for facet in &self.facets {
            let path = match facet.surface(equation) {
                Surface::Path(path) => path,
                Surface::Wall { path, .. } if axis < 2 => path,
                surface => {
                    levels.extend([surface.bounds().min[axis], surface.bounds().max[axis]]);
                    continue;
                }
            };
            let mut outline: Vec<_> = facet.outline(path).iter().map(|knot| knot.1[axis]).collect();
            if facet.closed {
                outline.push(outline[1]);
            } else {
                levels.extend([outline[0], outline[outline.len() - 1]]);
            }
            levels.extend(outline.windows(3).filter(|x| (x[1] > x[0]) != (x[2] > x[1])).map(|x| x[1]));
        }
        levels.retain(|level| (self.bounds.min[axis]..=self.bounds.max[axis]).contains(level));
        levels.sort_by(f64::total_cmp);
        levels.dedup_by(|a, b| *a - *b <= SAME_LEVEL * equation.rounding);
        levels
    }
}
