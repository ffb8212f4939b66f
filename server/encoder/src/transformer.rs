//! The BERT encoder stack, for one text at a time, so that nothing is padded or masked.

use anyhow::{Result, anyhow, ensure};
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::{Matrix, NdTensorView};
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};
use serde::Deserialize;

use crate::weights::{Table, Weights};

#[derive(Deserialize)]
pub(crate) struct Config {
    model_type: String,
    hidden_act: String,
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    layer_norm_eps: f32,
    #[serde(default)]
    pad_token_id: usize,
}

pub(crate) struct Transformer {
    config: Config,
    words: Table,
    positions: Table,
    first_position: usize,
    token_type: Vec<f32>,
    norm: Norm,
    layers: Vec<Layer>,
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    attended: Linear,
    attended_norm: Norm,
    expand: Linear,
    contract: Linear,
    output_norm: Norm,
}

struct Linear {
    weight: PackedBMatrix<f32>,
    bias: Vec<f32>,
    inputs: usize,
}

struct Norm {
    weight: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Transformer {
    pub(crate) fn load(config: Config, bytes: &[u8]) -> Result<Self> {
        ensure!(
            ["bert", "xlm-roberta"].contains(&&*config.model_type),
            "only BERT and XLM-RoBERTa are supported, not {}",
            config.model_type
        );
        ensure!(
            config.hidden_act == "gelu",
            "the activation {} is not supported",
            config.hidden_act
        );
        let width = config.hidden_size;
        let inner = config.intermediate_size;
        ensure!(
            width > 0 && inner > 0 && width.is_multiple_of(config.num_attention_heads),
            "the configured sizes do not fit together"
        );

        let weights = Weights::new(bytes)?;
        let gemm = GemmExecutor::<f32, f32, f32>::new();
        let norm = |name: &str| {
            let [weight, bias] = ["weight", "bias"]
                .map(|part| weights.floats(&format!("{name}.LayerNorm.{part}"), 1, width));
            anyhow::Ok(Norm { weight: weight?, bias: bias?, epsilon: config.layer_norm_eps })
        };
        let layer = |index| {
            let path = |name: &str| format!("encoder.layer.{index}.{name}");
            let linear = |name: &str, inputs, outputs| {
                let weight = weights.floats(&path(&format!("{name}.weight")), outputs, inputs)?;
                let weight = gemm.prepack_b(matrix(&weight, [inputs, outputs], [1, inputs])?);
                anyhow::Ok(Linear {
                    weight,
                    bias: weights.floats(&path(&format!("{name}.bias")), 1, outputs)?,
                    inputs,
                })
            };
            Ok(Layer {
                query: linear("attention.self.query", width, width)?,
                key: linear("attention.self.key", width, width)?,
                value: linear("attention.self.value", width, width)?,
                attended: linear("attention.output.dense", width, width)?,
                attended_norm: norm(&path("attention.output"))?,
                expand: linear("intermediate.dense", width, inner)?,
                contract: linear("output.dense", inner, width)?,
                output_norm: norm(&path("output"))?,
            })
        };
        Ok(Self {
            words: weights.table("embeddings.word_embeddings.weight", width)?,
            positions: weights.table("embeddings.position_embeddings.weight", width)?,
            first_position: if config.model_type == "bert" { 0 } else { config.pad_token_id + 1 },
            token_type: weights.table("embeddings.token_type_embeddings.weight", width)?.row(0)?,
            norm: norm("embeddings")?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            config,
        })
    }

    pub(crate) fn width(&self) -> usize {
        self.config.hidden_size
    }

    pub(crate) fn max_tokens(&self) -> usize {
        self.positions.rows().saturating_sub(self.first_position)
    }

    /// The final state of each token, or of the first alone, which saves most of the last layer.
    pub(crate) fn run(&self, tokens: &[u32], all_tokens: bool) -> Result<Vec<f32>> {
        ensure!(!tokens.is_empty(), "the tokenizer gave no tokens");
        let gemm = GemmExecutor::new();
        let mut states = Vec::with_capacity(tokens.len() * self.width());
        for (position, &token) in (self.first_position..).zip(tokens) {
            let word = self.words.row(token as usize)?;
            let place = self.positions.row(position)?;
            states.extend(
                word.iter()
                    .zip(place)
                    .zip(&self.token_type)
                    .map(|((word, place), kind)| word + place + kind),
            );
        }
        self.norm.apply(&mut states);

        for (index, layer) in self.layers.iter().enumerate() {
            let [keys, values] =
                [&layer.key, &layer.value].map(|linear| linear.apply(&gemm, &states));
            if !all_tokens && index + 1 == self.layers.len() {
                states.truncate(self.width());
            }
            let mixed =
                self.attention(&gemm, &layer.query.apply(&gemm, &states)?, &keys?, &values?)?;
            layer.attended.add_to(&gemm, &mixed, &mut states, 1.0)?;
            layer.attended_norm.apply(&mut states);

            let mut expanded = layer.expand.apply(&gemm, &states)?;
            Gelu {}.map_mut(&mut expanded);
            layer.contract.add_to(&gemm, &expanded, &mut states, 1.0)?;
            layer.output_norm.apply(&mut states);
        }
        Ok(states)
    }

    fn attention(
        &self,
        gemm: &GemmExecutor,
        queries: &[f32],
        keys: &[f32],
        values: &[f32],
    ) -> Result<Vec<f32>> {
        let width = self.width();
        let size = self.width() / self.config.num_attention_heads;
        let rows = queries.len() / width;
        let tokens = keys.len() / width;
        let mut mixed = vec![0.0; queries.len()];
        let mut scores = vec![0.0; rows * tokens];
        let mut head = vec![0.0; rows * size];
        let multiply = |out: &mut [f32], a: Matrix<'_>, b: Matrix<'_>, alpha| {
            gemm.gemm(
                out,
                GemmInputA::Unpacked(a),
                GemmInputB::Unpacked(b),
                GemmOptions { alpha, ..Default::default() },
            )
        };
        for start in (0..width).step_by(size) {
            let query = matrix(&queries[start..], [rows, size], [width, 1])?;
            let key = matrix(&keys[start..], [size, tokens], [1, width])?;
            multiply(&mut scores, query, key, (size as f32).sqrt().recip())?;
            for row in scores.chunks_exact_mut(tokens) {
                Softmax::new_mut(row).dispatch();
            }
            let value = matrix(&values[start..], [tokens, size], [width, 1])?;
            multiply(&mut head, matrix(&scores, [rows, tokens], [tokens, 1])?, value, 1.0)?;
            for (row, part) in mixed.chunks_exact_mut(width).zip(head.chunks_exact(size)) {
                row[start..start + size].copy_from_slice(part);
            }
        }
        Ok(mixed)
    }
}

impl Linear {
    fn apply(&self, gemm: &GemmExecutor, input: &[f32]) -> Result<Vec<f32>> {
        let mut output = vec![0.0; input.len() / self.inputs * self.bias.len()];
        self.add_to(gemm, input, &mut output, 0.0).map(|()| output)
    }

    /// `output = beta × output + input × weight + bias`.
    fn add_to(
        &self,
        gemm: &GemmExecutor,
        input: &[f32],
        output: &mut [f32],
        beta: f32,
    ) -> Result<()> {
        let input = matrix(input, [input.len() / self.inputs, self.inputs], [self.inputs, 1])?;
        let options =
            GemmOptions { beta, bias: Some(BiasVector::Row(&self.bias)), ..Default::default() };
        Ok(gemm.gemm(
            output,
            GemmInputA::Unpacked(input),
            GemmInputB::Packed(&self.weight),
            options,
        )?)
    }
}

impl Norm {
    fn apply(&self, states: &mut [f32]) {
        for row in states.chunks_exact_mut(self.weight.len()) {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.weight),
                element_bias: Some(&self.bias),
                bias: 0.0,
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}

fn matrix(data: &[f32], shape: [usize; 2], strides: [usize; 2]) -> Result<Matrix<'_>> {
    NdTensorView::from_slice_with_strides(shape, data, strides).map_err(|error| anyhow!("{error}"))
}
