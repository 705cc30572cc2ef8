//! Match play: PUCT over a graph of transpositions that is kept between moves.

mod exact;
mod graph;
mod proof;
mod simulation;
#[cfg(test)]
mod tests;
mod thought;

use std::sync::Arc;

use plymill_net::{BackendError, Evaluation, Network, Scratch};

use crate::{EXACT_PAWNS, Line, Tablebase};
use graph::Graph;
use simulation::Step;
pub use thought::{Proven, Thought};

/// Plays as well as it can, without noise: the same calls since [`Self::new_game`] give the same thoughts.
///
/// ```
/// use plymill_pawnwars::{Line, Player};
///
/// let line = Line::new("7k/ppp5/8/PPP5/8/8/8/7K w - -".parse()?);
/// let thought = Player::new(None, 16 << 20).think(&line, |simulations| simulations < 20_000);
/// assert_eq!(line.position().san(thought.best), "b6");
/// # Ok::<(), plymill_pawnwars::FenError>(())
/// ```
pub struct Player {
    network: Option<Arc<Network>>,
    scratch: Scratch,
    evaluation: Evaluation,
    graph: Graph,
    tablebase: Option<Tablebase>,
    /// The game, and then the simulation under way.
    line: Line,
    path: Vec<Step>,
    /// The share of the graph that the last move filled.
    last_growth: f32,
}

impl Player {
    /// Without a network it uses the plain evaluator. A simulation takes up to about 200 bytes of the memory,
    /// which is touched only as it is needed.
    pub fn new(network: Option<Arc<Network>>, memory_bytes: usize) -> Self {
        Self {
            network,
            scratch: Scratch::default(),
            evaluation: Evaluation::default(),
            graph: Graph::new(memory_bytes),
            tablebase: None,
            line: Line::default(),
            path: Vec::new(),
            last_growth: 0.0,
        }
    }

    /// The same, with a part of the memory for a tablebase that [`Self::look_up`] uses.
    pub fn with_exact_endings(network: Option<Arc<Network>>, memory_bytes: usize) -> Self {
        let lent = (memory_bytes / 2).min(4 * Tablebase::ONE_ENDING);
        Self { tablebase: Some(Tablebase::new(lent)), ..Self::new(network, memory_bytes - lent) }
    }

    /// The perfect move, if few enough pawns are left and the ending is solved while `go_on` allows. Otherwise the
    /// search must move, and the next call carries on with the solving. The game must not be over.
    pub fn look_up(&mut self, line: &Line, go_on: impl FnMut() -> bool) -> Option<Thought> {
        let tablebase = self.tablebase.as_mut().filter(|_| line.position().pawn_count() <= EXACT_PAWNS)?;
        exact::thought(tablebase, line, go_on)
    }

    pub fn new_game(&mut self) {
        self.graph.clear(None);
        self.last_growth = 0.0;
    }

    /// Fails if the network has since this was last called. The thoughts since then are worthless.
    pub fn check_network(&mut self) -> Result<(), BackendError> {
        self.scratch.take_failure().inspect_err(|_| self.new_game())
    }

    /// Searches for as long as `go_on` allows, which is asked before each simulation and told how many this
    /// move has had. It stops sooner if the position is solved, has one move, or has filled the memory.
    ///
    /// # Panics
    ///
    /// If the position has no legal move.
    pub fn think(&mut self, line: &Line, go_on: impl FnMut(u64) -> bool) -> Thought {
        self.line.clone_from(line);
        self.make_room();
        self.last_growth = 0.0;
        self.think_further(go_on)
    }

    /// Carries on with the line of the last [`Self::think`], and counts simulations from 0 again.
    pub fn think_further(&mut self, mut go_on: impl FnMut(u64) -> bool) -> Thought {
        let position = *self.line.position();
        if let Some(thought) = Thought::of_promotion(&position) {
            return thought;
        }
        let used = self.graph.share_used();
        let mut simulations = 0;
        let root = loop {
            let root = self.node_of_position();
            self.mark_history(true);
            let has_choice = self.graph.edges_of(root).len() > 1;
            self.graph.prove(root);
            while self.graph[root].proof.is_open()
                && has_choice
                && !self.graph.is_full()
                && !self.scratch.has_failed()
                && go_on(simulations)
            {
                let mut is_over = false;
                simulations += u64::from(self.simulate(root, |made| {
                    is_over = !go_on(simulations + u64::from(made));
                    !is_over
                }));
                if is_over {
                    break;
                }
            }
            let proof = self.graph[root].proof;
            if proof.is_open() || self.graph.proof_holds(root, &mut self.line) {
                break root;
            }
            // A new graph has no edge into the game's earlier positions, so its proofs avoid them.
            self.graph.clear(proof.may_outlast(position.halfmoves).then_some(position.halfmoves));
        };
        let thought = self.graph.thought(root, &position, simulations);
        self.mark_history(false);
        self.last_growth += self.graph.share_used() - used;
        thought
    }

    /// Starts afresh if this move might not fit, unless it has a proof to follow.
    fn make_room(&mut self) {
        let is_proven =
            self.graph.find(self.line.position()).is_ok_and(|root| !self.graph[root].proof.is_open());
        if !is_proven && self.graph.share_used() + (2.0 * self.last_growth).max(0.25) > 1.0 {
            self.graph.clear(None);
        }
    }

    fn mark_history(&mut self, is_on_path: bool) {
        for earlier in self.line.repeatable() {
            if let Ok(node) = self.graph.find(&earlier) {
                self.graph[node].is_on_path = is_on_path;
            }
        }
    }
}
