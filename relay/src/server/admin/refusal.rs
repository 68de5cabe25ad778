//! The errors of the operator's API.

use hyper::StatusCode;

/// A request that is not carried out, and why.
pub struct Refusal(pub StatusCode, pub String);

impl Refusal {
    pub fn new(status: StatusCode, why: impl ToString) -> Self {
        Self(status, why.to_string())
    }

    pub fn unavailable(why: impl ToString) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, why)
    }

    pub fn stopping() -> Self {
        Self::unavailable("the relay is stopping")
    }
}
