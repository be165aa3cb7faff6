//! Legends, set in columns under the data. plotters' own lie over the data, and serve one chart each.

use plotters::prelude::DrawingBackend;
use plotters::style::text_anchor::HPos;

use crate::look::{Look, Stroke, distinct};
use crate::page::{Drawn, Page, Point, Rectangle, at};
use crate::series::{Kind, Series};
use crate::style::{INK, Mark, SMALL_SIZE};
use crate::text::{Block, LEADING};

/// The length of a sample: two of the longest dashes, with their gap.
const SAMPLE: f64 = 34.0;
const INDENT: f64 = SAMPLE + 7.0;
const GAP: f64 = 16.0;
/// The space between entries, which their scripts need.
const ROW_GAP: f64 = 2.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    label: String,
    look: Look,
}

/// The entries for the series of a panel.
pub fn entries(series: &[Series], looks: &[Look]) -> Vec<Entry> {
    let all = series.iter().zip(looks).map(|(series, &look)| Entry { label: series.label.clone(), look });
    merged(all.filter(|entry| !entry.label.is_empty()).collect())
}

/// One entry for each label and look. A guide that comes in several colours gets one, in black.
fn merged(entries: Vec<Entry>) -> Vec<Entry> {
    let general = |entry: &Entry| {
        let namesakes = || {
            entries.iter().filter(|other| other.label == entry.label && other.look.kind == entry.look.kind)
        };
        let varied =
            entry.look.kind.is_guide() && namesakes().any(|other| other.look.colour != entry.look.colour);
        let look = if varied { entry.look.in_ink() } else { entry.look };
        Entry {
            label: entry.label.clone(),
            look: Look { banded: namesakes().any(|other| other.look.banded), ..look },
        }
    };
    distinct(entries.iter().map(general))
}

/// One legend for several panels, if they have entries in common, and labels and looks match one to one.
pub fn shared(panels: &[Vec<Entry>]) -> Option<Vec<Entry>> {
    let mut all = merged(panels.concat());
    all.sort_by_key(|entry| entry.look.kind.is_guide());
    let unbanded = |entry: &Entry| Look { banded: false, ..entry.look };
    let clash = |a: &Entry, b: &Entry| {
        a != b && (unbanded(a) == unbanded(b) || (a.label == b.label && a.look.kind == b.look.kind))
    };
    let faithful = !all.iter().any(|a| all.iter().any(|b| clash(a, b)));
    (faithful && all.len() < panels.iter().map(Vec::len).sum()).then_some(all)
}

pub struct Legend {
    /// Each with the top left corner of its row.
    rows: Vec<(Look, Block, Point)>,
    pub bottom: f64,
}

impl Legend {
    /// Sets the entries in as few rows as fit between `left` and `right`.
    pub fn new(entries: &[Entry], left: f64, right: f64, top: f64) -> Self {
        let room = right - left;
        let set = |entry: &Entry| (entry.look, Block::new(&entry.label, SMALL_SIZE, INK, room - INDENT, 3));
        let entries: Vec<_> = entries.iter().map(set).collect();
        let width = |column: &[(Look, Block)]| {
            INDENT + column.iter().map(|entry| entry.1.width()).fold(0.0, f64::max)
        };
        let total = |rows: usize| entries.chunks(rows).map(|column| width(column) + GAP).sum::<f64>() - GAP;
        let count = (1..entries.len()).find(|&rows| total(rows) <= room).unwrap_or(entries.len().max(1));

        let (mut legend, mut x) =
            (Self { rows: Vec::new(), bottom: top }, left + (room - total(count)) / 2.0);
        for column in entries.chunks(count) {
            let mut y = top + ROW_GAP;
            for (look, label) in column {
                legend.rows.push((*look, label.clone(), (x, y)));
                y += label.height() + ROW_GAP;
            }
            (x, legend.bottom) = (x + width(column) + GAP, legend.bottom.max(y));
        }
        legend
    }

    pub fn draw<DB: DrawingBackend>(&self, page: &Page<DB>) -> Drawn<DB> {
        for &(look, ref label, (left, top)) in &self.rows {
            let (right, y) = (left + SAMPLE, top + SMALL_SIZE * LEADING / 2.0);
            if look.banded {
                let band = Rectangle { left, top: y - 5.0, right, bottom: y + 5.0 };
                look.draw_band(page, band.outline().into_iter().map(at).collect())?;
            }
            // A dashed sample ends with a whole dash.
            let end = match look.stroke {
                Stroke::Dashed { dash, gap } => {
                    left + ((SAMPLE + gap) / (dash + gap)).floor() * (dash + gap) - gap
                }
                _ => right,
            };
            look.draw_line(page, vec![at((left, y)), at((end, y))])?;
            if let Some(marker) = look.marker {
                let places =
                    if look.kind == Kind::Slope { vec![left, right] } else { vec![left.midpoint(right)] };
                places.into_iter().try_for_each(|x| page.draw(&Mark(at((x, y)), marker)))?;
            }
            label.draw(page, (left + INDENT, top), HPos::Left)?;
        }
        Ok(())
    }
}
