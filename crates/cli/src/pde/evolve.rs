//! `solve`, for a problem with a `[time]`.

use anyhow::{Result, ensure};
use rflab_figures::{Axis, Figure, Panel, Series, verbatim};
use rflab_lab::process::{Status, say};
use rflab_pde::geometry::Point;
use rflab_pde::geometry::points::Grid;
use rflab_pde::solver::{History, Snapshot, evolve};

use super::picture::{Picture, rounded, warning};
use super::report::Report;
use super::solve::{Arguments, gradient_columns};
use super::{Task, points};

/// The nodes of each graph on a line, beside the centres of the patches.
const NODES: usize = 1001;
/// The most rows of the table.
const MAX_ROWS: usize = 5_000_000;
/// The most panels of a plane problem, and the relative error of a time in a label.
const PANELS: usize = 6;
const LABEL_ERROR: f64 = 1e-4;

impl Arguments {
    pub(super) fn evolve(self, mut task: Task, end: f64) -> Result<Status> {
        let domain = task.file.problem.domain.clone();
        let (points, own_times) = points::chosen_in_time(self.at.as_deref(), &domain, end)?;
        ensure!(own_times.is_none() || self.times.is_empty(), "give either --times or a column `t` in --at");
        let listed = if self.times.is_empty() { vec![end] } else { self.times.clone() };
        let rows: Vec<(f64, Point)> = match own_times {
            Some(times) => times.into_iter().zip(points.iter().copied()).collect(),
            None => {
                ensure!(
                    listed.len() * points.len() <= MAX_ROWS,
                    "the table would pass the limit of {MAX_ROWS} rows"
                );
                listed.iter().flat_map(|&time| points.iter().map(move |&x| (time, x))).collect()
            }
        };
        let mut order: Vec<_> = (0..rows.len()).collect();
        order.sort_by(|&a, &b| rows[a].0.total_cmp(&rows[b].0));
        let groups: Vec<_> = order.chunk_by(|&a, &b| rows[a].0 == rows[b].0).collect();
        let times: Vec<_> = groups.iter().map(|group| rows[group[0]].0).collect();

        let mut history = task.run(|problem, options| evolve(problem, end, &times, options))?;
        history.allow_for_jumps(&points);
        let exact = task.file.exact.as_ref().and_then(|exact| exact.to_formula());
        let error = exact.map(|exact| history.compare(&domain, &exact, &points)).transpose()?;

        let (mut values, mut gradients) = (vec![0.0; rows.len()], vec![[0.0; 3]; rows.len()]);
        for (group, snapshot) in groups.into_iter().zip(&history.snapshots) {
            let points: Vec<_> = group.iter().map(|&row| rows[row].1).collect();
            group.iter().zip(snapshot.evaluate(&points)?).for_each(|(&row, u)| values[row] = u);
            if self.gradient {
                group.iter().zip(snapshot.gradient(&points)?).for_each(|(&row, own)| gradients[row] = own);
            }
        }
        if values.iter().any(|u| u.is_nan()) {
            say("u is left empty at the times that were not reached");
        }
        let coordinate =
            |axis: usize| (points::AXES[axis].to_owned(), rows.iter().map(|row| row.1[axis]).collect());
        let mut columns = vec![("t".to_owned(), rows.iter().map(|row| row.0).collect())];
        columns.extend((0..domain.dim()).map(coordinate).chain([("u".to_owned(), values)]));
        columns.extend(gradient_columns(&gradients, if self.gradient { domain.dim() } else { 0 }));
        let (header, cells) = points::columns(&columns);
        self.common.output.write(&header, cells)?;

        self.common.plot.write(|| figure(&task, &history, &self.common.title()))?;
        let reached: Vec<_> = history.snapshots.iter().filter(|own| own.is_reached()).collect();
        let reached = if reached.is_empty() { history.frames.last().into_iter().collect() } else { reached };
        let name =
            |own: &&Snapshot| if reached.len() == 1 { "u".to_owned() } else { format!("u_t={}", own.time) };
        let names: Vec<_> = reached.iter().map(name).collect();
        self.common.vtk.write(&task.file.problem, &names, |points| {
            reached.iter().map(|own| own.evaluate(points)).collect()
        })?;

        let mut report = Report::new(&task, history.accuracy);
        (report.error, report.steps) = (error, Some(history.steps));
        self.finish(report, &history.quantities)
    }
}

/// On a line, a graph for each frame. In the plane, a panel for each of some.
fn figure(task: &Task, history: &History, title: &str) -> Result<Figure> {
    let (domain, frames) = (&task.file.problem.domain, &history.frames);
    let label = |frame: &Snapshot| format!("$t = {}$", rounded(frame.time, LABEL_ERROR));
    let centres = frames.last().map(Snapshot::centres).unwrap_or_default();
    if domain.dim() > 1 {
        // The earliest frames change most.
        let place = |k: usize| k.max(((frames.len() - 1) * k * k).div_ceil((PANELS - 1).pow(2)));
        let shown: Vec<_> = (0..PANELS).filter_map(|k| frames.get(place(k))).collect();
        let functions = |points: &[Point]| shown.iter().map(|own| own.evaluate(points)).collect();
        let picture =
            Picture { task, accuracy: history.accuracy, functions: &functions, centres, signed: false };
        return picture.figure(title, &shown.iter().map(|own| label(own)).collect::<Vec<_>>());
    }
    let mut nodes: Vec<_> = Grid::over(domain, [NODES; 3]).nodes().chain(centres).collect();
    nodes.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let stretches: Vec<_> = nodes.split(|&x| !domain.contains(x)).filter(|own| !own.is_empty()).collect();
    let mut panel = Panel::new("", Axis::linear("$x$"), Axis::linear("$u$"));
    for (number, frame) in frames.iter().enumerate() {
        for (k, stretch) in stretches.iter().enumerate() {
            let points = stretch.iter().map(|x| x[0]).zip(frame.evaluate(stretch)?);
            let label = if k == 0 { label(frame) } else { String::new() };
            panel = panel.series(Series::line(label, points.filter(|own| own.1.is_finite())).colour(number));
        }
    }
    Ok(Figure::new(verbatim(title))
        .warning(warning(history.accuracy, task.file.options.tolerance))
        .panel(panel))
}
