//! Reads webhook bodies within one bound on memory for all of them.
//!
//! A signature can be checked only after the last byte, so until then anyone's body looks like GitHub's. When memory is
//! full we do not turn the newcomer away. We drop the body that has cost the most, in bytes times seconds: GitHub sends
//! its own at once, and most are small.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::body::Body;
use futures_util::StreamExt;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::limits;

/// GitHub gives up on a delivery after 10 seconds, and GitHub Enterprise Server after 30.
const LONGEST_SILENCE: Duration = Duration::from_secs(10);
const LONGEST_UPLOAD: Duration = Duration::from_secs(30);
/// Bodies are kept in blocks of one size, so that the memory of a dropped body fits the next.
const BLOCK_BYTES: usize = 16 * 1024;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unread {
    #[error("The body is larger than the {} MiB that GitHub sends at most.", limits::WEBHOOK_BYTES >> 20)]
    TooLarge,
    #[error("The body came too slowly.")]
    TooSlow,
    #[error("Too many bodies are unfinished, and this one was dropped to make room.")]
    Dropped,
    #[error("The body broke off.")]
    Broken,
}

/// The bodies that are being read.
#[derive(Default)]
pub struct Uploads(Mutex<Unfinished>);

#[derive(Default)]
struct Unfinished {
    bodies: HashMap<u64, Upload>,
    last_id: u64,
    /// In all bodies.
    blocks: usize,
}

struct Upload {
    blocks: Vec<Vec<u8>>,
    began: Instant,
    dropped: CancellationToken,
}

impl Uploads {
    pub async fn read(&self, body: Body) -> Result<Vec<u8>, Unread> {
        let dropped = CancellationToken::new();
        let place = Place { uploads: self, id: self.lock().begin(dropped.clone()) };
        let reading = dropped.run_until_cancelled(self.fill(place.id, body));
        timeout(LONGEST_UPLOAD, reading)
            .await
            .map_err(|_| Unread::TooSlow)?
            .ok_or(Unread::Dropped)??;
        let upload = self.lock().remove(place.id).ok_or(Unread::Dropped)?;
        Ok(upload.blocks.concat())
    }

    async fn fill(&self, id: u64, body: Body) -> Result<(), Unread> {
        let (mut chunks, mut length) = (body.into_data_stream(), 0);
        while let Some(chunk) =
            timeout(LONGEST_SILENCE, chunks.next()).await.map_err(|_| Unread::TooSlow)?
        {
            let chunk = chunk.map_err(|_| Unread::Broken)?;
            length += chunk.len();
            if length > limits::WEBHOOK_BYTES {
                return Err(Unread::TooLarge);
            }
            self.lock().append(id, &chunk)?;
        }
        Ok(())
    }

    fn lock(&self) -> MutexGuard<'_, Unfinished> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Frees a body however its request ends.
struct Place<'a> {
    uploads: &'a Uploads,
    id: u64,
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.uploads.lock().remove(self.id);
    }
}

impl Unfinished {
    fn begin(&mut self, dropped: CancellationToken) -> u64 {
        self.last_id += 1;
        self.bodies
            .insert(self.last_id, Upload { blocks: Vec::new(), began: Instant::now(), dropped });
        self.last_id
    }

    fn append(&mut self, id: u64, mut bytes: &[u8]) -> Result<(), Unread> {
        let blocks = &mut self.bodies.get_mut(&id).ok_or(Unread::Dropped)?.blocks;
        while !bytes.is_empty() {
            if let Some(block) = blocks.last_mut().filter(|block| block.len() < BLOCK_BYTES) {
                let (fitting, rest) = bytes.split_at(bytes.len().min(BLOCK_BYTES - block.len()));
                block.extend_from_slice(fitting);
                bytes = rest;
            } else {
                blocks.push(Vec::with_capacity(BLOCK_BYTES));
                self.blocks += 1;
            }
        }
        self.make_room();
        Ok(())
    }

    fn make_room(&mut self) {
        while self.blocks * BLOCK_BYTES > limits::WEBHOOK_BYTES_IN_FLIGHT {
            let now = Instant::now();
            let cost =
                |upload: &Upload| upload.blocks.len() as u128 * (now - upload.began).as_nanos();
            let costliest =
                self.bodies.iter().max_by_key(|(_, upload)| cost(upload)).map(|(&id, _)| id);
            let Some(upload) = costliest.and_then(|id| self.remove(id)) else { return };
            upload.dropped.cancel();
        }
    }

    fn remove(&mut self, id: u64) -> Option<Upload> {
        self.bodies.remove(&id).inspect(|upload| self.blocks -= upload.blocks.len())
    }
}
