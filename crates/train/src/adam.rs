//! AdamW, with PyTorch's constants.

use multiversion::multiversion;
use rayon::prelude::*;

const FIRST_DECAY: f32 = 0.9;
const SECOND_DECAY: f32 = 0.999;
const EPSILON: f32 = 1e-8;
/// The first moments are poor estimates, and a full step on them would wreck a trained network.
const WARM_UP_STEPS: f32 = 50.0;
/// Keeps the moments of an unused weight from fading into slow subnormal floats.
const SMALLEST_MOMENT: f32 = 1e-30;
const NUMBERS_PER_TASK: usize = 1 << 16;

pub(crate) struct Adam {
    pub steps: u64,
    pub first: Vec<f32>,
    pub second: Vec<f32>,
}

#[derive(Clone, Copy)]
struct Factors {
    kept: f32,
    first: f32,
    second: f32,
}

impl Adam {
    pub(crate) fn new(length: usize) -> Self {
        Self { steps: 0, first: vec![0.0; length], second: vec![0.0; length] }
    }

    pub(crate) fn is_warming_up(&self) -> bool {
        (self.steps as f32) < WARM_UP_STEPS
    }

    /// Moves as many parameters as there are gradients.
    pub(crate) fn step(&mut self, parameters: &mut [f32], gradient: &[f32], rate: f32, weight_decay: f32) {
        self.steps += 1;
        let steps = self.steps as f32;
        let rate = rate * (steps / WARM_UP_STEPS).min(1.0);
        let factors = Factors {
            kept: 1.0 - rate * weight_decay,
            first: rate / (1.0 - FIRST_DECAY.powf(steps)),
            second: 1.0 / (1.0 - SECOND_DECAY.powf(steps)),
        };
        let [parameters, first, second] = [parameters, &mut self.first, &mut self.second]
            .map(|numbers| numbers.par_chunks_mut(NUMBERS_PER_TASK));
        (parameters, first, second, gradient.par_chunks(NUMBERS_PER_TASK)).into_par_iter().for_each(
            |(parameters, first, second, gradient)| update(parameters, first, second, gradient, factors),
        );
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vbmi2", "x86_64+avx2"))]
fn update(parameters: &mut [f32], first: &mut [f32], second: &mut [f32], gradient: &[f32], factors: Factors) {
    for (((parameter, first), second), slope) in parameters.iter_mut().zip(first).zip(second).zip(gradient) {
        *first = FIRST_DECAY * *first + (1.0 - FIRST_DECAY) * slope + SMALLEST_MOMENT;
        *second = SECOND_DECAY * *second + (1.0 - SECOND_DECAY) * slope * slope + SMALLEST_MOMENT;
        *parameter = factors.kept * *parameter
            - factors.first * *first / ((factors.second * *second).sqrt() + EPSILON);
    }
}
