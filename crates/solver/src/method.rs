//! Chooses between the adaptive loop and a single solve.

use rflab_core::random::Stream;

use crate::assemble::{Patch, Setup};
use crate::factor::{Leaf, Node};
use crate::options::{Options, Plain};
use crate::outcome::{Error, Limit, Shortfall};
use crate::refine::{Outcome, Outlook, Refiner, Study, Usage};
use crate::region::Region;
use crate::space::{Resolution, Space, degree_of};

/// Carries out a study by the method that the options ask for.
pub fn run<S: Study>(setup: Setup, options: &Options, study: &mut S) -> Result<Outcome<S::Found>, Error> {
    let Setup { equation, survey, .. } = setup;
    let jumps = |x| Shortfall::DiffusionJumps { x: equation.global(x), dim: equation.dim() };
    if let Some(plain) = options.plain {
        let tree = plain_tree(setup, plain)?;
        return match survey.jump {
            Some(x) => untrusted(setup, tree, study, jumps(x)),
            None => once(setup, tree, study, Shortfall::Plain),
        };
    }
    let usage = Usage::default();
    let refiner = Refiner { setup, target: study.target(), usage: &usage };
    match (refiner.start(), survey.jump_off_planes) {
        (Ok(tree), None) => refiner.adapt(tree, study),
        (Ok(tree), Some(x)) => untrusted(setup, tree, study, jumps(x)),
        (Err(Error::TooLarge), _) => untrusted(
            setup,
            refiner.rough_start()?,
            study,
            Shortfall::SizeLimit { limit: Limit::Features, place: None },
        ),
        (Err(error), _) => Err(error),
    }
}

/// One patch on the whole domain, with the features that the user asked for.
fn plain_tree(setup: Setup, plain: Plain) -> Result<Node, Error> {
    let dim = setup.equation.dim();
    let resolution = Resolution {
        degree: degree_of(dim, plain.count * plain.activation.columns()),
        frequency: 0.0,
        digits: 0,
    };
    let space = |region: &Region, stream: &mut Stream| Space::plain(dim, region, plain, stream);
    let patch = Patch::with_space(setup, 0, setup.survey.whole(setup.equation), resolution, space)?;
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
