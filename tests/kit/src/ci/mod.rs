//! What LLVM's CI writes, built from short descriptions of failures.

mod failure;
mod job;
mod premerge;

pub use self::failure::Failure;
pub(crate) use self::failure::{lit_log, ninja_log};
pub use self::job::{Conclusion, Extras, Job};
pub use self::premerge::{Platform, Premerge};
