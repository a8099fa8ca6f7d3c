//! Has Linux back large blocks with huge pages, as NumPy does for its arrays.
//!
//! Where huge pages are given only on request, the faults of small ones take most of the time to read a large file.

use std::alloc::{GlobalAlloc, Layout, System};

/// The system's allocator, with that request.
pub struct HugePages;

// SAFETY: each call goes to `System` unchanged, and advice alters neither a block's place nor its contents.
unsafe impl GlobalAlloc for HugePages {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` needs.
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

#[cfg(target_os = "linux")]
#[inline]
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    const LARGE: usize = 4 << 20;
    if size >= LARGE && !block.is_null() {
        // SAFETY: the advice covers only pages that hold part of the block, and a refusal does no harm.
        unsafe {
            // Whole pages, since a mapping that is advised in part is split, and can no longer grow in place.
            let lead = block.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            libc::madvise(block.wrapping_sub(lead).cast(), lead + size, libc::MADV_HUGEPAGE);
        }
    }
    block
}

#[cfg(not(target_os = "linux"))]
fn advised(block: *mut u8, _size: usize) -> *mut u8 {
    block
}
