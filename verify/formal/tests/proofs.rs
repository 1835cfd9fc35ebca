//! The proofs. `make formal` runs them, and leaves their logs and traces in `build/formal`.

use std::path::Path;

use ttpgen_formal::Method::{Induction, Pdr};
use ttpgen_formal::Proof;
use ttpgen_hdl::small;

const USUAL: Proof = Proof {
    harness: "",
    defines: &[],
    blocks: &[],
    cut: &[],
    method: Pdr,
    planted: &[],
};

/// Makes the test `proof::NAME` of each entry.
macro_rules! proofs {
    ($($name:ident { $($field:ident: $value:expr,)+ })+) => {
        mod proof {
            use super::*;
            $(
                #[test]
                #[ignore = "make formal"]
                fn $name() -> anyhow::Result<()> {
                    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../build/formal");
                    Proof { $($field: $value,)+ ..USUAL }.check(&folder.join(stringify!($name)))
                }
            )+
        }
    };
}

proofs! {
    skid {
        harness: "stage",
        defines: &["CAPACITY=2"],
        blocks: &[("dut", small::skid)],
        planted: &[("dut_skid", "if (!spare_full_q) spare_q", "spare_q")],
    }
    stage {
        harness: "stage",
        defines: &["CAPACITY=1"],
        blocks: &[("dut", small::stage)],
        planted: &[("dut_stage", "if (source_ready) full_q", "full_q")],
    }
    refilling_stage {
        harness: "stage",
        defines: &["CAPACITY=1"],
        blocks: &[("dut", small::refilling_stage)],
        planted: &[("dut_stage", "!full_q || source_ready", "!full_q || sink_valid")],
    }
    merge {
        harness: "merge",
        blocks: &[("dut", small::merge)],
        planted: &[("dut_merge", "!source_valid && paused_q", "paused_q")],
    }
    queue {
        harness: "queue",
        blocks: &[("dut", small::queue)],
        planted: &[("dut_queue", "push && !pop", "push")],
    }
    fifo {
        harness: "fifo",
        blocks: &[("dut", small::fifo)],
        method: Induction(4),
        planted: &[
            ("dut_fifo", "commit && !restart", "commit"),
            ("dut_fifo", "LIMIT = 4'd5", "LIMIT = 4'd6"),
        ],
    }
    unhurried_fifo {
        harness: "fifo",
        blocks: &[("dut", small::unhurried_fifo)],
        method: Induction(4),
        planted: &[("dut_fifo", "head_q != committed_q", "head_q != tail_q")],
    }
    eager_fifo {
        harness: "fifo",
        defines: &["EAGER"],
        blocks: &[("dut", small::eager_fifo)],
        method: Induction(4),
        planted: &[("dut_fifo", "early0_q && push && restart", "1'b0")],
    }
    shortcut_fifo {
        harness: "fifo",
        defines: &["SHORTCUT"],
        blocks: &[("dut", small::shortcut_fifo)],
        method: Induction(4),
        planted: &[("dut_fifo", "(fetched_q || (push && commit && !unread", "(fetched_q || (push && commit")],
    }
    pool {
        harness: "pool",
        blocks: &[("dut", small::pool)],
        cut: &["dut_fifo"],
        planted: &[
            ("dut_pool", "has_spare_q <= !(|refill)", "has_spare_q <= 1'b0"),
            ("dut_pool", "has_spare_q <= returned_source_valid", "has_spare_q <= 1'b1"),
            ("dut_pool", "!reading ||", "1'b1 ||"),
        ],
    }
    chains {
        harness: "chains",
        blocks: &[("dut", small::chains)],
        cut: &["dut_fifo"],
        method: Induction(5),
        planted: &[
            ("dut_chains", "left_q == 3'd1", "left_q == 3'd0"),
            ("dut_chains", "left_q == 3'd1", "left_q <= 3'd2"),
            ("dut_chains", "report_q_vc <= job_vc", "report_q_vc <= ~job_vc"),

        ],
    }
    table {
        harness: "table",
        blocks: &[("dut", small::table)],
        cut: &["dut_compare", "dut_decide"],
        planted: &[
            ("dut_table", "forwarded_d = requests_found &&", "forwarded_d = 1'b0 &&"),
            ("dut_table", "clash = requests_found &&", "clash = 1'b0 &&"),
        ],
    }
    clocked_table {
        harness: "table",
        blocks: &[("dut", small::clocked_table)],
        cut: &["dut_compare", "dut_decide"],
        planted: &[("dut_table", "forwarded_d = requests_found &&", "forwarded_d = 1'b0 &&")],
    }
    llr_window {
        harness: "llr_window",
        blocks: &[("dut", small::llr_sender)],
        method: Induction(4),
        planted: &[
            ("dut_window", "< FRAMES", "<= FRAMES"),
            ("dut_window", "gain <= {", "gain - 20'd1 <= {"),
        ],
    }
    llr_receiver {
        harness: "llr_receiver",
        blocks: &[("dut", small::llr_receiver)],
        method: Induction(2),
                planted: &[
            ("dut_llr_receiver", "is_next_q <= &behind", "is_next_q <= &behind[19:1]"),
            ("dut_llr_receiver", "beat_q_bad <= arrival_bad", "beat_q_bad <= 1'b0"),
        ],
    }
    spacer {
        harness: "spacer",
        blocks: &[("dut", small::spacer)],
        planted: &[("dut_spacer", "holding_q && !spoke_q", "holding_q")],
    }
    cbfc {
        harness: "cbfc",
        blocks: &[("tx", small::cbfc_ledger), ("rx", small::cbfc_receiver)],
        cut: &["rx_image_catcher", "rx_scale"],
        method: Induction(4),
        planted: &[
            ("tx_ledger", "in_use0_q <= ceiling", "in_use0_q <= ceiling + 15'd1"),
            ("rx_cbfc_receiver", "consumed1_q <= told", "consumed1_q <= consumed1_q"),
        ],
    }
}
