//! A panel of series.

use std::f64::consts::LN_10;

use plotters::prelude::DrawingBackend;

use crate::axis::Axis;
use crate::frame::{self, Chart, Frame};
use crate::look::{Look, Stroke, draw_chain};
use crate::page::{Drawn, Page, Point, Rectangle};
use crate::polyline::{clipped, distance, length, spaced, thinned};
use crate::series::{Kind, Series};
use crate::slope;
use crate::style::{Mark, Marker, Shape};

/// The most labels on an axis.
const TICKS: usize = 8;
/// The markers that name a line stand at least this far apart, and are at most this many.
const TAG_SPACING: f64 = 60.0;
const MOST_TAGS: f64 = 7.0;
/// Markers on a line that are closer than this on average would only thicken it.
const CROWDED: f64 = 7.0;

/// Series plotted against two axes.
#[derive(Clone, Debug)]
pub struct Panel {
    pub(crate) title: String,
    x: Axis,
    y: Axis,
    pub(crate) series: Vec<Series>,
}

impl Panel {
    /// A panel with no series yet. Its title may be empty.
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), x, y, series: Vec::new() }
    }

    /// Adds a series.
    #[must_use]
    pub fn series(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    fn points(&self) -> impl Iterator<Item = Point> {
        self.series.iter().flat_map(|series| series.points.iter().copied())
    }

    /// Says how many points have no place on the axes.
    fn note(&self) -> Option<String> {
        let lost = self
            .points()
            .filter(|&(x, y)| !(self.x.position(x).is_finite() && self.y.position(y).is_finite()));
        let too_small =
            |axis: &Axis, value| axis.is_logarithmic() && axis.position(value) == f64::NEG_INFINITY;
        let (small, other): (Vec<_>, Vec<_>) =
            lost.partition(|&(x, y)| too_small(&self.x, x) || too_small(&self.y, y));
        let cause = match (small.len(), other.len()) {
            (0, 0) => return None,
            (_, 0) => "zero or negative",
            (0, _) => "missing or infinite",
            _ => "zero, negative or missing",
        };
        let count = small.len() + other.len();
        Some(format!("not drawn: {count} {cause} value{}", if count == 1 { "" } else { "s" }))
    }

    /// Fits the frame between the top and the bottom of `cell`. Its labels go under that.
    pub(crate) fn frame(&self, cell: Rectangle) -> Frame {
        let bands = self.series.iter().flat_map(|series| &series.band);
        let all: Vec<Point> =
            self.points().chain(bands.flat_map(|&(x, low, high)| [(x, low), (x, high)])).collect();
        let ruler = |axis: &Axis, coordinate: fn(&Point) -> f64| {
            let measured = self.series.iter().filter(|series| !series.kind.is_guide());
            let values = measured.flat_map(|series| &series.points).map(coordinate);
            let mut values = values.filter(|value| value.is_finite()).peekable();
            let counts = values.peek().is_some() && values.all(|value| value.fract() == 0.0);
            axis.ruler(all.iter().map(coordinate), TICKS, counts)
        };
        let (x, y) = (ruler(&self.x, |point| point.0), ruler(&self.y, |point| point.1));
        let left = cell.left + Frame::margin(&y, &self.y.label, cell.height());
        let area = Rectangle { left, right: cell.right - 14.0, ..cell };
        Frame::new(
            area,
            (x, y),
            [&self.x.label, &self.y.label],
            &self.note().unwrap_or_default(),
            area.width(),
        )
    }

    pub(crate) fn draw<DB: DrawingBackend>(
        &self,
        page: &Page<DB>,
        frame: &Frame,
        looks: &[Look],
    ) -> Drawn<DB> {
        let mut chart = frame.chart(page)?;
        frame::draw_grid(&mut chart)?;
        for (series, look) in self.series.iter().zip(looks).filter(|(_, look)| look.banded) {
            look.draw_band(chart.plotting_area(), self.band(series, frame))?;
        }
        let mut curves: Vec<_> = self.curves(frame).into_iter().zip(looks).collect();
        curves.sort_by_key(|(_, look)| look.kind.is_guide());
        let measured = looks.iter().filter(|look| !look.kind.is_guide()).count();
        for (turn, (points, look)) in curves.iter().enumerate() {
            draw_series(&chart, frame, points, look, (turn as f64 + 0.5) / measured as f64)?;
        }
        frame.draw(page, &mut chart)
    }

    fn place(&self, (x, y): Point, frame: &Frame) -> Point {
        frame.place((self.x.position(x), self.y.position(y)))
    }

    /// The points of each series in the chart's coordinates, with the reference slopes placed.
    fn curves(&self, frame: &Frame) -> Vec<Vec<Point>> {
        let placed = |series: &Series| series.points.iter().map(|&point| self.place(point, frame)).collect();
        let mut curves: Vec<Vec<Point>> = self.series.iter().map(placed).collect();
        // The length on the page of a unit step: on a logarithmic axis, of a factor e.
        let unit = |axis: &Axis, length: f64| if axis.is_logarithmic() { length / LN_10 } else { length };
        let across = unit(&self.x, frame.area.width() / (frame.x.high - frame.x.low));
        let up = unit(&self.y, frame.area.height() / (frame.y.high - frame.y.low));
        for (i, series) in self.series.iter().enumerate() {
            let gradient = series.slope.map(|slope| slope * up / across);
            let Some(gradient) = gradient.filter(|gradient| gradient.is_finite()) else { continue };
            let inked = |j: usize| -> Vec<Point> {
                let pieces = if self.series[j].kind == Kind::Scatter {
                    Vec::new()
                } else {
                    clipped(&curves[j], frame.size())
                };
                let points = curves[j].iter().copied().filter(|point| frame.contains(*point));
                pieces.iter().flat_map(|piece| slope::sampled(piece)).chain(points).collect()
            };
            let measured = || (0..curves.len()).filter(|&j| !self.series[j].kind.is_guide());
            let colour = |turn: usize, j: usize| Some(self.series[j].colour.unwrap_or(turn));
            let own = measured().enumerate().filter(|&(turn, j)| colour(turn, j) == series.colour);
            let mut data: Vec<_> = own.flat_map(|(_, j)| inked(j)).collect();
            if data.is_empty() {
                data = measured().flat_map(inked).collect();
            }
            let obstacles: Vec<_> = (0..curves.len()).flat_map(inked).collect();
            curves[i] = slope::place(gradient, frame.size(), &data, &obstacles).to_vec();
        }
        curves
    }

    /// The outline of a band. An edge that leaves the frame, as 0 does on a log axis, runs along it.
    fn band(&self, series: &Series, frame: &Frame) -> Vec<Point> {
        let (width, height) = frame.size();
        let lower = series.band.iter().map(|&(x, low, _)| (x, low));
        let upper = series.band.iter().rev().map(|&(x, _, high)| (x, high));
        let placed = lower.chain(upper).map(|point| self.place(point, frame));
        let drawn = placed.filter(|(x, y)| x.is_finite() && !y.is_nan());
        thinned(&drawn.map(|(x, y)| (x.clamp(0.0, width), y.clamp(0.0, height))).collect::<Vec<_>>())
    }
}

/// Where markers are sparse, `phase` in (0, 1) staggers them, so that coincident curves all show.
fn draw_series<DB: DrawingBackend>(
    chart: &Chart<DB>,
    frame: &Frame,
    points: &[Point],
    look: &Look,
    phase: f64,
) -> Drawn<DB> {
    let area = chart.plotting_area();
    let pieces = if look.stroke == Stroke::None { Vec::new() } else { clipped(points, frame.size()) };
    let pieces: Vec<_> = pieces.iter().map(|piece| thinned(piece)).collect();
    let total: f64 = pieces.iter().map(|piece| length(piece)).sum();
    let spacing = TAG_SPACING.max(total / MOST_TAGS);
    for piece in pieces {
        look.draw_line(area, piece.clone())?;
        if let (Kind::Line, Some(tag)) = (look.kind, look.marker) {
            draw_chain(area, piece, tag, phase * spacing.min(total), spacing)?;
        }
    }

    let mut inside: Vec<Point> = points.iter().copied().filter(|point| frame.contains(*point)).collect();
    let disc = Marker { shape: Shape::Circle, radius: 1.6, filled: true, colour: look.colour };
    match look.kind {
        // A point between two gaps is on no line, and would not be seen.
        Kind::Line | Kind::Law | Kind::Bound => {
            let runs = points.split(|(x, y)| !(x.is_finite() && y.is_finite()));
            inside = runs.filter(|run| run.len() == 1 && frame.contains(run[0])).map(|run| run[0]).collect();
        }
        Kind::Dots if inside.len() > 30 && total < CROWDED * inside.len() as f64 => {
            inside = sparse(&inside, 3.0 * CROWDED, phase);
        }
        _ => {}
    }
    let marker = look.marker.unwrap_or(disc);
    if look.kind == Kind::Slope && look.marker.is_none() {
        return Ok(());
    }
    spaced(inside.into_iter(), 2.0).into_iter().try_for_each(|centre| area.draw(&Mark(centre, marker)))
}

/// Some of the points, at least `spacing` apart along their line.
fn sparse(points: &[Point], spacing: f64, phase: f64) -> Vec<Point> {
    let mut since = phase * spacing;
    let due = |pair: &&[Point]| {
        since += distance(pair[0], pair[1]);
        let is_due = since >= spacing;
        since %= spacing;
        is_due
    };
    points[..1].iter().copied().chain(points.windows(2).filter(due).map(|pair| pair[1])).collect()
}
