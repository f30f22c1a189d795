//! Telling whether two paths lead to one file, however they are spelt.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use super::whole::final_path;

/// A file that exists, or the place where writing would create one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FileId(Id);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Id {
    #[cfg(unix)]
    Inode(u64, u64),
    Place(PathBuf),
}

impl FileId {
    /// What `path` leads to, through links, `..` and names such as `/dev/stdin`. Devices and pipes
    /// keep no data and have no id; nor has a path in a folder that is missing.
    pub fn of(path: &Path) -> Option<Self> {
        let place = || Some(Id::Place(final_path(path).ok()??));
        match fs::metadata(path) {
            Ok(metadata) if !metadata.is_file() => None,
            Ok(metadata) => inode(&metadata).or_else(place).map(Self),
            Err(_) => place().map(Self),
        }
    }
}

#[cfg(unix)]
fn inode(metadata: &Metadata) -> Option<Id> {
    use std::os::unix::fs::MetadataExt;
    Some(Id::Inode(metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn inode(_: &Metadata) -> Option<Id> {
    None
}
