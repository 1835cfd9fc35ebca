use super::*;
use crate::memory::channel::Seen;

const WIDTH: usize = 8;

fn seen<T>(offered: Option<T>, ready: bool) -> Seen<T> {
    Seen { offered, ready }
}

/// After a quiet cycle, a write and a read of two beats. W is before AW, and each channel stalls once.
fn lawful() -> Vec<Snapshot> {
    let burst = Burst {
        id: 7,
        ..Burst::covering(0xff4, 8, WIDTH)
    };
    let reply = Reply {
        id: 7,
        response: Response::Okay,
    };
    let data = [0; _];
    let write = |strobes, last| {
        Some(WriteBeat {
            data,
            strobes,
            last,
        })
    };
    let read = |last| Some(ReadBeat { reply, data, last });
    let quiet = Snapshot {
        aw: seen(None, true),
        w: seen(None, true),
        b: seen(None, true),
        ar: seen(None, true),
        r: seen(None, true),
    };
    let mut cycles = vec![quiet; 8];
    for (later, ready) in [(0, false), (1, true)] {
        cycles[1 + later].w = seen(write(0xf0, false), ready);
        cycles[3 + later].aw = seen(Some(burst), ready);
        cycles[6 + later].b = seen(Some(reply), ready);
        cycles[1 + later].ar = seen(Some(burst), ready);
        cycles[3 + later].r = seen(read(false), ready);
    }
    cycles[5].w.offered = write(0x0f, true);
    cycles[5].r.offered = read(true);
    cycles
}

fn verdict(cycles: &[Snapshot]) -> Result<()> {
    let mut checker = Checker::default();
    (cycles.iter()).try_for_each(|port| checker.watch(port, WIDTH))
}

fn of<T>(seen: &mut Seen<T>) -> &mut T {
    seen.offered.as_mut().unwrap()
}

#[test]
fn each_broken_rule_is_named() {
    type Fault = fn(&mut [Snapshot]);
    verdict(&lawful()).unwrap();
    let faults: [(&str, Fault); _] = [
        ("arvalid is high just after reset", |at| at[0].ar = at[1].ar),
        ("AW changed", |at| at[4].aw.offered = None),
        ("W changed", |at| of(&mut at[2].w).data[0] = 1),
        ("B changed", |at| {
            of(&mut at[7].b).response = Response::SlvErr
        }),
        ("AR changed", |at| of(&mut at[2].ar).address = 0),
        ("R changed", |at| at[4].r.offered = None),
        ("B is offered", |at| at[5].b = at[6].b),
        ("R is offered", |at| at[2].r = at[3].r),
        ("R is offered", |at| at[6].r = at[5].r),
        ("B has the ID 0x8", |at| of(&mut at[6].b).id = 8),
        ("R has the ID 0x8", |at| of(&mut at[5].r).reply.id = 8),
        ("EXOKAY", |at| of(&mut at[6].b).response = Response::ExOkay),
        ("wlast is 0 in beat 1", |at| of(&mut at[5].w).last = false),
        ("rlast is 1 in beat 0", |at| of(&mut at[3].r).last = true),
        ("rlast is 0 in beat 1", |at| of(&mut at[5].r).last = false),
        ("wstrb", |at| {
            (1..3).for_each(|cycle| of(&mut at[cycle].w).strobes = 0xf8)
        }),
        ("crosses 4 KiB", |at| {
            (3..5).for_each(|cycle| of(&mut at[cycle].aw).len = 2)
        }),
        ("crosses 4 KiB", |at| {
            (1..3).for_each(|cycle| of(&mut at[cycle].ar).len = 2)
        }),
    ];
    for (complaint, fault) in faults {
        let mut cycles = lawful();
        fault(&mut cycles);
        let error = verdict(&cycles).expect_err(complaint).to_string();
        assert!(error.contains(complaint), "{complaint}: {error}");
    }
}
