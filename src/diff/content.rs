//! Whether a file is text, binary code or other binary data. A plain diff, git and both forges all
//! decide it here. The bytes decide, and a name can only turn binary data into binary code.

use memchr::{memchr, memchr_iter, memmem};

use super::{Mode, kind};
use crate::text::Untrusted;

/// How much of a file that is too large to read is fetched to tell what it is.
pub const SNIFFED_BYTES: usize = 1 << 20;
/// A binary format has a NUL or another byte that text lacks among this many first bytes.
const HEADER_BYTES: usize = 16;
/// The fewest bytes of whole lines that count as a file opening with text. Signatures are shorter.
const MIN_OPENING_BYTES: usize = 8;

/// Binary formats whose header is lines of text: documents, images, meshes and git's bundles.
#[rustfmt::skip]
const TEXT_HEADERS: &[&[u8]] = &[
    b"%PDF-", b"%!PS", b"P4\n", b"P5\n", b"P6\n", b"P7\n", b"PF\n", b"Pf\n", b"#?RADIANCE", b"#?RGBE",
    b"NRRD0", b"YUV4MPEG2 ", b"ply\n", b"ply\r\n", b"# .PCD ", b"# vtk ", b"# v2 git bundle\n",
    b"# v3 git bundle\n", b"# Sphinx inventory version 2\n",
];

/// SQLite, and gettext in each byte order.
const PRINTABLE_DATA: &[&[u8]] = &[b"SQLite format 3\0", b"\xde\x12\x04\x95", b"\x95\x04\x12\xde"];

/// ELF, Windows, Mach-O in each size and byte order, Java, WebAssembly, Android, a static library,
/// Lua, LuaJIT, Erlang and LLVM.
#[rustfmt::skip]
const COMPILED_SIGNATURES: &[&[u8]] = &[
    b"\x7fELF", b"MZ", b"\xfe\xed\xfa", b"\xce\xfa\xed\xfe", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba",
    b"\0asm", b"dex\n", b"!<arch>\n", b"\x1bLua", b"\x1bLJ", b"FOR1", b"BC\xc0\xde",
];

const COMPILED: &str = "it is compiled code, which no rule or model can read; check where it \
    comes from, then accept the gap or exclude the file";
const RUNNABLE: &str = "it is binary, but its name or mode says that it runs; check where it comes \
    from, then accept the gap or exclude the file";
const PARTLY_TEXT: &str = "it opens with text that a program could run, and goes on as binary; \
    check where it comes from, then accept the gap or exclude the file";
const NOT_SHOWN: &str = "it is called binary, but its name or mode says code or text; supply its \
    bytes with --range, or `git diff --text`";

/// What is known of one version of a file.
#[derive(Clone)]
pub enum Content {
    Bytes(Vec<u8>),
    /// Binary data, such as an image. It is listed and not read.
    Binary,
    /// Binary content that can run. Adding or changing it is a gap, with this detail.
    BinaryCode(&'static str),
    /// Not fetched, because the change only moves the file or changes its mode.
    Same,
    /// The text of a deleted data file. It is not read, so it is not kept.
    DeletedData,
    Unreadable(Untrusted),
    TooLarge(Untrusted),
}

impl Content {
    /// Classifies a file by its bytes, and keeps them only if they are text.
    pub fn of_bytes(path: &str, mode: Mode, bytes: Vec<u8>) -> Self {
        let has_nul = memchr(0, &bytes).is_some();
        if !mode.is_file() {
            Self::Bytes(bytes)
        } else if has_nul && (kind::is_compiled(path) || is_compiled(&bytes)) {
            Self::BinaryCode(COMPILED)
        } else if is_text(path, &bytes, has_nul) {
            Self::Bytes(bytes)
        } else if kind::is_code(path) || (is_command(path, mode) && may_be_script(path, &bytes)) {
            Self::BinaryCode(RUNNABLE)
        } else if opens_with_text(path, &bytes, has_nul) {
            Self::BinaryCode(PARTLY_TEXT)
        } else {
            Self::Binary
        }
    }

    /// Classifies a file that its source calls binary and whose bytes are not at hand.
    pub fn of_name(path: &str, mode: Mode) -> Self {
        if kind::is_compiled(path) {
            Self::BinaryCode(COMPILED)
        } else if kind::is_code(path)
            || kind::is_text(path)
            || is_command(path, mode)
            || !mode.is_file()
        {
            Self::BinaryCode(NOT_SHOWN)
        } else {
            Self::Binary
        }
    }

    /// Whether a file that a forge calls binary must be downloaded to be classified.
    pub fn needs_bytes(path: &str, mode: Mode) -> bool {
        let is_plain_media = mode == Mode::Regular && kind::is_media(path) && !kind::is_code(path);
        !(is_plain_media || (mode.is_file() && kind::is_compiled(path)))
    }

    pub(super) fn is_binary(&self) -> bool {
        matches!(self, Self::Binary | Self::BinaryCode(_))
    }
}

/// Some file systems mark every file as executable, so the bit means nothing on an image.
fn is_command(path: &str, mode: Mode) -> bool {
    mode == Mode::Executable && !kind::is_media(path)
}

/// A shell runs a file with no shebang, whatever follows its first line.
fn may_be_script(path: &str, bytes: &[u8]) -> bool {
    let first_line = &bytes[..memchr(b'\n', bytes).unwrap_or(bytes.len())];
    kind::extension(path).is_empty() || !first_line.contains(&0)
}

fn is_compiled(bytes: &[u8]) -> bool {
    // Python's bytecode starts with a version number, a line end and four bytes of flags.
    let is_python = matches!(bytes, [_, 0x0b..=0x0f, b'\r', b'\n', 0..=3, 0, 0, 0, ..]);
    is_python || COMPILED_SIGNATURES.iter().any(|start| bytes.starts_with(start)) || is_jar(bytes)
}

/// Whether the bytes hold a zip archive with bytecode in it. Java reads an archive from its end,
/// so anything may stand before it.
fn is_jar(bytes: &[u8]) -> bool {
    // The two headers that name an entry, with the offsets of the name's length and of the name.
    [(b"PK\x03\x04", 26, 30), (b"PK\x01\x02", 28, 46)].into_iter().any(|(header, length, name)| {
        let entry_name = |at: usize| {
            let length = u16::from_le_bytes(*bytes.get(at + length..)?.first_chunk()?);
            bytes.get(at + name..at + name + usize::from(length))
        };
        let mut names = memmem::find_iter(bytes, header).filter_map(entry_name);
        names.any(|name| name.ends_with(b".class") || name.ends_with(b".dex"))
    })
}

fn is_text(path: &str, bytes: &[u8], has_nul: bool) -> bool {
    if bytes.starts_with(b"#!")
        || (!has_nul && str::from_utf8(bytes).is_ok())
        || is_marked_text(bytes)
    {
        return true;
    }
    // A bitmap's pixels, a database's rows and a catalogue of translations can all be printable.
    // A script can start with their signatures too, so under a name that says text they mean nothing.
    // That of a bitmap or a TIFF image counts only under a media name.
    let is_bitmap = kind::is_media(path)
        && matches!(
            bytes,
            [b'B', b'M', _, _, _, _, 0, 0, 0, 0, ..]
                | [b'I', b'I', b'*', 0, ..]
                | [b'M', b'M', 0, b'*', ..]
        );
    let is_data = is_bitmap || PRINTABLE_DATA.iter().any(|signature| bytes.starts_with(signature));
    if is_data && !kind::is_text(path) {
        return false;
    }
    let bytes = without_mark(bytes);
    let all = ByteCounts::of(bytes);
    let header = ByteCounts::of(&bytes[..bytes.len().min(HEADER_BYTES)]);
    // Text in an older encoding, such as Shift JIS, is not UTF-8. It has no control characters, and
    // unlike plain pixels or samples it has some ASCII, if only its line ends.
    let has_ascii = (bytes.len() - all.invalid) * 1000 >= bytes.len();
    if header.nul == 0 && has_ascii && (all.nul + all.control) * 100 <= bytes.len() {
        return true;
    }
    // NULs count for nothing, since UTF-16 is full of them and a shell skips them. A database or
    // a model's weights can be largely printable, so more is asked of a file with a binary header.
    let one_in = if header.nul + header.control + header.invalid > 0 { 10 } else { 3 };
    all.nul < bytes.len() && (all.control + all.invalid) * one_in <= bytes.len() - all.nul
}

/// Whether a byte order mark is followed by text in its encoding. Of random bytes taken for UTF-16,
/// one character in eight is invalid or for private use.
fn is_marked_text(bytes: &[u8]) -> bool {
    encoding_rs::Encoding::for_bom(bytes).is_some_and(|(encoding, mark)| {
        let text = encoding.decode_without_bom_handling(&bytes[mark..]).0;
        let is_odd = |c: &char| matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{fffd}'..='\u{ffff}');
        text.chars().filter(is_odd).count() * 20 <= text.chars().count()
    })
}

fn without_mark(bytes: &[u8]) -> &[u8] {
    &bytes[encoding_rs::Encoding::for_bom(bytes).map_or(0, |(_, mark)| mark)..]
}

/// Whether binary content starts as a script does. An interpreter runs those lines, and the rest
/// can be a comment.
fn opens_with_text(path: &str, bytes: &[u8], has_nul: bool) -> bool {
    let unmarked = without_mark(bytes);
    let is_wide = unmarked.len() < bytes.len()
        || matches!(bytes, [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..]);
    let start = unmarked.iter().copied().filter(|&byte| byte != 0 || !is_wide);
    let start: Vec<u8> = start.take(4096).collect();
    let valid = start.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let is_control = |c: char| c.is_control() && !c.is_whitespace();
    let text = valid.split(is_control).next().unwrap_or_default();
    let has_lines = text.rfind('\n').is_some_and(|end| end >= MIN_OPENING_BYTES)
        || is_wide && text.len() >= HEADER_BYTES && text.starts_with('<');
    // A title can hold a `#` or an address, so those count only after a statement.
    let ends_in_comment = ["//", "/*", "#"].into_iter().any(|marker| {
        text.rsplit_once(marker).is_some_and(|(code, _)| {
            code.contains(['(', ';']) || marker != "#" && !code.ends_with(':')
        })
    });
    // A name or a title in a binary header has no line end, and the file has NULs.
    (has_lines || ends_in_comment || (!has_nul && text.len() >= HEADER_BYTES))
        && (kind::is_text(path) || !TEXT_HEADERS.iter().any(|header| bytes.starts_with(header)))
}

/// How many bytes there are of each kind that UTF-8 text does not have.
#[derive(Default)]
struct ByteCounts {
    nul: usize,
    control: usize,
    invalid: usize,
}

impl ByteCounts {
    fn of(bytes: &[u8]) -> Self {
        let mut counts = Self::default();
        for chunk in bytes.utf8_chunks() {
            counts.invalid += chunk.invalid().len();
            for c in chunk.valid().chars() {
                match c {
                    '\0' => counts.nul += 1,
                    '\t'..='\r' | '\x1b' => {}
                    _ => counts.control += usize::from(c.is_control()),
                }
            }
        }
        counts
    }
}

/// The text of a file that was classified as text.
pub(super) fn decode(path: &str, mode: Mode, bytes: &[u8]) -> String {
    let utf16 = encoding_rs::Encoding::for_bom(bytes).filter(|(it, _)| *it != encoding_rs::UTF_8);
    let bytes = &bytes[utf16.map_or(0, |(_, mark)| mark)..];
    if let Some((encoding, _)) = utf16 {
        let text = encoding.decode_without_bom_handling(bytes).0;
        if !text.contains('\0') && !may_hide_ascii(path, mode, &text) {
            return text.into_owned();
        }
    } else if memchr_iter(0, bytes).count() * 3 < bytes.len() {
        return String::from_utf8_lossy(bytes).into_owned();
    }
    // Without its NULs, the ASCII of UTF-8, UTF-16 and UTF-32 is all legible.
    let narrowed: Vec<u8> = bytes.iter().copied().filter(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&narrowed).into_owned()
}

/// A shell ignores a byte order mark, and its commands read as Chinese when taken for UTF-16. So a
/// file that can run may hold no character that is two ASCII bytes, and another file not mostly.
fn may_hide_ascii(path: &str, mode: Mode, text: &str) -> bool {
    let is_ascii = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    // Quotation marks and the controls of text direction are U+20xx: one letter and a space.
    let is_pair = |unit: &u16| unit >> 8 != 0x20 && unit.to_be_bytes().into_iter().all(is_ascii);
    let pairs = text.encode_utf16().filter(is_pair).count();
    let runs =
        mode == Mode::Executable || kind::is_source(path) || kind::extension(path).is_empty();
    if runs { pairs > 0 } else { pairs * 2 > text.chars().count() }
}
