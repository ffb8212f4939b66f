//! Who may work when. Calls that wait for different things have their own lanes, so a slow
//! dependency holds up only those that need it, and no user gets more than half of a lane.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::access::Identity;
use crate::locks::locked;
use crate::tools::Need;

/// Calls that run at once, by [`Need`]. This bounds threads, connections and memory.
const LANES: [usize; 3] = [6, 6, 4];

type Shares = HashMap<(String, Need), Weak<Semaphore>>;

pub struct Turns {
    lanes: [Arc<Semaphore>; 3],
    /// Of the users who have a call running or waiting.
    shares: Mutex<Shares>,
}

/// It lasts until it is dropped.
pub type Turn = Vec<OwnedSemaphorePermit>;

impl Turns {
    pub fn new() -> Self {
        Self { lanes: LANES.map(|calls| Arc::new(Semaphore::new(calls))), shares: Mutex::default() }
    }

    /// Without authentication, users cannot be told apart, and all of a lane is theirs.
    pub async fn wait(&self, who: &Identity, need: Need) -> Turn {
        let share = who.user.clone().map(|user| self.share(user, need));
        let mut turn = Vec::new();
        for limit in share.into_iter().chain([Arc::clone(&self.lanes[need as usize])]) {
            turn.extend(limit.acquire_owned().await);
        }
        turn
    }

    fn share(&self, user: String, need: Need) -> Arc<Semaphore> {
        let mut shares = locked(&self.shares);
        shares.retain(|_, share| share.strong_count() > 0);
        let known = shares.entry((user, need)).or_default();
        let share =
            known.upgrade().unwrap_or_else(|| Arc::new(Semaphore::new(LANES[need as usize] / 2)));
        *known = Arc::downgrade(&share);
        share
    }
}
