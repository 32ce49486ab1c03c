//! Reading a patch, and comparing two trees.

mod compare;
mod parse;
