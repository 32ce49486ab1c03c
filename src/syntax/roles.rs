//! What each grammar calls the nodes that an outline is made of.

use std::sync::OnceLock;

use ast_grep_core::tree_sitter::LanguageExt;

use super::Language;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NodeRole {
    Other,
    Comment,
    Text,
    Function,
    Type,
    /// Gives a name to a value, which may be a function.
    Binding,
    Call,
    /// What a Rust macro is given, which the grammar leaves unparsed.
    Tokens,
    Import,
}

/// The role of each kind of node, by the kind's id.
pub fn roles(language: Language) -> &'static [NodeRole] {
    static TABLES: [OnceLock<Vec<NodeRole>>; Language::ALL.len()] =
        [const { OnceLock::new() }; Language::ALL.len()];
    TABLES[language as usize].get_or_init(|| {
        let grammar = language.get_ts_language();
        let of_id = |id| match grammar.node_kind_for_id(id) {
            Some(kind) if grammar.node_kind_is_named(id) => role(language, kind),
            _ => NodeRole::Other,
        };
        (0..grammar.node_kind_count() as u16).map(of_id).collect()
    })
}

fn role(language: Language, kind: &str) -> NodeRole {
    use Language::{C, Go, Java, JavaScript, Php, Python, Ruby, Rust, Tsx, TypeScript};
    let [functions, types, bindings, calls, imports] = match language {
        Python => [
            "function_definition",
            "class_definition",
            "assignment",
            "call decorator",
            "import_statement import_from_statement",
        ],
        JavaScript | TypeScript | Tsx => [
            "function_declaration generator_function_declaration method_definition \
             function_expression generator_function arrow_function",
            "class_declaration abstract_class_declaration class interface_declaration \
             type_alias_declaration enum_declaration",
            "variable_declarator assignment_expression pair field_definition \
             public_field_definition",
            "call_expression new_expression jsx_opening_element jsx_self_closing_element",
            "import_statement export_statement",
        ],
        Go => [
            "function_declaration method_declaration func_literal",
            "type_spec",
            "var_spec const_spec",
            "call_expression",
            "import_spec",
        ],
        Java => [
            "method_declaration constructor_declaration",
            "class_declaration interface_declaration enum_declaration record_declaration",
            "variable_declarator",
            "method_invocation object_creation_expression",
            "import_declaration",
        ],
        Rust => [
            "function_item macro_definition",
            "struct_item enum_item trait_item",
            "const_item static_item",
            "call_expression macro_invocation",
            "use_declaration mod_item",
        ],
        Ruby => ["method singleton_method do_block", "class module", "assignment", "call", ""],
        Php => [
            "function_definition method_declaration anonymous_function",
            "class_declaration trait_declaration interface_declaration",
            "",
            "function_call_expression member_call_expression nullsafe_member_call_expression \
             scoped_call_expression object_creation_expression",
            "namespace_use_declaration require_expression require_once_expression \
             include_expression include_once_expression",
        ],
        C => [
            "function_definition preproc_function_def",
            "type_definition",
            "preproc_def",
            "call_expression",
            "preproc_include",
        ],
    };
    let texts = "string template_string regex string_literal raw_string_literal char_literal \
        interpreted_string_literal rune_literal character_literal encapsed_string heredoc nowdoc \
        heredoc_body";
    let lists = [
        ("comment line_comment block_comment html_comment", NodeRole::Comment),
        (texts, NodeRole::Text),
        (functions, NodeRole::Function),
        (types, NodeRole::Type),
        (bindings, NodeRole::Binding),
        (calls, NodeRole::Call),
        ("token_tree", NodeRole::Tokens),
        (imports, NodeRole::Import),
    ];
    let found = lists.into_iter().find(|(kinds, _)| kinds.split(' ').any(|one| one == kind));
    found.map_or(NodeRole::Other, |(_, role)| role)
}
