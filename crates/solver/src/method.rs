//! Chooses between the adaptive loop and a single solve.

use rflab_core::progress::time_is_up;
use rflab_core::random::Stream;
use rflab_problem::geometry::Bounds;

use crate::assemble::{Patch, Setup};
use crate::factor::{Leaf, Node};
use crate::options::{Options, Plain};
use crate::outcome::{Error, Limit, Shortfall};
use crate::refine::{Outcome, Outlook, Refiner, Study, Usage};
use crate::region::Region;
use crate::space::{Resolution, Space, degree_of};

/// The first degree of plane subdomains, for each digit. From a lower one they are split where raising it would do.
const DEGREES_PER_DIGIT: usize = 2;

/// Carries out a study by the method that the options ask for.
pub fn run<S: Study>(setup: Setup, options: &Options, study: &mut S) -> Result<Outcome<S::Found>, Error> {
    let Setup { equation, survey, .. } = setup;
    let jumps = |x| Shortfall::DiffusionJumps { x: equation.global(x), dim: equation.dim() };
    if let Some(plain) = options.plain {
        let tree = joined(setup, &|setup| plain_tree(setup, plain))?;
        return match survey.jump {
            Some(x) => untrusted(setup, tree, study, jumps(x)),
            None => once(setup, tree, study, Shortfall::Plain),
        };
    }
    let usage = Usage::default();
    let mut target = study.target();
    if equation.dim() == 2 && equation.subdomains.len() > 1 {
        target.first_degree = target.first_degree.max(DEGREES_PER_DIGIT * target.digits());
    }
    let refiner = Refiner { setup, target, usage: &usage };
    let start = joined(setup, &|setup| Refiner { setup, ..refiner }.start());
    let outcome = start.and_then(|tree| usage.recount(&tree).map(|()| tree)).and_then(|tree| {
        match survey.jump_off_planes {
            None => refiner.adapt(tree, study),
            Some(x) => untrusted(setup, tree, study, jumps(x)),
        }
    });
    match outcome {
        Err(Error::TooLarge) => untrusted(
            setup,
            joined(setup, &|setup| Refiner { setup, ..refiner }.rough_start())?,
            study,
            if time_is_up() {
                Shortfall::TimeLimit
            } else {
                Shortfall::SizeLimit { limit: Limit::Features, place: None }
            },
        ),
        other => other,
    }
}

/// The patches of all subdomains, joined in a nested dissection by their places. A long, thin subdomain that was kept
/// whole would put all its interfaces into one front.
fn joined(setup: Setup, tree: &(dyn Fn(Setup) -> Result<Node, Error> + Sync)) -> Result<Node, Error> {
    let mut trees = setup.parts().map(tree).collect::<Result<Vec<_>, _>>()?;
    if trees.len() == 1 {
        return Ok(trees.remove(0));
    }
    Ok(dissect(trees.into_iter().flat_map(Node::into_leaves).collect()))
}

fn dissect(mut leaves: Vec<Leaf>) -> Node {
    if leaves.len() == 1 {
        return leaves.remove(0).into();
    }
    let center = |leaf: &Leaf| leaf.patch.region.bounds.center();
    let spread = Bounds::around(leaves.iter().map(center)).half_widths();
    let axis = (0..3).max_by(|&a, &b| spread[a].total_cmp(&spread[b])).unwrap_or(0);
    leaves.sort_by(|a, b| center(a)[axis].total_cmp(&center(b)[axis]));
    let upper = leaves.split_off(leaves.len() / 2);
    Node::split(None, [dissect(leaves), dissect(upper)])
}

/// One patch on the whole domain or subdomain, with the features that the user asked for.
fn plain_tree(setup: Setup, plain: Plain) -> Result<Node, Error> {
    let dim = setup.equation.dim();
    let resolution = Resolution {
        degree: degree_of(dim, plain.count * plain.activation.columns()),
        frequency: 0.0,
        digits: 0,
    };
    let space = |region: &Region, stream: &mut Stream| Space::plain(dim, region, plain, stream);
    let patch =
        Patch::with_space(setup, setup.root_id(), setup.survey.whole(setup.equation), resolution, space)?;
    Ok(Leaf::new(patch, setup.threads).into())
}

/// One solve, which falls short for this reason if it does.
fn once<S: Study>(
    setup: Setup,
    mut tree: Node,
    study: &mut S,
    reason: Shortfall,
) -> Result<Outcome<S::Found>, Error> {
    tree.factor(setup)?;
    study.prepare(&mut tree)?;
    Ok(Outcome::new(setup, &tree, study.solve(&tree)?).judged(study.target(), reason))
}

/// Where no estimate could be trusted, one solve gives a result to go with the reason.
fn untrusted<S: Study>(
    setup: Setup,
    tree: Node,
    study: &mut S,
    reason: Shortfall,
) -> Result<Outcome<S::Found>, Error> {
    let mut outcome = once(setup, tree, study, reason)?;
    (outcome.level.estimate, outcome.level.outlook, outcome.shortfall) =
        (f64::INFINITY, Outlook::Open, Some(reason));
    Ok(outcome)
}
