//! Solves with the factored tree. Lists have one matrix for each patch.

use rflab_core::Threads;
use rflab_core::dense::{Mat, MatRef, add_product, product, solve_lower, solve_upper};

use super::Node;
use super::tree::Kind;

const ONE: Threads = Threads::One;

/// Qᵀ times some right sides, node by node.
struct Rotated {
    top: Mat<f64>,
    halves: Vec<Rotated>,
}

/// What a subtree has found of R⁻ᵀ times the functionals from `first` on.
struct Dual {
    first: usize,
    /// What is left to do, on the shared and tail columns.
    rest: Mat<f64>,
    norms: Vec<f64>,
}

impl Node {
    /// The coefficients for the problem's own data. If u floats, also the constant that has to be
    /// taken from the source for a solution to exist, and the residual that it would leave otherwise.
    pub fn solve(&self) -> (Vec<Mat<f64>>, f64, f64) {
        let (own, triangle) = (self.front().own, &self.front().triangle);
        let floats = triangle.ncols() == own + 2;
        let excess = if floats { triangle[(own, own + 1)] / triangle[(own, own)] } else { 0.0 };
        let tail =
            Mat::from_fn(triangle.ncols() - own, 1, |i, _| if floats && i == 0 { excess } else { -1.0 });
        let mut reduced = Vec::new();
        self.descend(None, tail, &mut reduced);
        (self.coefficients(reduced), excess, if floats { triangle[(own, own + 1)].abs() } else { 0.0 })
    }

    /// R times the coefficients, for sources given at the patches' own points and zero boundary data.
    pub fn respond(&self, sources: &[Mat<f64>], threads: Threads) -> Vec<Mat<f64>> {
        let mut reduced = Vec::new();
        self.descend(Some(&self.ascend(sources, threads)), Mat::zeros(1, sources[0].ncols()), &mut reduced);
        reduced
    }

    /// The coefficients, from R times them.
    pub fn coefficients(&self, mut reduced: Vec<Mat<f64>>) -> Vec<Mat<f64>> {
        for (node, reduced) in
            self.nodes().into_iter().filter(|node| node.patch().is_some()).zip(&mut reduced)
        {
            solve_upper(node.front().blocks().0, reduced.as_mut(), ONE);
        }
        reduced
    }

    /// The values at the patches' own points, from R times the coefficients.
    pub fn own_values(&self, reduced: &[Mat<f64>], threads: Threads) -> Vec<Mat<f64>> {
        let leaves: Vec<_> =
            self.nodes().into_iter().filter_map(|node| Some((node.front(), node.patch()?))).collect();
        threads.map(leaves.len(), |leaf| {
            let (front, patch) = leaves[leaf];
            let orthonormal = front.orthonormal.get_or_init(|| {
                let mut values = patch.values_at_own_points(ONE);
                solve_lower(front.blocks().0.transpose(), values.transpose_mut(), ONE);
                values
            });
            product(orthonormal.as_ref(), reduced[leaf].as_ref(), ONE)
        })
    }

    /// ‖R⁻ᵀℓ‖ for each functional ℓ: the most that it can be on a function whose rows have norm 1.
    ///
    /// Each patch gives the number of its first functional, and its part of those from there on.
    pub fn gains(&self, functionals: Vec<(usize, Mat<f64>)>) -> Vec<f64> {
        let Dual { rest, norms, .. } = self.dual(&mut functionals.into_iter());
        let (own, triangle) = (self.front().own, &self.front().triangle);
        let by_excess = |j: usize| if rest.nrows() == 2 { rest[(0, j)] / triangle[(own, own)] } else { 0.0 };
        norms.iter().enumerate().map(|(j, norm)| norm.hypot(by_excess(j))).collect()
    }

    fn dual(&self, functionals: &mut impl Iterator<Item = (usize, Mat<f64>)>) -> Dual {
        let front = self.front();
        let parts = match &self.kind {
            Kind::Patch(_) => Vec::from_iter(functionals.next().map(|(first, rest)| Dual {
                first,
                rest,
                norms: Vec::new(),
            })),
            Kind::Split { halves, .. } => halves.iter().map(|half| half.dual(functionals)).collect(),
        };
        let first = parts[0].first;
        let count = parts.iter().map(|part| part.first + part.rest.ncols() - first).max().unwrap_or(0);
        let (mut load, mut norms) = (Mat::zeros(front.triangle.nrows(), count), vec![0.0f64; count]);
        for (part, places) in parts.iter().zip(&front.places) {
            for (j, column) in (part.first - first..).take(part.rest.ncols()).enumerate() {
                places
                    .iter()
                    .zip(part.rest.col_as_slice(j))
                    .for_each(|(&row, entry)| load[(row, column)] += entry);
                norms[column] = norms[column].hypot(part.norms.get(j).copied().unwrap_or(0.0));
            }
        }
        let ((upper, coupling), (mut own, mut rest)) = (front.blocks(), load.split_at_row_mut(front.own));
        solve_lower(upper.transpose(), own.as_mut(), ONE);
        add_product(rest.as_mut(), -1.0, coupling.transpose(), own.as_ref(), ONE);
        norms.iter_mut().zip(own.col_iter()).for_each(|(norm, column)| *norm = norm.hypot(column.norm_l2()));
        Dual { first, rest: rest.to_owned(), norms }
    }

    /// Repeats on new sources what the factorisation did to the right side.
    fn ascend(&self, sources: &[Mat<f64>], threads: Threads) -> Rotated {
        let (front, count) = (self.front(), sources[0].ncols());
        let reflections = front.reflections.as_ref().expect("eigenvalue problems keep their reflections");
        let (mut top, mut bottom) =
            (Mat::zeros(front.triangle.nrows(), count), Mat::zeros(reflections.rows(), count));
        let halves = match &self.kind {
            Kind::Patch(patch) => {
                let replay = patch.replay.as_ref().expect("eigenvalue problems keep their reflections");
                let (weights, mut own) = (&replay.interior.weights, Mat::zeros(front.own + 1, count));
                replay.stages[0].apply(
                    own.as_mut(),
                    Mat::from_fn(weights.len(), count, |i, j| weights[i] * sources[0][(i, j)]),
                );
                replay.stages[1].apply(own.as_mut(), Mat::zeros(replay.stages[1].rows(), count));
                top.subrows_mut(0, front.own).copy_from(own.subrows(0, front.own));
                Vec::new()
            }
            Kind::Split { halves, .. } => {
                let (below, above) = sources.split_at(halves[0].patches().len());
                let rotated = threads.map(2, |half| halves[half].ascend([below, above][half], threads));
                for half in 0..2 {
                    for (&row, i) in front.places[half].iter().zip(halves[half].front().own..) {
                        let target = if half == 1 && row < front.own { &mut bottom } else { &mut top };
                        target.row_mut(row).copy_from(rotated[half].top.row(i));
                    }
                }
                rotated
            }
        };
        reflections.apply(top.as_mut(), bottom);
        Rotated { top, halves }
    }

    /// Back substitution, given the shared and tail unknowns, up to the last solve with each patch's R.
    fn descend(&self, rotated: Option<&Rotated>, known: Mat<f64>, reduced: &mut Vec<Mat<f64>>) {
        let front = self.front();
        let (upper, coupling) = front.blocks();
        let mut own = rotated.map_or_else(
            || Mat::zeros(front.own, known.ncols()),
            |own| own.top.subrows(0, front.own).to_owned(),
        );
        add_product(own.as_mut(), -1.0, coupling, known.as_ref(), ONE);
        let Kind::Split { halves, .. } = &self.kind else { return reduced.push(own) };
        solve_upper(upper, own.as_mut(), ONE);
        let entry = |own: MatRef<f64>, row: usize, j: usize| {
            if row < front.own { own[(row, j)] } else { known[(row - front.own, j)] }
        };
        for (half, places) in front.places.iter().enumerate() {
            let known = Mat::from_fn(places.len(), known.ncols(), |i, j| entry(own.as_ref(), places[i], j));
            halves[half].descend(rotated.map(|rotated| &rotated.halves[half]), known, reduced);
        }
    }
}
