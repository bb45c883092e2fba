//! Reads webhook bodies within one bound on memory for all of them.
//!
//! A signature can be checked only after the last byte, so until then anyone's body looks like
//! GitHub's. A concurrency limit would therefore let a stranger's slow uploads take every place.
//! Instead, when memory is full, we drop the body that has cost the most in bytes times seconds:
//! GitHub sends its own at once, and most are small.

use std::collections::HashMap;
use std::error::Error;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use axum::body::Body;
use futures_util::StreamExt;
use http_body_util::LengthLimitError;
use tokio_util::sync::CancellationToken;
use tower_http::timeout::TimeoutError;

use crate::limits;

/// Bodies are kept in blocks of one size, so that the memory of a dropped body fits the next. One
/// growing buffer for each fragments the heap, to several times the bound.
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

impl From<axum::Error> for Unread {
    /// Finds out which of the route's layers ended the body, if any did.
    fn from(error: axum::Error) -> Self {
        let causes = || std::iter::successors(error.source(), |&cause| cause.source());
        if causes().any(|cause| cause.is::<LengthLimitError>()) {
            Self::TooLarge
        } else if causes().any(|cause| cause.is::<TimeoutError>()) {
            Self::TooSlow
        } else {
            Self::Broken
        }
    }
}

/// The bodies that are being read.
#[derive(Default)]
pub struct Uploads(Mutex<Unfinished>);

#[derive(Default)]
struct Unfinished {
    bodies: HashMap<u64, Upload>,
    last_id: u64,
    total_blocks: usize,
}

struct Upload {
    blocks: Vec<Vec<u8>>,
    began: Instant,
    dropped: CancellationToken,
}

impl Uploads {
    pub async fn read(&self, body: Body) -> Result<Vec<u8>, Unread> {
        let dropped = CancellationToken::new();
        let id = self.lock().begin(dropped.clone());
        let _guard = RemoveOnDrop { uploads: self, id };
        let mut chunks = body.into_data_stream();
        while let Some(chunk) =
            dropped.run_until_cancelled(chunks.next()).await.ok_or(Unread::Dropped)?
        {
            self.lock().append(id, &chunk?)?;
        }
        let upload = self.lock().remove(id).ok_or(Unread::Dropped)?;
        Ok(upload.blocks.concat())
    }

    fn lock(&self) -> MutexGuard<'_, Unfinished> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Unfinished {
    fn begin(&mut self, dropped: CancellationToken) -> u64 {
        self.last_id += 1;
        let upload = Upload { blocks: Vec::new(), began: Instant::now(), dropped };
        self.bodies.insert(self.last_id, upload);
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
                self.total_blocks += 1;
            }
        }
        while self.total_blocks * BLOCK_BYTES > limits::WEBHOOK_BYTES_IN_FLIGHT
            && let Some(upload) = self.remove_costliest()
        {
            upload.dropped.cancel();
        }
        Ok(())
    }

    fn remove_costliest(&mut self) -> Option<Upload> {
        let now = Instant::now();
        let cost = |upload: &Upload| upload.blocks.len() as u128 * (now - upload.began).as_nanos();
        let (&id, _) = self.bodies.iter().max_by_key(|(_, upload)| cost(upload))?;
        self.remove(id)
    }

    fn remove(&mut self, id: u64) -> Option<Upload> {
        self.bodies.remove(&id).inspect(|upload| self.total_blocks -= upload.blocks.len())
    }
}

/// Frees a body however its request ends.
struct RemoveOnDrop<'a> {
    uploads: &'a Uploads,
    id: u64,
}

impl Drop for RemoveOnDrop<'_> {
    fn drop(&mut self) {
        self.uploads.lock().remove(self.id);
    }
}
