//! One curve or cloud of points, with its band.

use crate::page::Point;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Line,
    Dots,
    Scatter,
    Law,
    Bound,
    Slope,
}

impl Kind {
    /// Whether this is something to compare measurements with.
    pub fn is_guide(self) -> bool {
        matches!(self, Self::Law | Self::Bound | Self::Slope)
    }
}

/// Points (x, y) to plot. A series with an empty label stays out of the legend.
#[derive(Clone, Debug)]
pub struct Series {
    pub(crate) kind: Kind,
    pub(crate) label: String,
    pub(crate) points: Vec<Point>,
    pub(crate) band: Vec<(f64, f64, f64)>,
    pub(crate) colour: Option<usize>,
    /// The exponent of a reference slope.
    pub(crate) slope: Option<f64>,
}

impl Series {
    fn new(kind: Kind, label: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self {
            kind,
            label: label.into(),
            points: points.into_iter().collect(),
            band: Vec::new(),
            colour: None,
            slope: None,
        }
    }

    /// A solid line. Where a panel has several, a few markers along each tell them apart.
    pub fn line(label: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Kind::Line, label, points)
    }

    /// Open markers joined by a thin line.
    pub fn dots(label: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Kind::Dots, label, points)
    }

    /// Markers alone.
    pub fn scatter(label: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Kind::Scatter, label, points)
    }

    /// A prediction: a dashed line on top of the measurements, black unless coloured.
    pub fn law(label: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Kind::Law, label, points)
    }

    /// A theorem's bound: a chain of dots, black unless coloured.
    pub fn bound(label: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Kind::Bound, label, points)
    }

    /// A reference slope: a short straight line that the panel places beside its measurements or, if
    /// coloured, beside those of that colour.
    ///
    /// A logarithmic axis counts in natural logarithms. With a logarithmic y, the line is thus
    /// y ∝ x^exponent for a logarithmic x, y ∝ exp(exponent · x) for a linear x, and
    /// y ∝ exp(exponent · xᵖ) for [`Axis::power`](crate::Axis::power).
    pub fn slope(label: impl Into<String>, exponent: f64) -> Self {
        Self { slope: Some(exponent), ..Self::new(Kind::Slope, label, []) }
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
}
