//! Records for the operator which calls GitHub refuses.

use super::Scope;
use crate::github;
use crate::store::Part;

impl Scope<'_> {
    /// Makes a call, and records whether GitHub allows it. Any other failure, such as a time-out,
    /// says nothing about that.
    pub async fn noting<T>(
        &self,
        part: fn(u64) -> Part,
        call: impl Future<Output = Result<T, github::Error>>,
    ) -> Result<T, github::Error> {
        let result = call.await;
        // What a personal token may do says nothing about the App.
        if self.login.is_none() {
            return result;
        }
        let cause = match &result {
            Ok(_) => None,
            Err(error @ github::Error::Refused { .. }) if !error.is_of_locked_thread() => {
                Some(error.to_string())
            }
            Err(_) => return result,
        };
        self.store().note_fault(part(self.repo.id), cause).await;
        result
    }
}
