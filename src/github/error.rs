//! Why a call to GitHub failed, in the cases that callers tell apart.

use http::StatusCode;
use jiff::Timestamp;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("GitHub's rate limit is reached")]
    RateLimited { retry_after: Option<u32>, reset: Option<Timestamp> },
    #[error("GitHub answered {1} to {0}")]
    Missing(String, StatusCode),
    /// Asking again will not help.
    #[error("GitHub refused {call} with {status}: {message}")]
    Refused { call: String, status: StatusCode, message: String },
    /// A write may have happened all the same.
    #[error("{call} got no usable answer from GitHub: {cause}")]
    Unclear { call: String, cause: String, status: Option<StatusCode> },
}

impl Error {
    /// Whether the call failed for another reason than "not found" or a rate limit.
    pub fn is_trouble(&self) -> bool {
        matches!(self, Self::Refused { .. } | Self::Unclear { .. })
    }

    /// Whether GitHub did not accept the credentials.
    pub fn is_unauthorized(&self) -> bool {
        matches!(
            self,
            Self::Refused { status: StatusCode::UNAUTHORIZED, .. }
                | Self::Unclear { status: Some(StatusCode::UNAUTHORIZED), .. }
        )
    }

    /// For a call that the App signs: whether its key is revoked, or the App itself is unknown.
    pub fn denies_the_app(&self) -> bool {
        self.is_unauthorized() || matches!(self, Self::Missing(..))
    }

    pub fn is_of_locked_thread(&self) -> bool {
        matches!(self, Self::Refused { message, .. } if message.contains("is locked"))
    }

    /// Whether the App lacks the permission for the call.
    pub fn is_forbidden(&self) -> bool {
        matches!(self, Self::Refused { status: StatusCode::FORBIDDEN, message, .. } if message.contains("not accessible"))
    }
}

pub type Result<T> = std::result::Result<T, Error>;

pub trait Optional<T> {
    /// Reads "not found" as `None`.
    fn optional(self) -> Result<Option<T>>;
    /// Reads "not found" and a permission that we lack as `None`, for an optional source.
    fn unless_forbidden(self) -> Result<Option<T>>;
    /// Reads every failure but a rate limit as `None`, for a look-up that a reply can do without.
    fn best_effort(self) -> Result<Option<T>>;
}

impl<T> Optional<T> for Result<T> {
    fn optional(self) -> Result<Option<T>> {
        match self {
            Err(Error::Missing(..)) => Ok(None),
            other => other.map(Some),
        }
    }

    fn unless_forbidden(self) -> Result<Option<T>> {
        match self {
            Err(error) if error.is_forbidden() => Ok(None),
            other => other.optional(),
        }
    }

    fn best_effort(self) -> Result<Option<T>> {
        match self.optional() {
            Err(error) if error.is_trouble() => {
                tracing::warn!(%error, "a look-up failed");
                Ok(None)
            }
            other => other,
        }
    }
}
