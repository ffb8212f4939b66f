//! Who may work when. Calls that wait for different things have their own lanes, so a slow
//! dependency holds up only those that need it, and no user gets more than half of a lane.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::access::Identity;
use crate::tools::Need;

/// Calls that run at once. This bounds threads, connections and memory.
fn width(lane: Need) -> usize {
    match lane {
        Need::Nothing | Need::Model(_) => 6,
        Need::Sql => 4,
    }
}

/// A lane, or one user's share of it.
type Limit = (Need, Option<String>);

#[derive(Default)]
pub struct Turns {
    /// Those in which a call runs or waits.
    limits: Mutex<HashMap<Limit, Weak<Semaphore>>>,
}

/// It lasts until it is dropped.
pub type Turn = Vec<OwnedSemaphorePermit>;

impl Turns {
    /// Without authentication, users cannot be told apart, and all of a lane is theirs.
    pub async fn wait(&self, who: &Identity, need: Need) -> Turn {
        let mut turn = Vec::new();
        if who.user.is_some() {
            let share = self.limit((need, who.user.clone()), width(need) / 2);
            turn.extend(share.acquire_owned().await);
        }
        turn.extend(self.limit((need, None), width(need)).acquire_owned().await);
        turn
    }

    fn limit(&self, limit: Limit, calls: usize) -> Arc<Semaphore> {
        let mut limits = self.limits.lock();
        limits.retain(|_, limit| limit.strong_count() > 0);
        let known = limits.entry(limit).or_default();
        let limit = known.upgrade().unwrap_or_else(|| Arc::new(Semaphore::new(calls)));
        *known = Arc::downgrade(&limit);
        limit
    }
}
