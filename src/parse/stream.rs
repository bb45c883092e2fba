//! Feeds a log of any size to the scanner, chunk by chunk and in constant memory.
//!
//! Almost all of a log is progress. One search passes over it to the next cue, a word at which some
//! reader may have work, and only the lines around a cue are decoded.

use std::collections::VecDeque;
use std::sync::LazyLock;

use memchr::{memchr, memrchr};
use regex::bytes::Regex;

use super::{JobStep, Scan, Scanner, step, tools};
use crate::limits;

/// Parts of the words in which any tool reports an error.
const ERRORS: &str = "rror|RROR|fatal|FAIL|Fail|fail|ssertion|xception|timed out|aborted|not find";

/// The search is fast while the cues are plain words of four bytes or more, and at most 64 of them.
static CUE: LazyLock<Regex> = LazyLock::new(|| {
    let cues = [&[ERRORS, step::CUES, "HEAD is now at "], tools::CUES].concat();
    Regex::new(&cues.join("|")).expect("a valid pattern")
});

/// Progress of ninja and of lit, perhaps behind a time stamp. Many files and tests have `error` in
/// their name.
static ROUTINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([0-9TZ:.-]+ ){0,2}(\[[0-9/]+\] Building |(PASS|XFAIL|UNSUPPORTED): )")
        .expect("a valid pattern")
});

/// Lines read before a cue and at the end of the log: what a tool printed last before it failed.
const LINES_BEFORE: usize = 16;
/// Lines read after a cue, since the next few often complete it.
const LINES_AFTER: usize = 8;

pub struct LogReader {
    scanner: Scanner,
    /// The start of a line that the last chunk did not finish.
    partial: Vec<u8>,
    /// The last lines that were passed over.
    passed: VecDeque<Vec<u8>>,
    lines_after: usize,
    left: usize,
    cut: bool,
}

impl LogReader {
    pub fn new(byte_cap: usize) -> Self {
        let (scanner, partial, passed) = (Scanner::for_log(), Vec::new(), VecDeque::new());
        Self { scanner, partial, passed, lines_after: 0, left: byte_cap, cut: false }
    }

    /// Reads the next chunk. Returns whether more may follow.
    pub fn push(&mut self, chunk: &[u8]) -> bool {
        self.cut |= chunk.len() > self.left;
        let mut chunk = &chunk[..chunk.len().min(self.left)];
        self.left -= chunk.len();
        if let Some(end) = memchr(b'\n', chunk).filter(|_| !self.partial.is_empty()) {
            self.hold(&chunk[..end]);
            self.flush();
            chunk = &chunk[end + 1..];
        }
        let (lines, rest) = chunk.split_at(line_start(chunk, chunk.len()));
        self.read(lines);
        self.hold(rest);
        !self.cut
    }

    /// The failures. `step` says that a step failed, and names it. Without it, a step is a failure
    /// only if the Actions runner says so in the log.
    pub fn finish(self, step: Option<&str>) -> Scan {
        self.finish_job(step, &[])
    }

    /// Whether the whole log shows errors in several steps, some of which the job may tolerate.
    pub fn has_several_failed_steps(&mut self) -> bool {
        self.read_to_end();
        self.scanner.steps_with_errors() > 1
    }

    /// Like [`Self::finish`], without the failures of those steps that the API lists as passed.
    pub fn finish_job(mut self, step: Option<&str>, listed: &[JobStep]) -> Scan {
        self.read_to_end();
        let scan = self.scanner.finish(step, listed);
        Scan { cut: scan.cut || self.cut, ..scan }
    }

    /// The failures of a log of which nobody tells us whether it failed.
    pub(super) fn finish_unattended(mut self) -> Scan {
        self.read_to_end();
        let (has_failed, broke_off) = self.scanner.last_words();
        let scan = self.finish(has_failed.then_some("job"));
        Scan { cut: scan.cut || broke_off, ..scan }
    }

    fn read_to_end(&mut self) {
        if !self.partial.is_empty() {
            self.flush();
        }
        self.read_passed();
    }

    fn hold(&mut self, bytes: &[u8]) {
        let room = limits::LINE_BYTES - self.partial.len();
        self.partial.extend_from_slice(&bytes[..bytes.len().min(room)]);
    }

    fn flush(&mut self) {
        let mut line = std::mem::take(&mut self.partial);
        line.push(b'\n');
        self.read(&line);
    }

    fn read(&mut self, mut lines: &[u8]) {
        while !lines.is_empty() {
            if self.lines_after == 0 && self.scanner.is_between_failures() {
                let (passed, rest) = lines.split_at(next_cue(lines));
                self.pass_over(passed);
                if rest.is_empty() {
                    return;
                }
                self.read_passed();
                lines = rest;
            }
            let (line, rest) = lines.split_at(line_end(lines, 0));
            lines = rest;
            let has_cue = CUE.is_match(line) && !ROUTINE.is_match(line);
            self.lines_after =
                if has_cue { LINES_AFTER } else { self.lines_after.saturating_sub(1) };
            self.scanner.feed(&String::from_utf8_lossy(line));
        }
    }

    fn pass_over(&mut self, lines: &[u8]) {
        let last: Vec<_> =
            lines.split_inclusive(|&byte| byte == b'\n').rev().take(LINES_BEFORE).collect();
        self.passed.extend(
            last.iter().rev().map(|line| line[..line.len().min(limits::LINE_BYTES)].to_vec()),
        );
        self.passed.drain(..self.passed.len().saturating_sub(LINES_BEFORE));
    }

    fn read_passed(&mut self) {
        for line in self.passed.drain(..).filter(|line| !ROUTINE.is_match(line)) {
            self.scanner.feed(&String::from_utf8_lossy(&line));
        }
    }
}

/// Where the first line with a cue starts, or the end of the lines.
fn next_cue(lines: &[u8]) -> usize {
    let mut from = 0;
    while let Some(found) = CUE.find_at(lines, from) {
        let start = line_start(lines, found.start());
        from = line_end(lines, found.start());
        if !ROUTINE.is_match(&lines[start..from]) {
            return start;
        }
    }
    lines.len()
}

fn line_start(lines: &[u8], at: usize) -> usize {
    memrchr(b'\n', &lines[..at]).map_or(0, |end| end + 1)
}

fn line_end(lines: &[u8], at: usize) -> usize {
    memchr(b'\n', &lines[at..]).map_or(lines.len(), |end| at + end + 1)
}
