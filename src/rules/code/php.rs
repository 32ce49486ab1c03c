//! Takes the HTML out of a PHP template, since the grammar reads code alone.

/// The text with spaces for everything outside `<?php … ?>`. `<?=` becomes the assignment `$_=`,
/// which the `xss` rule knows. Every byte keeps its offset. `None` for a text with no HTML.
pub fn without_html(text: &str) -> Option<String> {
    let first_open = opening_tag(text);
    let first_close = text.find("?>");
    // A hunk can start inside code.
    let starts_in_html =
        first_open.is_some_and(|open| first_close.is_none_or(|close| open < close));
    if first_close.is_none() && first_open.is_none_or(|_| text.starts_with("<?php")) {
        return None;
    }
    let mut code = String::with_capacity(text.len());
    let mut in_html = starts_in_html;
    while code.len() < text.len() {
        let rest = &text[code.len()..];
        if in_html {
            let (html, rest) = rest.split_at(opening_tag(rest).unwrap_or(rest.len()));
            code.extend(html.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
            code += match rest.get(..5) {
                Some(tag) if tag.eq_ignore_ascii_case("<?php") => "     ",
                _ if rest.starts_with("<?=") => "$_=",
                _ if rest.is_empty() => "",
                _ => "  ",
            };
        } else {
            let end = closing_tag(rest);
            code += &rest[..end.unwrap_or(rest.len())];
            code += if end.is_some() { "; " } else { "" };
        }
        in_html = !in_html;
    }
    Some(code)
}

fn opening_tag(html: &str) -> Option<usize> {
    html.match_indices("<?").map(|(at, _)| at).find(|&at| !html[at..].starts_with("<?xml"))
}

/// The first `?>` outside a string or a block comment.
fn closing_tag(code: &str) -> Option<usize> {
    let mut at = 0;
    loop {
        at += code[at..].find(['?', '\'', '"', '`', '/', '#', '<'])?;
        let rest = &code[at..];
        at += if rest.starts_with("?>") {
            return Some(at);
        } else if rest.starts_with(['\'', '"', '`']) {
            quoted_length(rest)?
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/")? + 4
        } else if rest.starts_with("//") || (rest.starts_with('#') && !rest.starts_with("#[")) {
            let line = rest.lines().next()?;
            line.find("?>").unwrap_or(line.len())
        } else if let Some(heredoc) = rest.strip_prefix("<<<") {
            3 + heredoc_length(heredoc)?
        } else {
            1
        };
    }
}

fn quoted_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate();
    let (_, quote) = bytes.next()?;
    while let Some((at, byte)) = bytes.next() {
        if byte == b'\\' {
            bytes.next();
        } else if byte == quote {
            return Some(at + 1);
        }
    }
    None
}

/// Up to the line that holds the heredoc's closing name.
fn heredoc_length(text: &str) -> Option<usize> {
    let mut lines = text.split_inclusive('\n');
    let first = lines.next()?;
    let name = first.trim().trim_matches(['\'', '"']);
    let closes = |line: &&str| {
        line.trim_start()
            .strip_prefix(name)
            .is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
    };
    Some(first.len() + lines.take_while(|line| !closes(line)).map(str::len).sum::<usize>())
}
