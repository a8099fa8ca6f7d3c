//! Tells formats apart by their first bytes, whatever the file is called.

use std::fs::File;
use std::io::{Chain, Cursor, Read};
use std::path::Path;

use crate::archive::Archive;
use crate::guard::guarded;
use crate::{
    Problem, ReadOptions, Result, SignalFile, hdf5, limits, lvm, mat5, numpy, pages, parquet, tdms, text, uff, wav,
    xlsx,
};

/// Reads the signals of a file in any known format.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<SignalFile> {
    let path = path.as_ref();
    Source::open(path).and_then(|source| source.signals(options)?.finish(options)).map_err(|problem| problem.at(path))
}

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
const REFUSED: [(&[u8], &str); 11] = [
    (b"TDSh", "the index of a TDMS file; give the .tdms file beside it"),
    (b"\xd0\xcf\x11\xe0", "an old (.xls) or encrypted workbook; save it as .xlsx"),
    (b"\x1f\x8b", "a gzip file; unpack it first"),
    (b"MDF     ", "ASAM MDF; export it as CSV or MAT"),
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
            _ if hdf5::recognises(head) => Self::Hdf5,
            _ if mat5::byte_order(head).is_some() => Self::Mat5,
            _ if head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head).starts_with(lvm::MAGIC) => Self::Lvm,
            _ if uff::recognises(head) => Self::Uff,
            _ => Self::Text,
        })
    }
}

/// An open file of known format. It need not be seekable.
pub(crate) struct Source {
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
        Ok(Self { format: Format::of(&head)?, stream: Cursor::new(head).chain(file) })
    }

    /// A table, as UTF-8 text.
    pub fn text(self, options: &ReadOptions) -> Result<Box<dyn Read>, Problem> {
        match self.format {
            Format::Text => Ok(Box::new(text::decoded(self.stream, options.encoding.as_deref())?)),
            Format::Zip => Ok(Box::new(Cursor::new(guarded(|| xlsx::sheet(&self.bytes()?, options, true))?.text))),
            _ => Err(Problem::Content("expected a table, as delimited text or a workbook".to_owned())),
        }
    }

    fn bytes(mut self) -> Result<Vec<u8>, Problem> {
        // A file too large for memory is left to the read, which fails without aborting.
        let (mut bytes, size) = (Vec::new(), self.stream.get_ref().1.metadata()?.len());
        pages::reserve(&mut bytes, size.min(1 << 30) as usize);
        self.stream.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn signals(self, options: &ReadOptions) -> Result<SignalFile, Problem> {
        let encoding = options.encoding.as_deref();
        match self.format {
            Format::Text => text::read("delimited text", self.text(options)?, options),
            Format::Lvm => {
                let mut text = Vec::new();
                text::decoded(self.stream, encoding.or(Some(lvm::ENCODING)))?.read_to_end(&mut text)?;
                lvm::read(&text, options)
            }
            Format::Uff => uff::read(&self.bytes()?, options),
            Format::Mat5 => mat5::read(&self.bytes()?, options),
            Format::Tdms => tdms::read(&self.bytes()?, options),
            Format::Wav => wav::read(&self.bytes()?, options),
            Format::Npy => numpy::read_npy(&self.bytes()?, options),
            Format::Zip => zipped(&self.bytes()?, options),
            Format::Hdf5 => guarded(|| hdf5::read(self.bytes()?, options)),
            Format::Parquet => guarded(|| parquet::read(self.bytes()?, options)),
        }
    }
}

fn zipped(bytes: &[u8], options: &ReadOptions) -> Result<SignalFile, Problem> {
    let names = Archive::open(bytes)?.names();
    if names.iter().any(|name| name == "xl/workbook.xml") {
        let sheet = guarded(|| xlsx::sheet(bytes, options, false))?;
        let mut file = text::read("xlsx", &sheet.text[..], options)?;
        file.notices.extend(sheet.notice);
        Ok(file)
    } else if names.iter().any(|name| name.ends_with(".npy")) {
        numpy::read_npz(bytes, options)
    } else {
        Err(Problem::Unsupported(
            "a zip archive that is neither npz nor xlsx; unpack it, or save it as xlsx".to_owned(),
        ))
    }
}
