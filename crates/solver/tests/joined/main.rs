//! Materials, arcs, cracks, axes, periodic sides and quantities, against closed forms.
//!
//! `hostile` draws seeded problems that combine them. `RFLAB_JOINED_PROBLEMS=1000` asks for more of those, and
//! `RFLAB_JOINED_FIRST=K` starts at number K. With `--nocapture` it prints a line for each.

mod closed_forms;
#[path = "../files/common.rs"]
#[allow(dead_code, reason = "these tests need only some of it")]
mod common;
mod conductors;
mod hostile;
mod sketches;
