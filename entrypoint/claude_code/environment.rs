//! Which `claude` runs, and every variable that it gets.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::ClaudeCodeOptions;
use crate::Env;

const COMMAND: &str = "QUORUM_CLAUDE_CODE_COMMAND";

/// What it needs to find its login and the network.
const ALWAYS_PASSED: &[&str] = &[
    "HOME",
    "USER",
    "LOGNAME",
    "LANG",
    "LC_ALL",
    "XDG_CONFIG_HOME",
    "CLAUDE_CONFIG_DIR",
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "NO_PROXY",
    "https_proxy",
    "http_proxy",
    "no_proxy",
    "SSL_CERT_FILE",
    "NODE_EXTRA_CA_CERTS",
];
const LOGIN: &str = "CLAUDE_CODE_OAUTH_TOKEN";
const API: &[&str] = &[
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_BASE_URL",
    "ANTHROPIC_CUSTOM_HEADERS",
    "ANTHROPIC_PROFILE",
];
/// Each cloud's switch, and the prefixes of the variables that are passed when it is set.
const CLOUDS: [(&str, &[&str]); 3] = [
    ("CLAUDE_CODE_USE_BEDROCK", &["AWS_", "ANTHROPIC_BEDROCK_"]),
    (
        "CLAUDE_CODE_USE_VERTEX",
        &["ANTHROPIC_VERTEX_", "CLOUD_ML_REGION", "GOOGLE_APPLICATION_CREDENTIALS"],
    ),
    ("CLAUDE_CODE_USE_FOUNDRY", &["ANTHROPIC_FOUNDRY_"]),
];

const ISOLATION_VARIABLES: &[(&str, &str)] = &[
    // Without these, `@/path` in a diff sends that file to the API.
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    ("CLAUDE_CODE_DISABLE_FILE_MENTIONS", "1"),
    // It would ask again with the offending content left out, and call that a success.
    ("CLAUDE_CODE_DISABLE_REFUSAL_RETRY", "1"),
    ("CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK", "1"),
    ("CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO", "1"),
    ("CLAUDE_CODE_DISABLE_CURRENT_DATE", "1"),
    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    ("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1"),
    ("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "1"),
    ("CLAUDE_CODE_DISABLE_BUNDLED_SKILLS", "1"),
    ("CLAUDE_CODE_DISABLE_POLICY_SKILLS", "1"),
    ("CLAUDE_CODE_AUTO_CONNECT_IDE", "false"),
    ("ENABLE_CLAUDEAI_MCP_SERVERS", "false"),
    ("DISABLE_COMPACT", "1"),
    // Retries are quorum's, so that they meet the budget.
    ("CLAUDE_CODE_MAX_RETRIES", "0"),
];

pub enum SignIn {
    Inherit,
    Login,
    Key { key: String, base_url: Option<String> },
}

pub fn variables(options: &ClaudeCodeOptions, env: &Env) -> Vec<(String, String)> {
    let is_on = |switch| env.get(switch).is_some_and(|value| !matches!(value, "0" | "false"));
    let of_cloud = |name: &str| {
        CLOUDS.iter().filter(|(switch, _)| is_on(switch)).any(|(switch, starts)| {
            name == *switch || starts.iter().any(|start| name.starts_with(start))
        })
    };
    let signs_in = |name: &str| match options.sign_in {
        SignIn::Inherit => name == LOGIN || API.contains(&name) || of_cloud(name),
        SignIn::Login => name == LOGIN,
        SignIn::Key { .. } => false,
    };
    let path = folders(env).collect::<Vec<_>>().join(":");
    let reply_tokens = options.reply_tokens.to_string();

    // Of two values for one name, the later holds.
    let mut variables =
        Vec::from_iter(env.get("QUORUM_CA_BUNDLE").map(|it| ("NODE_EXTRA_CA_CERTS", it)));
    variables.extend(env.iter().filter(|(name, _)| ALWAYS_PASSED.contains(name) || signs_in(name)));
    if let SignIn::Key { key, base_url } = &options.sign_in {
        variables.push(("ANTHROPIC_API_KEY", key));
        variables.extend(base_url.as_deref().map(|url| ("ANTHROPIC_BASE_URL", url)));
    }
    variables.extend(ISOLATION_VARIABLES);
    variables.extend([("PATH", path.as_str()), ("CLAUDE_CODE_MAX_OUTPUT_TOKENS", &reply_tokens)]);
    variables.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

pub fn secrets(variables: &[(String, String)]) -> impl Iterator<Item = &str> {
    variables.iter().flat_map(|(name, value)| {
        if name.ends_with("_HEADERS") {
            let values = value.lines().filter_map(|header| Some(header.split_once(':')?.1));
            values.flat_map(str::split_whitespace).collect()
        } else if name.ends_with("_BASE_URL") {
            // Past the scheme and the host.
            value.splitn(4, '/').skip(3).collect()
        } else {
            Vec::from_iter((name.contains("KEY") || name.contains("TOKEN")).then_some(&**value))
        }
    })
}

/// Finds `claude`. Relative paths are ignored, since the working directory may hold the change.
pub fn command(env: &Env) -> Result<PathBuf, String> {
    match env.get(COMMAND).map(Path::new) {
        Some(path) if !path.is_absolute() => Err(format!("{COMMAND} must be an absolute path")),
        Some(path) if !is_program(path) => Err(format!("{COMMAND} names no executable file")),
        Some(path) => Ok(path.to_owned()),
        None => {
            let mut candidates = folders(env).map(|folder| Path::new(folder).join("claude"));
            candidates.find(|path| is_program(path)).ok_or(format!(
                "there is no claude on PATH; install Claude Code, or set {COMMAND} \
                 (the Action's image has none)"
            ))
        }
    }
}

fn folders(env: &Env) -> impl Iterator<Item = &str> {
    env.get("PATH").unwrap_or_default().split(':').filter(|folder| folder.starts_with('/'))
}

fn is_program(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}
