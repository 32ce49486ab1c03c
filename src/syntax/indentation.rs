//! An outline guessed from indentation, for a text that is not parsed.

use super::declaration::declared_name;
use super::lexer::{self, Span, SpanKind, Start};
use super::outline::{Call, Definition, DefinitionKind};
use super::style::Style;
use super::words::{word_ranges, words};
use super::{Language, Outline};

impl Outline {
    /// Takes linear time, and finds no imports. A definition ends before the next line that is
    /// indented no deeper than its first.
    pub fn guess(language: Option<Language>, path: &str, text: &str) -> Self {
        let spans = lexer::spans(Style::of(language, path), text, Start::Top);
        let mut outline = Self::default();
        // The indent of each definition that is still open, and its place in the outline.
        let mut open: Vec<(usize, usize)> = Vec::new();
        let mut open_functions = 0;
        let (mut end, mut annotated) = (1, None);
        for (number, line) in (1..).zip(only_code(text, &spans).lines()) {
            let code = line.trim_ascii();
            let is_directive = code.starts_with('#') && !code.starts_with("#[");
            if code.is_empty() || is_directive || code.starts_with('"') && !open.is_empty() {
                end = if code.starts_with('"') { number + 1 } else { end };
                continue;
            }
            let indent = line.len() - line.trim_ascii_start().len();
            let has_ended = |(of_first, _): &mut (usize, usize)| {
                indent < *of_first || indent == *of_first && !continues_block(code)
            };
            while let Some((_, at)) = open.pop_if(has_ended) {
                outline.definitions[at].lines.end = end;
                open_functions -= usize::from(outline.definitions[at].kind != DefinitionKind::Type);
            }
            end = number + 1;

            let declared = declared_name(line)
                .filter(|&(_, kind)| open_functions == 0 || kind != DefinitionKind::Value);
            let is_callback = open_functions == 0 && code.ends_with('{') && code.contains('(');
            let start = annotated.take().unwrap_or(number);
            if code.starts_with(['@', '[', '#']) && declared.is_none() {
                annotated = Some(start);
            } else if let Some((name, kind)) = declared
                .or((is_callback && !continues_block(code))
                    .then_some(("", DefinitionKind::Function)))
            {
                open.push((indent, outline.definitions.len()));
                open_functions += usize::from(kind != DefinitionKind::Type);
                outline.definitions.push(Definition { kind, name: name.into(), lines: start..end });
            }
            let calls = calls(code, number);
            let name = declared.map(|(name, _)| name);
            outline.calls.extend(calls.filter(|call| Some(&*call.name) != name));
        }
        for (_, at) in open {
            outline.definitions[at].lines.end = end;
        }
        Self { spans, ..outline }
    }
}

/// The text with each byte of a comment turned into a space, and of a string into a quote.
fn only_code(text: &str, spans: &[Span]) -> String {
    let mut code = String::with_capacity(text.len());
    for span in spans {
        code.push_str(&text[code.len()..span.bytes.start]);
        let filler = if span.kind == SpanKind::Comment { ' ' } else { '"' };
        let bytes = text[span.bytes.clone()].bytes();
        code.extend(bytes.map(|byte| if byte == b'\n' { '\n' } else { filler }));
    }
    code.push_str(&text[code.len()..]);
    code
}

/// Whether a line belongs to the definition that starts at its own indent.
fn continues_block(code: &str) -> bool {
    let keywords = [
        "begin",
        "BEGIN",
        "DECLARE",
        "EXCEPTION",
        "end",
        "End",
        "END",
        "ensure",
        "rescue",
        "where",
    ];
    let is_label = code.strip_suffix(':').is_some_and(|it| words(it).eq([it]));
    is_label
        || code.starts_with(['{', '}', ')', ']'])
        || words(code).next().is_some_and(|word| keywords.contains(&word))
}

/// Each word before a parenthesis.
fn calls(code: &str, line: u32) -> impl Iterator<Item = Call> {
    let mut previous = 0..0;
    word_ranges(code).filter_map(move |word| {
        let before = std::mem::replace(&mut previous, word.clone());
        code[word.end..].starts_with('(').then(|| {
            let is_member = matches!(&code[before.end..word.start], "." | "?." | ":" | "::" | "->");
            let receiver = if is_member { &code[before] } else { "" };
            Call { name: code[word].into(), receiver: receiver.into(), line }
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_definition_runs_from_its_annotation_to_its_closing_line() {
        let text = "class Shop\n{\n  [Route]\n  public int Price(Item item)\n  {\n// why\n#if A\n    \
            return Tax.Add(\"Not(this)\");\n  }\n\n  int Other() => 1;\n}\n";

        let outline = Outline::guess(None, "Shop.cs", text);

        let found: Vec<_> =
            outline.definitions.iter().map(|found| (&*found.name, found.lines.clone())).collect();
        assert_eq!(found, [("Shop", 1..13), ("Price", 3..10), ("Other", 11..12)]);
        let calls: Vec<_> = outline.calls.iter().map(|it| (&*it.receiver, &*it.name)).collect();
        assert_eq!(calls, [("Tax", "Add")]);
    }
}
