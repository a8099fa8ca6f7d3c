//! Tells formats apart by their first bytes, whatever the file is called.

use std::fs::File;
use std::io::{self, Chain, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use crate::archive::Archive;
use crate::contents::Reader;
use crate::guard::guarded;
use crate::storage::Storage;
use crate::text::TextFile;
use crate::{Problem, ReadOptions, Result, hdf5, json, limits, lvm, mat5, numpy, parquet, tdms, text, uff, wav, xlsx};

/// A file up to this size is read at once, which takes fewer calls to the system than reading its parts.
const SMALL_BYTES: u64 = 128 << 10;

/// Reads a small text file, such as a recipe: UTF-8, or UTF-16 with a byte-order mark.
pub fn read_text(path: impl AsRef<Path>) -> Result<String> {
    let whole = || {
        let mut text = String::new();
        text::decoded(File::open(&path)?, None)?.take(limits::TABLE_BYTES as u64 + 1).read_to_string(&mut text)?;
        limits::check_table(text.len()).map(|()| text)
    };
    whole().map_err(|problem| problem.at(path.as_ref()))
}

/// Formats that are not read, by their first bytes.
const REFUSED: [(&[u8], &str); 12] = [
    (b"TDSh", "the index of a TDMS file; give the .tdms file beside it"),
    (b"\xd0\xcf\x11\xe0", "an old (.xls) or encrypted workbook; save it as .xlsx"),
    (b"\x1f\x8b", "a gzip file; unpack it first"),
    (b"MDF     ", "ASAM MDF; export it as CSV or MAT"),
    (b"|CF,", "the FAMOS format of imc; export it as CSV or MAT"),
    (b"fLaC", "FLAC; convert it to WAV"),
    (b"OggS", "Ogg; convert it to WAV"),
    (b"ID3\x03", "MP3; convert it to WAV"),
    (b"ID3\x04", "MP3; convert it to WAV"),
    (b"ARROW1", "Arrow or Feather; save it as Parquet"),
    (b"%PDF-", "a PDF document"),
    (b"\x89PNG", "a picture"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Text,
    Json,
    Lvm,
    Uff,
    Mat5,
    Hdf5,
    Tdms,
    Wav,
    Npy,
    Zip,
    Parquet,
}

impl Format {
    fn of(head: &[u8]) -> Result<Self, Problem> {
        if let Some((_, what)) = REFUSED.iter().find(|(magic, _)| head.starts_with(magic)) {
            return Err(Problem::Unsupported((*what).to_owned()));
        }
        Ok(match head {
            [] => return Err(Problem::Content("the file is empty".to_owned())),
            [b'R', _, _, _, _, _, _, _, b'W', b'A', b'V', b'E', ..] => Self::Wav,
            [b'P', b'K', 3, 4, ..] => Self::Zip,
            [b'P', b'A', b'R', b'1', ..=0x1f, ..] => Self::Parquet,
            _ if head.starts_with(b"TDSm") => Self::Tdms,
            _ if head.starts_with(numpy::MAGIC) => Self::Npy,
            _ if hdf5::start(head).is_some() => Self::Hdf5,
            _ if mat5::byte_order(head).is_some() => Self::Mat5,
            _ if head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head).starts_with(lvm::MAGIC) => Self::Lvm,
            _ if uff::recognises(head) => Self::Uff,
            _ if json::recognises(head) => Self::Json,
            _ => Self::Text,
        })
    }
}

/// An open file of known format. It need not be seekable.
pub(crate) struct Source {
    path: PathBuf,
    format: Format,
    stream: Chain<Cursor<Vec<u8>>, File>,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, Problem> {
        if path.is_dir() {
            return Err(Problem::Content("expected a file, but this is a folder".to_owned()));
        }
        let (file, mut head) = (File::open(path)?, Vec::new());
        (&file).take(4096).read_to_end(&mut head)?;
        Ok(Self { path: path.to_owned(), format: Format::of(&head)?, stream: Cursor::new(head).chain(file) })
    }

    /// A table, as UTF-8 text.
    pub fn text(self, options: &ReadOptions) -> Result<Box<dyn Read + Send>, Problem> {
        match self.format {
            Format::Text => Ok(Box::new(text::decoded(self.stream, options.encoding.as_deref())?)),
            Format::Zip => Ok(Box::new(Cursor::new(guarded(|| xlsx::sheet(&self.storage()?, options, true))?.text))),
            _ => Err(Problem::Content("expected a table, as delimited text or a workbook".to_owned())),
        }
    }

    fn storage(mut self) -> Result<Storage, Problem> {
        let file = self.stream.get_ref().1.metadata()?;
        if file.is_file() && file.len() > SMALL_BYTES {
            return Ok(Storage::File(self.stream.into_inner().1.into(), file.len()));
        }
        let mut bytes = Vec::with_capacity(file.len().min(SMALL_BYTES) as usize);
        self.stream.read_to_end(&mut bytes)?;
        Ok(bytes.into())
    }

    /// All of a text, as UTF-8.
    fn whole_text(self, encoding: Option<&str>) -> Result<Vec<u8>, Problem> {
        let mut text = Vec::new();
        text::decoded(self.stream, encoding)?.read_to_end(&mut text)?;
        Ok(text)
    }

    pub fn reader(self, options: &ReadOptions) -> Result<Box<dyn Reader>, Problem> {
        let encoding = options.encoding.as_deref();
        Ok(match self.format {
            Format::Text => {
                let (path, encoding) = (self.path.clone(), options.encoding.clone());
                let file = TextFile::open(self.text(options)?, options)?;
                Box::new(file.reopened_by(move |start| text_from(&path, encoding.as_deref(), start)))
            }
            Format::Json => Box::new(json::read(&self.whole_text(encoding)?, options)?),
            Format::Lvm => {
                let text = self.whole_text(encoding.or(Some(lvm::ENCODING)))?;
                Box::new(lvm::read(&String::from_utf8_lossy(&text), options)?)
            }
            Format::Uff => Box::new(uff::read(&self.storage()?.all()?)?),
            Format::Mat5 => mat5::open(&self.storage()?, options)?,
            Format::Tdms => tdms::open(&self.storage()?, options)?,
            Format::Wav => wav::open(&self.storage()?, options)?,
            Format::Npy => numpy::open_npy(&self.storage()?, options)?,
            Format::Zip => zipped(&self.storage()?, options)?,
            Format::Hdf5 => guarded(|| hdf5::open(&self.storage()?, options))?,
            Format::Parquet => Box::new(guarded(|| parquet::read(&self.storage()?, options))?),
        })
    }
}

/// A text from some byte of its UTF-8 on. In another encoding, the only way there is through all that comes before.
fn text_from(path: &Path, encoding: Option<&str>, start: u64) -> Result<Box<dyn Read + Send>, Problem> {
    let (mut file, mut head) = (File::open(path)?, [0; 3]);
    file.read_exact(&mut head)?;
    let skipped = match Encoding::for_bom(&head) {
        Some((own, mark)) => (own == encoding_rs::UTF_8).then_some(mark as u64),
        None => encoding.is_none().then_some(0),
    };
    file.seek(SeekFrom::Start(skipped.map_or(0, |mark| mark + start)))?;
    if skipped.is_some() {
        return Ok(Box::new(file));
    }
    let mut text = text::decoded(file, encoding)?;
    io::copy(&mut (&mut text).take(start), &mut io::sink())?;
    Ok(Box::new(text))
}

fn zipped(storage: &Storage, options: &ReadOptions) -> Result<Box<dyn Reader>, Problem> {
    let archive = Archive::open(storage)?;
    let names = archive.names();
    if names.iter().any(|name| name == "xl/workbook.xml") {
        let sheet = guarded(|| xlsx::sheet(storage, options, false))?;
        let options = ReadOptions { decimal: sheet.decimal, ..options.clone() };
        Ok(Box::new(TextFile::open(Box::new(Cursor::new(sheet.text)), &options)?.of_sheet(sheet.notice)))
    } else if names.iter().any(|name| name.ends_with(".npy")) {
        numpy::open_npz(storage, archive, options)
    } else {
        Err(Problem::Unsupported(
            "a zip archive that is neither npz nor xlsx; unpack it, or save it as xlsx".to_owned(),
        ))
    }
}
