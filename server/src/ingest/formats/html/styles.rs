//! The few CSS properties that change what a page says, from its own style sheets and attributes.

use scraper::{ElementRef, Html, Selector};

const PROPERTIES: [&str; 20] = [
    "display",
    "visibility",
    "mso-hide",
    "opacity",
    "animation",
    "transition",
    "overflow",
    "overflow-y",
    "height",
    "max-height",
    "width",
    "max-width",
    "left",
    "top",
    "text-indent",
    "font",
    "font-size",
    "text-decoration",
    "vertical-align",
    "font-family",
];
/// So many pixels to the left or above, text is off the page.
const FAR: f32 = -999.0;

/// From the weakest rule to the strongest.
pub struct Styles(Vec<(Selector, Vec<Declaration>)>);

/// Its name is one of [`PROPERTIES`], or a variable's.
type Declaration = (String, String);

fn declarations(block: &str) -> Vec<Declaration> {
    let declaration = |text: &str| {
        let (name, value) = text.split_once(':')?;
        let name = name.trim().to_ascii_lowercase();
        let name = if name == "text-decoration-line" { "text-decoration".into() } else { name };
        let counts = PROPERTIES.contains(&&*name) || name.starts_with("--");
        counts.then(|| (name, value.trim().to_ascii_lowercase()))
    };
    block.split(';').filter_map(declaration).collect()
}

/// Whether a media query holds on a desktop's screen.
fn is_for_screen(query: &str) -> bool {
    let holds = |test: &str| match test.trim_matches(['(', ')', ' ']).split_once(':') {
        Some((name, width)) if name.trim() == "min-width" => {
            length(width).is_some_and(|width| width <= 1280.0)
        }
        Some(_) => false,
        None => ["", "screen", "only screen", "all"].contains(&test.trim()),
    };
    let query = query.split_whitespace().collect::<Vec<_>>().join(" ");
    query.to_ascii_lowercase().split(',').any(|tests| tests.split(" and ").all(holds))
}

fn length(value: &str) -> Option<f32> {
    value.trim().trim_end_matches(|c: char| c.is_alphabetic() || c == '%').parse().ok()
}

/// The selectors inside a block with this head. `None` if it is not for what a reader sees.
fn nest(outer: &[String], head: &str) -> Option<Vec<String>> {
    if let Some(query) = head.strip_prefix("@media") {
        return is_for_screen(query).then(|| outer.to_vec());
    } else if head.starts_with('@') {
        let applies =
            head.starts_with("@layer") || head.starts_with("@supports") && !head.contains("not");
        return applies.then(|| outer.to_vec());
    }
    let join = |outer: &String, own: &str| match own.contains('&') {
        true => own.replace('&', outer),
        false => format!("{outer} {own}"),
    };
    Some(outer.iter().flat_map(|outer| head.split(',').map(|own| join(outer, own))).collect())
}

/// Each selector with its declarations.
fn rules(sheet: &str) -> Vec<(String, Vec<Declaration>)> {
    let mut bare = String::new();
    for (nth, piece) in sheet.split("/*").enumerate() {
        bare += if nth == 0 { piece } else { piece.split_once("*/").map_or("", |(_, rest)| rest) };
    }
    let bare = bare.replace("<!--", "").replace("-->", "");
    let (mut rules, mut open) = (Vec::new(), vec![Some(vec![String::new()])]);
    for piece in bare.split_inclusive(['{', '}']) {
        let (block, head) = match piece.strip_suffix('{') {
            Some(rest) => {
                rest.rsplit_once(';').map_or(("", Some(rest)), |(own, head)| (own, Some(head)))
            }
            None => (piece.trim_end_matches('}'), None),
        };
        let (selectors, declared) = (open.last().and_then(Option::as_deref), declarations(block));
        for selector in selectors.into_iter().flatten().filter(|_| !declared.is_empty()) {
            rules.push((selector.clone(), declared.clone()));
        }
        match head {
            Some(head) => open.push(selectors.and_then(|outer| nest(outer, head.trim()))),
            None => open.truncate(open.len().max(2) - 1),
        }
    }
    rules
}

impl Styles {
    pub fn of(page: &Html) -> Self {
        let is_sheet = |element: &ElementRef<'_>| {
            element.value().name() == "style" && element.attr("media").is_none_or(is_for_screen)
        };
        let mut weighed = Vec::new();
        for sheet in page.root_element().descendent_elements().filter(is_sheet) {
            for (text, declared) in rules(&sheet.text().collect::<String>()) {
                let weight = (text.matches('#').count(), text.matches(['.', '[', ':']).count());
                weighed.extend(Selector::parse(&text).map(|own| (weight, own, declared)));
            }
        }
        weighed.sort_by_key(|(weight, ..)| *weight);
        Self(weighed.into_iter().map(|(_, selector, declared)| (selector, declared)).collect())
    }

    fn declared(&self, element: ElementRef<'_>) -> Style {
        let fitting = self.0.iter().filter(|(selector, _)| selector.matches(&element));
        let mut all: Vec<_> = fitting.flat_map(|(_, declared)| declared.clone()).collect();
        all.extend(element.attr("style").map(declarations).unwrap_or_default());
        all.sort_by_key(|(_, value)| value.ends_with("important"));
        Style(all)
    }

    pub fn of_element(&self, element: ElementRef<'_>) -> Style {
        let mut style = self.declared(element);
        for (_, value) in
            style.0.iter_mut().filter(|(name, _)| ["display", "visibility"].contains(&&**name))
        {
            let Some((inner, _)) =
                value.strip_prefix("var(").and_then(|rest| rest.rsplit_once(')'))
            else {
                continue;
            };
            let (variable, otherwise) = inner.split_once(',').unwrap_or((inner, ""));
            let mut holders =
                std::iter::once(element).chain(element.ancestors().filter_map(ElementRef::wrap));
            let found = holders
                .find_map(|holder| self.declared(holder).get(variable.trim()).map(str::to_owned));
            *value = found.unwrap_or(otherwise.trim().to_owned());
        }
        style
    }
}

pub struct Style(Vec<Declaration>);

impl Style {
    pub fn get(&self, property: &str) -> Option<&str> {
        let (_, value) = self.0.iter().rfind(|(name, _)| *name == property)?;
        value.split('!').next().map(str::trim)
    }

    pub fn is_zero(&self, property: &str) -> bool {
        self.get(property).and_then(length) == Some(0.0)
    }

    pub fn hides(&self) -> bool {
        let has = |property: &str| self.get(property).is_some();
        let is_far = |side: &str| self.get(side).and_then(length).is_some_and(|place| place <= FAR);
        let is_cut = [self.get("overflow"), self.get("overflow-y")].contains(&Some("hidden"));
        self.get("display") == Some("none")
            || matches!(self.get("visibility"), Some("hidden" | "collapse"))
            || self.get("mso-hide") == Some("all")
            // What fades in is meant to be read.
            || self.is_zero("opacity") && !has("animation") && !has("transition")
            || is_cut && ["height", "max-height", "width", "max-width"].iter().any(|size| self.is_zero(size))
            || ["left", "top", "text-indent"].into_iter().any(is_far)
    }
}
