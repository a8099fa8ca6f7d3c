//! Parquet tables with flat columns, uncompressed or under Snappy, gzip, LZ4 or Zstandard.

mod arrow;
mod plain;

use std::io::BufReader;
use std::ops::Range;

use ::parquet::basic::{Compression, ConvertedType, LogicalType, TimeUnit, Type};
use ::parquet::column::reader::get_typed_column_reader;
use ::parquet::data_type::{BoolType, ByteArrayType, DataType, DoubleType, FloatType, Int32Type, Int64Type, Int96Type};
use ::parquet::errors::ParquetError;
use ::parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};
use ::parquet::schema::types::ColumnDescriptor;
use rayon::prelude::*;

use crate::binary::Scalar;
use crate::contents::{Column, Contents, Heading};
use crate::guard::guarded;
use crate::limits::{self, Budget};
use crate::moment::{DAY, Midnights, Origin, TimeKind};
use crate::storage::{Cursor, Storage};
use crate::{Channel, Labels, Problem, ReadOptions, Result, Role, long_form, names, pages, stored};

/// So many rows stay in the cache between being decoded and being converted.
const BATCH_ROWS: usize = 1 << 12;

struct Table {
    reader: SerializedFileReader<Storage>,
    budget: Budget,
}

impl Length for Storage {
    fn len(&self) -> u64 {
        self.size()
    }
}

impl ChunkReader for Storage {
    type T = BufReader<Cursor>;

    /// Only the headers of pages are read in this way.
    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::with_capacity(256, self.cursor(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<bytes::Bytes, ParquetError> {
        let bytes = self.bytes(start, length as u64).map_err(|problem| ParquetError::EOF(problem.to_string()))?;
        Ok(bytes.into_owned().into())
    }
}

/// Some rows of a column. Only those at the level `present` have a value, or all if there are no levels.
struct Batch<'a, T> {
    rows: usize,
    levels: &'a [i16],
    present: i16,
    values: &'a [T],
}

impl<T> Batch<'_, T> {
    fn by_row(&self) -> impl Iterator<Item = Option<&T>> {
        let (mut values, is_present) =
            (self.values.iter(), |row| self.levels.get(row).is_none_or(|&level: &i16| level == self.present));
        (0..self.rows).map(move |row| is_present(row).then(|| values.next()).flatten())
    }
}

pub(crate) fn read(storage: &Storage, options: &ReadOptions) -> Result<Contents, Problem> {
    let reader = SerializedFileReader::new(storage.clone()).map_err(Problem::damaged)?;
    let metadata = reader.metadata().clone();
    let mut table = Table { reader, budget: Budget::for_file_of(storage.size()) };
    let rows = metadata.row_groups().iter().map(|group| group.num_rows() as u64).fold(0, u64::saturating_add);
    let (schema, pairs) = (metadata.file_metadata().schema_descr(), metadata.file_metadata().key_value_metadata());
    limits::check_channels(schema.num_columns())?;
    let arrow = pairs.into_iter().flatten().find(|pair| pair.key == "ARROW:schema");
    let durations = arrow.and_then(|pair| arrow::durations(pair.value.as_ref()?)).unwrap_or_default();
    let names: Vec<_> = schema.columns().iter().map(|column| column.path().string()).collect();
    let may_be_long = long_form::is_suggested_by(&names);

    let (mut contents, mut needed) = (Contents::new("Parquet"), Vec::new());
    for (index, (stored, name)) in schema.columns().iter().zip(names).enumerate() {
        let ticks = durations.get(&name).map(|&seconds| (seconds, TimeKind::Elapsed)).or(ticks(stored));
        let heading = ticks.map_or(Heading::Named, |_| Heading::Clock(Origin::default()));
        let unit = names::split_unit(&name).1.map(str::to_owned);
        let column = Column::new(heading, Channel { unit, ..Channel::new(&name, Vec::new()) });
        let is_read = |group: usize| {
            !matches!(metadata.row_group(group).column(index).compression(), Compression::BROTLI(_) | Compression::LZO)
        };
        match stored.physical_type() {
            _ if stored.max_rep_level() > 0 => contents.pass_over(name, "a list in each row"),
            _ if !(0..metadata.num_row_groups()).all(is_read) => {
                contents.pass_over(name, "values under Brotli or LZO; save them with Snappy or Zstandard")
            }
            Type::BYTE_ARRAY if stored.converted_type() != ConvertedType::DECIMAL => {
                if options.keep_labels || may_be_long || crate::axis::may_give_time(&column, &[], options) {
                    table.budget.spend_on_samples(rows)?;
                    contents.add_texts(table.labels(index, name)?, rows as usize, options);
                } else {
                    contents.file.set_aside(name, Role::Label);
                }
            }
            Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY => {
                contents.pass_over(name, "decimals or half floats; save them as doubles")
            }
            _ if may_be_long || stored::is_needed(&column, options) => {
                table.budget.spend_on_samples(rows)?;
                needed.push((index, ticks, column));
            }
            _ => stored::pass_over(column, &mut contents, options),
        }
    }
    needed.par_iter_mut().try_for_each(|(index, ticks, column)| {
        column.channel.samples = pages::zeros(rows as usize)?;
        match ticks {
            Some((seconds, kind)) => table.times(*index, *seconds, *kind, column),
            None => table.numbers(*index, &mut column.channel.samples),
        }
    })?;
    contents.columns.extend(needed.into_iter().map(|(.., column)| column));
    Ok(contents)
}

/// The seconds that one step stands for, and what they count from, in a column of dates or times.
fn ticks(column: &ColumnDescriptor) -> Option<(f64, TimeKind)> {
    let seconds = |unit| match unit {
        TimeUnit::MILLIS => 1e-3,
        TimeUnit::MICROS => 1e-6,
        TimeUnit::NANOS => 1e-9,
    };
    Some(match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Timestamp(time)), _) => (seconds(time.unit), TimeKind::Date),
        (Some(LogicalType::Time(time)), _) => (seconds(time.unit), TimeKind::TimeOfDay),
        (_, ConvertedType::TIMESTAMP_MICROS) => (1e-6, TimeKind::Date),
        (_, ConvertedType::TIMESTAMP_MILLIS) => (1e-3, TimeKind::Date),
        (_, ConvertedType::TIME_MICROS) => (1e-6, TimeKind::TimeOfDay),
        (_, ConvertedType::TIME_MILLIS) => (1e-3, TimeKind::TimeOfDay),
        (_, ConvertedType::DATE) => (DAY, TimeKind::Date),
        _ => return (column.physical_type() == Type::INT96).then_some((1e-9, TimeKind::Date)),
    })
}

impl Table {
    fn column(&self, index: usize) -> &ColumnDescriptor {
        &self.reader.metadata().file_metadata().schema_descr().columns()[index]
    }

    fn all_groups(&self) -> Range<usize> {
        0..self.reader.num_row_groups()
    }

    /// Reads the groups of rows in parallel.
    fn numbers(&self, index: usize, mut samples: &mut [f64]) -> Result<(), Problem> {
        let column = self.column(index);
        let unsigned = matches!(column.converted_type(), ConvertedType::UINT_32 | ConvertedType::UINT_64);
        let is_decimal = column.converted_type() == ConvertedType::DECIMAL;
        let divisor = if is_decimal { 10_f64.powi(column.type_scale()) } else { 1.0 };
        let groups = self.reader.metadata().row_groups().iter();
        let parts: Vec<_> = groups.filter_map(|group| samples.split_off_mut(..group.num_rows() as usize)).collect();
        parts.into_par_iter().enumerate().try_for_each(|(group, part)| {
            if divisor == 1.0 && guarded(|| Ok(self.fill_plainly(index, group, unsigned, part)))?.is_some() {
                return Ok(());
            }
            let groups = group..group + 1;
            match column.physical_type() {
                Type::BOOLEAN => self.fill::<BoolType>(index, groups, part, |&x| f64::from(x)),
                Type::FLOAT => self.fill::<FloatType>(index, groups, part, |&x| f64::from(x)),
                Type::DOUBLE => self.fill::<DoubleType>(index, groups, part, |&x| x),
                Type::INT32 if unsigned => self.fill::<Int32Type>(index, groups, part, |&x| f64::from(x as u32)),
                Type::INT64 if unsigned => self.fill::<Int64Type>(index, groups, part, |&x| x as u64 as f64),
                Type::INT32 => self.fill::<Int32Type>(index, groups, part, |&x| f64::from(x) / divisor),
                _ => self.fill::<Int64Type>(index, groups, part, |&x| x as f64 / divisor),
            }
        })
    }

    fn fill_plainly(&self, index: usize, group: usize, unsigned: bool, samples: &mut [f64]) -> Option<()> {
        let scalar = match self.column(index).physical_type() {
            Type::FLOAT => Scalar::F32,
            Type::DOUBLE => Scalar::F64,
            Type::INT32 if !unsigned => Scalar::I32,
            Type::INT64 if !unsigned => Scalar::I64,
            _ => return None,
        };
        let group = self.reader.get_row_group(group).ok()?;
        self.budget.check(group.metadata().column(index).uncompressed_size() as u64).ok()?;
        let levels = Some(self.column(index).max_def_level()).filter(|&levels| levels <= 1)?;
        plain::fill(&mut *group.get_column_page_reader(index).ok()?, scalar, levels == 1, samples)
    }

    /// Dates count from the midnight before the first, since an `f64` cannot hold nanoseconds since 1970.
    fn times(&self, index: usize, tick: f64, kind: TimeKind, column: &mut Column) -> Result<(), Problem> {
        let (ticks_a_day, mut zero) = ((DAY / tick).round() as i64, (kind != TimeKind::Date).then_some(0));
        let mut seconds =
            |ticks: i64| ticks.wrapping_sub(*zero.get_or_insert(ticks / ticks_a_day * ticks_a_day)) as f64 * tick;
        let (groups, samples) = (self.all_groups(), &mut column.channel.samples);
        match self.column(index).physical_type() {
            Type::INT32 => self.fill::<Int32Type>(index, groups, samples, |&x| seconds(x.into())),
            Type::INT64 => self.fill::<Int64Type>(index, groups, samples, |&x| seconds(x)),
            _ => self.fill::<Int96Type>(index, groups, samples, |x| seconds(x.to_nanos())),
        }?;
        if kind == TimeKind::TimeOfDay {
            Midnights::default().count_on(samples);
        }
        column.heading = Heading::Clock(Origin { kind, offset: (zero.unwrap_or(0) / ticks_a_day) as f64 * DAY });
        Ok(())
    }

    /// A null is NaN.
    fn fill<T: DataType>(
        &self,
        index: usize,
        groups: Range<usize>,
        mut samples: &mut [f64],
        mut number: impl FnMut(&T::T) -> f64,
    ) -> Result<(), Problem> {
        guarded(|| {
            self.each::<T>(index, groups, |batch| {
                let room = samples.split_off_mut(..batch.rows).unwrap_or_default().iter_mut();
                match batch.values.len() == batch.rows {
                    true => room.zip(batch.values).for_each(|(sample, value)| *sample = number(value)),
                    false => room
                        .zip(batch.by_row())
                        .for_each(|(sample, value)| *sample = value.map_or(f64::NAN, &mut number)),
                }
            })
        })
    }

    fn labels(&self, index: usize, name: String) -> Result<Labels, Problem> {
        let (mut labels, mut row) = (Labels { name, runs: Vec::new() }, 0);
        self.each::<ByteArrayType>(index, self.all_groups(), |batch| {
            for text in batch.by_row() {
                // One long text can stand in every row at almost no cost to the file.
                let text = text.map_or(&[][..], |text| &text.data()[..text.len().min(256)]);
                labels.push(row, String::from_utf8_lossy(text).trim());
                row += 1;
            }
        })?;
        Ok(labels)
    }

    /// Visits the rows of a column, a batch at a time.
    fn each<T: DataType>(
        &self,
        index: usize,
        groups: Range<usize>,
        mut visit: impl FnMut(Batch<T::T>),
    ) -> Result<(), Problem> {
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        for group in groups {
            let group = self.reader.get_row_group(group).map_err(Problem::damaged)?;
            let chunk = group.metadata().column(index);
            let (present, mut due) = (chunk.column_descr().max_def_level(), group.metadata().num_rows() as usize);
            self.budget.check(chunk.uncompressed_size() as u64)?;
            let unreadable = |error| Problem::Unsupported(format!("the column {}: {error}", chunk.column_path()));
            let mut column = get_typed_column_reader::<T>(group.get_column_reader(index).map_err(unreadable)?);
            while due > 0 {
                levels.clear();
                values.clear();
                let (rows, ..) = column
                    .read_records(due.min(BATCH_ROWS), Some(&mut levels), None, &mut values)
                    .map_err(unreadable)?;
                if rows == 0 {
                    return Err(Problem::Damaged(format!("the column {} lacks {due} rows", chunk.column_path())));
                }
                visit(Batch { rows, levels: &levels, present, values: &values });
                due = due.saturating_sub(rows);
            }
        }
        Ok(())
    }
}
