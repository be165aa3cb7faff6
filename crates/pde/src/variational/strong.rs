//! The strong form: least squares for the loss ‖Lu − f‖² + γ ‖Bu − g‖²_{Hˢ(∂Ω)} of RFM (4.2).

use rflab_core::Threads;
use rflab_core::dense::{self, Mat, product};
use rflab_core::require;

use super::columns::{beside, weighted};
use super::factor::BLOCK;
use super::weak::leaves_a_constant;
use super::{Error, Factor, Functions, Grid, Solution};
use crate::geometry::Point;
use crate::problem::{Problem, Row};

/// The loss of one problem, on one grid.
#[derive(Clone, Debug)]
pub struct StrongForm<'a> {
    grid: &'a Grid,
    interior: Vec<Block>,
    boundary: Vec<Block>,
    free_constant: bool,
}

/// Residuals at some nodes, and how they enter the loss.
#[derive(Clone, Debug, PartialEq)]
struct Block {
    points: Vec<Point>,
    rows: Vec<Row>,
    data: Vec<f64>,
    weights: Weights,
}

#[derive(Clone, Debug, PartialEq)]
enum Weights {
    /// Each squared residual is multiplied by a number.
    Diagonal(Vec<f64>),
    /// The column of residuals is multiplied by a matrix.
    Full(Mat<f64>),
}

impl Block {
    fn weigh(&self, residuals: Mat<f64>) -> Mat<f64> {
        match &self.weights {
            Weights::Full(matrix) => product(matrix.as_ref(), residuals.as_ref(), Threads::One),
            Weights::Diagonal(weights) => weighted(&residuals, weights),
        }
    }
}

impl<'a> StrongForm<'a> {
    /// The loss with the boundary norm of order `s` and the penalty γ. The grid must be on the
    /// problem's domain, and resolve its data and the trial functions.
    pub fn new(problem: &Problem, grid: &'a Grid, s: f64, penalty: f64) -> Result<Self, Error> {
        require((0.0..=4.0).contains(&s), "the order s of the boundary norm must lie between 0 and 4")?;
        require(penalty > 0.0 && penalty.is_finite(), "the boundary penalty must be positive")?;
        let (mut interior, mut boundary) = (Vec::new(), Vec::new());
        for (points, weights) in grid.points().chunks(BLOCK).zip(grid.weights().chunks(BLOCK)) {
            interior.push(Block {
                points: points.to_vec(),
                rows: points.iter().map(|&x| problem.interior_row(x)).collect::<Result<_, _>>()?,
                data: points.iter().map(|&x| problem.source_at(x)).collect::<Result<_, _>>()?,
                weights: Weights::Diagonal(weights.to_vec()),
            });
        }
        for face in grid.faces() {
            let weights = if s == 0.0 {
                Weights::Diagonal(face.weights.iter().map(|weight| penalty * weight).collect())
            } else {
                Weights::Full(penalty.sqrt() * face.sobolev_rows(s)?)
            };
            boundary.push(Block {
                points: face.nodes.iter().map(|node| node.x).collect(),
                rows: face.nodes.iter().map(|&node| problem.condition_row(node)).collect::<Result<_, _>>()?,
                data: face
                    .nodes
                    .iter()
                    .map(|&node| problem.condition_value(node))
                    .collect::<Result<_, _>>()?,
                weights,
            });
        }
        Ok(Self { grid, interior, boundary, free_constant: leaves_a_constant(problem, grid)? })
    }

    /// Whether the constants solve the problem with zero data.
    pub fn leaves_a_constant(&self) -> bool {
        self.free_constant
    }

    /// The root of the loss with zero data, as a norm on the span of these functions.
    pub fn norm(&self, functions: &[&dyn Functions]) -> Factor {
        Self::norms(std::slice::from_ref(self), functions).remove(0)
    }

    /// [`Self::norm`] for each form. Neighbours that differ only on the boundary share most of the work.
    pub fn norms(forms: &[Self], functions: &[&dyn Functions]) -> Vec<Factor> {
        Self::factors(forms, functions.size(), |block| functions.rows(&block.points, &block.rows))
    }

    /// As [`Self::norms`], with the data as one more function after those of the space.
    pub fn losses(forms: &[Self], space: &dyn Functions) -> Vec<Factor> {
        let with_data =
            |block: &Block| beside(&space.rows(&block.points, &block.rows), dense::column(&block.data));
        Self::factors(forms, space.size() + 1, with_data)
    }

    /// The function of the space that has the least loss.
    pub fn solve(&self, space: &dyn Functions) -> Solution {
        self.minimise(&Self::losses(std::slice::from_ref(self), space)[0], space)
    }

    /// [`Self::solve`], given this form's loss on the space.
    pub fn minimise(&self, loss: &Factor, space: &dyn Functions) -> Solution {
        let size = space.size();
        // Such a loss hardly sees a feature that is almost constant, but its values carry rounding errors.
        let typical = loss.triangle().get(.., ..size).norm_l2() / (size as f64).sqrt();
        let nearest = loss.nearest_charging(size, if self.free_constant { typical } else { 0.0 });
        let mut solution = Solution { coefficients: nearest.col_as_slice(0).to_vec(), offset: 0.0 };
        if self.free_constant {
            solution.offset = -self.grid.mean(&solution.at(space, self.grid.points()));
        }
        solution
    }

    fn factors(forms: &[Self], size: usize, residuals: impl Fn(&Block) -> Mat<f64>) -> Vec<Factor> {
        let with = |mut factor: Factor, blocks: &[Block]| {
            blocks.iter().for_each(|block| factor.qr_update(block.weigh(residuals(block))));
            factor
        };
        let mut factors = Vec::new();
        for alike in forms.chunk_by(|a, b| a.interior == b.interior) {
            let inside = with(Factor::empty(size), &alike[0].interior);
            factors.extend(alike.iter().map(|form| with(inside.clone(), &form.boundary)));
        }
        factors
    }
}
