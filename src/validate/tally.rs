//! The faults found so far, and how much of each limit is used.

use super::fault::{Fault, Site};
use crate::{Span, limits};

#[derive(Default)]
pub(super) struct Tally<'t> {
    pub faults: Vec<(Fault<'t>, Site<'t>)>,
    conditions: usize,
    pub in_values: usize,
}

impl<'t> Tally<'t> {
    pub fn report(&mut self, fault: Fault<'t>, site: Site<'t>) {
        self.faults.push((fault, site));
    }

    pub fn refuse<T>(&mut self, fault: Fault<'t>, site: Site<'t>) -> Option<T> {
        self.report(fault, site);
        None
    }

    pub fn count_conditions(&mut self, count: usize, span: Span) {
        self.conditions += count;
        if self.conditions > limits::CONDITIONS {
            self.report(Fault::TooManyConditions(span), Site::default());
        }
    }

    /// Whether to stop reading: enough is known, or the rest could be millions of conditions.
    pub fn is_done(&self) -> bool {
        self.faults.len() >= limits::DIAGNOSTICS || self.conditions > limits::CONDITIONS
    }
}
