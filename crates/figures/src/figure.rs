//! A figure: a title over a grid of panels.

use plotters::prelude::DrawingBackend;
use plotters::style::text_anchor::HPos;

use crate::field::Map;
use crate::frame::Frame;
use crate::legend::{self, Entry, Legend};
use crate::look::{self, Look};
use crate::page::{Drawn, Image, Page, Point, Rectangle};
use crate::style::{ALARM, HEADING_SIZE, INK, TITLE_SIZE};
use crate::text::Block;
use crate::{Error, Field, Panel, Series, bitmap, svg};

const MARGIN: f64 = 10.0;
/// The space between rows of panels.
const ROW_GAP: f64 = 12.0;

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

    fn series(&self) -> &[Series] {
        match self {
            Self::Panel(panel) => &panel.series,
            Self::Field(_) => &[],
        }
    }
}

/// A title over a grid of panels. A legend that the panels share is drawn once.
#[derive(Clone, Debug)]
pub struct Figure {
    title: String,
    warning: String,
    cells: Vec<Cell>,
    columns: Option<usize>,
}

impl Figure {
    /// The most panels that a figure may have.
    pub const MOST_PANELS: usize = 36;

    /// A figure with no panel yet. An empty title takes no room.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), warning: String::new(), cells: Vec::new(), columns: None }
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

    /// Writes a warning in red under the title.
    #[must_use]
    pub fn warning(self, warning: impl Into<String>) -> Self {
        Self { warning: warning.into(), ..self }
    }

    /// The figure as an SVG 1.1 document.
    pub fn svg(&self) -> Result<String, Error> {
        svg::document(&self.layout()?, &self.title)
    }

    /// The figure as a PNG file, with two pixels to each of the SVG's.
    pub fn png(&self) -> Result<Vec<u8>, Error> {
        bitmap::png(&self.layout()?)
    }

    fn layout(&self) -> Result<Layout<'_>, Error> {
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
        let room = columns as f64 * width;
        let (mut parts, mut top) = (Vec::new(), MARGIN);
        for heading in [
            Block::new(&self.title, TITLE_SIZE, INK, room, 3),
            Block::new(&self.warning, HEADING_SIZE, ALARM, room, 3),
        ] {
            let at = (MARGIN + room / 2.0, top);
            top += heading.height();
            parts.push(Part::Heading(heading, at));
        }

        let series: Vec<_> = self.cells.iter().map(Cell::series).collect();
        let looks = look::assign(&series);
        let entries: Vec<_> =
            series.iter().zip(&looks).map(|(series, looks)| legend::entries(series, looks)).collect();
        let common = legend::shared(&entries);
        for (number, row) in self.cells.chunks(columns).enumerate() {
            let first = number * columns;
            let of_row = legend::shared(&entries[first..first + row.len()]).filter(|_| common.is_none());
            let titles: Vec<_> =
                row.iter().map(|cell| Block::new(cell.title(), HEADING_SIZE, INK, width - 70.0, 3)).collect();
            let gap = if top > MARGIN { ROW_GAP } else { 0.0 };
            let frame_top = top + gap + titles.iter().map(Block::height).fold(0.0, f64::max) + 4.0;
            // A short last row is centred.
            let indent = MARGIN + (columns - row.len()) as f64 * width / 2.0;
            for (i, (cell, title)) in row.iter().zip(titles).enumerate() {
                let left = indent + i as f64 * width;
                let area =
                    Rectangle { left, top: frame_top, right: left + width, bottom: frame_top + height };
                let (middle, foot, part) = match cell {
                    Cell::Panel(panel) => {
                        let frame = panel.frame(area);
                        (
                            frame.area.centre().0,
                            frame.foot(),
                            Part::Panel(panel, frame, looks[first + i].clone()),
                        )
                    }
                    Cell::Field(field) => {
                        let map = field.map(area)?;
                        (map.frame.area.centre().0, map.foot(), Part::Field(map))
                    }
                };
                let own: &[Entry] =
                    if common.is_none() && of_row.is_none() { &entries[first + i] } else { &[] };
                let legend = Legend::new(own, left + 20.0, area.right - 4.0, foot);
                top = top.max(legend.bottom);
                let at = (middle, frame_top - 4.0 - title.height());
                parts.extend([part, Part::Heading(title, at), Part::Legend(legend)]);
            }
            let is_last = first + row.len() == count;
            if let Some(entries) = of_row.as_ref().or(common.as_ref().filter(|_| is_last)) {
                let legend = Legend::new(entries, MARGIN, MARGIN + room, top + 2.0);
                top = legend.bottom;
                parts.push(Part::Legend(legend));
            }
        }
        Ok(Layout { size: (room + 2.0 * MARGIN, (top + MARGIN).ceil()), parts })
    }
}

enum Part<'a> {
    /// With the middle of its top edge.
    Heading(Block, Point),
    Panel(&'a Panel, Frame, Vec<Look>),
    Field(Map<'a>),
    Legend(Legend),
}

/// A figure with all its parts placed, ready for any back end of plotters.
pub struct Layout<'a> {
    pub size: Point,
    parts: Vec<Part<'a>>,
}

impl Layout<'_> {
    /// The fields' colours, with pixels of side `pixel`. They go under what `draw` draws.
    pub fn images(&self, pixel: f64) -> impl Iterator<Item = Image> {
        let maps =
            self.parts.iter().filter_map(|part| if let Part::Field(map) = part { Some(map) } else { None });
        maps.flat_map(move |map| map.images(pixel))
    }

    pub fn draw<DB: DrawingBackend>(&self, page: &Page<DB>) -> Drawn<DB> {
        self.parts.iter().try_for_each(|part| match part {
            Part::Heading(heading, at) => heading.draw(page, *at, HPos::Center),
            Part::Panel(panel, frame, looks) => panel.draw(page, frame, looks),
            Part::Field(map) => map.draw(page),
            Part::Legend(legend) => legend.draw(page),
        })?;
        page.present()
    }
}
