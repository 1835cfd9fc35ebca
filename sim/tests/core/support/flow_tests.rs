//! The judge must itself be able to fail.

use anyhow::Result;
use ttpgen_sim::harness::Packet;

use super::flow::Flow;

/// Plays a story on four accepted packets, of which the last has two pieces: `a` to `e`
/// deliver a piece, in capitals as the first of a life, and a digit reports that many unknown.
fn judge(story: &str) -> Result<usize> {
    let mut flow = Flow::default();
    for data in ["a", "b", "c", "de"] {
        flow.accept(data.into());
        flow.join();
    }
    for step in story.chars() {
        let mut piece = Packet::default();
        piece.data = vec![step.to_ascii_lowercase() as u8];
        (piece.first_of_life, piece.more) = (step.is_uppercase(), piece.data == b"d");
        match step {
            '.' => flow.end(),
            'i' => flow.idle(),
            's' => flow.reset_sender(),
            'r' => flow.reset_receiver(1),
            '1'..='9' => flow.report(step as usize - '0' as usize)?,
            _ => flow.deliver(&piece, 1, true)?,
        }
    }
    flow.close_books()
}

#[test]
fn the_scoreboard_accepts_what_the_contract_allows() {
    for (story, lost) in [
        ("Abcde", 0),
        ("Ab2", 2),
        ("Abcd3", 1),
        ("A.Bcde", 0),
        ("As", 3),
        ("ArCde", 1),
    ] {
        assert_eq!(judge(story).unwrap(), lost, "{story}");
    }
}

#[test]
fn the_scoreboard_catches_every_breach() {
    let stories = [
        "abcde", "Abbcde", "Acbde", "Abxde", "Abcd", "Ab1", "A.Cde", "ABcde", "Abcd.E", "Ab.Abcde",
        "Ai3", "Ais", "ArDe", "Arbcde",
    ];
    for story in stories {
        assert!(judge(story).is_err(), "{story}");
    }
}
