//! The App from the outside: one module per area, all in one test binary. `tests/kit/src/lib.rs` has the vocabulary.

mod receiver;
mod replies;
mod setup;
mod stand_ins;

/// The real binary, for `World::cli`.
const BINARY: &str = env!("CARGO_BIN_EXE_alibi");
