//! One reader for each tool's output. All of them are on at once, since one job runs many tools.

pub(super) mod cargo;
pub(super) mod ctest;
mod found;
pub(super) mod go;
pub(super) mod googletest;
pub(super) mod jest;
mod lit;
mod make;
pub(super) mod nextest;
pub(super) mod pytest;
mod test_failure;
mod unittest;
pub(super) mod vitest;

pub(super) use found::Found;
pub(super) use lit::LitAndNinja;
pub(super) use test_failure::{TestFailure, opening_lines};

/// A reader of one format. It is given clean lines, without the Actions runner's marks.
pub(super) trait Reader: Send + Sync {
    /// Reads a line. Returns whether the line is this tool's, and so no other reader's.
    fn read(&mut self, line: &str, found: &mut Found) -> bool;

    /// Whether it is in a block of which it needs every line. Otherwise it is sure to see only the lines near a cue.
    fn is_inside(&self) -> bool;

    /// The step has ended, perhaps in the middle of a block.
    fn close(&mut self, found: &mut Found);
}

/// What each reader must not miss, besides the words of any error.
pub(super) const CUES: &[&str] = &[
    lit::CUES,
    nextest::CUES,
    ctest::CUES,
    googletest::CUES,
    pytest::CUES,
    cargo::CUES,
    go::CUES,
    vitest::CUES,
    make::CUES,
];

/// A tool that runs another stands before it.
pub(super) fn all() -> Vec<Box<dyn Reader>> {
    vec![
        Box::<LitAndNinja>::default(),
        Box::<nextest::Nextest>::default(),
        Box::<ctest::Ctest>::default(),
        Box::<googletest::Googletest>::default(),
        Box::<pytest::Pytest>::default(),
        Box::<unittest::Unittest>::default(),
        Box::<cargo::Cargo>::default(),
        Box::<go::Go>::default(),
        Box::<vitest::Vitest>::default(),
        Box::<jest::Jest>::default(),
        Box::<make::Make>::default(),
    ]
}
