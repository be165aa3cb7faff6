//! One curve or cloud of points, with its band.

use crate::canvas::{Pen, Point};
use crate::style::{self, Look, Marker};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Line,
    Dots,
    Scatter,
    Law,
}

/// Points (x, y) to plot. A series with an empty label stays out of the legend.
#[derive(Clone, Debug)]
pub struct Series {
    pub(crate) kind: Kind,
    pub(crate) label: String,
    pub(crate) points: Vec<Point>,
    pub(crate) band: Vec<(f64, f64, f64)>,
    pub(crate) colour: Option<usize>,
}

impl Series {
    fn new(kind: Kind, label: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self {
            kind,
            label: label.into(),
            points: points.into_iter().collect(),
            band: Vec::new(),
            colour: None,
        }
    }

    /// A solid line.
    pub fn line(label: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Kind::Line, label, points)
    }

    /// Markers joined by a thin line.
    pub fn dots(label: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Kind::Dots, label, points)
    }

    /// Markers alone.
    pub fn scatter(label: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Kind::Scatter, label, points)
    }

    /// A prediction or a bound: a dashed line on top of the measurements, black unless coloured.
    pub fn law(label: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Kind::Law, label, points)
    }

    /// Shades the band through the given (x, low, high).
    #[must_use]
    pub fn band(self, band: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        Self { band: band.into_iter().collect(), ..self }
    }

    /// Sets the colour and the marker. Without this, a panel's measurements take 0, 1, 2, … in turn.
    #[must_use]
    pub fn colour(self, index: usize) -> Self {
        Self { colour: Some(index), ..self }
    }

    /// The look of this series, when it follows `earlier` in its panel.
    pub(crate) fn look(&self, earlier: &[Self]) -> Look {
        let index =
            self.colour.unwrap_or_else(|| earlier.iter().filter(|other| other.kind != Kind::Law).count());
        let colour = style::colour(index);
        let (pen, marker) = match self.kind {
            Kind::Line => (Some(Pen::solid(colour, 1.7)), None),
            Kind::Dots => (Some(Pen::solid(colour, 1.0)), Some(Marker::numbered(index))),
            Kind::Scatter if self.points.len() > 300 => (None, Some(Marker::Disc { radius: 1.6 })),
            Kind::Scatter => (None, Some(Marker::numbered(index))),
            Kind::Law => {
                let alike = |other: &&Self| other.kind == Kind::Law && other.colour == self.colour;
                let namesake = earlier.iter().filter(alike).position(|other| other.label == self.label);
                let rank = namesake.unwrap_or_else(|| earlier.iter().filter(alike).count());
                (Some(style::law_pen(self.colour, rank)), None)
            }
        };
        Look { colour: pen.map_or(colour, |pen| pen.colour), pen, marker, banded: !self.band.is_empty() }
    }
}
