//! Why a call gave no reply, after all its retries and fallbacks.

use super::{Failure, FailureKind, Provider};
use crate::text::Untrusted;

/// Ends the detail of an error that needs a fix. It is part of the text, so a stored result keeps it.
const NEEDS_FIX: &str = "; a rerun alone is unlikely to help";

#[derive(Clone, Debug)]
pub struct CallError {
    pub kind: CallErrorKind,
    pub detail: Untrusted,
    needs_fix: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallErrorKind {
    TooLarge,
    CutOff,
    Malformed,
    Budget,
    Deadline,
    Failed,
}

/// Whether a call's error, as a gap or a vote holds it, will come again unless something is changed.
pub fn needs_fix(detail: &str) -> bool {
    detail.contains(NEEDS_FIX)
}

impl CallError {
    pub(super) fn new(kind: CallErrorKind, provider: &Provider, words: &str) -> Self {
        Self {
            kind,
            detail: format!("provider {}: {words}", provider.name()).into(),
            needs_fix: false,
        }
    }

    /// The error for a failure that is not retried.
    pub(super) fn from_failure(provider: &Provider, failure: &Failure) -> Self {
        let kind = match failure.kind {
            FailureKind::TooLarge => CallErrorKind::TooLarge,
            FailureKind::CutOff => CallErrorKind::CutOff,
            FailureKind::Malformed => CallErrorKind::Malformed,
            _ => CallErrorKind::Failed,
        };
        let needs_fix = kind != CallErrorKind::Malformed;
        Self { needs_fix, ..Self::new(kind, provider, &failure.describe()) }
    }

    /// One error for the providers of a chain, in the order in which they were asked.
    pub(super) fn join(errors: &[Self]) -> Self {
        // A limit tells the panel what to try next, such as a smaller part for the fallback's window.
        let mut kinds = errors.iter().rev().map(|error| error.kind);
        let kind =
            kinds.find(|kind| *kind != CallErrorKind::Failed).unwrap_or(CallErrorKind::Failed);
        let needs_fix = errors.iter().all(|error| error.needs_fix);
        let details: Vec<_> = errors.iter().map(|error| error.detail.expose()).collect();
        let ending = if needs_fix { NEEDS_FIX } else { "" };
        Self { kind, detail: (details.join("; then ") + ending).into(), needs_fix }
    }
}
