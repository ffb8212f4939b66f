//! How a client learns where to sign in: the metadata of a protected resource (RFC 9728).

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;

use super::Site;

pub const METADATA: &str = "/.well-known/oauth-protected-resource";

impl Site {
    /// The address under which this client reaches us.
    fn base_url(&self, headers: &HeaderMap) -> String {
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
        let host = header("host").filter(|host| host.parse::<axum::http::uri::Authority>().is_ok());
        let scheme = if header("x-forwarded-proto") == Some("https") { "https" } else { "http" };
        let own = || format!("{scheme}://{}", host.unwrap_or("localhost"));
        self.public_url.as_ref().map_or_else(own, |url| url.trim_end_matches('/').to_owned())
    }

    /// Its parameters. `None` if no token would help, since some clients take any challenge for OAuth.
    pub(super) fn challenge(&self, headers: &HeaderMap) -> Option<Vec<String>> {
        let Some(issuer) = self.authenticator.issuer() else {
            return self.authenticator.has_keys().then(Vec::new);
        };
        let base_url = self.base_url(headers);
        let mut parameters = vec![format!("resource_metadata=\"{base_url}{METADATA}/mcp\"")];
        if !issuer.scopes.is_empty() {
            parameters.push(format!("scope=\"{}\"", issuer.scopes.join(" ")));
        }
        Some(parameters)
    }
}

pub async fn metadata(State(site): State<Site>, headers: HeaderMap) -> Response {
    let Some(issuer) = site.authenticator.issuer() else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let mut metadata = json!({
        "resource": format!("{}/mcp", site.base_url(&headers)),
        "authorization_servers": [issuer.url],
        "bearer_methods_supported": ["header"],
    });
    if !issuer.scopes.is_empty() {
        metadata["scopes_supported"] = issuer.scopes.into();
    }
    let headers = [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-store")];
    (headers, metadata.to_string()).into_response()
}
