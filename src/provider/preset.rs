//! What quorum knows about each vendor. The only model ids here are those that it refuses.

use super::OpenAiDialect::{MaxCompletionTokens, MaxTokens, Mistral, OpenRouter};
use super::{BaseUrl, KeyHeader, Protocol, StructuredOutput};

#[derive(Debug)]
pub struct Preset {
    pub id: &'static str,
    pub protocol: Protocol,
    /// `None` where each customer or region has its own.
    pub base_url: Option<&'static str>,
    /// `None` for a server that you run yourself.
    pub key: Option<KeySource>,
    /// `None` for the protocol's own.
    pub key_header: Option<KeyHeader>,
    pub structured_output: StructuredOutput,
    /// Patterns of the ids that search the web or run code without being offered a tool.
    pub tool_models: &'static [&'static str],
}

/// Where a vendor's key is usually kept, and the only hosts to which it is sent from there.
#[derive(Debug)]
pub struct KeySource {
    pub variables: &'static [&'static str],
    /// A `*` stands for one label.
    pub hosts: &'static [&'static str],
}

const fn key(
    variables: &'static [&'static str],
    hosts: &'static [&'static str],
) -> Option<KeySource> {
    Some(KeySource { variables, hosts })
}

const PLAIN: Preset = Preset {
    id: "",
    protocol: Protocol::OpenAi(MaxTokens),
    base_url: None,
    key: None,
    key_header: None,
    structured_output: StructuredOutput::Schema,
    tool_models: &[],
};

pub static PRESETS: [Preset; 15] = [
    Preset {
        id: "openai",
        protocol: Protocol::OpenAi(MaxCompletionTokens),
        base_url: Some("https://api.openai.com/v1"),
        key: key(&["OPENAI_API_KEY"], &["api.openai.com"]),
        tool_models: &["*search*", "*computer-use*"],
        ..PLAIN
    },
    Preset {
        id: "azure-openai",
        protocol: Protocol::OpenAi(MaxCompletionTokens),
        key: key(&["AZURE_OPENAI_API_KEY"], &["*.openai.azure.com"]),
        key_header: Some(KeyHeader::ApiKey),
        ..PLAIN
    },
    Preset {
        id: "anthropic",
        protocol: Protocol::Anthropic,
        base_url: Some("https://api.anthropic.com"),
        key: key(&["ANTHROPIC_API_KEY"], &["api.anthropic.com"]),
        ..PLAIN
    },
    Preset {
        id: "gemini",
        protocol: Protocol::Gemini,
        base_url: Some("https://generativelanguage.googleapis.com"),
        key: key(&["GEMINI_API_KEY", "GOOGLE_API_KEY"], &["generativelanguage.googleapis.com"]),
        tool_models: &["*deep-research*", "*antigravity*", "*computer-use*"],
        ..PLAIN
    },
    Preset {
        id: "openrouter",
        protocol: Protocol::OpenAi(OpenRouter),
        base_url: Some("https://openrouter.ai/api/v1"),
        key: key(&["OPENROUTER_API_KEY"], &["openrouter.ai"]),
        tool_models: &[
            "*:online*",
            "*@preset/*",
            "openrouter/fusion*",
            "openrouter/auto*",
            "perplexity/*",
            "*search*",
        ],
        ..PLAIN
    },
    Preset {
        id: "groq",
        protocol: Protocol::OpenAi(MaxCompletionTokens),
        base_url: Some("https://api.groq.com/openai/v1"),
        key: key(&["GROQ_API_KEY"], &["api.groq.com"]),
        structured_output: StructuredOutput::Json,
        tool_models: &["groq/compound*", "compound-beta*"],
        ..PLAIN
    },
    Preset {
        id: "mistral",
        protocol: Protocol::OpenAi(Mistral),
        base_url: Some("https://api.mistral.ai/v1"),
        key: key(&["MISTRAL_API_KEY"], &["api.mistral.ai"]),
        ..PLAIN
    },
    Preset {
        id: "deepseek",
        base_url: Some("https://api.deepseek.com"),
        key: key(&["DEEPSEEK_API_KEY"], &["api.deepseek.com"]),
        structured_output: StructuredOutput::Json,
        ..PLAIN
    },
    Preset {
        id: "xai",
        protocol: Protocol::OpenAi(MaxCompletionTokens),
        base_url: Some("https://api.x.ai/v1"),
        key: key(&["XAI_API_KEY"], &["api.x.ai"]),
        structured_output: StructuredOutput::Json,
        tool_models: &["*multi-agent*"],
        ..PLAIN
    },
    Preset {
        id: "bedrock",
        protocol: Protocol::OpenAi(MaxCompletionTokens),
        key: key(
            &["AWS_BEARER_TOKEN_BEDROCK"],
            &["bedrock-runtime.*.amazonaws.com", "bedrock-mantle.*.api.aws"],
        ),
        structured_output: StructuredOutput::Prompt,
        ..PLAIN
    },
    Preset {
        id: "ollama",
        protocol: Protocol::Ollama,
        base_url: Some("http://localhost:11434"),
        ..PLAIN
    },
    Preset {
        id: "ollama-cloud",
        protocol: Protocol::Ollama,
        base_url: Some("https://ollama.com"),
        key: key(&["OLLAMA_API_KEY"], &["ollama.com"]),
        structured_output: StructuredOutput::Prompt,
        ..PLAIN
    },
    Preset { id: "vllm", base_url: Some("http://localhost:8000/v1"), ..PLAIN },
    Preset { id: "llamacpp", base_url: Some("http://127.0.0.1:8080/v1"), ..PLAIN },
    Preset { id: "lmstudio", base_url: Some("http://localhost:1234/v1"), ..PLAIN },
];

impl Preset {
    /// Whether a vendor runs it, rather than the user.
    pub fn is_hosted(&self) -> bool {
        self.key.is_some()
    }

    pub fn named(id: &str) -> Option<&'static Self> {
        PRESETS.iter().find(|preset| preset.id.eq_ignore_ascii_case(id.trim()))
    }

    /// The vendor whose host this is, whatever the config calls it.
    pub fn hosting(base: &BaseUrl) -> Option<&'static Self> {
        PRESETS.iter().find(|preset| preset.has_host(base))
    }

    /// Like [`Preset::hosting`], but also for a regional subdomain of the vendor's host.
    pub(super) fn owning(base: &BaseUrl) -> Option<&'static Self> {
        let parent = base.url().host_str().and_then(|host| host.split_once('.'));
        let parent = parent.and_then(|(_, host)| BaseUrl::parse(&format!("https://{host}")).ok());
        Self::hosting(base).or_else(|| Self::hosting(&parent?))
    }

    /// Whether the key in the usual variable may be sent there.
    pub fn is_origin(&self, base: &BaseUrl) -> bool {
        base.url().scheme() == "https" && base.url().port().is_none() && self.has_host(base)
    }

    fn has_host(&self, base: &BaseUrl) -> bool {
        let host = base.url().host_str().unwrap_or_default().trim_end_matches('.');
        self.key.iter().flat_map(|key| key.hosts).any(|pattern| match pattern.split_once('*') {
            None => host == *pattern,
            Some((before, after)) => {
                let label = host.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
                // In the middle the label must be a region: `s3` there would be anyone's bucket.
                label.is_some_and(|label| {
                    !label.is_empty()
                        && !label.contains('.')
                        && (before.is_empty() || is_region(label))
                })
            }
        })
    }
}

/// Such as `us-east-1`.
fn is_region(label: &str) -> bool {
    label.ends_with(|c: char| c.is_ascii_digit()) && label.contains('-') && !label.starts_with("s3")
}
