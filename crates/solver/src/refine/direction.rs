//! Which way to cut a patch that holds a layer or a front.

use rflab_core::Threads;
use rflab_core::dense::MatRef;

use crate::setting::{Setting, lobatto, roughness};
use crate::space::Probe;
use crate::system::Patch;
use rflab_problem::geometry::Point;
use rflab_problem::{Datum, Field};

/// The point with this level on one axis, and the other coordinate of `through`.
fn on_line(through: Point, axis: usize, level: f64) -> Point {
    std::array::from_fn(|i| if i == axis { level } else { through[i] })
}

impl Patch {
    /// The axis along which the data, or else the functions of `fit`, are far rougher than along the other.
    pub fn rough_axis(&self, setting: &Setting, residual: f64, fit: MatRef<f64>) -> Option<usize> {
        let has_corner =
            self.space.corners.iter().any(|functions| self.region.gap(functions.corner.at) == 0.0);
        if setting.dim() == 1 || has_corner {
            return None;
        }
        self.front_axis(setting, residual).or_else(|| {
            let [x, y] = [0, 1].map(|axis| self.roughness_along(setting, axis, fit));
            // A patch that is thin has been cut across a layer already, so its length is no guide.
            let ratio = if self.region.bounds.radius() > 8.0 * self.region.thickness(2) { 2.0 } else { 10.0 };
            (x > ratio * y || y > ratio * x).then_some(usize::from(y > x))
        })
    }

    fn roughness_along(&self, setting: &Setting, axis: usize, fit: MatRef<f64>) -> f64 {
        let mut probes = Vec::new();
        for through in [0.02, 0.26, 0.5, 0.74, 0.98].map(|share| self.region.bounds.at([share; 3])) {
            for [low, high] in self.region.chords(setting, axis, through) {
                probes.extend(lobatto(low, high).map(|level| Probe::value(on_line(through, axis, level))));
            }
        }
        let values = self.space.apply(&probes, fit, Threads::One);
        (0..values.ncols())
            .flat_map(|j| values.col_as_slice(j).as_chunks().0)
            .map(roughness)
            .fold(0.0, f64::max)
    }

    /// The axis across which the data have a front, if they are smooth along the other.
    fn front_axis(&self, setting: &Setting, residual: f64) -> Option<usize> {
        let (center, half) = (self.region.bounds.center(), self.region.bounds.half_widths());
        let mut data = setting.varying_data();
        data.retain(|(datum, _)| *datum != Datum::Source || self.load > residual);
        // From a point to the farther side.
        let rough = |through: Point, axis: usize| {
            let levels =
                lobatto(through[axis], center[axis] + half[axis].copysign(center[axis] - through[axis]));
            let of = |field: &Field| {
                let values = levels.map(|level| field.at(setting.global(on_line(through, axis, level))));
                let size = values.iter().fold(0.0, |size: f64, value| size.max(value.abs()));
                // The far tail of a peak underflows to zero, and is not smooth for that.
                if size > 0.0 { roughness(&values) / size } else { 1e-3 }
            };
            data.iter().map(|(_, field)| of(field)).fold(0.0, f64::max)
        };
        // A front has its landmarks anywhere along it, so only their level counts.
        let crosses = |axis: usize, mark: &Point| {
            let through = on_line(center, axis, mark[axis] + 1e-4 * half[axis]);
            self.region.bounds.contains(through)
                && rough(through, axis) > (1e3 * rough(through, 1 - axis)).max(1e-9)
        };
        let rim = self.region.bounds.at([0.001; 3]);
        (0..2).find(|&axis| setting.landmarks.iter().take(40).chain([&rim]).any(|mark| crosses(axis, mark)))
    }
}
