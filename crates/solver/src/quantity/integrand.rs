//! A quantity's formula on the patches of an approximation.

use rflab_formula::{Formula, Variable};
use rflab_problem::cover::{Chart, Cover, Rule};
use rflab_problem::geometry::{BoundaryPoint, Bounds, Surface, along, distance};
use rflab_problem::{Over, Quantity, Row};

use super::nodes::{Node, Nodes};
use crate::approximation::{Approximation, Local};
use crate::assemble::Setup;
use crate::equation::Equation;
use crate::functional::{Functional, Kind};
use crate::quadrature::{DENSITIES, Mark};

/// Values of u, its derivatives and its flux with no relation between them. With these in their place, a formula
/// shows how it depends on the coordinates.
const UNRELATED: [f64; 5] = [0.731, 0.417, 0.593, 0.269, 0.857];
/// The nodes that are evaluated together. It bounds the memory of a linearisation.
const BATCH: usize = 1024;
/// If the last panel towards a corner has more than this fraction of the one before it, the integral may be infinite.
/// It is that of distance^−0.98. The last panel then counts `UNBOUNDED` times in the doubt.
const SLOWEST: f64 = 0.97;
const UNBOUNDED: f64 = 100.0;
/// A doubt above this fraction of the size is one that no refinement will mend.
const HOPELESS: f64 = 1e-3;
/// In space, a feature of a surface under this fraction of it is too narrow for its rule.
const NARROW: f64 = 1.0 / 32.0;
/// A panel does not end within this fraction of a side from its end, where the grading towards a corner starts.
const AT_END: f64 = 1e-9;
/// The panels of a boundary for each unit of the measure that crowds at fronts: about fifteen across one. With fewer, only
/// the densest rules resolve it.
const PANELS_AT_FRONT: f64 = 3.0;
/// A patch within this many rounding units of a point holds it.
const AT_POINT: f64 = 64.0;

/// What a rule gives.
#[derive(Clone, Copy, Default)]
pub struct Sums {
    pub value: f64,
    /// The integral of the formula's modulus. For a value, its largest modulus nearby.
    pub size: f64,
    /// The integral of the modulus of its derivative in u.
    pub by_value: f64,
    /// An error that no gap between rules would show.
    pub doubt: f64,
    pub nodes: usize,
}

impl Sums {
    pub fn is_hopeless(&self) -> bool {
        !(self.value + self.doubt).is_finite() || self.doubt > HOPELESS * self.size
    }
}

/// The formula on one subdomain, and where the rules must divide for it.
struct Part<'a> {
    equation: &'a Equation,
    formula: &'a Formula,
    /// Each of [`Variable::SOLUTION`] that it uses, with its derivative in that.
    slopes: Vec<(usize, Formula)>,
    marks: Vec<Mark>,
    /// For each piece of the boundary that counts, the parameters at which panels end.
    pieces: Vec<Option<Vec<f64>>>,
}

pub struct Integrand<'a> {
    pub quantity: &'a Quantity,
    setup: Setup<'a>,
    parts: Vec<Part<'a>>,
    /// Whether it may jump or be singular where the rules do not divide.
    pub is_broken: bool,
    /// Whether it has a feature that the rules could miss.
    may_hide: bool,
}

impl<'a> Integrand<'a> {
    pub fn new(setup: Setup<'a>, number: usize) -> Self {
        let quantity = &setup.equation.problem.quantities()[number];
        // The patches resolve a potential, of which u may be a rougher function.
        let is_transformed = setup.equation.parts().iter().any(|own| !own.transform.is_identity());
        let (is_broken, may_hide) = (is_transformed || quantity.formula.switches_on_solution(), false);
        let mut integrand = Self { quantity, setup, parts: Vec::new(), is_broken, may_hide };
        for part in setup.parts() {
            let part = integrand.part(part, &part.equation.problem.quantities()[number].formula);
            integrand.parts.push(part);
        }
        integrand
    }

    /// Covers the formula, so that the rules miss none of its features, nor those of the data.
    fn part(&mut self, Setup { equation, survey, .. }: Setup<'a>, formula: &'a Formula) -> Part<'a> {
        let used = Variable::SOLUTION.into_iter().enumerate().filter(|own| formula.uses(own.1));
        let slopes = used.map(|(place, variable)| (place, formula.derivative(variable))).collect();
        let (field, domain) = (formula.with_solution(UNRELATED).into(), &equation.problem.domain);
        let mut part =
            Part { equation, formula, slopes, marks: Vec::new(), pieces: vec![None; domain.pieces().len()] };
        let (over, is_broken) = (&self.quantity.over, &mut self.is_broken);
        let mut cover = |chart: Chart, order: usize| {
            let rule = Rule {
                order,
                negligible: survey.negligible,
                significant: survey.negligible,
                ..Rule::default()
            };
            let cover = Cover::new(&field, &chart, &rule);
            *is_broken |= cover.as_ref().map_or(true, |own| {
                own.curved_jump.is_some() || own.doubts.iter().any(|own| own.growth.is_some())
            });
            cover.unwrap_or_default()
        };
        match over {
            Over::Point(_) => {}
            Over::Domain | Over::Materials(_) => {
                let own = cover(Chart::Interior(domain), 2);
                let local =
                    |Bounds { min, max }| Bounds { min: equation.local(min), max: equation.local(max) };
                part.marks.extend(
                    own.cells.iter().map(|cell| Mark { bounds: local(cell.bounds), axes: cell.axes }),
                );
                part.marks.extend(
                    own.breaks.iter().map(|own| Mark::plane(own.axis, local(own.bounds).center()[own.axis])),
                );
                // The rules follow a front by themselves.
                let cells = survey
                    .cells
                    .iter()
                    .filter(|cell| !survey.fronts.iter().any(|front| front.explains(cell)));
                part.marks.extend(cells.map(|cell| Mark { bounds: cell.bounds, axes: cell.is_rough }));
                part.marks.retain(|mark| mark.axes.contains(&true));
            }
            Over::Boundary(chosen) => {
                for (piece, own) in domain.pieces().iter().enumerate() {
                    if !equation.whole_piece(piece).is_some_and(|piece| chosen.contains(&piece)) {
                        continue;
                    }
                    let chart = Chart::Boundary(&own.surface);
                    let Cover { mut cells, breaks, .. } =
                        if equation.dim() > 1 { cover(chart, 1) } else { Cover::default() };
                    cells.extend(&survey.boundary_cells[piece]);
                    if !matches!(own.surface, Surface::Path(_)) {
                        let is_narrow = |bounds: Bounds, axis: usize| {
                            bounds.half_widths()[axis] < NARROW * chart.bounds().half_widths()[axis]
                        };
                        self.may_hide |= !breaks.is_empty()
                            || cells.iter().any(|cell| {
                                (0..3).any(|axis| cell.is_rough[axis] && is_narrow(cell.bounds, axis))
                            });
                    }
                    let ends = cells.iter().flat_map(|cell| [cell.bounds.min[0], cell.bounds.max[0]]);
                    let path =
                        equation.domain.pieces()[piece].surface.path().filter(|_| !survey.fronts.is_empty());
                    let ends = ends.chain(path.into_iter().flat_map(|path| {
                        let measure = survey.across_fronts(|s| path.jet(s)[0]);
                        let panels = (PANELS_AT_FRONT * measure.total()) as usize;
                        (1..panels).map(move |panel| measure.parameter(panel as f64 / panels as f64))
                    }));
                    let is_inner = |s: &f64| {
                        own.surface.path().is_some_and(|path| path.ends().is_none())
                            || (AT_END..1.0 - AT_END).contains(s)
                    };
                    part.pieces[piece] = Some(
                        ends.chain(breaks.iter().map(|own| own.bounds.center()[0]))
                            .filter(is_inner)
                            .collect(),
                    );
                }
            }
        }
        part
    }

    pub fn has_derivatives(&self) -> bool {
        Variable::SOLUTION[1..].iter().any(|&variable| self.quantity.formula.uses(variable))
    }

    /// By the rule with this density, of the approximation less a constant.
    pub fn sums(&self, approximation: &Approximation, mean: f64, density: f64) -> Sums {
        self.summed(approximation, mean, density, false).0
    }

    /// Those by the coarsest rule. For each patch, also the derivative in each coefficient, unless all are zero.
    pub fn linearised(&self, approximation: &Approximation, mean: f64) -> (Sums, Vec<Vec<f64>>) {
        self.summed(approximation, mean, DENSITIES[0], true)
    }

    fn summed(
        &self,
        approximation: &Approximation,
        mean: f64,
        density: f64,
        linearise: bool,
    ) -> (Sums, Vec<Vec<f64>>) {
        let of_patch = |patch: usize| {
            let local = &approximation.locals[patch];
            let part = &self.parts[local.region.subdomain.unwrap_or(0)];
            part.summed(local, &self.nodes(part, local, density), mean, linearise, self.setup)
        };
        let (each, mut slopes): (Vec<_>, Vec<_>) =
            self.setup.threads.map(approximation.locals.len(), of_patch).into_iter().unzip();
        let mut total = Sums { doubt: if self.may_hide { f64::INFINITY } else { 0.0 }, ..Sums::default() };
        if !matches!(self.quantity.over, Over::Point(_)) {
            for own in each {
                (total.value, total.size, total.by_value) =
                    (total.value + own.value, total.size + own.size.abs(), total.by_value + own.by_value);
                (total.doubt, total.nodes) = (total.doubt + own.doubt, total.nodes + own.nodes);
            }
            return (total, slopes);
        }
        // Several patches may hold the point. Where materials meet, their gradients differ, and the estimate shows it.
        let first = each.iter().position(|own| own.nodes > 0).unwrap_or(0);
        total = each[first];
        for (own, slopes) in each.iter().zip(&mut slopes).skip(first + 1).filter(|own| own.0.nodes > 0) {
            (total.doubt, total.size) =
                (total.doubt.max((own.value - total.value).abs()), total.size.max(own.size));
            slopes.clear();
        }
        (Sums { value: if total.nodes > 0 { total.value } else { f64::NAN }, ..total }, slopes)
    }

    fn nodes(&self, part: &Part, local: &Local, density: f64) -> Nodes {
        let (equation, mut nodes) = (part.equation, Nodes::default());
        let material = equation.membership.as_ref().and_then(|own| own.material);
        match &self.quantity.over {
            Over::Materials(chosen) if !material.is_some_and(|own| chosen.contains(&own)) => {}
            Over::Domain | Over::Materials(_) => {
                nodes = Nodes::inside(equation, local, &part.marks, self.has_derivatives(), density)
            }
            Over::Boundary(_) => {
                for facet in &local.region.facets {
                    if let Some(marks) = &part.pieces[facet.piece] {
                        nodes.add_facet(equation, local, facet, marks, density);
                    }
                }
            }
            Over::Point(x) => {
                let (x, whole, slack) = (
                    equation.local(*x),
                    &self.setup.equation.domain,
                    self.setup.equation.problem.domain.slack(),
                );
                // A point that was typed as on the boundary is moved onto it.
                let on = self.quantity.needs_boundary().then(|| whole.nearest(x));
                let x = on.map_or(x, |on| on.x);
                let is_here = local.region.gap(x) <= slack + AT_POINT * equation.rounding
                    && (equation.domain.encloses(x) || distance(equation.domain.nearest(x).x, x) <= slack);
                if is_here {
                    let own =
                        |piece: &usize| equation.whole_piece(*piece) == on.map(|on| on.piece) && on.is_some();
                    let piece = (0..equation.domain.pieces().len()).find(own);
                    nodes = Nodes::about(
                        equation,
                        local,
                        Node { x, piece, normal: on.map_or([0.0; 3], |on| on.normal), weight: 1.0 },
                    );
                }
            }
        }
        nodes
    }
}

impl Part<'_> {
    /// One of [`Variable::SOLUTION`] at a node, as a row of u plus a number. What a condition gives is taken from it.
    fn variable(&self, place: usize, &Node { x, piece, normal, .. }: &Node, mean: f64) -> (Row, f64) {
        let (equation, nothing) = (self.equation, Row::default());
        let condition = |piece: usize| equation.condition(BoundaryPoint { piece, x, normal }).ok();
        let given = || piece.filter(|&piece| equation.has_condition(piece)).and_then(condition);
        match place {
            0 => match given() {
                Some((Functional { kind: Kind::Dirichlet { .. }, .. }, value)) => (nothing, value),
                _ => (Row::VALUE, -mean),
            },
            1..=3 => {
                (Row { gradient: std::array::from_fn(|axis| f64::from(axis + 1 == place)), ..nothing }, 0.0)
            }
            _ if piece.is_some_and(|piece| equation.is_axis[piece]) => (nothing, 0.0),
            _ => match given() {
                Some((Functional { kind: Kind::Flux { .. }, row, .. }, value)) => {
                    (Row::VALUE.scaled(-row.value), value)
                }
                _ => equation.flux(x, normal).unwrap_or((nothing, f64::NAN)),
            },
        }
    }

    fn summed(
        &self,
        local: &Local,
        nodes: &Nodes,
        mean: f64,
        linearise: bool,
        setup: Setup,
    ) -> (Sums, Vec<f64>) {
        let (mut sums, mut terms) = (Sums { nodes: nodes.all.len(), ..Sums::default() }, Vec::new());
        let mut derivative = Vec::new();
        for batch in nodes.all.chunks(BATCH) {
            let (mut values, mut rows) = (vec![[0.0; 5]; batch.len()], Vec::new());
            let (transform, mut factors) = (&self.equation.transform, vec![[1.0, 0.0]; batch.len()]);
            if !transform.is_identity() {
                let points: Vec<_> = batch.iter().map(|node| Functional::value(node.x)).collect();
                let potentials = local.space.apply(&points, local.coefficients.as_ref(), setup.threads);
                factors = potentials
                    .col_as_slice(0)
                    .iter()
                    .map(|&w| transform.slopes(transform.solution(w)))
                    .collect();
            }
            for &(place, _) in &self.slopes {
                let mut own: Vec<_> = batch.iter().map(|node| self.variable(place, node, mean)).collect();
                let at = |(node, own): (&Node, &(Row, f64))| Functional {
                    row: own.0,
                    ..Functional::value(node.x)
                };
                let functionals: Vec<_> = batch.iter().zip(&own).map(at).collect();
                let applied = local.space.apply(&functionals, local.coefficients.as_ref(), setup.threads);
                for (i, ((row, constant), &[s, bend])) in own.iter_mut().zip(&factors).enumerate() {
                    // With a potential w, u has the derivative 1/s, and its gradient is ∇w/s. The flux is that of w.
                    let of_potential = applied[(i, 0)] + *constant;
                    (values[i][place], *row) = match place {
                        0 => (transform.solution(of_potential), row.scaled(1.0 / s)),
                        1..=3 if bend != 0.0 || s != 1.0 => (
                            of_potential / s,
                            Row { value: -of_potential * bend / s.powi(3), ..row.scaled(1.0 / s) },
                        ),
                        _ => (of_potential, *row),
                    };
                }
                rows.push(own);
            }
            let mut functionals = Vec::new();
            for (i, &Node { x, normal, weight, .. }) in batch.iter().enumerate() {
                let of = |formula: &Formula| formula.of_solution(self.equation.global(x), normal, values[i]);
                let mut row = Row::default();
                for ((_, slope), rows) in
                    self.slopes.iter().zip(&rows).filter(|own| weight > 0.0 && own.1[i].0 != Row::default())
                {
                    let own = rows[i].0.scaled(weight * of(slope));
                    (row.value, row.gradient) =
                        (row.value + own.value, along(row.gradient, 1.0, own.gradient));
                }
                let is_infinite =
                    nodes.is_value && row.gradient != [0.0; 3] && local.has_infinite_gradient(x);
                let value = if is_infinite { f64::NAN } else { of(self.formula) };
                sums.size = if nodes.is_value {
                    sums.size.max(value.abs())
                } else {
                    sums.size + (weight * value).abs()
                };
                sums.by_value += row.value.abs() * factors[i][0];
                terms.push(if weight > 0.0 { weight * value } else { 0.0 });
                functionals.push(Functional { row, ..Functional::value(x) });
            }
            if linearise {
                let matrix = local.space.matrix(&functionals, 0, setup.threads);
                derivative.resize(matrix.ncols(), 0.0);
                (0..matrix.ncols()).for_each(|j| derivative[j] += matrix.col_as_slice(j).iter().sum::<f64>());
            }
        }
        sums.value = terms.iter().sum();
        // Towards a corner the panels' sums form a geometric series.
        for &start in &nodes.tails {
            let [before, last] = Nodes::last_panels(start).map(|panel| terms[panel].iter().sum::<f64>());
            match last / before {
                ratio if (0.0..SLOWEST).contains(&ratio) => sums.value += last * ratio / (1.0 - ratio),
                _ => sums.doubt += UNBOUNDED * last.abs(),
            }
        }
        (sums, derivative)
    }
}
