//! Every span of time and threshold that incidents and verdicts go by.

use jiff::SignedDuration;

use crate::clock::{days, hours};

/// How long a failure, or an issue without activity, says something about today's tree.
pub const MEMORY: SignedDuration = days(90);
/// For how many days the pages list an incident after it was last seen, and replay a builder's alarms.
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
/// An issue that is younger, by someone without triage rights, may have been written for the occasion.
pub const UNVETTED_ISSUE: SignedDuration = days(3);

/// This many failed runs in a row make a break, and prove its only suspect.
pub const RUNS_TO_PROVE: usize = 3;
/// A known flake explains several failures in a row if the chance of them is at least this.
pub const PLAUSIBLE_CHANCE: f64 = 0.001;
/// The rate that is assumed for a flake whose builder's runs were not counted.
pub const UNCOUNTED_RATE: f64 = 0.01;
/// A new failure that is back within this many builds is too frequent to have gone unseen before.
pub const BUILDS_TO_COME_BACK: u64 = 20;
/// A flake is quiet once it has been absent for this many times its usual gap.
pub const GAPS_UNTIL_QUIET: i32 = 5;
/// How many authors it takes where a few could agree by chance.
pub const SEVERAL_AUTHORS: usize = 3;
