//! Reads an SQLite file on the thread that wants the rows.
//!
//! sqlx hands each statement and each row to a thread of its own and back. For the short reads of a verdict that takes
//! as long as the reading. So a read holds up its worker, as judging what it has read does. `block_in_place` would not,
//! but it moves tasks from thread to thread, and the allocator keeps for each thread the most that it ever needed.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use rusqlite::{Connection, OpenFlags, Params, Row};
use tokio::sync::Semaphore;

const CONNECTIONS: usize = 4;

pub struct DirectReader {
    file: PathBuf,
    turns: Semaphore,
    /// The one that was used last comes last and is taken first: its pages are the freshest.
    idle: Mutex<Vec<Connection>>,
}

impl DirectReader {
    pub fn new(file: PathBuf) -> Self {
        Self { file, turns: Semaphore::new(CONNECTIONS), idle: Mutex::default() }
    }

    /// Hands each row of a query to `take`.
    pub async fn read(
        &self,
        sql: &str,
        values: impl Params,
        mut take: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        // Otherwise a task that only reads and judges, such as a scorecard's, would keep its worker to the end.
        tokio::task::yield_now().await;
        let _turn = self.turns.acquire().await?;
        let idle = self.idle().pop();
        let connection = idle.map_or_else(|| self.connect(), Ok)?;
        connection
            .prepare_cached(sql)?
            .query_and_then(values, &mut take)?
            .collect::<Result<()>>()?;
        self.idle().push(connection);
        Ok(())
    }

    /// Waits for the reads that are under way, and refuses later ones.
    pub async fn close(&self) {
        let _all_turns = self.turns.acquire_many(CONNECTIONS as u32).await;
        self.turns.close();
        self.idle().clear();
    }

    fn connect(&self) -> Result<Connection> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(&self.file, flags)?;
        // A history builds many small tables. Each would otherwise be given a cache fit for a file.
        connection.execute_batch("PRAGMA temp_store = MEMORY")?;
        Ok(connection)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Connection>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use anyhow::bail;
    use tempfile::NamedTempFile;

    use super::*;

    async fn count(reader: &DirectReader) -> Result<usize> {
        let mut rows = 0;
        let add = |_: &Row| {
            rows += 1;
            Ok(())
        };
        reader.read("SELECT * FROM numbers", [], add).await?;
        Ok(rows)
    }

    #[tokio::test]
    async fn other_tasks_get_their_turn_with_each_read() -> Result<()> {
        let file = NamedTempFile::new()?;
        let reader = DirectReader::new(file.path().to_owned());
        let another_task = tokio::spawn(async {});
        reader.read("SELECT 1", [], |_| Ok(())).await?;
        assert!(another_task.is_finished());
        Ok(())
    }

    #[tokio::test]
    async fn a_read_that_stops_halfway_hides_no_later_write() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("numbers.db");
        let writer = Connection::open(&file)?;
        writer.execute_batch(
            "PRAGMA journal_mode = WAL; CREATE TABLE numbers (n); INSERT INTO numbers VALUES (1), (2)",
        )?;
        let reader = DirectReader::new(file);

        let stopped = reader.read("SELECT * FROM numbers", [], |_| bail!("a bad row")).await;
        assert_eq!(stopped.unwrap_err().to_string(), "a bad row");
        writer.execute_batch("INSERT INTO numbers VALUES (3)")?;
        assert_eq!(count(&reader).await?, 3);

        reader.close().await;
        assert!(count(&reader).await.is_err());
        Ok(())
    }
}
