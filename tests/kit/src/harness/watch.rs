//! Keeps the App's troubles in sight: its log, and the panics that it survives.

use std::cell::RefCell;
use std::sync::Once;

use tracing_subscriber::EnvFilter;

thread_local! {
    static FIRST_PANIC: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// From now on a failed test prints the App's warnings, or whatever `RUST_LOG` asks for, and panics
/// are noted.
pub fn start() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let filter =
            EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("alibi=warn"));
        tracing_subscriber::fmt()
            .with_env_filter(filter)
            .with_test_writer()
            .with_ansi(false)
            .without_time()
            .init();
        let print = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            FIRST_PANIC.set(take_panic().or_else(|| Some(panic.to_string())));
            print(panic);
        }));
    });
    take_panic();
}

/// The first panic on this thread, which under a plain `#[tokio::test]` runs all of the App's
/// tasks.
pub fn take_panic() -> Option<String> {
    FIRST_PANIC.take()
}
