//! The lengths on which eigenfunctions under a level can vary, place by place.
//!
//! The bounding box is bisected until the coefficients can hide nothing in any part. A part then asks for its own
//! size, and for the local wavelength over 2π. A part in which such eigenfunctions only decay asks for nothing.

use std::collections::VecDeque;

use rflab_core::random::Stream;
use rflab_problem::geometry::{Bounds, Point};

use super::spread::{OFF_CENTRE, SINGULAR_WIDTH, Spread, halves};
use crate::equation::{Equation, Well};
use crate::sampling::lattice;

/// A box of width h is smooth if the potential varies on its complex neighbourhood by at most this many times a/h², or
/// its own least size. A larger bound passes a well that binds a mode in a box as wide as itself. A smaller one takes
/// more boxes.
const SMOOTH: f64 = 8.0;
/// A well whose depth changes by more than a/h² in a box of width h shapes the modes. They then need waves of this
/// wavenumber times h. With a lower one, each halving of the patches about it costs a level. At 14, the
/// oscillator in the plane takes over twice as long.
const SHAPED: f64 = 6.0;
/// A feature is negligible if its integral across the box moves no eigenvalue by this fraction of a/L², the least
/// spacing in a domain of radius L. With more, a weak well may add an eigenvalue unseen; with less, the tails take
/// boxes.
pub const NEGLIGIBLE: f64 = 0.01;
/// By dimension, the fraction of the domain at which a jump or a zero of the diffusion is located well enough.
const DIFFUSION_WIDTH: [f64; 3] = [1e-11, 1e-5, 1e-2];
/// No box is bisected under this many rounding units.
const THINNEST: f64 = 256.0;
/// By dimension, the most boxes. A line has room for a thousand wells.
const MOST_BOXES: [usize; 3] = [60_000, 6000, 3000];
/// The cells across a typical chord of the domain and across a hole, at least. With fewer, the grid may miss the hole;
/// more only enlarge it.
const ACROSS: f64 = 3.0;
/// The lines along each axis whose chords are measured.
const CHORDS: usize = 9;

/// A box, with the lengths that it asks for along the axes.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub bounds: Bounds,
    pub lengths: Point,
    /// The local wavenumber. Zero if only the geometry or the diffusion asks.
    pub wavenumber: f64,
}

impl Scale {
    /// What a trial space has to resolve here. If `strictly`, that includes the box's own size.
    pub fn well(&self, strictly: bool) -> Option<Well> {
        let shortest = self.lengths.into_iter().fold(f64::INFINITY, f64::min);
        let wavenumber = if strictly { self.wavenumber.max(2.0 / shortest) } else { self.wavenumber };
        (self.wavenumber > 0.0).then_some(Well { bounds: self.bounds, wavenumber })
    }
}

/// What the shape of the domain asks for, at any level.
pub fn of_geometry(equation: &Equation) -> Vec<Scale> {
    let (domain, dim) = (&equation.domain, equation.dim());
    let typical_chord = |axis: usize| {
        let lines = lattice(dim, &mut Stream::new(0, &["chords"])).take(if dim == 1 { 1 } else { CHORDS });
        let chords = lines.flat_map(|fractions| domain.chords(axis, domain.bounds().at(fractions)));
        let mut lengths: Vec<_> = chords.map(|[low, high]| high - low).collect();
        lengths.sort_by(f64::total_cmp);
        lengths.get(lengths.len() / 2).copied().unwrap_or(equation.radius())
    };
    let scale = |bounds: Bounds, length: &dyn Fn(usize) -> f64| {
        let lengths =
            std::array::from_fn(|axis| if axis < dim { length(axis) / ACROSS } else { f64::INFINITY });
        Scale { bounds, lengths, wavenumber: 0.0 }
    };
    let holes = domain.parts()[1..].iter().map(|hole| hole.shape.bounds());
    let holes = holes.map(|bounds| scale(bounds, &|axis| 2.0 * bounds.half_widths()[axis]));
    holes.chain([scale(domain.bounds(), &typical_chord)]).collect()
}

/// What the coefficients ask for under a level. `None` if that takes too many boxes.
pub fn of_coefficients(equation: &Equation, level: f64) -> Option<Vec<Scale>> {
    let (mut pending, mut scales) = (VecDeque::from([equation.domain.bounds()]), Vec::new());
    for _ in 0..MOST_BOXES[equation.dim() - 1] {
        let Some(bounds) = pending.pop_front() else { return Some(scales) };
        match judge(equation, level, &bounds) {
            Verdict::Bisect(axis) => pending.extend(halves(equation, &bounds, axis)),
            Verdict::Asks(scale) => scales.push(scale),
        }
    }
    None
}

enum Verdict {
    Bisect(usize),
    Asks(Scale),
}

fn judge(equation: &Equation, level: f64, bounds: &Bounds) -> Verdict {
    let (problem, dim, radius) = (&equation.problem, equation.dim(), equation.radius());
    let (widths, x) = (bounds.half_widths().map(|half| 2.0 * half), equation.global(bounds.at(OFF_CENTRE)));
    let (matrix, mut lengths) = (problem.diffusion.at(x, dim), [f64::INFINITY; 3]);
    let a = (0..dim).map(|axis| matrix[axis][axis].abs()).fold(f64::INFINITY, f64::min);
    let mut ask_size = |spread: &Spread| {
        (0..dim).filter(|&axis| spread.axes[axis]).for_each(|axis| lengths[axis] = widths[axis])
    };
    let can_bisect = |axis: usize| widths[axis] > THINNEST * equation.rounding;

    // The diffusion has to stay within a factor of 2, and the advection within a cell Péclet number of 1.
    let diagonal = (0..dim)
        .filter_map(|axis| problem.diffusion.entry(axis, axis))
        .take(problem.diffusion.fields().len());
    for field in diagonal.filter(|field| field.constant().is_none()) {
        let spread = Spread::of(equation, field, bounds);
        let (axis, ratio) = (spread.axis(bounds), spread.range.width() / spread.range.low.max(0.0));
        let width = widths[axis] / radius;
        if ratio > 1.0 && ratio * width > NEGLIGIBLE && width > DIFFUSION_WIDTH[dim - 1] && can_bisect(axis) {
            return Verdict::Bisect(axis);
        }
        ask_size(&spread);
    }
    for field in problem.advection.iter().filter(|field| field.constant().is_none()) {
        let spread = Spread::of(equation, field, bounds);
        let (axis, change) = (spread.axis(bounds), spread.range.width());
        let is_fine = if change.is_finite() {
            change * widths[axis] <= a
        } else {
            widths[axis] <= SINGULAR_WIDTH * radius
        };
        if !is_fine && can_bisect(axis) {
            return Verdict::Bisect(axis);
        }
        ask_size(&spread);
    }

    let potential = Spread::of_potential(equation, level, bounds);
    if potential.range.low >= 0.0 {
        return Verdict::Asks(Scale { bounds: *bounds, lengths, wavenumber: 0.0 });
    }
    let (axis, sample) = (potential.axis(bounds), problem.reaction.at(x) - level * problem.mass.at(x));
    let (h, is_bounded) = (widths[axis], potential.range.width().is_finite());
    let is_fine = if is_bounded {
        potential.variation <= SMOOTH * (a / (h * h)).max(-potential.range.high / SMOOTH)
            || potential.range.width() * h * radius <= NEGLIGIBLE * a
    } else {
        h <= SINGULAR_WIDTH * radius && sample.abs() * h * h <= NEGLIGIBLE * a
    };
    if !is_fine && potential.axes[axis] && can_bisect(axis) {
        return Verdict::Bisect(axis);
    }
    ask_size(&potential);
    let depth = if is_bounded { -potential.range.low } else { -sample }.max(0.0);
    for (i, length) in lengths[..dim].iter_mut().enumerate() {
        // A wave along a weak slanted direction is short along the axes too: this is about 1/(A⁻¹)ᵢᵢ.
        let rests =
            (0..dim).filter(|&j| j != i).map(|j| matrix[i][i] - matrix[i][j] * matrix[j][i] / matrix[j][j]);
        *length = length.min((rests.fold(matrix[i][i], f64::min) / depth).sqrt());
    }
    let shapes = is_bounded && !potential.may_break && potential.range.width() * h * h > a;
    let wavenumber = (depth / a).sqrt().max(if shapes { SHAPED / h } else { f64::MIN_POSITIVE });
    Verdict::Asks(Scale { bounds: *bounds, lengths, wavenumber })
}
