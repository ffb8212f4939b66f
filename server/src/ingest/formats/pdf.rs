use anyhow::{Context, Result, ensure};
use pdf_oxide::PdfDocument;

use super::{Extracted, Page};

pub fn read(bytes: Vec<u8>) -> Result<Extracted> {
    // The reader would make do with what is there, and the rest would go missing unnoticed.
    let tail = &bytes[bytes.len().saturating_sub(64 * 1024)..];
    ensure!(
        tail.windows(5).any(|window| window == b"%%EOF"),
        "it is no PDF file, or a broken one that was cut short"
    );
    let document =
        PdfDocument::from_bytes(bytes).context("it is a broken or encrypted PDF file")?;
    ensure!(
        !document.is_encrypted() || document.is_authenticated(),
        "it is encrypted with a password"
    );

    let pages = 0..document.page_count().context("it is a broken PDF file")?;
    let texts = pages.map(|index| {
        document.extract_text(index).with_context(|| format!("page {} is broken", index + 1))
    });
    let extracted = Extracted::of_pages(texts.collect::<Result<_>>()?);
    ensure!(
        extracted.pages.iter().any(Page::has_text),
        "it has no text, and is probably scanned; run OCR on it first"
    );
    Ok(extracted)
}
