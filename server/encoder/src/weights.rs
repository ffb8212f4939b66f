//! Tensors out of a safetensors file.

use anyhow::{Result, bail, ensure};
use half::{bf16, f16};
use safetensors::{Dtype, SafeTensors};

pub(crate) struct Weights<'a>(SafeTensors<'a>);

/// A matrix in the file's own precision. The vocabulary is most of a model and is only looked up,
/// so widening it would double the memory for nothing.
pub(crate) struct Table {
    bytes: Vec<u8>,
    dtype: Dtype,
    row_bytes: usize,
}

impl<'a> Weights<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Result<Self> {
        Ok(Self(SafeTensors::deserialize(bytes)?))
    }

    pub(crate) fn table(&self, name: &str, width: usize) -> Result<Table> {
        let tensor = self.0.tensor(name)?;
        ensure!(
            tensor.shape().last() == Some(&width),
            "{name} has the shape {:?}, against the configuration",
            tensor.shape()
        );
        ensure!(
            [Dtype::F32, Dtype::F16, Dtype::BF16].contains(&tensor.dtype()),
            "{name} is of the unsupported type {}",
            tensor.dtype()
        );
        Ok(Table {
            bytes: tensor.data().to_vec(),
            dtype: tensor.dtype(),
            row_bytes: width * tensor.dtype().bitsize() / 8,
        })
    }

    pub(crate) fn floats(&self, name: &str, rows: usize, width: usize) -> Result<Vec<f32>> {
        let table = self.table(name, width)?;
        ensure!(
            table.rows() == rows,
            "{name} has {} rows, against the configuration",
            table.rows()
        );
        Ok(widen(&table.bytes, table.dtype))
    }
}

impl Table {
    pub(crate) fn rows(&self) -> usize {
        self.bytes.len() / self.row_bytes
    }

    pub(crate) fn row(&self, index: usize) -> Result<Vec<f32>> {
        match self.bytes.chunks_exact(self.row_bytes).nth(index) {
            Some(row) => Ok(widen(row, self.dtype)),
            None => bail!("the tokenizer does not belong to this model"),
        }
    }
}

fn widen(bytes: &[u8], dtype: Dtype) -> Vec<f32> {
    let halves = bytes.as_chunks().0.iter();
    match dtype {
        Dtype::BF16 => halves.map(|half| bf16::from_le_bytes(*half).to_f32()).collect(),
        Dtype::F16 => halves.map(|half| f16::from_le_bytes(*half).to_f32()).collect(),
        _ => bytes.as_chunks().0.iter().map(|float| f32::from_le_bytes(*float)).collect(),
    }
}
