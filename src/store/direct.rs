//! Reads an SQLite file on the thread that wants the rows.
//!
//! sqlx hands each statement and each row to a thread of its own and back. For the short reads of a verdict that takes
//! as long as the reading.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use rusqlite::{Connection, OpenFlags, Params, Row};
use tokio::runtime::{Handle, RuntimeFlavor};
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
    pub async fn read(&self, sql: &str, values: impl Params, mut take: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let _turn = self.turns.acquire().await?;
        without_holding_up_other_tasks(|| {
            let idle = self.idle().pop();
            let connection = idle.map_or_else(|| self.connect(), Ok)?;
            connection.prepare_cached(sql)?.query_and_then(values, &mut take)?.collect::<Result<()>>()?;
            self.idle().push(connection);
            Ok(())
        })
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

fn without_holding_up_other_tasks<T>(work: impl FnOnce() -> T) -> T {
    match Handle::current().runtime_flavor() {
        RuntimeFlavor::MultiThread => tokio::task::block_in_place(work),
        // There is no other thread to pass them to.
        _ => work(),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;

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

    #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
    async fn other_tasks_run_while_a_read_lasts() -> Result<()> {
        let file = NamedTempFile::new()?;
        let reader = DirectReader::new(file.path().to_owned());
        let wait_for_another_task = |_: &Row| {
            let (sender, receiver) = mpsc::channel();
            tokio::spawn(async move { sender.send(()) });
            Ok(receiver.recv_timeout(Duration::from_secs(60))?)
        };
        tokio::spawn(async move { reader.read("SELECT 1", [], wait_for_another_task).await }).await?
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
