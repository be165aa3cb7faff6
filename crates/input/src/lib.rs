//! Readers of what users write: formulas, problem files and tables.
//!
//! ```
//! use rflab_input::problem::ProblemFile;
//!
//! let text = r#"
//!     [[domain]]
//!     ball = { center = [0, 0], radius = 1 }
//!
//!     [exact]
//!     u = "x^2 * y"
//!
//!     [[boundary]]
//!     dirichlet = "exact"
//! "#;
//! let file = ProblemFile::parse("disc.toml", text)?;
//! assert_eq!(file.problem.source.at([0.1, 0.25, 0.0]), -0.5);
//! # Ok::<(), rflab_input::problem::Error>(())
//! ```

pub use rflab_formula as formula;
pub mod matrix;
pub mod problem;
pub mod table;
pub mod values;
