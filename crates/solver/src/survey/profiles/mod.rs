//! Profiles: where the data vary steeply, or like a power, with the distance from a curve or from a point.
//!
//! Patches that close in on a slanted front of width w take 1/w of them, and on a singular power they never end. But u
//! too is then a function of that distance, times one that is smooth along the curve, and [`crate::space`] has such
//! functions. The data's own formulas give the distance.
//!
//! | Module | Job |
//! | --- | --- |
//! | `distance` | That function, and its level curves. |
//! | `fronts` | Finds steep fronts, and measures what they need. |
//! | `powers` | Finds singular powers. |

mod distance;
mod fronts;
mod powers;

use rflab_core::random::Stream;
use rflab_problem::geometry::{Point, dot};

pub use distance::Distance;
pub use fronts::Front;
pub use powers::Power;

use super::Survey;
use crate::equation::Equation;
use crate::region::Region;

/// The points from which a curve is sought. With fewer, a short piece of it is missed, and more only cost time.
const STARTS: usize = 48;
/// The most fronts, and the most powers. Each adds hundreds of functions to the patches that it crosses.
const MOST_PROFILES: usize = 24;
/// Within this many radii of a patch from a profile, its data say nothing of the waves that it needs. With less, a wide front
/// asks for fast waves; with more, few samples are left.
const OWN_ZONE: f64 = 0.4;

/// Points all over a region: inside it, and on its boundary.
pub fn starts(equation: &Equation, region: &Region, count: usize, stream: &mut Stream) -> Vec<Point> {
    let mut points = region.graded_points(equation, count, stream);
    let degree = (count as f64).sqrt();
    points.extend(region.boundary_points(equation, degree, stream).into_iter().map(|point| point.x));
    points
}

/// The distance from the curve on which a formula vanishes, and points of that curve in the closed domain.
fn curve_of(equation: &Equation, formula: &rflab_formula::Formula) -> Option<(Distance, Vec<Point>)> {
    let (raw, whole) = (Distance::new(equation, formula), Region::whole(equation, &[]));
    let starts = starts(equation, &whole, STARTS, &mut Stream::new(0, &["profiles"]));
    let feet = starts.into_iter().filter_map(|x| raw.project(equation, x, 0.0));
    let feet: Vec<_> = feet.filter(|&x| equation.domain.contains(x)).collect();
    let mut slopes: Vec<_> = feet.iter().map(|&x| raw.gradient(x)).map(|own| dot(own, own).sqrt()).collect();
    slopes.sort_by(f64::total_cmp);
    // A power of two changes no digit, so the distance vanishes exactly where the formula does.
    let unit = slopes.get(slopes.len() / 2).filter(|own| own.is_normal())?.log2().round().exp2();
    Some((Distance::new(equation, &(formula / &unit.into())), feet))
}

impl Survey {
    /// The least length on which the functions of a front or a power vary at a point.
    pub fn profile_length(&self, x: Point) -> f64 {
        let powers = self.powers.iter().map(|own| own.length_at(x));
        powers.fold(self.front_length(x), f64::min)
    }

    /// Whether the data at a point of a region vary as they do because of a front or a power.
    pub fn is_on_profile(&self, x: Point, region: &Region) -> bool {
        self.profile_length(x) < OWN_ZONE * region.bounds.radius()
    }
}
