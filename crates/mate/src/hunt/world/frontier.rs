//! The nodes that wait for a visit, the cheapest first and otherwise in the order of their arrival.

use std::collections::VecDeque;

use super::graph::Node;
use super::tolls::Cost;

#[derive(Default)]
pub(super) struct Frontier {
    by_cost: Vec<VecDeque<Node>>,
    /// Nothing cheaper waits.
    least: usize,
    reached: Cost,
    count: usize,
}

impl Frontier {
    pub(super) fn push(&mut self, node: Node, cost: Cost) {
        let cost = usize::from(cost);
        if self.by_cost.len() <= cost {
            self.by_cost.resize_with(cost + 1, VecDeque::new);
        }
        self.by_cost[cost].push_back(node);
        self.least = self.least.min(cost);
        self.count += 1;
    }

    pub(super) fn pop(&mut self) -> Option<Node> {
        loop {
            let waiting = self.by_cost.get_mut(self.least)?;
            if let Some(node) = waiting.pop_front() {
                self.reached = self.reached.max(self.least as Cost);
                self.count -= 1;
                return Some(node);
            }
            waiting.shrink_to(64);
            self.least += 1;
        }
    }

    /// The highest cost at which a node has been taken.
    pub(super) fn reached(&self) -> Cost {
        self.reached
    }

    pub(super) fn bytes(&self) -> usize {
        2 * self.count * size_of::<Node>()
    }
}
