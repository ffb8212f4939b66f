//! The few CSS properties that change what a page says, from its own style sheets and attributes.

use std::cell::RefCell;
use std::collections::HashMap;

use scraper::{ElementRef, Html};
use selectors::matching::{
    self, MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode,
    SelectorCaches,
};
use selectors::parser::Component;
use selectors::{Element, OpaqueElement};

use super::css::{self, Declaration, Rule, is_for_screen, length};

/// So many pixels to the left or above, text is off the page.
const FAR: f32 = -999.0;

/// Those whose value may be a variable.
const RESOLVED: [&str; 5] =
    ["display", "visibility", "color", "background-color", "background-image"];
/// A variable may stand for another, or for itself.
const MAX_VARIABLES: usize = 8;

pub struct Styles {
    /// From the weakest to the strongest.
    rules: Vec<Rule>,
    /// Where those stand that ask for an id, a class or a tag of this name, or for none.
    by_name: HashMap<Option<String>, Vec<usize>>,
    /// Those that each element sets, once they were asked for.
    variables: RefCell<HashMap<OpaqueElement, HashMap<String, String>>>,
}

impl Styles {
    pub fn of(page: &Html) -> Self {
        let is_sheet = |element: &ElementRef<'_>| {
            element.value().name() == "style" && element.attr("media").is_none_or(is_for_screen)
        };
        let sheets = page.root_element().descendent_elements().filter(is_sheet);
        let mut rules: Vec<_> =
            sheets.flat_map(|sheet| css::rules(&sheet.text().collect::<String>())).collect();
        rules.sort_by_key(|rule| rule.selector.specificity());
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (at, rule) in rules.iter().enumerate() {
            let names = rule.selector.iter().filter_map(|part| match part {
                Component::ID(name) | Component::Class(name) => {
                    Some(name.0.to_ascii_lowercase().to_string())
                }
                Component::LocalName(tag) => Some(tag.lower_name.0.to_string()),
                _ => None,
            });
            by_name.entry(names.last()).or_default().push(at);
        }
        Self { rules, by_name, variables: RefCell::default() }
    }

    fn declared(&self, element: ElementRef<'_>) -> Style {
        let mut caches = SelectorCaches::default();
        let mut context = MatchingContext::new(
            MatchingMode::Normal,
            None,
            &mut caches,
            QuirksMode::NoQuirks,
            NeedsSelectorFlags::No,
            MatchingForInvalidation::No,
        );
        let fits = |rule: &&Rule| {
            matching::matches_selector(&rule.selector, 0, None, &element, &mut context)
        };
        let own = element.value();
        let names = own.classes().chain(own.id()).chain([own.name()]);
        let names = names.map(|name| Some(name.to_ascii_lowercase())).chain([None]);
        let mut places: Vec<_> =
            names.filter_map(|name| self.by_name.get(&name)).flatten().collect();
        places.sort_unstable();
        let rules = places.into_iter().map(|at| &self.rules[*at]).filter(fits);
        let mut all: Vec<_> = rules.flat_map(|rule| rule.declarations.iter().cloned()).collect();
        all.extend(element.attr("style").map(css::declarations).unwrap_or_default());
        all.sort_by_key(|declaration| declaration.is_important);
        Style(all)
    }

    pub fn of_element(&self, element: ElementRef<'_>) -> Style {
        let mut style = self.declared(element);
        for Declaration { name, value, .. } in &mut style.0 {
            for _ in (0..MAX_VARIABLES).filter(|_| RESOLVED.contains(&name.as_str())) {
                let Some(resolved) = self.variable(value, element) else { break };
                *value = resolved;
            }
        }
        style
    }

    /// What `var(--name, otherwise)` stands for at this element.
    fn variable(&self, value: &str, element: ElementRef<'_>) -> Option<String> {
        let (inner, _) = value.strip_prefix("var(")?.rsplit_once(')')?;
        let (name, otherwise) = inner.split_once(',').unwrap_or((inner, ""));
        let ancestors = element.ancestors().filter_map(ElementRef::wrap);
        let mut variables = self.variables.borrow_mut();
        let own = |holder: ElementRef<'_>| {
            let set = || {
                self.declared(holder)
                    .0
                    .into_iter()
                    .filter(|own| own.name.starts_with("--"))
                    .map(|own| (own.name, own.value))
                    .collect()
            };
            variables.entry(holder.opaque()).or_insert_with(set).get(name.trim()).cloned()
        };
        let found = std::iter::once(element).chain(ancestors).find_map(own);
        found.or(Some(otherwise.trim().to_owned()))
    }
}

pub struct Style(Vec<Declaration>);

impl Style {
    pub fn get(&self, property: &str) -> Option<&str> {
        Some(&self.0.iter().rfind(|declaration| declaration.name == property)?.value)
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
