//! The lines of a comment that are its writer's own words. Where Markdown leaves a doubt, a line
//! counts as quoted: the writer can post it again by itself.

/// HTML whose content is shown as a quotation or as code, or is not shown.
const ENCLOSURES: [(&str, &str); 5] = [
    ("<!--", "-->"),
    ("<pre", "</pre"),
    ("<code", "</code"),
    ("<blockquote", "</blockquote"),
    ("<details", "</details"),
];

#[derive(Default)]
struct Reader {
    /// The character and the length of an open fence. GitLab fences a quotation with `>>>`.
    fence: Option<(char, usize)>,
    depths: [usize; ENCLOSURES.len()],
    /// A quotation runs on to the end of its paragraph.
    quoting: bool,
    /// The length of the backtick run that opened a code span in this paragraph.
    span: Option<usize>,
}

/// Each such line, without the space around it.
pub(super) fn own_lines(body: &str) -> impl Iterator<Item = &str> {
    let mut reader = Reader::default();
    let lines = body.trim_start_matches('\u{FEFF}').lines();
    lines.filter(move |line| reader.is_own(line)).map(str::trim)
}

impl Reader {
    fn is_own(&mut self, line: &str) -> bool {
        let text = line.trim();
        let indent = &line[..line.len() - line.trim_start().len()];
        let indented = indent.contains('\t') || indent.chars().count() > 3;
        if let Some((mark, length)) = self.fence {
            if !indented && text.len() >= length && text.chars().all(|c| c == mark) {
                self.fence = None;
            }
            return false;
        }
        if text.is_empty() {
            (self.quoting, self.span) = (false, None);
            return false;
        }
        let item = text.trim_start_matches(|c: char| c.is_ascii_digit() || "-+*.) \t".contains(c));
        self.fence = fence(item);
        if self.fence.is_some() {
            return false;
        }
        self.quoting |= item.starts_with('>');
        let is_own = !indented && !self.quoting && self.span.is_none() && self.depths == [0; 5];
        for run in text.split(|c| c != '`').map(str::len).filter(|&run| run > 0) {
            self.span = self.span.map_or(Some(run), |open| (open != run).then_some(open));
        }
        let html = text.to_ascii_lowercase();
        for (depth, (opening, closing)) in self.depths.iter_mut().zip(ENCLOSURES) {
            let opened = *depth + html.matches(opening).count();
            let reopened = html.rfind(opening) > html.rfind(closing);
            *depth = opened.saturating_sub(html.matches(closing).count()).max(reopened.into());
        }
        is_own
    }
}

fn fence(text: &str) -> Option<(char, usize)> {
    let mark = text.chars().next().filter(|c| "`~>".contains(*c))?;
    let info = text.trim_start_matches(mark);
    let opens = match mark {
        '`' => !info.contains('`'),
        '>' => info.is_empty(),
        _ => true,
    };
    Some((mark, text.len() - info.len())).filter(|&(_, length)| opens && length >= 3)
}
