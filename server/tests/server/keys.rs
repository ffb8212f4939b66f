//! The key file as admins handle it, and the scopes of tokens.

use std::os::unix::fs::{MetadataExt, chown, symlink};

use jsonwebtoken::{Algorithm, Header};
use serde_json::json;

use crate::authentication::{jwks, key, site, with_bearer};
use crate::harness::{Server, eventually};

#[test]
fn the_key_file_keeps_its_comments_owner_and_link_and_outlives_a_bad_line() {
    let site = site();
    site.write("etc/keys", "# Schlüssel\r\n");
    symlink(site.path("etc/keys"), site.path("keys")).unwrap();
    // Only root can give a file away.
    let _ = chown(site.path("keys"), Some(4321), Some(4321));
    let owner =
        || site.path("keys").metadata().map(|own| (own.uid(), own.gid(), own.mode())).unwrap();
    let before = owner();
    let run = |options: &[&str]| site.run(&[&["key", "--api-keys", "keys"], options].concat());
    let text = || std::fs::read_to_string(site.path("etc/keys")).unwrap();
    run(&["--user", "a", "--group", "hr,it"]).has(2, "several names");
    let keys = ["anna", "bert", "carl", "dora"].map(|user| {
        run(&["--user", user, "--group", "hr", "--group", "CN=IT,DC=firma"]).text.trim().to_owned()
    });
    let server = site.serve(&["--api-keys", "keys"]);
    let statuses = || keys.each_ref().map(|key| with_bearer(&server, key).status);
    let health =
        || server.get(&server.url.replace("/mcp", "/health")).body_mut().read_to_string().unwrap();

    site.write("keys", text().replace(r#"{"version":1,"user":"anna""#, r#"# {"user":"anna""#));
    assert_eq!(statuses(), [401, 0, 0, 0]);
    assert!(health().contains("ok"));
    site.write("keys", text().replace(r#""bert","groups""#, r#""bert","group""#));
    assert_eq!(statuses(), [401, 401, 0, 0]);
    assert!(health().contains("degraded"));
    eventually("the log", || server.log().contains("line 3: unknown field `group`"));

    let listed = run(&["--list"]).has(1, "\tcarl\thr,CN=IT,DC=firma\n").has(1, "line 3").text;
    let id = listed.split('\t').next().unwrap();
    run(&["--revoke", id]).has(0, "");
    run(&["--revoke", id]).has(2, "it has no key");
    assert_eq!(statuses(), [401, 401, 401, 0]);
    assert!(text().starts_with("# Schlüssel\n# {") && text().contains("bert"));
    assert!(site.path("keys").is_symlink());
    assert_eq!(owner(), before);
    site.remove("etc/keys");
    assert!(health().contains("unavailable"));
}

/// The status, and the challenge.
fn answer(server: &Server, token: Option<&str>) -> (u16, String) {
    let mut request = server.client.post(&server.url);
    if let Some(token) = token {
        request = request.header("authorization", format!("Bearer {token}"));
    }
    let response = request.send("{}").unwrap();
    (response.status().as_u16(), response.headers()["www-authenticate"].to_str().unwrap().into())
}

#[test]
fn a_token_needs_every_scope() {
    let site = site();
    site.write("jwks.json", jwks().to_string());
    let options = "--jwks jwks.json --jwt-issuer us --jwt-audience search \
        --oauth-scope read --oauth-scope api://app/search --oauth-scope offline_access";
    let server = site.serve(&Vec::from_iter(options.split(' ')));
    let token = |name: &str, scopes| {
        let claims = json!({"iss": "us", "aud": "search", "exp": 4_000_000_000_u64, "sub": "prüfer", name: scopes});
        jsonwebtoken::encode(&Header::new(Algorithm::EdDSA), &claims, &key(1)).unwrap()
    };
    for token in [
        token("scope", json!("x read api://app/search")),
        token("scp", json!("search read")),
        token("scp", json!(["read", "search"])),
    ] {
        assert_eq!(with_bearer(&server, &token).sources(), ["user"]);
    }
    for token in [
        token("scope", json!("read")),
        token("scp", json!("reader search")),
        token("x", json!("read search")),
    ] {
        let (status, challenge) = answer(&server, Some(&token));
        assert!(
            status == 403 && challenge.contains(r#"error="insufficient_scope""#),
            "{challenge}"
        );
    }
    let (status, challenge) = answer(&server, Some("wrong"));
    assert!(status == 401 && challenge.contains(r#"error="invalid_token""#), "{challenge}");
    assert!(!answer(&server, None).1.contains("error"));
}
