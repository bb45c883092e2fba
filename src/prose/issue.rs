//! Reads an issue for the tests, errors and builders that it is about.

use indexmap::IndexSet;

use super::mention::{self, Mention, Spot};
use super::systems::Systems;
use super::test_name::{self, TestName};
use crate::model::Symptom;
use crate::parse::{line, symptoms_in};
use crate::prose::titles::references;
use crate::text::{head, re};

/// GitHub keeps no longer body.
const BODY_BYTES: usize = 64 * 1024;
const MENTIONS: usize = 64;
const BUILDERS: usize = 12;

/// How clearly an issue is about CI.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    #[default]
    Other,
    /// Tests that fail somewhere.
    Tests,
    /// This project's builders or checks.
    Ci,
}

/// Empty when the issue is not about CI.
#[derive(Default)]
pub struct IssueReading {
    pub topic: Topic,
    /// It says that the failure comes and goes.
    pub flaky: bool,
    /// It points to more than one run on one pull request: to a builder, or to other pull
    /// requests.
    pub widespread: bool,
    /// Its title says that something hangs.
    pub hangs: bool,
    /// Its title says that something does not work.
    pub outage: bool,
    /// Those in its title.
    pub systems: Systems,
    pub mentions: Vec<Mention>,
    /// Those of other tools than lit.
    pub tests: Vec<TestName>,
    pub symptoms: Vec<Symptom>,
    /// Words that may be a builder's name, and `builders/N` from links.
    pub builders: Vec<String>,
    /// The builds that it links to, as `builders/N/builds/M`.
    pub builds: Vec<String>,
}

impl IssueReading {
    pub fn new(title: &str, body: &str, labels: &[String]) -> Self {
        let body = head(body, BODY_BYTES);
        let (prose, logs) = split(body);
        let prose = format!("{title}\n{prose}");
        let flaky = is_flaky(&prose) || labels.iter().any(|label| label.starts_with("flak"));
        let topic = topic(&prose, &logs, labels, flaky);
        if topic == Topic::Other {
            return Self::default();
        }
        let lines: Vec<_> = logs.lines().chain(prose.lines()).map(line::clean).collect();
        let quoted = prose.split('`').skip(1).step_by(2);
        Self {
            topic,
            flaky,
            widespread: is_widespread(&prose),
            hangs: re!(r"(?i)(?-u:\b)(time[sd]? ?outs?|timing out|hang(s|ing)?)(?-u:\b)").is_match(title),
            outage: re!(
                r"(?i)(?-u:\b)(fail|down|broken|offline|outage|red(?-u:\b)|stuck|flak|space|hang|time[sd]? ?out)"
            )
            .is_match(title)
                && references(title).is_empty(),
            systems: Systems::named_in(title),
            mentions: mentions(title, &prose, &logs),
            tests: test_name::named_in(&prose, &logs),
            symptoms: symptoms_in(lines.iter().map(|text| &**text).chain(quoted)),
            builders: if topic == Topic::Ci {
                premerge_jobs(title).chain(builders(&prose)).collect()
            } else {
                Vec::new()
            },
            builds: builds(&prose),
        }
    }

    /// What a comment on an issue about CI says by itself.
    pub fn of_comment(body: &str) -> Self {
        Self::new("CI", body, &[])
    }

    /// The link errors that it calls flaky.
    pub fn families(&self) -> impl Iterator<Item = String> {
        self.symptoms.iter().filter(|_| self.flaky).filter_map(Symptom::family)
    }
}

/// What stands outside fences and what inside, without pins and the bots' stock sentences.
fn split(body: &str) -> (String, String) {
    let stock = [
        "If these failures are unrelated",
        "This test is ",
        "Here is the relevant piece",
        "<summary>Here is",
    ];
    let (mut prose, mut logs, mut fence) = (String::new(), String::new(), None);
    for text in body.lines().map(|text| text.strip_prefix("> ").unwrap_or(text)) {
        let info = text.trim_start().strip_prefix("```");
        let part = match (info.filter(|info| !info.trim_start_matches('`').contains('`')), fence) {
            (Some(info), _) => {
                fence = fence.is_none().then(|| info.trim());
                continue;
            }
            (None, Some("alibi")) => continue,
            (None, Some(_)) => &mut logs,
            (None, None) if stock.iter().any(|sentence| text.starts_with(sentence)) => continue,
            (None, None) => &mut prose,
        };
        part.push_str(text);
        part.push('\n');
    }
    (prose, logs)
}

fn is_flaky(prose: &str) -> bool {
    let denied_or_guessed = re!(concat!(
        r"(?i-u)(\b(not|never|no longer|rather than)|n't)( (a|an|be|to|just|seem|look|appear|like|really))* ",
        r"(flak|intermittent|sporadic|spurious|random|non-?determinis)[a-z]*|\b(broken|existing) or flak[a-z]*|\bflak[a-z]* or broken",
    ));
    re!(concat!(
        r"(?i-u)\b(flak|intermittent|sporadic|spurious|unstable|unreliable|occasional|periodic|transient|racy\b|randomly|at random",
        r"|non-?determinis|now and then|from time to time|on and off|at times|once in a while|every so often|rare occasion",
        r"|(random|sometimes|often|frequent(ly)?|regularly|rarely|keeps) ([a-z-]+ ){0,2}(fail|tim(e|ing)|hang|crash|segfault)",
        r"|(fail(s|ing|ed)?|times out|timing out|hangs|crashes) ([a-z]+ )?(often|frequently|regularly|sometimes)",
        r"|pass(es|ed) (on|after) (a )?re-?(run|try))",
    ))
    .is_match(&denied_or_guessed.replace_all(prose, ""))
}

fn is_widespread(prose: &str) -> bool {
    let places = re!(concat!(
        r"(?i-u)#/?builders/|\b(build ?bots?|bots|post-?commit)\b",
        r"|\b(other|another|several|many|multiple|various|most|every|all)( [a-z,]+){0,2} (PRs?|pull requests?|patches|jobs)\b",
    ));
    places.is_match(prose) || !references(prose).is_empty()
}

fn topic(prose: &str, logs: &str, labels: &[String], flaky: bool) -> Topic {
    let ours = re!(concat!(
        r"(?i-u)#/?builders/|llvm-project/actions/runs/|\b(build ?bots?|bots?|pre-?merge|pre-?commit|presubmit|post-?commit)\b",
        r"|\b(on|the) builders?\b|builder `|build and test (linux|windows)|Test Results|unrelated (PR|change|patch)|\bmy (PR|patch)\b",
    ));
    let tests = re!(
        r"(?-u)\bCI\b|(?i:\btests?\b(?u:.)*\b(fail|time|hang|crash|broke)|\bfail(?u:.)*\btests?\b|\bunrelated\b)"
    );
    let lit = re!(r"TEST '.*' FAILED|(Failed|Unresolved|Timed Out) Tests \(|FAIL: .*::");
    let labelled = |names: &[&str]| labels.iter().any(|label| names.contains(&label.as_str()));
    let title = prose.lines().next().unwrap_or("");
    if labelled(&["infrastructure", "flake"])
        || ours.is_match(prose)
        || re!(r"(?-u)\bCI\b").is_match(title)
    {
        Topic::Ci
    } else if flaky
        || labelled(&["test-suite"])
        || tests.is_match(prose)
        || lit.is_match(logs)
        || lit.is_match(prose)
        || is_about_a_failing_test(title)
    {
        Topic::Tests
    } else {
        Topic::Other
    }
}

/// "`TestRope.py` times out", which never says "test".
fn is_about_a_failing_test(title: &str) -> bool {
    re!(
        r" :: |(?-u:\b)Test[A-Z]|Tests?\.[A-Za-z]|\.(ll|mir|mlir|test)(?-u:\b)|[A-Za-z]\.[A-Za-z]+/"
    )
    .is_match(title)
        && re!(r"(?i-u)\b(fail|time[sd]? ?out|timing out|hang|crash|broke|unresolved)")
            .is_match(title)
}

fn mentions(title: &str, prose: &str, logs: &str) -> Vec<Mention> {
    let mut found = mention::read(title, Spot::Title);
    let mut in_commands = Vec::new();
    for text in prose.lines().skip(1).chain(logs.lines()) {
        let text = line::clean(text);
        let text = line::unquoted(&text).trim_start_matches(['|', ' ']);
        let passed = re!(
            r"^(PASS|XFAIL|UNSUPPORTED|SKIPPED|FLAKYPASS|[0-9.]+s): |^\[ +OK \]|(note|warning): "
        )
        .is_match(text);
        if found.len() >= MENTIONS
            || passed
            || line::is_progress(text)
            || text.starts_with('#') && line::frame(text).is_some()
        {
            continue;
        }
        if let Some((_, case)) = text.split_once("--gtest_filter=") {
            add(&mut found, mention::read(case, Spot::Body));
        } else if !line::is_command(text) {
            add(&mut found, mention::read(text, Spot::Body));
        } else if in_commands.len() < MENTIONS / 4 {
            let inputs = text.split(' ').filter(|word| {
                word.contains("test/") || word.contains("test\\") || word.starts_with("Test")
            });
            add(
                &mut in_commands,
                inputs.flat_map(|word| mention::read(word, Spot::Command)).collect(),
            );
        }
    }
    found.extend(mention::loose_cases(&found, prose));
    found.extend(in_commands);
    found.truncate(MENTIONS);
    found
}

fn add(known: &mut Vec<Mention>, mentions: Vec<Mention>) {
    for mention in mentions {
        if known.len() < MENTIONS && !known.contains(&mention) {
            known.push(mention);
        }
    }
}

/// The premerge jobs that a title is about, as [`mention::builder_names`] spells them.
fn premerge_jobs(title: &str) -> impl Iterator<Item = String> {
    let is_about_premerge = re!(r"(?i-u)\b(pre-?merge|pre-?commit|presubmit|CI)\b").is_match(title);
    let platforms =
        re!(r"(?i-u)\b(linux|windows|macos)\b").find_iter(title).filter(move |_| is_about_premerge);
    platforms.map(|platform| format!("premerge {}", platform.as_str().to_lowercase()))
}

fn builders(prose: &str) -> Vec<String> {
    // A staging server numbers its builders anew.
    let prose = re!(r"/staging/#/?builders/").replace_all(prose, "");
    let names = re!(r"builders/[0-9]+|[a-z][a-z0-9_]*(?:-[A-Za-z0-9_]+)+").find_iter(&prose);
    let is_builder = |name: &&str| *name != "llvm-project" && !name.starts_with("issuecomment");
    let names = IndexSet::<&str>::from_iter(names.map(|name| name.as_str()).filter(is_builder));
    names.into_iter().take(BUILDERS).map(str::to_owned).collect()
}

fn builds(prose: &str) -> Vec<String> {
    let links = re!(r"(/staging/#/?)?builders/[0-9]+/builds/[0-9]+")
        .find_iter(prose)
        .map(|link| link.as_str());
    links.filter(|link| link.starts_with("builders")).take(BUILDERS).map(str::to_owned).collect()
}
