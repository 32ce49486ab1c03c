//! YAML, from the parser's events.

use std::collections::HashMap;

use serde_saphyr::granit_parser::{Event, Parser};

use super::{DataTree, DataValue};

pub(super) fn parse(text: &str) -> Result<DataTree, usize> {
    let mut tree = DataTree::default();
    let (mut open, mut anchors) = (Vec::<usize>::new(), HashMap::new());
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| error.marker().line())?;
        let parent = open.last().copied();
        let value = match &event {
            Event::Scalar { value, .. } => DataValue::Scalar(value.to_string()),
            Event::SequenceStart { .. } => DataValue::List(Vec::new()),
            Event::MappingStart { .. } => DataValue::Map(Vec::new()),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                open.pop();
                continue;
            }
            _ => {
                if let Some(&id) = event.alias_id().and_then(|anchor| anchors.get(&anchor)) {
                    tree.attach(parent, id);
                    tree.has_alias = true;
                }
                continue;
            }
        };
        let is_container = !matches!(value, DataValue::Scalar(_));
        let start = span.start.byte_offset().unwrap_or(0);
        let id = tree.add(parent, value, start..span.end.byte_offset().unwrap_or(0).max(start));
        open.extend(is_container.then_some(id));
        anchors.extend(event.anchor_id().map(|anchor| (anchor, id)));
    }
    Ok(tree)
}
