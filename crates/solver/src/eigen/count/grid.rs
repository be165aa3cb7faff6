//! The eigenvalue problem by cell-centred finite volumes, on a tensor grid.
//!
//! A cell is kept if its centre is in the domain. Where a line of centres leaves the domain, the condition is imposed
//! at the true distance (Gibou, Fedkiw, Cheng and Kang, J. Comput. Phys. 176, 2002), so the eigenvalues are of
//! second order, except at a curved flux boundary. On a line, advection is taken by Scharfetter and Gummel's flux.

use rflab_problem::geometry::{BoundaryPoint, Point};
use rflab_problem::{Error, Matrix};

use super::inertia::Stencil;
use crate::equation::Equation;

/// A centre counts as at least this fraction of its cell from the boundary, so that the matrix stays finite.
const NEAREST: f64 = 1e-6;
/// A group of cells with no link to the others is dropped if it has under this fraction of all. It is a fragment of a
/// sharp corner, which under a flux condition would add a false eigenvalue. With more, a real lobe of the domain may be
/// dropped.
const FRAGMENT: f64 = 0.03;

struct Cell {
    place: [usize; 3],
    /// The same, counted from the nearer of two periodic sides.
    folded: [usize; 3],
    center: Point,
    widths: Point,
    diffusion: Matrix,
    /// For each axis, what lies below and above.
    links: [[Link; 2]; 3],
}

#[derive(Clone, Copy)]
enum Link {
    None,
    Cell(usize),
    /// A Dirichlet boundary, at this distance.
    Dirichlet(f64),
    /// A flux boundary, with the flux through a unit of the cell's face for u = 1 at its centre.
    Flux(f64),
}

/// K − λM, where M is diagonal.
pub struct Grid {
    masses: Vec<f64>,
    stiffness: Stiffness,
}

enum Stiffness {
    /// For each cell: its row's sum, and its entries for the cells below and above, with their signs changed.
    Line(Vec<[f64; 3]>),
    Sparse {
        diagonal: Vec<f64>,
        stencil: Stencil,
    },
}

impl Grid {
    /// `edges` has an entry for each of the three axes: [−½, ½] for one that the domain lacks.
    pub fn new(equation: &Equation, edges: &[Vec<f64>; 3]) -> Result<Self, Error> {
        let cells = cells(equation, edges)?;
        let (mut reactions, mut masses) = (Vec::new(), Vec::new());
        for cell in &cells {
            let (x, volume) = (equation.global(cell.center), cell.widths.iter().product::<f64>());
            // A centre may hit a singular point.
            reactions.push(
                Some(volume * equation.problem.reaction.at(x)).filter(|c| c.is_finite()).unwrap_or(0.0),
            );
            masses.push(volume * equation.problem.mass_at(x)?);
        }
        let stiffness = if equation.dim() == 1 && !equation.periodic[0] {
            line(equation, &cells, &reactions)
        } else {
            sparse(&cells, reactions)
        };
        Ok(Self { masses, stiffness })
    }

    /// The number of eigenvalues under a level, and the operations that it took.
    pub fn count(&self, level: f64) -> (usize, f64) {
        match &self.stiffness {
            Stiffness::Sparse { diagonal, stencil } => {
                let shifted: Vec<_> =
                    diagonal.iter().zip(&self.masses).map(|(own, mass)| own - level * mass).collect();
                stencil.negative_pivots(&shifted)
            }
            Stiffness::Line(rows) => {
                // Sturm's sequence, on the rows' sums: the entries of tiny cells would cancel.
                let (mut count, mut carried) = (0, 0.0);
                for ([sum, below, above], mass) in rows.iter().zip(&self.masses) {
                    let sum = sum - level * mass + below * carried;
                    count += usize::from(sum + above < 0.0);
                    carried = if sum + above == 0.0 { -1.0 / f64::EPSILON } else { sum / (sum + above) };
                }
                (count, rows.len() as f64)
            }
        }
    }
}

/// The cells whose centres are in the domain, with their links.
fn cells(equation: &Equation, edges: &[Vec<f64>; 3]) -> Result<Vec<Cell>, Error> {
    let centers = edges
        .each_ref()
        .map(|edges| edges.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0).collect::<Vec<_>>());
    let [nx, ny, nz] = centers.each_ref().map(Vec::len);
    let (mut cells, mut numbers) = (Vec::<Cell>::new(), vec![None::<u32>; nx * ny * nz]);
    let center = |place: [usize; 3]| [0, 1, 2].map(|axis| centers[axis][place[axis]]);
    for axis in 0..equation.dim() {
        let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
        for line in 0..centers[u].len() * centers[v].len() {
            let mut place = [0; 3];
            (place[u], place[v]) = (line % centers[u].len(), line / centers[u].len());
            for chord in equation.domain.chords(axis, center(place)) {
                let ([first, end], mut run) =
                    (chord.map(|end| centers[axis].partition_point(|x| *x < end)), Vec::new());
                for index in first..end {
                    place[axis] = index;
                    let number = &mut numbers[place[0] + nx * (place[1] + ny * place[2])];
                    if axis == 0 {
                        *number = Some(cells.len() as u32);
                        cells.push(Cell {
                            place,
                            folded: place,
                            center: center(place),
                            widths: [0, 1, 2]
                                .map(|axis| edges[axis][place[axis] + 1] - edges[axis][place[axis]]),
                            diffusion: equation.problem.diffusion_at(equation.global(center(place)))?,
                            links: [[Link::None; 2]; 3],
                        });
                    }
                    run.extend(number.map(|number| number as usize));
                }
                for pair in run.windows(2) {
                    if cells[pair[0]].place[axis] + 1 == cells[pair[1]].place[axis] {
                        cells[pair[0]].links[axis][1] = Link::Cell(pair[1]);
                        cells[pair[1]].links[axis][0] = Link::Cell(pair[0]);
                    }
                }
                for (side, &cell) in [run.first(), run.last()].into_iter().flatten().enumerate() {
                    cells[cell].links[axis][side] = boundary(equation, &cells[cell], axis, chord[side]);
                }
            }
        }
    }
    for axis in (0..3).filter(|&axis| equation.periodic[axis]) {
        let last = centers[axis].len() - 1;
        for number in 0..cells.len() {
            let mut place = cells[number].place;
            place[axis] = last;
            let opposite = numbers[place[0] + nx * (place[1] + ny * place[2])]
                .filter(|_| cells[number].place[axis] == 0);
            if let Some(other) = opposite.map(|other| other as usize).filter(|&other| other != number) {
                (cells[number].links[axis][0], cells[other].links[axis][1]) =
                    (Link::Cell(other), Link::Cell(number));
            }
        }
        // Folded in two, the grid has linked cells side by side, as the dissection needs.
        cells.iter_mut().for_each(|cell| cell.folded[axis] = cell.place[axis].min(last - cell.place[axis]));
    }
    Ok(if equation.dim() == 1 { cells } else { without_fragments(cells) })
}

/// The link from a cell to the boundary at this level along an axis.
fn boundary(equation: &Equation, cell: &Cell, axis: usize, level: f64) -> Link {
    let distance = (level - cell.center[axis]).abs().max(NEAREST * cell.widths[axis]);

    if (0..equation.domain.pieces().len()).all(|piece| equation.is_dirichlet(piece)) {
        return Link::Dirichlet(distance);
    }
    let point @ BoundaryPoint { piece, normal, .. } =
        equation.domain.nearest(std::array::from_fn(|i| if i == axis { level } else { cell.center[i] }));
    if equation.is_dirichlet(piece) {
        return Link::Dirichlet(distance);
    }
    // The faces across all axes share the boundary's area, each by its component of the normal.
    let alpha = equation.condition(point).map_or(0.0, |condition| condition.0.row.value) * normal[axis].abs();
    // In series with the diffusion. A negative α is limited to what the cell resolves.
    Link::Flux(alpha / (1.0 + alpha * distance / cell.diffusion[axis][axis]).max(0.5))
}

fn without_fragments(mut cells: Vec<Cell>) -> Vec<Cell> {
    let (mut is_seen, mut is_kept) = (vec![false; cells.len()], vec![true; cells.len()]);
    for start in 0..cells.len() {
        let (mut group, mut next) = (Vec::from_iter((!is_seen[start]).then_some(start)), 0);
        is_seen[start] = true;
        while let Some(&cell) = group.get(next) {
            for link in cells[cell].links.as_flattened() {
                if let Link::Cell(other) = *link
                    && !std::mem::replace(&mut is_seen[other], true)
                {
                    group.push(other);
                }
            }
            next += 1;
        }
        let is_loose = |&cell: &usize| {
            cells[cell].links.as_flattened().iter().all(|link| !matches!(link, Link::Dirichlet(_)))
        };
        if (group.len() as f64) < FRAGMENT * cells.len() as f64 && group.iter().any(is_loose) {
            group.into_iter().for_each(|cell| is_kept[cell] = false);
        }
    }
    let numbers: Vec<_> = is_kept
        .iter()
        .scan(0, |count, &kept| Some(std::mem::replace(count, *count + usize::from(kept))))
        .collect();
    let mut kept = is_kept.into_iter();
    cells.retain(|_| kept.next() == Some(true));
    for link in cells.iter_mut().flat_map(|cell| cell.links.as_flattened_mut()) {
        if let Link::Cell(other) = link {
            *other = numbers[*other];
        }
    }
    cells
}

/// The flux from a cell along a link, through a unit of its face, for u = 1 in the cell and 0 beyond.
fn conductance(cells: &[Cell], cell: &Cell, axis: usize, link: Link) -> f64 {
    let resistance = |cell: &Cell| cell.widths[axis] / (2.0 * cell.diffusion[axis][axis]);
    match link {
        Link::None => 0.0,
        Link::Cell(other) => 1.0 / (resistance(cell) + resistance(&cells[other])),
        Link::Dirichlet(distance) => cell.diffusion[axis][axis] / distance,
        Link::Flux(conductance) => conductance,
    }
}

fn line(equation: &Equation, cells: &[Cell], reactions: &[f64]) -> Stiffness {
    // Bernoulli's function of the Péclet number towards the neighbour.
    let upwind = |peclet: f64| if peclet == 0.0 { 1.0 } else { peclet / peclet.exp_m1() };
    let row = |(cell, &reaction): (&Cell, &f64)| {
        let mut row = [reaction, 0.0, 0.0];
        for (side, link) in cell.links[0].into_iter().enumerate() {
            let (sign, plain) = (2.0 * side as f64 - 1.0, conductance(cells, cell, 0, link));
            // Just within the cell, as the advection may jump at its face or be infinite at the boundary.
            let within = equation.global([cell.center[0] + sign * cell.widths[0] / 4.0, 0.0, 0.0]);
            let half = |cell: &Cell, x: Point| {
                equation.problem.advection[0].at(x) * cell.widths[0] / (2.0 * cell.diffusion[0][0])
            };
            match link {
                Link::Cell(other) => {
                    let beyond = equation.global([
                        cells[other].center[0] - sign * cells[other].widths[0] / 4.0,
                        0.0,
                        0.0,
                    ]);
                    row[1 + side] = plain * upwind(sign * (half(cell, within) + half(&cells[other], beyond)));
                }
                _ => row[0] += plain * upwind(sign * half(cell, within)),
            }
        }
        row
    };
    Stiffness::Line(cells.iter().zip(reactions).map(row).collect())
}

fn sparse(cells: &[Cell], mut diagonal: Vec<f64>) -> Stiffness {
    let mut entries = vec![Vec::new(); cells.len()];
    for (number, cell) in cells.iter().enumerate() {
        let volume: f64 = cell.widths.iter().product();
        for (axis, link) in (0..3).flat_map(|axis| cell.links[axis].map(|link| (axis, link))) {
            let entry = conductance(cells, cell, axis, link) * volume / cell.widths[axis];
            diagonal[number] += entry;
            if let Link::Cell(other) = link {
                entries[number].push((other, -entry));
            }
        }
        for (a, b, entry) in mixed_derivatives(cells, number) {
            if a == b {
                diagonal[a] += 2.0 * entry;
            } else {
                entries[a].push((b, entry));
                entries[b].push((a, entry));
            }
        }
    }
    Stiffness::Sparse {
        diagonal,
        stencil: Stencil { places: cells.iter().map(|cell| cell.folded).collect(), entries },
    }
}

/// The energy of a cell's mixed derivatives, as terms 2 · entry · u(a) u(b), from the one-sided differences in each
/// quadrant about its centre.
fn mixed_derivatives(cells: &[Cell], number: usize) -> Vec<(usize, usize, f64)> {
    let (Cell { widths, diffusion, links, .. }, mut terms) = (&cells[number], Vec::new());
    // A difference quotient, times the length for which it stands.
    let difference = |axis: usize, side: usize| {
        let sign = 2.0 * side as f64 - 1.0;
        match links[axis][side] {
            Link::None | Link::Flux(_) => vec![],
            Link::Dirichlet(_) => vec![(number, -sign)],
            Link::Cell(other) => {
                let factor = sign * widths[axis] / (widths[axis] + cells[other].widths[axis]);
                vec![(number, -factor), (other, factor)]
            }
        }
    };
    for (i, j) in [(0, 1), (0, 2), (1, 2)] {
        let (mixed, depth) = ((diffusion[i][j] + diffusion[j][i]) / 2.0, widths[3 - i - j]);
        for (s, t) in [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().filter(|_| mixed != 0.0) {
            // Across a flux boundary the derivative is free, and takes the value with the least energy.
            let relaxed = |free: usize, other: usize| {
                -mixed * mixed / diffusion[free][free] * widths[free] / widths[other] / 2.0
            };
            let (factor, first, second) = match (links[i][s], links[j][t]) {
                (Link::Flux(_), _) => (relaxed(i, j), difference(j, t), difference(j, t)),
                (_, Link::Flux(_)) => (relaxed(j, i), difference(i, s), difference(i, s)),
                _ => (mixed, difference(i, s), difference(j, t)),
            };
            for &(a, p) in &first {
                terms.extend(second.iter().map(|&(b, q)| (a, b, factor * depth * p * q)));
            }
        }
    }
    terms
}
