//! Readers for the files that test rigs and spreadsheets write.
