//! Tests that run the real binary.

mod alarm;
mod bands;
mod compare;
mod decompose;
mod field;
mod inspect;
mod manual;
mod monitor;
mod report;
mod sandbox;
mod timeline;
mod train;
