//! Room for long runs of samples.
//!
//! Where Linux gives huge pages only on request, the faults of small ones take most of the time to read a large file.
//! So large buffers ask for them, as NumPy's arrays do.

use std::io;

use bytemuck::Zeroable;

const LARGE_BYTES: usize = 4 << 20;
/// glibc maps this much afresh. Less may come from its heap, which it would clear on small pages before we could ask.
const FRESH_BYTES: usize = if cfg!(all(target_os = "linux", target_env = "gnu")) { 32 << 20 } else { 0 };

/// A buffer of zeros whose pages are yet to be touched. One too large for memory is an error, not an abort.
pub(crate) fn zeros<T: Zeroable>(length: usize) -> io::Result<Vec<T>> {
    let is_large = length.saturating_mul(size_of::<T>()) >= LARGE_BYTES;
    let asked = if is_large { length.max(FRESH_BYTES / size_of::<T>()) } else { length };
    let mut buffer = bytemuck::allocation::try_zeroed_vec::<T>(asked).map_err(|()| io::ErrorKind::OutOfMemory)?;
    buffer.truncate(length);
    buffer.shrink_to_fit();
    if is_large {
        ask_for_huge_pages(buffer.as_mut_ptr().cast(), size_of_val(&buffer[..]));
    }
    Ok(buffer)
}

/// [`Vec::reserve`], on huge pages if that makes the buffer large.
#[inline]
pub(crate) fn reserve<T>(buffer: &mut Vec<T>, more: usize) {
    if buffer.capacity() - buffer.len() >= more {
        return;
    }
    buffer.reserve(more);
    let bytes = buffer.capacity() * size_of::<T>();
    if bytes >= LARGE_BYTES {
        ask_for_huge_pages(buffer.as_mut_ptr().cast(), bytes);
    }
}

#[cfg(target_os = "linux")]
fn ask_for_huge_pages(start: *mut u8, bytes: usize) {
    // SAFETY: this advice changes the contents of no page, and a refusal does no harm.
    unsafe {
        // Whole pages, since a mapping that is advised in part is split, and can no longer grow in place.
        let lead = start.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
        libc::madvise(start.wrapping_sub(lead).cast(), lead + bytes, libc::MADV_HUGEPAGE);
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages(_start: *mut u8, _bytes: usize) {}
