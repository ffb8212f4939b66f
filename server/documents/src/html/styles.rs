//! The few CSS properties that change what a page says, from its own style sheets and attributes.

use scraper::{ElementRef, Html};
use selectors::matching::{
    self, MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode,
    SelectorCaches,
};

use super::css::{self, Declaration, Rule, is_for_screen, length};

/// So many pixels to the left or above, text is off the page.
const FAR: f32 = -999.0;

/// From the weakest rule to the strongest.
pub struct Styles(Vec<Rule>);

impl Styles {
    pub fn of(page: &Html) -> Self {
        let is_sheet = |element: &ElementRef<'_>| {
            element.value().name() == "style" && element.attr("media").is_none_or(is_for_screen)
        };
        let sheets = page.root_element().descendent_elements().filter(is_sheet);
        let mut rules: Vec<_> =
            sheets.flat_map(|sheet| css::rules(&sheet.text().collect::<String>())).collect();
        rules.sort_by_key(|rule| rule.selector.specificity());
        Self(rules)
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
        let mut all: Vec<_> =
            self.0.iter().filter(fits).flat_map(|rule| rule.declarations.clone()).collect();
        all.extend(element.attr("style").map(css::declarations).unwrap_or_default());
        all.sort_by_key(|declaration| declaration.is_important);
        Style(all)
    }

    pub fn of_element(&self, element: ElementRef<'_>) -> Style {
        let mut style = self.declared(element);
        for Declaration { name, value, .. } in &mut style.0 {
            if ["display", "visibility"].contains(&name.as_str())
                && let Some(resolved) = self.variable(value, element)
            {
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
        let own = |holder| self.declared(holder).get(name.trim()).map(str::to_owned);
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
