//! Each flake's [`Blip`]s, as they were last worked out.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;

use super::bulk::{Found, Statement, Wanted};
use super::{Store, from_json, id, json};
use crate::incident::keys::Key;
use crate::model::{Blip, RunId};

impl Store {
    /// Replaces the blips of each of these causes.
    pub async fn save_blips(&self, repo: u64, causes: &[(Key, &[Blip])]) -> Result<()> {
        let (mut tx, mut statement) = (self.begin_in(repo).await?, self.statement());
        let (of_repo, all) = (statement.number(id(repo)), statement.numbers(causes.iter().map(|(cause, _)| cause.0))?);
        let clear = statement.into_query(format!("DELETE FROM blips WHERE repo = {of_repo} AND cause IN {all}"));
        clear.execute(&mut *tx).await?;
        for (cause, blips) in causes.iter().filter(|(_, blips)| !blips.is_empty()) {
            let insert = sqlx::query("INSERT INTO blips (repo, cause, stored_at, blips) VALUES ($1, $2, $3, $4)");
            insert.bind(id(repo)).bind(cause.0).bind(self.now()).bind(json(blips)?).execute(&mut *tx).await?;
        }
        Ok(tx.commit().await?)
    }
}

pub(super) struct WantedBlips(Wanted<(i64, String)>);

impl WantedBlips {
    pub fn select(statement: &mut Statement, repo: u64, causes: &BTreeSet<Key>) -> Result<Self> {
        let (repo, causes) = (statement.number(id(repo)), statement.numbers(causes.iter().map(|cause| cause.0))?);
        Ok(Self(statement.select("cause, blips", &format!("blips WHERE repo = {repo} AND cause IN {causes}"))))
    }

    /// By cause and run.
    pub fn read(self, found: &Found) -> Result<HashMap<(Key, RunId), Blip>> {
        let mut all = HashMap::new();
        for (cause, blips) in found.rows(self.0)? {
            let blips: Vec<Blip> = from_json(Some(&blips), "blips")?;
            all.extend(blips.into_iter().map(|blip| ((Key(cause), blip.run), blip)));
        }
        Ok(all)
    }
}
