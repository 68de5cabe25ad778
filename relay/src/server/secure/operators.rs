//! The operator's certificate, which is read again when its files change.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use crate::server::config::{CertificateFiles, Error};
use crate::server::crypto::provider;
use crate::server::limits::{CERTIFICATE_CHECK_TIME, MAX_PEM_BYTES};

#[derive(Debug)]
pub struct OperatorsCertificate {
    files: CertificateFiles,
    loaded: Mutex<Loaded>,
}

#[derive(Debug)]
struct Loaded {
    key: Arc<CertifiedKey>,
    checked: Instant,
    is_failing: bool,
}

impl OperatorsCertificate {
    pub fn load(files: CertificateFiles) -> Result<Self, Error> {
        let key = load(&files).map_err(|(path, why)| Error::Certificate(path.into(), why))?;
        let loaded = Loaded { key, checked: Instant::now(), is_failing: false };
        Ok(Self { files, loaded: Mutex::new(loaded) })
    }
}

impl ResolvesServerCert for OperatorsCertificate {
    fn resolve(&self, _: ClientHello) -> Option<Arc<CertifiedKey>> {
        let mut loaded = self.loaded.lock().expect("nothing panics while holding the certificate");
        if loaded.checked.elapsed() >= CERTIFICATE_CHECK_TIME {
            // The two files are seldom replaced at the same moment, so a bad pair is not fatal.
            let fresh = load(&self.files);
            if let (Err((path, why)), false) = (&fresh, loaded.is_failing) {
                tracing::warn!("the old certificate stays in use: {}: {why}", path.display());
            }
            let is_failing = fresh.is_err();
            let key = fresh.unwrap_or_else(|_| loaded.key.clone());
            *loaded = Loaded { key, checked: Instant::now(), is_failing };
        }
        Some(loaded.key.clone())
    }
}

/// An error comes with the file that is at fault.
fn load(files: &CertificateFiles) -> Result<Arc<CertifiedKey>, (&Path, io::Error)> {
    let (chain_path, key_path) = (files.chain.as_path(), files.key.as_path());
    let bad = |path, why: &str| (path, io::Error::other(why));
    let chain = CertificateDer::pem_slice_iter(&read(chain_path)?).collect::<Result<Vec<_>, _>>();
    let chain = (chain.ok().filter(|chain| !chain.is_empty()))
        .ok_or_else(|| bad(chain_path, "it holds no certificate in PEM form"))?;
    let key = PrivateKeyDer::from_pem_slice(&read(key_path)?)
        .map_err(|_| bad(key_path, "it holds no unencrypted private key in PEM form"))?;
    match CertifiedKey::from_der(chain, key, &provider()) {
        Ok(certified) => Ok(Arc::new(certified)),
        Err(rustls::Error::InconsistentKeys(_)) => {
            Err(bad(key_path, "it is not the key of the first certificate"))
        }
        Err(error @ rustls::Error::InvalidCertificate(_)) => {
            Err(bad(chain_path, &format!("its first certificate is not usable ({error})")))
        }
        Err(_) => Err(bad(key_path, "the key must be RSA, ECDSA P-256 or P-384, or Ed25519")),
    }
}

fn read(path: &Path) -> Result<Vec<u8>, (&Path, io::Error)> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_PEM_BYTES).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| (path, error))
}
