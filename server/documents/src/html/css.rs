//! Style sheets and `style` attributes, as `cssparser` reads them.

use std::rc::Rc;

use cssparser::{
    AtRuleParser, CowRcStr, DeclarationParser, Delimiter, ParseError, Parser, ParserState,
    QualifiedRuleParser, RuleBodyItemParser, RuleBodyParser, StyleSheetParser, ToCss, Token,
    parse_important,
};
use scraper::selector::Simple;
use selectors::parser::{ParseRelative, Selector, SelectorList, SelectorParseErrorKind};

/// Whatever fails to parse is skipped, as in a browser.
type Parsed<T> = Result<T, ParseError<SelectorParseErrorKind>>;

/// Stands among an element's properties if its `::before` or `::after` has a background.
pub const BACKDROP: &str = "::backdrop";

/// Its name and value are in lower case.
#[derive(Clone)]
pub struct Declaration {
    pub name: String,
    pub value: String,
    pub is_important: bool,
}

pub struct Rule {
    pub selector: Selector<Simple>,
    pub declarations: Rc<[Declaration]>,
}

/// Those that apply on a desktop's screen, in their order.
pub fn rules(sheet: &str) -> Vec<Rule> {
    let mut block = Block::default();
    StyleSheetParser::new(&mut Parser::new(sheet), &mut block).for_each(drop);
    block.rules
}

pub fn declarations(attribute: &str) -> Vec<Declaration> {
    let mut block = Block::default();
    RuleBodyParser::new(&mut Parser::new(attribute), &mut block).for_each(drop);
    block.declarations
}

#[derive(Default)]
struct Block {
    /// `None` outside any rule.
    selectors: Option<SelectorList<Simple>>,
    /// Those that are in no rule yet.
    declarations: Vec<Declaration>,
    rules: Vec<Rule>,
}

impl Block {
    fn end_rule(&mut self) {
        if let Some(list) = &self.selectors
            && !self.declarations.is_empty()
        {
            let declarations = Rc::from(std::mem::take(&mut self.declarations));
            for selector in list.slice().iter().cloned() {
                self.rules.push(Rule { selector, declarations: Rc::clone(&declarations) });
            }
        }
    }

    fn selectors(&self, input: &mut Parser<'_>) -> Parsed<SelectorList<Simple>> {
        let Some(outer) = &self.selectors else {
            return SelectorList::parse_forgiving(&Nesting, input, ParseRelative::No);
        };
        let own = SelectorList::parse_forgiving(&Nesting, input, ParseRelative::ForNesting)?;
        Ok(own.replace_parent_selector(outer))
    }

    fn nest(
        &mut self,
        selectors: Option<SelectorList<Simple>>,
        input: &mut Parser<'_>,
    ) -> Parsed<()> {
        self.end_rule();
        let mut inner = Self { selectors, ..Self::default() };
        RuleBodyParser::new(input, &mut inner).for_each(drop);
        inner.end_rule();
        self.rules.append(&mut inner.rules);
        Ok(())
    }
}

impl<'i> DeclarationParser<'i> for Block {
    type Declaration = ();
    type Error = SelectorParseErrorKind;

    fn parse_value(
        &mut self,
        name: CowRcStr<'i>,
        input: &mut Parser<'i>,
        _: &ParserState,
    ) -> Parsed<()> {
        let name = name.to_ascii_lowercase().replace("text-decoration-line", "text-decoration");
        let value = input.parse_until_before(Delimiter::Bang, text)?;
        let is_important = input.try_parse(parse_important).is_ok();
        if name == "background" {
            for name in ["background-color", "background-image"].map(str::to_owned) {
                self.declarations.push(Declaration { name, value: value.clone(), is_important });
            }
        } else if PROPERTIES.contains(&&*name) || name.starts_with("--") {
            self.declarations.push(Declaration { name, value, is_important });
        }
        Ok(())
    }
}

impl<'i> QualifiedRuleParser<'i> for Block {
    /// The elements, and those whose `::before` or `::after` is meant.
    type Prelude = (SelectorList<Simple>, Vec<Selector<Simple>>);
    type QualifiedRule = ();
    type Error = SelectorParseErrorKind;

    /// A selector that we do not know, such as `a:hover`, matches nothing and spares the others.
    fn parse_prelude(&mut self, input: &mut Parser<'i>) -> Parsed<Self::Prelude> {
        let start = input.position();
        let list = self.selectors(input)?;
        let decorated = input.slice_from(start).split(',').filter_map(|own| {
            let own = own.trim_end();
            let element = own.strip_suffix(":before").or(own.strip_suffix(":after"))?;
            self.selectors(&mut Parser::new(element.trim_end_matches(':'))).ok()
        });
        Ok((list, decorated.flat_map(|own| own.slice().to_vec()).collect()))
    }

    fn parse_block(
        &mut self,
        (list, decorated): Self::Prelude,
        _: &ParserState,
        input: &mut Parser<'i>,
    ) -> Parsed<()> {
        let start = input.position();
        self.nest(Some(list), input)?;
        if !decorated.is_empty() && input.slice_from(start).contains("background") {
            let mark =
                Declaration { name: BACKDROP.into(), value: String::new(), is_important: false };
            let declarations = Rc::from([mark]);
            let rule = |selector| Rule { selector, declarations: Rc::clone(&declarations) };
            self.rules.extend(decorated.into_iter().map(rule));
        }
        Ok(())
    }
}

impl<'i> AtRuleParser<'i> for Block {
    type Prelude = ();
    type AtRule = ();
    type Error = SelectorParseErrorKind;

    fn parse_prelude(&mut self, name: CowRcStr<'i>, input: &mut Parser<'i>) -> Parsed<()> {
        let condition = text(input)?;
        let applies = match &*name.to_ascii_lowercase() {
            "media" => is_for_screen(&condition),
            "supports" => !condition.contains("not"),
            name => name == "layer",
        };
        applies.then_some(()).ok_or_else(ParseError::unexpected_token)
    }

    fn parse_block(&mut self, (): (), _: &ParserState, input: &mut Parser<'i>) -> Parsed<()> {
        self.nest(self.selectors.clone(), input)
    }
}

impl RuleBodyItemParser<'_, (), SelectorParseErrorKind> for Block {
    fn parse_declarations(&self) -> bool {
        true
    }

    fn parse_qualified(&self) -> bool {
        true
    }
}

/// The selectors that `scraper` matches, and `&`.
struct Nesting;

impl selectors::Parser<'_> for Nesting {
    type Impl = Simple;
    type Error = SelectorParseErrorKind;

    fn parse_parent_selector(&self) -> bool {
        true
    }

    fn parse_is_and_where(&self) -> bool {
        true
    }

    fn parse_has(&self) -> bool {
        true
    }
}

/// The rest of the input, in lower case and without comments.
fn text(input: &mut Parser<'_>) -> Parsed<String> {
    let mut all = String::new();
    while let Ok(token) = input.next_including_whitespace() {
        all += &token.to_css_string();
        match token {
            Token::Function(_) | Token::ParenthesisBlock => {
                all += &(input.parse_nested_block(text)? + ")")
            }
            // `a:hover { … }` is a rule, not a declaration.
            Token::CurlyBracketBlock => return Err(ParseError::unexpected_token()),
            _ => {}
        }
    }
    Ok(all.trim().to_ascii_lowercase())
}

/// Whether a media query holds on a desktop's screen.
pub fn is_for_screen(query: &str) -> bool {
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

pub fn length(value: &str) -> Option<f32> {
    value.trim().trim_end_matches(|c: char| c.is_alphabetic() || c == '%').parse().ok()
}

/// Those that can change what a page says.
const PROPERTIES: [&str; 39] = [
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
    "color",
    "color-scheme",
    "-webkit-text-fill-color",
    "background-color",
    "background-image",
    "background-clip",
    "-webkit-background-clip",
    "box-shadow",
    "text-shadow",
    "-webkit-text-stroke",
    "-webkit-text-stroke-width",
    "mix-blend-mode",
    "filter",
    "position",
    "margin",
    "margin-top",
    "margin-bottom",
    "transform",
    "grid-area",
];
