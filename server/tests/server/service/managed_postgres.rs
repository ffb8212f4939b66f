//! The certificates, schemas, versions and poolers of managed databases, rebuilt here.

use std::process::{Command, Stdio};

use serde_json::json;

use super::health;
use crate::database::{Cluster, PASSWORD, connect};
use crate::harness::{Mock, Site, eventually};

#[test]
fn certificates_that_psql_takes_connect_and_a_weaker_check_is_a_choice() {
    let cluster = Cluster::new();
    let site = Site::at(cluster.url()).and_example();
    let list = |options: &str| {
        let options = options.replace("FOLDER", cluster.path("").to_str().unwrap());
        site.run(&["list", "--store", &format!("{}?{options}", cluster.url())])
    };
    let trusted = "sslmode=verify-ca&sslrootcert=FOLDERca.crt";
    let self_signed = "req -x509 -key db/server.key -days 2 -out db/server.crt -subj /CN=127.0.0.1";
    let signed = |name: &str, extensions: &str| {
        cluster.openssl(&format!("req -new -key db/server.key -out request -subj /CN={name}"));
        std::fs::write(cluster.path("extensions"), "basicConstraints=CA:FALSE").unwrap();
        cluster.openssl(&format!(
            "x509 -req -in request -CA ca.crt -CAkey ca.key -days 2 -out db/server.crt{extensions}"
        ));
        cluster.restart_with_tls();
    };

    cluster.offer_tls();
    list(&format!("{trusted}&sslnegotiation=direct")).has(0, "handbuch");
    for mode in ["require", "prefer"] {
        list(&format!("sslmode={mode}")).has(2, "sslcheck=none");
        list(&format!("sslmode={mode}&sslcheck=none")).has(0, "handbuch");
    }
    list("sslcheck=authority").has(2, "needs sslrootcert");

    // Cloud SQL names the instance, and not the host.
    signed("project:instance", " -extfile extensions");
    list(trusted).has(2, "sslcheck=authority");
    list(&format!("{trusted}&sslcheck=authority")).has(0, "handbuch");
    // Without extensions, OpenSSL 3.0 writes version 1.
    signed("127.0.0.1", "");
    list(trusted).has(0, "handbuch");

    cluster.openssl(self_signed);
    cluster.restart_with_tls();
    list("sslmode=verify-full&sslrootcert=FOLDERdb/server.crt").has(0, "handbuch");
    list(trusted).has(2, "TLS failed");
    list(&format!("{trusted}&sslcheck=authority")).has(2, "TLS failed");
}

#[test]
fn pgvector_may_lie_in_another_schema_and_have_a_vendors_version() {
    let (cluster, endpoint) = (Cluster::new(), Mock::start(|_, body| Mock::embeddings(body)));
    let mut admin = connect(&cluster.url());
    admin
        .batch_execute(&format!(
            "CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions;
            UPDATE pg_extension SET extversion = '0.8.1.google-1' WHERE extname = 'vector';
            CREATE ROLE reader LOGIN PASSWORD '{PASSWORD}'"
        ))
        .unwrap();
    let site = Site::at(cluster.url());
    site.write("docs/a.md", "word");
    site.ingest_embedded(&endpoint, &["docs"]).has(0, "1 added");

    admin.batch_execute("GRANT USAGE ON SCHEMA filterc TO reader; GRANT SELECT ON ALL TABLES IN SCHEMA filterc TO reader").unwrap();
    let reading = Site::at(cluster.url().replace("//filterc:", "//reader:"));
    let server = reading.serve(&[]);
    assert_eq!(health(&server), 503);
    reading.run(&["check"]).has(1, "USAGE on pgvector's schema");
    admin.batch_execute("GRANT USAGE ON SCHEMA extensions TO reader").unwrap();
    assert_eq!(health(&server), 200);
    server.call("search_content", json!({"query": "a"})).has(0, "word");
}

#[test]
#[ignore = "on demand: scripts/test --test server -- --ignored pgbouncer"]
fn pgbouncer_serves_in_both_modes_and_writes_only_in_session_mode() {
    let cluster = Cluster::new();
    Site::at(cluster.url()).and_example();
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let target = format!(
        "host=127.0.0.1 port={} dbname=postgres user=filterc password={PASSWORD}",
        cluster.port
    );
    let settings = format!(
        "[databases]\nsession = {target}\ntransaction = {target} pool_mode=transaction\n\
         [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
    );
    std::fs::write(cluster.path("pgbouncer.ini"), settings).unwrap();
    let mut pooler = Command::new("pgbouncer");
    if Command::new("id").arg("-u").output().unwrap().stdout == b"0\n" {
        pooler.args(["-u", "nobody"]);
    }
    let mut pooler = pooler
        .arg(cluster.path("pgbouncer.ini"))
        .stderr(Stdio::null())
        .spawn()
        .expect("install pgbouncer");
    eventually("the pooler", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());

    let outcomes = ["transaction", "session"].map(|mode| {
        let site = Site::at(format!("postgres://filterc@127.0.0.1:{port}/{mode}"));
        site.write("docs/a.md", "text");
        (
            site.run(&["search", "--collection", "handbuch", "--mode", "keyword", "Urlaub"]),
            site.ingest(&[]),
        )
    });
    pooler.kill().and_then(|()| pooler.wait()).unwrap();
    let [(pooled, refused), (found, added)] = outcomes;
    pooled.has(0, "Urlaub");
    found.has(0, "Urlaub");
    added.has(0, "1 added");
    refused.has(2, "a pooler in transaction mode");
}
