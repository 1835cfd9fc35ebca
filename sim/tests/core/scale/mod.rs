//! Large tables, scheduling, lazy ACKs and tickets.

/// Makes the tests `NAME::w64` and `NAME::w512` of each function: on a narrow core with four sets,
/// tickets and rate limits, and on `dojo`.
macro_rules! on_large_cores {
    ($($name:ident),+ $(,)?) => {$(
        mod $name {
            #[test]
            fn w64() {
                crate::support::Trial::run(module_path!(), "10g", |trial| {
                    let settings = ["max_links=128", "tickets=64", "scheduler.rate_limits=true"];
                    trial.config = ttpgen_spec::config::Config::from_settings("10g", &settings)?;
                    super::$name(trial)
                });
            }

            #[test]
            fn w512() {
                crate::support::Trial::run(module_path!(), "dojo", super::$name);
            }
        }
    )+};
}

mod acks;
mod crowd;
mod scheduling;
mod table;
mod tickets;
mod watch;
