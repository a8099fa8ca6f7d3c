//! Groups that are joined, pair by pair.

/// Which of some numbered groups have been joined.
#[derive(Clone)]
pub(super) struct Partition {
    parents: Vec<usize>,
    count: usize,
}

impl Partition {
    pub fn of(groups: usize) -> Self {
        Self { parents: (0..groups).collect(), count: groups }
    }

    /// How many are left.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The lowest of the groups that `group` has been joined with.
    pub fn root(&mut self, mut group: usize) -> usize {
        while self.parents[group] != group {
            self.parents[group] = self.parents[self.parents[group]];
            group = self.parents[group];
        }
        group
    }

    /// Whether the two were apart until now.
    pub fn join(&mut self, one: usize, other: usize) -> bool {
        let (one, other) = (self.root(one), self.root(other));
        self.parents[one.max(other)] = one.min(other);
        self.count -= usize::from(one != other);
        one != other
    }
}
