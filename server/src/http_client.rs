//! For the services that we call: embedding endpoints, the models' hub and token issuers.

use std::time::Duration;

use ureq::config::ConfigBuilder;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

/// It trusts the system's certificates, and leaves status codes to its caller.
pub fn builder(timeout: Duration) -> ConfigBuilder<AgentScope> {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
    let builder = ureq::Agent::config_builder().tls_config(tls);
    builder.http_status_as_error(false).timeout_global(Some(timeout))
}
