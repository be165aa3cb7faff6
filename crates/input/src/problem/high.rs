//! A problem file whose box or ball has more than three coordinates.

use rflab_pde::problem::Datum;
use rflab_pde::problem::high::{Condition, Diffusion, Problem, Solid};
use rflab_pde::solver::{self, Options};

use super::document::{Document, Value};
use super::{Error, KEYS, method};
use crate::formula::{Formula, MAX_DIM, Variable};

/// What such a file says.
#[derive(Clone, Debug)]
pub struct HighFile {
    /// The problem.
    pub problem: Problem,
    /// The solution, if `[exact]` gives it.
    pub exact: Option<Formula>,
    /// `[method]`, with defaults for what it leaves out.
    pub options: Options,
    name: String,
    lines: Vec<(Datum, usize)>,
}

fn refusal(value: Value, what: &str) -> Error {
    value.error(format!("with more than three coordinates, {what}"))
}

/// The `box` or the `ball` of the first shape that has more than three coordinates.
pub(super) fn shape<'a>(document: &'a Document) -> Option<Value<'a>> {
    let [_, _, domain, ..] = document.root().keys(KEYS).ok()?;
    let entries = domain?.one_or_more().into_iter().filter_map(|entry| entry.entries().ok()).flatten();
    let is_high = |(key, shape): &(&str, Value)| {
        ["box", "ball"].iter().any(|own| own.eq_ignore_ascii_case(key))
            && shape.entries().is_ok_and(|own| own.iter().any(|own| own.1.one_or_more().len() > 3))
    };
    entries.into_iter().find(is_high).map(|own| own.1)
}

/// The formulas of one file.
struct Reader {
    dim: usize,
    lines: Vec<(Datum, usize)>,
}

impl Reader {
    fn formula(&self, value: Value, has_normal: bool) -> Result<Formula, Error> {
        let normal = (0..self.dim).map(Variable::normal).filter(|_| has_normal);
        let solution =
            Variable::SOLUTION[..4].iter().copied().filter(|own| !value.has_parameter(&own.name()));
        let variables: Vec<_> = (0..self.dim).map(Variable::coordinate).chain(normal).collect();
        value.formula(&variables).map_err(|error| {
            match value.formula(&variables.into_iter().chain(solution).collect::<Vec<_>>()) {
                Ok(_) => refusal(value, "the problem must be linear: no formula may use `u`"),
                Err(_) => error,
            }
        })
    }

    fn list(&self, value: Value, wanted: &str) -> Result<Vec<Formula>, Error> {
        match value.one_or_more() {
            items if items.len() == self.dim => {
                items.into_iter().map(|own| self.formula(own, false)).collect()
            }
            _ => Err(value.must_be(wanted)),
        }
    }

    /// Says whether the table has a source.
    fn equation(&mut self, table: Value, problem: &mut Problem) -> Result<bool, Error> {
        let values @ [diffusion, advection, reaction, source, _] =
            table.keys(["diffusion", "advection", "reaction", "source", "mass"])?;
        let data =
            [Datum::Diffusion, Datum::Advection, Datum::Reaction, Datum::Source].into_iter().zip(values);
        self.lines.extend(data.filter_map(|(datum, value)| Some((datum, value?.line()))));
        if let Some(value) = diffusion {
            let square = format!("a number, a formula, or a {0} by {0} matrix of them", self.dim);
            problem.diffusion = match value.items() {
                None => Diffusion::Scalar(self.formula(value, false)?),
                Some(rows) if rows.len() == self.dim => Diffusion::Matrix(
                    rows.into_iter().map(|row| self.list(row, &square)).collect::<Result<_, _>>()?,
                ),
                Some(_) => return Err(value.must_be(square)),
            };
        }
        if let Some(value) = advection.filter(|own| own.number() != Ok(0.0)) {
            problem.advection = self.list(value, &format!("a list of {} components", self.dim))?;
        }
        for (value, datum) in [(reaction, &mut problem.reaction), (source, &mut problem.source)] {
            if let Some(value) = value {
                *datum = self.formula(value, false)?;
            }
        }
        Ok(source.is_some())
    }

    /// The condition of one entry, and where it stands.
    fn condition<'a>(
        &self,
        entry: Value<'a>,
        problem: &Problem,
        exact: Option<&Formula>,
    ) -> Result<(Condition, Option<Value<'a>>), Error> {
        let right_side = |value: Value, derive: &dyn Fn(&Formula) -> Formula| match value.is_word("exact") {
            false => self.formula(value, true),
            true => exact
                .map(derive)
                .ok_or_else(|| value.error("\"exact\" needs a table [exact] with the solution `u`")),
        };
        let robin_of = |alpha: Formula, value: Value| {
            Ok::<_, Error>(Condition::Robin {
                value: right_side(value, &|u| problem.flux(&alpha).of(u))?,
                alpha,
            })
        };
        let [on, dirichlet, neumann, robin, periodic] =
            entry.keys(["on", "dirichlet", "neumann", "robin", "periodic"])?;
        if periodic.map_or(Ok(false), |own| own.flag())? {
            return Err(refusal(entry, "no sides are periodic"));
        }
        let condition = match (dirichlet, neumann, robin) {
            (Some(value), None, None) => Condition::Dirichlet(right_side(value, &Formula::clone)?),
            (None, Some(value), None) => robin_of(0.0.into(), value)?,
            (None, None, Some(table)) => {
                let [alpha, value] = table.required(["alpha", "value"])?;
                robin_of(self.formula(alpha, true)?, value)?
            }
            _ => {
                return Err(
                    entry.error("a [[boundary]] takes exactly one of `dirichlet`, `neumann` and `robin`")
                );
            }
        };
        Ok((condition, on))
    }
}

/// The solid and its name.
fn read_solid(domain: Value) -> Result<(Solid, String), Error> {
    let entries = domain.one_or_more();
    let [name, hole, cuboid, ball, others @ ..] =
        entries[0].keys(["name", "hole", "box", "ball", "polygon", "curve", "z"])?;
    let name = name.map_or(Ok("domain"), |own| own.text())?;
    let is_plain = entries.len() == 1
        && others.iter().all(Option::is_none)
        && !hole.map_or(Ok(false), |own| own.flag())?;
    let (place, solid) = match (cuboid, ball) {
        (Some(value), None) if is_plain => {
            let [min, max] = value.required(["min", "max"])?;
            (value, Solid::cuboid(&min.numbers()?, &max.numbers()?))
        }
        (None, Some(value)) if is_plain => {
            let [center, radius] = value.required(["center", "radius"])?;
            (value, Solid::ball(&center.numbers()?, radius.number()?))
        }
        _ => {
            return Err(refusal(
                entries[entries.len() - 1],
                "the domain is one `box` or one `ball`, with no holes",
            ));
        }
    };
    Ok((solid.map_err(|fault| place.error(format!("`{name}` {fault}")))?, name.to_owned()))
}

/// The names of a piece: `NAME.x1_min` and so on, and for the first three axes also `NAME.x_min`.
fn piece_names(solid: &Solid, name: &str, piece: usize) -> Vec<String> {
    let Some((axis, side)) = solid.face(piece) else { return vec![name.to_owned()] };
    let axes = [format!("x{}", axis + 1), Variable::coordinate(axis).name().into_owned()];
    let sides = axes.map(|axis| format!("{name}.{axis}_{}", if side < 0.0 { "min" } else { "max" }));
    sides.into_iter().chain([name.to_owned()]).collect()
}

impl HighFile {
    /// From a document that has such a [`shape`].
    pub(super) fn of(name: &str, document: &Document) -> Result<Self, Error> {
        let [_, parameters, domain, material, equation, boundary, quantity, exact, method, _, time] =
            document.root().keys(KEYS)?;
        for (value, what) in [
            (material, "there are no materials"),
            (quantity, "there are no quantities; --at gives values"),
            (time, "the problem cannot evolve"),
        ] {
            value.map_or(Ok(()), |value| Err(refusal(value, what)))?;
        }
        let (solid, shape) = read_solid(domain.unwrap_or(document.root()))?;
        for (key, value) in parameters.map_or(Ok(Vec::new()), |own| own.entries())? {
            let names = (1..=MAX_DIM.min(solid.dim())).flat_map(|k| [format!("x{k}"), format!("n{k}")]);
            if names.into_iter().any(|own| own.eq_ignore_ascii_case(key)) {
                return Err(
                    value.error(format!("`{key}` is a variable here, so give the parameter another name"))
                );
            }
        }
        let (mut reader, mut problem) = (Reader { dim: solid.dim(), lines: Vec::new() }, Problem::new(solid));
        let exact = exact.map(|table| table.required(["u"])).transpose()?.map(|[u]| u);
        reader.lines.extend(exact.map(|own| (Datum::Source, own.line())));
        let exact = exact.map(|u| reader.formula(u, false)).transpose()?;
        let has_source = equation.map_or(Ok(false), |table| reader.equation(table, &mut problem))?;
        if let Some(u) = exact.as_ref().filter(|_| !has_source) {
            problem.source = problem.operator().of(u);
        }
        let names: Vec<_> =
            (0..problem.solid.pieces()).map(|piece| piece_names(&problem.solid, &shape, piece)).collect();
        let mut is_set = vec![false; names.len()];
        for entry in boundary.iter().flat_map(Value::one_or_more) {
            let (condition, on) = reader.condition(entry, &problem, exact.as_ref())?;
            for wanted in on.map_or(Ok(vec![shape.as_str()]), |on| on.names())? {
                let pieces: Vec<_> = (0..names.len())
                    .filter(|&piece| names[piece].iter().any(|own| own.eq_ignore_ascii_case(wanted)))
                    .collect();
                if pieces.is_empty() {
                    let known = names.iter().map(|own| own[0].clone()).collect();
                    return Err(on
                        .unwrap_or(entry)
                        .error(rflab_pde::problem::Error::UnknownPiece { name: wanted.into(), known }));
                }
                for piece in pieces {
                    (problem.conditions[piece], is_set[piece]) = (condition.clone(), true);
                    reader.lines.extend(
                        [Datum::Alpha(piece), Datum::BoundaryValue(piece)].map(|own| (own, entry.line())),
                    );
                }
            }
        }
        if let Some(piece) = is_set.iter().position(|own| !own) {
            let cause = rflab_pde::problem::Error::NoCondition(names[piece][0].clone()).to_string();
            return Err(Error { file: name.into(), line: None, cause });
        }
        let options = method.map_or(Ok(Options::default()), method::read)?;
        Ok(Self { problem, exact, options, name: name.into(), lines: reader.lines })
    }

    /// A reason why the solver gave no result, with the line of the formula that has the fault.
    pub fn locate_failure(&self, error: &solver::Error) -> Error {
        let datum = match error {
            solver::Error::NotFiniteAt { datum, .. } => Some(*datum),
            solver::Error::NotEllipticAt { .. } => Some(Datum::Diffusion),
            _ => None,
        };
        let line = self.lines.iter().rfind(|own| Some(own.0) == datum).map(|own| own.1);
        Error { file: self.name.clone(), line, cause: error.to_string() }
    }
}
