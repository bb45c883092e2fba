//! What a change can affect: whether it touches a failure, is near it or cannot reach it.
//!
//! Nothing here does I/O, reads a clock or weighs one finding against another.

mod change;
mod llvm;
mod near;
mod packages;
mod reach;
mod site;
mod surroundings;
mod symbols;
#[cfg(test)]
mod tests;
mod touch;
mod trouble;

pub use change::Change;
pub use llvm::lit::stale_output;
pub use near::{Nearness, near};
pub use packages::{asks_for, unasked};
pub use reach::{Distance, out_of_reach};
pub use site::Site;
pub use symbols::diff_is_clear;
pub use touch::{Touch, holds_the_test, touches};
pub use trouble::machine_trouble;
