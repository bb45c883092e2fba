//! The versions that a job installed, as its package managers print them, and which of those
//! packages a failure involves.

use std::sync::LazyLock;

use regex::Regex;

use super::line;
use crate::limits;
use crate::model::{ChangedPackage, Failure, Installed, Kind};
use crate::text::re;

/// Installing comes before testing, so the rest of a long log is not looked at.
const READ_BYTES: usize = 8 * 1024 * 1024;
const MOST_PACKAGES: usize = 5000;
/// Of one package in one log, and of changed packages in one failure.
const MOST_KEPT: usize = 4;
const RUNNER_IMAGE: &str = "runner image";

/// Lines that name one package, each with the name and then the version in a group. None matches a
/// package that is installed from a folder, which is the project's own.
static ONE_PACKAGE: LazyLock<Regex> = LazyLock::new(|| {
    let formats = [
        // pip, and uv or `pip freeze`
        r"Requirement already satisfied: NAME[ <>=!~\[;].*\(VERSION\)$",
        r"(?:\+ )?NAME==VERSION$",
        // conda's plan, and the tables of mamba and `conda list`
        r"NAME +\S+::\S+?-([0-9][^-\s]*)-[^-\s]+ *$",
        r"(?:\+ )?NAME {2,}VERSION {2,}[A-Za-z0-9_]+(?: {2,}[A-Za-z].*)?$",
        // pnpm; the trees of npm and Yarn; npm's and Yarn's downloads
        r"(?:\+|add) NAME VERSION(?: \(.*\))?$",
        r"[│├└─┬+`| -]+ NAME@VERSION$",
        r"npm http .*/NAME/-/\S+?-([0-9]+\.[0-9]+\.\S+)\.tgz",
        r".*YN0013: │ NAME@npm:VERSION ",
        // Cargo, Go and Bundler
        r"(?:Compiling|Checking|Downloaded) NAME VERSION$",
        r"go: (?:downloading|added) NAME VERSION$",
        r"(?:Installing|Using) NAME VERSION(?:$| \(| with )",
    ];
    let pattern = format!("^(?:{})", formats.join("|"))
        .replace("NAME", "((?:@[A-Za-z0-9_.-]+/)?[A-Za-z][A-Za-z0-9_./-]{0,100}?)")
        .replace("VERSION", r"(v?[0-9]+\.[0-9A-Za-z.+!_-]{1,60})");
    Regex::new(&pattern).expect("a valid pattern")
});

/// Reads a log chunk by chunk.
#[derive(Default)]
pub struct PackageReader {
    installed: Installed,
    /// The start of a line that the last chunk did not finish.
    partial: Vec<u8>,
    bytes: usize,
    /// The last line named the runner's image, and the next gives its version.
    follows_image: bool,
}

impl PackageReader {
    /// Reads the next chunk. Returns whether more is wanted.
    pub fn push(&mut self, chunk: &[u8]) -> bool {
        let chunk = &chunk[..chunk.len().min(READ_BYTES - self.bytes)];
        self.bytes += chunk.len();
        for piece in chunk.split_inclusive(|&byte| byte == b'\n') {
            let room = limits::LINE_BYTES - self.partial.len();
            self.partial.extend_from_slice(&piece[..piece.len().min(room)]);
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
        self.bytes < READ_BYTES
    }

    pub fn finish(mut self) -> Installed {
        self.end_line();
        self.installed
    }

    fn end_line(&mut self) {
        let raw = std::mem::take(&mut self.partial);
        let raw = String::from_utf8_lossy(&raw);
        let line = line::clean(&raw);
        let line = line.trim();
        if let Some(list) = line.strip_prefix("Successfully installed ") {
            for (name, version) in list.split(' ').filter_map(|it| it.rsplit_once('-')) {
                self.add(name, version);
            }
        } else if let Some(version) = line.strip_prefix("Version: ").filter(|_| self.follows_image)
        {
            self.add(RUNNER_IMAGE, version);
        } else if let Some(found) = ONE_PACKAGE.captures(line) {
            let mut groups = found.iter().skip(1).flatten().map(|group| group.as_str());
            if let Some((name, version)) = groups.next().zip(groups.next()) {
                self.add(name, version);
            }
        }
        self.follows_image = line.starts_with("Image: ");
    }

    fn add(&mut self, name: &str, version: &str) {
        if self.installed.len() < MOST_PACKAGES && name.len() + version.len() <= 200 {
            let versions = self.installed.entry(name.to_lowercase()).or_default();
            if versions.len() < MOST_KEPT && versions.iter().all(|known| known != version) {
                versions.push(version.to_owned());
            }
        }
    }
}

/// The installed packages that a failure's error or its frames name.
pub fn involved<'a>(failure: &Failure, installed: &'a Installed) -> Vec<&'a str> {
    let spelling = |text: &str| text.to_lowercase().replace('_', "-").replace('\\', "/");
    let error = failure.symptom.as_ref().map_or("", |symptom| &symptom.line);
    // A test's runner is in every failure. A linter's findings are its own work.
    let tool = failure.command.iter().flatten().take(3).filter(|_| failure.kind != Kind::Test);
    let said = spelling(&Vec::from_iter(tool.map(String::as_str).chain([error])).join(" "));
    let words = re!(r"@?[a-z0-9][a-z0-9./-]*[a-z0-9]").find_iter(&said).map(|word| word.as_str());
    let words = Vec::from_iter(words.flat_map(|word| [word, word.split('.').next().unwrap_or("")]));

    let frames = spelling(&format!("{error}\n{}\n{}", failure.files.join("\n"), failure.output));
    // Where package managers unpack: under a folder of their own, or beside the version.
    let unpacked = re!(concat!(
        r"(?:-packages|node-modules)/((?:@[a-z0-9.-]+/)?[a-z0-9-]+)",
        r"|/pkg/mod/([^@\s]+)@v|/([a-z][a-z0-9-]*?)-[0-9]+\.[0-9][^/\s]*/",
    ));
    let folders =
        unpacked.captures_iter(&frames).filter_map(|it| it.iter().skip(1).flatten().next());
    let folders = Vec::from_iter(folders.map(|folder| folder.as_str().replace('!', "")));
    let is_of_the_image = re!(r"(^|[ '\x22])/(usr|opt)/|command not found|program files");
    let is_named = |name: &&str| {
        let name = spelling(name);
        words.contains(&name.as_str())
            || folders.contains(&name)
            || name == RUNNER_IMAGE && is_of_the_image.is_match(&said)
    };
    installed.keys().map(String::as_str).filter(is_named).collect()
}

/// Those of these packages that the red run has in a version that the green run lacks.
pub fn changed(names: &[&str], green: &Installed, red: &Installed) -> Vec<ChangedPackage> {
    let changed = names.iter().filter_map(|&name| {
        let (old, new) = (green.get(name)?, red.get(name)?);
        let to = new.iter().rfind(|version| !old.contains(version))?;
        let from = old.iter().rfind(|version| !new.contains(version)).or(old.last())?;
        Some(ChangedPackage { name: name.to_owned(), from: from.clone(), to: to.clone() })
    });
    changed.take(MOST_KEPT).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Class, Symptom};

    fn read(log: &str) -> Installed {
        let mut reader = PackageReader::default();
        log.as_bytes().chunks(7).for_each(|chunk| assert!(reader.push(chunk)));
        reader.finish()
    }

    fn spelled(log: &str) -> String {
        let each =
            |(name, versions): (String, Vec<String>)| format!("{name} {}", versions.join(" "));
        Vec::from_iter(read(log).into_iter().map(each)).join(", ")
    }

    #[test]
    fn each_package_manager_is_read() {
        for (log, expected) in [
            ("Successfully installed Tile-Kit-1.2 rope-3.0rc1\r\n", "rope 3.0rc1, tile-kit 1.2"),
            ("Requirement already satisfied: rope>=2 in ./lib (from tile) (3.1.0)", "rope 3.1.0"),
            ("2031-01-02T03:04:05.1234567Z  + rope==3.1.0", "rope 3.1.0"),
            ("  rope   conda-forge/linux-64::rope-3.1.0-py312h1_0 ", "rope 3.1.0"),
            ("  + rope   3.1.0  py312h1_0  conda-forge   7MB", "rope 3.1.0"),
            ("rope      3.1.0     pypi_0    pypi", "rope 3.1.0"),
            ("+ @acme/rope 3.1.0 (4.0.0 is available)", "@acme/rope 3.1.0"),
            ("├── rope@3.1.0\n└─ @acme/tile@1.0.0", "@acme/tile 1.0.0, rope 3.1.0"),
            ("npm http fetch GET 200 https://r.example/rope/-/rope-3.1.0.tgz 9ms", "rope 3.1.0"),
            ("➤ YN0013: │ rope@npm:3.1.0 can't be found in the cache", "rope 3.1.0"),
            ("   Compiling rope v3.1.0\n    Checking rope v2.0.0", "rope v3.1.0 v2.0.0"),
            ("go: downloading git.example/a/rope v3.1.0", "git.example/a/rope v3.1.0"),
            (
                "Installing rope 3.1.0 with native extensions\nUsing tile 1.0",
                "rope 3.1.0, tile 1.0",
            ),
            ("Version: 2.3.1\nImage: ubuntu-24.04\nVersion: 20310102.1", "runner image 20310102.1"),
            (" + toy==0.1 (from file:///w/toy)\n   Compiling toy v0.1.0 (/w/toy)", ""),
        ] {
            assert_eq!(spelled(log), expected, "{log}");
        }
    }

    #[test]
    fn a_package_is_involved_if_the_error_or_a_frame_names_it() {
        let installed = read("Successfully installed tile_kit-1.2 rope-3.0\n+ git.example/a/b 1.0");
        let named = |error: &str, output: &str| {
            let symptom = Some(Symptom::new(Class::Expectation, error, error, false));
            let failure = Failure { symptom, output: output.into(), ..Failure::default() };
            involved(&failure, &installed).join(" ")
        };
        assert_eq!(named("ImportError: no name 'x' in 'rope.knots'", ""), "rope");
        assert_eq!(named("KeyError", r"C:\py\site-packages\tile_kit\cut.py:3"), "tile_kit");
        assert_eq!(
            named("panicked", "at /c/registry/src/i-6f17/tile-kit-1.2.0/src/a.rs"),
            "tile_kit"
        );
        assert_eq!(
            named("panic", "\t/go/pkg/mod/git.example/a/b@v1.0.0/b.go:3"),
            "git.example/a/b"
        );
        assert_eq!(named("KeyError: 'europe'", "import rope\nsrc/rope/a.py:3"), "");
    }

    #[test]
    fn only_a_version_that_the_green_run_lacked_is_a_change() {
        let green = read("Successfully installed rope-3.0 tile-1.0");
        let red = read("Successfully installed rope-3.1 tile-1.0 knot-2.0");
        let rope = ChangedPackage { name: "rope".into(), from: "3.0".into(), to: "3.1".into() };
        assert_eq!(changed(&["knot", "rope", "tile"], &green, &red), [rope]);
    }
}
