//! A figure: a title over a grid of panels.

use crate::canvas::{Anchor, Canvas, Rectangle};
use crate::legend::{self, Entry};
use crate::style::{HEADING_SIZE, INK, TITLE_SIZE};
use crate::{Error, Field, Panel, raster, svg, text};

const MARGIN: f64 = 12.0;

#[derive(Clone, Debug)]
enum Cell {
    Panel(Panel),
    Field(Field),
}

impl Cell {
    fn title(&self) -> &str {
        match self {
            Self::Panel(panel) => &panel.title,
            Self::Field(field) => &field.title,
        }
    }

    fn legend(&self) -> Vec<Entry> {
        match self {
            Self::Panel(panel) => panel.legend(),
            Self::Field(_) => Vec::new(),
        }
    }
}

/// A title over a grid of panels. If all panels have the same legend, it is drawn once.
#[derive(Clone, Debug)]
pub struct Figure {
    title: String,
    cells: Vec<Cell>,
    columns: Option<usize>,
}

impl Figure {
    /// The most panels that a figure may have.
    pub const MOST_PANELS: usize = 36;

    /// A figure with no panel yet. Its title may be empty.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), cells: Vec::new(), columns: None }
    }

    /// Adds a panel of series. Panels fill the grid row by row.
    #[must_use]
    pub fn panel(mut self, panel: Panel) -> Self {
        self.cells.push(Cell::Panel(panel));
        self
    }

    /// Adds a panel that shows a field.
    #[must_use]
    pub fn field(mut self, field: Field) -> Self {
        self.cells.push(Cell::Field(field));
        self
    }

    /// Sets the number of panels in a row. Without this it is three, or two for four panels.
    #[must_use]
    pub fn columns(self, columns: usize) -> Self {
        Self { columns: Some(columns), ..self }
    }

    /// The figure as an SVG document.
    pub fn svg(&self) -> Result<String, Error> {
        svg::document(&self.canvas()?, &self.title)
    }

    /// The figure as a PNG file, with two pixels to each of the SVG's.
    pub fn png(&self) -> Result<Vec<u8>, Error> {
        raster::png(&self.canvas()?)
    }

    fn canvas(&self) -> Result<Canvas, Error> {
        let count = self.cells.len();
        if !(1..=Self::MOST_PANELS).contains(&count) {
            return Err(Error::Panels(count));
        }
        let columns = self.columns.unwrap_or(if count == 4 { 2 } else { 3 }).clamp(1, count);
        let (width, height) = match columns {
            1 => (600.0, 340.0),
            2 => (430.0, 260.0),
            _ => (370.0, 240.0),
        };
        let mut canvas = Canvas { width: columns as f64 * width + 2.0 * MARGIN, ..Canvas::default() };
        let right = canvas.width - MARGIN;
        let title = text::wrapped(&self.title, TITLE_SIZE, right - MARGIN);
        let mut top = heading(&mut canvas, &title, TITLE_SIZE, MARGIN.midpoint(right), MARGIN);

        let first_legend = self.cells[0].legend();
        let shared = count > 1 && self.cells.iter().all(|cell| cell.legend() == first_legend);
        for (number, row) in self.cells.chunks(columns).enumerate() {
            let titles: Vec<_> =
                row.iter().map(|cell| text::wrapped(cell.title(), HEADING_SIZE, width - 50.0)).collect();
            let line = HEADING_SIZE * text::LEADING;
            let frame_top = top
                + if number == 0 { 14.0 } else { 22.0 }
                + line * titles.iter().map(Vec::len).max().unwrap_or(0) as f64;
            for (i, (cell, title)) in row.iter().zip(&titles).enumerate() {
                let left = MARGIN + i as f64 * width;
                let area =
                    Rectangle { left, top: frame_top, right: left + width, bottom: frame_top + height };
                let (foot, middle) = match cell {
                    Cell::Panel(panel) => (panel.draw(&mut canvas, area), area.centre().0 + 22.0),
                    Cell::Field(field) => (field.draw(&mut canvas, area)?, area.centre().0),
                };
                heading(
                    &mut canvas,
                    title,
                    HEADING_SIZE,
                    middle,
                    frame_top - 4.0 - line * title.len() as f64,
                );
                let entries = if shared { Vec::new() } else { cell.legend() };
                top = top.max(legend::draw(&mut canvas, &entries, left + 26.0, area.right - 4.0, foot));
            }
        }
        if shared {
            top = legend::draw(&mut canvas, &first_legend, MARGIN, right, top + 2.0);
        }
        canvas.height = (top + MARGIN).ceil();
        Ok(canvas)
    }
}

/// Draws centred lines downwards from `top`. Returns the lowest height used.
fn heading(canvas: &mut Canvas, lines: &[String], size: f64, middle: f64, top: f64) -> f64 {
    lines.iter().fold(top, |top, line| {
        canvas.text(line, (middle, top + size), size, Anchor::Middle, INK);
        top + size * text::LEADING
    })
}
