//! Colours, markers and sizes.

use crate::canvas::{Canvas, Colour, Mark, Pen, Point};

pub const WHITE: Colour = [255; 3];
pub const INK: Colour = [34; 3];
pub const GREY: Colour = [102; 3];
pub const GRID: Pen = Pen::solid([232; 3], 0.7);
pub const FRAME: Pen = Pen::solid([85; 3], 0.8);

pub const TITLE_SIZE: f64 = 15.0;
pub const HEADING_SIZE: f64 = 12.5;
pub const LABEL_SIZE: f64 = 12.0;
pub const SMALL_SIZE: f64 = 11.0;

/// Six of Okabe and Ito's colours and three of Paul Tol's, all chosen for colour-blind readers.
const PALETTE: [Colour; 9] = [
    [0, 114, 178],
    [213, 94, 0],
    [0, 158, 115],
    [204, 121, 167],
    [230, 159, 0],
    [86, 180, 233],
    [51, 34, 136],
    [136, 34, 85],
    [153, 153, 51],
];

const DASHES: [&[f64]; 4] = [&[6.0, 4.0], &[1.0, 3.0], &[8.0, 3.5, 1.0, 3.5], &[13.0, 4.0]];

pub fn colour(index: usize) -> Colour {
    PALETTE[index % PALETTE.len()]
}

/// The pen of a law: darker than the measurement that it lies on, or black if it has none. Laws of
/// one colour differ in their dashes, by `rank`.
pub fn law_pen(index: Option<usize>, rank: usize) -> Pen {
    let colour = index.map_or(INK, |index| colour(index).map(|channel| channel / 10 * 7));
    Pen { colour, width: 1.3, dashes: DASHES[rank % DASHES.len()] }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marker {
    Disc { radius: f64 },
    Polygon(&'static [Point]),
}

impl Marker {
    pub fn numbered(index: usize) -> Self {
        const SHAPES: [Marker; 5] = [
            Marker::Disc { radius: 2.7 },
            Marker::Polygon(&[(-2.4, -2.4), (2.4, -2.4), (2.4, 2.4), (-2.4, 2.4)]),
            Marker::Polygon(&[(0.0, -3.7), (3.3, 2.2), (-3.3, 2.2)]),
            Marker::Polygon(&[(0.0, -3.5), (3.1, 0.0), (0.0, 3.5), (-3.1, 0.0)]),
            Marker::Polygon(&[(0.0, 3.7), (3.3, -2.2), (-3.3, -2.2)]),
        ];
        SHAPES[index % SHAPES.len()]
    }

    pub fn draw(self, canvas: &mut Canvas, centres: Vec<Point>, colour: Colour) {
        canvas.marks.push(match self {
            Self::Disc { radius } => Mark::Discs { centres, radius, colour },
            Self::Polygon(corners) => {
                let around = |&(x, y): &Point| corners.iter().map(|(dx, dy)| (x + dx, y + dy)).collect();
                Mark::Polygons { polygons: centres.iter().map(around).collect(), colour, opacity: 1.0 }
            }
        });
    }
}

/// How a series looks, in its panel and in the legend.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    pub colour: Colour,
    pub pen: Option<Pen>,
    pub marker: Option<Marker>,
    pub banded: bool,
}

impl Look {
    pub fn fill(&self, canvas: &mut Canvas, polygon: Vec<Point>) {
        canvas.marks.push(Mark::Polygons { polygons: vec![polygon], colour: self.colour, opacity: 0.18 });
    }
}
