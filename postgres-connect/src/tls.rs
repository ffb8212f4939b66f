//! How the database's certificate is checked.
//!
//! rustls takes only certificates of the web's kind. A database's may be of version 1, self-signed,
//! or have its name only as the common name. If `sslrootcert` vouches for one directly, it passes too.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, aws_lc_rs};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{
    CertificateDer, ServerName, SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer, UnixTime,
};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};
use tokio_postgres_rustls::MakeRustlsConnect;
use x509_cert::Certificate;
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::SubjectAltName;
use x509_cert::ext::pkix::name::GeneralName;

/// The URL's `sslcheck`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Check {
    Full,
    /// Who signed it, but not its name.
    Authority,
    Nothing,
}

impl Check {
    pub fn named(name: Option<&str>) -> Result<Self> {
        match name {
            None | Some("full") => Ok(Self::Full),
            Some("authority") => Ok(Self::Authority),
            Some("none") => Ok(Self::Nothing),
            Some(_) => bail!("sslcheck must be full, authority or none"),
        }
    }
}

/// `roots` is a file of authorities to trust instead of the system's.
pub fn connector(roots: Option<&str>, check: Check) -> Result<MakeRustlsConnect> {
    let provider = Arc::new(aws_lc_rs::default_provider());
    let algorithms = provider.signature_verification_algorithms;
    let mut verifier = Verifier { usual: None, roots: Vec::new(), check, algorithms };
    match (check, roots.filter(|path| *path != "system")) {
        (Check::Nothing, _) => {}
        (Check::Authority, None) => bail!(
            "sslcheck=authority needs sslrootcert=FILE, since anyone can get a public certificate"
        ),
        (Check::Full, None) => {
            let system = rustls_platform_verifier::Verifier::new(provider.clone())?;
            verifier.usual = Some(Arc::new(system));
        }
        (_, Some(path)) => {
            verifier.roots =
                authorities(path).with_context(|| format!("cannot read sslrootcert {path}"))?;
            let mut store = RootCertStore::empty();
            let (added, _) = store.add_parsable_certificates(verifier.roots.clone());
            ensure!(added > 0, "sslrootcert {path} holds no certificate in PEM format");
            let own = WebPkiServerVerifier::builder_with_provider(store.into(), provider.clone());
            verifier.usual = Some(own.build()?);
        }
    }
    let builder =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    let mut config = builder
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth();
    // `sslnegotiation=direct` needs it.
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    Ok(MakeRustlsConnect::new(config))
}

fn authorities(path: &str) -> Result<Vec<CertificateDer<'static>>> {
    ensure!(std::fs::metadata(path)?.is_file(), "it is no regular file");
    let bytes = std::fs::read(path)?;
    // An editor may have saved it with a byte order mark, or as UTF-16.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    Ok(CertificateDer::pem_slice_iter(text.as_bytes()).collect::<Result<_, _>>()?)
}

#[derive(Debug)]
struct Verifier {
    /// `None` if nothing is checked.
    usual: Option<Arc<dyn ServerCertVerifier>>,
    roots: Vec<CertificateDer<'static>>,
    check: Check,
    algorithms: WebPkiSupportedAlgorithms,
}

/// Whether the certificate's key made this signature.
fn has_signed(
    certificate: &[u8],
    message: &[u8],
    signature: &[u8],
    algorithms: &[&dyn SignatureVerificationAlgorithm],
) -> bool {
    let key = Certificate::from_der(certificate)
        .and_then(|own| own.tbs_certificate.subject_public_key_info.to_der());
    let Ok(key) = key.map(SubjectPublicKeyInfoDer::from) else { return false };
    webpki::RawPublicKeyEntity::try_from(&key).is_ok_and(|key| {
        algorithms
            .iter()
            .any(|algorithm| key.verify_signature(*algorithm, message, signature).is_ok())
    })
}

/// As libpq: by the alternative names, or without any by the common name. Wildcards are rustls's.
fn has_name(certificate: &Certificate, host: &ServerName<'_>) -> bool {
    let own = &certificate.tbs_certificate;
    let host = host.to_str();
    let is_host = |name: &[u8]| name.eq_ignore_ascii_case(host.as_bytes());
    let is_address = |bytes: &[u8]| match host.parse() {
        Ok(std::net::IpAddr::V4(address)) => bytes == address.octets(),
        Ok(std::net::IpAddr::V6(address)) => bytes == address.octets(),
        Err(_) => false,
    };
    match own.get::<SubjectAltName>() {
        Ok(Some((_, names))) => names.0.iter().any(|name| match name {
            GeneralName::DnsName(name) => is_host(name.as_bytes()),
            GeneralName::IpAddress(address) => is_address(address.as_bytes()),
            _ => false,
        }),
        Ok(None) => {
            let mut parts = own.subject.0.iter().flat_map(|part| part.0.iter());
            parts.any(|part| part.oid == COMMON_NAME && is_host(part.value.value()))
        }
        Err(_) => false,
    }
}

impl Verifier {
    /// It is valid now, and is one of the roots, or of version 1 and signed by one.
    fn is_vouched_for(
        &self,
        der: &CertificateDer<'_>,
        certificate: &Certificate,
        now: UnixTime,
    ) -> bool {
        let own = &certificate.tbs_certificate;
        let validity =
            own.validity.not_before.to_unix_duration()..=own.validity.not_after.to_unix_duration();
        let Ok(signed) = own.to_der() else { return false };
        let signature = certificate.signature.raw_bytes();
        let is_version_1 = own.version == x509_cert::Version::V1;
        let vouches = |root: &CertificateDer<'_>| {
            root == der || is_version_1 && has_signed(root, &signed, signature, self.algorithms.all)
        };
        validity.contains(&Duration::from_secs(now.as_secs())) && self.roots.iter().any(vouches)
    }

    fn handshake(
        &self,
        message: &[u8],
        certificate: &[u8],
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let scheme = self.algorithms.mapping.iter().find(|(scheme, _)| *scheme == signed.scheme);
        match scheme {
            Some((_, algorithms))
                if has_signed(certificate, message, signed.signature(), algorithms) =>
            {
                Ok(HandshakeSignatureValid::assertion())
            }
            _ => Err(CertificateError::BadSignature.into()),
        }
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        der: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(usual) = &self.usual else { return Ok(ServerCertVerified::assertion()) };
        let Err(refusal) = usual.verify_server_cert(der, intermediates, host, ocsp, now) else {
            return Ok(ServerCertVerified::assertion());
        };
        // The name is the last thing that rustls checks.
        let is_about_name = matches!(
            refusal,
            Error::InvalidCertificate(
                CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. }
            )
        );
        let Some(certificate) = Certificate::from_der(der).ok().filter(|_| !self.roots.is_empty())
        else {
            return Err(refusal);
        };
        if !is_about_name && !self.is_vouched_for(der, &certificate, now) {
            Err(refusal)
        } else if self.check == Check::Authority || has_name(&certificate, host) {
            Ok(ServerCertVerified::assertion())
        } else {
            Err(if is_about_name { refusal } else { CertificateError::NotValidForName.into() })
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.handshake(message, certificate, signed)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.handshake(message, certificate, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
