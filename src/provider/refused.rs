//! The settings that would give a model a tool, or change what it reads behind the size guard.

use serde_json::{Map, Value};

use super::{BaseUrl, Preset};

/// Fields that offer a tool or another model. They are refused at any depth, since
/// gateways and chat templates pass nested fields on.
const TOOLS: &[&str] = &[
    "tools",
    "tool_choice",
    "tool_config",
    "parallel_tool_calls",
    "functions",
    "function_call",
    "web_search_options",
    "web_search",
    "google_search",
    "search_mode",
    "enable_search",
    "enable_web_search",
    "connectors",
    "plugins",
    "deferred_tools",
    "stop_server_tools_when",
    "x_search_filter",
    "preset",
    "models",
    "search_parameters",
    "compound_custom",
    "search_settings",
    "include_domains",
    "exclude_domains",
    "disable_tool_validation",
    "documents",
    "data_sources",
    "mcp_servers",
    "container",
    "thread",
    "fallbacks",
    "context_window_fallbacks",
    "fallback_credit_token",
    "cached_content",
];

/// Fields that shorten or replace the prompt, also refused at any depth.
const TRUNCATING: &[&str] = &[
    "truncate",
    "truncation",
    "truncate_prompt_tokens",
    "transforms",
    "shift",
    "context_management",
    "context_overflow_policy",
    "compaction",
    "chat_template",
    "_debug_render_only",
];

/// Fields that quorum sets itself. They are refused at the top and in [`SECTIONS`].
/// Elsewhere, as in `reasoning.max_tokens`, they are fine.
const RESERVED: &[&str] = &[
    "model",
    "messages",
    "contents",
    "system",
    "system_instruction",
    "system_prompt",
    "instructions",
    "prompt",
    "input",
    "template",
    "stream",
    "n",
    "candidate_count",
    "stop",
    "stop_sequences",
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "n_predict",
    "num_predict",
    "num_ctx",
    "format",
    "response_format",
    "response_mime_type",
    "response_schema",
    "response_json_schema",
];

const SECTIONS: &[&str] = &["options", "generation_config", "output_config", "extra_body"];

/// Each field of an `extraBody` that is not allowed: its dotted path, and why.
pub fn refused_fields(extra_body: &Map<String, Value>) -> Vec<(String, &'static str)> {
    let mut refused = Vec::new();
    visit(extra_body, "", true, &mut refused);
    refused
}

fn visit(
    fields: &Map<String, Value>,
    prefix: &str,
    is_section: bool,
    refused: &mut Vec<(String, &'static str)>,
) {
    for (name, value) in fields {
        let path = format!("{prefix}{name}");
        let is = |names: &[&str]| names.iter().any(|known| folded(known).eq(folded(name)));
        if !name.is_ascii() {
            // Ollama reads U+017F as s and U+212A as k.
            refused.push((path, "is not ASCII, and a server may read it as another field"));
        } else if is(TOOLS) {
            refused.push((path, "can give the model a tool or call another model"));
        } else if is(TRUNCATING) {
            refused.push((path, "can cut or replace the prompt"));
        } else if is_section && is(RESERVED) {
            refused
                .push((path, "would replace the messages, the model or the bounds of the reply"));
        } else {
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            for inner in values.iter().filter_map(Value::as_object) {
                visit(inner, &format!("{path}."), is_section && is(SECTIONS), refused);
            }
        }
    }
}

/// The name without case or punctuation, as lenient servers compare it.
fn folded(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase())
}

/// Whether the named vendor, or the one at `base`, lets this model use tools unasked.
pub fn runs_tools(model: &str, preset: Option<&Preset>, base: Option<&BaseUrl>) -> bool {
    let model = model.trim().to_lowercase();
    let vendors = preset.into_iter().chain(base.and_then(Preset::owning));
    vendors.flat_map(|vendor| vendor.tool_models).any(|pattern| {
        match pattern.trim_end_matches('*').strip_prefix('*') {
            // `research` in a lab's name, such as `nousresearch`, does not mean a search tool.
            Some("search") if !model.contains("deep") => {
                model.replace("research", "").contains("search")
            }
            Some(middle) => model.contains(middle),
            None => model.starts_with(pattern.trim_end_matches('*')),
        }
    })
}
