//! Who sends to whom.

use fastrand::Rng;
use ttpgen_fabric::Fabric;

/// Who sends to whom. Pairs that share no partition are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pattern {
    /// Each node sends to all the others in turn, starting with the next.
    AllToAll,
    /// All other nodes send to node 0.
    Incast,
    /// Each node sends to the one that is half of all nodes further on.
    Shift,
    /// Each node sends to one other and hears from one, as the seed decides.
    Permutation,
}

impl Pattern {
    /// Every pattern.
    pub const ALL: [Self; 4] = [Self::AllToAll, Self::Incast, Self::Shift, Self::Permutation];

    /// Its name on the command line.
    pub fn word(self) -> &'static str {
        match self {
            Self::AllToAll => "all-to-all",
            Self::Incast => "incast",
            Self::Shift => "shift",
            Self::Permutation => "permutation",
        }
    }

    /// Each sender with a receiver, in the order of that sender's turns.
    pub(super) fn pairs(self, fabric: &Fabric, seed: u64) -> Vec<(usize, usize)> {
        let nodes = fabric.nodes();
        let shifted = |by: usize| (0..nodes).map(move |from| (from, (from + by) % nodes));
        let mut pairs: Vec<_> = match self {
            Self::AllToAll => (1..nodes).flat_map(shifted).collect(),
            Self::Incast => (1..nodes).map(|from| (from, 0)).collect(),
            Self::Shift => shifted(nodes / 2).collect(),
            Self::Permutation => {
                let mut ring: Vec<_> = (0..nodes).collect();
                Rng::with_seed(seed).shuffle(&mut ring);
                shifted(1).map(|(a, b)| (ring[a], ring[b])).collect()
            }
        };
        pairs.retain(|&(from, to)| fabric.may_talk(from as u32, to as u32));
        pairs
    }
}
