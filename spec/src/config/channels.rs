//! Sets of virtual channels, written as `all`, `none` or a list such as `0, 2, 4-7`.

use super::error::Fault;
use crate::link::MAX_VCS;

pub(super) const LIMIT: &str = "all, none, or a list of 0 to 31 such as \"0, 2, 4-7\"";

/// Gives a bit for each channel. The list may be in brackets, as a TOML array is.
pub(super) fn parse(text: &str) -> Result<u32, Fault> {
    let inside = text
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'));
    match inside.unwrap_or(text).to_ascii_lowercase().as_str() {
        "all" => Ok(u32::MAX),
        "none" => Ok(0),
        list => (list.split(',').filter(|item| !item.trim().is_empty()))
            .try_fold(0, |set, item| Ok(set | span(item)?)),
    }
}

fn span(item: &str) -> Result<u32, Fault> {
    let (first, last) = item.split_once('-').unwrap_or((item, item));
    match (first.trim().parse::<usize>(), last.trim().parse::<usize>()) {
        (Ok(_), Ok(MAX_VCS..)) => Err(Fault::new(
            "names a channel that cannot exist",
            "list the channels' numbers, not a mask",
        )),
        (Ok(first), Ok(last)) if first <= last => Ok((first..=last).map(|vc| 1 << vc).sum()),
        _ => Err(Fault::new(
            "is not a list of channels",
            "write numbers and rising ranges, with commas between them",
        )),
    }
}

pub(super) fn format(set: u32) -> String {
    let members: Vec<_> = (0..MAX_VCS).filter(|vc| set >> vc & 1 == 1).collect();
    let runs = members.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    match set {
        u32::MAX => "all".to_owned(),
        0 => "none".to_owned(),
        _ => runs.collect::<Vec<_>>().join(", "),
    }
}
