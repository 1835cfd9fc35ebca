//! The audit must notice each kind of wrong, which these tests do behind its back.

use super::*;

#[test]
fn a_number_in_doubt_has_changed_at_most_once() {
    for (additions, is_possible) in [(0, true), (1, true), (2, false)] {
        let mut shadow = Shadow::default();
        shadow.change(8, 4, false, |number| number[0] += 5);
        assert_eq!(
            shadow.observe(8, &[5 * additions, 0, 0, 0]).is_ok(),
            is_possible
        );
    }
}

#[test]
fn w64() {
    Trial::run_on(
        module_path!(),
        with_engine("10g", &[]),
        planted_faults_are_noticed,
    );
}

fn planted_faults_are_noticed(trial: &mut Trial) -> Result<()> {
    type Fault = fn(&mut Bed) -> Result<()>;
    let faults: [(&str, Fault); _] = [
        ("in the end, at core 1", |bed| {
            bed.fill(1, BASE + 0x3000, 8);
            Ok(())
        }),
        ("the data before it", |bed| {
            bed.fill(0, LOCAL + 0xF00, 8);
            Ok(())
        }),
        ("ended as Unknown", |bed| bed.abort(0, 1, 0)),
        ("gave no arrival", |bed| {
            bed.run_until("the arrival", PATIENCE, |it| {
                it.nodes[1].memory().commands.arrivals.pop_front().is_some()
            })
        }),
    ];
    for (complaint, fault) in faults {
        let mut audit = Audit::new(trial, 2)?;
        audit.bed.store(0, seen(1, SIZE), &[0], Response::DecErr)?;
        audit.command(0, Command::write_immediate(at(1, 0), LOCAL, 0x1000, 0));
        audit.run(250)?;
        fault(&mut audit.bed)?;
        let error = format!("{:#}", audit.finish().expect_err(complaint));
        ensure!(error.contains(complaint), "{error}");
    }
    Ok(())
}
