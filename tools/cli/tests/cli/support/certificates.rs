//! Certificates for loopback.

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};

use super::User;

/// Writes an authority to `NAME-ca.pem`, and a certificate from it to `NAME.pem` and `NAME.key`.
pub fn certify(user: &User, name: &str) {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(rcgen::DnType::CommonName, name);
    let authority = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
    let hosts = ["127.0.0.1".into(), super::lasting_address().ip().to_string()];
    let (params, key) = (CertificateParams::new(hosts), KeyPair::generate().unwrap());
    user.write(&format!("{name}.pem"), params.unwrap().signed_by(&key, &authority).unwrap().pem());
    user.write(&format!("{name}.key"), key.serialize_pem());
    user.write(&format!("{name}-ca.pem"), authority.pem());
}
