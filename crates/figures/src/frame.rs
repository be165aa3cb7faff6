//! The frame of a panel, as a chart of plotters: its box, grid, ticks and labels.
//!
//! plotters' own logarithmic axis loses its labels below 2⁻⁵², so a chart's coordinates are lengths
//! from its lower left corner, and a [`Ruler`] says where the ticks lie.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::prelude::{Cartesian2d, ChartBuilder, ChartContext, DrawingBackend, PathElement, TRANSPARENT};
use plotters::style::text_anchor::HPos;

use crate::page::{Drawn, Page, Point, Rectangle, units};
use crate::style::{FRAME, GREY, GRID, HAIRLINE, INK, LABEL_SIZE, NOTE_SIZE, SMALL_SIZE, pen};
use crate::text::{self, Block};
use crate::ticks::Ruler;

const TICK: f64 = 3.5;
const MINOR_TICK: f64 = 2.5;
/// From a frame down to the label of its x axis.
const TICK_LABELS: f64 = 23.0;
/// How far an axis's label may reach past the ends of its axis, in all.
const OVERHANG: f64 = 30.0;

pub type Chart<'a, DB> = ChartContext<'a, DB, Cartesian2d<Side, Side>>;

/// An axis as plotters sees it.
pub struct Side {
    length: f64,
    ticks: Vec<(f64, String)>,
}

impl Side {
    fn new(ruler: &Ruler, length: f64) -> Self {
        let place =
            |(at, label): &(f64, String)| (ruler.fraction(*at).clamp(0.0, 1.0) * length, label.clone());
        Self { length, ticks: ruler.ticks.iter().map(place).collect() }
    }

    /// Leaves out the labels that would run into each other, given the length that each takes.
    fn uncrowded(mut self, extent: impl Fn(&str) -> f64) -> Self {
        let mut free_from = f64::NEG_INFINITY;
        for (at, label) in &mut self.ticks {
            let half = extent(label) / 2.0;
            if *at - half >= free_from {
                free_from = *at + half;
            } else {
                label.clear();
            }
        }
        self
    }
}

impl Ranged for Side {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        from + ((value / self.length).clamp(-1.0, 2.0) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks.iter().map(|tick| tick.0).collect()
    }

    fn range(&self) -> Range<f64> {
        0.0..self.length
    }
}

impl ValueFormatter<f64> for Side {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks.iter().find(|tick| tick.0 == *value).map(|tick| tick.1.clone()).unwrap_or_default()
    }
}

pub fn draw_grid<DB: DrawingBackend>(chart: &mut Chart<DB>) -> Drawn<DB> {
    chart
        .configure_mesh()
        .disable_axes()
        .light_line_style(TRANSPARENT)
        .bold_line_style(pen(GRID, HAIRLINE))
        .draw()
}

pub fn widest(ruler: &Ruler) -> f64 {
    ruler.ticks.iter().map(|(_, label)| text::width(label, SMALL_SIZE)).fold(0.0, f64::max)
}

fn axis_label(label: &str, length: f64) -> Block {
    Block::new(label, LABEL_SIZE, INK, length + OVERHANG, 2)
}

pub struct Frame {
    pub area: Rectangle,
    pub x: Ruler,
    pub y: Ruler,
    labels: [Block; 2],
    note: Block,
}

impl Frame {
    /// The note stands under the frame, and is at most `room` wide.
    pub fn new(area: Rectangle, (x, y): (Ruler, Ruler), labels: [&str; 2], note: &str, room: f64) -> Self {
        let labels = [axis_label(labels[0], area.width()), axis_label(labels[1], area.height())];
        Self { area, x, y, labels, note: Block::new(note, NOTE_SIZE, GREY, room, 2) }
    }

    /// The width to the left of a frame that its ticks and its label take.
    pub fn margin(y: &Ruler, label: &str, height: f64) -> f64 {
        widest(y).max(30.0) + axis_label(label, height).height().max(LABEL_SIZE) + 14.0
    }

    /// The lowest height that the labels and the note reach.
    pub fn foot(&self) -> f64 {
        self.area.bottom + TICK_LABELS + self.labels[0].height() + self.note.height() + 2.0
    }

    pub fn size(&self) -> Point {
        (self.area.width(), self.area.height())
    }

    /// The chart's coordinates of a pair of positions.
    pub fn place(&self, (x, y): Point) -> Point {
        (self.x.fraction(x) * self.area.width(), self.y.fraction(y) * self.area.height())
    }

    /// The box, in the chart's coordinates.
    pub fn outline(&self) -> Vec<Point> {
        Rectangle { left: 0.0, top: 0.0, right: self.area.width(), bottom: self.area.height() }.outline()
    }

    pub fn contains(&self, (x, y): Point) -> bool {
        (-0.01..=self.area.width() + 0.01).contains(&x) && (-0.01..=self.area.height() + 0.01).contains(&y)
    }

    pub fn chart<'a, DB: DrawingBackend>(&self, page: &Page<DB>) -> Drawn<DB, Chart<'a, DB>> {
        let x = Side::new(&self.x, self.area.width()).uncrowded(|label| text::width(label, SMALL_SIZE) + 5.0);
        let y = Side::new(&self.y, self.area.height()).uncrowded(|_| SMALL_SIZE);
        let (width, height) = page.dim_in_pixel();
        ChartBuilder::on(page)
            .margin_top(units(self.area.top))
            .margin_right(width as i32 - units(self.area.right) - 1)
            .x_label_area_size(height as i32 - units(self.area.bottom) - 1)
            .y_label_area_size(units(self.area.left))
            .build_cartesian_2d(x, y)
    }

    pub fn draw<DB: DrawingBackend>(&self, page: &Page<DB>, chart: &mut Chart<DB>) -> Drawn<DB> {
        let across =
            self.x.minor_ticks.iter().map(|x| self.place((*x, 0.0)).0).map(|x| [(x, 0.0), (x, MINOR_TICK)]);
        let up =
            self.y.minor_ticks.iter().map(|y| self.place((0.0, *y)).1).map(|y| [(0.0, y), (MINOR_TICK, y)]);
        chart.draw_series(across.chain(up).map(|tick| PathElement::new(tick, pen(FRAME, 0.5))))?;
        let edge = pen(FRAME, HAIRLINE);
        chart
            .configure_mesh()
            .disable_mesh()
            .axis_style(edge)
            .set_all_tick_mark_size(units(TICK))
            .label_style(text::style(SMALL_SIZE, INK))
            .draw()?;
        chart.draw_series([PathElement::new(self.outline(), edge)])?;

        let ([x_label, y_label], (middle, centre)) = (&self.labels, self.area.centre());
        x_label.draw(page, (middle, self.area.bottom + TICK_LABELS), HPos::Center)?;
        y_label.draw_upright(page, (self.area.left - widest(&self.y) - 11.0 - y_label.height(), centre))?;
        self.note.draw(page, (middle, self.foot() - self.note.height()), HPos::Center)
    }
}
