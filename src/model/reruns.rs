//! How many runs we spent on more evidence, and what they showed.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Reruns {
    pub pull_requests: RerunTally,
    pub main: RerunTally,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct RerunTally {
    pub started: usize,
    pub passed: usize,
    pub failed: usize,
}
