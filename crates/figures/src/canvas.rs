//! A drawing as a list of marks, from which both formats are written.
//!
//! Lengths are in SVG pixels, and y grows downwards.

pub type Point = (f64, f64);
pub type Colour = [u8; 3];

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

    pub fn contains(&self, (x, y): Point) -> bool {
        (self.left - 0.01..=self.right + 0.01).contains(&x)
            && (self.top - 0.01..=self.bottom + 0.01).contains(&y)
    }

    /// The corners in order, with the first repeated.
    pub fn outline(&self) -> Vec<Point> {
        let Self { left, top, right, bottom } = *self;
        vec![(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    pub colour: Colour,
    pub width: f64,
    /// Lengths drawn and skipped in turn; empty for a solid line.
    pub dashes: &'static [f64],
}

impl Pen {
    pub const fn solid(colour: Colour, width: f64) -> Self {
        Self { colour, width, dashes: &[] }
    }
}

/// Which part of a text stands at its position.
#[derive(Clone, Copy, Debug)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// The middle, of a text that reads upwards.
    Upright,
}

/// Pixels that index a palette, row by row from the top.
pub struct Image {
    pub columns: usize,
    pub pixels: Vec<u8>,
    pub palette: Vec<Colour>,
}

pub enum Mark {
    Lines {
        lines: Vec<Vec<Point>>,
        pen: Pen,
    },
    Polygons {
        polygons: Vec<Vec<Point>>,
        colour: Colour,
        opacity: f64,
    },
    /// Paints white all of `area` that is outside the closed curves, by the even-odd rule.
    Mask {
        area: Rectangle,
        curves: Vec<Vec<Point>>,
    },
    Discs {
        centres: Vec<Point>,
        radius: f64,
        colour: Colour,
    },
    /// `at` is on the baseline.
    Text {
        text: String,
        at: Point,
        size: f64,
        anchor: Anchor,
        colour: Colour,
    },
    Image {
        image: Image,
        area: Rectangle,
    },
}

#[derive(Default)]
pub struct Canvas {
    pub width: f64,
    pub height: f64,
    pub marks: Vec<Mark>,
}

impl Canvas {
    pub fn lines(&mut self, lines: Vec<Vec<Point>>, pen: Pen) {
        self.marks.push(Mark::Lines { lines, pen });
    }

    pub fn text(&mut self, text: &str, at: Point, size: f64, anchor: Anchor, colour: Colour) {
        let text = crate::text::printable(text);
        self.marks.push(Mark::Text { text, at, size, anchor, colour });
    }
}
