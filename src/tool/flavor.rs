/// Whose rules a JSON Schema keeps. All but `Plain` describe a flat form, without recursion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flavor {
    /// The language's own form, in standard JSON Schema.
    Plain,
    /// OpenAI's tools with `strict: true`.
    OpenAiStrict,
    /// Anthropic's tools, strict or not.
    Anthropic,
    /// The `parameters` of Gemini's function declarations.
    Gemini,
}

impl Flavor {
    /// The name of each.
    pub const NAMES: [&str; 4] = ["plain", "openai-strict", "anthropic", "gemini"];

    /// The flavour with this name.
    pub fn from_name(name: &str) -> Option<Self> {
        let all = [Self::Plain, Self::OpenAiStrict, Self::Anthropic, Self::Gemini];
        all.into_iter().zip(Self::NAMES).find_map(|(flavor, own)| (own == name).then_some(flavor))
    }
}
