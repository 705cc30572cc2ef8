//! An axis that begins and ends on round numbers.

pub(super) struct Axis {
    /// The first and last ticks, in steps.
    first: f64,
    last: f64,
    step: f64,
}

impl Axis {
    /// It has about `intervals` steps, and covers `values`, which are finite.
    pub(super) fn covering(values: impl Iterator<Item = f64> + Clone, intervals: f64) -> Self {
        let low = values.clone().reduce(f64::min);
        let high = values.clone().reduce(f64::max);
        let mut low = bounded(low.unwrap_or(0.0));
        let mut high = bounded(high.unwrap_or(1.0));
        let size = low.abs().max(high.abs());
        if high - low <= (size * 1e-9).max(1e-300) {
            let margin = if size < 1e-290 { 1.0 } else { size / 10.0 };
            low -= margin;
            high += margin;
        }
        // Counts, such as generations, get no ticks between them.
        let is_counted = values.clone().count() > 0 && { values }.all(|value| value.fract() == 0.0);
        let rough = ((high - low) / intervals).max(f64::from(u8::from(is_counted)));
        let power = 10_f64.powf(rough.log10().floor());
        let step =
            power * [1.0, 2.0, 5.0].into_iter().find(|round| round * power * 1.2 >= rough).unwrap_or(10.0);
        Self { first: (low / step + 1e-6).floor(), last: (high / step - 1e-6).ceil(), step }
    }

    /// From 0 at the first tick to 1 at the last.
    pub(super) fn share(&self, value: f64) -> f32 {
        ((bounded(value) / self.step - self.first) / (self.last - self.first)) as f32
    }

    /// Each tick's share and label.
    pub(super) fn ticks(&self) -> impl Iterator<Item = (f32, String)> {
        let values = (self.first as i64..=self.last as i64).map(|steps| steps as f64 * self.step);
        values.map(|value| (self.share(value), self.label(value)))
    }

    fn label(&self, value: f64) -> String {
        let magnitude = |number: f64| (number.log10() + 1e-9).floor() as i32;
        let step = magnitude(self.step);
        let largest = magnitude(self.first.abs().max(self.last.abs()) * self.step);
        let decimals = |unit: i32| (unit - step).max(0) as usize;
        match largest {
            _ if value == 0.0 => "0".into(),
            -4..=4 => format!("{value:.*}", decimals(0)),
            5 => format!("{:.*}k", decimals(3), value / 1e3),
            6..=8 => format!("{:.*}M", decimals(6), value / 1e6),
            _ => format!("{value:.*e}", decimals(largest)),
        }
    }
}

/// Leaves room to subtract and round.
fn bounded(value: f64) -> f64 {
    value.clamp(-1e307, 1e307)
}
