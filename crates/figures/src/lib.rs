//! Figures fit for a paper, as SVG and PNG. This crate knows no mathematics.
//!
//! A [`Figure`] is a grid of [`Panel`]s, which plot [`Series`] against two [`Axis`] scales, and of
//! [`Field`]s, which colour a plane domain. Legends stand under the data, series differ in marker
//! as well as in colour, and the font is built in.
//!
//! ```
//! use rflab_figures::{Axis, Figure, Panel, Series};
//!
//! let measured = [(10.0, 0.011), (100.0, 0.9e-4), (1000.0, 1.2e-6)];
//! let panel = Panel::new("Convergence", Axis::log("features N"), Axis::log("error"))
//!     .series(Series::dots("measured", measured))
//!     .series(Series::law("N⁻²", [10.0, 1000.0].map(|n: f64| (n, n.powi(-2)))).colour(0));
//! let svg = Figure::new("An example").panel(panel).svg()?;
//! assert!(svg.contains("features N"));
//! # Ok::<(), rflab_figures::Error>(())
//! ```

mod axis;
mod canvas;
mod field;
mod figure;
mod frame;
mod legend;
mod panel;
mod polyline;
mod raster;
mod series;
mod style;
mod svg;
mod text;

pub use axis::Axis;
pub use field::Field;
pub use figure::Figure;
pub use panel::Panel;
pub use series::Series;

/// Why a figure cannot be drawn.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The figure has no panel, or more than [`Figure::MOST_PANELS`].
    #[error("a figure has 1 to {most} panels, not {0}", most = Figure::MOST_PANELS)]
    Panels(usize),
    /// A field's values do not fill a grid on a rectangle.
    #[error("the field \"{0}\" needs a whole grid of at least 2 by 2 values, on a rectangle")]
    Grid(String),
    /// The image library failed.
    #[error("cannot make the image: {0}")]
    Image(String),
}

impl Error {
    fn image(cause: impl std::fmt::Display) -> Self {
        Self::Image(cause.to_string())
    }
}
