//! Feeds a log of any size to the scanner, chunk by chunk and in constant memory.

use std::sync::LazyLock;

use memchr::{memchr, memrchr};
use regex::bytes::Regex;

use super::output::COMPLAINT;
use super::{Scan, Scanner};
use crate::limits;

/// Lines worth decoding between failures. Almost all of a log is progress, which one search passes over.
static WORTH_READING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"{COMPLAINT}|XPASS|KPASS|NOEXE|UNRESOLVED|TIMEOUT| Tests \(|ndefined "))
        .expect("a valid pattern")
});

/// Progress of ninja and of lit, perhaps behind a time stamp. Many files and tests have `error` in their name.
static ROUTINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([0-9TZ:.-]+ ){0,2}(\[[0-9/]+\] Building |(PASS|XFAIL|UNSUPPORTED): )").expect("a valid pattern")
});

/// Lines read after one that complains, since the next few often complete it.
const CONTEXT_LINES: usize = 8;

pub struct LogReader {
    scanner: Scanner,
    /// The start of a line that the last chunk did not finish.
    partial: Vec<u8>,
    context: usize,
    left: usize,
    cut: bool,
}

impl LogReader {
    pub fn new(byte_cap: usize) -> Self {
        Self { scanner: Scanner::default(), partial: Vec::new(), context: 0, left: byte_cap, cut: false }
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
        let (lines, rest) = chunk.split_at(memrchr(b'\n', chunk).map_or(0, |end| end + 1));
        self.read(lines);
        self.hold(rest);
        !self.cut
    }

    /// The failures. `step` stands for the failure if the log names none.
    pub fn finish(mut self, step: Option<&str>) -> Scan {
        self.flush();
        let scan = self.scanner.finish(step);
        Scan { cut: scan.cut || self.cut, ..scan }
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
            if self.context == 0 && self.scanner.is_between_failures() {
                let Some(found) = WORTH_READING.find(lines) else { return };
                lines = &lines[memrchr(b'\n', &lines[..found.start()]).map_or(0, |end| end + 1)..];
            }
            let (line, rest) = lines.split_at(memchr(b'\n', lines).map_or(lines.len(), |end| end + 1));
            lines = rest;
            let is_routine = ROUTINE.is_match(line);
            if is_routine && self.context == 0 && self.scanner.is_between_failures() {
                continue;
            }
            let complains = !is_routine && WORTH_READING.is_match(line);
            self.context = if complains { CONTEXT_LINES } else { self.context.saturating_sub(1) };
            self.scanner.feed(&String::from_utf8_lossy(line));
        }
    }
}
