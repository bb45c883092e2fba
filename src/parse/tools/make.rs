//! Errors of the linkers, and the line on which make gives up.
//!
//! A recipe that fails with no such error is left to its step: make says nothing about it but its
//! exit code.

use super::{Found, Reader};
use crate::text::{file_name, re};

pub const CUES: &str = r"ndefined |: \*\*\* ";

#[derive(Default)]
pub struct Make;

impl Reader for Make {
    fn read(&mut self, line: &str, found: &mut Found) -> bool {
        if let Some(target) = failed_target(line) {
            let is_cmake = line.contains("CMakeFiles");
            let command = if is_cmake { &["cmake", "--build", "build"][..] } else { &["make"] };
            found.build_failed(target, command);
        } else if is_link_error(line) {
            found.link_error(line);
            if let Some((target, _)) = line.split_once(" : fatal error LNK1120") {
                found.build_failed(file_name(target), &[]);
            }
        }
        false
    }

    fn is_inside(&self) -> bool {
        false
    }

    fn close(&mut self, _: &mut Found) {}
}

/// The target in `make[2]: *** [Makefile:3: target] Error 1`.
fn failed_target(line: &str) -> Option<&str> {
    let (rule, status) = line.split_once(": *** [")?.1.rsplit_once("] ")?;
    (!status.ends_with("(ignored)")).then(|| rule.rsplit(": ").next())?
}

fn is_link_error(line: &str) -> bool {
    re!(concat!(
        "undefined reference to|multiple definition of|error: (undefined|duplicate) symbol",
        "|ld: (cannot find|library )|ld returned 1 exit status|linker command failed",
        "|Undefined symbols for architecture|error LNK",
    ))
    .is_match(line)
}
