//! The VLAN tag of IEEE 802.1Q. It follows the two addresses, and moves every later field back.

use crate::header::fields;

/// Where the tag starts.
pub const TAG_OFFSET: usize = 12;
/// Its size.
pub const TAG_BYTES: usize = 4;
/// The value of [`ETHER_TYPE`].
pub const VLAN_ETHER_TYPE: u64 = 0x8100;
/// The bits of [`CONTROL`] that name the VLAN.
pub const ID_MASK: u64 = 0xFFF;
/// The lowest of the three that hold the priority.
pub const PRIORITY_SHIFT: u64 = 13;

fields! {
    /// Says that a tag is here.
    ether_type: 12, 2;
    /// The priority and the VLAN.
    control: 14, 2;
}

/// The tag's [`CONTROL`], if `frame` has a tag.
pub fn control(frame: &[u8]) -> Option<u16> {
    let is_tagged =
        frame.len() >= TAG_OFFSET + TAG_BYTES && ETHER_TYPE.read(frame) == VLAN_ETHER_TYPE;
    is_tagged.then(|| CONTROL.read(frame) as u16)
}

/// Where the fields after the addresses have the offsets of an untagged frame: 0, or 4 bytes in.
pub fn shift(frame: &[u8]) -> usize {
    control(frame).map_or(0, |_| TAG_BYTES)
}

/// Puts a tag into an untagged frame.
pub fn insert(frame: &mut Vec<u8>, control: u16) {
    frame.splice(TAG_OFFSET..TAG_OFFSET, [0; TAG_BYTES]);
    ETHER_TYPE.write(frame, VLAN_ETHER_TYPE);
    CONTROL.write(frame, control.into());
}
