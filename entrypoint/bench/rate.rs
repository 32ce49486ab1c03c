//! Shares, each with its 95% Wilson interval.

use serde::Serialize;

const Z: f64 = 1.959_964;

#[derive(Clone, Copy, Serialize)]
pub struct Rate {
    pub count: usize,
    pub of: usize,
    pub rate: f64,
    pub low: f64,
    pub high: f64,
}

impl Rate {
    /// `outcomes` holds one for each thing and trial. Trials of one thing are not independent, so
    /// the interval is that of a sample with as many members as there are things.
    pub fn new(outcomes: impl IntoIterator<Item = bool>, trials: u32) -> Option<Self> {
        let tally = |(count, of), hit| (count + usize::from(hit), of + 1_usize);
        let (count, of) = outcomes.into_iter().fold((0, 0), tally);
        if of == 0 {
            return None;
        }
        let (rate, n) = (count as f64 / of as f64, of as f64 / f64::from(trials));
        let centre = rate + Z * Z / (2.0 * n);
        let spread = Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt();
        let bound = |value: f64| rounded((value / (1.0 + Z * Z / n)).clamp(0.0, 1.0));
        let (low, high) = (bound(centre - spread), bound(centre + spread));
        Some(Self { count, of, rate: rounded(rate), low, high })
    }
}

pub fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}
