//! Vectors in four bits a number, which take an eighth of the time to read and rank nearly alike.

use std::array::from_fn;
use std::hint::black_box;

use rten_simd::ops::{BitOps, Extend, IntOps, NumOps, ToFloat};
use rten_simd::{Isa, SimdOp};

/// The 16 levels span so many standard deviations around the mean, the best for a normal spread.
const SPAN: f32 = 5.4;

/// How each dimension of some vectors is rounded: its mean, and the step between two levels.
pub struct Scale {
    means: Vec<f32>,
    /// By dimension.
    pub steps: Vec<f32>,
}

/// A code comes in blocks of so many words of 16 bits, each word with four dimensions.
const LANES: usize = 32;

/// The bytes that the code of one vector takes.
pub fn code_bytes(dimensions: usize) -> usize {
    dimensions.div_ceil(4 * LANES) * 2 * LANES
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

    /// Two dimensions a byte, the first in the low bits.
    pub fn code(&self, vector: &[f32]) -> impl Iterator<Item = u8> {
        let level = |at: usize| match (vector.get(at), self.means.get(at)) {
            (Some(value), Some(mean)) => (((value - mean) / self.steps[at] + 8.0) as u8).min(15),
            _ => 0,
        };
        (0..code_bytes(self.steps.len())).map(move |at| level(2 * at) | level(2 * at + 1) << 4)
    }
}

/// A query, ready to be compared with the codes of one [`Scale`].
pub struct Probe {
    /// By block, by place in a word, and by word.
    weights: Vec<[[i16; LANES]; 4]>,
}

impl Probe {
    /// `steps` are the scale's.
    pub fn new(query: &[f32], steps: &[f32]) -> Self {
        let exact: Vec<_> = query.iter().zip(steps).map(|(value, step)| value * step).collect();
        let blocks = exact.chunks(4 * LANES);
        // A lane's sum must fit into 16 bits.
        let room = (i16::MAX as usize / (15 * 4 * blocks.len().max(1))) as f32;
        let largest =
            exact.iter().fold(f32::MIN_POSITIVE, |largest, weight| largest.max(weight.abs()));
        let rounded = |block: &[f32], at: usize| {
            block.get(at).map_or(0, |weight| (weight / largest * room).round() as i16)
        };
        let weights =
            blocks.map(|block| from_fn(|place| from_fn(|word| rounded(block, 4 * word + place))));
        Self { weights: weights.collect() }
    }

    /// For each of these rows of `codes`, a number that grows with its vector's dot product.
    pub fn scores(&self, codes: &[u8], rows: &[u32], visit: impl FnMut(u32, f32)) {
        Scan { probe: self, codes, rows, visit }.dispatch();
    }
}

/// Of rows that lie apart, so many are touched beforehand, so that memory fetches them side by side.
const AHEAD: usize = 64;

struct Scan<'a, F> {
    probe: &'a Probe,
    codes: &'a [u8],
    rows: &'a [u32],
    visit: F,
}

impl<F: FnMut(u32, f32)> SimdOp for Scan<'_, F> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(mut self, isa: I) {
        let ops = isa.i16();
        let wide = isa.i32();
        let weights = &self.probe.weights;
        let Ok(blocks) = bytemuck::try_cast_slice::<u8, [i16; LANES]>(self.codes) else { return };
        let fifteen = ops.splat(15);
        let code_of =
            |row: u32| blocks.get(row as usize * weights.len()..(row as usize + 1) * weights.len());
        let has_gaps = 3 * self.rows.len() * weights.len() < blocks.len();
        for (nth, &row) in self.rows.iter().enumerate() {
            if has_gaps && nth % AHEAD == 0 {
                let next = self.rows[nth..].iter().take(AHEAD).filter_map(|row| code_of(*row));
                black_box(next.flatten().fold(0, |all, block| all ^ block[0]));
            }
            let Some(code) = code_of(row) else { continue };
            let mut total = wide.zero();
            for lane in (0..LANES).step_by(ops.len()) {
                let mut sum = ops.zero();
                for (words, weights) in code.iter().zip(weights) {
                    let mut words = ops.load(&words[lane..]);
                    for weights in weights {
                        sum = ops.mul_add(ops.and(words, fifteen), ops.load(&weights[lane..]), sum);
                        words = ops.shift_right::<4>(words);
                    }
                }
                total = wide.add(total, wide.add(ops.extend_low(sum), ops.extend_high(sum)));
            }
            (self.visit)(row, isa.f32().sum(wide.to_float(total)));
        }
    }
}
