//! Runs the real server against the tests' stand-in GitHub on loopback, delivers three real CI comments as signed
//! webhooks, and prints each thread. With `--stay` it stays up to show the pages.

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

#[tokio::main]
async fn main() -> io::Result<()> {
    let options = Options::parse();
    let mut world = World::new().await;
    make_up_history(&world);
    world.start().await;

    let pulls = Example::ALL.map(|number| world.example(number));
    world.settle().await;
    let threads = pulls.each_ref().map(thread).concat();
    let mut out = io::stdout();
    write!(out, "{threads}")?;

    if options.stay {
        let repository = world.app().url(&format!("/repos/{}", world.repo.name()));
        writeln!(out, "The pages, with a made-up month of history. Ctrl-C ends the demo.\n  {repository}")?;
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
    text + &format!("\nLabel: {}\n\n", if labels.is_empty() { "none".to_owned() } else { labels.join(", ") })
}

/// A month of invented pull requests: two flaky tests, a full disk, and two real breaks.
fn make_up_history(world: &World) {
    const FILES: [&str; 4] = [
        "llvm/lib/Support/StringMap.cpp",
        "bolt/lib/Core/Relocation.cpp",
        "flang/lib/Lower/Bridge.cpp",
        "llvm/lib/Transforms/Scalar/SROA.cpp",
    ];
    let tracked = Failure::timeout("lldb-api :: functionalities/attach/TestAttach.py");
    let untracked = Failure::test("Clang :: Modules/prune-cache.m");
    let full_disk = Failure::target("bin/clang", "ld.lld: error: failed to write output: No space left on device");
    world.time.ago(days(29), || {
        let title = "lldb-api :: functionalities/attach/TestAttach.py times out on the buildbots";
        world.repo.issue(title, &tracked.output()).by("contributor-1").label("infrastructure").open()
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
        });
    }
    for (day, file) in [(20, "llvm/lib/Analysis/Loads.cpp"), (9, "clang/lib/Sema/SemaCast.cpp")] {
        let pull = world.time.ago(days(day), || {
            let pull = open_pull(world, file);
            let failure = Failure::compile(file, "unused variable 'Size' [-Werror,-Wunused-variable]");
            world.builder("clang-ppc64le-rhel").reports(&pull, [failure]);
            pull
        });
        world.time.ago(days(day) - hours(2), || pull.revert());
    }
}

fn open_pull(world: &World, file: &str) -> Pull {
    let (project, name) = (file.split('/').next().unwrap_or(file), file.rsplit('/').next().unwrap_or(file));
    let pull = world.repo.pull([file]).open();
    // Two pull requests with one title would count as landings of one change.
    pull.set_title(&pull.author(), &format!("[{project}] Made-up change {} to {name}", pull.number));
    pull
}
