//! One reader for each tool's output. All of them are on at once, since one job runs many tools.

mod blocks;
pub(super) mod cargo;
pub(super) mod ctest;
mod diagnostics;
mod found;
pub(super) mod go;
pub(super) mod googletest;
mod javascript;
pub(super) mod jest;
mod lit;
mod make;
pub(super) mod nextest;
pub(super) mod pytest;
mod ruby;
mod runners;
mod test_failure;
mod unittest;
pub(super) mod vitest;

pub(super) use diagnostics::Diagnostics;
pub(super) use found::Found;
pub(super) use test_failure::{TestFailure, opening_lines};

/// A reader of one format. It is given clean lines, without the Actions runner's marks.
trait Reader: Send + Sync {
    /// Reads a line. Returns whether the line is this tool's, and so no other reader's.
    fn read(&mut self, line: &str, found: &mut Found) -> bool;

    /// Whether it is in a block of which it needs every line. Otherwise it is sure to see only the
    /// lines near a cue.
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
    runners::CUES,
    diagnostics::CUES,
    pytest::CUES,
    cargo::CUES,
    go::CUES,
    vitest::CUES,
    make::CUES,
];

/// The readers of one program's output.
#[derive(Default)]
pub(super) struct Readers(Vec<Box<dyn Reader>>);

impl Readers {
    pub fn of_llvm() -> Self {
        Self(vec![Box::<lit::LitAndNinja>::default()])
    }

    /// A tool that runs another stands before it.
    pub fn all() -> Self {
        let mut readers: Vec<Box<dyn Reader>> = vec![
            Box::<lit::LitAndNinja>::default(),
            Box::<nextest::Nextest>::default(),
            Box::<ctest::Ctest>::default(),
            Box::<googletest::Googletest>::default(),
            Box::<pytest::Pytest>::default(),
            Box::<cargo::Cargo>::default(),
            Box::<go::Go>::default(),
            Box::<vitest::Vitest>::default(),
            Box::<jest::Jest>::default(),
            Box::<make::Make>::default(),
        ];
        for format in runners::FORMATS {
            readers.push(Box::new(blocks::Blocks::new(format)));
        }
        Self(readers)
    }

    /// Offers a line until a reader takes it. A reader inside a block is asked first, so that what
    /// a test prints stays that test's output.
    pub fn read(&mut self, line: &str, found: &mut Found) -> bool {
        let first = self.0.iter().position(|reader| reader.is_inside());
        let others = (0..self.0.len()).filter(|&at| Some(at) != first);
        first.into_iter().chain(others).any(|at| self.0[at].read(line, found))
    }

    pub fn is_inside(&self) -> bool {
        self.0.iter().any(|reader| reader.is_inside())
    }

    pub fn close(&mut self, found: &mut Found) {
        self.0.iter_mut().for_each(|reader| reader.close(found));
    }
}
