//! Connections that wait to be used again. Callers bound how many are in use at once.

use parking_lot::Mutex;
use std::ops::Deref;

pub trait Pooled {
    /// Ends any transaction, and says whether the connection is fit for another user.
    fn reset(&self) -> bool;
}

pub struct Pool<C>(Mutex<Vec<C>>);

impl<C: Pooled> Pool<C> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn idle(&self) -> Option<Lease<'_, C>> {
        let connection = self.0.lock().pop();
        connection.map(|connection| self.adopt(connection))
    }

    pub fn adopt(&self, connection: C) -> Lease<'_, C> {
        Lease { connection: Some(connection), pool: self }
    }
}

/// A connection that goes back to its pool.
pub struct Lease<'a, C: Pooled> {
    connection: Option<C>,
    pool: &'a Pool<C>,
}

impl<C: Pooled> Lease<'_, C> {
    pub fn close(mut self) {
        self.connection = None;
    }
}

#[expect(clippy::expect_used, reason = "it is taken only as the lease ends")]
impl<C: Pooled> Deref for Lease<'_, C> {
    type Target = C;

    fn deref(&self) -> &C {
        self.connection.as_ref().expect("a lease has its connection")
    }
}

impl<C: Pooled> Drop for Lease<'_, C> {
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take_if(|connection| connection.reset()) {
            self.pool.0.lock().push(connection);
        }
    }
}
