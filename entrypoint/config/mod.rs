//! From the layers of configuration to the settings of a review.

mod files;

pub use files::{ConfigFile, LocalConfig, MAX_FILE_BYTES, TrustedFiles};
