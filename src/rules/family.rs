//! The trait that a family of rules implements.

use super::{Rule, Scan};
use crate::diff::Side;

/// Rules that check a file together, so that it is parsed once for all of them.
pub(super) trait Family: Send + Sync {
    fn rules(&self) -> Vec<Rule>;

    /// Reports what the change to one file introduces. It is called for every file, binary,
    /// deleted and excluded ones too.
    fn check(&self, scan: &mut Scan<'_>);

    /// The [move key](super::moved) of each occurrence on one side of the file, for rules that
    /// leave moved code alone.
    fn move_keys(&self, _: &Scan<'_>, _: Side) -> Vec<String> {
        Vec::new()
    }

    /// Whether the panel is asked about hits that do not block by themselves. In tests, fixtures
    /// and examples such hits are at most `low`.
    fn is_for_panel(&self) -> bool {
        false
    }
}
