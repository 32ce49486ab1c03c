//! The repository's objects, through `git cat-file --batch` processes that stay open.

use std::io;
use std::process::Stdio;
use std::sync::{Mutex, PoisonError};

use async_trait::async_trait;
use quorum::diff::SNIFFED_BYTES;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout};

use super::process::Git;
use crate::RunError;
use crate::forge::objects::{BlobStore, Download, Preview, TreeEntry};

const MAX_PREVIEW_BYTES: usize = 16 << 20;
/// Few enough ids to fit in any pipe, since nothing is read while they are written.
const IDS_AT_ONCE: usize = 60;
/// Past this, starting git again is quicker than reading a blob only to drop it.
const MAX_SKIPPED_BYTES: usize = 1 << 20;

pub(super) struct ObjectStore {
    git: Git,
    /// Taken out while in use, so one that is left in the middle of an answer is never reused.
    /// A reader starts another rather than wait, since a stream may not be polling the one in use.
    idle: Mutex<Vec<CatFile>>,
}

struct CatFile {
    _process: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

struct ObjectHeader {
    id: String,
    size: usize,
}

impl ObjectStore {
    pub fn new(git: Git) -> Self {
        Self { git, idle: Mutex::default() }
    }

    /// The commit that a revision names. It is sent as data, so it cannot be taken for an option.
    pub async fn commit(&self, revision: &str) -> Result<Option<String>, RunError> {
        let mut session = self.session()?;
        let found = async {
            session.request([format!("{revision}^{{commit}}").as_str()]).await?;
            let Some(header) = session.header().await? else { return Ok(None) };
            session.body(header.size).await?;
            io::Result::Ok(Some(header.id))
        };
        if let Ok(id) = found.await {
            self.keep(session);
            return Ok(id);
        }
        // Git gave up, as it does outside a repository. Have it say why.
        let complaint =
            self.git.ask(&["rev-parse", "--verify", "--end-of-options", revision]).await;
        let message = complaint.err().map(|error| error.message);
        Err(RunError::refused(message.unwrap_or_else(|| "git cat-file stopped early".into())))
    }

    /// The bytes of each blob: `None` for one that git lacks, or that is over `max_bytes`.
    pub async fn blobs(
        &self,
        ids: &[&str],
        max_bytes: usize,
    ) -> Result<Vec<Option<Vec<u8>>>, RunError> {
        let mut blobs = Vec::with_capacity(ids.len());
        while blobs.len() < ids.len() {
            let mut session = self.session()?;
            let ids = &ids[blobs.len()..ids.len().min(blobs.len() + IDS_AT_ONCE)];
            let read = session.blobs(ids, max_bytes, &mut blobs).await;
            if read.map_err(|error| RunError::failed(format!("git cannot read a blob: {error}")))? {
                self.keep(session);
            }
        }
        Ok(blobs)
    }

    fn keep(&self, session: CatFile) {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(session);
    }

    fn session(&self) -> Result<CatFile, RunError> {
        if let Some(session) = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop() {
            return Ok(session);
        }
        let mut process =
            self.git.start(&["cat-file", "--batch"], Stdio::piped(), Stdio::null())?;
        let pipes = process.stdin.take().zip(process.stdout.take());
        let (requests, answers) = pipes.ok_or_else(|| RunError::failed("git has no pipes"))?;
        let answers = BufReader::with_capacity(1 << 16, answers);
        Ok(CatFile { _process: process, requests, answers })
    }
}

impl CatFile {
    async fn request(&mut self, names: impl IntoIterator<Item = &str>) -> io::Result<()> {
        let lines: String = names.into_iter().flat_map(|name| [name, "\n"]).collect();
        self.requests.write_all(lines.as_bytes()).await
    }

    /// `None` if git has no such object.
    async fn header(&mut self) -> io::Result<Option<ObjectHeader>> {
        let mut line = String::new();
        if self.answers.read_line(&mut line).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let size = line.split_ascii_whitespace().next_back().and_then(|size| size.parse().ok());
        Ok(line
            .split_once(' ')
            .zip(size)
            .map(|((id, _), size)| ObjectHeader { id: id.into(), size }))
    }

    async fn body(&mut self, size: usize) -> io::Result<Vec<u8>> {
        let bytes = self.bytes(size).await?;
        self.answers.read_u8().await?;
        Ok(bytes)
    }

    async fn bytes(&mut self, count: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; count];
        self.answers.read_exact(&mut bytes).await?;
        Ok(bytes)
    }

    /// Stops at a blob that is too large to keep, and then returns false.
    async fn previews(
        &mut self,
        entries: &[TreeEntry],
        out: &mut Vec<Preview>,
    ) -> io::Result<bool> {
        let mut room = MAX_PREVIEW_BYTES;
        for entries in entries.chunks(IDS_AT_ONCE) {
            self.request(entries.iter().map(|entry| entry.id.as_str()).collect::<Vec<_>>()).await?;
            for _ in entries {
                let size = self.header().await?.map(|header| header.size);
                let mut preview = Preview { size: size.map(|n| n as u64), ..Preview::default() };
                match size {
                    Some(size) if size > room => {
                        out.push(preview);
                        return Ok(false);
                    }
                    Some(size) => {
                        room -= size;
                        preview.bytes = Some(self.body(size).await?);
                    }
                    None => {}
                }
                out.push(preview);
            }
        }
        Ok(true)
    }

    /// Stops at a blob that is too large to skip, and then returns false.
    async fn blobs(
        &mut self,
        ids: &[&str],
        max_bytes: usize,
        out: &mut Vec<Option<Vec<u8>>>,
    ) -> io::Result<bool> {
        self.request(ids.to_vec()).await?;
        for _ in ids {
            match self.header().await?.map(|header| header.size) {
                Some(size) if size > max_bytes.max(MAX_SKIPPED_BYTES) => {
                    out.push(None);
                    return Ok(false);
                }
                Some(size) => out.push(Some(self.body(size).await?).filter(|_| size <= max_bytes)),
                None => out.push(None),
            }
        }
        Ok(true)
    }

    async fn download(&mut self, id: &str, max_bytes: usize) -> io::Result<Download> {
        self.request([id]).await?;
        Ok(match self.header().await? {
            Some(ObjectHeader { size, .. }) if size <= max_bytes => {
                Download::Whole(self.body(size).await?)
            }
            Some(_) => Download::Start(self.bytes(max_bytes.min(SNIFFED_BYTES)).await?),
            None => unreadable(),
        })
    }
}

fn unreadable() -> Download {
    let why =
        "git cannot read its blob; in a partial clone, run `git diff` on the range to fetch it";
    Download::Unreadable(why.into())
}

#[async_trait]
impl BlobStore for ObjectStore {
    async fn preview(&self, entries: &[TreeEntry]) -> Result<Vec<Preview>, RunError> {
        let mut session = self.session()?;
        let mut previews = Vec::new();
        // Where git stops at a damaged blob, the rest are read one by one, so only that one fails.
        if let Ok(true) = session.previews(entries, &mut previews).await {
            self.keep(session);
        }
        Ok(previews)
    }

    async fn download(&self, entry: &TreeEntry, max_bytes: usize) -> Result<Download, RunError> {
        let mut session = self.session()?;
        let download =
            session.download(&entry.id, max_bytes).await.unwrap_or_else(|_| unreadable());
        if matches!(download, Download::Whole(_)) {
            self.keep(session);
        }
        Ok(download)
    }
}
