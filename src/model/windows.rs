//! Every span of time and threshold that incidents and verdicts go by.

use jiff::SignedDuration;

use crate::clock::{days, hours};

/// How long a failure, or an issue without activity, says something about today's tree.
pub const MEMORY: SignedDuration = days(90);
/// For how many days the pages list an incident after it was last seen, and replay a builder's
/// alarms.
pub const SHOWN_DAYS: i64 = 30;
/// How long after an alarm new evidence still speaks of the tree that it tested.
pub const HINDSIGHT: SignedDuration = days(7);
/// A flake's rate is counted over a builder's runs of this span.
pub const RATE_SPAN: SignedDuration = days(30);
/// How long a break lasts at most, where nobody saw it end.
pub const LONGEST_UNSEEN_BREAK: SignedDuration = days(3);
/// One error on one builder is one outage until it has been absent for this long.
pub const OUTAGE_GAP: SignedDuration = hours(12);
/// A build may test a commit that is this much older than itself.
pub const LONGEST_QUEUE: SignedDuration = days(1);
/// How long before a reland its first landing may have been on main, if we cannot find that.
pub const RELAND_GAP: SignedDuration = days(14);
/// How long an issue is news, and so counts without calling its failure flaky.
pub const RECENT_ISSUE: SignedDuration = days(14);
/// An issue that is younger, by someone without triage rights, may have been written for the
/// occasion.
pub const UNVETTED_ISSUE: SignedDuration = days(3);

/// This many failed runs in a row make a break, and prove its only suspect.
pub const RUNS_TO_PROVE: usize = 3;
/// The rate that is assumed for any failure, even one that main has never shown.
pub const LEAST_RATE: f64 = 0.01;
/// A rate is taken as if each builder had passed this many runs more, so that a few runs prove
/// little.
pub const PRIOR_PASSES: f64 = 10.0;
/// Several failures are no chance if their chance is below this.
pub const IMPLAUSIBLE_CHANCE: f64 = 0.001;
/// A flake explains several failures from this chance on, if the same change has passed too.
pub const PLAUSIBLE_CHANCE: f64 = 0.03;
/// The same, if the change has never passed.
pub const LIKELY_CHANCE: f64 = 0.1;
/// A job is noisy if this share of its last [`NOISE_RUNS`] runs on main had a one-off failure.
pub const NOISY_SHARE: f64 = 0.1;
pub const NOISE_RUNS: usize = 100;
/// A new failure that is back within this many builds is too frequent to have gone unseen before.
pub const BUILDS_TO_COME_BACK: u64 = 20;
/// A flake is quiet once it has been absent for this many times its usual gap.
pub const GAPS_UNTIL_QUIET: i32 = 5;
/// How many authors it takes where a few could agree by chance.
pub const SEVERAL_AUTHORS: usize = 3;
/// A verdict reads this many other pull requests with its failure before its alarm, and as many
/// after.
pub const NEAREST_PULLS: usize = 20;
