//! A sheet of an Excel workbook, as text.

use std::fs::File;
use std::io::BufReader;

use calamine::{Data, DataType, Reader, Xlsx};
use itertools::Itertools;

use super::bytes::choose;
use super::{Refusal, SAMPLE_ROWS};

type Workbook = Xlsx<BufReader<File>>;

/// One line for each row, with tabs between the cells.
pub(super) fn as_text(file: BufReader<File>, wanted: Option<&str>) -> Result<Vec<u8>, Refusal> {
    let mut workbook = Workbook::new(file)?;
    let mut sheets = workbook.sheet_names();
    sheets.retain(|name| wanted == Some(name) || is_table(&mut workbook, name));
    let (mut cells, mut rows) = (workbook.worksheet_cells_reader(&choose(sheets, wanted, "sheets")?)?, Vec::new());
    while let Some(cell) = cells.next_cell()? {
        let text = match Data::from(cell.get_value().clone()) {
            Data::Empty => continue,
            // As a spreadsheet shows a gene that it took for a date.
            Data::DateTime(date) => {
                let (_, month, day, ..) = date.to_ymd_hms_milli();
                let month = "JanFebMarAprMayJunJulAugSepOctNovDec".get(3 * usize::from(month.max(1) - 1)..);
                format!("{day}-{:.3}", month.unwrap_or_default())
            }
            Data::String(text) => format!("\"{}\"", text.replace(['\n', '\r'], " ").replace('"', "\"\"")),
            value => value.to_string(),
        };
        rows.push((cell.get_position(), text));
    }
    // Only the columns that hold something count, so a stray cell far to the right costs one more.
    let columns = rows.iter().map(|((_, column), _)| *column).unique().sorted().collect_vec();
    let (mut text, mut line) = (Vec::new(), 0);
    for cells in rows.chunk_by(|a, b| a.0.0 == b.0.0) {
        let mut fields = vec![""; columns.len()];
        cells.iter().for_each(|((_, column), cell)| fields[columns.partition_point(|it| it < column)] = cell);
        text.extend((line..cells[0].0.0.min(1 << 20)).map(|_| b'\n'));
        text.extend(fields.join("\t").bytes());
        line = cells[0].0.0;
    }
    text.push(b'\n');
    Ok(text)
}

/// Whether a sheet holds more than a column of sentences, as one called "Read me" does.
fn is_table(workbook: &mut Workbook, sheet: &str) -> bool {
    let Ok(mut reader) = workbook.worksheet_cells_reader(sheet) else { return false };
    let cells = std::iter::from_fn(|| reader.next_cell().ok().flatten()).filter(|cell| !cell.get_value().is_empty());
    let cells = cells.take(SAMPLE_ROWS).collect_vec();
    let sentences =
        cells.iter().filter(|cell| cell.get_value().get_string().is_some_and(|it| it.split(' ').count() > 2));
    !cells.iter().map(|cell| cell.get_position().1).all_equal() || 2 * sentences.count() < cells.len()
}
