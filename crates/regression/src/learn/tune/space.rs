//! The parameters of the search, and the kernel that they stand for.

use super::LEAST_LAMBDA;
use crate::learn::Options;
use crate::learn::column::{self, Column};
use crate::learn::kernel::{Kernel, Profile};
use crate::learn::sample::{Sample, moments};

/// |ln(length / unit)| is at most this: a column has no effect long before, and no table is finer.
const LOG_LENGTH: f64 = 14.0;
/// The largest noise-to-signal ratio. The fit is then all but the mean.
const MOST_NOISE: f64 = 1000.0;

/// A point of the search.
#[derive(Clone, Debug)]
pub struct Choice {
    pub profile: Profile,
    /// θ = ln(unit / length) for each group, and then ln g, where g is the noise-to-signal ratio.
    pub parameters: Vec<f64>,
    /// The negative log likelihood, once it is known.
    pub loss: f64,
}

/// A group is a coordinate that varies. It has one length, and one axis or two.
pub struct Space {
    /// Each axis's group.
    axis_groups: Vec<Option<usize>>,
    /// Each coordinate's group.
    coordinate_groups: Vec<Option<usize>>,
    /// The lengths that count as equal before the data are seen.
    units: Vec<f64>,
    /// The interval of each parameter. It is one point for a parameter that was given.
    bounds: Vec<[f64; 2]>,
    template: Kernel,
    /// The mean number of rows behind an observation.
    copies: f64,
}

impl Space {
    /// For the observations of `whole`, of which `pool` is the head.
    pub fn new(columns: &[Column], whole: &Sample, pool: &Sample, options: &Options) -> Self {
        let template = column::kernel(Profile::default(), columns);
        let (mut axis_groups, mut coordinate_groups, mut units, mut bounds) =
            (vec![], vec![], vec![], vec![]);
        for own in columns.iter().flat_map(|column| &column.coordinates) {
            let (place, width) = (axis_groups.len(), own.map.width());
            let unit = unit(pool.points.col_as_slice(place), template.axes[place].is_nominal || width == 2);
            let group = (unit > 0.0).then_some(units.len());
            axis_groups.extend(std::iter::repeat_n(group, width));
            coordinate_groups.push(group);
            if group.is_some() {
                units.push(unit);
                let is_given = !options.length_scale.is_empty();
                bounds.push(if is_given {
                    [libm::log(unit / own.length); 2]
                } else {
                    [-LOG_LENGTH, LOG_LENGTH]
                });
            }
        }
        let count = whole.len() as f64;
        let noises = options.lambda.map_or([LEAST_LAMBDA * count, MOST_NOISE], |lambda| [lambda * count; 2]);
        bounds.push(noises.map(libm::log));
        Self { axis_groups, coordinate_groups, units, bounds, template, copies: whole.rows() / count }
    }

    pub fn groups(&self) -> usize {
        self.units.len()
    }

    /// The place of each axis that varies, with its group.
    #[inline(always)]
    pub fn varying_axes(&self) -> impl Iterator<Item = (usize, usize)> {
        self.axis_groups.iter().enumerate().filter_map(|(place, group)| Some((place, (*group)?)))
    }

    /// Lengths of one unit, and as much noise as signal, unless they were given.
    pub fn origin(&self, profile: Profile) -> Choice {
        let parameters = self.bounds.iter().map(|&[low, high]| 0f64.clamp(low, high)).collect();
        Choice { profile, parameters, loss: f64::INFINITY }
    }

    /// A fraction of a step from a choice, within the bounds.
    pub fn moved(&self, choice: &Choice, step: &[f64], fraction: f64) -> Choice {
        let each = choice.parameters.iter().zip(step).zip(&self.bounds);
        let parameters =
            each.map(|((value, step), &[low, high])| (value + fraction * step).clamp(low, high)).collect();
        Choice { profile: choice.profile, parameters, loss: f64::INFINITY }
    }

    /// Whether a parameter can go in the direction of this sign.
    pub fn can_move(&self, choice: &Choice, parameter: usize, direction: f64) -> bool {
        let (value, [low, high]) = (choice.parameters[parameter], self.bounds[parameter]);
        if direction > 0.0 { value < high } else { value > low }
    }

    fn length(&self, choice: &Choice, group: usize) -> f64 {
        self.units[group] * libm::exp(-choice.parameters[group])
    }

    /// Each coordinate's length, or `None` if it does not vary.
    pub fn lengths(&self, choice: &Choice) -> impl Iterator<Item = Option<f64>> {
        self.coordinate_groups.iter().map(|group| group.map(|group| self.length(choice, group)))
    }

    pub fn kernel(&self, choice: &Choice) -> Kernel {
        let mut kernel = Kernel { profile: choice.profile, axes: self.template.axes.clone() };
        self.varying_axes()
            .for_each(|(place, group)| kernel.axes[place].rate = 1.0 / self.length(choice, group));
        kernel
    }

    /// g.
    pub fn noise(&self, choice: &Choice) -> f64 {
        libm::exp(choice.parameters[self.groups()])
    }

    /// nλ. It is kept on a part of the rows, as the noise does not depend on their number.
    pub fn ridge(&self, choice: &Choice) -> f64 {
        self.noise(choice) * self.copies
    }
}

/// The standard deviation, but the distance between the values if there are two: standardised, a flag
/// that is set in 2% of the rows would weigh 3.6 times as much as a balanced one.
fn unit(values: &[f64], is_bounded: bool) -> f64 {
    let Some(&other) = values.iter().find(|&&value| value != values[0]) else { return 0.0 };
    if is_bounded {
        1.0
    } else if values.iter().all(|&value| value == values[0] || value == other) {
        (other - values[0]).abs()
    } else {
        moments(values).1
    }
}
