//! Every guess that rests on English wording: what a title, a commit message or an issue means.

pub mod issue;
pub mod mention;
pub mod systems;
pub mod test_name;
pub mod titles;
