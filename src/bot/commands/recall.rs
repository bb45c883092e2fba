//! Without a database, corrections and mutes are read from the thread again for each event.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{Asker, Order};
use crate::bot::gather::Thread;
use crate::bot::writer::Writer;
use crate::command::Command;
use crate::scope::Urgency;
use crate::store::Request;
use crate::text::same_login;

impl Writer<'_> {
    /// Applies the commands that last, in order and without answers. Each writer's rights are
    /// those of today.
    pub async fn recall(&self, thread: &mut Thread, requests: &[Request]) -> Result<()> {
        self.read_corrected_logs(thread, requests).await?;
        let first_failure = thread.known.alarms().iter().map(|raised| raised.alarm.at).min();
        let mut roles = BTreeMap::new();
        for request in requests {
            let lasts = |command: &&Command| match command {
                Command::Mute | Command::Unmute => true,
                Command::Related { .. } | Command::Unrelated { .. } => {
                    first_failure.is_some_and(|at| at <= request.at)
                }
                _ => false,
            };
            for command in request.commands.iter().filter(lasts) {
                let role = match roles.get(&request.author) {
                    Some(&role) => role,
                    None => self.scope.github().role(&request.author).await?,
                };
                roles.insert(&request.author, role);
                let is_author = same_login(&request.author, &thread.pull.issue.user.login);
                self.apply(thread, request, Asker { role, is_author }, command).await?;
            }
        }
        Ok(())
    }

    /// A correction covers what had failed when it was written, which a re-run may have replaced.
    async fn read_corrected_logs(&self, thread: &mut Thread, requests: &[Request]) -> Result<()> {
        let corrects = |command: &Command| {
            matches!(command, Command::Related { .. } | Command::Unrelated { .. })
        };
        let Some(last) = requests.iter().rfind(|it| it.commands.iter().any(corrects)) else {
            return Ok(());
        };
        for raised in thread.known.alarms().iter().filter(|raised| raised.alarm.at <= last.at) {
            self.scope.read_log(raised.log_of, Urgency::Live).await?;
        }
        thread.reload(self.scope).await
    }

    /// Accepts a request that has been recalled. A mute in it does not undo a later unmute.
    pub async fn accept_recalled(
        &self,
        thread: &mut Thread,
        request: Request,
        earlier: &[Order],
    ) -> Result<Order> {
        let muted = thread.known.pull.standing.muted;
        let order = self.accept(thread, request, earlier).await?;
        self.save(thread, |standing| standing.muted = muted).await?;
        Ok(order)
    }
}
