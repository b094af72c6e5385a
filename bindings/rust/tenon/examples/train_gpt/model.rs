//! A GPT, as two modules of our own.

use tenon::nn::{self, Layer, Members, Module};
use tenon::{Result, Tensor};

#[derive(Clone, Copy)]
pub struct Sizes {
    pub vocab: i64,
    pub length: i64,
    pub width: i64,
    pub heads: i64,
    pub layers: i64,
}

impl Sizes {
    /// About 0.8 million parameters.
    pub const fn small(vocab: i64) -> Self {
        Self {
            vocab,
            length: 128,
            width: 128,
            heads: 4,
            layers: 4,
        }
    }
}

#[derive(Clone)]
struct Block {
    norm1: Layer,
    norm2: Layer,
    qkv: Layer,
    proj: Layer,
    up: Layer,
    down: Layer,
    heads: i64,
}

impl Block {
    fn new(Sizes { width, heads, .. }: Sizes) -> Result<Self> {
        Ok(Self {
            norm1: nn::layer_norm(width)?,
            norm2: nn::layer_norm(width)?,
            qkv: nn::linear(width, 3 * width)?,
            proj: nn::linear(width, width)?,
            up: nn::linear(width, 4 * width)?,
            down: nn::linear(4 * width, width)?,
            heads,
        })
    }

    /// Lets each position read the ones before it.
    fn attend(&self, x: &Tensor) -> Result<Tensor> {
        let [batch, length, _] = x.dims()?;
        let qkv = self.qkv.call(x)?.view([batch, length, 3, self.heads, -1])?;
        let parts = qkv.permute([2, 0, 3, 1, 4])?.unbind()?;
        let (query, key, value) = (&parts[0], &parts[1], &parts[2]); // [batch, heads, length, _]
        let mixed = query.scaled_dot_product_attention_with(key, value, |o| o.is_causal(true))?;
        let mixed = mixed.transpose(1, 2)?.reshape([batch, length, -1])?;
        self.proj.call(&mixed)
    }

    fn feed_forward(&self, x: &Tensor) -> Result<Tensor> {
        self.down.call(&self.up.call(x)?.gelu()?)
    }
}

impl Module for Block {
    fn members(&mut self, members: &mut Members) {
        members
            .child("norm1", &mut self.norm1)
            .child("norm2", &mut self.norm2)
            .child("qkv", &mut self.qkv)
            .child("proj", &mut self.proj)
            .child("up", &mut self.up)
            .child("down", &mut self.down);
    }

    fn forward(&self, x: &Tensor) -> Result<Tensor> {
        let x = (x + self.attend(&self.norm1.call(x)?))?;
        &x + self.feed_forward(&self.norm2.call(&x)?)
    }
}

/// From tokens `[batch, length]` to the logits of the next ones, `[batch * length, vocab]`.
#[derive(Clone)]
pub struct Gpt {
    blocks: Layer,
    token: Layer,
    position: Layer,
    norm: Layer,
    head: Layer,
    positions: Tensor,
}

impl Gpt {
    pub fn new(sizes: Sizes) -> Result<Self> {
        let blocks = (0..sizes.layers).map(|_| Layer::new(Block::new(sizes)?));
        Ok(Self {
            blocks: nn::sequential(blocks.collect::<Result<Vec<_>>>()?)?,
            token: nn::embedding(sizes.vocab, sizes.width)?,
            position: nn::embedding(sizes.length, sizes.width)?,
            norm: nn::layer_norm(sizes.width)?,
            head: nn::linear(sizes.width, sizes.vocab)?,
            positions: tenon::arange(sizes.length)?,
        })
    }
}

impl Module for Gpt {
    fn members(&mut self, members: &mut Members) {
        members
            .child("token", &mut self.token)
            .child("position", &mut self.position)
            .child("blocks", &mut self.blocks)
            .child("norm", &mut self.norm)
            .child("head", &mut self.head)
            .transient_buffer("positions", &mut self.positions);
    }

    fn forward(&self, tokens: &Tensor) -> Result<Tensor> {
        let positions = self.positions.narrow(0, 0, tokens.size(1)?)?;
        let x = (self.token.call(tokens)? + self.position.call(&positions))?;
        let x = self.norm.call(&self.blocks.call(&x)?)?;
        self.head.call(&x)?.flatten_with(|o| o.end_dim(1))
    }
}
