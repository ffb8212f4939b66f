//! Tables whose cells have lines around them. `pdf_oxide` takes each line of text for a row.

use pdf_oxide::geometry::Rect;

use super::glyphs::{self, Glyph};
use super::rules::{NEAR, Rule, Rules};
use crate::tables::{Cell, Row, grid};

/// Longer lines between gaps are columns of prose.
const SHORT_CELL: usize = 25;

pub struct Table {
    pub area: Rect,
    /// The places of its upright lines.
    columns: Vec<f32>,
    pub rows: Vec<Row>,
}

/// The columns and header rows of a table that ends its page.
pub struct Head(Vec<f32>, Vec<Row>);

/// Gives a table that goes on from the page before its header. `body` is the text between the margins.
pub fn continue_from<'a>(
    before: Option<Head>,
    tables: &mut [Table],
    body: impl Iterator<Item = &'a Glyph> + Clone,
) -> Option<Head> {
    let Table { area, columns, rows } = tables.first_mut()?;
    if let Some(Head(places, header)) = before
        && places.len() == columns.len()
        && places.iter().zip(columns).all(|(a, b)| (a - *b).abs() <= NEAR)
        && body.clone().all(|glyph| glyph.y < area.y + area.height)
        && header.first().map(|row| &row.cells) != rows.first().map(|row| &row.cells)
    {
        rows.splice(..0, header);
    }
    let Table { area, columns, rows } = tables.last()?;
    let is_open = body.clone().all(|glyph| glyph.y > area.y) && !grid::starts_with_data(rows);
    is_open.then(|| Head(columns.clone(), rows[..grid::header_depth(rows)].to_vec()))
}

pub fn find(rules: &Rules, glyphs: &[Glyph]) -> Vec<Table> {
    let mut horizontal = rules.horizontal.clone();
    let mut vertical = rules.vertical.clone();
    let mut tables = Vec::new();
    while let Some(first) = vertical.pop() {
        // All the lines that hang together with it.
        let mut net = Rules { horizontal: Vec::new(), vertical: vec![first] };
        let mut seen = 0;
        while seen < net.vertical.len() {
            let upright = net.vertical[seen];
            let known = net.horizontal.len();
            net.horizontal.extend(horizontal.extract_if(.., |rule| rule.crosses(&upright)));
            let added = &net.horizontal[known..];
            let is_crossed = |rule: &mut Rule| added.iter().any(|other| other.crosses(rule));
            net.vertical.extend(vertical.extract_if(.., is_crossed));
            seen += 1;
        }
        tables.extend(table(&net, glyphs));
    }
    tables.sort_by(|a, b| b.area.y.total_cmp(&a.area.y));
    tables
}

/// The places of the rules, and the ends of those across them, as a table may lack its frame.
fn bounds(rules: &[Rule], across: &[Rule]) -> Vec<f32> {
    let ends = [
        across.iter().map(|rule| rule.start).reduce(f32::min),
        across.iter().map(|rule| rule.end).reduce(f32::max),
    ];
    let mut places: Vec<_> =
        rules.iter().map(|rule| rule.place).chain(ends.into_iter().flatten()).collect();
    places.sort_by(f32::total_cmp);
    places.dedup_by(|next, last| *next - *last <= 2.0 * NEAR);
    places
}

fn table(net: &Rules, glyphs: &[Glyph]) -> Option<Table> {
    let xs = bounds(&net.vertical, &net.horizontal);
    let mut ys = bounds(&net.horizontal, &net.vertical);
    let ([left, _, .., right], [bottom, _, .., top]) = (&xs[..], &ys[..]) else { return None };
    let area = Rect::new(*left, *bottom, right - left, top - bottom);
    ys.reverse();
    let is_drawn = |rules: &[Rule], place: f32, ends: &[f32]| {
        rules.iter().any(|rule| {
            (rule.place - place).abs() <= 2.0 * NEAR && rule.covers((ends[0] + ends[1]) / 2.0)
        })
    };

    // Each place has the row and column at which its cell starts.
    let mut origins = Vec::<Vec<(usize, usize)>>::new();
    for (row, heights) in ys.windows(2).enumerate() {
        let mut own = Vec::<(usize, usize)>::new();
        for (column, widths) in xs.windows(2).enumerate() {
            let is_open_left = !is_drawn(&net.vertical, widths[0], heights);
            let is_open_above = || !is_drawn(&net.horizontal, heights[0], widths);
            own.push(match (own.last(), origins.last()) {
                (Some(left), _) if is_open_left => *left,
                (_, Some(above)) if is_open_above() && above[column].1 == column => above[column],
                _ => (row, column),
            });
        }
        origins.push(own);
    }
    let mut contents = vec![vec![Vec::new(); xs.len()]; ys.len()];
    for glyph in glyphs.iter().filter(|glyph| glyph.lies_in(&area)) {
        let row = ys[1..].partition_point(|y| *y > glyph.y + glyph.size / 4.0);
        let (row, column) = *origins.get(row)?.get(xs[1..].partition_point(|x| *x < glyph.x))?;
        contents[row][column].push(glyph);
    }

    let row = |(line, origins): (usize, &Vec<(usize, usize)>)| {
        let cell = |(column, (top, left)): (usize, &(usize, usize))| {
            Cell::covered(line - top, column - left)
                .unwrap_or_else(|| Cell::from_text(&glyphs::text(&contents[line][column])))
        };
        Row { line, cells: origins.iter().enumerate().map(cell).collect() }
    };
    let rows: Vec<_> = origins.iter().enumerate().map(row).collect();
    // A chart has lines too, but little between them. And where only columns are ruled, one cell
    // holds the values of many rows.
    let is_list = |cell: &Vec<&Glyph>| {
        let lines = cell.chunk_by(|a, b| a.is_on_line_of(b));
        lines.filter(|line| !line.iter().any(|glyph| glyph.raw.is_alphabetic())).count() > 2
    };
    let is_table = rows.iter().filter(|row| row.filled() > 1).count() > 1
        && !contents.iter().flatten().any(is_list);
    is_table.then_some(Table { area, columns: xs, rows })
}

/// Whether three lines in a row have wide gaps between short pieces, as a table without lines has.
pub fn has_columns(glyphs: &[&Glyph]) -> bool {
    let mut sorted = glyphs.to_vec();
    sorted.sort_by(|a, b| b.y.round().total_cmp(&a.y.round()).then(a.x.total_cmp(&b.x)));
    let is_row = |line: &[&Glyph]| {
        let pieces = line.chunk_by(|a, b| b.x - a.x < 2.0 * a.size);
        pieces.filter(|piece| piece.len() < SHORT_CELL).count() > 2
    };
    let rows: Vec<_> = sorted.chunk_by(|a, b| a.is_on_line_of(b)).map(is_row).collect();
    rows.windows(3).any(|three| three == [true; 3])
}
