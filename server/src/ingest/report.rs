use std::collections::BTreeMap;
use std::fmt;

/// Files named for each reason to pass them over; a drive may have thousands of pictures.
const EXAMPLES: usize = 10;

#[derive(Default)]
pub struct Report {
    pub added: usize,
    pub updated: usize,
    pub unchanged: usize,
    pub removed: usize,
    /// Documents whose file is gone, but that were not pruned.
    pub gone: usize,
    pub chunks: usize,
    pub embedded: usize,
    pub rejected: Vec<String>,
    pub(super) warnings: Vec<String>,
    pub(super) passed_over: BTreeMap<&'static str, Vec<String>>,
}

impl Report {
    pub(super) fn reject(&mut self, source: &str, cause: &anyhow::Error, has_earlier: bool) {
        let kept = if has_earlier { "; its earlier version stays" } else { "" };
        self.rejected.push(format!("{source}: {cause:#}{kept}"));
    }

    pub(super) fn warn(&mut self, source: &str, warning: String) {
        self.warnings.push(format!("{source}: {warning}"));
    }

    pub(super) fn pass_over(&mut self, source: &str, reason: &'static str) {
        self.passed_over.entry(reason).or_default().push(source.to_owned());
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (reason, sources) in &self.passed_over {
            let more = if sources.len() > EXAMPLES {
                format!(" and {} more", sources.len() - EXAMPLES)
            } else {
                String::new()
            };
            writeln!(
                f,
                "passed over, since {reason}: {}{more}",
                sources[..sources.len().min(EXAMPLES)].join(", ")
            )?;
        }
        self.warnings.iter().try_for_each(|warning| writeln!(f, "warning: {warning}"))?;
        self.rejected.iter().try_for_each(|rejection| writeln!(f, "rejected: {rejection}"))?;
        if self.gone > 0 {
            writeln!(
                f,
                "note: the files of {} documents are gone; --prune removes those",
                self.gone
            )?;
        }
        let Self { added, updated, unchanged, removed, chunks, embedded, .. } = self;
        write!(
            f,
            "{added} added, {updated} updated, {unchanged} unchanged, {removed} removed, {} rejected; ",
            self.rejected.len()
        )?;
        write!(f, "{chunks} chunks written, {embedded} embedded")
    }
}
