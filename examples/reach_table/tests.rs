//! The table of a tiny invented tree.

use std::fs;
use std::path::Path;

use serde_json::json;

const FILES: &[(&str, &str)] = &[
    ("core/lib/Base/Rope.cpp", ""),
    ("core/lib/Base/RopeWindows.cpp", ""),
    ("core/lib/Fold/Fold.cpp", "#include \"../Shared/Tables.cpp\"\n"),
    ("core/lib/Shared/Tables.cpp", ""),
    ("core/utils/gen/Gen.cpp", ""),
    ("core/tools/fold/Main.cpp", ""),
    ("linker/Main.cpp", ""),
    ("core/test/Fold/base.c", "// RUN: fold %s\n"),
    (
        "core/test/Fold/more.c",
        "// REQUIRES: zed-registered-target\n// RUN: fold %S/Inputs/a.c | not link.zed\n#include \"base.c\"\n",
    ),
    ("core/test/Fold/Inputs/a.c", ""),
    (
        "core/test/Fold/Zed/own.c",
        "// REQUIRES: zed-registered-target\r\n// RUN: fold %S/../../Other/far.c\r\n",
    ),
    ("core/test/Other/far.c", "// RUN: fold %S/../../docs/fold.rst\n"),
    ("core/docs/fold.rst", ""),
    ("core/test/Wide/lit.local.cfg", "if not \"Wye\" in config.root.targets:\n"),
    ("core/test/API/TestRope.py", "@skipIfLLVMTargetMissing(\"Zed\")\n"),
];

/// Name, type, source and dependencies.
const TARGETS: &[(&str, &str, &str, &[&str])] = &[
    ("Base", "STATIC_LIBRARY", "lib/Base/Rope.cpp", &[]),
    ("gen", "EXECUTABLE", "utils/gen/Gen.cpp", &[]),
    ("FoldTables", "UTILITY", "lib/Fold/Fold.td", &["gen"]),
    ("Fold", "STATIC_LIBRARY", "lib/Fold/Fold.cpp", &["FoldTables"]),
    ("fold", "EXECUTABLE", "tools/fold/Main.cpp", &["Fold", "Base"]),
    ("link", "EXECUTABLE", "../linker/Main.cpp", &["Base"]),
];

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[test]
fn the_table_says_what_goes_into_each_program_and_what_tests_use() {
    let (source, build) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    FILES.iter().for_each(|(path, text)| write(&source.path().join(path), text));
    let reply = build.path().join(".cmake/api/v1/reply");
    for (name, kind, file, dependencies) in TARGETS {
        let target = json!({
            "id": name, "name": name, "type": kind, "paths": {"source": super::folder(file)},
            "sources": [{"path": file, "compileGroupIndex": file.ends_with(".cpp").then_some(0)}],
            "dependencies": Vec::from_iter(dependencies.iter().map(|id| json!({"id": id}))),
        });
        write(&reply.join(format!("target-{name}-{kind}.json")), &target.to_string());
    }
    let targets = Vec::from_iter(
        TARGETS
            .iter()
            .map(|(name, kind, ..)| json!({"jsonFile": format!("target-{name}-{kind}.json")})),
    );
    let codemodel = json!({"paths": {"source": source.path().join("core")}, "configurations": [{"targets": targets}]});
    write(&reply.join("codemodel-v2-0.json"), &codemodel.to_string());
    write(
        &build.path().join("build.ninja"),
        "COMMAND = cmake -E create_symlink link-9 ./bin/link.zed\n",
    );

    let table = super::table(source.path(), build.path()).unwrap();
    let rows: super::Rows = table
        .lines()
        .map(|row| row.split_once('\t').unwrap())
        .map(|(k, v)| (k.into(), v.into()))
        .collect();
    let programs = |key: &str| {
        let set = &rows[&format!("set {}", rows[key])];
        let holds = |number: &String| {
            let ranges =
                set.split(' ').map(|range| range.split_once('-').unwrap_or((range, range)));
            ranges.into_iter().any(|(first, last)| (first..=last).contains(&number.as_str()))
        };
        let names = rows
            .iter()
            .filter_map(|(key, number)| key.strip_prefix("program ").filter(|_| holds(number)));
        names.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(programs("sources core/lib/Base"), "fold link link.zed");
    assert_eq!(programs("sources core/lib/Fold"), "fold");
    assert_eq!(programs("sources core/lib/Shared"), "fold");
    assert_eq!(programs("sources core/utils/gen"), "(generators) fold gen");
    assert_eq!(programs("project linker"), "link link.zed");

    let of_files = table.lines().filter(|row| {
        ["needs", "often", "seldom", "shared", "unbuilt"].iter().any(|it| row.starts_with(it))
    });
    let expected = [
        "needs core/test/API zed\tTestRope.py",
        "needs core/test/Fold zed\tmore.c",
        "needs core/test/Wide wye\t**",
        "often core/test/Fold\tlink.zed",
        "shared core/docs\tfold.rst",
        "shared core/test/Fold\tbase.c",
        "shared core/test/Other\tfar.c",
        "unbuilt core/lib/Base\tRopeWindows.cpp",
    ];
    assert_eq!(of_files.collect::<Vec<_>>(), expected);
}

#[test]
fn a_build_folder_without_a_code_model_is_explained() {
    let empty = tempfile::tempdir().unwrap();
    let error = super::table(empty.path(), empty.path()).unwrap_err();
    assert!(error.to_string().contains("query/codemodel-v2"), "{error}");
}
