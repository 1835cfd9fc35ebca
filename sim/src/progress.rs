//! Progress on standard error, shown only on a terminal and cleared when dropped.

use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

static DISPLAY: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// For work of unknown length.
pub(crate) fn spinner(message: &str) -> ProgressBar {
    show(
        ProgressBar::no_length(),
        "{spinner} {msg} {elapsed}",
        message,
    )
}

/// For work of `steps` steps.
pub(crate) fn bar(message: &str, steps: u64) -> ProgressBar {
    show(
        ProgressBar::new(steps),
        "{spinner} {msg} {wide_bar} {percent}% {eta}",
        message,
    )
}

fn show(bar: ProgressBar, template: &str, message: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates above are valid");
    let bar = DISPLAY.add(bar.with_style(style).with_finish(ProgressFinish::AndClear));
    bar.set_message(message.to_owned());
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}
