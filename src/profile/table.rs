//! The reach table: what a project's build graph and the text of its tests say. `docs/reach.md`
//! describes the rows.
//!
//! The rows are sorted by key and searched where they lie, so the table costs nothing to load.

use crate::text::{file_name, folder};

#[derive(Clone, Copy, Debug, Default)]
pub struct Table(pub(super) &'static str);

/// An executable, or a library that a test can load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Program(u32);

/// A set of programs, as lists of ranges such as `1-3 7`.
#[derive(Clone, Debug, Default)]
pub struct Programs(Vec<&'static str>);

impl Programs {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn includes(&self, program: Program) -> bool {
        self.includes_any(&[program])
    }

    pub fn includes_any(&self, programs: &[Program]) -> bool {
        let bounds = |range: &str| {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            Some(first.parse().ok()?..=last.parse().ok()?)
        };
        let mut ranges = self.0.iter().flat_map(|list| list.split(' ')).filter_map(bounds);
        !programs.is_empty()
            && ranges.any(|range| programs.iter().any(|program| range.contains(&program.0)))
    }
}

impl Table {
    /// A program by the name of its file, of a link to it or of its CMake target.
    pub fn program(self, name: &str) -> Option<Program> {
        self.get(&format!("program {name}"))?.parse().ok().map(Program)
    }

    /// Stands for all the programs that write code during the build.
    pub fn generators(self) -> Option<Program> {
        self.program("(generators)")
    }

    /// The programs that a compiled source file goes into. Who includes a header is not known.
    pub fn programs_of(self, file: &str) -> Option<Programs> {
        let is_compiled = [".cpp", ".cc", ".c"].iter().any(|extension| file.ends_with(extension));
        let unbuilt = || self.get(&format!("unbuilt {}", folder(file)));
        let is_built = || !unbuilt().is_some_and(|names| lists(names, file_name(file)));
        (is_compiled && is_built()).then(|| self.programs_of_folder(folder(file)))?
    }

    /// The programs that the sources directly in a folder go into.
    pub fn programs_of_folder(self, folder: &str) -> Option<Programs> {
        Some(Programs(vec![self.set(self.get(&format!("sources {folder}"))?)?]))
    }

    /// The programs that the sources in a folder or below it go into.
    pub fn programs_below(self, folder: &str) -> Programs {
        if !folder.contains('/') {
            return Programs(
                self.get(&format!("project {folder}"))
                    .and_then(|set| self.set(set))
                    .into_iter()
                    .collect(),
            );
        }
        let below = self.starting_with(format!("sources {folder}"));
        let inside = below.filter(|(rest, _)| rest.is_empty() || rest.starts_with('/'));
        Programs(inside.filter_map(|(_, set)| self.set(set)).collect())
    }

    /// Whether another test reads or includes this file. Paths of tests are in junit's spelling,
    /// here and below.
    pub fn is_shared(self, file: &str) -> bool {
        let shared = |above: &str| self.get(&format!("shared {above}"));
        folders_above(file)
            .any(|above| shared(above).is_some_and(|names| covers(names, above, file)))
    }

    /// The back ends that a test declares and its path does not name, in lower case.
    pub fn back_ends_of(self, test: &str) -> Vec<&'static str> {
        let in_folder = |above| {
            let rows = self.starting_with(format!("needs {above} "));
            rows.filter(move |(_, names)| covers(names, above, test)).map(|(back_end, _)| back_end)
        };
        folders_above(test).flat_map(in_folder).collect()
    }

    /// The programs of other projects that many of the tests in a folder run.
    pub fn often_run_in(self, folder: &str) -> impl Iterator<Item = &'static str> {
        self.get(&format!("often {folder}")).unwrap_or_default().split_whitespace()
    }

    /// Those that only a few of them run.
    pub fn seldom_run_in(self, folder: &str) -> impl Iterator<Item = &'static str> {
        self.get(&format!("seldom {folder}")).unwrap_or_default().split_whitespace()
    }

    fn set(self, number: &str) -> Option<&'static str> {
        self.get(&format!("set {number}"))
    }

    fn get(self, key: &str) -> Option<&'static str> {
        self.rows_from(key).next().filter(|(found, _)| *found == key).map(|(_, value)| value)
    }

    /// The rest of each key that starts this way, and its value.
    fn starting_with(self, start: String) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.rows_from(&start)
            .map_while(move |(key, value)| Some((key.strip_prefix(&start)?, value)))
    }

    /// The rows whose keys are not less than `key`.
    fn rows_from(self, key: &str) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        let text = self.0.as_bytes();
        // Both bounds are always at the start of a row.
        let (mut low, mut high) = (0, text.len());
        while low < high {
            let middle = low.midpoint(high);
            let start = memchr::memrchr(b'\n', &text[..middle]).map_or(0, |at| at + 1);
            // The tab after a key is less than any character of a longer key.
            if &text[start..] < key.as_bytes() {
                low =
                    memchr::memchr(b'\n', &text[middle..]).map_or(text.len(), |at| middle + at + 1);
            } else {
                high = start;
            }
        }
        self.0[low..].lines().filter_map(|row| row.split_once('\t'))
    }
}

fn folders_above(file: &str) -> impl Iterator<Item = &str> {
    file.rmatch_indices('/').map(|(at, _)| &file[..at])
}

/// Whether the names in a row for the folder `above` take in the file.
fn covers(names: &str, above: &str, file: &str) -> bool {
    lists(names, "**")
        || above == folder(file) && (lists(names, "*") || lists(names, file_name(file)))
}

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}
