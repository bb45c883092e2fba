//! What is particular to LLVM's build: its back ends, its stages, its build tree and lit.

pub mod back_end;
pub mod build_tree;
pub mod lit;
mod shell;
pub mod stages;
pub mod usage;
