//! Runs the real server against the tests' stand-ins for GitHub and Buildbot on loopback, delivers
//! three real CI comments and a made-up one as signed webhooks, and prints each thread. With
//! `--stay` it stays up to show the pages.

#[path = "demo/shop.rs"]
mod shop;

use std::io::{self, Write};

use alibi_kit::*;
use clap::Parser;

/// Alibi with no account and no network.
#[derive(Parser)]
struct Options {
    /// Keep serving the pages until Ctrl-C.
    #[arg(long)]
    stay: bool,
}

/// How much of a CI comment is printed.
const REPORT_LINES: usize = 5;
/// No comment and no issue tells of it. Only main's builds do.
const FLAKY_ON_MAIN: &str = "MLIR :: Pass/pass-timing.mlir";

#[tokio::main]
async fn main() -> io::Result<()> {
    let options = Options::parse();
    let mut world = World::new().await;
    // Reading a month of history takes a while on a busy machine.
    world.patience *= 5;
    make_up_history(&world);
    let shop = shop::make_up(&world);
    world.watch_buildbot().start().await;

    let [timeout, crash, link_error] = Example::ALL.map(|number| world.example(number));
    let unlucky = open_pull(&world, "llvm/lib/Support/Path.cpp");
    unlucky.premerge(Premerge::linux([Failure::test(FLAKY_ON_MAIN)]));
    world.settle().await;
    timeout.expect(Verdict::Unrelated);
    crash.expect(Verdict::Unclear);
    link_error.expect(Verdict::Unrelated);
    unlucky.expect(Verdict::Unrelated).says("It is flaky on main");
    let pulls = [timeout, crash, link_error, unlucky];
    let threads = pulls.each_ref().map(thread).concat();
    let mut out = io::stdout();
    write!(out, "{threads}")?;
    let threads = shop::play(&world, &shop).await.each_ref().map(thread).concat();
    write!(
        out,
        "Beyond LLVM: {}, a made-up pytest project with no settings.\n\n{threads}",
        shop.repo.name()
    )?;

    write!(out, "{}", shop::settle_by_a_rerun(&world, &shop).await)?;

    if options.stay {
        let repository = world.app().url(&format!("/repos/{}", world.repo.name()));
        writeln!(
            out,
            "The pages, with a made-up month of history. Ctrl-C ends the demo.\n  {repository}"
        )?;
        for pull in &pulls {
            writeln!(out, "  {repository}/pull/{}", pull.number)?;
        }
        tokio::signal::ctrl_c().await?;
    } else {
        writeln!(out, "To see the pages too: cargo run --example demo -- --stay")?;
    }
    world.stop().await;
    Ok(())
}

fn thread(pull: &Pull) -> String {
    let mut text = format!("━━ #{} {}\n", pull.number, pull.title());
    for comment in pull.comments() {
        let (author, body) = (comment.author(), comment.body());
        let lines: Vec<&str> = body.lines().filter(|line| !line.starts_with("<!--")).collect();
        let shown = if author == BOT { lines.len() } else { lines.len().min(REPORT_LINES) };
        text += &format!("\n{author} wrote:\n");
        text.extend(lines[..shown].iter().flat_map(|line| ["│ ", line, "\n"]));
        if shown < lines.len() {
            text += &format!("│ … {} more lines\n", lines.len() - shown);
        }
    }
    let labels = pull.labels();
    text + &format!(
        "\nLabel: {}\n\n",
        if labels.is_empty() { "none".to_owned() } else { labels.join(", ") }
    )
}

/// A month of invented pull requests: three flaky tests, a full disk, and two real breaks.
fn make_up_history(world: &World) {
    const FILES: [&str; 4] = [
        "llvm/lib/Support/StringMap.cpp",
        "bolt/lib/Core/Relocation.cpp",
        "flang/lib/Lower/Bridge.cpp",
        "llvm/lib/Transforms/Scalar/SROA.cpp",
    ];
    const BREAKS: [(i64, &str); 2] =
        [(20, "llvm/lib/Analysis/Loads.cpp"), (9, "clang/lib/Sema/SemaCast.cpp")];
    let tracked = Failure::timeout("lldb-api :: functionalities/attach/TestAttach.py");
    let untracked = Failure::test("Clang :: Modules/prune-cache.m");
    let full_disk = Failure::target(
        "bin/clang",
        "ld.lld: error: failed to write output: No space left on device",
    );
    world.time.ago(days(29), || {
        let title = "lldb-api :: functionalities/attach/TestAttach.py times out on the buildbots";
        world
            .repo
            .issue(title, &tracked.output())
            .by("contributor-1")
            .label("infrastructure")
            .open()
    });

    let opened = std::cell::Cell::new(0);
    for day in (2..=28).rev() {
        let open = || open_pull(world, FILES[opened.replace(opened.get() + 1) % FILES.len()]);
        world.time.ago(days(day), || {
            for _ in 0..[1, 0, 2, 0, 1][day as usize % 5] + i64::from(day < 8) {
                world.builder("lldb-x86_64-debian").reports(&open(), [tracked.clone()]);
            }
            if day % 3 == 0 {
                world.builder("clang-aarch64-quick").reports(&open(), [untracked.clone()]);
            }
            for _ in [15, 14, 14, 14, 13].into_iter().filter(|full| *full == day) {
                open().premerge(Premerge::linux([full_disk.clone()]));
            }
            let builder = world.builder("premerge-monolithic-linux");
            builder.passes();
            if day % 8 == 0 {
                builder.fails([Failure::test(FLAKY_ON_MAIN)]);
            }
            builder.passes();
        });
        for (_, file) in BREAKS.into_iter().filter(|(broken, _)| *broken == day) {
            break_and_revert(world, file, days(day) - hours(3));
        }
    }
}

fn break_and_revert(world: &World, file: &str, age: jiff::SignedDuration) {
    let builder = world.builder("clang-ppc64le-rhel");
    let pull = world.time.ago(age, || {
        let pull = open_pull(world, file);
        builder.reports(
            &pull,
            [Failure::compile(file, "unused variable 'Size' [-Werror,-Wunused-variable]")],
        );
        pull
    });
    world.time.ago(age - hours(2), || {
        pull.revert();
        builder.passes();
    });
}

fn open_pull(world: &World, file: &str) -> Pull {
    let (project, name) =
        (file.split('/').next().unwrap_or(file), file.rsplit('/').next().unwrap_or(file));
    let pull = world.repo.pull([file]).open();
    // Two pull requests with one title would count as landings of one change.
    pull.set_title(
        &pull.author(),
        &format!("[{project}] Made-up change {} to {name}", pull.number),
    );
    pull
}
