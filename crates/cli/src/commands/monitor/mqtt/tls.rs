//! TLS that checks the broker's certificate and its name, and what to do when it fails.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rumqttc::TlsConfiguration;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{
    AlertDescription, CertificateError, ClientConfig, DigitallySignedStruct, Error, InconsistentKeys, RootCertStore,
    SignatureScheme,
};

#[derive(clap::Args)]
#[group(id = "tls", requires = "mqtt")]
pub struct Args {
    /// Authorities to trust for TLS, or the broker's self-signed certificate, in PEM [default: the system's]
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// Certificate that this monitor shows the broker, in PEM
    #[arg(long, value_name = "FILE")]
    cert_file: Option<PathBuf>,
    /// Its private key, in PEM and unencrypted [default: the one in --cert-file]
    #[arg(long, value_name = "FILE", requires = "cert_file")]
    key_file: Option<PathBuf>,
}

/// The usual checks, except that a trusted authority may be the broker itself. `openssl req -x509` marks every
/// self-signed certificate as an authority's.
#[derive(Debug)]
struct Verifier {
    usual: Arc<WebPkiServerVerifier>,
    trusted: Vec<CertificateDer<'static>>,
}

impl Args {
    pub fn is_given(&self) -> bool {
        self.ca_file.is_some() || self.cert_file.is_some()
    }

    pub fn configuration(&self) -> Result<TlsConfiguration> {
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but aws-lc takes minutes more to build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let trusted = match &self.ca_file {
            Some(file) => certificates(file)?,
            None => rustls_native_certs::load_native_certs().certs,
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(trusted.iter().cloned());
        ensure!(!roots.is_empty(), "no certificate is trusted; give the broker's authority with --ca-file");
        let usual = WebPkiServerVerifier::builder_with_provider(roots.into(), provider.clone()).build()?;

        let builder = ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions()?;
        let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(Verifier { usual, trusted }));
        let config = match &self.cert_file {
            Some(file) => {
                let own = identity(file, self.key_file.as_deref().unwrap_or(file), &provider)?;
                builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(own)))
            }
            None => builder.with_no_client_auth(),
        };
        Ok(TlsConfiguration::Rustls(Arc::new(config)))
    }
}

fn certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let found = CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let found = found.with_context(|| file.display().to_string())?;
    ensure!(!found.is_empty(), "{}: expected certificates in PEM, but found none", file.display());
    Ok(found)
}

fn identity(cert_file: &Path, key_file: &Path, provider: &CryptoProvider) -> Result<CertifiedKey> {
    let (chain, place) = (certificates(cert_file)?, key_file.display());
    let expected = || format!("{place}: expected an unencrypted private key in PEM, as --key-file");
    let key = PrivateKeyDer::from_pem_file(key_file).with_context(expected)?;
    let own = CertifiedKey::new(chain, provider.key_provider.load_private_key(key).with_context(expected)?);
    // A certificate that cannot be read here, as one of version 1, may still suit the broker.
    let is_other = own.keys_match() == Err(Error::InconsistentKeys(InconsistentKeys::KeyMismatch));
    ensure!(!is_other, "{place}: this is not the key of {}", cert_file.display());
    Ok(own)
}

/// The cause and its cure, if either side refused the other's certificate.
pub fn refusal(error: &io::Error) -> Option<String> {
    use AlertDescription::{BadCertificate, CertificateExpired, CertificateRequired, CertificateUnknown, UnknownCA};
    const RENEW: &str = "make it again with a subjectAltName for the host, such as DNS:broker or IP:10.0.0.5";
    let error: &Error = error.get_ref()?.downcast_ref()?;
    Some(match (error, fault_of(error)) {
        (_, Some(webpki::Error::UnsupportedCertVersion)) => {
            format!("the broker's certificate is of version 1, which cannot name a host; {RENEW}")
        }
        (_, Some(webpki::Error::CaUsedAsEndEntity)) => {
            "the broker's certificate is self-signed; give a copy of that very certificate with --ca-file".to_owned()
        }
        (Error::InvalidCertificate(cause), _) => match cause {
            CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. } => {
                format!("{error}; connect by a name that it holds, or {RENEW}")
            }
            CertificateError::ExpiredContext { .. } | CertificateError::NotValidYetContext { .. } => {
                format!("{error}; check this computer's clock, or renew the broker's certificate")
            }
            _ => format!("{error}; give the broker's authority with --ca-file"),
        },
        (Error::AlertReceived(CertificateRequired), _) => {
            "the broker asks for a client certificate; give --cert-file and --key-file".to_owned()
        }
        (Error::AlertReceived(BadCertificate | CertificateExpired | CertificateUnknown | UnknownCA), _) => {
            format!("the broker refused the certificate in --cert-file ({error})")
        }
        _ => return None,
    })
}

/// What is wrong with a certificate, where rustls has no name of its own for it.
fn fault_of(error: &Error) -> Option<&webpki::Error> {
    let Error::InvalidCertificate(CertificateError::Other(other)) = error else { return None };
    other.0.downcast_ref()
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let is_trusted = || self.trusted.iter().any(|trusted| trusted == certificate);
        match self.usual.verify_server_cert(certificate, intermediates, name, ocsp, now) {
            // The dates are checked before this fault is found.
            Err(error) if matches!(fault_of(&error), Some(webpki::Error::CaUsedAsEndEntity)) && is_trusted() => {
                verify_server_name(&ParsedCertificate::try_from(certificate)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            outcome => outcome,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.usual.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.usual.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.usual.supported_verify_schemes()
    }
}
