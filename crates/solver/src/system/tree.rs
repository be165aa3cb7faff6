//! The tree of patches. Only the nodes above a patch that changed are factored again.

use super::Patch;
use super::front::Front;
use super::sides::Side;
use crate::setting::Setting;
use rflab_problem::Error;

pub struct Node {
    pub(super) kind: Kind,
    front: Option<Front>,
}

pub(super) enum Kind {
    Patch(Box<Patch>),
    Split { axis: usize, level: f64, halves: Box<[Node; 2]>, sides: Vec<Side> },
}

impl Node {
    pub fn leaf(patch: Patch) -> Self {
        Self { kind: Kind::Patch(Box::new(patch)), front: None }
    }

    /// The parts below and above a plane.
    pub fn split(axis: usize, level: f64, halves: [Self; 2]) -> Self {
        Self { kind: Kind::Split { axis, level, halves: Box::new(halves), sides: Vec::new() }, front: None }
    }

    pub fn patch(&self) -> Option<&Patch> {
        if let Kind::Patch(patch) = &self.kind { Some(patch) } else { None }
    }

    /// Every node, each before its halves. This is the order of all lists of patches.
    pub(super) fn nodes(&self) -> Vec<&Self> {
        let (mut nodes, mut pending) = (Vec::new(), vec![self]);
        while let Some(node) = pending.pop() {
            nodes.push(node);
            if let Kind::Split { halves, .. } = &node.kind {
                pending.extend(halves.iter().rev());
            }
        }
        nodes
    }

    pub fn patches(&self) -> Vec<&Patch> {
        self.nodes().into_iter().filter_map(Self::patch).collect()
    }

    /// The nodes that are patches, so that they can be replaced.
    pub fn leaves(&mut self) -> Vec<&mut Self> {
        match self {
            Self { kind: Kind::Split { halves, .. }, .. } => {
                halves.iter_mut().flat_map(Self::leaves).collect()
            }
            leaf => vec![leaf],
        }
    }

    pub(super) fn front(&self) -> &Front {
        self.front.as_ref().expect("the tree is factored before it is used")
    }

    /// Brings the factors up to date, and gives the operations that this took.
    pub fn factor(&mut self, setting: &Setting) -> Result<f64, Error> {
        Ok(self.factor_within(setting, &[])?.unwrap_or(0.0))
    }

    /// `outer` has the sides of the nodes above, the nearest first. Gives `None` if nothing changed.
    fn factor_within(&mut self, setting: &Setting, outer: &[Side]) -> Result<Option<f64>, Error> {
        let ids: Vec<_> = self.patches().iter().map(|patch| patch.id).collect();
        let shared: Vec<_> =
            outer.iter().filter(|side| side.patches.iter().any(|id| ids.contains(id))).copied().collect();
        let threads = setting.options.threads;
        let (front, below) = match &mut self.kind {
            Kind::Patch(_) if self.front.as_ref().is_some_and(|front| front.shared == shared) => {
                return Ok(None);
            }
            Kind::Patch(patch) => (Front::of_patch(setting, patch, shared, threads)?, 0.0),
            Kind::Split { axis, level, halves, sides } => {
                *sides = Side::all_on(setting, *axis, *level, halves.each_ref().map(Self::patches));
                let inner = [&sides[..], &shared].concat();
                let mut outcomes = halves.each_mut().map(|half| (half, Ok(None)));
                threads.for_each(&mut outcomes, |_, (half, outcome)| {
                    *outcome = half.factor_within(setting, &inner)
                });
                let [first, second] = outcomes.map(|(_, outcome)| outcome);
                let below = match (first?, second?) {
                    (None, None) => return Ok(None),
                    (first, second) => first.unwrap_or(0.0) + second.unwrap_or(0.0),
                };
                self.front = None;
                (Front::of_halves(setting, halves.each_ref().map(Self::front), sides, shared, threads), below)
            }
        };
        Ok(Some(below + self.front.insert(front).work))
    }
}
