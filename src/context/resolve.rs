//! Resolves an import to files. It only picks from the paths that it is given, so no import can
//! name a file that is refused or excluded.

use super::paths::{folder, shared_depth};
use crate::syntax::{Import, Language};

const SCRIPT_ENDINGS: [&str; 12] = [
    "",
    ".ts",
    ".tsx",
    ".js",
    ".jsx",
    ".mjs",
    ".cjs",
    ".mts",
    "/index.ts",
    "/index.tsx",
    "/index.js",
    "/index.jsx",
];

#[derive(Clone, Copy)]
pub(super) struct Resolver<'f, 'p> {
    pub language: Language,
    /// The importing file.
    pub from: &'f str,
    /// Sorted.
    pub paths: &'p [String],
    pub go_module: &'p str,
}

impl<'p> Resolver<'_, 'p> {
    pub fn files(&self, import: &Import) -> Vec<&'p str> {
        let module = import.module.as_str();
        let files = match self.language {
            Language::Python => self.python(import),
            Language::JavaScript | Language::TypeScript | Language::Tsx => {
                Vec::from_iter(self.script(module))
            }
            Language::Go => self.go(module),
            Language::Java if import.name.is_empty() => {
                self.folder_ending(&module.replace('.', "/"))
            }
            Language::Java => {
                Vec::from_iter(self.shortened(module.split('.').collect(), &[".java"]))
            }
            Language::Rust => Vec::from_iter(self.rust(module)),
            Language::Ruby => Vec::from_iter(self.either(module, &[".rb", ""])),
            Language::Php if import.name.is_empty() => {
                Vec::from_iter(self.either(module.trim_start_matches('/'), &[""]))
            }
            Language::Php => Vec::from_iter(
                tails(&module.replace('\\', "/")).find_map(|tail| self.anywhere(tail, &[".php"])),
            ),
            Language::C => {
                let stem = module.strip_suffix(".h").unwrap_or(module);
                [".h", ".c"].iter().filter_map(|ending| self.either(stem, &[ending])).collect()
            }
        };
        files.into_iter().filter(|path| Language::detect(path, "").is_some()).collect()
    }

    /// The files that are seen without an import: those of the same package, or the one in which
    /// an autoloader looks for `class`.
    pub fn implicit(&self, class: &str) -> Vec<&'p str> {
        match self.language {
            Language::Go | Language::Java => self.in_folder(folder(self.from)),
            _ if !class.starts_with(char::is_uppercase) => Vec::new(),
            Language::Php => Vec::from_iter(self.beside(class, &[".php"])),
            Language::Ruby => Vec::from_iter(self.anywhere(&snake_case(class), &[".rb"])),
            _ => Vec::new(),
        }
    }

    fn python(&self, import: &Import) -> Vec<&'p str> {
        let endings = [".py", "/__init__.py"];
        let dotted = import.module.trim_start_matches('.');
        let dots = import.module.len() - dotted.len();
        let module = "../".repeat(dots.saturating_sub(1)) + &dotted.replace('.', "/");
        let find = |module: &str| match dots {
            0 => self.anywhere(module, &endings),
            _ => self.beside(module, &endings),
        };
        // In `from a import b`, `b` may be a module itself.
        let inner = (!import.name.is_empty()).then(|| format!("{module}/{}", import.name));
        Vec::from_iter(inner.and_then(|inner| find(&inner)).or_else(|| find(&module)))
    }

    fn script(&self, module: &str) -> Option<&'p str> {
        if let Some(aliased) = module.strip_prefix("@/").or(module.strip_prefix("~/")) {
            return self.anywhere(aliased, &SCRIPT_ENDINGS);
        }
        // TypeScript imports `a.ts` as `a.js`.
        let mut stems = [module].into_iter().chain(module.strip_suffix(".js"));
        stems
            .find_map(|stem| self.beside(stem, &SCRIPT_ENDINGS).filter(|_| module.starts_with('.')))
    }

    /// A repository can hold several modules, so the longest tail that is a folder counts.
    fn go(&self, module: &str) -> Vec<&'p str> {
        if module == self.go_module {
            return self.in_folder("");
        }
        let mut folders = tails(module).skip(1).map(|tail| self.folder_ending(tail));
        folders.find(|files| !files.is_empty()).unwrap_or_default()
    }

    fn rust(&self, module: &str) -> Option<&'p str> {
        let endings = [".rs", "/mod.rs", "/lib.rs"];
        let stem = self.from.strip_suffix(".rs").unwrap_or(self.from);
        let is_root = matches!(stem.rsplit('/').next(), Some("mod" | "lib" | "main"));
        let own = if is_root { folder(stem) } else { stem };
        let (root, path) = match module.strip_prefix("crate") {
            Some(path) => (self.from.rfind("src/").map_or(own, |at| &self.from[..at + 3]), path),
            None => (own, module),
        };
        let steps: Vec<_> = path.split("::").filter(|step| !matches!(*step, "" | "self")).collect();
        // Without a step of the path, only `crate::name` and `super::name` name a file.
        let least = usize::from(!module.starts_with("crate::"));
        (least..=steps.len()).rev().find_map(|count| {
            let path = steps[..count].join("/").replace("super", "..");
            self.exact(&joined(root, &path)?, &endings)
        })
    }

    /// A static import ends in a member, and a nested class in its own name.
    fn shortened(&self, steps: Vec<&str>, endings: &[&str]) -> Option<&'p str> {
        (2..=steps.len())
            .rev()
            .take(2)
            .find_map(|count| self.anywhere(&steps[..count].join("/"), endings))
    }

    fn either(&self, path: &str, endings: &[&str]) -> Option<&'p str> {
        self.beside(path, endings).or_else(|| self.anywhere(path, endings))
    }

    fn beside(&self, path: &str, endings: &[&str]) -> Option<&'p str> {
        self.exact(&joined(folder(self.from), path)?, endings)
    }

    fn exact(&self, stem: &str, endings: &[&str]) -> Option<&'p str> {
        endings.iter().find_map(|ending| {
            let path = format!("{stem}{ending}");
            let at = self
                .paths
                .binary_search_by(|other| other.as_str().cmp(path.trim_start_matches('/')));
            Some(self.paths[at.ok()?].as_str())
        })
    }

    /// Below any root. Of several, the one that shares most of its path with the importing file.
    fn anywhere(&self, stem: &str, endings: &[&str]) -> Option<&'p str> {
        let fits = |path: &&str| {
            endings
                .iter()
                .any(|ending| path.strip_suffix(ending).is_some_and(|path| has_tail(path, stem)))
        };
        self.nearest(self.paths.iter().map(String::as_str).filter(fits))
    }

    fn folder_ending(&self, tail: &str) -> Vec<&'p str> {
        let files =
            self.paths.iter().map(String::as_str).filter(|path| has_tail(folder(path), tail));
        self.nearest(files).map(|file| self.in_folder(folder(file))).unwrap_or_default()
    }

    fn in_folder(&self, wanted: &str) -> Vec<&'p str> {
        let from = self.paths.partition_point(|path| path.as_str() < wanted);
        let below = self.paths[from..]
            .iter()
            .map(String::as_str)
            .take_while(|path| path.starts_with(wanted));
        let code = |path: &str| {
            Language::detect(path, "") == Some(self.language) && !path.ends_with("_test.go")
        };
        below.filter(|path| folder(path) == wanted && code(path)).collect()
    }

    fn nearest(&self, paths: impl Iterator<Item = &'p str>) -> Option<&'p str> {
        paths.min_by_key(|path| (std::cmp::Reverse(shared_depth(path, self.from)), path.len()))
    }
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for (before, letter) in [' '].into_iter().chain(name.chars()).zip(name.chars()) {
        if before.is_lowercase() && letter.is_uppercase() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

fn has_tail(path: &str, tail: &str) -> bool {
    !tail.is_empty()
        && path.strip_suffix(tail).is_some_and(|head| head.is_empty() || head.ends_with('/'))
}

/// `a/b/c`, `b/c`, `c`.
fn tails(path: &str) -> impl Iterator<Item = &str> {
    [path].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[at + 1..])).take(8)
}

/// `None` where the path climbs out of the tree.
fn joined(folder: &str, path: &str) -> Option<String> {
    let mut steps = Vec::new();
    for step in folder.split('/').chain(path.split('/')) {
        match step {
            "" | "." => {}
            ".." => _ = steps.pop()?,
            _ => steps.push(step),
        }
    }
    Some(steps.join("/"))
}
