use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, Simd, SimdOp};

/// The dot product, with the widest SIMD instructions that this processor has.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    Dot(a, b).dispatch()
}

struct Dot<'a>(&'a [f32], &'a [f32]);

impl SimdOp for Dot<'_> {
    type Output = f32;

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> f32 {
        let ops = isa.f32();
        let lanes = ops.len();
        // Several sums, so that each multiply-add need not wait for the one before.
        let mut sums = [ops.zero(); 4];
        let a = self.0.chunks_exact(4 * lanes);
        let b = self.1.chunks_exact(4 * lanes);
        let rest: f32 = a.remainder().iter().zip(b.remainder()).map(|(a, b)| a * b).sum();
        for (a, b) in a.zip(b) {
            for (at, sum) in sums.iter_mut().enumerate() {
                *sum = ops.mul_add(ops.load(&a[at * lanes..]), ops.load(&b[at * lanes..]), *sum);
            }
        }
        let total = ops.add(ops.add(sums[0], sums[1]), ops.add(sums[2], sums[3]));
        rest + total.to_array().into_iter().sum::<f32>()
    }
}
