//! Points, vectors and bounding boxes.

/// A point or a vector. Coordinates beyond the domain's dimension are zero.
pub type Point = [f64; 3];

/// The point with these leading coordinates, of which there are at most three.
pub fn point(coordinates: &[f64]) -> Point {
    std::array::from_fn(|axis| coordinates.get(axis).copied().unwrap_or(0.0))
}

/// a · b.
#[inline]
pub fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// a − b.
#[inline]
pub fn difference(a: Point, b: Point) -> Point {
    along(a, -1.0, b)
}

/// start + step · direction.
#[inline]
pub fn along(start: Point, step: f64, direction: Point) -> Point {
    [start[0] + step * direction[0], start[1] + step * direction[1], start[2] + step * direction[2]]
}

/// |a − b|.
#[inline]
pub fn distance(a: Point, b: Point) -> f64 {
    let gap = difference(a, b);
    dot(gap, gap).sqrt()
}

/// A point for a message, such as `(0.5, 1)`, to seven digits.
///
/// # Panics
/// If the dimension exceeds 3.
pub fn describe(x: Point, dim: usize) -> String {
    let rounded = |value: &f64| format!("{value:.6e}").parse().unwrap_or(*value);
    let text = |value: f64| format!("{value:?}").trim_end_matches(".0").to_owned();
    format!("({})", x[..dim].iter().map(rounded).map(text).collect::<Vec<_>>().join(", "))
}

/// A closed box with sides along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The least of each coordinate.
    pub min: Point,
    /// The greatest of each coordinate.
    pub max: Point,
}

impl Bounds {
    /// The smallest box that holds these points.
    pub fn around(points: impl IntoIterator<Item = Point>) -> Self {
        let mut bounds = Self { min: [f64::INFINITY; 3], max: [f64::NEG_INFINITY; 3] };
        for x in points {
            bounds.min = std::array::from_fn(|axis| bounds.min[axis].min(x[axis]));
            bounds.max = std::array::from_fn(|axis| bounds.max[axis].max(x[axis]));
        }
        bounds
    }

    /// The middle.
    pub fn center(&self) -> Point {
        along(self.min, 1.0, self.half_widths())
    }

    /// Half of each side.
    pub fn half_widths(&self) -> Point {
        difference(self.max, self.min).map(|width| width / 2.0)
    }

    /// Half of the longest side.
    pub fn radius(&self) -> f64 {
        self.half_widths().into_iter().fold(0.0, f64::max)
    }

    /// The largest modulus of a coordinate, which sets the rounding of points.
    pub fn reach(&self) -> f64 {
        self.min.iter().chain(&self.max).fold(0.0, |reach, x| x.abs().max(reach))
    }

    /// The point at these fractions of the sides.
    pub fn at(&self, fractions: Point) -> Point {
        std::array::from_fn(|axis| self.min[axis] + fractions[axis] * (self.max[axis] - self.min[axis]))
    }

    /// The point of the box that is nearest to x.
    pub fn clamp(&self, x: Point) -> Point {
        std::array::from_fn(|axis| x[axis].max(self.min[axis]).min(self.max[axis]))
    }

    /// Whether x is in the box.
    pub fn contains(&self, x: Point) -> bool {
        self.clamp(x) == x
    }

    /// The distance between two boxes: zero if they meet.
    pub fn gap(&self, other: &Self) -> f64 {
        let nearest = self.clamp(other.clamp(self.min));
        distance(nearest, other.clamp(nearest))
    }
}
