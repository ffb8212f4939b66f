//! Who gets in over HTTP, the limits there, and download links.

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};

use crate::harness::{Headers, Mock, Outcome, PROXY_SECRET, Server, Site, finish};

pub fn site() -> Site {
    let line =
        |source: &str, reader: &str| json!({"source": source, "content": "x", "readers": [reader]});
    Site::new().and_chunks(&[
        line("user", "user:prüfer"),
        line("group", "group:hr"),
        line("wide", "user:监"),
    ])
}

pub fn visible(server: &Server, headers: Headers<'_>) -> Outcome {
    server.call_with(headers, "find_content_by_metadata", json!({"filter": {}}))
}

pub fn with_bearer(server: &Server, token: &str) -> Outcome {
    visible(server, &[("authorization", format!("Bearer {token}").as_bytes())])
}

/// That of `key(1)`.
const PUBLIC_KEY: &str = "8a88e3dd7409f195fd52db2d3cba5d72ca6709bf1d94121bf3748801b40f6f5c";

/// The Ed25519 key that grows from a seed of this byte.
pub fn key(seed: u8) -> EncodingKey {
    EncodingKey::from_ed_der(
        &[&hex::decode("302e020100300506032b657004220420").unwrap()[..], &[seed; 32]].concat(),
    )
}

pub fn jwks() -> Value {
    json!({"keys": [{"kty": "OKP", "crv": "Ed25519", "x": BASE64_URL_SAFE_NO_PAD.encode(hex::decode(PUBLIC_KEY).unwrap())}]})
}

#[test]
fn api_keys_are_stored_hashed_and_can_be_revoked() {
    let site = site();
    let key = site
        .run(&["key", "--api-keys", "keys", "--user", "prüfer", "--group", "hr"])
        .text
        .trim()
        .to_owned();
    assert!(!std::fs::read_to_string(site.path("keys")).unwrap().contains(&key));
    let server = site.serve(&["--api-keys", "keys"]);
    assert_eq!(with_bearer(&server, &key).sources(), ["group", "user"]);
    with_bearer(&server, "wrong").has(401, "invalid");
    visible(&server, &[("x-filterc-user", b"admin"), ("x-filterc-secret", b"")])
        .has(401, "required");
    site.write("keys", "");
    with_bearer(&server, &key).has(401, "invalid");
}

#[test]
fn a_jwt_needs_the_right_key_issuer_audience_and_time() {
    let (site, issuer) = (site(), Mock::start(|_, _| ("200 OK", jwks().to_string())));
    let server =
        site.serve(&["--jwks", &issuer.url, "--jwt-issuer", "us", "--jwt-audience", "search"]);

    let claims = json!({"iss": "us", "aud": "search", "exp": 4_000_000_000_u64, "sub": "someone", "groups": ["hr"]});
    let signed = |claims: &Value, key: &EncodingKey| {
        jsonwebtoken::encode(&Header::new(Algorithm::EdDSA), claims, key).unwrap()
    };
    assert_eq!(with_bearer(&server, &signed(&claims, &key(1))).sources(), ["group"]);
    let changes = [
        ("iss", json!("them")),
        ("aud", json!("other")),
        ("exp", json!(1_000_000)),
        ("nbf", json!(3_999_999_999_u64)),
    ];
    for (name, value) in
        changes.into_iter().chain(["iss", "aud", "exp", "sub"].map(|name| (name, Value::Null)))
    {
        let mut changed = claims.clone();
        changed[name] = value;
        changed.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        with_bearer(&server, &signed(&changed, &key(1))).has(401, "invalid");
    }
    let unsigned = format!(
        "{}.{}.",
        BASE64_URL_SAFE_NO_PAD.encode(r#"{"alg":"none"}"#),
        BASE64_URL_SAFE_NO_PAD.encode(claims.to_string())
    );
    let symmetric = jsonwebtoken::encode(
        &Header::default(),
        &claims,
        &EncodingKey::from_secret(&hex::decode(PUBLIC_KEY).unwrap()).unwrap(),
    )
    .unwrap();
    for forged in [signed(&claims, &key(2)), unsigned, symmetric] {
        with_bearer(&server, &forged).has(401, "invalid");
    }
}

#[test]
fn a_proxys_headers_count_only_with_its_secret() {
    let site = site();
    let server = site.serve_behind_proxy(&[]);
    let user = |name: &[u8]| {
        visible(&server, &[("x-filterc-secret", PROXY_SECRET.as_bytes()), ("x-filterc-user", name)])
    };
    assert_eq!(user(b"pr\xfcfer").sources(), ["user"]);
    assert_eq!(user("prüfer".as_bytes()).sources(), ["user"]);
    assert_eq!(
        user(format!("b64:{}", BASE64_STANDARD.encode("监")).as_bytes()).sources(),
        ["wide"]
    );
    user(b"").has(401, "no user");
    user(b"{{LIBRECHAT_USER_EMAIL}}").has(401, "unresolved");
    visible(&server, &[("x-filterc-secret", b"wrong"), ("x-filterc-user", b"a")])
        .has(401, "secret is wrong");
    visible(&server, &[("x-filterc-user", b"a")]).has(401, "required");
}

#[test]
fn an_open_server_stays_on_this_machine_and_away_from_web_pages() {
    let site = site();
    site.run(&["serve", "--listen", "0.0.0.0:0"]).has(2, "needs authentication");
    finish(site.command(&["serve", "--listen", "127.0.0.1:0"]).env("FILTERC_PROXY_SECRET", ""))
        .has(2, "at least 16");
    let server = site.serve(&[]);
    visible(&server, &[("origin", b"https://page.example")]).has(403, "");
    visible(&server, &[("host", b"rebound.example")]).has(403, "");
}

#[test]
fn size_and_rate_are_limited() {
    let site = site();
    let server = site.serve_behind_proxy(&["--rate-limit", "2"]);
    let call = |user| server.call_as(user, "", "list_datasets", "{}");
    assert_eq!([call("a").status, call("a").status, call("b").status], [0; 3]);
    call("a").has(1, "Too many calls");
    site.serve(&[]).post(&[], &" ".repeat((10 << 20) + 1)).has(413, "10 MiB");
}

#[test]
fn a_download_link_is_signed_expires_and_checks_the_readers_again() {
    let site = Site::new();
    site.write("docs/ü \"x\".txt", b"K\xf6ln\r\n");
    site.ingest(&["--readers", "group:hr"]).has(0, "1 added");
    site.ingest_chunks(&[json!({"source": "line", "content": "x"})], &[]).has(0, "1 added");
    let link = |server: &Server| {
        let found = server.call_as("a", "hr", "find_content_by_metadata", json!({"filter": {}}));
        let links: Vec<_> =
            found.text.lines().filter_map(|line| line.strip_prefix("[Download Link]: ")).collect();
        assert!(links.len() <= 1 && found.sources().len() == 2);
        links.concat()
    };
    assert_eq!(link(&site.serve_behind_proxy(&[])), "");
    let expiring = site.serve_behind_proxy(&["--download-links", "--link-seconds", "0"]);
    assert_eq!(expiring.get(&link(&expiring)).status(), 404);

    let server = site.serve_behind_proxy(&["--download-links"]);
    let url = link(&server);
    site.write("docs/ü \"x\".txt", "changed since");
    let mut response = server.get(&url);
    assert_eq!(
        response.headers()["content-disposition"],
        "attachment; filename*=UTF-8''%C3%BC%20%22x%22.txt"
    );
    assert_eq!(response.body_mut().read_to_vec().unwrap(), b"K\xf6ln\r\n");
    assert_eq!(server.get(&url.replace("/download/ey", "/download/fy")).status(), 404);
    for closing in [
        ["--collection-readers", "none", "--readers", "group:hr"],
        ["--collection-readers", "everyone", "--readers", "user:b"],
    ] {
        site.ingest(&closing).has(0, "0 rejected");
        assert_eq!(server.get(&url).status(), 404);
    }
}
