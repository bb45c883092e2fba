//! The few fields that we read of GitHub's objects. Whatever GitHub may leave out or add is
//! tolerated.

mod ci;
mod fields;
mod project;

pub use ci::*;
pub use project::*;
