//! Figures fit for a paper, drawn by plotters as SVG and PNG.
//!
//! A [`Figure`] is a grid of [`Panel`]s, which plot [`Series`] against two [`Axis`] scales, and of
//! [`Field`]s, which colour a plane domain. Legends stand under the data, and series differ in
//! marker or dashes as well as in colour.
//!
//! ```
//! use rflab_figures::{Axis, Figure, Panel, Series};
//!
//! let measured = [(10.0, 0.011), (100.0, 0.9e-4), (1000.0, 1.2e-6)];
//! let panel = Panel::new("Convergence", Axis::log("features $N$"), Axis::log(r"$\|u - u_N\|_{L^2}$"))
//!     .series(Series::dots("measured", measured))
//!     .series(Series::slope("$N^{-2}$", -2.0));
//! let svg = Figure::new("An example").panel(panel).svg()?;
//! assert!(svg.contains("measured"));
//! # Ok::<(), rflab_figures::Error>(())
//! ```
//!
//! # Labels
//!
//! In every title and label, `$...$` is mathematics in a subset of TeX:
//!
//! - `^` and `_`, with braces;
//! - Greek letters and symbols, as Unicode or by their usual commands;
//! - `\hat`, `\bar`, `\tilde`, `\sqrt`, `\frac` (set with a slash), `\mathrm`, `\text` and `\mathbb`;
//! - any other `\name`, such as `\ln` or `\max`, as an upright operator;
//! - a number such as `2e-6` as a power of ten.
//!
//! All else is plain text. Pass users' text through [`verbatim`].

mod axis;
mod bitmap;
mod contour;
mod field;
mod figure;
mod frame;
mod legend;
mod look;
mod page;
mod panel;
mod polyline;
mod series;
mod slope;
mod style;
mod svg;
mod text;
mod ticks;

pub use axis::Axis;
pub use field::Field;
pub use figure::Figure;
pub use panel::Panel;
pub use series::Series;
pub use text::verbatim;

/// Why a figure cannot be drawn.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The figure has no panel, or more than [`Figure::MOST_PANELS`].
    #[error("a figure has 1 to {most} panels, not {0}", most = Figure::MOST_PANELS)]
    Panels(usize),
    /// A field's values do not fill a grid on a rectangle.
    #[error("the field \"{0}\" needs a whole grid of at least 2 by 2 values, on a rectangle")]
    Grid(String),
    /// The drawing or the image library failed.
    #[error("cannot make the image: {0}")]
    Image(String),
}

impl Error {
    fn image(cause: impl std::fmt::Display) -> Self {
        Self::Image(cause.to_string())
    }
}
