//! Numbers the keys that a scanner keeps.

use foldhash::HashMap;

const BUCKETS: usize = 256;

#[derive(Clone, Debug)]
pub struct Names {
    list: Vec<Box<str>>,
    positions: HashMap<Box<[u8]>, usize>,
    /// Settles most keys without hashing them.
    buckets: Box<[Bucket; BUCKETS]>,
}

#[derive(Clone, Copy, Debug)]
enum Bucket {
    Empty,
    One(usize),
    Several,
}

impl Default for Names {
    fn default() -> Self {
        let buckets = Box::new([Bucket::Empty; BUCKETS]);
        Self { list: Vec::new(), positions: HashMap::default(), buckets }
    }
}

impl Names {
    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn get(&self, position: usize) -> &str {
        &self.list[position]
    }

    /// Gives the position of the name, which may be there already.
    pub fn add(&mut self, name: &str) -> usize {
        if let Some(position) = self.find(name.as_bytes()) {
            return position;
        }
        let position = self.list.len();
        self.list.push(name.into());
        self.positions.insert(name.as_bytes().into(), position);
        let bucket = &mut self.buckets[bucket(name.as_bytes())];
        *bucket = match bucket {
            Bucket::Empty => Bucket::One(position),
            _ => Bucket::Several,
        };
        position
    }

    #[inline(always)]
    pub fn find(&self, key: &[u8]) -> Option<usize> {
        match self.buckets[bucket(key)] {
            Bucket::Empty => None,
            Bucket::One(position) => (self.list[position].as_bytes() == key).then_some(position),
            Bucket::Several => self.look_up(key),
        }
    }

    #[inline(never)]
    fn look_up(&self, key: &[u8]) -> Option<usize> {
        self.positions.get(key).copied()
    }
}

#[inline(always)]
fn bucket(name: &[u8]) -> usize {
    let first = usize::from(name.first().copied().unwrap_or(0));
    let last = usize::from(name.last().copied().unwrap_or(0));
    (7 * name.len() + 29 * first + last) % BUCKETS
}
