//! Parallelism as an argument.

use rayon::prelude::*;

/// How many threads one job may use. Results have the same bits either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Threads {
    /// The calling thread alone: for a trial, which runs beside others.
    #[default]
    One,
    /// Every thread of the current rayon pool: for one large job.
    All,
}

impl Threads {
    /// `work(0), work(1), …`, in that order.
    pub fn map<T: Send>(self, count: usize, work: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
        if self.is_parallel() {
            (0..count).into_par_iter().map(work).collect()
        } else {
            (0..count).map(work).collect()
        }
    }

    /// Calls `work` on each item, with its index.
    pub fn for_each<T: Send>(self, items: &mut [T], work: impl Fn(usize, &mut T) + Sync + Send) {
        if self.is_parallel() {
            items.par_iter_mut().enumerate().for_each(|(index, item)| work(index, item));
        } else {
            items.iter_mut().enumerate().for_each(|(index, item)| work(index, item));
        }
    }

    /// Does both.
    pub fn join(self, first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
        if self.is_parallel() {
            rayon::join(first, second);
        } else {
            first();
            second();
        }
    }

    fn is_parallel(self) -> bool {
        self == Self::All && rayon::current_num_threads() > 1
    }

    pub(crate) fn faer(self) -> faer::Par {
        if self.is_parallel() { faer::Par::rayon(0) } else { faer::Par::Seq }
    }
}
