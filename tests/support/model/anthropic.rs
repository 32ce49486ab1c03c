//! What Anthropic's models do with some schemas, by its docs on refusals and structured outputs.

use serde_json::Value;

use super::{Answer, Fault};

const THOUGHT_FIELDS: [&str; 3] = ["reasoning", "thinking", "trace"];
const LONG_TEXT_BYTES: usize = 20;

/// The answer that such a model gives where the script would give `answer`.
pub(super) fn under_schema(request: &Value, answer: Answer) -> Answer {
    let schema = &request["output_config"]["format"]["schema"];
    if asks_for_thoughts(schema) {
        return Fault::RefusalFor("reasoning_extraction").into();
    }
    let Answer::Text(text) = &answer else { return answer };
    let Ok(Value::Object(mut reply)) = serde_json::from_str(text) else { return answer };
    // A list ends after an item whose last field is long text.
    let ends_early = |(name, list): (&String, &Value)| {
        let last =
            schema["properties"][name]["items"]["properties"].as_object()?.keys().next_back()?;
        (list.get(1).is_some() && list[0][last].as_str()?.len() > LONG_TEXT_BYTES)
            .then(|| name.clone())
    };
    let Some(name) = reply.iter().find_map(ends_early) else { return answer };
    reply[&name].as_array_mut().unwrap().truncate(1);
    Answer::json(reply.into())
}

fn asks_for_thoughts(schema: &Value) -> bool {
    let mut fields = schema["properties"].as_object().into_iter().flatten();
    fields.any(|(name, field)| THOUGHT_FIELDS.contains(&name.as_str()) || asks_for_thoughts(field))
        || schema.get("items").is_some_and(asks_for_thoughts)
}
