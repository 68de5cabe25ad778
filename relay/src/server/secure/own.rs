//! The certificates that a relay makes for itself, which a client knows by their hashes.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rcgen::{CertificateParams, KeyPair, PKCS_ECDSA_P256_SHA256};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use sha2::{Digest, Sha256};

use crate::server::crypto::provider;
use crate::server::limits::{CERTIFICATE_BACKDATING, CERTIFICATE_LIFE};

/// The one in use and the next. Both hashes are published, so a client that fetched them just
/// before a renewal still connects. A session outlives the certificate that opened it.
#[derive(Debug)]
pub struct OwnCertificates {
    period: Duration,
    pair: Mutex<Pair>,
}

#[derive(Debug)]
struct Pair {
    current: Arc<CertifiedKey>,
    next: Arc<CertifiedKey>,
    /// By the wall clock, which certificates go by and which runs while a machine sleeps.
    renewed: SystemTime,
}

impl OwnCertificates {
    pub fn new(period: Duration) -> io::Result<Self> {
        Ok(Self { period, pair: Mutex::new(Pair::new(SystemTime::now())?) })
    }

    pub fn hashes(&self) -> Vec<String> {
        let pair = self.pair();
        [&pair.current, &pair.next].map(|key| hex::encode(Sha256::digest(&key.cert[0]))).into()
    }

    fn pair(&self) -> MutexGuard<'_, Pair> {
        let mut pair = self.pair.lock().expect("nothing panics while holding the certificates");
        if let Err(error) = pair.renew(self.period, SystemTime::now()) {
            tracing::warn!("the certificate could not be renewed: {error}");
        }
        pair
    }
}

impl ResolvesServerCert for OwnCertificates {
    fn resolve(&self, _: ClientHello) -> Option<Arc<CertifiedKey>> {
        Some(self.pair().current.clone())
    }
}

impl Pair {
    fn new(now: SystemTime) -> io::Result<Self> {
        Ok(Self { current: make(now)?, next: make(now)?, renewed: now })
    }

    /// After this, neither certificate is three periods old.
    fn renew(&mut self, period: Duration, now: SystemTime) -> io::Result<()> {
        match now.duration_since(self.renewed) {
            Ok(age) if age < period => {}
            Err(ahead) if ahead.duration() < CERTIFICATE_BACKDATING => {}
            Ok(age) if age < 2 * period => {
                *self = Self { current: self.next.clone(), next: make(now)?, renewed: now };
            }
            // Whoever fetched the hashes last did so over a period ago, or the clock was wrong.
            _ => *self = Self::new(now)?,
        }
        Ok(())
    }
}

/// Browsers take a certificate by its hash only if its key is ECDSA P-256.
fn make(now: SystemTime) -> io::Result<Arc<CertifiedKey>> {
    let since_epoch = now.duration_since(UNIX_EPOCH).map_err(io::Error::other)?;
    // The name is never compared, but Chromium cannot read a certificate with no extension.
    let mut params = CertificateParams::new(["localhost".into()]).map_err(io::Error::other)?;
    params.not_before = rcgen::date_time_ymd(1970, 1, 1) + since_epoch - CERTIFICATE_BACKDATING;
    params.not_after = params.not_before + CERTIFICATE_LIFE;
    let key = KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256).map_err(io::Error::other)?;
    let chain = vec![params.self_signed(&key).map_err(io::Error::other)?.into()];
    let key = PrivatePkcs8KeyDer::from(key.serialize_der()).into();
    let certified = CertifiedKey::from_der(chain, key, &provider());
    certified.map(Arc::new).map_err(io::Error::other)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::server::limits::CERTIFICATE_RENEWAL_TIME as PERIOD;

    #[test]
    fn the_next_certificate_takes_over_unless_it_is_old_too() {
        let start = UNIX_EPOCH + 5000 * PERIOD;
        let certificates_at = |now| {
            let mut pair = Pair::new(start).unwrap();
            let before = [pair.current.clone(), pair.next.clone()];
            pair.renew(PERIOD, now).unwrap();
            [pair.current, pair.next].map(|key| before.iter().position(|old| old.cert == key.cert))
        };
        assert_eq!(certificates_at(start + PERIOD / 2), [Some(0), Some(1)]);
        assert_eq!(certificates_at(start + PERIOD), [Some(1), None]);
        assert_eq!(certificates_at(start + 2 * PERIOD), [None, None]);
        assert_eq!(certificates_at(start - PERIOD), [None, None]);
    }
}
