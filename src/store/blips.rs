//! Each flake's [`Blip`]s, as they were last worked out.

use anyhow::Result;

use super::{Store, id, ms};
use crate::incident::keys::Key;
use crate::model::Blip;

impl Store {
    /// Replaces the blips of each of these causes. A blip stands for its whole run and report, so it is not kept if
    /// anything else failed in those.
    pub async fn save_blips(&self, repo: u64, causes: &[(Key, &[Blip])]) -> Result<()> {
        let (mut tx, mut statement) = (self.begin_in(repo).await?, self.statement());
        let (of_repo, in_all) = (
            statement.number(id(repo)),
            statement.in_numbers(causes.iter().map(|(cause, _)| cause.0))?,
        );
        let clear = statement
            .into_query(format!("DELETE FROM blips WHERE repo = {of_repo} AND cause {in_all}"));
        clear.execute(&mut *tx).await?;
        for &(cause, blips) in causes {
            for Blip { run, report, position, passed_at } in blips {
                let insert = sqlx::query(
                    "INSERT INTO blips (repo, cause, run, report, position, passed_at) SELECT $1, $2, $3, $4, $5, $6
                     WHERE EXISTS (SELECT 1 FROM occurrences WHERE run = $3)
                     AND NOT EXISTS (SELECT 1 FROM occurrences WHERE run IN ($3, $4) AND (cause <> $2 OR position > 0))",
                );
                let insert = insert
                    .bind(id(repo))
                    .bind(cause.0)
                    .bind(run.0)
                    .bind(report.map(|report| report.0));
                insert.bind(ms(*position)).bind(ms(*passed_at)).execute(&mut *tx).await?;
            }
        }
        Ok(tx.commit().await?)
    }
}
