//! The best few by score.

/// Ties go by the item, so the order does not depend on the order of the offers.
pub struct Best<T> {
    limit: usize,
    found: Vec<(f32, T)>,
}

impl<T: PartialOrd> Best<T> {
    pub fn new(limit: usize) -> Self {
        Self { limit, found: Vec::new() }
    }

    pub fn is_full(&self) -> bool {
        self.found.len() >= self.limit
    }

    #[inline]
    pub fn offer(&mut self, score: f32, item: impl FnOnce() -> T) {
        if !self.is_full() || self.found.last().is_some_and(|(worst, _)| score >= *worst) {
            let item = item();
            let at = self
                .found
                .partition_point(|other| other.0 > score || (other.0 == score && other.1 < item));
            self.found.insert(at, (score, item));
            self.found.truncate(self.limit);
        }
    }

    pub fn with_scores(self) -> Vec<(f32, T)> {
        self.found
    }

    pub fn items(self) -> Vec<T> {
        self.found.into_iter().map(|(_, item)| item).collect()
    }
}
