//! The library, through its functions.
