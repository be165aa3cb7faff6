//! Legends, set in columns under the data.

use crate::canvas::{Anchor, Canvas, Point, Rectangle};
use crate::style::{INK, Look, SMALL_SIZE};
use crate::text;

const SAMPLE: f64 = 26.0;
const INDENT: f64 = SAMPLE + 6.0;
const GAP: f64 = 16.0;
const ROW: f64 = 16.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub label: String,
    pub look: Look,
}

/// Draws the entries in as few rows as fit between `left` and `right`. Returns the lowest height used.
pub fn draw(canvas: &mut Canvas, entries: &[Entry], left: f64, right: f64, top: f64) -> f64 {
    if entries.is_empty() {
        return top;
    }
    let room = right - left;
    let width = |column: &[Entry]| {
        column
            .iter()
            .map(|entry| INDENT + text::width(&entry.label, SMALL_SIZE))
            .fold(0.0, f64::max)
            .min(room)
    };
    let total = |rows: usize| entries.chunks(rows).map(|column| width(column) + GAP).sum::<f64>() - GAP;
    let rows = (1..entries.len()).find(|&rows| total(rows) <= room).unwrap_or(entries.len());

    let (mut x, mut bottom) = (left + (room - total(rows)) / 2.0, top);
    for column in entries.chunks(rows) {
        let mut y = top + ROW / 2.0 + 2.0;
        for Entry { label, look } in column {
            draw_sample(canvas, look, (x, y));
            for line in text::wrapped(label, SMALL_SIZE, room - INDENT + 0.01) {
                canvas.text(&line, (x + INDENT, y + 4.0), SMALL_SIZE, Anchor::Start, INK);
                y += ROW;
            }
        }
        (x, bottom) = (x + width(column) + GAP, bottom.max(y - ROW / 2.0));
    }
    bottom
}

fn draw_sample(canvas: &mut Canvas, look: &Look, (x, y): Point) {
    if look.banded {
        look.fill(canvas, Rectangle { left: x, top: y - 5.0, right: x + SAMPLE, bottom: y + 5.0 }.outline());
    }
    if let Some(pen) = look.pen {
        canvas.lines(vec![vec![(x, y), (x + SAMPLE, y)]], pen);
    }
    if let Some(marker) = look.marker {
        marker.draw(canvas, vec![(x + SAMPLE / 2.0, y)], look.colour);
    }
}
