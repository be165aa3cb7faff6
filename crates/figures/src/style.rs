//! Colours, markers and sizes.

use plotters::element::{Drawable, PointCollection};
use plotters::prelude::{Color, DrawingBackend, RGBColor, ShapeStyle};
use plotters_backend::{BackendCoord, DrawingErrorKind};

use crate::page::{Point, units};

pub const INK: RGBColor = RGBColor(34, 34, 34);
pub const GREY: RGBColor = RGBColor(102, 102, 102);
pub const GRID: RGBColor = RGBColor(234, 234, 234);
pub const FRAME: RGBColor = RGBColor(85, 85, 85);
pub const ALARM: RGBColor = RGBColor(178, 24, 43);

pub const TITLE_SIZE: f64 = 15.0;
pub const HEADING_SIZE: f64 = 13.0;
pub const LABEL_SIZE: f64 = 13.0;
pub const SMALL_SIZE: f64 = 11.5;
pub const NOTE_SIZE: f64 = 10.5;

/// The width of frames and grids.
pub const HAIRLINE: f64 = 0.75;

/// Six of Okabe and Ito's colours and three of Paul Tol's, all chosen for colour-blind readers.
pub const PALETTE: [RGBColor; 9] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(51, 34, 136),
    RGBColor(136, 34, 85),
    RGBColor(153, 153, 51),
];

pub fn pen(colour: RGBColor, width: f64) -> ShapeStyle {
    colour.stroke_width(units(width).unsigned_abs())
}

/// In radii of the circle, which the others clear, so that coincident markers all show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Circle,
    Polygon(&'static [Point]),
    /// Two strokes through the centre, at right angles. The point is the end of one.
    Cross(Point),
}

impl Shape {
    pub const SQUARE: Self = Self::Polygon(&[(-1.25, -1.25), (1.25, -1.25), (1.25, 1.25), (-1.25, 1.25)]);
    pub const TRIANGLE: Self = Self::Polygon(&[(0.0, -1.7), (1.5, 0.95), (-1.5, 0.95)]);
    pub const DIAMOND: Self = Self::Polygon(&[(0.0, -1.8), (1.5, 0.0), (0.0, 1.8), (-1.5, 0.0)]);
    pub const TIMES: Self = Self::Cross((1.2, 1.2));
    pub const PLUS: Self = Self::Cross((1.65, 0.0));

    /// One shape for each colour of the palette.
    pub const ALL: [Self; PALETTE.len()] = [
        Self::Circle,
        Self::SQUARE,
        Self::TRIANGLE,
        Self::DIAMOND,
        Self::Polygon(&[(0.0, 1.7), (1.5, -0.95), (-1.5, -0.95)]),
        Self::TIMES,
        Self::PLUS,
        Self::Polygon(&[(-1.7, 0.0), (0.95, 1.5), (0.95, -1.5)]),
        Self::Polygon(&[(1.7, 0.0), (-0.95, 1.5), (-0.95, -1.5)]),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marker {
    pub shape: Shape,
    pub radius: f64,
    pub filled: bool,
    pub colour: RGBColor,
}

/// A marker at a point, as an element of plotters.
pub struct Mark<Coordinate>(pub Coordinate, pub Marker);

impl<'a, Coordinate> PointCollection<'a, Coordinate> for &'a Mark<Coordinate> {
    type Point = &'a Coordinate;
    type IntoIter = std::iter::Once<&'a Coordinate>;

    fn point_iter(self) -> Self::IntoIter {
        std::iter::once(&self.0)
    }
}

impl<Coordinate, DB: DrawingBackend> Drawable<DB> for Mark<Coordinate> {
    fn draw<I: Iterator<Item = BackendCoord>>(
        &self,
        mut centres: I,
        backend: &mut DB,
        _: (u32, u32),
    ) -> Result<(), DrawingErrorKind<DB::ErrorType>> {
        let Marker { shape, radius, filled, colour } = self.1;
        let Some(centre) = centres.next() else { return Ok(()) };
        let corner = |&(x, y): &Point| (centre.0 + units(radius * x), centre.1 + units(radius * y));
        let outline = pen(colour, 1.0);
        match shape {
            // A line of no length with round ends is the shortest way to write a disc.
            Shape::Circle if filled => backend.draw_path([centre, centre], &pen(colour, 2.0 * radius)),
            Shape::Circle => backend.draw_circle(centre, units(radius).unsigned_abs(), &outline, false),
            Shape::Polygon(corners) if filled => backend.fill_polygon(corners.iter().map(corner), &outline),
            Shape::Polygon(corners) => {
                backend.draw_path(corners.iter().chain(&corners[..1]).map(corner), &outline)
            }
            Shape::Cross((x, y)) => [[(x, y), (-x, -y)], [(-y, x), (y, -x)]]
                .iter()
                .try_for_each(|stroke| backend.draw_path(stroke.iter().map(corner), &outline)),
        }
    }
}
