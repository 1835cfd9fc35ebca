//! The link layer's keys, and the plans that they lead to.

use super::*;
use crate::link::{MAX_BUFFER_BYTES, MAX_CREDITS, Plan};
use crate::registers;

#[test]
fn a_set_of_channels_has_many_spellings() {
    for (text, set) in [
        ("'ALL'", u32::MAX),
        ("'0-31'", u32::MAX),
        ("'none'", 0),
        ("[]", 0),
        ("2", 0b100),
        ("[0, 2,]", 0b101),
        ("[\n  0,\n  2\n]", 0b101),
        ("'31, 1 - 3, 2'", 1 << 31 | 0b1110),
    ] {
        let config = from_file(format!("[link]\nlossless = {text}")).unwrap();
        assert_eq!(config.link_lossless, set, "{text}");
        assert_eq!(from_file(config.to_toml()), Ok(config));
    }
    for text in ["32", "3-1", "-1", "0 1", "first", "0b11"] {
        assert!(set("link.lossless", text).is_err(), "{text}");
    }
}

#[test]
fn a_key_that_is_set_replaces_the_derived_value() {
    let settings = [
        "link.llr=true",
        "link.cbfc=true",
        "link.replay_buffer=64 KiB",
        "link.replay_timeout=6.4 us",
        "link.credit_size=256",
        "link.credits=200",
        "link.lossless=1",
    ];
    let plan = Plan::new(&Config::from_settings("10g", &settings).unwrap());
    assert_eq!((plan.replay_bytes, plan.replay_timeout), (65536, 1000));
    assert_eq!((plan.credit_bytes, plan.credit_limit), (256, 200));
    assert_eq!((plan.receive_bytes, plan.lossless), (65536, 0b10));
}

proptest! {
    #[test]
    fn derived_values_are_accepted_and_fit_the_hardware(
        top in prop::sample::select(&["core", "link"][..]),
        megabits in prop_oneof![100..2000_u64, 2000..=100_000_u64],
        metres in prop_oneof![1..100_u64, 100..=10_000_u64],
        phy_ns in 0..=100_000_u64,
        max_frame in 64..=10_240_usize,
        credit_size in prop::sample::select(&["auto", "auto", "32", "256", "2048"][..]),
        width in prop::sample::select(&[128, 256, 512][..]),
    ) {
        let max_frame = if top == "link" { max_frame } else { Config::default().link_max_frame };
        let credit_size = if (top, width, credit_size) == ("link", 512, "32") { "64" } else { credit_size };
        let config = from_file(format!(
            "max_frame_age = '1 s'\ntop = '{top}'\ndata_width = {width}\nclock = '1 GHz'\nline_rate = '{megabits} Mb/s'\n\
             [link]\nllr = true\ncbfc = true\ncable = '{metres} m'\nphy_delay = '{phy_ns} ns'\n\
             max_frame = {max_frame}\ncredit_size = '{credit_size}'"
        )).unwrap();
        let plan = Plan::new(&config);
        let in_flight = (2 * (5 * metres + phy_ns) * megabits / 8000) as usize;
        let frames_in_flight = in_flight / (plan.max_frame + 40);
        let credited = plan.credit_limit * plan.credit_bytes;
        prop_assert!(plan.replay_bytes > in_flight + 2 * plan.max_frame);
        prop_assert!(credited < plan.receive_bytes);
        let is_capped = credit_size != "auto" || plan.receive_bytes == MAX_BUFFER_BYTES;
        prop_assert!(is_capped || plan.credit_limit / plan.max_cost() > frames_in_flight + plan.frames_in_hand);
        prop_assert!(plan.credit_limit <= MAX_CREDITS.min(plan.receive_bytes / 32));
        prop_assert!(plan.max_cost() < 1 << 10);
        for register in registers::of(&config) {
            let value = u64::from((register.reset)(&config));
            prop_assert!(value >> register.bits == 0, "{}", register.name);
        }
    }
}

#[test]
fn a_cable_that_would_age_frames_past_max_frame_age_is_refused() {
    let far = ["link.llr=true", "link.cable=10000 m"];
    let error = Config::from_settings("10g", &far).unwrap_err().to_string();
    let age = error.split("raise max_frame_age to ").nth(1).expect(&error);
    let remedy = format!("max_frame_age={}", age.split('"').nth(1).unwrap());
    Config::from_settings("10g", &[far[0], far[1], &remedy]).unwrap();
}

#[test]
fn a_core_refuses_the_keys_of_the_link_layer_alone() {
    for setting in ["link.vcs=8", "link.max_frame=9000"] {
        let error = Config::from_settings("10g", &[setting]).unwrap_err();
        assert!(
            error.to_string().contains("are for top = \"link\""),
            "{error}"
        );
        Config::from_settings("10g", &["top=link", "link.llr=true", setting]).unwrap();
    }
}

#[test]
fn every_preset_takes_the_link_layer_as_it_is() {
    for preset in crate::config::PRESETS {
        Config::from_settings(preset.name, &["link.llr=true", "link.cbfc=true"]).unwrap();
    }
}
