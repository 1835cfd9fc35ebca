//! Where the block RAMs go, in a design that takes most of them.
//!
//! nextpnr's `static` placer then scatters each memory over the whole part, and the router may never
//! end. So each quarter of the hierarchy gets a row, in which the memories lie side by side, bit for bit.

use std::collections::HashMap;

use serde_json::{Map, Value};

/// The rows of an 85F, and the first column of each group of four in them.
const ROWS: [usize; 4] = [22, 46, 70, 82];
const GROUPS: [usize; 13] = [4, 13, 22, 31, 40, 49, 58, 69, 78, 87, 96, 105, 114];
const ROW_SITES: usize = 4 * GROUPS.len();
/// The placer spreads cells to this density, and copes below it.
const DENSE_PERCENT: usize = 70;
/// A memory of more blocks than this holds data, and a smaller one belongs with the control logic.
const NARROW_BLOCKS: usize = 2;

struct Block<'a> {
    memory: &'a str,
    /// Its number in that memory, from the lowest bits up.
    slice: usize,
    cell: &'a mut Value,
}

impl<'a> Block<'a> {
    /// Yosys calls a block RAM `MEMORY.PORT.SLICE`.
    fn of(name: &'a str, cell: &'a mut Value) -> Option<Self> {
        let mut parts = name.rsplitn(3, '.');
        let (slice, memory) = (parts.next()?.parse().ok()?, parts.nth(1)?);
        (cell["type"] == "DP16KD").then_some(Self {
            memory,
            slice,
            cell,
        })
    }
}

/// Gives each block RAM among a module's cells its site, unless the placer can cope or they do not fit.
pub fn assign_sites(cells: &mut Map<String, Value>) {
    let mut blocks =
        Vec::from_iter((cells.iter_mut()).filter_map(|(name, cell)| Block::of(name, cell)));
    let (sites, each) = (ROWS.len() * ROW_SITES, blocks.len() / ROWS.len());
    if 100 * blocks.len() <= DENSE_PERCENT * sites || blocks.len() > sites {
        return;
    }
    blocks.sort_by_key(|block| (block.memory, block.slice));
    let mut sizes = HashMap::new();
    (blocks.iter()).for_each(|block| *sizes.entry(block.memory).or_insert(0) += 1);
    let across = |block: &Block| match sizes[block.memory] {
        ..=NARROW_BLOCKS => 0.5,
        size => (block.slice as f64 + 0.5) / size as f64,
    };

    let mut rest = &mut blocks[..];
    for (index, y) in ROWS.into_iter().enumerate() {
        // What does not divide goes to the last rows.
        let later_sites = (ROWS.len() - 1 - index) * ROW_SITES;
        let (row, later) = rest.split_at_mut(each.max(rest.len().saturating_sub(later_sites)));
        row.sort_by(|a, b| across(a).total_cmp(&across(b)));
        for (site, block) in ((ROW_SITES - row.len()) / 2..).zip(row) {
            let (x, bel) = (GROUPS[site / 4] + 2 * (site % 4), site % 4);
            block.cell["attributes"]["BEL"] = format!("X{x}/Y{y}/EBR{bel}").into();
        }
        rest = later;
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use serde_json::json;

    use super::*;

    /// Four ports with a wide memory each, and `extra` narrow ones. Returns the sites by cell.
    fn sites(wide: usize, extra: usize) -> HashMap<String, Option<String>> {
        let slices = |port| (0..wide).map(move |slice| format!("port{port}.words.0.{slice}"));
        let narrow = (0..extra).map(|index| format!("table{index}.words.0.0"));
        let cell = |name| (name, json!({"type": "DP16KD", "attributes": {"a": 1}}));
        let mut cells = Map::from_iter((0..4).flat_map(slices).chain(narrow).map(cell));
        assign_sites(&mut cells);
        let site = |cell: Value| cell["attributes"]["BEL"].as_str().map(str::to_owned);
        (cells.into_iter().map(|(name, cell)| (name, site(cell)))).collect()
    }

    #[test]
    fn equal_slices_share_a_column_and_each_port_has_a_row() {
        let sites = sites(40, 0);
        let site = |name: &str| sites[name].as_deref().unwrap();
        assert_eq!(site("port0.words.0.0"), "X17/Y22/EBR2");
        assert_eq!(site("port3.words.0.0"), "X17/Y82/EBR2");
        assert_eq!(site("port1.words.0.39"), "X107/Y46/EBR1");
    }

    #[test]
    fn every_block_has_a_site_of_its_own_up_to_a_full_part() {
        for (wide, extra) in [(37, 1), (42, 2), (51, 3), (52, 0)] {
            let taken: HashSet<_> = sites(wide, extra).into_values().flatten().collect();
            assert_eq!(taken.len(), 4 * wide + extra);
        }
    }

    #[test]
    fn too_few_and_too_many_are_left_to_the_placer() {
        for (wide, extra) in [(36, 0), (52, 1)] {
            assert!(sites(wide, extra).values().all(Option::is_none));
        }
    }
}
