//! From a URL to a connection.

use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::sql::{Connection, failure};
use super::tls::{self, Check};
use crate::store::Unavailable;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// How long the database may fail to acknowledge packets before the connection counts as lost.
const SILENCE: Duration = Duration::from_secs(15);

pub struct Connector {
    config: Config,
    tls: MakeRustlsConnect,
}

impl Connector {
    /// No error repeats the URL, which may hold a password.
    pub fn new(url: &str) -> Result<Self> {
        ensure!(
            url.starts_with("postgres://") || url.starts_with("postgresql://"),
            "a store's URL has the form postgres://USER:PASSWORD@HOST:PORT/DATABASE"
        );
        let (url, mode) = take_option(url, "sslmode");
        let (url, roots) = take_option(&url, "sslrootcert");
        let (url, check) = take_option(&url, "sslcheck");
        let mut config: Config = url.parse().context("the URL cannot be read")?;

        let mode = match mode.as_deref() {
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
            config.application_name("filterc-server");
        }
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        let check = match check.as_deref() {
            _ if mode == SslMode::Disable => Check::Nothing,
            None | Some("full") => Check::Full,
            Some("authority") => Check::Authority,
            Some("none") => Check::Nothing,
            Some(_) => bail!("sslcheck must be full, authority or none"),
        };
        Ok(Self { config, tls: tls::connector(roots.as_deref(), check)? })
    }

    pub fn connect(&self) -> Result<Connection> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        // The driver's limit covers only the socket, which a frozen database still opens.
        let hosts = self.config.get_hosts().len().max(1) as u32;
        let limit = self
            .config
            .get_connect_timeout()
            .map_or(Duration::MAX, |each| each.saturating_mul(hosts));
        let connected = runtime.block_on(async {
            tokio::time::timeout(limit, self.config.connect(self.tls.clone())).await
        });
        match connected.context(Unavailable)? {
            Ok((client, socket)) => {
                runtime.spawn(socket);
                Ok(Connection::new(client, runtime))
            }
            Err(error) if error.to_string().contains("TLS") => Err(failure(error).context(
                "TLS failed; add sslrootcert=FILE to the URL for your own certificate authority, \
                 sslcheck=authority to accept any name from it, sslcheck=none to accept any certificate, or sslmode=disable for no TLS",
            )),
            Err(error) => Err(failure(error)),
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
    let (mut others, mut value) = (Vec::new(), None);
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
        ] {
            let found = Connector::new(url).map(|connector| connector.config.get_ssl_mode());
            assert_eq!(found.ok(), Some(mode), "{url}");
        }
    }
}
