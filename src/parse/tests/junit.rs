//! JUnit reports, alone and in an artifact.

use std::io::{Cursor, Write};

use zip::write::{SimpleFileOptions, ZipWriter};

use super::tools::rows;
use crate::limits;
use crate::parse::junit::{Error, read, read_artifact};

const FAILED: &str =
    r#"<testcase classname="toy.GearTest" name="spins"><failure message="a &lt; b"/></testcase>"#;
const ROW: &str = "junit :: toy.GearTest.spins | - | a < b";

fn report(name: &str, cases: &str) -> Vec<u8> {
    format!(r#"<?xml version="1.0"?><testsuites><testsuite name="{name}">{cases}</testsuite></testsuites>"#).into()
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn failures_and_retries_are_read_and_passes_and_skips_are_not() {
    let others = r#"<testcase name="ok"/><testcase name="off"><skipped/></testcase>
        <testcase classname="toy" name="cold"><flakyFailure message="busy"/></testcase>"#;
    let scan = read(&report("toy", &format!("{FAILED}{others}"))).unwrap();
    assert_eq!(rows(&scan.failures), [ROW]);
    assert_eq!(rows(&scan.retried), ["junit :: toy.cold | - | busy"]);
}

#[test]
fn a_known_tools_test_has_the_name_that_its_log_gives_it() {
    let case = r#"<testcase classname="t.test_gear.TestGear" name="test_spin[a.b]"><error><![CDATA[E   assert 1 ]]>&gt; 2</error></testcase>"#;
    let expected =
        "pytest :: t/test_gear.py::TestGear::test_spin[a.b] | t/test_gear.py | assert 1 > 2";
    assert_eq!(rows(&read(&report("pytest", case)).unwrap().failures), [expected]);
}

#[test]
fn a_report_that_cannot_be_read_whole_is_cut_or_an_error_and_never_a_pass() {
    let whole = report("toy", FAILED);
    for end in 0..whole.len() {
        assert!(read(&whole[..end]).map_or(true, |scan| scan.cut), "{end}");
    }
    assert!(matches!(read(b"<coverage/>"), Err(Error::NotJunit)));
    assert!(matches!(
        read(&report("toy", &"<a>".repeat(limits::JUNIT_DEPTH))),
        Err(Error::TooDeep)
    ));
    assert!(matches!(read(&vec![b' '; limits::JUNIT_BYTES + 1]), Err(Error::TooLarge)));
}

#[test]
fn declared_entities_are_not_expanded() {
    let xml = r#"<!DOCTYPE a [<!ENTITY e "secret">]><testsuite><testcase name="a"><failure>x&e;y</failure></testcase></testsuite>"#;
    assert_eq!(read(xml.as_bytes()).unwrap().failures[0].output, "xy\n");
}

#[test]
fn an_artifact_yields_its_reports_and_ignores_other_files() {
    let files = [
        ("a/TEST.XML", &report("toy", FAILED)[..]),
        ("coverage.xml", b"<coverage/>"),
        ("a.txt", b"<"),
    ];
    let scan = read_artifact(&zipped(&files)).unwrap();
    assert_eq!((rows(&scan.failures), scan.cut), (vec![ROW.to_owned()], false));
    assert!(matches!(read_artifact(b"no zip"), Err(Error::Zip(_))));
}

#[test]
fn an_artifact_that_unpacks_beyond_the_limit_is_cut() {
    let bomb = vec![b' '; limits::JUNIT_BYTES + 1];
    let scan =
        read_artifact(&zipped(&[("big.xml", &bomb), ("a.xml", &report("toy", FAILED))])).unwrap();
    assert_eq!((scan.failures.len(), scan.cut), (1, true));
}

#[test]
fn line_endings_change_nothing() {
    let xml = "<testsuite>\n<testcase name='a'><failure>Error: stuck\n  at spin (t/a.js:1:2)</failure></testcase></testsuite>";
    for ending in ["\r", "\r\n"] {
        assert_eq!(
            read(xml.replace('\n', ending).as_bytes()).unwrap(),
            read(xml.as_bytes()).unwrap()
        );
    }
}

#[test]
fn the_declared_encoding_is_honoured() {
    let xml = b"<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?><testsuite><testcase name=\"caf\xe9\"><failure/></testcase></testsuite>";
    assert_eq!(crate::parse::Report::read_log(&xml[..]).unwrap().failures[0].name, "caf\u{e9}");
}
