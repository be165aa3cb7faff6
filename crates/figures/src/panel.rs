//! A panel of series.

use crate::axis::Axis;
use crate::canvas::{Anchor, Canvas, Point, Rectangle};
use crate::frame::{FOOT, Frame};
use crate::legend::Entry;
use crate::polyline::{clipped, spaced, thinned};
use crate::series::{Kind, Series};
use crate::style::{GREY, Look, Marker};

/// Series plotted against two axes.
#[derive(Clone, Debug)]
pub struct Panel {
    pub(crate) title: String,
    x: Axis,
    y: Axis,
    series: Vec<Series>,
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

    fn looks(&self) -> impl Iterator<Item = (&Series, Look)> {
        self.series.iter().enumerate().map(|(i, series)| (series, series.look(&self.series[..i])))
    }

    pub(crate) fn legend(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        for (series, look) in self.looks().filter(|(series, _)| !series.label.is_empty()) {
            let entry = Entry { label: series.label.clone(), look };
            if !entries.contains(&entry) {
                entries.push(entry);
            }
        }
        entries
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

    /// Draws the panel with its frame between the top and the bottom of `cell`, and its labels
    /// under that. Returns the lowest height used.
    pub(crate) fn draw(&self, canvas: &mut Canvas, cell: Rectangle) -> f64 {
        let edges = self
            .series
            .iter()
            .flat_map(|series| &series.band)
            .flat_map(|&(x, low, high)| [(x, low), (x, high)]);
        let all: Vec<Point> = self.points().chain(edges).collect();
        let y = self.y.ruler(all.iter().map(|point| point.1), 9);
        let area = Rectangle { left: cell.left + Frame::margin(&y), right: cell.right - 14.0, ..cell };
        let frame = Frame { area, x: self.x.ruler(all.iter().map(|point| point.0), 9), y };

        frame.draw_grid(canvas);
        for (series, look) in self.looks().filter(|(_, look)| look.banded) {
            look.fill(canvas, self.band(series, &frame));
        }
        let (laws, measured): (Vec<_>, Vec<_>) =
            self.looks().partition(|(series, _)| series.kind == Kind::Law);
        for (series, look) in measured.into_iter().chain(laws) {
            let points: Vec<Point> = series.points.iter().map(|&point| self.place(point, &frame)).collect();
            draw_series(canvas, &points, look, area);
        }
        frame.draw(canvas, &self.x.label, &self.y.label);
        let foot = area.bottom + FOOT;
        self.note().map_or(foot, |note| {
            canvas.text(&note, (area.centre().0, foot + 8.0), 10.0, Anchor::Middle, GREY);
            foot + 14.0
        })
    }

    fn place(&self, (x, y): Point, frame: &Frame) -> Point {
        frame.place((self.x.position(x), self.y.position(y)))
    }

    /// The outline of a band. An edge that leaves the frame, as 0 does on a log axis, runs along it.
    fn band(&self, series: &Series, frame: &Frame) -> Vec<Point> {
        let Rectangle { left, top, right, bottom } = frame.area;
        let lower = series.band.iter().map(|&(x, low, _)| (x, low));
        let upper = series.band.iter().rev().map(|&(x, _, high)| (x, high));
        let placed = lower.chain(upper).map(|point| self.place(point, frame));
        let drawn = placed.filter(|(x, y)| x.is_finite() && !y.is_nan());
        thinned(&drawn.map(|(x, y)| (x.clamp(left, right), y.clamp(top, bottom))).collect::<Vec<_>>())
    }
}

fn draw_series(canvas: &mut Canvas, points: &[Point], look: Look, area: Rectangle) {
    if let Some(pen) = look.pen {
        canvas.lines(clipped(points, area).iter().map(|piece| thinned(piece)).collect(), pen);
    }
    let inside = |point: &Point| area.contains(*point);
    let (marker, centres) = match look.marker {
        // Markers on a line that crowd each other would only thicken it.
        Some(marker) if look.pen.is_some() && points.len() > 80 => {
            (marker, spaced(points.iter().copied().filter(inside), 9.0))
        }
        Some(marker) => (marker, spaced(points.iter().copied().filter(inside), 2.0)),
        // A point between two gaps is on no line, and would not be seen.
        None => {
            let runs = points.split(|(x, y)| !(x.is_finite() && y.is_finite()));
            let alone = runs.filter(|run| run.len() == 1).map(|run| run[0]);
            (Marker::Disc { radius: 1.6 }, spaced(alone.filter(inside), 2.0))
        }
    };
    marker.draw(canvas, centres, look.colour);
}
