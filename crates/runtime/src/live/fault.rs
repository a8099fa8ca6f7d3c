//! What can go wrong in a stream without ending it.

/// Something that cost a stream samples or a window.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant and fields are")]
pub enum Fault {
    #[error("sample {first} is NaN or infinite")]
    MissingSamples { first: u64, count: u64 },
    #[error("a gap before sample {sample}: the time jumps by {} s", *seconds as f32)]
    TimeJump { sample: u64, seconds: f64 },
    #[error("a gap in the sequence: block {number} follows block {last}")]
    SequenceJump { number: u64, last: u64 },
    #[error("a gap: expected sample {expected}, but got {start}")]
    StartJump { start: u64, expected: u64 },
    #[error("a gap before sample {sample}, which came after a silence")]
    Silence { sample: u64 },
    #[error("the block at {number} came twice, and is taken once")]
    Repeat { number: u64 },
    #[error("from sample {start}, the time gives a rate of {rate:.0} Hz, but the model was trained at {wanted} Hz")]
    OtherRate { start: u64, rate: f64, wanted: f64 },
}
