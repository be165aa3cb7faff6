//! The tree of patches, with the multifrontal QR of all their rows.
//!
//! The cuts that made the patches are a nested dissection. A leaf eliminates its patch's coefficients, and each
//! node above it the unknowns of the interfaces on its cut. Only the nodes above a change are factored again.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rflab_core::Threads;
use rflab_core::dense::{Mat, MatMut};
use rflab_core::multifrontal::{self, Below, Block, Front, Solved, Tree};

use crate::assemble::{Interface, Patch, Rows, Setup, Site};
use crate::norms::norm;
use crate::outcome::{Error, MAX_MEMORY};
use crate::region::{Cut, Region};
use crate::space::Resolution;

/// Tikhonov's penalty on each coefficient, relative to its column. It takes the place of a rank decision. With a
/// larger one the last digits are lost, and with a smaller one the coefficients grow until they round badly.
const RIDGE: f64 = 1e-15;
/// A column counts as at least this large. One that nearly solves the homogeneous problem is small, but its function is not.
const LEAST_COLUMN: f64 = 0.3;

/// A patch, with the factors of its own rows and its best fit to the problem's data, whatever the neighbours do.
pub struct Leaf {
    pub patch: Patch,
    block: Block,
    /// The coefficients of that fit.
    pub own_fit: Mat<f64>,
    /// Its residual.
    pub misfit: f64,
    /// The residual of the best fit to the equation alone.
    pub interior_misfit: f64,
    /// The norm of the weighted data.
    pub load: f64,
    /// The rows of its interfaces.
    coupling: Rows,
    /// Whether an error has left some of its rows newer than the factors.
    is_stale: bool,
}

impl Leaf {
    pub fn new(patch: Patch, threads: Threads) -> Self {
        let block = Self::factored(&patch, threads);
        let (own_fit, [misfit, interior_misfit, load]) = Self::fitted(&patch, &block);
        Self {
            patch,
            block,
            own_fit,
            misfit,
            interior_misfit,
            load,
            coupling: Rows::default(),
            is_stale: false,
        }
    }

    /// The factors of a patch's own rows.
    fn factored(patch: &Patch, threads: Threads) -> Block {
        let [inner, outer] =
            [&patch.interior, &patch.boundary].map(|rows| patch.space.matrix(&rows.functionals, 0, threads));
        let size = |j: usize| inner.col(j).norm_l2().hypot(outer.col(j).norm_l2());
        let ridge: Vec<_> = (0..patch.columns()).map(|j| RIDGE * size(j).max(LEAST_COLUMN)).collect();
        Block::new(&ridge, [inner, outer], threads)
    }

    /// Its fit, and the three norms of that.
    fn fitted(patch: &Patch, block: &Block) -> (Mat<f64>, [f64; 3]) {
        let data = [&patch.interior, &patch.boundary].map(|rows| rows.weighted(0, 1, |site, _| site.datum()));
        let load = norm(data.iter().map(Mat::norm_l2));
        let fit = block.fit(data.into());
        let misfit = norm(fit.residuals.iter().map(Mat::norm_l2));
        (block.unknowns(&fit), [misfit, fit.residuals[0].norm_l2(), load])
    }

    /// Makes its rows anew. Gives the operations, or `None` if only right sides have changed, so that its front still holds.
    fn renew(&mut self, setup: Setup, interfaces: &[Interface]) -> Result<Option<f64>, Error> {
        let was_stale = std::mem::replace(&mut self.is_stale, true);
        let has_changed = self.patch.renew(setup)? || was_stale;
        self.is_stale = false;
        if has_changed {
            self.block = Self::factored(&self.patch, setup.threads);
        }
        (self.own_fit, [self.misfit, self.interior_misfit, self.load]) =
            Self::fitted(&self.patch, &self.block);
        if has_changed {
            return Ok(Some(self.work()));
        }
        let old = self.couple(setup, interfaces)?;
        let rows = |own: &Rows| own.functionals.iter().map(|own| own.row).collect::<Vec<_>>();
        Ok((rows(&old) != rows(&self.coupling)).then_some(0.0))
    }

    /// Makes the rows of its interfaces, and gives the earlier ones.
    fn couple(&mut self, setup: Setup, interfaces: &[Interface]) -> Result<Rows, Error> {
        let mut rows = Rows::default();
        for interface in interfaces {
            interface.push_rows(setup, &self.patch, interface.points, &mut rows)?;
        }
        Ok(std::mem::replace(&mut self.coupling, rows))
    }

    /// Those of the equation, of the boundary conditions and of the interfaces.
    pub fn rows(&self) -> [&Rows; 3] {
        [&self.patch.interior, &self.patch.boundary, &self.coupling]
    }

    /// The operations that its factors took.
    pub fn work(&self) -> f64 {
        self.block.work()
    }

    /// Adds the rows "trace − unknown = 0" of its interfaces.
    fn front(&mut self, setup: Setup, interfaces: &[Interface]) -> Result<Front, Error> {
        self.couple(setup, interfaces)?;
        let (own, Rows { functionals, weights, .. }) = (self.patch.columns(), &self.coupling);
        let mut rows = self.patch.space.matrix(functionals, weights.len(), setup.threads);
        weights.iter().enumerate().for_each(|(i, weight)| rows[(i, own + i)] = -weight);
        Ok(Front::leaf(&self.block, rows, setup.threads))
    }
}

/// A tree of patches. Lists with an entry for each patch are in the order of [`Node::leaves`].
pub struct Node {
    shape: Shape,
    front: Option<Front>,
    /// The interfaces with the rest of the tree, in the order in which they are eliminated.
    outer: Vec<Interface>,
}

enum Shape {
    Leaf(Box<Leaf>),
    /// With no cut, the halves are any two sets of patches.
    Split {
        cut: Option<Cut>,
        halves: Box<[Node; 2]>,
        interfaces: Vec<Interface>,
    },
}

/// The cuts of a tree and the resolutions of its patches, from which it can be made again.
#[derive(Clone)]
pub enum Plan {
    Leaf(u64, Region, Resolution),
    Split(Option<Cut>, Box<[Plan; 2]>),
}

impl Plan {
    /// The tree, with so many more degrees on each patch. It is not yet factored.
    pub fn grown(&self, setup: Setup, degrees: usize) -> Result<Node, Error> {
        Ok(match self {
            Self::Leaf(id, region, resolution) => {
                let resolution = Resolution { degree: resolution.degree + degrees, ..*resolution };
                Leaf::new(Patch::new(setup, *id, region.clone(), resolution)?, setup.threads).into()
            }
            Self::Split(cut, halves) => {
                Node::split(*cut, [halves[0].grown(setup, degrees)?, halves[1].grown(setup, degrees)?])
            }
        })
    }
}

impl From<Leaf> for Node {
    fn from(leaf: Leaf) -> Self {
        Self { shape: Shape::Leaf(Box::new(leaf)), front: None, outer: Vec::new() }
    }
}

impl Tree for Node {
    fn front(&self) -> &Front {
        self.front.as_ref().expect("the tree is factored before it is used")
    }

    fn below(&self) -> Below<'_, Self> {
        match &self.shape {
            Shape::Leaf(leaf) => Below::Block(&leaf.block),
            Shape::Split { halves, .. } => Below::Children(halves),
        }
    }
}

impl Node {
    /// The parts below and above a cut, or with none, any two sets of patches.
    pub fn split(cut: impl Into<Option<Cut>>, halves: [Self; 2]) -> Self {
        Self {
            shape: Shape::Split { cut: cut.into(), halves: Box::new(halves), interfaces: Vec::new() },
            front: None,
            outer: Vec::new(),
        }
    }

    pub fn plan(&self) -> Plan {
        match &self.shape {
            Shape::Leaf(leaf) => Plan::Leaf(leaf.patch.id, leaf.patch.region.clone(), leaf.patch.resolution),
            Shape::Split { cut, halves, .. } => {
                Plan::Split(*cut, Box::new(halves.each_ref().map(Self::plan)))
            }
        }
    }

    pub fn as_leaf(&self) -> Option<&Leaf> {
        if let Shape::Leaf(leaf) = &self.shape { Some(leaf) } else { None }
    }

    /// Every node, each before its halves.
    fn nodes(&self) -> Vec<&Self> {
        let (mut nodes, mut pending) = (Vec::new(), vec![self]);
        while let Some(node) = pending.pop() {
            nodes.push(node);
            if let Shape::Split { halves, .. } = &node.shape {
                pending.extend(halves.iter().rev());
            }
        }
        nodes
    }

    pub fn leaves(&self) -> Vec<&Leaf> {
        self.nodes().into_iter().filter_map(Self::as_leaf).collect()
    }

    pub fn patches(&self) -> Vec<&Patch> {
        self.leaves().into_iter().map(|leaf| &leaf.patch).collect()
    }

    /// Takes it apart.
    pub fn into_leaves(self) -> Vec<Leaf> {
        match self.shape {
            Shape::Leaf(leaf) => vec![*leaf],
            Shape::Split { halves, .. } => halves.into_iter().flat_map(Self::into_leaves).collect(),
        }
    }

    /// The nodes that are leaves, so that they can be replaced.
    pub fn leaves_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self { shape: Shape::Split { halves, .. }, .. } => {
                halves.iter_mut().flat_map(Self::leaves_mut).collect()
            }
            leaf => vec![leaf],
        }
    }

    /// Every interface of a factored tree.
    pub fn interfaces(&self) -> Vec<&Interface> {
        let nodes = self.nodes().into_iter();
        nodes
            .flat_map(
                |node| if let Shape::Split { interfaces, .. } = &node.shape { &interfaces[..] } else { &[] },
            )
            .collect()
    }

    /// Brings the factors up to date, and gives the operations that this took. If they pass the limit on memory, the
    /// tree is of no further use.
    pub fn factor(&mut self, setup: Setup) -> Result<f64, Error> {
        let blocks = self.leaves().iter().map(|leaf| leaf.block.entries()).sum();
        Ok(self.factor_within(setup, &[], &AtomicUsize::new(blocks))?.unwrap_or(0.0))
    }

    /// Makes all rows anew, for data that have changed, and factors those that have. Gives the operations that this took.
    pub fn renew(&mut self, setup: Setup) -> Result<f64, Error> {
        let mut nodes: Vec<_> = self.leaves_mut().into_iter().map(|node| (node, Ok(0.0))).collect();
        setup.threads.for_each(&mut nodes, |_, (node, work)| {
            let Shape::Leaf(leaf) = &mut node.shape else { return };
            let renewed = leaf.renew(setup, &node.outer);
            if !matches!(renewed, Ok(None)) {
                node.front = None;
            }
            *work = renewed.map(Option::unwrap_or_default);
        });
        let work = nodes.into_iter().map(|own| own.1).sum::<Result<f64, _>>()?;
        Ok(work + self.factor(setup)?)
    }

    /// Replaces the problem's own right sides: three lists for each leaf, as in [`Leaf::rows`].
    pub fn set_data(&mut self, data: Vec<Vec<f64>>) {
        let leaves = self.leaves_mut().into_iter().filter_map(|node| match &mut node.shape {
            Shape::Leaf(leaf) => Some(&mut **leaf),
            Shape::Split { .. } => None,
        });
        let rows =
            leaves.flat_map(|leaf| [&mut leaf.patch.interior, &mut leaf.patch.boundary, &mut leaf.coupling]);
        rows.zip(data).for_each(|(rows, data)| rows.data = data);
    }

    /// `above` has the interfaces of the nodes above, the nearest first. Gives `None` if nothing changed.
    /// `entries` counts the numbers that the factors store.
    fn factor_within(
        &mut self,
        setup: Setup,
        above: &[Interface],
        entries: &AtomicUsize,
    ) -> Result<Option<f64>, Error> {
        let work = self.update(setup, above, entries)?;
        let own = self.front().entries();
        let bytes = (entries.fetch_add(own, Relaxed) + own) * size_of::<f64>();
        if bytes as f64 > MAX_MEMORY { Err(Error::TooLarge) } else { Ok(work) }
    }

    fn update(
        &mut self,
        setup: Setup,
        above: &[Interface],
        entries: &AtomicUsize,
    ) -> Result<Option<f64>, Error> {
        let ids: Vec<_> = self.patches().iter().map(|patch| patch.id).collect();
        let touches = |interface: &&Interface| interface.patches.iter().any(|id| ids.contains(id));
        let outer: Vec<_> = above.iter().filter(touches).copied().collect();
        let (front, below) = match &mut self.shape {
            Shape::Leaf(_) if self.front.is_some() && self.outer == outer => return Ok(None),
            Shape::Leaf(leaf) => {
                self.front = None;
                (leaf.front(setup, &outer)?, 0.0)
            }
            Shape::Split { cut, halves, interfaces } => {
                *interfaces = Interface::between(setup, *cut, halves.each_ref().map(Self::patches));
                let columns = [&interfaces[..], &outer].concat();
                let mut outcomes = halves.each_mut().map(|half| (half, Ok(None)));
                setup.threads.for_each(&mut outcomes, |_, (half, outcome)| {
                    *outcome = half.factor_within(setup, &columns, entries)
                });
                let [first, second] = outcomes.map(|(_, outcome)| outcome);
                let below = match (first?, second?) {
                    (None, None) => return Ok(None),
                    (first, second) => first.unwrap_or(0.0) + second.unwrap_or(0.0),
                };
                self.front = None;
                let places = halves.each_ref().map(|half| places(&half.outer, &columns));
                let eliminated = interfaces.iter().map(Interface::unknowns).sum();
                (Front::join(halves.each_ref().map(Self::front), places, eliminated, setup.threads), below)
            }
        };
        self.outer = outer;
        Ok(Some(below + self.front.insert(front).work()))
    }

    /// Solves for `count` right sides with the factors that the tree has. `right(site, j)` is the value of
    /// side j in one row, with no weight. On an interface, the two patches' traces differ by their two values.
    pub fn solve(&self, count: usize, right: impl Fn(Site, usize) -> f64 + Sync, threads: Threads) -> Solved {
        let leaves = self.leaves();
        let of_leaf = |patch: usize, mut sides: MatMut<f64>| {
            for j in 0..count {
                let mut entries = sides.as_mut().col_mut(j).iter_mut();
                for rows in leaves[patch].rows() {
                    for ((index, weight), entry) in rows.weights.iter().enumerate().zip(&mut entries) {
                        *entry = weight * right(Site { patch, rows, index }, j);
                    }
                }
            }
        };
        multifrontal::solve(self, count, &of_leaf, threads)
    }

    /// Each patch's coefficients, with a column for each right side.
    pub fn coefficients(&self, solved: Solved) -> Vec<Mat<f64>> {
        multifrontal::unknowns(self, solved.reduced)
    }
}

/// The columns of some interfaces' unknowns, among those of all.
fn places(some: &[Interface], all: &[Interface]) -> Vec<usize> {
    let (mut places, mut start) = (Vec::new(), 0);
    for interface in all {
        if some.contains(interface) {
            places.extend(start..start + interface.unknowns());
        }
        start += interface.unknowns();
    }
    places
}

#[cfg(test)]
mod tests {
    use rflab_problem::geometry::{Domain, Shape};
    use rflab_problem::{Condition, Problem};

    use super::*;
    use crate::approximation::Approximation;
    use crate::equation::Equation;
    use crate::functional::Kind;
    use crate::space::Resolution;
    use crate::survey::Survey;

    #[test]
    fn one_factorisation_solves_for_a_source_for_boundary_values_and_for_a_jump_of_flux() {
        let square = Domain::of(Shape::Box { min: vec![-1.0; 2], max: vec![1.0; 2] }).unwrap();
        let equation = Equation::new(&Problem::new(square).with_boundary(Condition::dirichlet(0.0))).unwrap();
        let (survey, cut) = (Survey::default(), Cut { axis: 0, level: 0.0 });
        let setup = Setup { equation: &equation, survey: &survey, seed: 0, threads: Threads::One };
        let resolution = Resolution { degree: 12, frequency: 0.0, digits: 0 };
        let mut ids = 0..;
        let halves = survey.whole(&equation).split(&equation, cut).map(|region| {
            Leaf::new(Patch::new(setup, ids.next().unwrap(), region, resolution).unwrap(), Threads::One)
                .into()
        });
        let mut tree = Node::split(cut, halves);
        assert!(tree.factor(setup).unwrap() > 0.0);
        assert_eq!(tree.factor(setup).unwrap(), 0.0);

        let exact = |[x, y, _]: [f64; 3], j: usize| [-x * x * y, x.exp() * y.cos(), -x.abs()][j];
        let right = |site: Site, j: usize| {
            let x = site.rows.functionals[site.index].x;
            match site.kind() {
                Kind::Equation if j == 0 => 2.0 * x[1],
                Kind::Dirichlet { .. } => exact(x, j),
                Kind::InterfaceFlux { outward, .. } if j == 2 => outward,
                _ => 0.0,
            }
        };
        let coefficients = tree.coefficients(tree.solve(3, right, Threads::One));
        let points = [[-0.7, 0.2, 0.0], [0.01, -0.9, 0.0], [0.6, 0.6, 0.0]];
        for (j, values) in
            Approximation::new(setup, &tree, &coefficients).evaluate(&points).unwrap().iter().enumerate()
        {
            assert!(
                points.iter().zip(values).all(|(&x, value)| (value - exact(x, j)).abs() < 1e-8),
                "{j}: {values:?}"
            );
        }
    }
}
