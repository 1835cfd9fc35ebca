//! The rack itself, on two cores with a link layer.

use super::*;
use crate::wire::Verdict;

const PATIENCE: u64 = 400_000;
const NEAR: End = End {
    device: Device::Core(0),
    port: 0,
};

fn core() -> Config {
    Config::from_settings("10g", &["link.llr=true", "link.cbfc=true"]).unwrap()
}

fn streaming(flow: Flow) -> Result<(Rack, Traffic)> {
    let mut rack = Rack::new(&Layout::pair(&core(), 1))?;
    rack.wake()?;
    let mut traffic = Traffic::new(1);
    traffic.add(flow);
    Ok((rack, traffic))
}

#[test]
fn a_flow_keeps_the_line_rate_or_its_own_pace() -> Result<()> {
    let limit = core().estimate().goodput_gbps * 1e9 / 8192.0;
    for (interval, expected) in [(0.0, core().clock_hz as f64 / limit), (300.5, 300.5)] {
        let flow = Flow::new(0, 1, 1024, 200);
        let (mut rack, mut traffic) = streaming(Flow { interval, ..flow })?;
        traffic.finish(&mut rack, PATIENCE)?;
        let arrivals = traffic.arrivals(0);
        let mean = (arrivals[199] - arrivals[99]) as f64 / 100.0;
        assert!((mean / expected - 1.0).abs() < 0.01, "{mean}, {expected}");
        assert!((200 * 1084..220 * 1100).contains(&rack.bytes_sent(NEAR)));
        assert_eq!(rack.total("rx_payloads")?, 200);
    }
    Ok(())
}

#[test]
fn nothing_crosses_a_pulled_or_cut_cable_until_it_is_restored() -> Result<()> {
    for (sever, is_seen) in [(Rack::pull as fn(&mut Rack, End), true), (Rack::cut, false)] {
        let (mut rack, mut traffic) = streaming(Flow::new(0, 1, 1024, 100))?;
        traffic.run(&mut rack, 5_000)?;
        sever(&mut rack, NEAR);
        traffic.run(&mut rack, 200)?;
        let delivered = traffic.delivered();
        traffic.run(&mut rack, 2_000)?;
        assert!(delivered > 0 && traffic.delivered() == delivered);
        assert_eq!(rack.total("llr_tx_replay")? == 0, is_seen);
        rack.restore(NEAR);
        traffic.finish(&mut rack, PATIENCE)?;
    }
    Ok(())
}

#[test]
fn llr_mends_what_a_tap_drops_and_the_check_finds_what_it_changes() -> Result<()> {
    let (mut rack, mut traffic) = streaming(Flow::new(0, 1, 1024, 20))?;
    let mut seen = 0;
    rack.set_tap(NEAR, move |_, frame| {
        seen += usize::from(frame.len() > 1024);
        match (seen, frame.get_mut(1024)) {
            (3, Some(_)) => return Verdict::Drop,
            (18, Some(byte)) => *byte ^= 1,
            _ => {}
        }
        Verdict::Pass
    });
    let error = traffic.finish(&mut rack, PATIENCE).unwrap_err().to_string();
    assert!(error.ends_with("missing, repeated or damaged"), "{error}");
    assert!(traffic.delivered() > 3 && rack.total("llr_tx_replay")? > 0);
    Ok(())
}

#[test]
fn a_scripted_port_is_heard_and_a_port_has_one_cable() -> Result<()> {
    let mut layout = Layout::pair(&core(), 1);
    layout.scripted.push(NEAR);
    let error = Rack::new(&layout).err().unwrap();
    assert_eq!(error.to_string(), "port 0 of core 0 has two cables");
    layout.cables.clear();
    let mut rack = Rack::new(&layout)?;
    rack.wake()?;
    rack.inject(NEAR, vec![0; 64], true)?;
    rack.run_until("a hello", PATIENCE, |rack| !rack.heard(NEAR).is_empty())?;
    rack.run(100)?;
    assert_eq!(rack.read(NEAR.device, "rx_bad_fcs")?, 1);
    assert_eq!(rack.bytes_sent(End::core(1, 0)), 0);
    assert_eq!(switch_for(&core(), 8)?.ports, 8);
    Ok(())
}
