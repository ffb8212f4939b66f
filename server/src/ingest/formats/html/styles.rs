//! The few CSS properties that change what a page says, from its own style sheets and attributes.

use scraper::{ElementRef, Html, Selector};

const PROPERTIES: [&str; 6] =
    ["display", "visibility", "mso-hide", "text-decoration", "vertical-align", "font-family"];

/// From the weakest rule to the strongest.
pub struct Styles(Vec<(Selector, Vec<Declaration>)>);

type Declaration = (&'static str, String);

fn declarations(block: &str) -> Vec<Declaration> {
    let declaration = |text: &str| {
        let (name, value) = text.split_once(':')?;
        let name = name.trim().to_ascii_lowercase();
        let name = PROPERTIES.into_iter().find(|known| *known == name.trim_end_matches("-line"))?;
        Some((name, value.trim().to_ascii_lowercase()))
    };
    block.split(';').filter_map(declaration).collect()
}

/// The rules at the top of a sheet. Those for print or narrow screens are not what a reader sees.
fn rules(sheet: &str) -> Vec<(String, String)> {
    let mut bare = String::new();
    for (nth, piece) in sheet.split("/*").enumerate() {
        bare += if nth == 0 { piece } else { piece.split_once("*/").map_or("", |(_, rest)| rest) };
    }
    let bare = bare.replace("<!--", "").replace("-->", "");
    let (mut rules, mut open) = (Vec::new(), Vec::new());
    for piece in bare.split_inclusive(['{', '}']) {
        if let Some(head) = piece.strip_suffix('{') {
            open.push(head.rsplit(';').next().unwrap_or(head).trim());
        } else if let Some(head) = open.pop()
            && open.iter().all(|outer| ["@media screen", "@media all"].contains(outer))
        {
            rules.push((head.to_owned(), piece.trim_end_matches('}').to_owned()));
        }
    }
    rules
}

impl Styles {
    pub fn of(page: &Html) -> Self {
        let is_sheet = |element: &ElementRef<'_>| {
            element.value().name() == "style" && element.attr("media") != Some("print")
        };
        let mut weighed = Vec::new();
        for sheet in page.root_element().descendent_elements().filter(is_sheet) {
            for (selectors, block) in rules(&sheet.text().collect::<String>()) {
                let declared = declarations(&block);
                for text in selectors.split(',').filter(|_| !declared.is_empty()) {
                    let weight = (text.matches('#').count(), text.matches(['.', '[', ':']).count());
                    weighed
                        .extend(Selector::parse(text).map(|own| (weight, own, declared.clone())));
                }
            }
        }
        weighed.sort_by_key(|(weight, ..)| *weight);
        Self(weighed.into_iter().map(|(_, selector, declared)| (selector, declared)).collect())
    }

    pub fn of_element(&self, element: ElementRef<'_>) -> Style {
        let fitting = self.0.iter().filter(|(selector, _)| selector.matches(&element));
        let mut all: Vec<_> = fitting.flat_map(|(_, declared)| declared.clone()).collect();
        all.extend(element.attr("style").map(declarations).unwrap_or_default());
        all.sort_by_key(|(_, value)| value.ends_with("important"));
        Style(all)
    }
}

pub struct Style(Vec<Declaration>);

impl Style {
    pub fn get(&self, property: &str) -> Option<&str> {
        let (_, value) = self.0.iter().rfind(|(name, _)| *name == property)?;
        value.split('!').next().map(str::trim)
    }

    pub fn hides(&self) -> bool {
        self.get("display") == Some("none")
            || matches!(self.get("visibility"), Some("hidden" | "collapse"))
            || self.get("mso-hide") == Some("all")
    }
}
