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
    case().issue(wandering("Windows", ERROR)).gives("unrelated by known_flake: tracked family");
    case().issue(wandering("Windows", &ERROR.replace("lld-link", "ld.lld"))).gives("unclear");
    case().issue(wandering("Windows", &ERROR.replace("undefined", "duplicate"))).gives("unclear");
    case().issue(wandering("Linux", ERROR)).gives("unclear");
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
