//! A chain of resistors whose nodes leak to the ground: a tridiagonal system, solved without cancellation.
//!
//! The usual elimination subtracts conductances, which are huge between close points. This one only adds.

pub(crate) struct Chain {
    /// Between each node and the next.
    resistances: Vec<f64>,
    /// The fraction of the current at each node that passes on to the next.
    passed: Vec<f64>,
    /// From the last node to the ground, through the whole chain.
    pub conductance: f64,
}

impl Chain {
    /// There is one leak more than there are resistances.
    pub fn new(resistances: Vec<f64>, mut leaks: Vec<f64>) -> Self {
        assert_eq!(leaks.len(), resistances.len() + 1);
        let mut conductance = leaks[0];
        for (i, resistance) in resistances.iter().enumerate() {
            leaks[i] = 1.0 / (1.0 + conductance * resistance);
            conductance = leaks[i + 1] + leaks[i] * conductance;
        }
        leaks.pop();
        Self { resistances, passed: leaks, conductance }
    }

    /// Replaces N sets of currents into the nodes by the potentials that they cause.
    pub fn solve<const N: usize>(&self, nodes: &mut [[f64; N]]) {
        let (last, rest) = nodes.split_last_mut().expect("a chain has a node");
        let mut carried = [0.0; N];
        for (node, passed) in rest.iter_mut().zip(&self.passed) {
            *node = std::array::from_fn(|set| node[set] + carried[set]);
            carried = node.map(|current| passed * current);
        }
        *last = std::array::from_fn(|set| (last[set] + carried[set]) / self.conductance);
        let mut next = *last;
        for ((node, passed), resistance) in rest.iter_mut().zip(&self.passed).zip(&self.resistances).rev() {
            next = std::array::from_fn(|set| passed * (next[set] + resistance * node[set]));
            *node = next;
        }
    }
}
