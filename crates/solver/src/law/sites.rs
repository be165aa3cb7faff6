//! The relations at the points of many rows. The trial functions are evaluated there once, so a Newton step or a
//! stage in time costs only products with vectors.

use std::collections::BTreeMap;
use std::ops::Range;

use rflab_core::Threads;
use rflab_core::dense::{Mat, add_image};
use rflab_formula::{Formula, Interval, Variable};
use rflab_problem::Row;
use rflab_problem::geometry::Point;

use super::{JET, Law, Laws, Relation, coefficient, with_coefficient};
use crate::assemble::{Patch, Rows, Setup, Site};
use crate::equation::Equation;
use crate::factor::Node;
use crate::functional::{Functional, Kind};
use crate::norms::norm;

/// The functional that gives one part of the jet.
pub(super) fn of_part(x: Point, part: usize) -> Functional {
    let kind = if part > 3 { Kind::Equation } else { Kind::Evaluation };
    Functional { row: with_coefficient(Row::default(), part, 1.0), kind, ..Functional::value(x) }
}

/// What the relations depend on, beside the jets.
#[derive(Clone, Copy, Default)]
pub struct Moment<'a> {
    pub time: f64,
    /// ∂u/∂t is the rate times u less the known function. With no rate, that needs no jets.
    pub rate: f64,
    pub known: &'a [f64],
    /// For each block, what is added to its relations. It may be empty.
    pub offsets: &'a [Vec<f64>],
}

/// Some rows of one patch.
pub struct Block<'a> {
    pub patch: usize,
    subdomain: Option<usize>,
    pub law: &'a Law,
    /// The runs of rows of one kind.
    pub runs: Vec<(Range<usize>, Kind)>,
    /// The coordinates, as the user has them, and then the normal.
    places: [Vec<f64>; 6],
    /// The parts of the jet that its relations need. In a list of jets they start at `start`, each at all points.
    pub parts: Vec<usize>,
    start: usize,
    basis: Mat<f64>,
    /// The terms of the relations that [`Relation::rest`] lacks, on each trial function.
    linear: Mat<f64>,
}

impl<'a> Block<'a> {
    fn new(setup: Setup, laws: &'a Laws, (number, patch): (usize, &Patch), rows: &Rows) -> Self {
        let (equation, law) = (setup.equation.on(patch.region.subdomain), laws.on(patch.region.subdomain));
        let (mut runs, mut places, mut crossings) =
            (Vec::new(), <[Vec<f64>; 6]>::default(), rows.crossings.iter());
        for run in rows.functionals.chunk_by(|a, b| a.kind == b.kind) {
            runs.push((places[0].len()..places[0].len() + run.len(), run[0].kind));
            for own in run {
                let (x, normal) = match own.kind {
                    Kind::InterfaceFlux { .. } => *crossings.next().expect("each flux has its crossing"),
                    _ => (own.x, equation.boundary_point(own).map_or([0.0; 3], |point| point.normal)),
                };
                places
                    .iter_mut()
                    .zip(equation.global(x).into_iter().chain(normal))
                    .for_each(|own| own.0.push(own.1));
            }
        }
        let is_needed =
            |part: &usize| *part == 0 || runs.iter().any(|run| law.relation(run.1).parts.contains(part));
        let parts: Vec<_> = (0..JET.len()).filter(is_needed).collect();
        let functionals: Vec<_> = parts
            .iter()
            .flat_map(|&part| rows.functionals.iter().map(move |own| of_part(own.x, part)))
            .collect();
        let basis = patch.space.matrix(&functionals, 0, setup.threads);
        let subdomain = patch.region.subdomain;
        Self { patch: number, subdomain, law, runs, places, parts, start: 0, basis, linear: Mat::new() }
    }

    pub fn len(&self) -> usize {
        self.places[0].len()
    }

    /// One part of the jet at its points, unless no relation needs it.
    pub fn part<'b>(&self, jets: &'b [f64], part: usize) -> Option<&'b [f64]> {
        let place = self.parts.iter().position(|&own| own == part)?;
        Some(&jets[self.start + place * self.len()..][..self.len()])
    }

    pub fn values<'b>(&self, jets: &'b [f64]) -> &'b [f64] {
        &jets[self.start..][..self.len()]
    }

    pub fn relation(&self, kind: Kind) -> &'a Relation {
        self.law.relation(kind)
    }

    /// A formula at some of its points.
    pub fn evaluate(&self, formula: &Formula, rows: Range<usize>, jets: &[f64], moment: Moment) -> Vec<f64> {
        let mut rates = Vec::new();
        if moment.rate != 0.0 && formula.uses(Variable::Ut) {
            let (values, known) = (self.values(jets), self.values(moment.known));
            rates = rows.clone().map(|i| moment.rate * (values[i] - known[i])).collect();
        }
        let time = [moment.time];
        formula.at_each(rows.len(), &|variable| {
            let place = variable.axis().or(variable.normal_axis().map(|axis| 3 + axis));
            let part = || self.part(jets, JET.iter().position(|&own| own == variable)?);
            match variable {
                Variable::T => &time,
                Variable::Ut if rates.is_empty() => &[0.0],
                Variable::Ut => &rates,
                _ => place
                    .map(|own| &self.places[own][..])
                    .or_else(part)
                    .map_or(&[0.0], |all| &all[rows.clone()]),
            }
        })
    }

    /// [`Relation::rest`] in each row.
    fn rests(&self, number: usize, jets: &[f64], moment: Moment) -> Vec<f64> {
        let mut rests = Vec::with_capacity(self.len());
        for (rows, kind) in &self.runs {
            let rest = &self.relation(*kind).rest;
            match rest.constant() {
                Some(value) => rests.resize(rows.end, value),
                None if matches!(kind, Kind::InterfaceValue { .. }) => {
                    rests.extend(&self.values(jets)[rows.clone()])
                }
                None => rests.extend(self.evaluate(rest, rows.clone(), jets, moment)),
            }
        }
        rests
            .iter_mut()
            .zip(moment.offsets.get(number).into_iter().flatten())
            .for_each(|own| *own.0 += own.1);
        let (transform, values) = (&self.law.transform, self.values(jets));
        // These rows are of the potential itself, and so are linear.
        for (rows, kind) in self.runs.iter().filter(|_| !transform.is_identity()) {
            for i in rows.clone() {
                rests[i] = match kind {
                    Kind::Dirichlet { .. } => {
                        transform.potential(values[i]) - transform.potential(values[i] - rests[i])
                    }
                    Kind::InterfaceValue { is_joint: false, .. } => transform.potential(values[i]),
                    _ => break,
                };
            }
        }
        rests
    }

    /// J u − F(u), where J has these rows.
    fn right_side(&self, number: usize, rows: &Rows, jets: &[f64], moment: Moment) -> Vec<f64> {
        let mut right = self.rests(number, jets, moment);
        right.iter_mut().for_each(|own| *own = -*own);
        for (run, kind) in &self.runs {
            for &part in &self.relation(*kind).parts {
                let values = self.part(jets, part).unwrap_or_default();
                for i in run.clone() {
                    let own = coefficient(&rows.functionals[i].row, part);
                    let is_potential = part == 0 && own != 0.0;
                    let value =
                        if is_potential { self.law.transform.potential(values[i]) } else { values[i] };
                    right[i] += own / rows.weights[i] * value;
                }
            }
        }
        right
    }
}

/// Blocks of rows. The *jets* of a function are one list, of what all blocks need of it.
pub struct Sites<'a> {
    pub blocks: Vec<Block<'a>>,
    equation: &'a Equation,
    threads: Threads,
}

impl<'a> Sites<'a> {
    /// The rows of a factored tree. Each patch has three blocks: the equation, the conditions and the interfaces.
    pub fn of_tree(setup: Setup<'a>, laws: &'a Laws, tree: &Node) -> Self {
        let leaves = tree.leaves().into_iter().enumerate();
        Self::new(
            setup,
            laws,
            tree,
            &leaves.flat_map(|(i, leaf)| leaf.rows().map(|own| (i, own))).collect::<Vec<_>>(),
        )
    }

    /// Rows that are not the tree's own, each with the place of its patch. They can give [`Self::residuals`].
    pub fn of_check(setup: Setup<'a>, laws: &'a Laws, tree: &Node, rows: &[(usize, &Rows)]) -> Self {
        let (mut sites, patches) = (Self::new(setup, laws, tree, rows), tree.patches());
        for (block, (patch, rows)) in sites.blocks.iter_mut().zip(rows) {
            let linear = |(own, weight): (&Functional, &f64)| {
                let parts = block.relation(own.kind).parts.iter();
                let row =
                    parts.fold(own.row.scaled(1.0 / weight), |row, &part| with_coefficient(row, part, 0.0));
                Functional { row, ..*own }
            };
            let functionals: Vec<_> = rows.functionals.iter().zip(&rows.weights).map(linear).collect();
            block.linear = patches[*patch].space.matrix(&functionals, 0, setup.threads);
        }
        sites
    }

    fn new(setup: Setup<'a>, laws: &'a Laws, tree: &Node, rows: &[(usize, &Rows)]) -> Self {
        let (patches, mut start) = (tree.patches(), 0);
        let block = |&(patch, rows): &(usize, &Rows)| {
            let block = Block { start, ..Block::new(setup, laws, (patch, patches[patch]), rows) };
            start += block.basis.nrows();
            block
        };
        let blocks: Vec<_> = rows.iter().map(block).collect();
        // On a line, the work of a patch is less than that of handing it to a thread.
        let threads = if setup.equation.dim() == 1 { Threads::One } else { setup.threads };
        Self { blocks, equation: setup.equation, threads }
    }

    /// The numbers that it stores, each of which one call of [`Self::jets`] or [`Self::residuals`] reads.
    pub fn entries(&self) -> usize {
        self.blocks.iter().map(|own| (own.basis.nrows() + own.linear.nrows()) * own.basis.ncols()).sum()
    }

    /// The jets of the function with these coefficients on each patch.
    pub fn jets(&self, coefficients: &[Mat<f64>]) -> Vec<f64> {
        self.mapped(coefficients, |block, jets| {
            if !block.law.transform.is_identity() {
                jets[..block.len()].iter_mut().for_each(|own| *own = block.law.transform.solution(*own));
            }
        })
    }

    /// How the jets of a function change, to first order, as these coefficients are added to its own.
    pub fn changes(&self, jets: &[f64], coefficients: &[Mat<f64>]) -> Vec<f64> {
        self.mapped(coefficients, |block, changes| {
            changes
                .iter_mut()
                .zip(block.values(jets))
                .for_each(|(own, &u)| *own /= block.law.transform.slopes(u)[0])
        })
    }

    fn mapped(&self, coefficients: &[Mat<f64>], map: impl Fn(&Block, &mut [f64]) + Sync) -> Vec<f64> {
        let mut jets = vec![0.0; self.blocks.last().map_or(0, |own| own.start + own.basis.nrows())];
        let mut rest = &mut jets[..];
        let blocks = self.blocks.iter().filter(|own| own.len() > 0);
        let mut parts: Vec<_> =
            blocks.filter_map(|own| Some((own, rest.split_off_mut(..own.basis.nrows())?))).collect();
        self.threads.for_each(&mut parts, |_, (block, jets)| {
            add_image(jets, block.basis.as_ref(), coefficients[block.patch].col_as_slice(0));
            map(block, jets);
        });
        jets
    }

    /// The range of u in each subdomain. There are none unless a potential is solved for.
    fn ranges(&self, jets: &[f64]) -> Vec<(Option<usize>, Interval)> {
        let mut ranges = BTreeMap::<_, Interval>::new();
        for block in self.blocks.iter().filter(|own| !own.law.transform.is_identity()) {
            if let Some(range) =
                block.values(jets).iter().map(|&own| Interval::from(own)).reduce(Interval::hull)
            {
                ranges.entry(block.subdomain).and_modify(|own| *own = own.hull(range)).or_insert(range);
            }
        }
        ranges.into_iter().collect()
    }

    /// What an error of the unknown does to a function with these jets.
    pub fn gain(&self, jets: &[f64]) -> f64 {
        let ranges = self.ranges(jets);
        if ranges.is_empty() { 1.0 } else { self.equation.gain(ranges.into_iter()) }
    }

    /// Whether there is a u for each value of the potential. Past its range, the diffusion would have vanished.
    pub fn has_solution(&self, jets: &[f64]) -> bool {
        self.ranges(jets)
            .into_iter()
            .all(|(subdomain, range)| self.equation.on(subdomain).transform.holds(range))
    }

    /// Those of the initial state, or of the first guess.
    pub fn initial_jets(&self, laws: &Laws) -> Vec<f64> {
        let formulas: Vec<_> = laws.parts.iter().map(|law| (law, law.initial_jet())).collect();
        let mut jets = Vec::new();
        for block in &self.blocks {
            for (_, own) in formulas.iter().filter(|own| std::ptr::eq(own.0, block.law)) {
                let of_part =
                    |&part: &usize| block.evaluate(&own[part], 0..block.len(), &[], Moment::default());
                jets.extend(block.parts.iter().flat_map(of_part));
            }
        }
        jets
    }

    /// The values of u at all points.
    pub fn values<'b>(&'b self, jets: &'b [f64]) -> impl Iterator<Item = f64> {
        self.blocks.iter().flat_map(|block| block.values(jets).iter().copied())
    }

    /// The largest |u|. It is infinite if a value is NaN.
    pub fn size(&self, jets: &[f64]) -> f64 {
        largest(self.blocks.iter().map(|own| largest(own.values(jets).iter().copied())))
    }

    /// Likewise of the difference of two functions.
    pub fn distance(&self, a: &[f64], b: &[f64]) -> f64 {
        let of_block = |own: &Block| largest(own.values(a).iter().zip(own.values(b)).map(|(a, b)| a - b));
        largest(self.blocks.iter().map(of_block))
    }

    /// For each block, F in each row, with no weights.
    pub fn residuals(&self, coefficients: &[Mat<f64>], jets: &[f64], moment: Moment) -> Vec<Vec<f64>> {
        self.threads.map(self.blocks.len(), |number| {
            let block = &self.blocks[number];
            let mut residuals = block.rests(number, jets, moment);
            add_image(&mut residuals, block.linear.as_ref(), coefficients[block.patch].col_as_slice(0));
            residuals
        })
    }

    /// For each block, J u − F(u), for the J that the tree has factored.
    pub fn right_sides(&self, tree: &Node, jets: &[f64], moment: Moment) -> Vec<Vec<f64>> {
        let leaves = tree.leaves();
        self.threads.map(self.blocks.len(), |number| {
            self.blocks[number].right_side(number, leaves[number / 3].rows()[number % 3], jets, moment)
        })
    }

    /// The coefficients of u − J⁺F(u), for the J that the tree has factored, and the norm of what the fit leaves.
    ///
    /// They are solved for whole, so that the ridge acts on them and not on the correction.
    pub fn step(&self, tree: &Node, jets: &[f64], moment: Moment) -> (Vec<Mat<f64>>, f64) {
        self.step_from(tree, jets, &self.right_sides(tree, jets, moment))
    }

    /// The same, from the [right sides](Self::right_sides).
    pub fn step_from(&self, tree: &Node, jets: &[f64], right: &[Vec<f64>]) -> (Vec<Mat<f64>>, f64) {
        let solved = tree.solve(1, |site, _| right[Self::block_of(site)][site.index], self.threads);
        let gain = if self.has_solution(jets) { self.gain(jets) } else { 1.0 };
        let misfit = gain * solved.residuals.norm_l2();
        (tree.coefficients(solved), misfit)
    }

    /// The weighted change from one list of right sides to the next, at its largest in each block. It is what the step
    /// between them has left of F, since J is not F′, and the next step is hardly shorter.
    pub fn defect(tree: &Node, [before, after]: [&[Vec<f64>]; 2]) -> f64 {
        let rows = tree.leaves().into_iter().flat_map(|leaf| leaf.rows()).zip(before.iter().zip(after));
        norm(
            rows.map(|(rows, (a, b))| {
                largest(rows.weights.iter().zip(a).zip(b).map(|((w, a), b)| w * (a - b)))
            }),
        )
    }

    /// The place among the blocks of a tree of the one that has this row.
    pub fn block_of(site: Site) -> usize {
        3 * site.patch
            + match site.kind() {
                Kind::Equation => 0,
                Kind::Dirichlet { .. } | Kind::Flux { .. } | Kind::Evaluation => 1,
                Kind::InterfaceValue { .. } | Kind::InterfaceFlux { .. } => 2,
            }
    }

    /// The coefficients of the first guess, as a tree that is linearised about it fits it.
    pub fn fit_of_initial(&self, laws: &Laws, tree: &Node) -> Vec<Mat<f64>> {
        let (formulas, patches) =
            (laws.parts.iter().map(Law::initial_jet).collect::<Vec<_>>(), tree.patches());
        let right = |site: Site, _| {
            let places = &self.blocks[Self::block_of(site)].places;
            let (row, x) =
                (site.rows.functionals[site.index].row, [0, 1, 2].map(|axis| places[axis][site.index]));
            let jet = formulas[patches[site.patch].region.subdomain.unwrap_or(0)].iter().enumerate();
            let transform = &self.blocks[Self::block_of(site)].law.transform;
            let values = jet.map(|(part, own)| {
                (part, if part == 0 { transform.potential(own.at(x)) } else { own.at(x) })
            });
            let terms = values.map(|(part, value)| coefficient(&row, part) * value);
            terms.filter(|term| term.is_finite()).sum::<f64>() / site.rows.weights[site.index]
        };
        tree.coefficients(tree.solve(1, right, self.threads))
    }
}

fn largest(values: impl Iterator<Item = f64>) -> f64 {
    // The bits of a modulus rise with it, and those of a NaN are highest.
    let most = f64::from_bits(values.map(|own| own.abs().to_bits()).fold(0, u64::max));
    if most.is_nan() { f64::INFINITY } else { most }
}
