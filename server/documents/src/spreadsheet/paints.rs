//! The colours of cells, and whether a person can see their content.

use crate::sight::Paint;
use crate::{Losses, losses};

/// Excel's palette from number 8 on, unless a workbook has its own. Numbers 0 to 7 repeat its start.
const PALETTE: &str = "\
    000000 FFFFFF FF0000 00FF00 0000FF FFFF00 FF00FF 00FFFF 800000 008000 000080 808000 800080 008080 \
    C0C0C0 808080 9999FF 993366 FFFFCC CCFFFF 660066 FF8080 0066CC CCCCFF 000080 FF00FF FFFF00 00FFFF \
    800080 800000 008080 0000FF 00CCFF CCFFFF CCFFCC FFFF99 99CCFF FF99CC CC99FF FFCC99 3366FF 33CCCC \
    99CC00 FFCC00 FF9900 FF6600 666699 969696 003366 339966 003300 333300 993300 993366 333399 333333";
const FIXED_COLOURS: usize = 8;

/// The colours that XLS and XLSX know by number.
pub struct Palette(Vec<Paint>);

impl Palette {
    /// `own` are the workbook's, from number `first` on.
    pub fn new(first: usize, own: impl Iterator<Item = Paint>) -> Self {
        let usual = PALETTE.split(' ').map(Paint::hex);
        let mut colours: Vec<_> = usual.clone().take(FIXED_COLOURS).chain(usual).collect();
        colours.iter_mut().skip(first).zip(own).for_each(|(usual, own)| *usual = own);
        Self(colours)
    }

    pub fn colour(&self, number: usize) -> Paint {
        match number {
            // The system's colour of text, and the automatic one.
            64 | 0x7FFF => Paint::BLACK,
            65 => Paint::WHITE,
            _ => self.0.get(number).copied().unwrap_or(Paint::Opaque),
        }
    }
}

#[derive(Clone, Copy)]
pub struct CellPaints {
    pub ink: Paint,
    pub fill: Paint,
}

impl Default for CellPaints {
    fn default() -> Self {
        Self { ink: Paint::BLACK, fill: Paint::CLEAR }
    }
}

impl CellPaints {
    /// With the ink that a number format or a part of a text has, if it has its own.
    pub fn written_in(self, ink: Option<Paint>) -> Self {
        Self { ink: ink.unwrap_or(self.ink), ..self }
    }

    /// Whether to leave out what is written so. `may_differ` tells whether a rule that we do not
    /// apply, such as conditional formatting, may give the cell other colours.
    pub fn hides(self, may_differ: impl FnOnce() -> bool, losses: &mut Losses) -> bool {
        if !self.ink.vanishes_on(self.fill.over(Paint::WHITE)) {
            return false;
        } else if may_differ() {
            losses.doubt_text();
            return false;
        }
        losses.hides(losses::UNSEEN_TEXT)
    }
}
