//! How the database's certificate is checked.
//!
//! rustls takes only certificates of the web's kind. A database's may be of version 1, self-signed,
//! or have its name only as the common name. If `sslrootcert` vouches for one directly, it passes too.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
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

/// `roots` is a file of authorities to trust instead of the system's.
pub fn connector(roots: Option<&str>, check: Check) -> Result<MakeRustlsConnect> {
    let provider = Arc::new(aws_lc_rs::default_provider());
    let (usual, roots): (Option<Arc<dyn ServerCertVerifier>>, _) = match roots
        .filter(|path| *path != "system")
    {
        _ if check == Check::Nothing => (None, Vec::new()),
        None => {
            ensure!(
                check == Check::Full,
                "sslcheck=authority needs sslrootcert=FILE, since anyone can get a public certificate"
            );
            (
                Some(Arc::new(rustls_platform_verifier::Verifier::new(Arc::clone(&provider))?)),
                Vec::new(),
            )
        }
        Some(path) => {
            let roots =
                authorities(path).with_context(|| format!("cannot read sslrootcert {path}"))?;
            let mut store = RootCertStore::empty();
            ensure!(
                store.add_parsable_certificates(roots.clone()).0 > 0,
                "sslrootcert {path} holds no certificate in PEM format"
            );
            (
                Some(
                    WebPkiServerVerifier::builder_with_provider(
                        store.into(),
                        Arc::clone(&provider),
                    )
                    .build()?,
                ),
                roots,
            )
        }
    };
    let verifier =
        Verifier { usual, roots, check, algorithms: provider.signature_verification_algorithms };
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
    let text = crate::decode::read_exactly(path.as_ref())?;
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
    let (own, host) = (&certificate.tbs_certificate, host.to_str());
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
        Ok(None) => own
            .subject
            .0
            .iter()
            .flat_map(|part| part.0.iter())
            .any(|part| part.oid == COMMON_NAME && is_host(part.value.value())),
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
        let (validity, now) =
            (certificate.tbs_certificate.validity, Duration::from_secs(now.as_secs()));
        let Ok(signed) = certificate.tbs_certificate.to_der() else { return false };
        let is_version_1 = certificate.tbs_certificate.version == x509_cert::Version::V1;
        let vouches = |root: &CertificateDer<'_>| {
            root == der
                || is_version_1
                    && has_signed(
                        root,
                        &signed,
                        certificate.signature.raw_bytes(),
                        self.algorithms.all,
                    )
        };
        (validity.not_before.to_unix_duration()..=validity.not_after.to_unix_duration())
            .contains(&now)
            && self.roots.iter().any(vouches)
    }

    fn handshake(
        &self,
        message: &[u8],
        certificate: &[u8],
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms =
            self.algorithms.mapping.iter().find(|(scheme, _)| *scheme == signed.scheme);
        match algorithms.is_some_and(|(_, algorithms)| {
            has_signed(certificate, message, signed.signature(), algorithms)
        }) {
            true => Ok(HandshakeSignatureValid::assertion()),
            false => Err(CertificateError::BadSignature.into()),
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
        let Some(Err(refusal)) = self
            .usual
            .as_ref()
            .map(|usual| usual.verify_server_cert(der, intermediates, host, ocsp, now))
        else {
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
