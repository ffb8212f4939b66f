//! Sign-in with the official clients, the tokens of real providers, and calls from web pages.

use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jsonwebtoken::{Algorithm, Header};
use serde_json::{Value, json};

use crate::authentication::{jwks, key, site, visible, with_bearer};
use crate::clients::{node, python};
use crate::harness::{Mock, Server, Site, eventually, finish, repository};

fn token(key_id: Option<&str>, claims: Value) -> String {
    let mut all = json!({"iss": "us", "aud": "search", "exp": 4_000_000_000_u64, "sub": "someone"});
    all.as_object_mut().unwrap().extend(claims.as_object().unwrap().clone());
    let header = Header { kid: key_id.map(str::to_owned), ..Header::new(Algorithm::EdDSA) };
    jsonwebtoken::encode(&header, &all, &key(1)).unwrap()
}

fn serve(site: &Site, keys: &str, issuer: &str, options: &[&str]) -> Server {
    site.serve(
        &[&["--jwks", keys, "--jwt-issuer", issuer, "--jwt-audience", "search"], options].concat(),
    )
}

#[test]
fn the_official_clients_find_the_authorization_server_and_sign_in() {
    let address = Arc::new(OnceLock::<String>::new());
    let own = Arc::clone(&address);
    // One answer serves as its metadata, its keys, a registration and a token.
    let issuer = Mock::start(move |_, _| {
        let url = own.wait();
        let answer = json!({
            "issuer": url, "authorization_endpoint": format!("{url}/authorize"), "token_endpoint": format!("{url}/token"),
            "registration_endpoint": format!("{url}/register"), "response_types_supported": ["code"],
            "code_challenge_methods_supported": ["S256"], "keys": jwks()["keys"],
            "client_id": "c", "redirect_uris": ["http://127.0.0.1/back"], "token_endpoint_auth_method": "none",
            "access_token": token(None, json!({"iss": url, "groups": ["hr"], "scope": "search"})), "token_type": "Bearer",
        });
        ("200 OK\r\ncontent-type: application/json", answer.to_string())
    });
    address.set(issuer.url.clone()).unwrap();
    let site = site();
    let server = serve(&site, &issuer.url, &issuer.url, &["--oauth-scope", "search"]);
    for mut client in [node("sign_in.mjs"), python("sign_in.py")] {
        assert_eq!(finish(client.arg(&server.url)).has(0, "").sources(), ["group"]);
    }
}

#[test]
fn only_a_server_that_takes_tokens_asks_for_one() {
    let site = site();
    site.write("jwks", jwks().to_string());
    let challenge = |server: Server| {
        server
            .get(&server.url)
            .headers()
            .get("www-authenticate")
            .map(|text| text.to_str().unwrap().to_owned())
    };
    assert_eq!(challenge(site.serve_behind_proxy(&[])), None);
    assert_eq!(
        challenge(serve(&site, "jwks", "us", &["--public-url", "https://search.example/"]))
            .unwrap(),
        r#"Bearer resource_metadata="https://search.example/.well-known/oauth-protected-resource/mcp""#
    );
}

#[test]
fn nested_claims_work_and_the_log_names_why_a_token_does_not() {
    let site = site();
    site.write("jwks", jwks().to_string());
    let keycloak = serve(&site, "jwks", "us", &["--jwt-groups-claim", "realm_access.roles"]);
    assert_eq!(
        with_bearer(&keycloak, &token(None, json!({"realm_access": {"roles": ["hr"]}}))).sources(),
        ["group"]
    );

    let server = serve(&site, "jwks", "us", &[]);
    for (token, status, cause) in [
        (token(None, json!({"_claim_names": {"groups": "src1"}})), 0, "Entra's overage"),
        (token(None, json!({"aud": "account"})), 401, r#"audience is \"account\""#),
        (token(None, json!({"iss": "them"})), 401, r#"issuer is \"them\""#),
        (token(None, json!({"sub": 7})), 401, "no text in sub"),
        (token(None, json!({"exp": 1})), 401, "the token has expired"),
        (token(Some("other"), json!({})), 401, "not in the JWKS"),
        (format!("{}.e30.e30", BASE64_URL_SAFE_NO_PAD.encode(r#"{"alg":"ES512"}"#)), 401, "ES512"),
    ] {
        with_bearer(&server, &token).has(status, "");
        eventually(cause, || server.log().contains(cause));
    }
}

#[test]
fn known_keys_outlive_an_outage_and_never_wait_for_it() {
    let (is_asked, is_over) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicBool::new(false)));
    let (asked, over) = (Arc::clone(&is_asked), Arc::clone(&is_over));
    let issuer = Mock::start(move |number, _| {
        if number == 0 {
            return ("200 OK", jwks().to_string());
        }
        asked.store(true, Relaxed);
        eventually("a valid call", || over.load(Relaxed));
        ("503 Service Unavailable", String::new())
    });
    let site = site();
    let (server, valid) =
        (serve(&site, &issuer.url, "us", &[]), token(None, json!({"groups": "hr"})));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            eventually("a second fetch", || {
                std::thread::sleep(std::time::Duration::from_millis(200));
                with_bearer(&server, &token(Some("new"), json!({}))).status == 401
                    && is_asked.load(Relaxed)
            })
        });
        eventually("a second fetch", || is_asked.load(Relaxed));
        assert_eq!(with_bearer(&server, &valid).sources(), ["group"]);
        is_over.store(true, Relaxed);
    });
    eventually("the log", || server.log().contains("stay in use"));
    assert_eq!(with_bearer(&server, &valid).sources(), ["group"]);
}

#[test]
fn the_last_key_can_be_withdrawn() {
    let site = site();
    site.write("jwks", jwks().to_string());
    let (server, valid) = (serve(&site, "jwks", "us", &[]), token(None, json!({"groups": "hr"})));
    assert_eq!(with_bearer(&server, &valid).sources(), ["group"]);
    site.write("jwks", r#"{"keys": []}"#);
    eventually("a second fetch", || {
        std::thread::sleep(std::time::Duration::from_millis(200));
        with_bearer(&server, &token(Some("new"), json!({}))).has(401, "");
        server.log().contains("lets no token in")
    });
    with_bearer(&server, &valid).has(401, "");
}

#[test]
fn a_page_at_an_allowed_origin_can_call_and_no_other() {
    let site = site();
    let server = site.serve(&["--allow-origin", "https://Chat.test/"]);
    let own = server.url.trim_end_matches("/mcp");
    for (origin, status) in [
        ("https://chat.test", 0),
        (own, 0),
        ("https://chat.test:8443", 403),
        ("http://chat.test", 403),
        ("null", 403),
    ] {
        visible(&server, &[("origin", origin.as_bytes())]).has(status, "");
    }
    let guarded = site.serve_behind_proxy(&["--allow-origin", "https://chat.test"]);
    let preflight = |origin| {
        let request = guarded
            .client
            .options(&guarded.url)
            .header("origin", origin)
            .header("access-control-request-method", "POST");
        request.header("access-control-request-headers", "authorization").call().unwrap()
    };
    let allowed = preflight("https://chat.test");
    assert_eq!(allowed.status(), 200);
    assert_eq!(allowed.headers()["access-control-allow-origin"], "https://chat.test");
    assert_eq!(allowed.headers()["access-control-allow-headers"], "authorization");
    assert!(!preflight("https://other.test").headers().contains_key("access-control-allow-origin"));
}

#[test]
fn a_batch_of_the_revision_that_has_them_is_answered() {
    let site = site();
    let server = site.serve(&[]);
    let call = r#"{"name": "find_content_by_metadata", "arguments": {"filter": {"a": 1, "a": 2}}}"#;
    let batch = format!(
        r#"[{{"jsonrpc": "2.0", "id": 1, "method": "ping"}}, {{"jsonrpc": "2.0", "method": "notifications/initialized"}},
            {{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {call}}}]"#
    );
    let answers: Vec<Value> =
        serde_json::from_str(&server.post(&[], &batch).has(200, "duplicate").text).unwrap();
    assert_eq!(Vec::from_iter(answers.iter().map(|answer| &answer["id"])), [1, 2]);
    assert_ne!(server.post(&[("mcp-protocol-version", b"2025-06-18")], &batch).status, 200);
}

#[test]
fn the_official_conformance_checks_that_apply_pass() {
    let site = Site::new().and_example();
    let server = site.serve(&[]);
    // The other scenarios call tools, prompts and resources that only their own test server has.
    for scenario in ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"] {
        let mut check = Command::new(repository("target/tools/node/node_modules/.bin/conformance"));
        let check = check
            .args(["server", "--url", &server.url, "--scenario", scenario])
            .current_dir(site.path(""));
        finish(check).has(0, " 0 failed");
    }
}
