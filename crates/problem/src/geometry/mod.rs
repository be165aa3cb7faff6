//! Domains in one to three dimensions: one shape, less any number of holes.
//!
//! ```
//! use rflab_problem::geometry::{Domain, Part, Shape};
//!
//! let plate = Part::new("plate", Shape::Box { min: vec![0.0, 0.0], max: vec![2.0, 1.0] });
//! let bore = Part::new("bore", Shape::Ball { center: vec![1.0, 0.5], radius: 0.2 });
//! let domain = Domain::new(plate, vec![bore])?;
//!
//! assert!(domain.contains([2.0, 0.3, 0.0]) && !domain.contains([1.0, 0.5, 0.0]));
//! let nearest = domain.nearest([1.2, 0.5, 0.0]);
//! assert_eq!(domain.pieces()[nearest.piece].name, "bore");
//! assert!((nearest.normal[0] + 1.0).abs() < 1e-12);
//! # Ok::<(), rflab_problem::geometry::Error>(())
//! ```

mod arc;
mod arrangement;
mod contact;
mod curve;
mod domain;
mod extrusion;
mod knots;
mod outlines;
mod partition;
mod path;
mod point;
pub mod points;
mod shape;
mod surface;
mod validate;

pub use arc::Arc;
pub use curve::Curve;
pub use domain::{BoundaryPoint, Domain, Part, Piece};
pub use extrusion::flat;
pub use partition::{Side, Subdomain, Undivided};
pub use path::Path;
pub use point::{Bounds, Point, along, describe, difference, distance, dot, point};
pub use shape::Shape;
pub use surface::{Surface, lifted};
pub(crate) use validate::check_shape;
pub use validate::{Error, Fault, MAX_HOLES, MAX_VERTICES};
