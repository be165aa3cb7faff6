//! Coefficients and boundary conditions, as numbers or closures.

use crate::Field;
use crate::geometry::Point;

/// A matrix, row by row. Entries beyond the domain's dimension are zero.
pub type Matrix = [Point; 3];

/// Up to three components, padded with zeros.
pub(super) fn vector(components: impl IntoIterator<Item: Into<Field>>) -> [Field; 3] {
    let mut components = components.into_iter();
    std::array::from_fn(|_| components.next().map(Into::into).unwrap_or_default())
}

/// The matrix A of −div(A ∇u), with its divergence.
#[derive(Clone, Debug)]
pub struct Diffusion {
    entries: Entries,
    divergence: [Field; 3],
    /// How many components of the divergence were given.
    given: usize,
}

#[derive(Clone, Debug)]
enum Entries {
    Scalar(Field),
    Matrix(Box<[[Field; 3]; 3]>),
}

impl Diffusion {
    /// A = a I, from a and the components of its gradient.
    ///
    /// A constant needs none, and nor does the weak form. Elsewhere a missing component is an error.
    pub fn isotropic(a: Field, gradient: Vec<Field>) -> Self {
        Self { entries: Entries::Scalar(a), given: gradient.len(), divergence: vector(gradient) }
    }

    /// A from its rows, and the components Σᵢ ∂ᵢAᵢⱼ of its divergence. A constant A needs none.
    pub fn matrix(rows: Vec<Vec<Field>>, divergence: Vec<Field>) -> Self {
        let mut rows = rows.into_iter();
        let entries = std::array::from_fn(|_| vector(rows.next().unwrap_or_default()));
        Self {
            entries: Entries::Matrix(Box::new(entries)),
            given: divergence.len(),
            divergence: vector(divergence),
        }
    }

    /// Whether the divergence is known, in this dimension.
    pub fn has_divergence(&self, dim: usize) -> bool {
        self.given >= dim || self.is_constant()
    }

    /// A at x, in this dimension.
    ///
    /// # Panics
    /// If the dimension exceeds 3.
    pub fn at(&self, x: Point, dim: usize) -> Matrix {
        let mut matrix = [[0.0; 3]; 3];
        match &self.entries {
            Entries::Scalar(a) => {
                let a = a.at(x);
                (0..dim).for_each(|i| matrix[i][i] = a);
            }
            Entries::Matrix(rows) => {
                (0..dim).for_each(|i| (0..dim).for_each(|j| matrix[i][j] = rows[i][j].at(x)))
            }
        }
        matrix
    }

    /// Σᵢ ∂ᵢAᵢⱼ at x.
    pub fn divergence(&self, x: Point) -> Point {
        self.divergence.each_ref().map(|component| component.at(x))
    }

    /// The field Aᵢⱼ; none for a zero off the diagonal of an isotropic diffusion.
    ///
    /// # Panics
    /// If the diffusion is a matrix, and an index exceeds 2.
    pub fn entry(&self, i: usize, j: usize) -> Option<&Field> {
        match &self.entries {
            Entries::Scalar(a) => (i == j).then_some(a),
            Entries::Matrix(rows) => Some(&rows[i][j]),
        }
    }

    /// The fields Σᵢ ∂ᵢAᵢⱼ.
    pub fn divergence_fields(&self) -> &[Field; 3] {
        &self.divergence
    }

    /// The one field of an isotropic diffusion, or the nine of a matrix.
    pub fn fields(&self) -> &[Field] {
        match &self.entries {
            Entries::Scalar(a) => std::slice::from_ref(a),
            Entries::Matrix(rows) => rows.as_flattened(),
        }
    }

    /// Those, and the fields of the divergence.
    pub(crate) fn fields_mut(&mut self) -> impl Iterator<Item = &mut Field> {
        let entries = match &mut self.entries {
            Entries::Scalar(a) => std::slice::from_mut(a),
            Entries::Matrix(rows) => rows.as_flattened_mut(),
        };
        entries.iter_mut().chain(&mut self.divergence)
    }

    /// Whether every entry was given as a number.
    pub fn is_constant(&self) -> bool {
        self.fields().iter().all(|field| field.constant().is_some())
    }
}

impl From<f64> for Diffusion {
    fn from(a: f64) -> Self {
        Self::isotropic(a.into(), Vec::new())
    }
}

/// Whether the symmetric part has positive pivots.
pub(super) fn is_positive_definite(a: &Matrix, dim: usize) -> bool {
    let mut rest: Matrix = std::array::from_fn(|i| std::array::from_fn(|j| (a[i][j] + a[j][i]) / 2.0));
    (0..dim).all(|k| {
        for i in k + 1..dim {
            rest[i] = crate::geometry::along(rest[i], -rest[i][k] / rest[k][k], rest[k]);
        }
        rest[k][k] > 8.0 * f64::EPSILON * a[k][k].abs()
    })
}

/// What holds on a piece of the boundary, where n is the outward normal.
#[derive(Clone, Debug)]
pub enum Condition {
    /// u = value.
    Dirichlet(Field),
    /// (A ∇u)·n = value.
    Neumann(Field),
    /// (A ∇u)·n + α u = value.
    Robin {
        /// α.
        alpha: Field,
        /// The right side.
        value: Field,
    },
}

impl Condition {
    /// u = value.
    pub fn dirichlet(value: impl Into<Field>) -> Self {
        Self::Dirichlet(value.into())
    }

    /// (A ∇u)·n = value.
    pub fn neumann(value: impl Into<Field>) -> Self {
        Self::Neumann(value.into())
    }

    /// (A ∇u)·n + α u = value.
    pub fn robin(alpha: impl Into<Field>, value: impl Into<Field>) -> Self {
        Self::Robin { alpha: alpha.into(), value: value.into() }
    }

    /// The right side.
    pub fn value(&self) -> &Field {
        let (Self::Dirichlet(value) | Self::Neumann(value) | Self::Robin { value, .. }) = self;
        value
    }
}
