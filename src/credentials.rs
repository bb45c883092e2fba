//! The file in which `/setup` saves a new App's credentials. Only its owner can read it.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// It has no `Debug`, so that it cannot be logged.
#[derive(Serialize, Deserialize)]
pub struct Saved {
    pub app_id: u64,
    pub private_key: String,
    pub webhook_secret: String,
    /// The Buildbot that was chosen at set-up.
    pub buildbot_url: Option<String>,
    /// Absent if the server had one of its own at set-up.
    pub operator_token: Option<String>,
}

impl Saved {
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let saved = match std::fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read
                .map_err(anyhow::Error::from)
                .and_then(|bytes| Ok(serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)?)),
        };
        saved
            .map(Some)
            .with_context(|| format!("cannot read ALIBI_CREDENTIALS_FILE {}", path.display()))
    }
}

/// The file before it has its name. GitHub hands the credentials over once, so we make sure first
/// that we can write.
pub struct Draft {
    file: std::fs::File,
    draft: PathBuf,
    path: PathBuf,
}

impl Draft {
    pub fn open(path: &Path) -> Result<Self> {
        let draft = path.with_added_extension("new");
        let _ = std::fs::remove_file(&draft);
        let mut options = std::fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options
            .write(true)
            .create_new(true)
            .open(&draft)
            .with_context(|| format!("cannot write {}", draft.display()))?;
        Ok(Self { file, draft, path: path.to_owned() })
    }

    pub fn save(mut self, saved: &Saved) -> Result<()> {
        self.file.write_all(&serde_json::to_vec_pretty(saved)?)?;
        self.file.sync_all()?;
        std::fs::rename(&self.draft, &self.path)
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if self.file.metadata().is_ok_and(|file| file.len() == 0) {
            let _ = std::fs::remove_file(&self.draft);
        }
    }
}
