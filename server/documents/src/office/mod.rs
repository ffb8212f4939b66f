//! Text documents and slides. The crate `anydoc` reads them; each module here first rewrites what it
//! would miss in its format, such as hidden or raised text, into plain text that it reads.

mod charts;
pub mod doc;
pub mod docx;
pub mod odt;
pub mod pptx;
mod render;
pub mod rtf;

use std::sync::Mutex;

use anydoc::model::Document;
use anydoc::{ConvertError, Format};
use anyhow::{Result, anyhow};

use super::Losses;

/// `anydoc` tells only its log of the parts that it skips. A process reads one file.
struct Skipped(Mutex<Vec<String>>);

static SKIPPED: Skipped = Skipped(Mutex::new(Vec::new()));

impl log::Log for Skipped {
    fn enabled(&self, about: &log::Metadata<'_>) -> bool {
        about.target().starts_with("anydoc")
    }

    fn log(&self, record: &log::Record<'_>) {
        if let Ok(mut messages) = self.0.lock()
            && self.enabled(record.metadata())
        {
            messages.push(record.args().to_string());
        }
    }

    fn flush(&self) {}
}

fn parse(bytes: &[u8], format: Format, losses: &mut Losses) -> Result<Document> {
    let _ = log::set_logger(&SKIPPED);
    log::set_max_level(log::LevelFilter::Warn);
    let document = anydoc::to_document(bytes, format).map_err(|error| match error {
        ConvertError::Encrypted => anyhow!("it is encrypted with a password"),
        ConvertError::ResourceLimit { .. } => anyhow!("it is too large: {error}"),
        _ => anyhow!("it is broken, or not what its name says: {error}"),
    })?;
    let messages = SKIPPED.0.lock().map(|mut all| std::mem::take(&mut *all)).unwrap_or_default();
    for skipped in messages.iter().take(10) {
        losses.warn(format!("it is damaged, and a part may be missing: {skipped:.200}"));
    }
    Ok(document)
}

/// A whole document as Markdown.
fn markdown(bytes: &[u8], format: Format, losses: &mut Losses) -> Result<String> {
    let document = parse(bytes, format, losses)?;
    Ok(render::Renderer::new(&document, losses).markdown(&document.blocks))
}
