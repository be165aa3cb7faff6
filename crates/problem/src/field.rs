//! A coefficient or a datum: a number, a formula or a closure.

use std::fmt;
use std::sync::Arc;

use rflab_core::precise::Big;
use rflab_formula::{Enclosure, Formula, Interval, Switch, Variable};

use crate::geometry::{Bounds, Point};

/// A number that may depend on the place, and on the boundary also on the outward normal.
///
/// A number or a [`Formula`] can be enclosed by interval arithmetic, so none of its features can hide from
/// the solver. A closure can only be sampled, unless it is given [`Self::with_enclosure`].
#[derive(Clone)]
pub struct Field(Kind, Manufactured);

/// The solution from which a datum was derived, if it was. Other coefficients give another datum.
type Manufactured = Option<Arc<Formula>>;

#[derive(Clone)]
enum Kind {
    Constant(f64),
    Formula(Arc<Formula>),
    Closure(Closure),
}

/// One function of a place and a normal: in doubles, to a number of bits, and on a box.
#[derive(Clone)]
struct Closure {
    value: Arc<dyn Fn(Point, Point) -> f64 + Send + Sync>,
    precise: Option<Arc<Precise>>,
    enclosure: Option<Arc<Enclosing>>,
}

type Precise = dyn Fn(Point, Point, usize) -> Big + Send + Sync;
type Enclosing = dyn Fn([Enclosure; 3], [Enclosure; 3]) -> Enclosure + Send + Sync;

impl Field {
    /// A function of the place. For a constant use `Field::from`, which lets solvers know that it is one.
    pub fn new(function: impl Fn(Point) -> f64 + Send + Sync + 'static) -> Self {
        Self::with_normal(move |x, _| function(x))
    }

    /// A function of a place on the boundary, and of the outward unit normal there.
    pub fn with_normal(function: impl Fn(Point, Point) -> f64 + Send + Sync + 'static) -> Self {
        Self(Kind::Closure(Closure { value: Arc::new(function), precise: None, enclosure: None }), None)
    }

    /// Gives a closure the same function at any number of bits. Tiny singular values need it: a rounding
    /// error that differs from point to point can change them by far more than itself.
    pub fn with_precise(
        mut self,
        precise: impl Fn(Point, Point, usize) -> Big + Send + Sync + 'static,
    ) -> Self {
        if let Kind::Closure(closure) = &mut self.0 {
            closure.precise = Some(Arc::new(precise));
        }
        self
    }

    /// Gives a closure the same function on enclosures of the place and the normal.
    ///
    /// ```
    /// use rflab_problem::Field;
    /// use rflab_problem::geometry::Bounds;
    ///
    /// let needle = Field::new(|[x, ..]| (-1e12 * (x - 0.37).powi(2)).exp())
    ///     .with_enclosure(|[x, ..], _| ((x - 0.37).square() * -1e12).exp());
    /// let range = needle.range(&Bounds { min: [0.0; 3], max: [1.0, 0.0, 0.0] });
    /// assert!(range.is_some_and(|range| range.contains(1.0)));
    /// ```
    pub fn with_enclosure(
        mut self,
        enclosure: impl Fn([Enclosure; 3], [Enclosure; 3]) -> Enclosure + Send + Sync + 'static,
    ) -> Self {
        if let Kind::Closure(closure) = &mut self.0 {
            closure.enclosure = Some(Arc::new(enclosure));
        }
        self
    }

    /// The value to this many bits. A closure's double is taken as exact, unless it has [`Self::with_precise`].
    pub fn precisely(&self, x: Point, normal: Point, bits: usize) -> Big {
        match &self.0 {
            Kind::Formula(formula) => formula.precisely(x, normal, bits),
            Kind::Closure(Closure { precise: Some(precise), .. }) => precise(x, normal, bits),
            _ => Big::new(self.on_boundary(x, normal), bits),
        }
    }

    /// The value at a point of the domain.
    pub fn at(&self, x: Point) -> f64 {
        self.on_boundary(x, [0.0; 3])
    }

    /// The value at a point of the boundary.
    pub fn on_boundary(&self, x: Point, normal: Point) -> f64 {
        match &self.0 {
            Kind::Constant(value) => *value,
            Kind::Formula(formula) => formula.on_boundary(x, normal),
            Kind::Closure(closure) => (closure.value)(x, normal),
        }
    }

    /// As [`Self::on_boundary`], for many places with their normals. A long formula takes a fraction of the time.
    pub fn at_each(&self, places: &[(Point, Point)]) -> Vec<f64> {
        let Some(formula) = self.formula().filter(|_| places.len() > 1) else {
            return places.iter().map(|&(x, normal)| self.on_boundary(x, normal)).collect();
        };
        let column =
            |k: usize| places.iter().map(|(x, normal)| if k < 3 { x[k] } else { normal[k - 3] }).collect();
        let columns: [Vec<f64>; 6] = std::array::from_fn(column);
        formula.at_each(places.len(), &|variable| match variable
            .axis()
            .or(variable.normal_axis().map(|own| 3 + own))
        {
            Some(k) => &columns[k],
            None if variable == Variable::T => &[0.0],
            None => &[f64::NAN],
        })
    }

    /// Whether the field is a formula in the gradient of u.
    pub fn uses_gradient(&self) -> bool {
        Variable::GRADIENT.into_iter().any(|own| self.uses(own))
    }

    /// Bounds on the field from bounds on the place and the normal, with the switches of a formula that may
    /// cut the box. `None` for a closure that has no enclosure.
    pub fn enclose(&self, x: [Enclosure; 3], normal: [Enclosure; 3]) -> Option<(Enclosure, Vec<Switch>)> {
        match &self.0 {
            Kind::Constant(value) => Some(((*value).into(), Vec::new())),
            Kind::Formula(formula) => {
                Some(formula.enclose(&[x[0], x[1], x[2], normal[0], normal[1], normal[2], 0.0.into()]))
            }
            Kind::Closure(closure) => {
                closure.enclosure.as_ref().map(|enclose| (enclose(x, normal), Vec::new()))
            }
        }
    }

    /// An interval that holds every value on a box. `None` for a closure that has no enclosure.
    pub fn range(&self, bounds: &Bounds) -> Option<Interval> {
        self.enclose(bounds.coordinates(), [0.0.into(); 3]).map(|(enclosure, _)| enclosure.range())
    }

    /// Whether the field can be enclosed, and not only sampled.
    pub fn has_enclosure(&self) -> bool {
        !matches!(self.0, Kind::Closure(Closure { enclosure: None, .. }))
    }

    /// The formula, if the field was given as one that varies.
    pub fn formula(&self) -> Option<&Formula> {
        if let Kind::Formula(formula) = &self.0 { Some(formula) } else { None }
    }

    /// The field as a formula, unless it is a closure.
    pub fn to_formula(&self) -> Option<Formula> {
        self.formula().cloned().or(self.constant().map(Formula::from))
    }

    pub(crate) fn derived_from(self, solution: &Formula) -> Self {
        Self(self.0, Some(Arc::new(solution.clone())))
    }

    pub(crate) fn solution(&self) -> Option<&Formula> {
        self.1.as_deref()
    }

    /// The value, if the field was given as a number.
    pub fn constant(&self) -> Option<f64> {
        if let Kind::Constant(value) = self.0 { Some(value) } else { None }
    }

    /// Whether the field was given as the number zero.
    pub fn is_zero(&self) -> bool {
        self.constant() == Some(0.0)
    }
}

impl Bounds {
    /// The three coordinates, enclosed on this box.
    pub fn coordinates(&self) -> [Enclosure; 3] {
        std::array::from_fn(|axis| Enclosure::coordinate(axis, Interval::new(self.min[axis], self.max[axis])))
    }
}

impl From<f64> for Field {
    fn from(value: f64) -> Self {
        Self(Kind::Constant(value), None)
    }
}

impl From<Formula> for Field {
    fn from(formula: Formula) -> Self {
        formula.constant().map_or_else(|| Self(Kind::Formula(Arc::new(formula)), None), Self::from)
    }
}

impl Default for Field {
    fn default() -> Self {
        0.0.into()
    }
}

impl fmt::Debug for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.constant() {
            Some(value) => value.fmt(formatter),
            None => formatter.write_str("a function"),
        }
    }
}
