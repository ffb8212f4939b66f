//! A token bucket per user.

use std::collections::HashMap;
use std::time::Instant;

use crate::access::Identity;
use parking_lot::Mutex;

const SWEEP_AT: usize = 10_000;

pub struct RateLimit {
    per_minute: f64,
    /// Calls left, and when that was.
    buckets: Mutex<HashMap<Option<String>, (f64, Instant)>>,
}

impl RateLimit {
    pub fn new(per_minute: u32) -> Self {
        Self { per_minute: per_minute.into(), buckets: Mutex::default() }
    }

    /// The error is how many seconds to wait.
    pub fn admit(&self, who: &Identity) -> Result<(), u64> {
        if self.per_minute == 0.0 {
            return Ok(());
        }
        let mut buckets = self.buckets.lock();
        let now = Instant::now();
        if buckets.len() >= SWEEP_AT {
            // After a minute, a bucket is full again and the same as none.
            buckets.retain(|_, (_, then)| (now - *then).as_secs() < 60);
        }
        let (left, then) = buckets.entry(who.user.clone()).or_insert((self.per_minute, now));
        *left = self.per_minute.min(*left + (now - *then).as_secs_f64() / 60.0 * self.per_minute);
        *then = now;
        if *left < 1.0 {
            return Err(((1.0 - *left) * 60.0 / self.per_minute).ceil() as u64);
        }
        *left -= 1.0;
        Ok(())
    }
}
