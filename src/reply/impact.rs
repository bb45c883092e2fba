//! The words for how a change relates to a failure.

use super::inert::{code, code_up_to};
use super::page::list;
use crate::impact::{Distance, Nearness, Touch};

pub fn out_of_reach(changed: &[String], place: &str, why: Distance) -> String {
    let (changed, place) = (list(changed.iter().map(|path| code_up_to(path, 120))), code(place));
    let what = match why {
        Distance::Prose => format!("documentation ({changed})"),
        Distance::OtherTests => format!("other tests ({changed})"),
        Distance::OtherTool => format!("another tool ({changed})"),
        Distance::OtherTarget => format!("another target ({changed})"),
        Distance::OtherProgram => {
            return format!(
                "This pull request changes only {changed}, which no program behind {place} is built from."
            );
        }
        Distance::OtherProject | Distance::Mixed => changed,
    };
    format!("This pull request changes only {what}, which {place} does not depend on.")
}

pub fn touch(file: &str, what: &Touch) -> String {
    let file = code(file);
    match what {
        Touch::Test => format!("the test itself, {file}"),
        Touch::Source => format!("{file}, the file with the error"),
        Touch::NamedFile => format!("{file}, which the failure names"),
        Touch::Symbol(symbol) => {
            format!("{}, which the error names, in {file}", code_up_to(symbol, 160))
        }
    }
}

pub fn nearness(how: &Nearness) -> String {
    match how {
        Nearness::Component(component) => {
            format!("in the same component ({})", code_up_to(component, 100))
        }
        Nearness::Crashed(program) => {
            format!("a part of {}, which crashed", code_up_to(program, 100))
        }
        Nearness::TestFile => "which holds the test".into(),
        Nearness::BuildFile => "and a build file can cause this kind of error".into(),
        Nearness::Referrer => "which needs the missing symbol".into(),
        Nearness::Tool(program) => {
            format!("a part of {}, which is used here", code_up_to(program, 100))
        }
        Nearness::Configuration => "which configures the test".into(),
        Nearness::OwnBuildFile => "the build file of the folder that does not build".into(),
        Nearness::Generator(file) => {
            format!("a part of the generator of {}", code_up_to(file, 160))
        }
        Nearness::CiScripts => "which helps to run CI".into(),
    }
}
