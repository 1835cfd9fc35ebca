//! Packets of every size, on a perfect wire.

use crate::support::*;

at_both_widths!(
    one_packet,
    every_length_back_to_back,
    every_length_both_ways_with_stalls,
    long_packets_are_cut_into_marked_pieces,
    a_packet_may_be_longer_than_every_buffer,
    pieces_of_several_senders_keep_their_marks,
);
crate::wide::when_wide!(
    every_length_back_to_back,
    every_length_both_ways_with_stalls,
    long_packets_are_cut_into_marked_pieces
);

fn one_packet(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    rig.send(0, 1, 0, 64);
    rig.finish_unbroken()?;
    assert_eq!(rig.board.delivered(0, 1, 0), 1);
    assert_eq!(
        [0, 1].map(|core| rig.board.count(core, EventKind::Up)),
        [1, 1]
    );
    Ok(())
}

fn every_length_back_to_back(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    (1..=1024).for_each(|length| rig.send(0, 1, 0, length));
    rig.finish_unbroken()?;
    assert_eq!(
        rig.lab.payload_frames(),
        1024,
        "a perfect wire needs no replay"
    );
    Ok(())
}

fn every_length_both_ways_with_stalls(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    rig.stall_at_random();
    let mut lengths: Vec<_> = (1..=1024).collect();
    for (from, to) in [(0, 1), (1, 0)] {
        trial.rng.shuffle(&mut lengths);
        lengths
            .iter()
            .for_each(|&length| rig.send(from, to, length % trial.config.vcs, length));
    }
    rig.finish_unbroken()
}

fn long_packets_are_cut_into_marked_pieces(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    let lengths = (1023..=1042).chain(2031..=2066).chain([3072, 9000, 1]);
    lengths.clone().for_each(|length| rig.send(0, 1, 1, length));
    rig.finish_unbroken()?;
    assert_eq!(
        rig.lab.payload_frames() as usize,
        lengths.map(|length| length.div_ceil(1024)).sum::<usize>()
    );
    Ok(())
}

fn a_packet_may_be_longer_than_every_buffer(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    rig.send(0, 1, 2, 3 * trial.config.replay_buffer + 5);
    rig.send(0, 1, 2, 10);
    rig.finish_unbroken()
}

fn pieces_of_several_senders_keep_their_marks(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 3)?;
    for from in [1, 2].repeat(15) {
        rig.send(from, 0, 0, trial.rng.usize(1000..6000));
    }
    rig.finish_unbroken()
}
