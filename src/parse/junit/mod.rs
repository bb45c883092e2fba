//! JUnit XML reports, alone or in the zip file of an Actions artifact.

mod case;

use std::io::{Cursor, Read};

use encoding_rs::Encoding;
use quick_xml::XmlVersion;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::tools::Found;
use super::{Scan, redact_failure};
use crate::limits;
use crate::text::head;
use case::{Case, CaseResult};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it is XML, but no JUnit report: its root is not `testsuites` or `testsuite`")]
    NotJunit,
    #[error("the JUnit report is larger than {} MiB", limits::JUNIT_BYTES >> 20)]
    TooLarge,
    #[error("the JUnit report nests more than {} elements deep", limits::JUNIT_DEPTH)]
    TooDeep,
    #[error("the JUnit report breaks off before its end")]
    Unfinished,
    #[error("the JUnit report is not well-formed XML: {0}")]
    Xml(#[from] quick_xml::Error),
    #[error("the artifact is no zip file that can be read: {0}")]
    Zip(#[from] zip::result::ZipError),
}

/// Whether a file that starts with these bytes is XML and no log.
pub fn opens(start: &[u8]) -> bool {
    let text = encoding_rs::UTF_8.decode(&start[..start.len().min(1024)]).0;
    ["<?xml", "<testsuite", "<!--"].iter().any(|opening| text.trim_start().starts_with(opening))
}

/// Reads one report. One that goes wrong after a failure yields what was read, marked as cut.
pub fn read(xml: &[u8]) -> Result<Scan, Error> {
    let mut found = Found::default();
    let ending = read_into(xml, &mut found);
    let scan = scan_of(found);
    match ending {
        Ok(()) => Ok(scan),
        Err(error) if scan.failures.is_empty() => Err(error),
        Err(_) => Ok(Scan { cut: true, ..scan }),
    }
}

/// Reads all JUnit reports in a zip file. The scan is cut if a report could not be read whole.
pub fn read_artifact(zip: &[u8]) -> Result<Scan, Error> {
    let mut archive = ZipArchive::new(Cursor::new(zip))?;
    let mut found = Found::default();
    found.cut = archive.len() > limits::ARTIFACT_FILES;
    // The sizes that an archive declares are not trusted: what is unpacked is counted.
    let mut bytes_left = limits::ARTIFACT_UNPACKED_BYTES;
    for index in 0..archive.len().min(limits::ARTIFACT_FILES) {
        let Ok(file) = archive.by_index(index) else {
            found.cut = true;
            continue;
        };
        if !file.name_raw().to_ascii_lowercase().ends_with(b".xml") {
            continue;
        }
        let (mut xml, room) = (Vec::new(), bytes_left.min(limits::JUNIT_BYTES));
        let is_whole =
            file.take(room as u64 + 1).read_to_end(&mut xml).is_ok() && xml.len() <= room;
        bytes_left = bytes_left.saturating_sub(xml.len());
        let is_read =
            is_whole && matches!(read_into(&xml, &mut found), Ok(()) | Err(Error::NotJunit));
        found.cut |= !is_read;
    }
    Ok(scan_of(found))
}

fn scan_of(mut found: Found) -> Scan {
    let (mut failures, mut retried) = (found.end_step(false), found.retried.into_vec());
    // Names and messages are attributes, which are not cleaned as lines are.
    failures.iter_mut().chain(&mut retried).for_each(redact_failure);
    Scan { failures, retried, cut: found.cut, ..Scan::default() }
}

/// The encoding that the XML declaration names, or UTF-8.
fn encoding(xml: &[u8]) -> &'static Encoding {
    let start = String::from_utf8_lossy(&xml[..xml.len().min(200)]);
    let declared = match quick_xml::Reader::from_str(start.trim_start()).read_event() {
        Ok(Event::Decl(declaration)) => {
            declaration.encoding().and_then(|label| Encoding::for_label(label.ok()?.as_bytes()))
        }
        _ => None,
    };
    // A declaration that could be read this way is not in UTF-16, whatever it says.
    declared.map_or(encoding_rs::UTF_8, Encoding::output_encoding)
}

fn read_into(xml: &[u8], found: &mut Found) -> Result<(), Error> {
    if xml.len() > limits::JUNIT_BYTES {
        return Err(Error::TooLarge);
    }
    let text = encoding(xml).decode(xml).0;
    let mut reader = quick_xml::Reader::from_str(text.trim_start());
    reader.config_mut().expand_empty_elements = true;
    let mut document = Document::default();
    loop {
        match reader.read_event()? {
            Event::Start(element) => document.open(&element)?,
            Event::End(_) => document.close(found),
            Event::Text(text) => document.text(&text.xml10_content()),
            Event::CData(text) => document.text(&text.xml10_content()),
            // Entities that a document declares itself are never expanded.
            Event::GeneralRef(entity) => match entity.resolve_char_ref() {
                Ok(Some(character)) => document.text(character.encode_utf8(&mut [0; 4])),
                _ => document.text(resolve_predefined_entity(&entity).unwrap_or("")),
            },
            Event::Eof if document.writer.is_none() => return Err(Error::NotJunit),
            Event::Eof if !document.open.is_empty() => return Err(Error::Unfinished),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Case,
    /// The first failure of a case.
    Failure,
    /// What a case printed.
    Printed,
    Other,
}

#[derive(Default)]
struct Document {
    /// The root's name, by which some tools sign a report.
    writer: Option<String>,
    open: Vec<Element>,
    case: Case,
}

impl Document {
    fn open(&mut self, element: &BytesStart) -> Result<(), Error> {
        let attribute = |name: &str| {
            let attribute = element.try_get_attribute(name).ok()??;
            let value = attribute.normalized_value(XmlVersion::default()).ok()?;
            Some(head(&value, limits::NAME_BYTES).to_owned()).filter(|value| !value.is_empty())
        };
        let tag = element.local_name();
        if self.open.len() >= limits::JUNIT_DEPTH {
            return Err(Error::TooDeep);
        }
        if self.writer.is_none() && !matches!(tag.as_ref(), "testsuites" | "testsuite") {
            return Err(Error::NotJunit);
        }
        let in_case = self.open.last() == Some(&Element::Case);
        let outcome = match tag.as_ref() {
            "failure" | "error" => CaseResult::Failed,
            "flakyFailure" | "flakyError" => CaseResult::PassedOnRetry,
            _ => CaseResult::Passed,
        };
        self.open.push(match tag.as_ref() {
            "testsuites" | "testsuite" if self.writer.as_deref().is_none_or(str::is_empty) => {
                self.writer = Some(attribute("name").unwrap_or_default());
                Element::Other
            }
            "testcase" => {
                let [name, class] =
                    ["name", "classname"].map(|it| attribute(it).unwrap_or_default());
                self.case = Case { name, class, file: attribute("file"), ..Case::default() };
                Element::Case
            }
            "system-out" | "system-err" if in_case => Element::Printed,
            _ if in_case && outcome > self.case.outcome => {
                (self.case.outcome, self.case.message) = (outcome, attribute("message"));
                self.case.details.clear();
                Element::Failure
            }
            _ => Element::Other,
        });
        Ok(())
    }

    fn text(&mut self, text: &str) {
        match self.open.last() {
            Some(Element::Failure) => self.case.details.push_str(text),
            Some(Element::Printed) => self.case.printed.push_str(text),
            _ => {}
        }
    }

    fn close(&mut self, found: &mut Found) {
        if self.open.pop() == Some(Element::Case) {
            std::mem::take(&mut self.case).report(self.writer.as_deref().unwrap_or(""), found);
        }
    }
}
