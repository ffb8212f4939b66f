//! Which web pages may call the server.

use anyhow::{Context, Result};
use axum::http::{HeaderMap, Method, Uri, header};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

/// Each as scheme, host and port.
#[derive(Clone)]
pub struct Origins(Vec<String>);

/// As a browser writes it: in lower case, and without its scheme's usual port.
fn normal(origin: &str) -> Option<String> {
    let origin = origin.trim().to_ascii_lowercase();
    let Ok(uri) = origin.parse::<Uri>() else { return None };
    let Some((scheme, host)) = uri.scheme_str().zip(uri.host()) else {
        return (origin == "null").then_some(origin);
    };
    let port =
        uri.port_u16().filter(|port| ![("http", 80), ("https", 443)].contains(&(scheme, *port)));
    Some(format!("{scheme}://{host}{}", port.map(|port| format!(":{port}")).unwrap_or_default()))
}

impl Origins {
    pub fn new(allowed: &[String]) -> Result<Self> {
        let parse = |origin: &String| {
            normal(origin)
                .with_context(|| format!("{origin} is no origin such as https://chat.example.com"))
        };
        allowed.iter().map(parse).collect::<Result<_>>().map(Self)
    }

    /// Programs send no origin. The server's own is safe, since the host is checked or credentials are.
    pub fn admit(&self, headers: &HeaderMap) -> bool {
        let Some(origin) = headers.get(header::ORIGIN) else { return true };
        let Some(origin) = origin.to_str().ok().and_then(normal) else { return false };
        let host =
            headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
        self.0.contains(&origin)
            || origin.split_once("://").is_some_and(|(_, own)| own.eq_ignore_ascii_case(host))
    }

    pub fn cors(&self) -> CorsLayer {
        CorsLayer::new()
            .allow_origin(AllowOrigin::list(self.0.iter().filter_map(|origin| origin.parse().ok())))
            .allow_methods([Method::GET, Method::POST, Method::DELETE])
            .allow_headers(AllowHeaders::mirror_request())
            .expose_headers([header::WWW_AUTHENTICATE])
    }
}
