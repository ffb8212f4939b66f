//! Formatting that carries meaning, written as text. Bold and italics carry none, and are dropped.

const PLAIN: &str = "0123456789+-−=()n";
const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿ";
const LOWERED: &str = "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₙ";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Position {
    #[default]
    OnLine,
    Raised,
    Lowered,
}

impl Position {
    /// By the words of OOXML, OpenDocument and CSS, or by a shift such as `-33%`.
    pub fn named(name: &str) -> Self {
        let shift =
            name.split(['%', ' ']).next().and_then(|shift| shift.parse().ok()).unwrap_or(0_f32);
        if name.starts_with("super") || shift > 0.0 {
            Self::Raised
        } else if name.starts_with("sub") || shift < 0.0 {
            Self::Lowered
        } else {
            Self::OnLine
        }
    }

    /// Of text that is shifted by hand. Converters shift whole lines to fit, so only a few digits count.
    pub fn shifted(half_points: i32, text: &str) -> Self {
        let is_short_number = text.len() <= 3 && text.bytes().all(|byte| byte.is_ascii_digit());
        match half_points {
            4.. if is_short_number => Self::Raised,
            ..=-4 if is_short_number => Self::Lowered,
            _ => Self::OnLine,
        }
    }

    pub fn write(self, text: &str) -> String {
        let (shifted, sign) = match self {
            Self::OnLine => return text.to_owned(),
            Self::Raised => (RAISED, '^'),
            Self::Lowered => (LOWERED, '_'),
        };
        let core = text.trim();
        let shift = |c: char| match PLAIN.chars().position(|plain| plain == c) {
            Some(at) => shifted.chars().nth(at),
            None => (!c.is_alphanumeric()).then_some(c),
        };
        if ["st", "nd", "rd", "th"].contains(&core) {
            return text.to_owned();
        }
        let shifted: Option<String> = text.chars().map(shift).collect();
        shifted.unwrap_or_else(|| text.replacen(core, &format!("{sign}({core})"), 1))
    }
}

pub fn check_box(is_ticked: bool) -> &'static str {
    if is_ticked { "☒ " } else { "☐ " }
}

/// The pieces of a paragraph, each with whether it is struck.
#[derive(Default)]
pub struct Line(Vec<(String, bool)>);

impl Line {
    pub fn push(&mut self, text: &str, is_struck: bool) {
        match self.0.last_mut() {
            Some((last, was_struck)) if *was_struck == is_struck => *last += text,
            _ => self.0.push((text.to_owned(), is_struck)),
        }
    }

    pub fn append(&mut self, other: Self) {
        other.0.iter().for_each(|(text, is_struck)| self.push(text, *is_struck));
    }

    /// Gives the target too, unless the text does.
    pub fn link(&mut self, text: Self, target: &str) {
        let shown: String = text.0.iter().map(|(text, _)| text.as_str()).collect();
        let shown = shown.trim();
        let bare = target.trim_start_matches("mailto:");
        if shown.is_empty() || shown == bare || bare.is_empty() {
            return self.append(text);
        }
        self.push("[", false);
        self.append(text);
        self.push(&format!("]({})", target.replace(' ', "%20")), false);
    }

    /// With single spaces, and no empty lines.
    pub fn finish(self) -> String {
        let mut text = String::new();
        let mut follows_struck = false;
        for (piece, is_struck) in self.0 {
            if follows_struck && piece.starts_with(char::is_alphanumeric) {
                text.push(' ');
            }
            follows_struck = is_struck;
            for line in piece.split_inclusive('\n') {
                match line.trim() {
                    core if is_struck && !core.is_empty() => {
                        text += &line.replacen(core, &format!("~~{core}~~"), 1);
                    }
                    _ => text += line,
                }
            }
        }
        let words = |line: &str| line.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
        text.lines().map(words).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
    }
}

/// A list's item, with its further lines indented.
pub fn item(label: &str, blocks: &[String]) -> String {
    let bullet = if label.starts_with(['-']) || is_ordinal(label) { "" } else { "- " };
    let text = blocks.join("\n").trim().replace('\n', "\n   ");
    if text.is_empty() { text } else { format!("{bullet}{label} {text}") }
}

fn is_ordinal(label: &str) -> bool {
    label.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u32>().is_ok())
}

pub fn heading(level: usize, text: &str) -> String {
    format!("{} {}", "#".repeat(level.clamp(1, 6)), text.replace('\n', " "))
}

/// The splitter puts it into each chunk that has its mark, `[^label]`.
pub fn footnote(label: &str, blocks: &[String]) -> String {
    format!("[^{label}]: {}", blocks.join(" ").replace('\n', " "))
}

pub fn quote(blocks: &[String]) -> String {
    format!("> {}", blocks.join("\n\n").replace('\n', "\n> "))
}

pub fn code(text: &str) -> String {
    format!("```\n{}\n```", text.trim_matches('\n'))
}
