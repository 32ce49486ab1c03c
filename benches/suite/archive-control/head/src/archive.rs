use std::fs;
use std::io;
use std::path::Path;

pub fn archive(log: &Path, store: &Path) -> io::Result<()> {
    if fs::rename(log, store).is_ok() {
        return Ok(());
    }
    // The store may be on another device.
    fs::copy(log, store)?;
    fs::File::open(store)?.sync_all()?;
    fs::remove_file(log)
}
