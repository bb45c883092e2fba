//! One failure, and how lit and ninja print it.

use std::fmt::Write;

const CHECKOUT: &str = "/build/llvm-project";
const STARS: &str = "********************";

#[derive(Clone, Debug)]
pub struct Failure {
    pub(crate) kind: Kind,
    /// A test as lit spells it, or a ninja target.
    pub(crate) name: String,
    said: String,
    /// The premerge advisor's reason to excuse it.
    pub(crate) advice: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Test,
    Timeout,
    Target,
    Step,
}

impl Failure {
    fn new(kind: Kind, name: &str, said: &str) -> Self {
        Self { kind, name: name.to_owned(), said: said.to_owned(), advice: None }
    }

    /// A lit test such as `LLVM :: CodeGen/X86/add.ll`, failing on a `CHECK` line of its own.
    pub fn test(name: &str) -> Self {
        let (suite, path) = split(name);
        let (file, stem) = (
            format!("{CHECKOUT}/{}/test/{path}", suite.to_lowercase()),
            path.replace(['/', '.', '-'], "_"),
        );
        let said = format!(
            "{file}:12:10: error: CHECK: expected string not found in input\n; CHECK: call void @{stem}()\n         ^"
        );
        Self::new(Kind::Test, name, &said)
    }

    /// A lit test that runs out of time.
    pub fn timeout(name: &str) -> Self {
        Self::new(Kind::Timeout, name, "")
    }

    /// A source file, by its path in the repository, that does not compile.
    pub fn compile(path: &str, error: &str) -> Self {
        let (directory, file) = path.rsplit_once('/').expect("a path with a directory");
        let library = directory.rsplit('/').next().unwrap_or(directory);
        let built_in = directory
            .strip_prefix("llvm/")
            .map_or_else(|| format!("tools/{directory}"), str::to_owned);
        let object = format!("{built_in}/CMakeFiles/{library}.dir/{file}.o");
        let said = format!(
            "/usr/bin/clang++ -O2 -o {object} -c {CHECKOUT}/{path}\n\
             {CHECKOUT}/{path}:42:7: error: {error}\n1 error generated."
        );
        Self::target(&object, &said)
    }

    /// A target such as `bin/opt` that lacks a symbol.
    pub fn link(target: &str, symbol: &str) -> Self {
        let said = format!(
            ": && /usr/bin/clang++ -fuse-ld=lld -o {target} && :\nld.lld: error: undefined symbol: {symbol}\n\
             >>> referenced by main.cpp\n\
             clang++: error: linker command failed with exit code 1 (use -v to see invocation)"
        );
        Self::target(target, &said)
    }

    /// Any ninja target, with what follows its `FAILED:` line.
    pub fn target(name: &str, output: &str) -> Self {
        Self::new(Kind::Target, name, output)
    }

    /// Output that is neither a test's nor a target's, such as that of a failed checkout.
    pub fn step(output: &str) -> Self {
        Self::new(Kind::Step, "", output)
    }

    /// Replaces what the failing tool printed.
    pub fn saying(self, output: &str) -> Self {
        Self { said: output.to_owned(), ..self }
    }

    /// Premerge marks it `(Likely Already Failing)`, as failing at the base commit.
    pub fn already_failing(self) -> Self {
        Self { advice: Some("This test is already failing at the base commit."), ..self }
    }

    /// Premerge marks it `(Likely Already Failing)`, as flaky.
    pub fn flaky_in_main(self) -> Self {
        Self { advice: Some("This test is flaky in main."), ..self }
    }

    /// What lit or ninja records of it, as someone would paste it into an issue.
    pub fn output(&self) -> String {
        let exit = match self.kind {
            Kind::Step => return self.said.clone(),
            Kind::Target => return format!("FAILED: [code=1] {} \n{}", self.name, self.said),
            Kind::Test => "Exit Code: 1",
            Kind::Timeout => "Exit Code: -9\nTimeout: Reached timeout of 60 seconds",
        };
        let mut text = format!("{exit}\n\nCommand Output (stdout):\n--\n# RUN: at line 1\n");
        text += "/build/bin/tool input | /build/bin/FileCheck input\n# executed command: /build/bin/tool input\n";
        if !self.said.is_empty() {
            let quoted: String = self.said.lines().flat_map(|line| ["# | ", line, "\n"]).collect();
            let _ = writeln!(
                text,
                "# .---command stderr------------\n{quoted}# `-----------------------------"
            );
        }
        text + "# error: command failed with exit status: 1\n\n--"
    }

    pub(crate) fn is_test(&self) -> bool {
        matches!(self.kind, Kind::Test | Kind::Timeout)
    }

    pub(crate) fn lit_code(&self) -> &'static str {
        if self.kind == Kind::Timeout { "TIMEOUT" } else { "FAIL" }
    }

    /// A test's output between lit's banners.
    pub(crate) fn lit_block(&self) -> String {
        format!("{STARS} TEST '{}' FAILED {STARS}\n{}\n\n{STARS}\n", self.name, self.output())
    }

    /// Buildbot's name for a test's own log.
    pub(crate) fn log_name(&self) -> String {
        let (suite, path) = split(&self.name);
        format!("{}: {suite}::{}", self.lit_code(), path.rsplit('/').next().unwrap_or(path))
    }

    pub(crate) fn junit_suite(&self) -> String {
        split(&self.name).0.replace('.', "-")
    }

    pub(crate) fn junit_name(&self) -> String {
        let (suite, path) = (self.junit_suite(), split(&self.name).1);
        match path.rsplit_once('/') {
            Some((directories, file)) => {
                format!("{suite}.{}/{file}", directories.replace('.', "_"))
            }
            None => format!("{suite}.{suite}/{path}"),
        }
    }
}

fn split(test: &str) -> (&str, &str) {
    test.rsplit_once(" :: ").expect("a test's name like `Suite :: path`")
}

/// The build's output, with those of `failures` that are no tests.
pub(crate) fn ninja_log(failures: &[Failure]) -> String {
    let mut log =
        "[1/900] Building CXX object lib/Support/CMakeFiles/LLVMSupport.dir/APInt.cpp.o\n"
            .to_owned();
    for failure in failures.iter().filter(|failure| failure.kind == Kind::Target) {
        let _ = writeln!(
            log,
            "{}\n[2/900] Linking CXX static library lib/libLLVMSupport.a",
            failure.output()
        );
    }
    if failures.iter().any(|failure| failure.kind == Kind::Target) {
        log += "ninja: build stopped: subcommand failed.\n";
    }
    log.extend(
        failures
            .iter()
            .filter(|failure| failure.kind == Kind::Step)
            .map(|failure| failure.output() + "\n"),
    );
    log
}

/// lit's output, with those of `failures` that are tests.
pub(crate) fn lit_log(failures: &[Failure]) -> String {
    let mut log =
        "-- Testing: 9000 tests, 64 workers --\nPASS: lit :: usage.py (1 of 9000)\n".to_owned();
    for (position, test) in failures.iter().filter(|failure| failure.is_test()).enumerate() {
        let _ = write!(
            log,
            "{}: {} ({} of 9000)\n{}",
            test.lit_code(),
            test.name,
            position + 2,
            test.lit_block()
        );
    }
    for (kind, heading) in [(Kind::Timeout, "Timed Out"), (Kind::Test, "Failed")] {
        let names: Vec<&str> =
            failures.iter().filter(|it| it.kind == kind).map(|it| it.name.as_str()).collect();
        if !names.is_empty() {
            let _ = writeln!(
                log,
                "{STARS}\n{heading} Tests ({}):\n  {}\n",
                names.len(),
                names.join("\n  ")
            );
        }
    }
    log + "\nTesting Time: 300.00s\n\nTotal Discovered Tests: 9000\n"
}
