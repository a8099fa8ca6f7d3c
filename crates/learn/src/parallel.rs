//! The crate's two parallel loops, on the ambient rayon pool.
//!
//! The split into tasks is the caller's and results come in order, so the bits never depend on the threads. Tasks cross
//! into rayon as `dyn`, which keeps its generic code from being compiled for every loop.

use std::sync::Mutex;

use rayon::prelude::*;

/// The results of `count` tasks.
pub(crate) fn map<T: Send>(count: usize, task: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let slots: Vec<Mutex<Option<T>>> = (0..count).map(|_| Mutex::new(None)).collect();
    run(count, &|index| {
        let result = task(index);
        *slots[index].lock().expect("a slot has one user") = Some(result);
    });
    slots.into_iter().map(|slot| slot.into_inner().ok().flatten().expect("every task has run")).collect()
}

/// The results of one task for each `length` values of `values`, which gets their index among the chunks.
pub(crate) fn map_chunks<V: Send, T: Send>(
    values: &mut [V],
    length: usize,
    task: impl Fn(usize, &mut [V]) -> T + Sync,
) -> Vec<T> {
    let chunks: Vec<_> = values.chunks_mut(length).map(Mutex::new).collect();
    map(chunks.len(), |index| task(index, &mut chunks[index].lock().expect("a chunk has one user")))
}

fn run(count: usize, task: &(dyn Fn(usize) + Sync)) {
    match count {
        0 => {}
        1 => task(0),
        // Tasks differ widely in length, so each may be stolen by itself.
        _ => (0..count).into_par_iter().with_max_len(1 + count / 256).for_each(task),
    }
}
