//! Places on the page. Lengths are in the figure's pixels, and y grows downwards.

use plotters::coord::Shift;
use plotters::drawing::DrawingAreaErrorKind;
use plotters::prelude::{DrawingArea, DrawingBackend};

/// plotters has whole coordinates, so it draws in units this much finer than a pixel.
pub const UNITS_PER_PIXEL: f64 = 4.0;

pub type Point = (f64, f64);
pub type Page<DB> = DrawingArea<DB, Shift>;
pub type Drawn<DB, T = ()> = Result<T, DrawingAreaErrorKind<<DB as DrawingBackend>::ErrorType>>;

pub fn units(length: f64) -> i32 {
    (length * UNITS_PER_PIXEL).round() as i32
}

pub fn at((x, y): Point) -> (i32, i32) {
    (units(x), units(y))
}

#[derive(Clone, Copy, Debug)]
pub struct Rectangle {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Rectangle {
    pub fn width(&self) -> f64 {
        self.right - self.left
    }

    pub fn height(&self) -> f64 {
        self.bottom - self.top
    }

    pub fn centre(&self) -> Point {
        (self.left.midpoint(self.right), self.top.midpoint(self.bottom))
    }

    /// The corners in order, with the first repeated.
    pub fn outline(&self) -> Vec<Point> {
        let Self { left, top, right, bottom } = *self;
        vec![(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
    }
}

/// Pixels that index a palette, row by row from the top, and their place on the page.
pub struct Image {
    pub area: Rectangle,
    pub columns: usize,
    pub pixels: Vec<u8>,
    pub palette: Vec<[u8; 3]>,
}

impl Image {
    pub fn size(&self) -> (u32, u32) {
        (self.columns as u32, (self.pixels.len() / self.columns) as u32)
    }
}
