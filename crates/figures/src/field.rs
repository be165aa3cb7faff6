//! A panel that colours a plane domain by a function's values.

use plotters::prelude::{DrawingBackend, PathElement, Polygon, RGBColor, WHITE};
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::axis::{Axis, extent};
use crate::frame::{self, Frame};
use crate::page::{Drawn, Image, Page, Point, Rectangle, at};
use crate::polyline::thinned;
use crate::style::{ALARM, FRAME, HAIRLINE, INK, Mark, Marker, SMALL_SIZE, Shape, pen};
use crate::ticks::Ruler;
use crate::{Error, contour, text};

/// Colours in the map. The palette has one more, white, for the outside.
const SHADES: u8 = 127;
/// The most labelled levels. If there are few, contours also run halfway between them.
const LEVELS: usize = 10;
/// A level this near an end of the values' range, relative to it, would trace only rounding errors.
const FLAT: f64 = 1e-4;
/// The colours run this many nodes past the boundary and are then cut off, so the edge is no staircase.
const OVERRUN: usize = 3;

/// Values on a grid, drawn with equal scales on both axes, contours, and a colour bar that shows their levels.
///
/// ```
/// use rflab_figures::{Field, Figure};
///
/// let at = |i: usize| i as f64 / 20.0 - 1.0;
/// let height = |x: f64, y: f64| Some(1.0 - x * x - y * y).filter(|height| *height >= 0.0);
/// let values = (0..41 * 41).map(|i| height(at(i % 41), at(i / 41)));
/// let circle = (0..100).map(|i| (f64::from(i) * std::f64::consts::TAU / 100.0).sin_cos());
/// let field = Field::new("$1 - r^2$", (-1.0, 1.0), (-1.0, 1.0), 41, values).outline(circle);
/// assert!(Figure::new("").field(field).svg()?.len() < 40_000);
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
    peaks: Vec<(Point, f64)>,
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
        let labels = ["$x$".into(), "$y$".into()];
        Self {
            title: title.into(),
            x,
            y,
            labels,
            columns,
            values,
            outlines: Vec::new(),
            peaks: Vec::new(),
            diverging: false,
        }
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

    /// Marks an extreme value that lies between the nodes. The colour bar reaches it, and a note gives it.
    #[must_use]
    pub fn peak(mut self, at: (f64, f64), value: f64) -> Self {
        self.peaks.push((at, value));
        self
    }

    /// Places the field as large as fits in `cell`, from its top.
    pub(crate) fn map(&self, cell: Rectangle) -> Result<Map<'_>, Error> {
        let (width, height) = (self.x.1 - self.x.0, self.y.1 - self.y.0);
        let whole = self.columns >= 2
            && self.values.len() >= 2 * self.columns
            && self.values.len().is_multiple_of(self.columns);
        if !(whole && [width, height].iter().all(|side| side.is_normal() && *side > 0.0)) {
            return Err(Error::Grid(self.title.clone()));
        }
        let values = self.values.iter().flatten().copied().chain(self.peaks.iter().map(|peak| peak.1));
        let (low, high) = extent(values).unwrap_or((0.0, 1.0));
        let (low, high) = if self.diverging { (low.min(-high), high.max(-low)) } else { (low, high) };
        let (low, high) = Axis::linear("").widened(low, high);
        let mut levels = Ruler::linear(low, high, LEVELS, false);
        if let [(first, _), (second, _), ..] = levels.ticks[..]
            && 3 * levels.ticks.len() < 2 * LEVELS
        {
            let halfway = (0..=levels.ticks.len()).map(|i| first + (i as f64 - 0.5) * (second - first));
            levels.minor_ticks = halfway.filter(|level| (low..high).contains(level)).collect();
        }

        let ruler = |(low, high): (f64, f64), length: f64| {
            let margin = 0.02 * width.min(height);
            Ruler::linear(low - margin, high + margin, (length / 36.0) as usize, false)
        };
        let y = ruler(self.y, cell.height().min(cell.width() * 0.6 * height / width));
        let before = Frame::margin(&y, &self.labels[1], cell.height());
        let room = cell.width() - before - frame::widest(&levels).max(28.0) - 34.0;
        let x = ruler(self.x, room.min(cell.height() * width / height));
        let scale = (room / (x.high - x.low)).min(cell.height() / (y.high - y.low));
        // A sliver of a domain is stretched to stay visible.
        let [across, up] = [&x, &y].map(|ruler| (scale * (ruler.high - ruler.low)).max(8.0));
        let left = cell.left + before + (room - across) / 2.0;
        let (top, right, bottom) = (cell.top, left + across, cell.top + up);
        // A place is given to four digits of the domain's size, which may be small beside its coordinates.
        let place = |at: f64, side: f64| number(at, side.log10().floor() - 3.0);
        let peak = |&((x, y), value): &(Point, f64)| {
            let value = number(value, (high - low).log10().floor() - 3.0);
            format!("${value}$ at $({}, {})$", place(x, width), place(y, height))
        };
        let peaks: Vec<_> = self.peaks.iter().map(peak).collect();
        let note = if peaks.is_empty() { String::new() } else { format!("circled: {}", peaks.join(" and ")) };
        let labels = [self.labels[0].as_str(), &self.labels[1]];
        let frame =
            Frame::new(Rectangle { left, top, right, bottom }, (x, y), labels, &note, cell.width() - 60.0);
        let bar = Rectangle { left: right + 10.0, top, right: right + 21.0, bottom: bottom.max(top + 100.0) };
        Ok(Map { field: self, frame, bar, levels })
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

/// A number rounded to a multiple of 10^last_digit, for a formula.
fn number(value: f64, last_digit: f64) -> String {
    let rounded: f64 =
        format!("{:.0}e{last_digit}", value / 10_f64.powf(last_digit)).parse().unwrap_or(value);
    // `Debug` takes an exponent where that saves zeros, and adding zero turns −0 into 0.
    format!("{:?}", rounded + 0.0).trim_end_matches(".0").to_owned()
}

/// A field in its place on the page.
pub struct Map<'a> {
    field: &'a Field,
    pub frame: Frame,
    bar: Rectangle,
    levels: Ruler,
}

impl Map<'_> {
    pub fn foot(&self) -> f64 {
        self.bar.bottom.max(self.frame.foot())
    }

    /// The colours of the domain and of the bar, with pixels of side `pixel`.
    pub fn images(&self, pixel: f64) -> [Image; 2] {
        let Self { field, frame, .. } = self;
        let on_page = |corner| {
            let (x, y) = frame.place(corner);
            (frame.area.left + x, frame.area.bottom - y)
        };
        let ((left, bottom), (right, top)) =
            (on_page((field.x.0, field.y.0)), on_page((field.x.1, field.y.1)));
        let overrun = if field.outlines.is_empty() { 0 } else { OVERRUN };
        let values = (0..overrun).fold(field.values.clone(), |values, _| field.spread(&values));
        let fraction =
            |across, up| field.interpolate(&values, across, up).map(|value| self.levels.fraction(value));
        [
            self.image(Rectangle { left, top, right, bottom }, pixel, fraction),
            self.image(self.bar, pixel, |_, up| Some(up)),
        ]
    }

    /// `fraction` gives the place in the colour map, at fractions of the area's width and height.
    fn image(&self, area: Rectangle, pixel: f64, fraction: impl Fn(f64, f64) -> Option<f64>) -> Image {
        let [columns, rows] =
            [area.width(), area.height()].map(|side| ((side / pixel).round() as usize).max(1));
        let pixel = |i: usize| {
            let (across, down) =
                (((i % columns) as f64 + 0.5) / columns as f64, ((i / columns) as f64 + 0.5) / rows as f64);
            fraction(across, 1.0 - down).map_or(SHADES, |t| ((t * f64::from(SHADES)) as u8).min(SHADES - 1))
        };
        let colour = |shade: u8| {
            let t = (f64::from(shade) + 0.5) / f64::from(SHADES);
            if self.field.diverging {
                colorous::RED_BLUE.eval_continuous(1.0 - t)
            } else {
                colorous::VIRIDIS.eval_continuous(t)
            }
        };
        let palette = (0..SHADES).map(|shade| colour(shade).as_array()).chain([[255; 3]]).collect();
        Image { area, columns, pixels: (0..columns * rows).map(pixel).collect(), palette }
    }

    /// Draws all that lies over the colours.
    pub fn draw<DB: DrawingBackend>(&self, page: &Page<DB>) -> Drawn<DB> {
        let Self { field, frame, bar, levels } = self;
        let mut chart = frame.chart(page)?;
        let contour_pen = pen(if field.diverging { RGBColor(70, 70, 70) } else { WHITE }, 0.5);
        chart.draw_series(self.contours().map(|line| PathElement::new(line, contour_pen)))?;
        if !field.outlines.is_empty() {
            let closed = |curve: &Vec<Point>| {
                thinned(
                    &curve.iter().chain(curve.first()).map(|&point| frame.place(point)).collect::<Vec<_>>(),
                )
            };
            let curves: Vec<_> = field.outlines.iter().map(closed).collect();
            // One polygon that returns to the frame's corner after each curve covers the outside, by
            // the even-odd rule.
            let mut outside = frame.outline();
            outside.extend(curves.iter().flat_map(|curve| curve.iter().copied().chain([(0.0, 0.0)])));
            chart.draw_series([Polygon::new(outside, WHITE)])?;
            chart.draw_series(curves.into_iter().map(|curve| PathElement::new(curve, pen(INK, 1.0))))?;
        }
        for &(at, _) in &field.peaks {
            let ring = |radius, colour| {
                Mark(frame.place(at), Marker { shape: Shape::Circle, radius, filled: false, colour })
            };
            chart.draw_series([ring(8.0, WHITE), ring(7.0, ALARM)])?;
        }
        frame.draw(page, &mut chart)?;

        for y in levels.marks().map(|level| bar.bottom - levels.fraction(level) * bar.height()) {
            page.draw(&PathElement::new([(bar.left, y), (bar.right, y)].map(at), contour_pen))?;
        }
        let edge = pen(FRAME, HAIRLINE);
        // A short bar labels every other level.
        let stride = if bar.height() < (SMALL_SIZE + 3.0) * levels.ticks.len() as f64 { 2 } else { 1 };
        let style = text::style(SMALL_SIZE, INK).pos(Pos::new(HPos::Left, VPos::Center));
        for (i, (level, label)) in levels.ticks.iter().enumerate() {
            let y = bar.bottom - levels.fraction(*level) * bar.height();
            page.draw(&PathElement::new([(bar.right, y), (bar.right + 3.0, y)].map(at), edge))?;
            if i % stride == 0 {
                page.draw_text(label, &style, at((bar.right + 6.0, y)))?;
            }
        }
        page.draw(&PathElement::new(bar.outline().into_iter().map(at).collect::<Vec<_>>(), edge))
    }

    /// The lines on which the field takes the values of the colour bar's ticks.
    fn contours(&self) -> impl Iterator<Item = Vec<Point>> {
        let Self { field, frame, levels, .. } = self;
        let (low, high) = extent(field.values.iter().flatten().copied()).unwrap_or_default();
        let flat = FLAT * (levels.high - levels.low);
        let last = ((field.columns - 1) as f64, (field.values.len() / field.columns - 1) as f64);
        let along = |(from, to): (f64, f64), t: f64| from + t * (to - from);
        let place =
            move |(i, j): Point| frame.place((along(field.x, i / last.0), along(field.y, j / last.1)));
        let inner = levels.marks().filter(move |level| (low + flat..high - flat).contains(level));
        let lines = inner.flat_map(move |level| contour::lines(&field.values, field.columns, level, flat));
        lines.map(move |line| thinned(&line.into_iter().map(place).collect::<Vec<_>>()))
    }
}
