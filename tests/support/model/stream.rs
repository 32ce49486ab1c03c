//! A reply as the stream that its protocol's real server sends.

use std::time::Duration;

use axum::body::Body;
use futures_util::stream::{self, StreamExt};
use serde_json::{Value, json};

use super::Protocol::{self, Anthropic, Gemini, Ollama, OpenAi};
use super::{Call, Fault, Streaming, fault};

/// The events up to the last piece of text, and those from the stop reason on.
type Events = (Vec<Value>, Vec<Value>);

pub(super) fn content_type(protocol: Protocol) -> &'static str {
    if protocol == Ollama { "application/x-ndjson" } else { "text/event-stream" }
}

pub(super) fn body(
    call: &Call,
    reply: &Value,
    fault: Option<&Fault>,
    streaming: Streaming,
) -> Body {
    let protocol = call.protocol;
    let (mut events, ending) = match protocol {
        OpenAi => openai(call, reply, streaming != Streaming::AsAsked),
        Anthropic => anthropic(call, reply),
        Gemini => gemini(reply),
        Ollama => ollama(reply),
    };
    let is_whole =
        !matches!(fault, Some(Fault::BrokenStream | Fault::StalledStream | Fault::ErrorInStream));
    if is_whole {
        events.extend(ending);
    } else if matches!(fault, Some(Fault::ErrorInStream)) {
        events.push(fault::error(protocol, &Fault::Unavailable).unwrap().1);
    }
    let mut frames: Vec<_> = events.iter().map(|event| frame(protocol, event)).collect();
    if protocol == OpenAi {
        frames.insert(0, ": keep-alive\n\n".into());
        frames.extend(is_whole.then(|| "data: [DONE]\n\n".into()));
    }
    let (pause, stays_open) = match fault {
        // Gemini marks the end of a stream only by closing it.
        Some(Fault::SlowStream(ms)) => (*ms, protocol != Gemini),
        Some(Fault::StalledStream) => (0, true),
        _ => return frames.concat().into(),
    };
    let frames = stream::iter(frames).then(move |frame| async move {
        tokio::time::sleep(Duration::from_millis(pause)).await;
        Ok::<_, std::io::Error>(frame)
    });
    Body::from_stream(frames.chain(stream::pending().take(usize::from(stays_open))))
}

fn frame(protocol: Protocol, event: &Value) -> String {
    match protocol {
        OpenAi => format!("data: {event}\n\n"),
        Anthropic => format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()),
        Gemini => format!("data: {event}\r\n\r\n"),
        Ollama => format!("{event}\n"),
    }
}

/// The text in up to four pieces.
fn pieces(text: &Value) -> Vec<String> {
    let letters: Vec<_> = text.as_str().unwrap_or_default().chars().collect();
    letters.chunks(letters.len().div_ceil(4).max(1)).map(String::from_iter).collect()
}

fn openai(call: &Call, reply: &Value, counts_unasked: bool) -> Events {
    let chunk = |delta: Value, reason: &Value| {
        let choice = json!({ "index": 0, "delta": delta, "finish_reason": reason });
        json!({ "object": "chat.completion.chunk", "choices": [choice], "usage": null })
    };
    let choice = &reply["choices"][0];
    let mut first = choice["message"].clone();
    let text =
        pieces(&first["content"].take()).into_iter().map(|piece| json!({ "content": piece }));
    let start = [first].into_iter().chain(text).map(|delta| chunk(delta, &Value::Null));
    let mut ending = vec![chunk(json!({}), &choice["finish_reason"])];
    if counts_unasked || call.request.body["stream_options"]["include_usage"] == true {
        ending.push(json!({ "choices": [], "usage": reply["usage"] }));
    }
    (start.collect(), ending)
}

/// For Claude Code, a complete JSON answer goes through the tool by which it takes structured output.
fn anthropic(call: &Call, reply: &Value) -> Events {
    let mut message = reply.clone();
    message["content"] = json!([]);
    message["stop_reason"] = Value::Null;
    message["stop_details"] = Value::Null;
    let mut stop = reply["stop_reason"].clone();
    let mut events =
        vec![json!({ "type": "message_start", "message": message }), json!({ "type": "ping" })];
    for (index, block) in reply["content"].as_array().unwrap().iter().enumerate() {
        let kind = block["type"].as_str().unwrap();
        let is_structured = call.request.body["tools"][0]["name"] == "StructuredOutput"
            && stop == "end_turn"
            && block["text"].as_str().is_some_and(|text| text.starts_with('{'));
        let (empty, delta_kind, field) = if is_structured {
            stop = "tool_use".into();
            let id = format!("toolu_{}", call.number);
            let tool =
                json!({ "type": "tool_use", "id": id, "name": "StructuredOutput", "input": {} });
            (tool, "input_json_delta".to_owned(), "partial_json")
        } else {
            (json!({ "type": kind, kind: "" }), format!("{kind}_delta"), kind)
        };
        events
            .push(json!({ "type": "content_block_start", "index": index, "content_block": empty }));
        events.extend(pieces(&block[kind]).into_iter().map(|piece| {
            let delta = json!({ "type": delta_kind, field: piece });
            json!({ "type": "content_block_delta", "index": index, "delta": delta })
        }));
        events.push(json!({ "type": "content_block_stop", "index": index }));
    }
    let delta = json!({ "stop_reason": stop, "stop_details": reply["stop_details"] });
    let ending = vec![
        json!({ "type": "message_delta", "delta": delta, "usage": reply["usage"] }),
        json!({ "type": "message_stop" }),
    ];
    (events, ending)
}

fn gemini(reply: &Value) -> Events {
    let mut last = reply.clone();
    let parts = std::mem::replace(&mut last["candidates"][0]["content"]["parts"], json!([]));
    let chunks = parts.as_array().unwrap().iter().flat_map(|part| {
        pieces(&part["text"]).into_iter().map(|piece| {
            let parts = json!([{ "text": piece, "thought": part["thought"] == true }]);
            json!({ "candidates": [{ "content": { "role": "model", "parts": parts } }] })
        })
    });
    (chunks.collect(), vec![last])
}

fn ollama(reply: &Value) -> Events {
    let mut last = reply.clone();
    let mut first = std::mem::replace(&mut last["message"], json!({ "content": "" }));
    let text = pieces(&std::mem::replace(&mut first["content"], "".into()));
    let messages =
        [first].into_iter().chain(text.into_iter().map(|piece| json!({ "content": piece })));
    (messages.map(|message| json!({ "message": message, "done": false })).collect(), vec![last])
}
