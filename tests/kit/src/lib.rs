//! Stand-ins for GitHub and Buildbot, and a harness that runs the real App against them on
//! loopback.
//!
//! ```ignore
//! let world = World::started().await;
//! let pull = world.repo.pull(["bolt/lib/Core/Relocation.cpp"]).open();
//! pull.premerge(Premerge::linux([Failure::test("MLIR :: IR/parser.mlir")]));
//! world.settle().await;
//! pull.expect(Verdict::Unrelated).says("bolt/");
//! ```
//!
//! Acts are plain calls that change a stand-in and queue GitHub's webhook. The App hears of them at
//! the next [`World::settle`], [`World::pass`] or [`World::until`]. Each act takes one second of
//! the manual clock.
//!
//! | To | Use |
//! |---|---|
//! | Begin | [`World::started`]; or [`World::new`], [`World::set`], [`World::watch_buildbot`], then [`World::start`] |
//! | Open, push, merge, revert | [`Repo::pull`], [`Pull`] |
//! | Comment, label, close, lock, delete | [`Thread`], which a [`Pull`] also is; [`Comment`]; [`Repo::issue`] |
//! | Be someone | any login; [`MAINTAINER`], [`TRIAGER`], [`STRANGER`], [`Thread::author`], [`Repo::grant`] |
//! | Configure, rename, uninstall | [`Repo`]; [`GitHub::create_repo`] and [`Repo::install`] for a second one |
//! | Fail before the merge | [`Pull::premerge`] with a [`Premerge`] of [`Failure`]s; again for a re-run |
//! | Fail after it | [`World::builder`], then [`Builder::reports`], [`Builder::passes`], [`Builder::fails`] |
//! | Build main | [`Builder::passes_times`], [`Builder::fails`], [`Builder::fails_at`], [`Repo::run_on_main`] |
//! | Run other workflows | [`Pull::run`] with [`Job`]s; [`Premerge::beside`]; [`Repo::remove_premerge`] |
//! | Be a project that is not LLVM | [`Shop`] |
//! | Play a real comment | [`World::example`], [`Example`] |
//! | Make history | `world.time.ago(days(3), \|\| ...)`: [`Time`] |
//! | Read the App's work | [`Thread::expect`], [`Thread::reply`], [`Thread::new_reply`], [`Thread::expect_silence`] |
//! | See its calls | `world.github.calls`, `world.buildbot.calls`: [`Calls`], picked by [route](Call::is) |
//! | Break things | `world.github.faults`, `world.buildbot.faults`: [`Faults`]; [`GitHub::enforce_limits`] |
//! | Lose or shuffle webhooks | `world.github.webhooks`: [`Webhooks`] |
//! | Restart, crash, replicate | [`World::restart`], [`World::crash`], [`World::add_replica`] |
//! | Open a page | `world.app().get("/")`: [`Endpoint`] |
//! | Run the binary | [`World::on_system_clock`], [`World::cli`], then [`Cli::run`] or [`Cli::serve`]; [`Process`] |
//! | Look into the database | `world.database`: [`Database`] |
//!
//! Unless a test [sets](World::set) them, the App neither polls nor spaces its requests. A test
//! fails if the App panics, or if it ends with a comment of the App that it never read. Every wait
//! has a deadline. Each world has its own SQLite file, or its own PostgreSQL database when
//! `ALIBI_TEST_POSTGRES` holds a server's URL. A failed test prints the App's
//! warnings; `RUST_LOG=alibi=debug` shows more.

mod buildbot;
mod ci;
mod examples;
mod github;
mod harness;
mod shared;
mod shop;
mod time;
mod wire;

pub use alibi::internals::Clock;
pub use fastrand::Rng;

pub use self::buildbot::{Buildbot, Builder};
pub use self::ci::{Conclusion, Failure, Job, Platform, Premerge};
pub use self::examples::Example;
pub use self::github::*;
pub use self::harness::*;
use self::shared::Shared;
pub use self::shop::Shop;
pub use self::time::{Time, days, hours, minutes, seconds};
pub use self::wire::{Call, Calls, Fault, Faults};
