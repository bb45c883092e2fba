//! A verdict follows indexes, which only shows once PostgreSQL has large tables to plan for. The
//! benchmark has SQLite.

use alibi_kit::*;

use crate::BINARY;
use crate::troubles::*;
use crate::vector::*;

const ROWS: u64 = 20_000;

/// Of runs and commits, by all connections that have ended.
async fn rows_read(world: &World) -> u64 {
    let others = "SELECT pid FROM pg_stat_activity
                  WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()";
    world
        .deliver_until("all connections to end", async || {
            world.database.query(others).await.is_empty()
        })
        .await;
    let read = "SELECT CAST(SUM(pg_stat_get_tuples_returned(oid)) AS BIGINT) FROM pg_class
                WHERE relname ~ '^(runs|commits|alarms)'";
    world.database.query(read).await.concat().concat().parse().unwrap()
}

#[tokio::test]
async fn a_verdict_reads_little_of_a_long_past() {
    let (mut world, builder) = watched("").await;
    flake_on_main(&world, &builder, failure()).await;
    victim(&world, [failure()]).await.expect(Verdict::Unrelated);
    world.stop().await;
    if !world.database.is_postgres() {
        return;
    }
    let past = format!("FROM repos, generate_series(1, {ROWS}) n");
    for sql in [
        format!("INSERT INTO commits (repo, sha, at, pull, author, title, body) SELECT id, n, n, -n, '', '', '' {past}"),
        format!(
            "INSERT INTO runs (id, repo, builder, on_main, watched, started_at, ended_at, stored_at, result, log, detail)
             SELECT -n, id, n % 200, 1, 1, n, n, n, 1, 0, '{{}}' {past}"
        ),
        "ANALYZE".to_owned(),
    ] {
        world.database.query(&sql).await;
    }

    let before = rows_read(&world).await;
    let card = world
        .cli(BINARY)
        .without_app()
        .args(["score", "llvm/llvm-project", "--format", "json"])
        .run()
        .await;
    assert_eq!(card.json()["alarms"].as_array().unwrap().len(), 2);
    let read = rows_read(&world).await - before;
    assert!((1..ROWS / 10).contains(&read), "it read {read} rows");
}
