//! What each encoder writes. That no input can act in a sink is a property, in `render/inert.rs`.

use crate::text::{
    Annotation, Level, LogLine, Markdown, Redactor, Untrusted, cut, excerpt, first_hidden,
    json_line, readings, remove_hidden, show_hidden,
};

fn markdown(write: impl Fn(&mut Markdown) -> &mut Markdown) -> String {
    let mut markdown = Markdown::default();
    write(&mut markdown);
    assert_eq!(markdown.len(), markdown.as_str().len());
    assert_eq!(markdown.is_empty(), markdown.as_str().is_empty());
    markdown.finish()
}

fn tags(text: &str) -> String {
    text.chars().filter_map(|c| char::from_u32(0xE0000 + u32::from(c))).collect()
}

#[test]
fn inert_output_a_log_line_shows_hidden_characters_and_breaks_each_marker() {
    let line = |text: &str| LogLine::new("a: ").text(&text.into()).finish();

    assert_eq!(line("\x1b[2J\r\n\u{202E}\tx"), "a: <U+001B>[2J<U+000D><U+000A><U+202E>\tx");
    assert_eq!(
        line("##[a ##VSO[b ##teamcity[c #é#é[d"),
        r"a: ##\[a ##VSO\[b ##teamcity\[c #é#é\[d"
    );
    assert_eq!(line("section_start:1 Section_End"), r"a: section\_start:1 Section\_End");
    assert_eq!(line("#[derive] my_section_name"), "a: #[derive] my_section_name");
}

#[test]
fn inert_output_two_fields_cannot_spell_a_marker_together() {
    let line = LogLine::new("n").number(7).words(" ").text(&"#".into()).text(&"#[x".into());

    assert_eq!(line.finish(), r"n7 ##\[x");
}

#[test]
fn inert_output_an_annotation_escapes_its_properties_and_its_data() {
    let text = || LogLine::new("").text(&"a,b:c%0A".into());
    let annotation = |level, file: Option<&str>, line| {
        Annotation { level, title: text(), file: file.map(Into::into), line, message: text() }
            .finish()
    };

    assert_eq!(
        annotation(Level::Error, Some("x,y"), Some(3)),
        "::error file=x%2Cy,line=3,title=a%2Cb%3Ac%250A::a,b:c%250A"
    );
    assert_eq!(
        annotation(Level::Notice, None, Some(3)),
        "::notice title=a%2Cb%3Ac%250A::a,b:c%250A"
    );
}

#[test]
fn inert_output_json_escapes_what_is_hidden_and_reads_back() {
    let text = format!("##[x section_end é\u{7f}{}", tags("A"));

    let json = json_line(&text);

    assert_eq!(json, r###""##\u005bx section\u005fend é\u007f\udb40\udc41""###);
    assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
}

#[test]
fn inert_output_a_code_span_is_longer_than_any_run_inside_it() {
    for (text, span) in [
        ("a", "`a`"),
        ("", "`  `"),
        ("a``b", "```a``b```"),
        ("`a", "`` `a ``"),
        ("a`", "`` a` ``"),
        (" a", "`  a `"),
    ] {
        assert_eq!(markdown(|it| it.code(&text.into())), span);
    }
    assert_eq!(markdown(|it| it.cell(&"a|b".into()).code(&"|".into())), "`a`&#124;`b` `|`");
    assert!(!markdown(|it| it.code(&"`".repeat(200).into())).contains(&"`".repeat(33)));
}

#[test]
fn prose_is_escaped_and_keeps_its_own_code_spans() {
    for (text, written) in [
        ("It calls `a || b`, and ``x`y``'s caller.", "It calls `a || b`, and ``x`y``'s caller."),
        (
            "Use a || b, e.g. 50% of *all* [rows] in C#",
            r"Use a \|\| b, e.g. 50% of \*all\* \[rows] in C\#",
        ),
        (
            "In load_invoice and __init__ (line 12), it's 3.5",
            r"In load_invoice and \_\_init\_\_ (line 12), it's 3.5",
        ),
        ("- Größe 漢字", r"\- Größe 漢字"),
        ("函数config.load没有检查，见~标签。", "函数`config.load`没有检查，见`~`标签。"),
        ("错误:第1行为空!请检查(重要),见!12或#3号", "错误:第1行为空!请检查(重要),见`!12`或`#3`号"),
        ("1. first", r"1\. first"),
        ("/merge now", r"\/merge now"),
    ] {
        assert_eq!(markdown(|it| it.prose(&text.into())), written);
    }
}

#[test]
fn inert_output_a_word_of_prose_that_could_act_is_put_in_a_span() {
    let words = "@octocat a@b.example #12 o/r#1 GH-12 JIRA-7 deadbeef 1234567 https://a.example \
        www.example evil.example db.run() :smile: !12 ~label %milestone &12 $x$ <b> group/project> {+a+}";
    for word in words.split(' ') {
        let written = markdown(|it| it.prose(&format!("See ({word}), twice.").into()));

        assert_eq!(written, format!("See (`{word}`), twice."));
    }
}

#[test]
fn inert_output_a_block_stands_apart_and_no_line_of_it_starts_a_command() {
    let text = Untrusted::from("/merge\n  ::error::x\n: a\n````");

    assert_eq!(
        markdown(|it| it.markup("a").diff(&text)),
        "a\n\n`````diff\n\\/merge\n\\  ::error::x\n: a\n````\n`````\n\n"
    );
    assert_eq!(markdown(|it| it.diff(&"+a".into())), "```diff\n+a\n```\n\n");
    assert_eq!(markdown(|it| it.json(&"`")), "```json\n\"\\u0060\"\n```\n\n");
}

#[test]
fn literals_numbers_and_comments_are_written_as_they_are() {
    let mut inner = Markdown::default();
    inner.number(12);

    assert_eq!(markdown(|it| it), "");
    assert_eq!(markdown(|it| it.comment("id", b"-->").append(&inner)), "<!-- id 2d2d3e -->\n12");
}

#[test]
fn a_suggestion_is_offered_only_where_it_is_the_exact_code() {
    let suggest = |info, code: &str| Markdown::suggestion(info, &code.into()).map(Markdown::finish);
    let token = format!("key = 'AKIA{}'", "Q7XW3RT5YU2PLM4N");

    assert_eq!(
        suggest("suggestion:-0+1", "a\n\tb").unwrap(),
        "```suggestion:-0+1\na\n\tb\n```\n\n"
    );
    assert!(suggest("suggestion", &"a".repeat(4000)).is_some());
    assert_eq!(suggest("a b", "a"), None);
    for code in ["a\n/close", "a\u{202E}", "##[a", &"`".repeat(32), &"a".repeat(4001), &token] {
        assert_eq!(suggest("suggestion", code), None, "{code:.40}");
    }
}

#[test]
fn inert_output_a_cut_leaves_no_half_of_a_token() {
    let run = |length| format!("a {}", "b".repeat(length));

    assert_eq!([cut("é é", 3), cut("é é é", 3), cut("abcdef", 4)], ["é é", "é …", "abc…"]);
    assert_eq!([cut("a b-c_d/e", 8), cut("a bc d e", 5)], ["a …", "a bc…"]);
    assert_eq!(cut(&run(400), 259), "a …");
    assert_eq!(cut(&run(400), 260), run(257) + "…");
}

#[test]
fn an_excerpt_keeps_its_focus_in_view_and_starts_at_a_whole_token() {
    let text = "one two three four five six seven eight nine ten";
    let data = "x".repeat(100);

    assert_eq!(excerpt(text, 40, 48), text);
    assert_eq!(excerpt(text, 2, 12), "one two …");
    assert_eq!(excerpt(text, 28, 21), "…five six seven …");
    assert_eq!(excerpt(&(data + " end of it"), 101, 12), "…xxx end of…");
}

#[test]
fn inert_output_a_held_secret_is_masked_but_a_short_dummy_is_not() {
    let redactor = Redactor::default();
    redactor.hold(["seven77", "eight888"]);
    redactor.hold([" first-line \nsecond-line", "eight888-and-more"]);

    let masked = redactor.redact(&"seven77 eight888-and-more [redacted] second-line".into());

    assert_eq!(masked.expose(), "seven77 [redacted] [redacted] [redacted]");
    assert_eq!(redactor.mask("an eight888"), "an [redacted]");
}

#[test]
fn line_ends_and_well_formed_emoji_hide_nothing() {
    let scotland = format!("\u{1F3F4}{}", tags("gbsct\x7f"));
    for text in [
        "a\r\n\tb\r",
        "❤\u{FE0F}",
        "1\u{FE0F}\u{20E3}",
        "👩\u{200D}💻",
        "👩🏽\u{200D}💻",
        "❤\u{FE0F}\u{200D}🔥",
        &scotland,
    ] {
        assert_eq!(first_hidden(text), None, "{}", show_hidden(text));
    }
    let message = format!("\u{1F3F4}{}", tags("run"));
    for text in [
        "a\rb",
        "a\u{FE0F}",
        "1\u{FE0F}",
        "a\u{FE0F}\u{20E3}",
        "a\u{200D}💻",
        "👩\u{200D}a",
        "a🏽\u{200D}💻",
        "👩a\u{200D}💻",
        "\u{3164}",
        &message,
    ] {
        assert!(first_hidden(text).is_some(), "{}", show_hidden(text));
    }
}

#[test]
fn text_is_read_with_its_hidden_characters_removed_and_as_spaces() {
    assert_eq!(remove_hidden("a\u{200B}b\nc"), "ab c");
    assert_eq!([readings("A\nb"), readings("Ｉgnóre")], [["a\nb"], ["ignore"]]);
    assert_eq!(readings(&format!("a\u{200B}b{}", tags("Go\x7f"))), ["ab", "a bgo "]);
}
