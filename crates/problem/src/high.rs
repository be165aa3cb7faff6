//! Linear problems on a box or a ball with up to 20 coordinates. Their data are formulas in
//! [`Variable::coordinate`], and on the boundary in [`Variable::normal`].

use rflab_formula::{Formula, MAX_DIM, Variable};

/// The sizes of a shape, and its least width over its coordinates, as in fewer dimensions.
const SIZES: std::ops::RangeInclusive<f64> = 1e-30..=1e30;
const THINNEST: f64 = 1e-12;
/// A point this far outside, relative to the shape, is on its boundary: files hold about seven digits.
const NEAR_BOUNDARY: f64 = 1e-6;

/// Why there is no such shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Fault {
    #[error("must have 1 to {MAX_DIM} coordinates, and as many in each of its points")]
    Dimension,
    #[error("is empty, or too thin for doubles, or has a size outside 1e-30 to 1e30")]
    Size,
}

/// A box or a ball. Its *local* coordinates run from −1 to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Solid {
    center: Vec<f64>,
    half_widths: Vec<f64>,
    is_ball: bool,
}

impl Solid {
    /// The box between two corners.
    pub fn cuboid(min: &[f64], max: &[f64]) -> Result<Self, Fault> {
        let mix = |sign: f64| min.iter().zip(max).map(|(low, high)| high / 2.0 + sign * low / 2.0).collect();
        let solid = Self { center: mix(1.0), half_widths: mix(-1.0), is_ball: false };
        if min.len() == max.len() { solid.checked() } else { Err(Fault::Dimension) }
    }

    /// The ball about a centre.
    pub fn ball(center: &[f64], radius: f64) -> Result<Self, Fault> {
        Self { center: center.to_vec(), half_widths: vec![radius; center.len()], is_ball: true }.checked()
    }

    fn checked(self) -> Result<Self, Fault> {
        let is_fit = |(center, half): (&f64, &f64)| SIZES.contains(half) && *half > THINNEST * center.abs();
        match self.center.iter().zip(&self.half_widths).all(is_fit) {
            _ if !(1..=MAX_DIM).contains(&self.dim()) => Err(Fault::Dimension),
            true => Ok(self),
            false => Err(Fault::Size),
        }
    }

    /// The number of its coordinates.
    pub fn dim(&self) -> usize {
        self.center.len()
    }

    /// Whether it is a ball.
    pub fn is_ball(&self) -> bool {
        self.is_ball
    }

    /// Its middle.
    pub fn center(&self) -> &[f64] {
        &self.center
    }

    /// Half of its extent along each axis.
    pub fn half_widths(&self) -> &[f64] {
        &self.half_widths
    }

    /// The number of pieces of its boundary. A box has the lower and then the upper face across each axis.
    pub fn pieces(&self) -> usize {
        if self.is_ball { 1 } else { 2 * self.dim() }
    }

    /// The axis across a piece of a box, and its local coordinate there.
    pub fn face(&self, piece: usize) -> Option<(usize, f64)> {
        (!self.is_ball && piece < self.pieces())
            .then(|| (piece / 2, if piece.is_multiple_of(2) { -1.0 } else { 1.0 }))
    }

    /// The local coordinates of a point.
    pub fn local(&self, x: &[f64]) -> Vec<f64> {
        (0..self.dim()).map(|axis| (x[axis] - self.center[axis]) / self.half_widths[axis]).collect()
    }

    /// The point with these local coordinates.
    pub fn global(&self, local: &[f64]) -> Vec<f64> {
        (0..self.dim()).map(|axis| self.center[axis] + self.half_widths[axis] * local[axis]).collect()
    }

    /// Whether a point with as many coordinates is in the closed solid, or within a millionth of its size.
    pub fn contains(&self, x: &[f64]) -> bool {
        let within = |square: f64| square <= (1.0 + NEAR_BOUNDARY).powi(2);
        let mut squares = self.local(x).into_iter().map(|own| own * own);
        if self.is_ball { within(squares.sum()) } else { squares.all(within) }
    }
}

/// The matrix A of −div(A ∇u).
#[derive(Clone, Debug)]
pub enum Diffusion {
    /// a I.
    Scalar(Formula),
    /// Row by row.
    Matrix(Vec<Vec<Formula>>),
}

/// What holds on a piece of the boundary.
#[derive(Clone, Debug)]
pub enum Condition {
    /// u = value.
    Dirichlet(Formula),
    /// (A ∇u)·n + α u = value. With α = 0 it is Neumann's.
    Robin {
        /// α.
        alpha: Formula,
        /// The right side.
        value: Formula,
    },
}

/// A sum of multiples of ∂ᵢ∂ⱼu, each as (i, j, multiple).
pub type SecondDerivatives = Vec<(usize, usize, f64)>;

/// u ↦ value · u + Σ gradientᵢ ∂ᵢu + second derivatives, with formulas for coefficients.
#[derive(Clone, Debug)]
pub struct Operator {
    /// The coefficient of u.
    pub value: Formula,
    /// Those of ∂ᵢu, for each axis.
    pub gradient: Vec<Formula>,
    /// Each further coefficient, with what it multiplies.
    pub second: Vec<(Formula, SecondDerivatives)>,
}

impl Operator {
    /// What it gives for a function.
    pub fn of(&self, u: &Formula) -> Formula {
        let slopes: Vec<_> =
            (0..self.gradient.len()).map(|axis| u.derivative(Variable::coordinate(axis))).collect();
        let first = self.gradient.iter().zip(&slopes).map(|(own, slope)| own * slope);
        let second = self.second.iter().map(|(coefficient, terms)| {
            let term = |&(i, j, multiple): &(usize, usize, f64)| {
                &slopes[i].derivative(Variable::coordinate(j)) * &multiple.into()
            };
            coefficient * &terms.iter().map(term).sum()
        });
        first.chain(second).chain([&self.value * u]).sum()
    }
}

/// −div(A ∇u) + b·∇u + c u = f on a solid. It starts as −Δu = 0, with u = 0 on the boundary.
#[derive(Clone, Debug)]
pub struct Problem {
    /// Where the equation holds.
    pub solid: Solid,
    /// A. A matrix has a row and a column for each coordinate.
    pub diffusion: Diffusion,
    /// b, with a component for each coordinate.
    pub advection: Vec<Formula>,
    /// c.
    pub reaction: Formula,
    /// f.
    pub source: Formula,
    /// One for each of [`Solid::pieces`].
    pub conditions: Vec<Condition>,
}

impl Problem {
    /// −Δu = 0 on this solid, with u = 0 on its boundary.
    pub fn new(solid: Solid) -> Self {
        Self {
            diffusion: Diffusion::Scalar(1.0.into()),
            advection: vec![0.0.into(); solid.dim()],
            reaction: 0.0.into(),
            source: 0.0.into(),
            conditions: vec![Condition::Dirichlet(0.0.into()); solid.pieces()],
            solid,
        }
    }

    /// Whether its lists have the lengths that its solid calls for.
    pub fn is_complete(&self) -> bool {
        let dim = self.solid.dim();
        let is_square = |rows: &[Vec<Formula>]| rows.len() == dim && rows.iter().all(|row| row.len() == dim);
        !matches!(&self.diffusion, Diffusion::Matrix(rows) if !is_square(rows))
            && (self.advection.len(), self.conditions.len()) == (dim, self.solid.pieces())
    }

    /// Aᵢⱼ.
    pub fn diffusion(&self, i: usize, j: usize) -> Formula {
        match &self.diffusion {
            Diffusion::Scalar(a) if i == j => a.clone(),
            Diffusion::Scalar(_) => 0.0.into(),
            Diffusion::Matrix(rows) => rows[i][j].clone(),
        }
    }

    /// The left side of the equation.
    pub fn operator(&self) -> Operator {
        let dim = self.solid.dim();
        let slope =
            |j: usize| (0..dim).map(|i| self.diffusion(i, j).derivative(Variable::coordinate(i))).sum();
        let second = match &self.diffusion {
            Diffusion::Scalar(a) => vec![(a.clone(), (0..dim).map(|i| (i, i, -1.0)).collect())],
            Diffusion::Matrix(rows) => {
                let pairs = (0..dim).flat_map(|i| (0..=i).map(move |j| (i, j)));
                let entry =
                    |i: usize, j: usize| if i == j { rows[i][i].clone() } else { &rows[i][j] + &rows[j][i] };
                let terms = pairs.map(|(i, j)| (entry(i, j), vec![(i, j, -1.0)]));
                terms.filter(|(own, axes)| own.constant() != Some(0.0) || axes[0].0 == axes[0].1).collect()
            }
        };
        let gradient = (0..dim).map(|j| &self.advection[j] - &slope(j)).collect();
        Operator { value: self.reaction.clone(), gradient, second }
    }

    /// (A ∇u)·n + α u.
    pub fn flux(&self, alpha: &Formula) -> Operator {
        let dim = self.solid.dim();
        let conormal = |j: usize| (0..dim).map(|i| &self.diffusion(i, j) * &Variable::normal(i).into()).sum();
        Operator { value: alpha.clone(), gradient: (0..dim).map(conormal).collect(), second: Vec::new() }
    }
}
