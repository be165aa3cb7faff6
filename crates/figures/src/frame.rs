//! The frame of a panel: its box, grid, ticks and labels.

use crate::axis::{Label, Ruler};
use crate::canvas::{Anchor, Canvas, Point, Rectangle};
use crate::style::{FRAME, GRID, INK, LABEL_SIZE, SMALL_SIZE};
use crate::text;

/// The height under a frame that its ticks and its label take.
pub const FOOT: f64 = 42.0;
const EXPONENT_SIZE: f64 = 8.5;

pub struct Frame {
    pub area: Rectangle,
    pub x: Ruler,
    pub y: Ruler,
}

impl Frame {
    /// The width to the left of a frame that its ticks and its label take.
    pub fn margin(y: &Ruler) -> f64 {
        widest(y).max(30.0) + 28.0
    }

    pub fn place(&self, (x, y): Point) -> Point {
        (self.across(x), self.up(y))
    }

    fn across(&self, x: f64) -> f64 {
        self.area.left + self.x.fraction(x) * self.area.width()
    }

    fn up(&self, y: f64) -> f64 {
        self.area.bottom - self.y.fraction(y) * self.area.height()
    }

    pub fn draw_grid(&self, canvas: &mut Canvas) {
        let Rectangle { left, top, right, bottom } = self.area;
        let upright =
            self.x.ticks.iter().map(|(x, _)| vec![(self.across(*x), top), (self.across(*x), bottom)]);
        let level = self.y.ticks.iter().map(|(y, _)| vec![(left, self.up(*y)), (right, self.up(*y))]);
        canvas.lines(upright.chain(level).collect(), GRID);
    }

    pub fn draw(&self, canvas: &mut Canvas, x_label: &str, y_label: &str) {
        let Rectangle { left, bottom, .. } = self.area;
        let mut lines = vec![self.area.outline()];
        lines.extend(
            marks(&self.x)
                .map(|(x, length)| vec![(self.across(x), bottom), (self.across(x), bottom + length)]),
        );
        lines.extend(marks(&self.y).map(|(y, length)| vec![(left, self.up(y)), (left - length, self.up(y))]));
        canvas.lines(lines, FRAME);

        // Long labels would run into each other, so some are then left out.
        let mut free_from = f64::NEG_INFINITY;
        for (x, label) in &self.x.ticks {
            let start = self.across(*x) - width(label) / 2.0;
            if start >= free_from {
                draw_label(canvas, label, (start, bottom + 14.0));
                free_from = start + width(label) + 6.0;
            }
        }
        for (y, label) in &self.y.ticks {
            draw_label(canvas, label, (left - 7.0 - width(label), self.up(*y)));
        }
        let (middle, centre) = self.area.centre();
        let x_label = text::shortened(x_label, LABEL_SIZE, self.area.width() + 40.0);
        canvas.text(&x_label, (middle, bottom + 35.0), LABEL_SIZE, Anchor::Middle, INK);
        let room = self.area.height() + 40.0;
        let size = (LABEL_SIZE * room / text::width(y_label, LABEL_SIZE)).clamp(9.0, LABEL_SIZE);
        let at = (left - widest(&self.y) - 15.0, centre);
        canvas.text(&text::shortened(y_label, size, room + 1.0), at, size, Anchor::Upright, INK);
    }
}

/// The position and the length of each tick mark.
fn marks(ruler: &Ruler) -> impl Iterator<Item = (f64, f64)> {
    ruler.ticks.iter().map(|(at, _)| (*at, 4.0)).chain(ruler.minor_ticks.iter().map(|at| (*at, 2.0)))
}

fn width(label: &Label) -> f64 {
    text::width(&label.base, SMALL_SIZE) + text::width(&label.exponent, EXPONENT_SIZE)
}

pub fn widest(ruler: &Ruler) -> f64 {
    ruler.ticks.iter().map(|(_, label)| width(label)).fold(0.0, f64::max)
}

/// Draws a label from the middle of its left edge.
pub fn draw_label(canvas: &mut Canvas, label: &Label, (left, middle): Point) {
    // Base and exponent are anchored where they meet, so they stay together in a viewer's own font.
    let joint = left + text::width(&label.base, SMALL_SIZE);
    canvas.text(&label.base, (joint, middle + 4.0), SMALL_SIZE, Anchor::End, INK);
    if !label.exponent.is_empty() {
        canvas.text(&label.exponent, (joint + 0.3, middle - 0.6), EXPONENT_SIZE, Anchor::Start, INK);
    }
}
