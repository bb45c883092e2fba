//! For the operator: when each repository was last heard of, so that silence is not taken for health.

use anyhow::Result;
use jiff::Timestamp;
use maud::{Markup, html};

use crate::store::StoredRepo;
use crate::web::Site;

pub async fn table(site: &Site, repos: &[StoredRepo]) -> Result<Markup> {
    let (now, mut rows) = (site.sources.clock.now(), Vec::new());
    for repo in repos.iter().filter(|repo| repo.installation.is_some()) {
        rows.push((repo, site.sources.store.freshness(repo.id).await?));
    }
    Ok(html! {
        h2 { "Last heard of" }
        table {
            thead { tr { th { "Repository" } th { "Completed poll" } th { "Build of main" } th { "Present trouble" } } }
            tbody {
                @for (repo, freshness) in &rows {
                    tr {
                        td { (repo.name) }
                        td { @if site.options.poll.is_some() { (ago(freshness.polled_at, now)) } @else { "polling is off" } }
                        td {
                            @if site.sources.buildbot.is_some() { "Buildbot: " (ago(freshness.last_build, now)) br; }
                            "Actions: " (ago(freshness.last_job, now))
                        }
                        td { @if freshness.errors.is_empty() { "none" } @else { (freshness.errors.join("; ")) } }
                    }
                }
            }
        }
    })
}

fn ago(time: Option<Timestamp>, now: Timestamp) -> String {
    match time.map(|time| now.duration_since(time)) {
        None => "never".into(),
        Some(age) if age.as_hours() >= 48 => format!("{} days ago", age.as_hours() / 24),
        Some(age) if age.as_hours() >= 2 => format!("{} hours ago", age.as_hours()),
        Some(age) if age.as_mins() >= 2 => format!("{} minutes ago", age.as_mins()),
        Some(_) => "just now".into(),
    }
}
