//! What polling costs of GitHub's rate limit while nothing happens.

use std::time::Duration;

use alibi_kit::{Job, World, days, hours, minutes};

use crate::{Figure, Target, reduced};

const REPOSITORIES: usize = 100;

/// The dearest case: the repositories are new, so each is polled every minute. They have no
/// settings file, whose 404 is counted, and the hourly new token changes every ETag.
pub async fn measure() -> Vec<Figure> {
    let (mut world, count) = (World::new().await, reduced(REPOSITORIES, 10));
    world.patience = Duration::from_secs(1800);
    world.github.webhooks.turn_off();
    for number in 1..count {
        let repo = world.github.create_repo(&format!("llvm/idle-{number}"));
        world.time.ago(days(5), || {
            repo.issue("An old question", "").open().comment("someone", "An old answer.");
            repo.run_on_main("Tests", [Job::passed("unit")]);
        });
        repo.install();
    }
    world.set("--poll-seconds", 60).start().await;
    world.pass(minutes(5)).await;
    world.github.expire_tokens();
    world.github.calls.clear();
    world.pass(hours(1)).await;
    // GitHub counts neither a refused token nor the App's own calls against an installation.
    let mut counted = world.github.calls.counted();
    counted.retain(|call| call.status != Some(401) && !call.path.starts_with("/app/"));
    let all = world.github.calls.all().len();
    vec![Figure {
        what: format!("counted calls in a simulated hour, for {REPOSITORIES} idle repositories"),
        value: (counted.len() * REPOSITORIES) as f64 / count as f64,
        target: Target::AtMost(1000.0),
        readings: format!("{} of {all} requests, for {count} repositories", counted.len()),
    }]
}
