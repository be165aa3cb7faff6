//! A panel that colours a plane domain by a function's values.

use crate::Error;
use crate::axis::{Axis, Ruler, extent};
use crate::canvas::{Canvas, Image, Mark, Pen, Point, Rectangle};
use crate::frame::{self, FOOT, Frame};
use crate::polyline::thinned;
use crate::style::{FRAME, INK, WHITE};

/// Colours in the map. The palette has one more, white, for the outside.
const LEVELS: u8 = 127;
/// The side of an image's pixel, in the figure's pixels.
const GRAIN: f64 = 1.5;

/// Values on a grid, drawn with equal scales on both axes, and a colour bar.
///
/// ```
/// use rflab_figures::{Field, Figure};
///
/// let at = |i: usize| i as f64 / 20.0 - 1.0;
/// let height = |x: f64, y: f64| Some(1.0 - x * x - y * y).filter(|height| *height >= 0.0);
/// let values = (0..41 * 41).map(|i| height(at(i % 41), at(i / 41)));
/// let circle = (0..100).map(|i| (f64::from(i) * std::f64::consts::TAU / 100.0).sin_cos());
/// let field = Field::new("1 − r²", (-1.0, 1.0), (-1.0, 1.0), 41, values).outline(circle);
/// assert!(Figure::new("").field(field).svg()?.len() < 20_000);
/// # Ok::<(), rflab_figures::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Field {
    pub(crate) title: String,
    x: (f64, f64),
    y: (f64, f64),
    labels: [String; 2],
    columns: usize,
    values: Vec<Option<f64>>,
    outlines: Vec<Vec<Point>>,
    diverging: bool,
}

impl Field {
    /// Takes the values at evenly spaced nodes that include the ends of the ranges `x` and `y`: row
    /// by row from the lowest y, `columns` to a row, with `None` outside the domain.
    pub fn new(
        title: impl Into<String>,
        x: (f64, f64),
        y: (f64, f64),
        columns: usize,
        values: impl IntoIterator<Item = Option<f64>>,
    ) -> Self {
        let values = values.into_iter().map(|value| value.filter(|value| value.is_finite())).collect();
        let labels = ["x".into(), "y".into()];
        Self { title: title.into(), x, y, labels, columns, values, outlines: Vec::new(), diverging: false }
    }

    /// Adds a closed curve of the boundary. Give all or none: the colours are cut off along them.
    #[must_use]
    pub fn outline(mut self, curve: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.outlines.push(curve.into_iter().collect());
        self
    }

    /// Names the axes, in place of x and y.
    #[must_use]
    pub fn labels(self, x: impl Into<String>, y: impl Into<String>) -> Self {
        Self { labels: [x.into(), y.into()], ..self }
    }

    /// Uses a map from blue to red that is centred on zero, in place of viridis.
    #[must_use]
    pub fn diverging(self) -> Self {
        Self { diverging: true, ..self }
    }

    /// Draws the field as large as fits in `cell`, from its top. Returns the lowest height used.
    pub(crate) fn draw(&self, canvas: &mut Canvas, cell: Rectangle) -> Result<f64, Error> {
        let (width, height) = (self.x.1 - self.x.0, self.y.1 - self.y.0);
        let whole = self.columns >= 2
            && self.values.len() >= 2 * self.columns
            && self.values.len().is_multiple_of(self.columns);
        if !(whole && [width, height].iter().all(|side| side.is_normal() && *side > 0.0)) {
            return Err(Error::Grid(self.title.clone()));
        }
        let (low, high) = extent(self.values.iter().flatten().copied()).unwrap_or((0.0, 1.0));
        let (low, high) = if self.diverging { (low.min(-high), high.max(-low)) } else { (low, high) };
        let (low, high) = Axis::linear("").widened(low, high);
        let levels = Ruler::linear(low, high, 7);

        let ruler = |(low, high): (f64, f64), length: f64| {
            let margin = 0.02 * width.min(height);
            Ruler::linear(low - margin, high + margin, (length / 36.0) as usize)
        };
        let y = ruler(self.y, cell.height().min(cell.width() * 0.6 * height / width));
        let (before, after) = (Frame::margin(&y), frame::widest(&levels).max(28.0) + 34.0);
        let room = cell.width() - before - after;
        let x = ruler(self.x, room.min(cell.height() * width / height));
        let scale = (room / (x.high - x.low)).min(cell.height() / (y.high - y.low));
        let left = cell.left + before + (room - scale * (x.high - x.low)) / 2.0;
        let (right, bottom) = (left + scale * (x.high - x.low), cell.top + scale * (y.high - y.low));
        let frame = Frame { area: Rectangle { left, top: cell.top, right, bottom }, x, y };

        self.draw_domain(canvas, &frame, &levels);
        frame.draw(canvas, &self.labels[0], &self.labels[1]);
        let bar = Rectangle {
            left: right + 10.0,
            top: cell.top,
            right: right + 21.0,
            bottom: bottom.max(cell.top + 100.0),
        };
        self.draw_bar(canvas, bar, &levels);
        Ok(bar.bottom.max(bottom + FOOT))
    }

    fn draw_domain(&self, canvas: &mut Canvas, frame: &Frame, levels: &Ruler) {
        let ((left, bottom), (right, top)) =
            (frame.place((self.x.0, self.y.0)), frame.place((self.x.1, self.y.1)));
        let area = Rectangle { left, top, right, bottom };
        // The colours run on past the boundary and are then cut off, so the edge is not a staircase.
        let values = (0..if self.outlines.is_empty() { 0 } else { 3 })
            .fold(self.values.clone(), |values, _| self.spread(&values));
        let [columns, rows] =
            [area.width(), area.height()].map(|side| (side / GRAIN).ceil().max(1.0) as usize);
        let pixel = |i: usize| {
            let (across, down) =
                (((i % columns) as f64 + 0.5) / columns as f64, ((i / columns) as f64 + 0.5) / rows as f64);
            let level = |value| ((levels.fraction(value) * f64::from(LEVELS)) as u8).min(LEVELS - 1);
            self.interpolate(&values, across, 1.0 - down).map_or(LEVELS, level)
        };
        canvas
            .marks
            .push(Mark::Image { image: self.image(columns, (0..columns * rows).map(pixel).collect()), area });
        if !self.outlines.is_empty() {
            let closed = |curve: &Vec<Point>| {
                thinned(
                    &curve.iter().chain(curve.first()).map(|&point| frame.place(point)).collect::<Vec<_>>(),
                )
            };
            let curves: Vec<_> = self.outlines.iter().map(closed).collect();
            canvas.marks.push(Mark::Mask { area: frame.area, curves: curves.clone() });
            canvas.lines(curves, Pen::solid(INK, 1.0));
        }
    }

    fn draw_bar(&self, canvas: &mut Canvas, bar: Rectangle, levels: &Ruler) {
        canvas.marks.push(Mark::Image { image: self.image(1, (0..LEVELS).rev().collect()), area: bar });
        let mut lines = vec![bar.outline()];
        for (value, label) in &levels.ticks {
            let y = bar.bottom - levels.fraction(*value) * bar.height();
            lines.push(vec![(bar.right, y), (bar.right + 3.0, y)]);
            frame::draw_label(canvas, label, (bar.right + 6.0, y));
        }
        canvas.lines(lines, FRAME);
    }

    fn image(&self, columns: usize, pixels: Vec<u8>) -> Image {
        let colour = |level: u8| {
            let t = (f64::from(level) + 0.5) / f64::from(LEVELS);
            if self.diverging {
                colorous::RED_BLUE.eval_continuous(1.0 - t)
            } else {
                colorous::VIRIDIS.eval_continuous(t)
            }
        };
        Image {
            columns,
            pixels,
            palette: (0..LEVELS).map(|level| colour(level).as_array()).chain([WHITE]).collect(),
        }
    }

    /// Gives each empty node the mean of its neighbours that have a value.
    fn spread(&self, values: &[Option<f64>]) -> Vec<Option<f64>> {
        let columns = self.columns;
        let mean_around = |i: usize| {
            let beside = [
                (!i.is_multiple_of(columns)).then(|| i - 1),
                (!(i + 1).is_multiple_of(columns)).then_some(i + 1),
            ];
            let neighbours = beside.into_iter().chain([i.checked_sub(columns), Some(i + columns)]);
            weighted_mean(neighbours.map(|j| (j.and_then(|j| *values.get(j)?), 1.0)), 1.0)
        };
        (0..values.len()).map(|i| values[i].or_else(|| mean_around(i))).collect()
    }

    /// The bilinear interpolant, at fractions of the grid's width and height.
    fn interpolate(&self, values: &[Option<f64>], across: f64, up: f64) -> Option<f64> {
        let (x, y) = (across * (self.columns - 1) as f64, up * (values.len() / self.columns - 1) as f64);
        let (corner, s, t) = (y as usize * self.columns + x as usize, x.fract(), y.fract());
        let nodes = [
            (0, (1.0 - s) * (1.0 - t)),
            (1, s * (1.0 - t)),
            (self.columns, (1.0 - s) * t),
            (self.columns + 1, s * t),
        ];
        weighted_mean(nodes.into_iter().map(|(offset, weight)| (values[corner + offset], weight)), 0.5)
    }
}

/// The mean of the values that are present, if their weights add up to at least `least`.
fn weighted_mean(terms: impl Iterator<Item = (Option<f64>, f64)>, least: f64) -> Option<f64> {
    let present = terms.filter_map(|(value, weight)| Some((value? * weight, weight)));
    let (sum, weight) = present.fold((0.0, 0.0), |total, term| (total.0 + term.0, total.1 + term.1));
    (weight >= least).then(|| sum / weight)
}
