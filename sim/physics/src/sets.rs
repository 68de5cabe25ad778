//! Which indices are connected: a union-find.

pub struct Sets(Vec<u16>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..u16::MAX).take(count).collect())
    }

    /// The lowest index in the set of `index`.
    pub fn root(&mut self, mut index: u16) -> u16 {
        loop {
            let parent = self.0[usize::from(index)];
            if parent == index {
                return index;
            }
            self.0[usize::from(index)] = self.0[usize::from(parent)];
            index = parent;
        }
    }

    pub fn join(&mut self, a: u16, b: u16) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[usize::from(a.max(b))] = a.min(b);
    }
}
