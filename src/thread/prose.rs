//! Finds the lines of a comment that speak to quorum in the writer's own words. Where Markdown
//! leaves a doubt, a line counts as quoted: the writer can post it again by itself.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::is_marked;

const PREFIX: &str = "/quorum";
/// HTML whose content is shown as a quotation or as code, or is folded away.
const QUOTING_TAGS: [&str; 4] = ["pre", "code", "blockquote", "details"];

/// Whether a comment speaks to quorum, rightly or wrongly.
pub fn holds_command(body: &str) -> bool {
    !command_lines(body).is_empty()
}

/// What follows the prefix, on each line that starts with it.
pub(super) fn command_lines(body: &str) -> Vec<&str> {
    let body = body.trim_start_matches('\u{FEFF}');
    if is_marked(body) || !body.to_ascii_lowercase().contains(PREFIX) {
        return Vec::new();
    }
    let line_at = |at: usize| body[at..].lines().next().unwrap_or_default().trim();
    let (mut depth, mut open_tags, mut in_gitlab_quote) = (0, [0_usize; 4], false);
    let mut lines = Vec::new();
    for (event, range) in Parser::new(body).into_offset_iter() {
        match event {
            Event::Start(Tag::BlockQuote(_) | Tag::CodeBlock(_) | Tag::Image { .. }) => {
                // GitLab quotes what stands between two lines of `>>>`.
                in_gitlab_quote ^= depth == 0 && line_at(range.start) == ">>>";
                depth += 1;
            }
            Event::End(TagEnd::BlockQuote(_) | TagEnd::CodeBlock | TagEnd::Image) => depth -= 1,
            Event::Html(html) | Event::InlineHtml(html) => {
                for tag in html.to_ascii_lowercase().split('<').skip(1) {
                    let name = tag.trim_start_matches('/');
                    if let Some(nth) = QUOTING_TAGS.iter().position(|it| name.starts_with(it)) {
                        let step = if name == tag { 1 } else { -1 };
                        open_tags[nth] = open_tags[nth].saturating_add_signed(step);
                    }
                }
            }
            Event::Text(_) if depth == 0 && open_tags == [0; 4] && !in_gitlab_quote => {
                let before = body[..range.start].trim_end_matches([' ', '\t']);
                if before.is_empty() || before.ends_with('\n') {
                    let (first, rest) = first_word(line_at(range.start));
                    lines.extend(first.eq_ignore_ascii_case(PREFIX).then_some(rest));
                }
            }
            _ => {}
        }
    }
    lines
}

/// The first word, and the text after it.
pub(super) fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}
