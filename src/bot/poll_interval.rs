//! How often a repository is polled: at the configured rate only while that can bring news sooner.

use anyhow::Result;
use jiff::SignedDuration;

use crate::clock::{days, hours, minutes};
use crate::scope::Scope;
use crate::store::Cursor;

/// A repository is idle when no issue, pull request or comment has changed for this long.
const IDLE_AFTER: SignedDuration = days(3);
/// Webhooks count as arriving for this long after the last one.
const WEBHOOKS_LAST: SignedDuration = hours(1);
/// The time of the last webhook is kept to within this, which spares most of them a write.
const PRECISION: SignedDuration = minutes(5);
/// A slow poll comes this many times less often, and at least every `SLOWEST`.
const SLOWDOWN: i32 = 10;
const SLOWEST: SignedDuration = minutes(10);

impl Scope<'_> {
    /// The time until the next poll, given the configured one. An App may get webhooks about
    /// threads and none about runs, so `webhook` says which kind counts.
    pub(super) async fn poll_interval(
        &self,
        webhook: Cursor,
        usual: SignedDuration,
    ) -> Result<SignedDuration> {
        let has_webhooks = self.is_within(webhook, WEBHOOKS_LAST).await?;
        let slow = (usual * SLOWDOWN).min(SLOWEST).max(usual);
        Ok(if has_webhooks || self.is_idle().await? { slow } else { usual })
    }

    /// The cursors of a new repository begin at the present, so it is not idle.
    pub(super) async fn is_idle(&self) -> Result<bool> {
        Ok(!self.is_within(Cursor::Issues, IDLE_AFTER).await?
            && !self.is_within(Cursor::Comments, IDLE_AFTER).await?)
    }

    pub(super) async fn note_webhook(&self, webhook: Cursor) -> Result<()> {
        if !self.is_within(webhook, PRECISION).await? {
            self.store().move_cursors(self.repo.id, &[(webhook, self.now())]).await?;
        }
        Ok(())
    }

    /// Whether a cursor lies less than `span` in the past.
    pub(super) async fn is_within(&self, cursor: Cursor, span: SignedDuration) -> Result<bool> {
        Ok(self.store().cursor(self.repo.id, cursor).await? > Some(self.now() - span))
    }
}
