//! How series look, and how a figure gives each its own look.

use plotters::coord::CoordTranslate;
use plotters::prelude::{Color, DrawingArea, DrawingBackend, Polygon, RGBColor};
use plotters::series::{DashedLineSeries, DottedLineSeries, LineSeries};

use crate::page::{Drawn, units};
use crate::series::{Kind, Series};
use crate::style::{INK, Mark, Marker, PALETTE, Shape, pen};

const MARKER_RADIUS: f64 = 2.5;
const BAND_OPACITY: f64 = 0.15;
/// A scatter of more points than this has small markers.
const CLOUD: usize = 300;
/// The laws' dashes and gaps. Round ends lengthen each dash by the line's width.
const DASHES: [(f64, f64); 5] = [(6.0, 4.0), (15.0, 4.0), (2.0, 3.0), (5.0, 9.5), (11.0, 9.0)];
/// The links of the bounds' chains: shape, radius, whether filled, and spacing.
const CHAINS: [(Shape, f64, bool, f64); 5] = [
    (Shape::Circle, 1.25, true, 5.5),
    (Shape::TIMES, 1.35, false, 7.0),
    (Shape::Circle, 1.5, false, 7.0),
    (Shape::TRIANGLE, 1.5, true, 7.0),
    (Shape::PLUS, 1.35, false, 8.0),
];
/// The markers at the ends of reference slopes.
const ENDS: [Option<Shape>; 5] =
    [None, Some(Shape::Circle), Some(Shape::SQUARE), Some(Shape::TRIANGLE), Some(Shape::TIMES)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stroke {
    None,
    Solid { width: f64 },
    Dashed { dash: f64, gap: f64 },
    Chain { link: Marker, spacing: f64 },
}

/// How a series looks, in its panel and in the legend.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    pub kind: Kind,
    pub colour: RGBColor,
    pub stroke: Stroke,
    pub marker: Option<Marker>,
    pub banded: bool,
}

impl Look {
    /// `variant` tells apart the series of one kind that the colour does not.
    fn new(series: &Series, index: Option<usize>, variant: usize, marked_lines: bool) -> Self {
        let colour = index.map_or(INK, |index| {
            let RGBColor(red, green, blue) = PALETTE[index % PALETTE.len()];
            // A guide is darker than the measurement that it lies on.
            let shade = |channel: u8| if series.kind.is_guide() { channel / 4 * 3 } else { channel };
            RGBColor(shade(red), shade(green), shade(blue))
        });
        let marker = |shape, radius, filled| Marker { shape, radius, filled, colour };
        // Past the palette's end, colours and shapes pair up anew.
        let number = index.map_or(0, |index| index + index / PALETTE.len()) + variant / 2;
        let shape = Shape::ALL[number % Shape::ALL.len()];
        let (odd, rank) = (variant % 2 == 1, variant % DASHES.len());
        let (stroke, marker) = match series.kind {
            Kind::Line => {
                (Stroke::Solid { width: 1.5 }, marked_lines.then(|| marker(shape, MARKER_RADIUS, odd)))
            }
            Kind::Dots => (Stroke::Solid { width: 1.0 }, Some(marker(shape, MARKER_RADIUS, odd))),
            Kind::Scatter if series.points.len() > CLOUD => (Stroke::None, Some(marker(shape, 1.6, !odd))),
            Kind::Scatter => (Stroke::None, Some(marker(shape, MARKER_RADIUS, odd))),
            Kind::Law => (Stroke::Dashed { dash: DASHES[rank].0, gap: DASHES[rank].1 }, None),
            Kind::Bound => {
                let (shape, radius, filled, spacing) = CHAINS[rank];
                (Stroke::Chain { link: marker(shape, radius, filled), spacing }, None)
            }
            Kind::Slope => (Stroke::Solid { width: 1.0 }, ENDS[rank].map(|shape| marker(shape, 1.7, true))),
        };
        Self { kind: series.kind, colour, stroke, marker, banded: !series.band.is_empty() }
    }

    /// The same dashes and markers in black.
    pub fn in_ink(self) -> Self {
        let black = |marker| Marker { colour: INK, ..marker };
        let stroke = match self.stroke {
            Stroke::Chain { link, spacing } => Stroke::Chain { link: black(link), spacing },
            other => other,
        };
        Self { colour: INK, stroke, marker: self.marker.map(black), ..self }
    }

    pub fn draw_line<DB: DrawingBackend, C: CoordTranslate<From: Clone + 'static>>(
        &self,
        area: &DrawingArea<DB, C>,
        points: Vec<C::From>,
    ) -> Drawn<DB> {
        match self.stroke {
            Stroke::None => Ok(()),
            Stroke::Solid { width } => {
                LineSeries::new(points, pen(self.colour, width)).try_for_each(|line| area.draw(&line))
            }
            Stroke::Dashed { dash, gap } => {
                let dashes = DashedLineSeries::new(points, units(dash), units(gap), pen(self.colour, 1.25));
                dashes.into_iter().try_for_each(|line| area.draw(&line))
            }
            Stroke::Chain { link, spacing } => draw_chain(area, points, link, 0.25, spacing),
        }
    }

    pub fn draw_band<DB: DrawingBackend, C: CoordTranslate>(
        &self,
        area: &DrawingArea<DB, C>,
        outline: Vec<C::From>,
    ) -> Drawn<DB> {
        area.draw(&Polygon::new(outline, self.colour.mix(BAND_OPACITY)))
    }
}

/// Draws markers at even steps along a line, from the length `start`.
pub fn draw_chain<DB: DrawingBackend, C: CoordTranslate<From: Clone>>(
    area: &DrawingArea<DB, C>,
    points: Vec<C::From>,
    link: Marker,
    start: f64,
    spacing: f64,
) -> Drawn<DB> {
    let chain = DottedLineSeries::new(points, units(start), units(spacing), move |at| Mark(at, link));
    chain.into_iter().try_for_each(|chain| area.draw(&chain))
}

/// The items in the order in which they first appear.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut found = Vec::new();
    for item in items {
        if !found.contains(&item) {
            found.push(item);
        }
    }
    found
}

fn labels<'a>(
    series: impl IntoIterator<Item = &'a Series>,
    wanted: impl Fn(&Series) -> bool,
) -> Vec<&'a str> {
    let named = series.into_iter().filter(|series| wanted(series) && !series.label.is_empty());
    distinct(named.map(|series| series.label.as_str()))
}

/// The look of each series of each panel. Where it can, a label keeps one look through the figure.
pub fn assign(panels: &[&[Series]]) -> Vec<Vec<Look>> {
    let all = || panels.iter().copied().flatten();
    let names = common_names(panels);
    let marked_lines =
        panels.iter().any(|panel| labels(*panel, |series| series.kind == Kind::Line).len() > 1);
    let looks = |panel: &&[Series]| {
        let indices = colours(panel, names.as_deref());
        let look = |(i, series): (usize, &Series)| {
            let alike = |other: &Series| other.kind == series.kind;
            let peers = if series.kind.is_guide() {
                Some(labels(all(), alike))
                    .filter(|all| all.len() <= DASHES.len())
                    .unwrap_or_else(|| labels(*panel, alike))
            } else {
                labels(
                    panel.iter().zip(&indices).filter(|pair| *pair.1 == indices[i]).map(|pair| pair.0),
                    alike,
                )
            };
            // A series with no label continues the last of its kind that has one.
            let name =
                panel[..=i].iter().rfind(|other| alike(other) && peers.contains(&other.label.as_str()));
            let name = name.or_else(|| panel.iter().find(|other| alike(other) && !other.label.is_empty()));
            let variant = name.and_then(|name| peers.iter().position(|label| *label == name.label));
            Look::new(series, indices[i], variant.unwrap_or(0), marked_lines)
        };
        panel.iter().enumerate().map(look).collect()
    };
    panels.iter().map(looks).collect()
}

/// The measurements' labels, if the panels show subsets of one list and leave the colours open.
fn common_names<'a>(panels: &[&'a [Series]]) -> Option<Vec<&'a str>> {
    let measured = |series: &Series| !series.kind.is_guide();
    let all = || panels.iter().copied().flatten();
    let names = labels(all(), measured);
    let open = all()
        .filter(|series| measured(series))
        .all(|series| series.colour.is_none() != series.label.is_empty());
    let entries: usize = panels.iter().map(|panel| labels(*panel, measured).len()).sum();
    (open && names.len() < entries && names.len() <= PALETTE.len()).then_some(names)
}

/// The index in the palette of each series of a panel.
fn colours(panel: &[Series], names: Option<&[&str]>) -> Vec<Option<usize>> {
    let measured = || panel.iter().filter(|series| !series.kind.is_guide());
    // `Series::colour` counts the panel's own measurements, which may have moved to their labels' colours.
    let moved = |index: usize| {
        names
            .zip(measured().nth(index))
            .and_then(|(names, series)| names.iter().position(|name| *name == series.label))
            .unwrap_or(index)
    };
    let mut turns = 0..;
    let index = |series: &Series| series.colour.or(if series.kind.is_guide() { None } else { turns.next() });
    panel.iter().map(index).map(|index| index.map(moved)).collect()
}
