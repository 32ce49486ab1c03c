//! TOML, from the parser's spanned values. A table's keys come in the order of their names.

use toml::de::{DeTable, DeValue};

use super::{DataTree, DataValue};

pub(super) fn parse(text: &str) -> Result<DataTree, usize> {
    let root = DeTable::parse(text).map_err(|error| {
        let start = error.span().map_or(0, |span| span.start);
        text.bytes().take(start).filter(|&byte| byte == b'\n').count() + 1
    })?;
    let mut tree = DataTree::default();
    add(&mut tree, None, &DeValue::Table(root.into_inner()), 0..0);
    Ok(tree)
}

/// The parser limits the depth of nesting, and so of this recursion.
fn add(
    tree: &mut DataTree,
    parent: Option<usize>,
    value: &DeValue<'_>,
    bytes: std::ops::Range<usize>,
) {
    match value {
        DeValue::Table(table) => {
            let id = Some(tree.add(parent, DataValue::Map(Vec::new()), bytes));
            for (key, value) in table {
                tree.add(id, DataValue::Scalar(key.get_ref().to_string()), key.span());
                add(tree, id, value.get_ref(), value.span());
            }
        }
        DeValue::Array(items) => {
            let id = Some(tree.add(parent, DataValue::List(Vec::new()), bytes));
            items.iter().for_each(|item| add(tree, id, item.get_ref(), item.span()));
        }
        // No rule reads a number, a date or a boolean.
        other => {
            tree.add(
                parent,
                DataValue::Scalar(other.as_str().unwrap_or_default().to_owned()),
                bytes,
            );
        }
    }
}
