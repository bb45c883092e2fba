//! The files of `migrations/`, built into the binary.

use sqlx::SqlStr;
use sqlx::migrate::{Migration, MigrationType, Migrator};

/// Each file's number, name and text.
const FILES: &[(i64, &str, &str)] = &[
    (1, "initial", include_str!("../../migrations/0001_initial.sql")),
    (2, "runs", include_str!("../../migrations/0002_runs.sql")),
    (3, "tallies", include_str!("../../migrations/0003_tallies.sql")),
];

pub const LAST: i64 = FILES[FILES.len() - 1].0;

pub fn all() -> Migrator {
    let migration = |&(version, name, sql): &(i64, &'static str, &'static str)| {
        let outside_transaction = false;
        Migration::new(
            version,
            name.into(),
            MigrationType::Simple,
            SqlStr::from_static(sql),
            outside_transaction,
        )
    };
    Migrator::with_migrations(FILES.iter().map(migration).collect())
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[tokio::test]
    async fn every_file_of_the_folder_is_built_in() {
        let folder =
            Migrator::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("migrations")).await.unwrap();
        let summary = |migrator: &Migrator| -> Vec<_> {
            migrator.iter().map(|it| (it.version, it.checksum.to_vec(), it.no_tx)).collect()
        };
        assert_eq!(summary(&all()), summary(&folder));
    }
}
