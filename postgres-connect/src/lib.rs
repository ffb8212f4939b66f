//! From a URL to a connection to PostgreSQL, for filterc's command, server and test harness.
//!
//! TLS is required beyond this machine, and every `sslmode` checks the certificate and its name,
//! unless the URL's `sslmode` or `sslcheck` says otherwise.

mod handshake;
mod tls;

use std::error::Error as _;
use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Context, bail};
use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;

use handshake::{Stage, Watched};
use tls::Check;

/// What a user can do about [`Error::Tls`].
pub const TLS_ADVICE: &str = "TLS failed; add sslrootcert=FILE to the URL for your own certificate authority, \
    sslcheck=authority to accept any name from it, sslcheck=none to accept any certificate, or sslmode=disable for no TLS";

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// How long the database may fail to acknowledge packets before the connection counts as lost.
const SILENCE: Duration = Duration::from_secs(15);

/// Why there is no connection. No error repeats the URL, which may hold a password.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The URL cannot be used, or a file that it names.
    #[error(transparent)]
    Url(anyhow::Error),
    /// The database offers no TLS, or the handshake failed.
    #[error("{TLS_ADVICE}")]
    Tls(#[source] tokio_postgres::Error),
    /// Any other failure.
    #[error(transparent)]
    Driver(tokio_postgres::Error),
}

/// A blocking client.
pub fn connect(url: &str) -> Result<postgres::Client, Error> {
    let connector = Connector::new(url, "filterc").map_err(Error::Url)?;
    let tls = connector.watched_tls();
    let connected = postgres::Config::from(connector.config.clone()).connect(tls.clone());
    connected.map_err(|error| connector.classify(error, *tls.stage.lock()))
}

/// Whether this is a URL, rather than libpq's `host=… user=…`.
pub fn is_url(text: &str) -> bool {
    text.starts_with("postgres://") || text.starts_with("postgresql://")
}

/// A URL that has been read, to connect with any number of times.
pub struct Connector {
    config: Config,
    tls: MakeRustlsConnect,
}

impl Connector {
    /// `application` is the name that the database shows for us, unless the URL has one.
    pub fn new(url: &str, application: &str) -> anyhow::Result<Self> {
        let (url, mode) = take_option(url, "sslmode");
        let (url, roots) = take_option(&url, "sslrootcert");
        let (url, check) = take_option(&url, "sslcheck");
        let mut config: Config = url.parse().context("the URL cannot be read")?;

        let mode = match mode.as_deref() {
            // The driver has read it. It cannot tell us whether it was given.
            None if !is_url(&url) && url.contains("sslmode") => config.get_ssl_mode(),
            None if roots.is_none() && check.is_none() && is_local(&config) => SslMode::Disable,
            Some("disable") => SslMode::Disable,
            Some("allow" | "prefer") => SslMode::Prefer,
            None | Some("require" | "verify-ca" | "verify-full") => SslMode::Require,
            Some(_) => bail!("sslmode must be disable, prefer, require or verify-full"),
        };
        config.ssl_mode(mode).tcp_user_timeout(SILENCE).keepalives_idle(SILENCE);
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(CONNECT_TIMEOUT);
        }
        if config.get_application_name().is_none() {
            config.application_name(application);
        }
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        let check =
            if mode == SslMode::Disable { Check::Nothing } else { Check::named(check.as_deref())? };
        Ok(Self { config, tls: tls::connector(roots.as_deref(), check)? })
    }

    /// The time that connecting may take, for all hosts together.
    pub fn time_limit(&self) -> Duration {
        let each = self.config.get_connect_timeout().unwrap_or(&CONNECT_TIMEOUT);
        each.saturating_mul(self.config.get_hosts().len().max(1) as u32)
    }

    /// An asynchronous client, and the future that drives its socket.
    pub async fn connect(
        &self,
    ) -> Result<(tokio_postgres::Client, impl Future<Output: Send> + Send + use<>), Error> {
        let tls = self.watched_tls();
        let connected = self.config.connect(tls.clone()).await;
        connected.map_err(|error| self.classify(error, *tls.stage.lock()))
    }

    fn watched_tls(&self) -> Watched<MakeRustlsConnect> {
        Watched { tls: self.tls.clone(), stage: Default::default() }
    }

    fn classify(&self, error: tokio_postgres::Error, stage: Stage) -> Error {
        let is_io = error.source().is_some_and(|cause| cause.is::<std::io::Error>());
        match stage {
            Stage::Handshake => Error::Tls(error),
            Stage::Asking if self.config.get_ssl_mode() == SslMode::Require && !is_io => {
                Error::Tls(error)
            }
            Stage::Asking | Stage::Elsewhere => Error::Driver(error),
        }
    }
}

/// The URL without an option that the driver does not know as libpq does, and that option's value.
fn take_option(url: &str, name: &str) -> (String, Option<String>) {
    // The driver lets a password hold a question mark.
    let after_password = url.find('@').unwrap_or(0);
    let Some(mark) = url[after_password..].find('?').map(|at| after_password + at) else {
        return (url.to_owned(), None);
    };
    let mut others = Vec::new();
    let mut value = None;
    for option in url[mark + 1..].split('&') {
        match option.split_once('=') {
            Some((key, found)) if key == name => {
                value = Some(percent_decode_str(found).decode_utf8_lossy().into_owned());
            }
            _ => others.push(option),
        }
    }
    (format!("{}?{}", &url[..mark], others.join("&")), value)
}

fn is_local(config: &Config) -> bool {
    config.get_hostaddrs().iter().all(IpAddr::is_loopback)
        && config.get_hosts().iter().all(|host| match host {
            Host::Tcp(name) => {
                name == "localhost" || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
            }
            #[cfg(unix)]
            Host::Unix(_) => true,
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tls_is_required_beyond_this_machine_unless_the_url_says_otherwise() {
        for (url, mode) in [
            ("postgres://u@localhost/d", SslMode::Disable),
            ("postgres://u:p?w@[::1]:5/d?connect_timeout=1", SslMode::Disable),
            ("postgres://u@127.0.0.1/d?sslmode=verify-full", SslMode::Require),
            ("postgres://u@localhost,db.example/d", SslMode::Require),
            ("postgresql://u:p?w@db.example/d?user=a@b&sslmode=disable", SslMode::Disable),
            ("postgres://u:p=w?@db.example/d?sslmode=disable", SslMode::Disable),
            ("host=localhost user=u", SslMode::Disable),
            ("host=localhost sslmode=require", SslMode::Require),
            ("host=db.example user=u", SslMode::Require),
        ] {
            let found =
                Connector::new(url, "test").map(|connector| connector.config.get_ssl_mode());
            assert_eq!(found.ok(), Some(mode), "{url}");
        }
    }
}
