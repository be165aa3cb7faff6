//! The problem in local coordinates, on the cube [−1, 1]ᵈ or the unit ball, and points on it.

use std::f64::consts::FRAC_PI_2;

use rflab_core::random::Stream;
use rflab_formula::{Formula, MAX_DIM, Variable};
use rflab_problem::Datum;
use rflab_problem::high::{Condition, Operator, Problem, SecondDerivatives, Solid};

use crate::norms::norm;
use crate::outcome::Error;

/// A point, and the piece of the boundary whose condition holds there. The piece after the last is the interior.
#[derive(Clone, Copy, PartialEq)]
pub struct Site {
    pub x: [f64; MAX_DIM],
    pub piece: usize,
}

/// How points are spread. In many dimensions each kind misses where the others lie.
#[derive(Clone, Copy)]
pub enum Spread {
    Uniform,
    /// Towards the boundary, as Chebyshev's points are.
    Arcsine,
    Vertices,
    /// Uniform, times a uniform factor. Nearly all the volume is far from the centre, but the Green's function is not.
    Central,
}

/// A left side and a right side.
pub struct Relation {
    pub operator: Operator,
    pub datum: Formula,
}

impl Relation {
    /// Each formula, with what the user calls it.
    pub fn formulas(&self, piece: Option<usize>) -> impl Iterator<Item = (Datum, &Formula)> {
        let Operator { value, gradient, second } = &self.operator;
        let [datum, of_value, of_gradient] = match piece {
            Some(piece) => [Datum::BoundaryValue(piece), Datum::Alpha(piece), Datum::Diffusion],
            None => [Datum::Source, Datum::Reaction, Datum::Advection],
        };
        let second = second.iter().map(|own| (Datum::Diffusion, &own.0));
        second
            .chain(gradient.iter().map(move |own| (of_gradient, own)))
            .chain([(of_value, value), (datum, &self.datum)])
    }
}

pub struct System {
    pub solid: Solid,
    /// For each piece, and then for the interior.
    pub relations: Vec<Relation>,
    pub is_dirichlet: Vec<bool>,
}

/// The coefficients of the relations at some sites.
pub struct Rows {
    /// For each axis, the coordinates.
    pub x: Vec<Vec<f64>>,
    pub value: Vec<f64>,
    /// For each axis. It is empty if all are zero.
    pub gradient: Vec<Vec<f64>>,
    /// As in [`Operator::second`].
    pub second: Vec<(Vec<f64>, SecondDerivatives)>,
    pub data: Vec<f64>,
}

impl Rows {
    /// Those of u itself.
    pub fn of_values(dim: usize, sites: &[Site]) -> Self {
        let (x, count) = (coordinates(dim, sites), sites.len());
        Self {
            x,
            value: vec![1.0; count],
            gradient: vec![Vec::new(); dim],
            second: Vec::new(),
            data: vec![0.0; count],
        }
    }

    /// For each row: the sum of the diffusion's diagonal, and that of the moduli of the first derivatives' coefficients.
    pub fn sizes(&self) -> Vec<[f64; 2]> {
        let traces: Vec<f64> = self
            .second
            .iter()
            .map(|own| own.1.iter().filter(|own| own.0 == own.1).map(|own| -own.2).sum())
            .collect();
        let size = |i: usize| {
            let first = self.gradient.iter().filter_map(|own| own.get(i)).map(|own| own.abs());
            [self.second.iter().zip(&traces).map(|(own, trace)| own.0[i] * trace).sum(), first.sum()]
        };
        (0..self.value.len()).map(size).collect()
    }
}

fn coordinates(dim: usize, sites: &[Site]) -> Vec<Vec<f64>> {
    (0..dim).map(|axis| sites.iter().map(|site| site.x[axis]).collect()).collect()
}

fn on_columns(formula: &Formula, x: &[Vec<f64>]) -> Vec<f64> {
    formula.at_each(x[0].len(), &|variable| {
        variable.axis().and_then(|axis| x.get(axis)).map_or(&[f64::NAN], |own| own)
    })
}

impl System {
    pub fn of(problem: &Problem) -> Self {
        let (solid, dim) = (&problem.solid, problem.solid.dim());
        let relation = |piece: usize, Operator { value, gradient, second }: Operator, datum: &Formula| {
            let (local, half) = (|formula: &Formula| localised(solid, piece, formula), solid.half_widths());
            let gradient =
                gradient.iter().zip(half).map(|(own, half)| &local(own) / &(*half).into()).collect();
            let scaled = |&(i, j, multiple): &(usize, usize, f64)| (i, j, multiple / half[i] / half[j]);
            let second =
                second.iter().map(|own| (local(&own.0), own.1.iter().map(scaled).collect())).collect();
            Relation { operator: Operator { value: local(&value), gradient, second }, datum: local(datum) }
        };
        let identity = Operator { value: 1.0.into(), gradient: vec![0.0.into(); dim], second: Vec::new() };
        let conditions = problem.conditions.iter().enumerate().map(|(piece, condition)| match condition {
            Condition::Dirichlet(value) => relation(piece, identity.clone(), value),
            Condition::Robin { alpha, value } => relation(piece, problem.flux(alpha), value),
        });
        Self {
            solid: solid.clone(),
            relations: conditions
                .chain([relation(solid.pieces(), problem.operator(), &problem.source)])
                .collect(),
            is_dirichlet: problem
                .conditions
                .iter()
                .map(|own| matches!(own, Condition::Dirichlet(_)))
                .collect(),
        }
    }

    pub fn dim(&self) -> usize {
        self.solid.dim()
    }

    /// The number that stands for the interior among the pieces.
    pub fn interior(&self) -> usize {
        self.solid.pieces()
    }

    /// A formula in the local coordinates, at each site.
    pub fn evaluate(&self, formula: &Formula, sites: &[Site]) -> Vec<f64> {
        on_columns(formula, &coordinates(self.dim(), sites))
    }

    /// At each site, its piece's formula.
    pub fn evaluate_by_piece<'a>(&self, formula: impl Fn(usize) -> &'a Formula, sites: &[Site]) -> Vec<f64> {
        let mut values = vec![0.0; sites.len()];
        for (piece, (places, x)) in self.groups(sites) {
            places.into_iter().zip(on_columns(formula(piece), &x)).for_each(|(i, value)| values[i] = value);
        }
        values
    }

    /// Each piece that has some of the sites, with their places in the list and their coordinates.
    fn groups(&self, sites: &[Site]) -> impl Iterator<Item = (usize, (Vec<usize>, Vec<Vec<f64>>))> {
        let mut places = vec![Vec::new(); self.relations.len()];
        sites.iter().enumerate().for_each(|(i, site)| places[site.piece].push(i));
        places.into_iter().enumerate().filter(|own| !own.1.is_empty()).map(|(piece, places)| {
            let x = (0..self.dim()).map(|axis| places.iter().map(|&i| sites[i].x[axis]).collect()).collect();
            (piece, (places, x))
        })
    }

    /// The relations at these sites, checked to be finite.
    pub fn rows(&self, sites: &[Site]) -> Result<Rows, Error> {
        let mut rows = Rows::of_values(self.dim(), sites);
        for (piece, (places, x)) in self.groups(sites) {
            let relation = &self.relations[piece];
            let mut second: Vec<_> =
                relation.operator.second.iter().map(|own| (Vec::new(), own.1.clone())).collect();
            let columns = second.iter_mut().map(|own| &mut own.0).chain(&mut rows.gradient);
            let formulas = relation.formulas((piece < self.interior()).then_some(piece));
            for (column, (datum, formula)) in columns.chain([&mut rows.value, &mut rows.data]).zip(formulas) {
                let is_second = datum == Datum::Diffusion && piece == self.interior();
                if column.is_empty() && formula.constant() == Some(0.0) && !is_second {
                    continue;
                }
                column.resize(sites.len(), 0.0);
                for (&i, value) in places.iter().zip(on_columns(formula, &x)) {
                    column[i] = value;
                    if !value.is_finite() {
                        return Err(Error::NotFiniteAt { datum, x: self.solid.global(&sites[i].x) });
                    }
                }
            }
            rows.second.extend(second);
        }
        Ok(rows)
    }

    /// The nearest point of a site's own piece, or of the closed solid.
    pub fn project(&self, mut site: Site) -> Site {
        let x = &mut site.x[..self.dim()];
        if self.solid.is_ball() {
            let length = norm(x.iter().copied());
            match length {
                0.0 => x[0] = f64::from(site.piece < self.interior()),
                _ if length > 1.0 || site.piece < self.interior() => {
                    x.iter_mut().for_each(|own| *own /= length)
                }
                _ => {}
            }
        } else {
            x.iter_mut().for_each(|own| *own = own.clamp(-1.0, 1.0));
            self.solid.face(site.piece).into_iter().for_each(|(axis, side)| x[axis] = side);
        }
        site
    }

    /// Points inside, or on all pieces in turn.
    pub fn draw(&self, count: usize, is_inside: bool, spread: Spread, stream: &mut Stream) -> Vec<Site> {
        let dim = self.dim();
        let site = |number: usize| {
            let (mut x, piece) =
                ([0.0; MAX_DIM], if is_inside { self.interior() } else { number % self.interior() });
            let mut factor = if matches!(spread, Spread::Central) { stream.uniform() } else { 1.0 };
            if self.solid.is_ball() {
                x[..dim].iter_mut().for_each(|own| *own = stream.normal());
                factor *= match spread {
                    Spread::Arcsine => (FRAC_PI_2 * stream.uniform()).sin().sqrt(),
                    Spread::Vertices => 1.0,
                    _ => stream.uniform().powf(1.0 / dim as f64),
                } / norm(x);
            } else {
                x[..dim].iter_mut().for_each(|own| {
                    *own = match spread {
                        Spread::Arcsine => (FRAC_PI_2 * stream.between(-1.0, 1.0)).sin(),
                        Spread::Vertices => stream.sign(),
                        _ => stream.between(-1.0, 1.0),
                    }
                });
            }
            self.project(Site { x: x.map(|own| own * factor), piece })
        };
        (0..count).map(site).collect()
    }

    /// For each axis, whether the problem is its own mirror image across the middle, as far as some points show. The
    /// estimate does not rely on it.
    pub fn symmetries(&self, stream: &mut Stream) -> Result<Vec<bool>, Error> {
        const POINTS: usize = 80;
        const ROUNDING: f64 = 1e-13;
        let sites =
            [true, false].map(|is_inside| self.draw(POINTS, is_inside, Spread::Arcsine, stream)).concat();
        let rows = self.rows(&sites)?;
        let is_symmetric = |axis: usize| {
            let mirror = |&Site { mut x, piece }: &Site| {
                x[axis] = -x[axis];
                Site {
                    x,
                    piece: if self.solid.face(piece).is_some_and(|own| own.0 == axis) {
                        piece ^ 1
                    } else {
                        piece
                    },
                }
            };
            let other = self.rows(&sites.iter().map(mirror).collect::<Vec<_>>())?;
            let agree = |a: &[f64], b: &[f64], sign: f64| {
                let size = a.iter().fold(0.0f64, |size, own| size.max(own.abs()));
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - sign * b).abs() <= ROUNDING * size)
            };
            let is_unmixed = |own: &(usize, usize, f64)| own.0 == own.1 || own.0 != axis && own.1 != axis;
            Ok(agree(&rows.data, &other.data, 1.0)
                && agree(&rows.value, &other.value, 1.0)
                && (0..self.dim()).all(|i| {
                    agree(&rows.gradient[i], &other.gradient[i], if i == axis { -1.0 } else { 1.0 })
                })
                && rows
                    .second
                    .iter()
                    .zip(&other.second)
                    .all(|(a, b)| agree(&a.0, &b.0, 1.0) && a.1.iter().all(is_unmixed)))
        };
        (0..self.dim()).map(is_symmetric).collect()
    }
}

/// A formula of the user's, in the local coordinates of a piece or of the interior.
pub fn localised(solid: &Solid, piece: usize, formula: &Formula) -> Formula {
    let face = solid.face(piece);
    formula.substituted(|variable| match (variable.axis(), variable.normal_axis()) {
        (Some(axis), _) if axis < solid.dim() => {
            let local = face.filter(|own| own.0 == axis).map_or(Formula::from(variable), |own| own.1.into());
            Some(&(&local * &solid.half_widths()[axis].into()) + &solid.center()[axis].into())
        }
        (_, Some(axis)) => Some(
            face.map_or(Variable::coordinate(axis).into(), |own| (f64::from(own.0 == axis) * own.1).into()),
        ),
        _ => None,
    })
}
