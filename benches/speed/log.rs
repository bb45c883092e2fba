//! Reading a large job log, against ripgrep. Each runs as a process of its own on the same cached
//! file.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::{Figure, Target, median, peak_memory};

/// With this variable set to a log's path, the benchmark only reads that log.
pub const CHILD: &str = "ALIBI_BENCH_LOG";
const BYTES: usize = 200_000_000;

/// Mostly progress and passing tests, with warnings, names that hold "Error", and a failure now and
/// then. Returns how many failures it wrote.
fn write_log(path: &Path) -> Result<usize> {
    let (mut log, mut written, mut failures) = (BufWriter::new(File::create(path)?), 0, 0);
    for number in 0.. {
        let text = match number % 20_000 {
            0 => {
                failures += 1;
                format!(
                    "FAILED: lib/Part/CMakeFiles/Part.dir/File{number}.cpp.o\n/usr/bin/clang++ -O2 -c File{number}.cpp\n\
                     /src/llvm/lib/Part/File{number}.cpp:10:3: error: use of undeclared identifier 'name{number}'\n1 error generated."
                )
            }
            line if line % 500 == 250 => {
                format!(
                    "/src/llvm/lib/Part/File{number}.cpp:7:9: warning: unused variable 'x' [-Wunused]"
                )
            }
            line if line % 100 == 50 => {
                format!(
                    "[{line}/20000] Building CXX object lib/Support/CMakeFiles/Support.dir/Error{number}.cpp.o"
                )
            }
            line if line % 100 == 75 => {
                format!("PASS: Clang :: Sema/error-recovery-{number}.cpp ({line} of 20000)")
            }
            line if line < 10_000 => {
                format!(
                    "[{line}/20000] Building CXX object lib/Part/CMakeFiles/Part.dir/File{number}.cpp.o"
                )
            }
            line => format!("PASS: LLVM :: CodeGen/Generic/case-{number}.ll ({line} of 20000)"),
        };
        for line in text.lines() {
            let line = format!("2026-01-02T03:04:05.{:07}Z {line}\n", number % 10_000_000);
            log.write_all(line.as_bytes())?;
            written += line.len();
        }
        if written >= BYTES {
            break;
        }
    }
    log.flush()?;
    Ok(failures)
}

pub fn child(path: &Path) -> Result<()> {
    let failures = alibi::internals::bench::read_log(File::open(path)?)?;
    println!("{failures} {}", peak_memory(std::process::id())?);
    Ok(())
}

fn run(command: &mut Command) -> Result<(Duration, String)> {
    let start = Instant::now();
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok((start.elapsed(), String::from_utf8(output.stdout)?))
}

pub fn measure() -> Result<Vec<Figure>> {
    let file = tempfile::NamedTempFile::new()?;
    let failures = write_log(file.path())?;
    let (mut ours, mut theirs, mut memory) = (Vec::new(), Vec::new(), 0f64);
    for _ in 0..7 {
        theirs.push(
            run(Command::new("rg").args(["-c", "-e", "FAILED", "-e", "error:"]).arg(file.path()))?
                .0,
        );
        let (time, output) = run(Command::new(std::env::current_exe()?).env(CHILD, file.path()))?;
        let (found, peak) = output.trim().split_once(' ').context("no result")?;
        ensure!(found.parse::<usize>()? == failures, "found {found} of {failures} failures");
        memory = memory.max(peak.parse()?);
        ours.push(time);
    }
    let (ours, theirs) = (median(ours), median(theirs));
    Ok(vec![
        Figure {
            what: "reading a 200 MB log, times ripgrep's time".into(),
            value: ours.div_duration_f64(theirs),
            target: Target::AtMost(3.0),
            readings: format!("{ours:.0?} against {theirs:.0?}"),
        },
        Figure {
            what: "memory for it, MB".into(),
            value: memory,
            target: Target::AtMost(64.0),
            readings: String::new(),
        },
    ])
}
