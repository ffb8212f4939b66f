//! Vectors in four bits a number, which take an eighth of the time to read and rank nearly alike.

use rten_simd::{Isa, SimdOp};

/// The 16 levels span so many standard deviations around the mean, the best for a normal spread.
const SPAN: f32 = 5.4;

/// How each dimension of some vectors is rounded: its mean, and the step between two levels.
pub struct Scale {
    means: Vec<f32>,
    /// By dimension.
    pub steps: Vec<f32>,
}

/// The bytes that the code of one vector takes.
pub fn code_bytes(dimensions: usize) -> usize {
    dimensions.div_ceil(2)
}

impl Scale {
    /// Fitted to a sample, which must not be empty.
    pub fn of(sample: &[Vec<f32>]) -> Self {
        let average = |term: &dyn Fn(&[f32]) -> f32| {
            sample.iter().map(|vector| term(vector)).sum::<f32>() / sample.len() as f32
        };
        let dimensions = 0..sample.first().map_or(0, Vec::len);
        let means: Vec<_> = dimensions.clone().map(|at| average(&|vector| vector[at])).collect();
        let step =
            |at: usize| average(&|vector| (vector[at] - means[at]).powi(2)).sqrt() * SPAN / 16.0;
        Self { steps: dimensions.map(step).collect(), means }
    }

    /// The first half of the dimensions goes into the low bits, and the second into the high.
    pub fn code(&self, vector: &[f32]) -> impl Iterator<Item = u8> {
        let level = |at: usize| match (vector.get(at), self.means.get(at)) {
            (Some(value), Some(mean)) => (((value - mean) / self.steps[at] + 8.0) as u8).min(15),
            _ => 0,
        };
        let half = code_bytes(self.steps.len());
        (0..half).map(move |at| level(at) | level(half + at) << 4)
    }
}

/// A query, ready to be compared with the codes of one [`Scale`].
pub struct Probe {
    low: Vec<i16>,
    high: Vec<i16>,
}

impl Probe {
    /// `steps` are the scale's.
    pub fn new(query: &[f32], steps: &[f32]) -> Self {
        let weights = || query.iter().zip(steps).map(|(value, step)| value * step);
        let largest = weights().map(f32::abs).fold(f32::MIN_POSITIVE, f32::max);
        let mut low: Vec<_> =
            weights().map(|weight| (weight / largest * 127.0).round() as i16).collect();
        let mut high = low.split_off(code_bytes(low.len()));
        high.resize(low.len(), 0);
        Self { low, high }
    }

    /// For each of these rows of `codes`, a number that grows with its vector's dot product.
    pub fn scores(&self, codes: &[u8], rows: &[u32], visit: impl FnMut(u32, i32)) {
        Scan { probe: self, codes, rows, visit }.dispatch();
    }
}

struct Scan<'a, F> {
    probe: &'a Probe,
    codes: &'a [u8],
    rows: &'a [u32],
    visit: F,
}

impl<F: FnMut(u32, i32)> SimdOp for Scan<'_, F> {
    type Output = ();

    /// The compiler turns the plain loop into the instructions that this was dispatched to.
    #[inline(always)]
    fn eval<I: Isa>(mut self, _: I) {
        let Probe { low, high } = self.probe;
        for &row in self.rows {
            let Some(code) =
                self.codes.get(row as usize * low.len()..(row as usize + 1) * low.len())
            else {
                continue;
            };
            let mut sum = 0;
            for ((byte, low), high) in code.iter().zip(low).zip(high) {
                sum += i32::from(i16::from(byte & 15) * low + i16::from(byte >> 4) * high);
            }
            (self.visit)(row, sum);
        }
    }
}
