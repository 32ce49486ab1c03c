//! Which files hold commands for a shell.

use super::file_name;
use crate::diff::{FileDiff, Mode, kind};

const EXTENSIONS: [&str; 10] =
    ["sh", "bash", "zsh", "ksh", "command", "ps1", "psm1", "bat", "cmd", "mk"];
const NAMES: [&str; 7] = [
    "makefile",
    "gnumakefile",
    "justfile",
    "vagrantfile",
    "package.json",
    "devcontainer.json",
    ".envrc",
];

/// Whether a shell may run lines of the file. Bare hunks have no file name, so they count.
pub(super) fn holds_commands(file: &FileDiff) -> bool {
    let path = file.path().expose();
    let name = file_name(path).to_ascii_lowercase();
    let is_executable = file.after().is_some_and(|after| after.mode == Mode::Executable);
    let by_name = match name.rsplit_once('.') {
        Some((_, extension)) => EXTENSIONS.contains(&extension),
        None => path.is_empty() || is_executable || has_shebang(file),
    };
    by_name || NAMES.contains(&name.as_str()) || kind::is_ci(path) || kind::is_dockerfile(path)
}

pub(super) fn has_shebang(file: &FileDiff) -> bool {
    let first = file.new_text().or_else(|| Some(file.line(file.position_of_new(1)?).text));
    first.is_some_and(|text| text.trim_start_matches('\u{FEFF}').starts_with("#!"))
}
