//! Parquet tables with flat columns, uncompressed or under Snappy, gzip, LZ4 or Zstandard.

use ::parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use ::parquet::column::reader::get_typed_column_reader;
use ::parquet::data_type::{BoolType, ByteArrayType, DataType, DoubleType, FloatType, Int32Type, Int64Type, Int96Type};
use ::parquet::file::reader::{FileReader, SerializedFileReader};
use ::parquet::schema::types::ColumnDescriptor;
use rayon::prelude::*;

use crate::axis::Heading;
use crate::limits::{self, Budget};
use crate::{Channel, Labels, Problem, ReadOptions, Result, Role, SignalFile, names, pages};

const BATCH_ROWS: usize = 1 << 16;

struct Table {
    reader: SerializedFileReader<bytes::Bytes>,
    rows: u64,
    budget: Budget,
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

pub(crate) fn read(bytes: Vec<u8>, options: &ReadOptions) -> Result<SignalFile, Problem> {
    let budget = Budget::for_file_of(bytes.len());
    let reader = SerializedFileReader::new(bytes::Bytes::from(bytes)).map_err(Problem::damaged)?;
    let rows = reader.metadata().row_groups().iter().map(|group| group.num_rows() as u64).fold(0, u64::saturating_add);
    let mut table = Table { reader, rows, budget };
    let schema = table.reader.metadata().file_metadata().schema_descr_ptr();
    limits::check_channels(schema.num_columns())?;
    let (mut file, mut wanted) = (SignalFile::new("Parquet"), Vec::new());
    for (index, column) in schema.columns().iter().enumerate() {
        let name = column.path().string();
        let heading = if tick_seconds(column).is_some() { Heading::Clock } else { Heading::of_variable(&name) };
        let is_label = names::is_label(&name) || options.calls_label(&name);
        let is_decimal = column.converted_type() == ConvertedType::DECIMAL;
        match column.physical_type() {
            _ if column.max_rep_level() > 0 => file.set_aside(name, Role::Unreadable("a list in each row".to_owned())),
            Type::BYTE_ARRAY if !is_decimal => {
                file.set_aside(&name, Role::Label);
                if options.keep_labels {
                    table.budget.spend_on_samples(rows)?;
                    file.labels.push(table.labels(index, name)?);
                }
            }
            Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY => {
                file.set_aside(name, Role::Unreadable("decimals or half floats; save them as doubles".to_owned()));
            }
            _ if !is_label && heading == Heading::Signal && !options.may_want(&name) => {
                file.set_aside(name, Role::Unwanted)
            }
            _ => {
                table.budget.spend_on_samples(rows)?;
                wanted.push((index, name, heading, is_label));
            }
        }
    }
    let decoded: Vec<_> = wanted.par_iter().map(|&(index, ..)| table.numbers(index, &schema.column(index))).collect();
    let mut columns = Vec::new();
    for ((_, name, heading, is_label), samples) in wanted.into_iter().zip(decoded) {
        let channel = Channel { unit: names::split_unit(&name).1.map(str::to_owned), ..Channel::new(name, samples?) };
        if is_label { file.add_numbered_labels(channel, options) } else { columns.push((heading, channel)) }
    }
    file.add_columns(columns, options);
    Ok(file)
}

/// The seconds that one step stands for, in a column of dates or times.
fn tick_seconds(column: &ColumnDescriptor) -> Option<f64> {
    match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Timestamp(time) | LogicalType::Time(time)), _) if time.unit == TimeUnit::NANOS => Some(1e-9),
        (Some(LogicalType::Timestamp(time) | LogicalType::Time(time)), _) if time.unit == TimeUnit::MICROS => {
            Some(1e-6)
        }
        (Some(LogicalType::Timestamp(_) | LogicalType::Time(_)), _) => Some(1e-3),
        (_, ConvertedType::TIMESTAMP_MICROS | ConvertedType::TIME_MICROS) => Some(1e-6),
        (_, ConvertedType::TIMESTAMP_MILLIS | ConvertedType::TIME_MILLIS) => Some(1e-3),
        (_, ConvertedType::DATE) => Some(86_400.0),
        _ => (column.physical_type() == Type::INT96).then_some(1e-9),
    }
}

impl Table {
    fn numbers(&self, index: usize, column: &ColumnDescriptor) -> Result<Vec<f64>, Problem> {
        let seconds = tick_seconds(column);
        let unsigned = matches!(column.converted_type(), ConvertedType::UINT_32 | ConvertedType::UINT_64);
        let divisor =
            if column.converted_type() == ConvertedType::DECIMAL { 10_f64.powi(column.type_scale()) } else { 1.0 };
        let mut start = None;
        // Times are counted from the first, since an `f64` cannot hold nanoseconds since 1970.
        let mut whole = |value: i128| match seconds {
            Some(seconds) => (value - *start.get_or_insert(value)) as f64 * seconds,
            None => value as f64 / divisor,
        };
        match column.physical_type() {
            Type::BOOLEAN => self.converted::<BoolType>(index, |&x| f64::from(x)),
            Type::FLOAT => self.converted::<FloatType>(index, |&x| f64::from(x)),
            Type::DOUBLE => self.converted::<DoubleType>(index, |&x| x),
            Type::INT32 if unsigned => self.converted::<Int32Type>(index, |&x| f64::from(x as u32)),
            Type::INT64 if unsigned => self.converted::<Int64Type>(index, |&x| x as u64 as f64),
            Type::INT32 => self.converted::<Int32Type>(index, |&x| whole(x.into())),
            Type::INT64 => self.converted::<Int64Type>(index, |&x| whole(x.into())),
            _ => self.converted::<Int96Type>(index, |x| whole(x.to_nanos().into())),
        }
    }

    /// A null is NaN.
    fn converted<T: DataType>(&self, index: usize, mut number: impl FnMut(&T::T) -> f64) -> Result<Vec<f64>, Problem> {
        let mut samples = Vec::new();
        pages::reserve(&mut samples, self.rows as usize);
        self.each::<T>(index, |batch| match batch.values.len() == batch.rows {
            true => samples.extend(batch.values.iter().map(&mut number)),
            false => samples.extend(batch.by_row().map(|value| value.map_or(f64::NAN, &mut number))),
        })?;
        Ok(samples)
    }

    fn labels(&self, index: usize, name: String) -> Result<Labels, Problem> {
        let (mut labels, mut row) = (Labels { name, runs: Vec::new() }, 0);
        self.each::<ByteArrayType>(index, |batch| {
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
    fn each<T: DataType>(&self, index: usize, mut visit: impl FnMut(Batch<T::T>)) -> Result<(), Problem> {
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        for group in 0..self.reader.num_row_groups() {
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
