//! Stand-ins for GitHub and Buildbot.

mod buildbot;
mod ci;
mod clock;
mod examples;
mod github;
mod shared;
mod time;
mod wire;

pub use self::buildbot::{Buildbot, Builder};
pub use self::ci::{Failure, Platform, Premerge};
pub use self::clock::Clock;
pub use self::examples::Example;
pub use self::github::*;
use self::shared::Shared;
pub use self::time::{Time, days, hours, minutes, seconds};
pub use self::wire::{Call, Calls, Fault, Faults};
