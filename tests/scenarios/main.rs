//! The App from the outside: one module per area, all in one test binary. `tests/kit/src/lib.rs` has the vocabulary.

mod actions;
mod backfill;
mod browser;
mod builds;
mod check;
mod commands;
mod crashes;
mod evidence;
mod faults;
mod filing;
mod limits;
mod oddities;
mod operations;
mod pages;
mod polling;
mod real_buildbot;
mod receiver;
mod replicas;
mod replies;
mod rerun;
mod score;
mod settings;
mod setup;
mod stand_ins;
mod upgrade;
mod vector;
mod workload;

/// The real binary, for `World::cli`.
const BINARY: &str = env!("CARGO_BIN_EXE_alibi");
