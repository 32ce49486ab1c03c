//! JSON. The parser gives no positions, but it lends each string that has no escape, and its
//! address is its position. Any other value is placed at the end of the last such string.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::{DataTree, DataValue};

pub(super) fn parse(text: &str) -> Result<DataTree, usize> {
    let mut builder = JsonBuilder { text, tree: DataTree::default(), parent: None, reached: 0 };
    let mut parser = serde_json::Deserializer::from_str(text);
    parser
        .deserialize_any(&mut builder)
        .and_then(|()| parser.end())
        .map_err(|error| error.line())?;
    Ok(builder.tree)
}

struct JsonBuilder<'a> {
    text: &'a str,
    tree: DataTree,
    parent: Option<usize>,
    reached: usize,
}

impl JsonBuilder<'_> {
    fn add(&mut self, value: DataValue) -> usize {
        self.tree.add(self.parent, value, self.reached..self.reached)
    }

    fn scalar<E>(&mut self, value: impl ToString) -> Result<(), E> {
        self.add(DataValue::Scalar(value.to_string()));
        Ok(())
    }

    /// Starts a list or a map, and returns the parent to go back to.
    fn open(&mut self, value: DataValue) -> Option<usize> {
        let id = self.add(value);
        self.parent.replace(id)
    }
}

impl<'de> DeserializeSeed<'de> for &mut JsonBuilder<'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut JsonBuilder<'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_borrowed_str<E>(self, value: &'de str) -> Result<(), E> {
        let start = value.as_ptr().addr() - self.text.as_ptr().addr();
        self.reached = start + value.len();
        self.tree.add(self.parent, DataValue::Scalar(value.to_owned()), start..self.reached);
        Ok(())
    }

    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_f64<E>(self, value: f64) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.scalar("")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let outer = self.open(DataValue::List(Vec::new()));
        while items.next_element_seed(&mut *self)?.is_some() {}
        self.parent = outer;
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let outer = self.open(DataValue::Map(Vec::new()));
        while entries.next_key_seed(&mut *self)?.is_some() {
            entries.next_value_seed(&mut *self)?;
        }
        self.parent = outer;
        Ok(())
    }
}
