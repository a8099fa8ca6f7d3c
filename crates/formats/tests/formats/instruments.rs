//! Text in the shapes that particular instruments write.

use crate::*;

fn rows(row: impl Fn(usize, f64, f64) -> String) -> String {
    let [a, b] = signals();
    (0..64).map(|i| row(i, a[i], b[i]) + "\r\n").collect()
}

#[test]
fn an_oscilloscope_with_its_settings_beside_the_samples() {
    let settings = ["Record Length,6.4e+01", "Sample Interval,2.0e-03", ",", "Source,CH1"];
    let file = read_bytes(rows(|i, a, _| {
        format!("{},,  {:.6},  {a},", settings.get(i).unwrap_or(&","), i as f64 / RATE - 0.05)
    }));
    let file = file.unwrap();
    assert_eq!((samples(&file), file.channels[0].sample_rate), (vec![&signals()[0][..]], Some(RATE)));
}

#[test]
fn an_oscilloscope_with_its_increment_in_the_row_of_units() {
    let text = "X,CH1,CH2,Start,Increment,\r\nSequence,Volt,Volt,-6.0e-02,2.0e-03\r\n".to_owned();
    let file = read_bytes(text + &rows(|i, a, b| format!("{i},{a:e},{b:e},"))).unwrap();
    assert_eq!((names(&file), file.channels[1].sample_rate), (vec!["CH1", "CH2"], Some(RATE)));
    assert_eq!(samples(&file), signals());
}

/// Two segments with decimal commas, an empty time column, a channel without samples, and comments.
pub fn lvm() -> String {
    let header = "Channels\t3\nSamples\t32\t0\t32\nY_Unit_Label\tNm\t\tg\nDelta_X\t0,002000\t1,000000\t0,002000\n\
        ***End_of_Header***\nX_Value\ta\tUntitled\tb\tComment\n";
    let row =
        |i, a, b| format!("{}\t{a}\t\t{b}\t{}", if i % 32 == 0 { header } else { "" }, if i == 3 { "ok" } else { "" });
    "LabVIEW Measurement\t\nSeparator\tTab\nDecimal_Separator\t,\nX_Columns\tNo\n***End_of_Header***\t\n\t\n".to_owned()
        + &rows(row).replace('.', ",")
}

#[test]
fn lvm_with_empty_cells_and_decimal_commas_is_read_as_its_header_says() {
    let file = read_bytes(lvm()).unwrap();
    assert_eq!(
        (names(&file), file.channels[1].sample_rate, file.channels[1].unit.as_deref()),
        (vec!["a", "b"], Some(RATE), Some("g"))
    );
    assert_eq!(samples(&file), signals());

    let with_hole = read_bytes(lvm().replacen("-0,203125", "", 1)).unwrap();
    assert_says(Notice::new(with_hole.channels[0].first_flaw(0..64).unwrap()), &["sample 1 (line 14)"]);
    assert_says(read_bytes(lvm().replacen("0,002000", "0,001000", 1)).unwrap_err(), &["other channels or rates"]);
}

#[test]
fn an_lvm_time_column_overrules_a_rounded_interval() {
    let header = "LabVIEW Measurement,\nSeparator,Comma\nDelta_X,0.000039,\nX_Value,a,Comment\n".to_owned();
    let rows: String = (0..2000).map(|i| format!("{:.6},{}\n", f64::from(i) / 25_600.0, i % 5)).collect();
    assert_eq!(read_bytes(header + &rows).unwrap().channels[0].sample_rate, Some(25_600.0));
}
