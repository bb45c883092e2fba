//! The App from the outside: one module per area, all in one test binary. `tests/kit/src/lib.rs` has the vocabulary.

mod crashes;
mod faults;
mod limits;
mod operations;
mod receiver;
mod replicas;
mod replies;
mod setup;
mod stand_ins;
mod workload;

/// The real binary, for `World::cli`.
const BINARY: &str = env!("CARGO_BIN_EXE_alibi");
