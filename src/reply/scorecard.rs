//! The scorecard: first verdicts against how the alarms were settled, and what the figures cannot
//! show.

use super::Context;
use super::inert::code;
use super::page::{bullets, counted};
use super::render::terminal;
use super::verdict::{VERDICTS, word};
use crate::verdict::Verdict;
use crate::verdict::replay::{Replayed, ReplayedPull, Scorecard};
use crate::verdict::settle::{Proof, Settlement};

/// One of the three figures that the scorecard leads with.
pub struct Figure {
    pub name: &'static str,
    pub count: usize,
    pub of: usize,
    /// The same count of pull requests, since one mistake can fail twenty jobs: "3 of 4 pull
    /// requests had all their false alarms cleared". Empty if there is none.
    pub of_pulls: String,
}

impl Figure {
    /// `pulls` has, for each pull request, how many of its alarms count and of how many.
    fn new(name: &'static str, pulls: &[(usize, usize)], matching: usize, had: &str) -> Self {
        let of_pulls = match pulls.len() {
            0 => String::new(),
            all => format!("{matching} of {} had {had}", counted(all, "pull request")),
        };
        let (count, of) = (pulls.iter().map(|it| it.0).sum(), pulls.iter().map(|it| it.1).sum());
        Self { name, count, of, of_pulls }
    }
}

/// Rounding never turns some into none or into all.
pub fn percent(count: usize, of: usize) -> Option<String> {
    let rounded = (count * 100 + of / 2).checked_div(of)?;
    Some(match rounded {
        0 if count > 0 => "<1%".into(),
        100 if count < of => ">99%".into(),
        _ => format!("{rounded}%"),
    })
}

pub fn figures(card: &Scorecard) -> [Figure; 3] {
    let is_cleared = |alarm: &Replayed| alarm.first.verdict == Verdict::Unrelated;
    let is_unsettled = |alarm: &Replayed| alarm.outcome() == Settlement::Unsettled;
    // For each pull request that has alarms of that outcome: how many of them count, and of how
    // many.
    let by_pull = |outcome: Option<Settlement>, counts: &dyn Fn(&Replayed) -> bool| {
        let of_pull = |pull: &ReplayedPull| {
            let alarms =
                pull.alarms.iter().filter(|it| outcome.is_none_or(|of| it.outcome() == of));
            (alarms.clone().filter(|alarm| counts(alarm)).count(), alarms.count())
        };
        Vec::from_iter(card.pulls.iter().map(of_pull).filter(|&(_, of)| of > 0))
    };
    let false_alarms = by_pull(Some(Settlement::FalseAlarm), &is_cleared);
    let real_breaks = by_pull(Some(Settlement::RealBreak), &is_cleared);
    let alarms = by_pull(None, &is_unsettled);
    let with_any = |pulls: &[(usize, usize)]| pulls.iter().filter(|(count, _)| *count > 0).count();
    let (excused, unsettled) = (with_any(&real_breaks), with_any(&alarms));
    let cleared = false_alarms.iter().filter(|(count, of)| count == of).count();
    [
        Figure::new(
            "False alarms cleared",
            &false_alarms,
            cleared,
            "all their false alarms cleared",
        ),
        Figure::new("Real breaks excused", &real_breaks, excused, "a real break excused"),
        Figure::new("Alarms still unsettled", &alarms, unsettled, "an alarm left unsettled"),
    ]
}

/// As Markdown. It is for people to paste, so it has no bound on its length.
pub fn markdown(card: &Scorecard, context: &Context) -> String {
    if card.pulls.is_empty() {
        return opening(card, context);
    }
    format!("{}\n\n{}", lead(card), details(card, context))
}

/// All that follows the three figures, as Markdown.
pub fn details(card: &Scorecard, context: &Context) -> String {
    let mut rows: Vec<_> =
        table(card).iter().map(|row| format!("| {} |", row.join(" | "))).collect();
    rows.insert(1, format!("|---|{}", "--:|".repeat(VERDICTS.len())));
    [opening(card, context), rows.join("\n"), closing(card, context)].join("\n\n")
}

pub fn text(card: &Scorecard, context: &Context) -> String {
    let opening = terminal(&opening(card, context));
    if card.pulls.is_empty() {
        return opening;
    }
    let rows: Vec<_> = table(card).iter().map(|row| row.join("   ")).collect();
    format!(
        "{}\n{opening}\n{}\n\n{}",
        terminal(&lead(card)),
        rows.join("\n"),
        terminal(&closing(card, context))
    )
}

/// How an alarm turned out, in a few words.
pub fn settlement(proof: Option<Proof>) -> &'static str {
    match proof {
        Some(Proof::PersonSaidUnrelated) => "false: a person said so",
        Some(Proof::MainWasBroken) => "false: main was broken",
        Some(Proof::Outage) => "false: an outage",
        Some(Proof::PassedAgain) => "false: passed again",
        Some(Proof::Flake) => "false: flaky on main",
        Some(Proof::PersonSaidRelated) => "real: a person said so",
        Some(Proof::BrokeMain) => "real: broke main",
        Some(Proof::FixedByPush) => "real: fixed by a push",
        None => "unsettled",
    }
}

const CAVEATS: [&str; 4] = [
    "An alarm is a real break if one of its failures is, and false if all are. Only builds, \
     re-runs and a person's word settle a failure.",
    "The unsettled alarms are no fair sample: an abandoned pull request, or a test that failed \
     once and passed after a push, stays unsettled.",
    "A revert settles a failure only if main's builds show that it cured it.",
    "A back-fill cannot see logs that have expired, nor what an issue or a description said \
     before it was edited.",
];

/// What a reader must know before trusting the figures.
pub fn caveats(card: &Scorecard) -> Vec<String> {
    let mut caveats = Vec::from(CAVEATS.map(String::from));
    caveats.extend(super::reruns::reruns_spent(&card.reruns));
    let blind = card.alarms().filter(|alarm| !alarm.files_known).count();
    caveats.extend((blind > 0).then(|| {
        let alarms = counted(blind, "alarm");
        format!("The changed files of {alarms} are unknown, mostly because of a later push.")
    }));
    caveats
}

fn lead(card: &Scorecard) -> String {
    let figures = figures(card);
    let of_alarms = figures.iter().map(|&Figure { name, count, of, .. }| {
        let share = percent(count, of).map(|share| format!(" ({share})")).unwrap_or_default();
        format!("**{name}:** {count} of {of}{share}")
    });
    let of_pulls = figures.iter().map(|it| it.of_pulls.clone()).filter(|line| !line.is_empty());
    bullets(of_alarms.chain(of_pulls))
}

fn opening(card: &Scorecard, context: &Context) -> String {
    let repository = code(context.repository.as_deref().unwrap_or_default());
    let Some((first, last)) = card.period() else {
        return format!("No CI failure of {repository} is stored.");
    };
    format!(
        "{} on {} of {repository}, from {} to {}. Each is counted under its first \
         verdict, which uses only what was known when it was raised.",
        counted(card.alarms().count(), "alarm"),
        counted(card.pulls.len(), "pull request"),
        first.strftime("%F"),
        last.strftime("%F"),
    )
}

/// A column for each first verdict and a row for each way in which an alarm was settled, padded to
/// line up.
fn table(card: &Scorecard) -> Vec<Vec<String>> {
    let row = |name: &str, cell: &dyn Fn(Verdict) -> String| {
        let cells = VERDICTS.map(|verdict| format!("{:>1$}", cell(verdict), word(verdict).len()));
        [format!("{name:23}")].into_iter().chain(cells).collect()
    };
    let counts = |name: &str, wanted: &dyn Fn(&Replayed) -> bool| {
        row(name, &|verdict| {
            card.alarms().filter(|it| it.first.verdict == verdict && wanted(it)).count().to_string()
        })
    };
    let mut proofs: Vec<_> = card.alarms().map(Replayed::proof).collect();
    proofs.sort_by_key(|proof| (proof.is_none(), *proof));
    proofs.dedup();
    let mut rows = vec![row("How it turned out", &|verdict| word(verdict).into())];
    rows.extend(
        proofs.into_iter().map(|proof| counts(settlement(proof), &|alarm| alarm.proof() == proof)),
    );
    rows.push(counts("all alarms", &|_| true));
    rows
}

fn closing(card: &Scorecard, context: &Context) -> String {
    let excused = card.excused().map(|(pull, alarm)| {
        let (place, how) =
            (context.place(&alarm.run.source, alarm.run.job), settlement(alarm.proof()));
        format!(
            "{}: {}, on {place} ({how}).",
            context.pull(Some(pull.number), alarm.comment),
            code(&pull.title)
        )
    });
    let excused = match bullets(excused) {
        list if list.is_empty() => " none.".to_owned(),
        list => format!("\n{list}"),
    };
    let caveats = bullets(caveats(card));
    format!("**The real breaks that were excused:**{excused}\n\nHow to read this:\n{caveats}")
}
