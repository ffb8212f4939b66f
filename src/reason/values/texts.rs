//! Readable strings between two.

/// Strings that may lie between the two, the most natural first. If there is one without a
/// control character, it is among them.
pub(super) fn examples<'a>(
    lower: Option<&'a str>,
    upper: Option<&'a str>,
) -> impl Iterator<Item = String> {
    let lower = lower.unwrap_or_default();
    let readable = lower.find(char::is_control).unwrap_or(lower.len());
    let pairs = lower.chars().zip(upper.unwrap_or_default().chars());
    let shared: usize = pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
    let stems = [shared.min(readable), readable].map(|length| lower.split_at(length));

    let with_letter = stems.into_iter().flat_map(|(stem, rest)| {
        let next = next_readable(rest).filter(|next| next.is_alphanumeric());
        next.into_iter().chain(['a', 'A', '0']).map(move |last| format!("{stem}{last}"))
    });
    let with_sign = stems.into_iter().flat_map(|(stem, rest)| {
        next_readable(rest).into_iter().chain([' ']).map(move |last| format!("{stem}{last}"))
    });
    std::iter::once_with(|| "other".to_owned()).chain(with_letter).chain(with_sign)
}

/// The first character above the start of `text` that is no control character.
fn next_readable(text: &str) -> Option<char> {
    (text.chars().next()?..=char::MAX).skip(1).find(|next| !next.is_control())
}
