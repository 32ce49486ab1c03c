//! The config that `quorum init` writes, for the model that the user names.

use std::num::NonZeroUsize;

use async_trait::async_trait;
use clap::ArgGroup;
use clap::builder::PossibleValuesParser;
use quorum::provider::{BaseUrl, PRESETS, Preset, is_loopback};
use quorum::text::json_line;

use crate::config::{self, ConfigFile, Overrides, TrustedFiles};
use crate::{Context, Env, RunError};

const KEY_VARIABLE: &str = "REVIEW_KEY";

const HEAD: &str = "\
# Quorum reads this file from the branch that a change goes into, never from the change.
version: 1
";
const TAIL: &str = "
# Paths that no model reads. The rules still do.
# exclude: [\"vendor/**\"]

# A rule's finding blocks from this severity up. The default is critical.
# rules: { blockingSeverity: high }

# The most tokens that one review may spend. Anyone who can propose a change can start one.
# maxReviewTokens: 2000000

# The most tokens for all reviews of one pull request. `/quorum review` starts the count afresh.
maxPullRequestTokens: 10000000
";

#[derive(clap::Args)]
#[command(group = ArgGroup::new("server").multiple(true).args(["provider", "base_url"]))]
#[group(skip)]
pub struct ModelFlags {
    /// The model's vendor or server. With neither this nor --base-url, the rules run alone
    #[arg(long, value_name = "PRESET", ignore_case = true, requires = "model")]
    #[arg(value_parser = PossibleValuesParser::new(PRESETS.iter().map(|preset| preset.id)))]
    provider: Option<String>,
    /// The server's address. Without --provider, it is spoken to as OpenAI-compatible
    #[arg(long, value_name = "URL", requires = "model")]
    base_url: Option<String>,
    /// The model's id
    #[arg(long, value_name = "ID", requires_all = ["server", "context_tokens"])]
    model: Option<String>,
    /// The size of the model's window, in tokens
    #[arg(long, value_name = "N", requires = "model")]
    context_tokens: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeyNeed {
    /// No model is called.
    Unused,
    /// A server of the user's own may ask for one.
    Optional,
    Needed,
}

impl ModelFlags {
    fn preset(&self) -> Option<&'static Preset> {
        self.provider.as_deref().and_then(Preset::named)
    }

    pub fn key(&self) -> KeyNeed {
        let base = self.base_url.as_deref().and_then(|url| BaseUrl::parse(url).ok());
        match self.preset().or(base.as_ref().and_then(Preset::hosting)) {
            _ if self.model.is_none() => KeyNeed::Unused,
            Some(Preset { key: Some(_), .. }) => KeyNeed::Needed,
            _ => KeyNeed::Optional,
        }
    }

    /// The config's text, checked by loading it as a review would. A broken config on the base branch
    /// would stop every review, that of its repair too.
    pub async fn config(&self, name: &str, context: &Context) -> Result<String, RunError> {
        if let Some(preset) = self.preset().filter(|_| self.base_url.is_none()) {
            let usual = preset.base_url.and_then(|url| BaseUrl::parse(url).ok());
            if usual.is_none_or(|base| is_loopback(base.url())) {
                return Err(RunError::refused(format!(
                    "{} needs --base-url, the address at which a CI job reaches your server",
                    preset.id
                )));
            }
        }
        let text = format!("{HEAD}{}{TAIL}", self.section());
        let env = Env::with_only(KEY_VARIABLE, "a-stand-in-for-the-key");
        let job = Context { env, output: context.output.clone() };
        let file = ConfigFile { name, bytes: text.as_bytes(), files: &NoFiles };
        let resolved = config::load(Some(file), &Overrides::default(), &job).await;
        resolved.and_then(config::Resolved::reviewer).map_err(|error| {
            let why = error.message.expose();
            RunError::refused(format!("{why}\nnothing was written; correct the flags"))
        })?;
        Ok(text)
    }

    fn section(&self) -> String {
        let Some((model, tokens)) = self.model.as_deref().zip(self.context_tokens) else {
            return "
# The rules run alone until a model is set here.
# providers: { main: { preset: anthropic, model: MODEL, contextTokens: 200000, apiKeyEnv: REVIEW_KEY } }
"
            .into();
        };
        // A JSON string is a YAML string too, whatever it holds.
        let quoted = |text: &str| json_line(&text.trim());
        let lines = [
            self.preset().map(|preset| format!("preset: {}", preset.id)),
            self.base_url.as_deref().map(|url| format!("baseUrl: {}", quoted(url))),
            Some(format!("model: {}", quoted(model))),
            Some(format!("contextTokens: {tokens} # The model's window, as its server runs it.")),
            Some(match self.key() {
                KeyNeed::Needed => {
                    format!("apiKeyEnv: {KEY_VARIABLE} # The variable's name, never the key.")
                }
                _ => format!("# apiKeyEnv: {KEY_VARIABLE} # If the server asks for a key."),
            }),
        ];
        let lines: String = lines.iter().flatten().map(|line| format!("    {line}\n")).collect();
        format!("\nproviders:\n  main:\n{lines}")
    }
}

struct NoFiles;

#[async_trait]
impl TrustedFiles for NoFiles {
    async fn read(&self, _: &str) -> Result<Option<Vec<u8>>, RunError> {
        Ok(None)
    }
}
