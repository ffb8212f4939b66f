//! What a folder of sentence-transformers says about its model, in the layouts before and after 5.4.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::Value;

/// How a text becomes a vector, apart from the transformer itself.
pub struct Description {
    pub(crate) pools_by_mean: bool,
    /// `None` if only the model's own size limits it.
    pub(crate) max_tokens: Option<usize>,
    pub(crate) wants_lower_case: bool,
    /// What the model wants before a query.
    pub query_prompt: String,
    /// What it wants before a passage.
    pub passage_prompt: String,
    /// The steps that we lack, and without which the vectors are not the model's.
    pub lacking: Vec<String>,
}

/// Null if there is no such file.
pub(crate) fn read_json(path: &Path) -> Result<Value> {
    let read = || match std::fs::read_to_string(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => anyhow::Ok(Value::Null),
        text => Ok(serde_json::from_str(text?.trim_start_matches('\u{feff}'))?),
    };
    read().with_context(|| path.display().to_string())
}

impl Description {
    pub(crate) fn read(folder: &Path) -> Result<Self> {
        let modules = read_json(&folder.join("modules.json"))?;
        let mut pooling_folder = "1_Pooling";
        let mut lacking = Vec::new();
        for module in modules.as_array().into_iter().flatten() {
            match module["type"].as_str().unwrap_or_default().rsplit('.').next().unwrap_or_default()
            {
                "Transformer" | "Normalize" => {}
                "Pooling" => pooling_folder = module["path"].as_str().unwrap_or(pooling_folder),
                other => lacking.push(format!("the module {other}")),
            }
        }

        let pooling = read_json(&folder.join(pooling_folder).join("config.json"))?;
        let switches =
            pooling.as_object().into_iter().flatten().filter(|(_, is_on)| **is_on == true);
        let mut modes: Vec<_> =
            switches.filter_map(|(key, _)| key.strip_prefix("pooling_mode_")).collect();
        let named = &pooling["pooling_mode"];
        modes.extend(
            named
                .as_array()
                .map_or(std::slice::from_ref(named), Vec::as_slice)
                .iter()
                .filter_map(Value::as_str),
        );
        let pools_by_mean = match modes[..] {
            ["mean" | "mean_tokens"] => true,
            ["cls" | "cls_token"] => false,
            [] => bail!("{pooling_folder}/config.json is missing, or names no pooling"),
            _ => bail!("only CLS or mean pooling is supported, not {}", modes.join(" with ")),
        };

        let general = read_json(&folder.join("config_sentence_transformers.json"))?;
        let prompt = |names: &[&str]| {
            let names = names.iter().copied().chain(general["default_prompt_name"].as_str());
            names
                .filter_map(|name| general["prompts"][name].as_str())
                .find(|text| !text.is_empty())
                .unwrap_or_default()
                .to_owned()
        };
        let query_prompt = prompt(&["query"]);
        let passage_prompt = prompt(&["document", "passage", "corpus"]);
        if pooling["include_prompt"] == false
            && !(query_prompt.is_empty() && passage_prompt.is_empty())
        {
            lacking.push("pooling without the prompt".into());
        }
        lacking.extend(general["truncate_dim"].is_number().then(|| "truncate_dim".into()));

        let sentence = read_json(&folder.join("sentence_bert_config.json"))?;
        let length = match sentence["max_seq_length"].as_f64() {
            None => read_json(&folder.join("tokenizer_config.json"))?["model_max_length"].as_f64(),
            length => length,
        };
        let max_tokens = length.map(|length| length as usize);
        let wants_lower_case = sentence["do_lower_case"] == true;
        Ok(Self {
            pools_by_mean,
            max_tokens,
            wants_lower_case,
            query_prompt,
            passage_prompt,
            lacking,
        })
    }
}
