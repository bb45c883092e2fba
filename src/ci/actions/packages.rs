//! Compares what a red job installed with what its last green run on main did.

use anyhow::Result;

use crate::github::Optional;
use crate::model::{Installed, Run};
use crate::parse::Scan;
use crate::parse::packages::{PackageReader, changed, involved};
use crate::scope::Scope;

impl Scope<'_> {
    /// Gives each failure its changed packages. The green log is fetched only if a failure names a
    /// package, and only once.
    pub(super) async fn find_changed_packages(&self, run: &Run, scan: &mut Scan) -> Result<()> {
        let Scan { failures, installed, .. } = scan;
        // The project's own version changes with every commit.
        let own_name = self.repo.name.rsplit('/').next().unwrap_or_default();
        installed.remove(&own_name.to_lowercase());
        let named = Vec::from_iter(failures.iter().map(|failure| involved(failure, installed)));
        if named.iter().all(Vec::is_empty) {
            return Ok(());
        }
        let before = self.installed_when_green(run).await?;
        for (failure, names) in failures.iter_mut().zip(named) {
            failure.packages = changed(&names, &before, installed);
        }
        Ok(())
    }

    /// Empty if the job has not passed, or that log is gone.
    async fn installed_when_green(&self, red: &Run) -> Result<Installed> {
        let green = self.store().last_green_run(self.repo.id, red).await?;
        let Some((job, mut green)) = green.and_then(|green| Some((green.job?, green))) else {
            return Ok(Installed::new());
        };
        if let Some(installed) = green.steps.installed {
            return Ok(installed);
        }
        let mut reader = PackageReader::default();
        self.github().read_log(job.id, |chunk| reader.push(chunk)).await.unless_forbidden()?;
        let installed = reader.finish();
        green.steps.installed = Some(installed.clone());
        self.store().save_run(self.repo.id, &green, None).await?;
        Ok(installed)
    }
}
