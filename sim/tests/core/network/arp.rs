//! ARP replies.

use super::*;

over_udp!(only_a_request_for_our_address_is_answered);
with_everything!(
    a_reply_has_the_tag,
    a_flood_of_requests_does_not_stop_the_transport
);

fn reply(config: &Config) -> Vec<u8> {
    let ip = |node| config.network_prefix.address_of(node).to_be_bytes();
    let mut frame = [
        &STRANGER.to_be_bytes()[2..],
        &core_mac().to_be_bytes()[2..],
        &[8, 6, 0, 1, 8, 0, 6, 4, 0, 2],
        &core_mac().to_be_bytes()[2..],
        &ip(Script::CORE),
        &STRANGER.to_be_bytes()[2..],
        &ip(0x77),
    ]
    .concat();
    frame.resize(64, 0);
    if let Some(id) = config.network_vlan {
        tag::insert(&mut frame, (config.network_priority0 << 13 | id) as u16);
    }
    frame
}

fn only_a_request_for_our_address_is_answered(trial: &mut Trial) -> Result<()> {
    let mut script = Script::new(trial)?;
    let request = arp_request(&trial.config);
    let with = |field: ttpgen_spec::header::Field, value| {
        let mut bytes = request.clone();
        field.write(&mut bytes, value);
        bytes
    };
    let unicast = with(layout::DESTINATION, core_mac());
    for bytes in [request.clone(), request[..42].to_vec(), unicast] {
        assert_eq!(exchange(&mut script, [bytes])?, [reply(&trial.config)]);
    }
    script.lab.inject(0, request.clone(), true)?;
    // The first runts leave the rest of that request in the core.
    let others = [
        request[..32].to_vec(),
        request[..40].to_vec(),
        request[..41].to_vec(),
        with(layout::DESTINATION, mac(2)),
        with(layout::ETHER_TYPE, 0x8035),
        with(layout::FORMAT, 0x0006_0800_0604),
        with(layout::OPERATION, layout::REPLY),
        with(layout::SENDER_MAC, layout::BROADCAST),
        with(layout::TARGET_IP, 0x0a00_0002),
    ];
    assert_eq!(exchange(&mut script, others)?.len(), 0);
    for (counter, count) in [("arp_answered", 3), ("rx_not_ours", 9), ("rx_bad_fcs", 1)] {
        assert_eq!(script.lab.read(0, counter)?, count, "{counter}");
    }
    Ok(())
}

fn a_reply_has_the_tag(trial: &mut Trial) -> Result<()> {
    let mut script = Script::new(trial)?;
    let request = arp_request(&trial.config);
    let mut elsewhere = request.clone();
    tag::CONTROL.write(&mut elsewhere, 1);
    let short = request[..45].to_vec();
    let sent = exchange(&mut script, [elsewhere.clone(), request, short.clone()])?;
    assert_eq!(sent, [reply(&trial.config)]);
    assert_eq!(side(&mut script.lab.nodes[0]).frames, [elsewhere, short]);
    Ok(())
}

fn a_flood_of_requests_does_not_stop_the_transport(trial: &mut Trial) -> Result<()> {
    let mut rig = Rig::new(trial, 2)?;
    (0..100).for_each(|_| rig.send(0, 1, 0, 1024));
    let mut requests = 0;
    while rig.board.delivered(0, 1, 0) < 100 {
        ensure!(requests < 5000, "the transport starves");
        rig.lab.inject(0, arp_request(&trial.config), false)?;
        requests += 1;
        rig.run_until("the request", |rig| !rig.lab.wire.is_delivering(0))?;
    }
    rig.finish_unbroken()?;
    let (answered, dropped) = (rig.read(0, "arp_answered")?, rig.read(0, "arp_dropped")?);
    assert!(answered >= 99 && dropped > 0, "{answered} and {dropped}");
    assert_eq!(answered + dropped, requests);
    assert!(rig.lab.wire.strays == vec![reply(&trial.config); answered as usize]);
    Ok(())
}
