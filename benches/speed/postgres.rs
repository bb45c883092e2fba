//! A PostgreSQL server: the one that `ALIBI_TEST_POSTGRES` names, or else a temporary one.

use std::net::TcpListener;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};
use tempfile::TempDir;
use url::Url;

pub struct Postgres {
    url: Url,
    databases: Vec<String>,
    _temporary: Option<Temporary>,
}

impl Postgres {
    pub fn find_or_start() -> Result<Self> {
        let (url, temporary) = match std::env::var("ALIBI_TEST_POSTGRES") {
            Ok(url) => (url, None),
            Err(_) => Temporary::start().map(|(url, server)| (url, Some(server)))?,
        };
        let url = url.parse().context("ALIBI_TEST_POSTGRES is no URL")?;
        Ok(Self { url, databases: Vec::new(), _temporary: temporary })
    }

    /// Returns the URL of a new, empty database.
    pub async fn create_database(&mut self) -> Result<String> {
        let name = format!("alibi_bench_{}_{}", std::process::id(), self.databases.len());
        self.execute(format!("CREATE DATABASE {name}")).await?;
        let mut url = self.url.clone();
        url.set_path(&name);
        self.databases.push(name);
        Ok(url.into())
    }

    pub async fn drop_databases(self) -> Result<()> {
        for name in &self.databases {
            self.execute(format!("DROP DATABASE {name} WITH (FORCE)")).await?;
        }
        Ok(())
    }

    async fn execute(&self, sql: String) -> Result<()> {
        let connection = PgConnection::connect(self.url.as_str()).await;
        connection.context("cannot reach PostgreSQL")?.execute(AssertSqlSafe(sql)).await?;
        Ok(())
    }
}

/// A server on loopback with PostgreSQL's default settings. It is stopped when dropped.
struct Temporary {
    programs: PathBuf,
    folder: TempDir,
    /// PostgreSQL refuses to run as root, so its programs then run as the user `postgres`.
    is_root: bool,
}

impl Temporary {
    fn start() -> Result<(String, Self)> {
        let programs = find_programs().context(
            "PostgreSQL's `initdb` was not found: install PostgreSQL, or set ALIBI_TEST_POSTGRES",
        )?;
        let folder = TempDir::new()?;
        let is_root = folder.path().metadata()?.uid() == 0;
        if is_root {
            run(Command::new("chown").arg("postgres").arg(folder.path()))?;
        }
        let server = Self { programs, folder, is_root };
        run(server.command("initdb").args([
            "--username",
            "alibi",
            "--auth",
            "trust",
            "-E",
            "UTF8",
        ]))?;
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        let options = format!("-h 127.0.0.1 -p {port} -k ''");
        run(server.command("pg_ctl").args(["--log", "log", "--options", &options, "start"]))?;
        Ok((format!("postgres://alibi@127.0.0.1:{port}/postgres"), server))
    }

    fn command(&self, program: &str) -> Command {
        let program = self.programs.join(program);
        let mut command = Command::new(if self.is_root { Path::new("runuser") } else { &program });
        if self.is_root {
            command.args(["-u", "postgres", "--"]).arg(&program);
        }
        command.current_dir(self.folder.path()).args(["--pgdata", "data"]);
        command
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        if let Err(error) = run(self.command("pg_ctl").args(["--mode", "immediate", "stop"])) {
            eprintln!("cannot stop PostgreSQL: {error:#}");
        }
    }
}

/// The folder that holds `initdb`: on `PATH`, or where Debian installs it.
fn find_programs() -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let versions = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    std::env::split_paths(&path)
        .chain(versions.map(|version| version.path().join("bin")))
        .find(|folder| folder.join("initdb").exists())
}

fn run(command: &mut Command) -> Result<()> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let error = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed: {error}");
    Ok(())
}
