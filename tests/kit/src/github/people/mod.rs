//! What people and CI do on GitHub, and what they see there. Handles are cheap to clone and always
//! show the present.

mod branches;
mod comment;
mod pull;
mod repo;
mod runs;
mod thread;

pub use self::comment::{Comment, Verdict};
pub use self::pull::{NewPull, Pull};
pub use self::repo::Repo;
pub use self::thread::{NewIssue, Thread};

/// Has write access to every repository, and does whatever names no one else.
pub const MAINTAINER: &str = "maintainer";
/// Has triage rights in every repository.
pub const TRIAGER: &str = "triager";
/// Has no rights, like any other login that was granted none.
pub const STRANGER: &str = "stranger";
/// Posts Buildbot's comments.
pub const BUILDBOT_LOGIN: &str = "llvm-ci";
/// Posts the premerge reports.
pub const PREMERGE_LOGIN: &str = "github-actions[bot]";
