//! A back-fill's progress on standard error: a bar on a terminal, and otherwise plain lines.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use super::output;
use crate::scope::Phase;

const BAR_LENGTH: u64 = 1000;
/// Within a phase, the time between two lines.
const LINE_INTERVAL: Duration = Duration::from_secs(10);

pub struct Progress {
    bar: ProgressBar,
    /// The phase of the last line, and when that was printed.
    printed: Mutex<Option<(&'static str, Instant)>>,
}

impl Progress {
    pub fn new() -> Result<Self> {
        let style = ProgressStyle::with_template("{msg:14} {wide_bar} {percent:>3}%")?;
        Ok(Self { bar: ProgressBar::new(BAR_LENGTH).with_style(style), printed: Mutex::default() })
    }

    /// `done` runs from 0 to 1.
    pub fn show(&self, phase: Phase, done: f64) {
        let name = match phase {
            Phase::Issues => "issues",
            Phase::Comments => "comments",
            Phase::Builds => "builds",
            Phase::Jobs => "jobs",
            Phase::Logs => "logs",
            Phase::Pulls => "pull requests",
        };
        self.show_named(name, done);
    }

    pub fn show_named(&self, phase: &'static str, done: f64) {
        self.bar.set_message(phase);
        self.bar.set_position((done * BAR_LENGTH as f64) as u64);
        let mut printed = self.printed.lock().unwrap_or_else(PoisonError::into_inner);
        let is_due = printed.is_none_or(|(last, at)| last != phase || at.elapsed() > LINE_INTERVAL);
        if self.bar.is_hidden() && is_due {
            // Some phases cannot tell how far they are.
            let share = if done > 0.0 { format!(": {:.0}%", done * 100.0) } else { String::new() };
            output::notice(&format!("Reading {phase}{share}"));
            *printed = Some((phase, Instant::now()));
        }
    }

    pub fn say(&self, line: &str) {
        self.bar.suspend(|| output::notice(line));
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }
}
