//! `credential-file`: a file whose purpose is to hold a login.

use super::{Family, Hit, Rule, Scan, file_name, mentions_tests};
use crate::diff::{Body, FileDiff, Mode, kind};
use crate::report::Severity;

const ID: &str = "credential-file";

/// Files that usually hold only settings or public certificates, and the words that show a secret in one.
const SECRET_MARKERS: [(&str, &[&str]); 8] = [
    (".npmrc", &["_auth", "_password"]),
    (".pypirc", &["password"]),
    (".pem", &["private key"]),
    (".key", &["private key"]),
    (".pub", &[]),
    ("known_hosts", &[]),
    ("authorized_keys", &[]),
    ("config", &["secret", "token", "key-data", "password"]),
];

pub(super) struct CredentialFile;

impl Family for CredentialFile {
    fn rules(&self) -> Vec<Rule> {
        vec![Rule {
            id: ID.into(),
            severity: Severity::High,
            category: "CWE-538".into(),
            title: "A file that holds credentials".into(),
            finds: "An added `.env`, `.netrc`, `id_rsa`, key store or the like. Templates such as \
                `.env.example`, empty files, certificates and an `.npmrc` without a login are left \
                alone. Among tests it is at most `medium`."
                .into(),
            why: "Such a file is usually committed by accident, and its secrets need not have any \
                shape that a rule knows."
                .into(),
            remedy: "Revoke what it holds, take it out of the branch's history, and name it in \
                `.gitignore`. Commit a template without values in its place."
                .into(),
        }]
    }

    fn check(&self, scan: &mut Scan<'_>) {
        let (file, path) = (scan.file, scan.path());
        let is_file =
            file.after().is_some_and(|new| matches!(new.mode, Mode::Regular | Mode::Executable));
        let is_new = file.before().is_none_or(|old| !kind::is_credential(old.path.expose()));
        let is_empty = file.before().is_none() && *file.body() == Body::NoContent;
        if is_file && is_new && !is_empty && kind::is_credential(path) && holds_a_login(file) {
            let hit = Hit::file(ID, "A file of this name holds credentials.");
            scan.report(hit.at_most(mentions_tests(path).then_some(Severity::Medium)));
        }
    }
}

fn holds_a_login(file: &FileDiff) -> bool {
    let name = file_name(file.path().expose()).to_ascii_lowercase();
    let signs = SECRET_MARKERS.iter().find(|(end, _)| name.ends_with(end));
    let Some((_, signs)) = signs.filter(|_| *file.body() == Body::Text) else { return true };
    // A key of raw hex or base64 has no armour.
    let is_bare_key =
        name.ends_with(".key") && file.added().all(|(_, line)| !line.text.contains(' '));
    is_bare_key
        || file.added().any(|(_, line)| {
            let line = line.text.to_ascii_lowercase();
            signs.iter().any(|sign| line.contains(sign)) && !line.contains("${")
        })
}
