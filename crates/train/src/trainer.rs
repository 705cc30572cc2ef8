//! A network that is being trained, with its optimiser.

use aligned_vec::AVec;
use fastrand::Rng;
use plymill_net::{Architecture, Weights};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::adam::Adam;
use crate::checkpoint::Checkpoint;
use crate::model::{self, Layout, Model};
use crate::{Device, Learning, Losses, TrainError, Window};

pub struct Trainer {
    architecture: Architecture,
    model: Box<dyn Model>,
    layout: Layout,
    parameters: AVec<f32>,
    gradient: AVec<f32>,
    adam: Adam,
    threads: ThreadPool,
}

impl Trainer {
    pub fn new(weights: &Weights, device: Device, threads: usize) -> Result<Self, TrainError> {
        let model = model::for_weights(weights, device)?;
        let layout = model.layout();
        let threads =
            ThreadPoolBuilder::new().num_threads(threads).thread_name(|number| format!("learn-{number}"));
        Ok(Self {
            architecture: weights.architecture(),
            parameters: AVec::from_slice(0, &layout.arrange(weights.numbers())),
            gradient: AVec::from_iter(0, (0..layout.trained).map(|_| 0.0)),
            adam: Adam::new(layout.length),
            threads: threads.build().map_err(|error| TrainError::Unavailable(error.to_string()))?,
            model,
            layout,
        })
    }

    /// Also gives the caller's note.
    pub fn resume(checkpoint: &[u8], device: Device, threads: usize) -> Result<(Self, String), TrainError> {
        let Checkpoint { weights, steps, moments, note } = Checkpoint::from_bytes(checkpoint)?;
        let mut trainer = Self::new(&weights, device, threads)?;
        let [first, second] = moments.map(|moments| trainer.layout.arrange(moments.into_iter()));
        trainer.adam = Adam { steps, first, second };
        Ok((trainer, note))
    }

    /// All that [`Self::resume`] needs, with a note of the caller's.
    pub fn checkpoint(&self, note: String) -> Result<Vec<u8>, TrainError> {
        let moments =
            [&self.adam.first, &self.adam.second].map(|moments| self.layout.gather(moments).collect());
        Checkpoint { weights: self.weights()?, steps: self.adam.steps, moments, note }.to_bytes()
    }

    pub fn weights(&self) -> Result<Weights, TrainError> {
        Ok(Weights::from_numbers(self.architecture, self.layout.gather(&self.parameters))?)
    }

    /// Whether its steps are still smaller than the rate asks.
    pub fn is_warming_up(&self) -> bool {
        self.adam.is_warming_up()
    }

    /// Takes as many steps as use so many new positions `reuse` times. The window must not be empty.
    pub fn learn<L: Sync>(
        &mut self,
        window: &Window<L>,
        new_positions: usize,
        learning: &Learning,
        rate: f32,
        seed: u64,
    ) -> Result<Losses, TrainError> {
        let steps = (new_positions as f32 * learning.reuse / learning.batch as f32).round().max(1.0);
        let Self { model, parameters, gradient, adam, .. } = self;
        let mut rng = Rng::with_seed(Rng::with_seed(seed).u64(..) ^ adam.steps);
        self.threads.install(|| {
            let mut mean = Losses::default();
            let mut batch = Vec::new();
            for _ in 0..steps as u64 {
                let samples = window.draw(learning.batch as usize, &mut rng).into_iter();
                batch.clear();
                batch.extend(samples.map(|sample| sample.example(learning.mirror && rng.bool())));
                let Losses { policy, value } =
                    model.gradient(parameters, &batch, learning.value_weight, gradient);
                if !(policy + value).is_finite() {
                    return Err(TrainError::NotFinite);
                }
                adam.step(parameters, gradient, rate, learning.weight_decay);
                mean = Losses { policy: mean.policy + policy / steps, value: mean.value + value / steps };
            }
            parameters.iter().all(|number| number.is_finite()).then_some(mean).ok_or(TrainError::NotFinite)
        })
    }
}
