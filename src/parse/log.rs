//! A saved log or JUnit report, read in place of a comment.

use std::io::{self, Read};

use super::{LogReader, Report, ReportedResult, Scan, junit};
use crate::limits;

const CHUNK_BYTES: usize = 64 * 1024;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Junit(#[from] junit::Error),
    #[error("it is empty")]
    Empty,
    #[error("it is no text; unpack a compressed log first")]
    NoText,
}

impl Report {
    /// Reads a raw log or a JUnit report.
    pub fn read_log(source: impl Read) -> Result<Self, Error> {
        let Scan { failures, cut, .. } = scan(source)?;
        // What was not read may hold a failure.
        let outcome = if failures.is_empty() && !cut {
            ReportedResult::Passed
        } else {
            ReportedResult::Failed
        };
        Ok(Self { outcome, failures, cut, ..Self::default() })
    }
}

fn scan(source: impl Read) -> Result<Scan, Error> {
    let mut source = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(source);
    let mut chunk = Vec::new();
    source.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut chunk)?;
    if chunk.trim_ascii().is_empty() {
        return Err(Error::Empty);
    }
    if junit::opens(&chunk) {
        source.take(limits::JUNIT_BYTES as u64).read_to_end(&mut chunk)?;
        return Ok(junit::read(&chunk)?);
    }
    if chunk.iter().take(16).any(|&byte| byte == 0) {
        return Err(Error::NoText);
    }
    // Among line feeds, a carriage return is a progress display. Without any, it is the file's line
    // ending.
    let ends_lines_with_return = !chunk.contains(&b'\n');
    let mut reader = LogReader::new(usize::MAX);
    while !chunk.is_empty() {
        if ends_lines_with_return {
            chunk.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        reader.push(&chunk);
        chunk.clear();
        source.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut chunk)?;
    }
    Ok(reader.finish_unattended())
}
