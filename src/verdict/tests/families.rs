//! What a link error must share with a flake that wanders.

use super::*;

const ERROR: &str = "lld-link: error: undefined symbol: llvm::other()";

fn case() -> Case {
    Case::of(link_error("tool", "Ledger::closeBooks()")).patching(FAR, "+int Tidy;")
}

fn wandering(place: &str, error: &str) -> Issue {
    issue(-20.0, &format!("Linking on {place} fails intermittently"), &fenced(error))
}

#[test]
fn a_family_has_one_tool_one_error_and_one_platform() {
    case().issue(wandering("Windows", ERROR)).gives("unrelated: tracked family");
    case().issue(wandering("Windows", &ERROR.replace("lld-link", "ld.lld"))).gives("unclear");
    case().issue(wandering("Windows", &ERROR.replace("undefined", "duplicate"))).gives("unclear");
    case().issue(wandering("Linux", ERROR)).gives("unclear");
}

#[test]
fn witnesses_on_another_platform_make_no_family() {
    let witnessed = |platform: &str| {
        let sighting = |number| {
            let source = crate::model::Source::Premerge { platform: platform.into() };
            let report = Report { source, ..link_error("other", &format!("symbol{number}")) };
            Sighting { passed_on_rerun: true, ..seen(number, -9.0, report) }
        };
        (1..=3).map(sighting).fold(case(), Case::seen)
    };
    witnessed("Windows").gives("unrelated: seen_elsewhere family");
    witnessed("Linux").gives("unclear");
}

#[test]
fn a_cut_file_list_or_the_symbols_own_file_is_not_clear_of_it() {
    for case in [
        case().pull(|pull| pull.changed_files = Some(2)),
        case().patching("llvm/lib/IR/Ledger.cpp", "+int Tidy;"),
    ] {
        case.issue(wandering("Windows", ERROR)).gives("unclear: linked diff_not_clear");
    }
}
