//! The App from the outside: one module per area, all in one test binary. `tests/kit/src/lib.rs` has the vocabulary.

mod backfill;
mod browser;
mod check;
mod crashes;
mod faults;
mod limits;
mod operations;
mod pages;
mod polling;
mod receiver;
mod replicas;
mod replies;
mod score;
mod setup;
mod stand_ins;
mod workload;

/// The real binary, for `World::cli`.
const BINARY: &str = env!("CARGO_BIN_EXE_alibi");
