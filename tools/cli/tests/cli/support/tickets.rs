//! Tickets as a studio makes them, with Python's usual library.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{User, repository};

pub const TICKET_SECRET: &str = "a secret of thirty-two bytes, or a few more";

const SIGN: &str = "
import json, sys, time, jwt
claims = {'exp': time.time() + 600} | json.loads(sys.argv[1])
print(jwt.encode(claims, sys.argv[3] or None, algorithm=sys.argv[2]), end='')";

/// The one that has the example backend's libraries.
pub fn python() -> PathBuf {
    let path = repository().join("target/tools/python/bin/python");
    assert!(path.exists(), "tools/test installs {}", path.display());
    path
}

/// Another user runs it, so that no file of the test's own has the ticket.
pub fn sign(claims: &Value, algorithm: &str, key: &str) -> String {
    let studio = User::new();
    let mut python = studio.command(python(), "-c");
    studio.spawn(python.args([SIGN, &claims.to_string(), algorithm, key])).wait().success().out
}

/// One for Snake's room `den` under `TICKET_SECRET`, unless `claims` say otherwise.
pub fn ticket(account: &str, claims: Value) -> String {
    let mut all = json!({"sub": account, "game": "snake", "room": "den"});
    all.as_object_mut().unwrap().extend(claims.as_object().unwrap().clone());
    sign(&all, "HS256", TICKET_SECRET)
}
