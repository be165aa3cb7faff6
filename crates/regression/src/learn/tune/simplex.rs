//! The simplex search of Nelder and Mead, in one or two variables.

/// A place and the value there.
type Vertex = ([f64; 2], f64);

/// Searches from `start` along `steps`, one for each free variable, until the values agree to
/// `tolerance` or `budget` of them are spent. The caller keeps the best place that `f` was given.
pub(super) fn minimise(
    start: Vertex,
    steps: &[[f64; 2]],
    tolerance: f64,
    budget: usize,
    mut f: impl FnMut([f64; 2]) -> f64,
) {
    let spent = std::cell::Cell::new(0);
    let mut visit = |place| {
        spent.set(spent.get() + 1);
        (place, f(place))
    };
    let along =
        |from: [f64; 2], to: [f64; 2], share: f64| [0, 1].map(|a| from[a] + share * (to[a] - from[a]));
    let mut simplex = vec![start];
    simplex.extend(steps.iter().map(|step| visit([start.0[0] + step[0], start.0[1] + step[1]])));
    let last = steps.len();
    while spent.get() < budget {
        simplex.sort_by(|a, b| a.1.total_cmp(&b.1));
        let (best, worst) = (simplex[0], simplex[last]);
        if worst.1 - best.1 <= tolerance && spent.get() > 2 * last {
            return;
        }
        let middle = along(best.0, simplex[last - 1].0, 0.5);
        let reflected = visit(along(middle, worst.0, -1.0));
        if reflected.1 < best.1 {
            let expanded = visit(along(middle, worst.0, -2.0));
            simplex[last] = if expanded.1 < reflected.1 { expanded } else { reflected };
        } else if reflected.1 < simplex[last - 1].1 {
            simplex[last] = reflected;
        } else {
            let contracted = visit(along(middle, worst.0, if reflected.1 < worst.1 { -0.5 } else { 0.5 }));
            if contracted.1 < worst.1.min(reflected.1) {
                simplex[last] = contracted;
            } else {
                simplex[1..].iter_mut().for_each(|vertex| *vertex = visit(along(best.0, vertex.0, 0.5)));
            }
        }
    }
}
