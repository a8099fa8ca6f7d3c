use std::{fs, io};

use loadsift_formats::{Cell, CsvWriter, write_atomically, write_npy};

use crate::*;

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    write_atomically(&path, |out| out.write_all(b"old")).unwrap();
    let failed = write_atomically(&path, |out| out.write_all(&[0; 100_000]).and(Err(io::Error::other("disk full"))));
    assert_says(failed.unwrap_err(), &["model", "disk full"]);
    assert_eq!((fs::read(&path).unwrap(), folder.path().read_dir().unwrap().count()), (b"old".to_vec(), 1));
    assert_says(write_atomically(folder.path().join("no/model"), |_| Ok(())).unwrap_err(), &["folder does not exist"]);
}

#[cfg(unix)]
#[test]
fn permissions_links_and_devices_are_respected() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [plain, atomic, link] = ["plain", "atomic", "link"].map(|name| folder.path().join(name));
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    fs::write(&plain, "").unwrap();
    write_atomically(&atomic, |_| Ok(())).unwrap();
    assert_eq!(mode(&atomic), mode(&plain));

    fs::set_permissions(&plain, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&plain, &link).unwrap();
    write_atomically(&link, |out| out.write_all(b"new")).unwrap();
    assert_eq!((link.is_symlink(), mode(&plain), fs::read(&plain).unwrap()), (true, 0o640, b"new".to_vec()));
    write_atomically("/dev/null", |out| out.write_all(b"gone")).unwrap();
}

#[test]
fn text_stays_text_in_a_spreadsheet() {
    let mut text = Vec::new();
    let mut csv = CsvWriter::new(&mut text);
    csv.row(["=1+1", "@x", "-5", "-x", "a,\"b\""]).unwrap();
    csv.row([Cell::Number(-1e-300), 3_usize.into(), 0.1.into()]).unwrap();
    assert_eq!(String::from_utf8(text).unwrap(), "'=1+1,'@x,-5,'-x,\"a,\"\"b\"\"\"\n-1e-300,3,0.1\n");
}

#[test]
fn npy_is_written_as_numpy_writes_it() {
    let ([a, b], mut bytes) = (signals(), Vec::new());
    write_npy(&mut bytes, &[64, 3], (0..64).flat_map(|i| [i as f64 / RATE, a[i], b[i]])).unwrap();
    assert_eq!(bytes, fs::read(fixture("columns.npy")).unwrap());
    assert!(write_npy(&mut bytes, &[3], [1.0]).is_err());
}
