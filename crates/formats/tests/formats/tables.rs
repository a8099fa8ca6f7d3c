use loadsift_formats::{Table, is_manifest, read_table, read_table_with};

use crate::*;

fn table(contents: impl AsRef<[u8]>) -> Result<Table> {
    with_file(contents, |path| read_table(path))
}

#[test]
fn a_trial_table_reads_alike_however_it_was_saved() {
    let clean = "trial,Feed rate (kg/s),loss\nfirst,1.5,0.25\nsecond,1200,3\n";
    let variants = [
        clean.to_owned(),
        clean.replacen('\n', "\n-,-,bushels\n", 1).replace('(', "（").replace(')', "）"),
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', " \t ").replace('\n', "\r\n"),
        clean.replace("1200", "\"1,200\"").replace('\n', ",\n") + ",,,\n",
        format!("Trials, spring\nExported:,2024-03-01\n\n{}", clean.replacen('\n', "\n,kg/s,%\n", 1)),
    ];
    for variant in variants {
        let table = table(&variant).unwrap();
        assert_eq!(table.numbers(table.require(" FEED_RATE").unwrap()).unwrap(), [1.5, 1200.0], "{variant}");
        assert_eq!(table.rows[1].cells[0], "second");
    }
}

#[test]
fn a_workbook_keeps_its_row_numbers() {
    let options = ReadOptions { sheet: Some("trials".into()), ..ReadOptions::default() };
    let table = read_table_with(fixture("book.xlsx"), &options).unwrap();
    assert_eq!((table.rows[0].line, &table.rows[0].cells[..]), (3, &[r"runs\a.csv".to_owned(), "2".to_owned()][..]));
    assert!(is_manifest(fixture("book.xlsx"), &options) && !is_manifest(fixture("book.xlsx"), &ReadOptions::default()));
}

#[test]
fn a_manifest_is_told_from_a_signal_that_names_its_file() {
    let lists = |text: &str| with_file(text, |path| is_manifest(path, &ReadOptions::default()));
    assert!(
        lists("file\na.csv\n")
            && lists("channels,File\nch1;ch2;ch3,105.mat\n")
            && lists("file,channels\na b.csv,p;q\n")
    );
    assert!(!lists(&format!("File,run3.csv\n{}", text::clean())) && !lists(&format!("File,run3\n{}", text::clean())));
}

#[test]
fn errors_name_the_line_and_the_cause() {
    let second_column = |text: &str| table(text).and_then(|table| table.numbers(1)).unwrap_err();
    assert_says(second_column("p,q\n1,2\n\n3,x\n"), &["line 4", "column `q`", "`x`"]);
    assert_says(second_column("p\tq\n1\t1,234\n"), &["line 2", "1.234 or 1234", "--decimal"]);
    assert_says(second_column("p,P\n1,2\n"), &["two columns are named `P`"]);
    assert_says(table("p,q\n1,2").unwrap().require("r").unwrap_err(), &["no column `r`", "`p`, `q`"]);
    assert_says(table(b"file,load\na.csv,gro\xdf\n").unwrap_err(), &["line 2", "--encoding"]);
}

#[test]
fn a_cell_that_is_merged_down_a_column_stands_in_each_row() {
    let rows = read_table(fixture("merged.xlsx")).unwrap().rows;
    let rows: Vec<_> = rows.iter().map(|row| row.cells.join(" ")).collect();
    assert_eq!(rows, ["a.csv low 1", "b.csv low 1", "c.csv high 1", "d.csv high 2"]);
    assert!(is_manifest(fixture("merged.xlsx"), &ReadOptions::default()));
}

#[test]
fn a_first_row_with_a_missing_value_is_no_row_of_units() {
    assert_eq!(table("file,oil\na.csv,N/A\nb.csv,61\n").unwrap().rows.len(), 2);
}

#[test]
fn a_point_between_semicolons_may_mark_thousands() {
    assert_says(table("p;q\na;25.600\n").unwrap().numbers(1).unwrap_err(), &["25.6 or 25600"]);
    assert_eq!(table("p;q\n0.5;25.600\n").unwrap().numbers(1).unwrap(), [25.6]);
}
