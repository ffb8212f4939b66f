//! Real PostgreSQL for the tests: a scratch database, or a whole server to stop and start.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::PathBuf;
use std::process::Command;

use postgres::{Client, NoTls};

use crate::harness::{finish, repository};

/// A database of its own on the server in `FILTERC_POSTGRES_URL`.
pub struct Database {
    name: String,
    pub url: String,
}

fn shared_url() -> String {
    std::env::var("FILTERC_POSTGRES_URL")
        .expect("these tests need PostgreSQL with pgvector: run them through scripts/with-postgres")
}

pub fn connect(url: &str) -> Client {
    Client::connect(url, NoTls).unwrap()
}

impl Database {
    pub fn new() -> Self {
        let (url, name) = (shared_url(), format!("filterc_test_{}", fastrand::u64(..)));
        connect(&url).batch_execute(&format!("CREATE DATABASE {name}")).unwrap();
        let url = format!("{url}{}dbname={name}", if url.contains('?') { '&' } else { '?' });
        Self { name, url }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        let statement = format!("DROP DATABASE {} WITH (FORCE)", self.name);
        let _ =
            Client::connect(&shared_url(), NoTls).and_then(|mut db| db.batch_execute(&statement));
    }
}

/// A server of its own on loopback, whose user `filterc` has the password [`PASSWORD`].
pub struct Cluster {
    folder: tempfile::TempDir,
    pub port: u16,
}

pub const PASSWORD: &str = "kept-out-of-logs";

impl Cluster {
    fn empty() -> Self {
        // Under root, the server runs as another user, who must reach this folder.
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        fs::set_permissions(folder.path(), Permissions::from_mode(0o777)).unwrap();
        // Below the ports that clients are given, so that none takes it while the server is down.
        let is_free = |port: &u16| std::net::TcpListener::bind(("127.0.0.1", *port)).is_ok();
        let port = std::iter::repeat_with(|| fastrand::u16(10_000..20_000)).find(is_free).unwrap();
        Self { folder, port }
    }

    pub fn new() -> Self {
        let cluster = Self::empty();
        fs::write(cluster.path("password"), PASSWORD).unwrap();
        let password = format!("--pwfile={}", cluster.path("password").display());
        let options = ["-U", "filterc", "-A", "scram-sha-256", "-E", "UTF8", "--locale=C", "-N"];
        cluster.program("initdb", &[&options[..], &[&password]].concat());
        cluster.start(&[]);
        cluster
    }

    /// A streaming replica of this server.
    pub fn replica(&self) -> Self {
        let replica = Self::empty();
        replica.program("pg_basebackup", &["-d", &self.url(), "-R", "-c", "fast", "-N"]);
        replica.start(&[]);
        replica
    }

    pub fn url(&self) -> String {
        format!("postgres://filterc:{PASSWORD}@127.0.0.1:{}/postgres", self.port)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn command(&self, name: &str) -> Command {
        let mut command = Command::new(repository("scripts/postgres"));
        command.args([name, "-D"]).arg(self.path("db"));
        command
    }

    fn program(&self, name: &str, arguments: &[&str]) {
        finish(self.command(name).args(arguments)).has(0, "");
    }

    pub fn start(&self, settings: &[&str]) {
        let always = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off"];
        let options = format!("-p {} -c {}", self.port, [&always, settings].concat().join(" -c "));
        let log = self.path("log");
        self.program("pg_ctl", &["start", "-w", "-l", log.to_str().unwrap(), "-o", &options]);
    }

    /// `fast` is an orderly stop, and `immediate` is as good as a crash.
    pub fn stop(&self, mode: &str) {
        self.program("pg_ctl", &["stop", "-w", "-m", mode]);
    }

    /// Restarts with a certificate for 127.0.0.1 from the authority in `ca.crt`.
    pub fn offer_tls(&self) {
        let new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
        for request in [
            "-subj /CN=authority -keyout ca.key -out ca.crt",
            "-subj /CN=db -keyout db/server.key -out db/server.crt -CA ca.crt -CAkey ca.key \
             -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1",
        ] {
            self.openssl(&format!("{new} {request}"));
        }
        let owner = fs::metadata(self.path("db")).unwrap().uid();
        chown(self.path("db/server.key"), Some(owner), None).unwrap();
        self.restart_with_tls();
    }

    pub fn restart_with_tls(&self) {
        self.stop("fast");
        self.start(&["ssl=on"]);
    }

    pub fn openssl(&self, arguments: &str) {
        let mut openssl = Command::new("openssl");
        let output = openssl.args(arguments.split(' ')).current_dir(self.folder.path()).output();
        assert!(output.as_ref().expect("this test needs OpenSSL 3").status.success(), "{output:?}");
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        let _ = self.command("pg_ctl").args(["stop", "-m", "immediate"]).output();
    }
}
