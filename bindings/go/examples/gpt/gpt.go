// Package gpt is a small GPT, as two modules of our own.
//
// A Forward method releases nothing, since it runs in a scope. It checks no errors either: after
// the first one, every call does nothing.
package gpt

import tenon "tenon.local/tenon.git/bindings/go"

// Sizes describes a model.
type Sizes struct{ Vocab, Length, Width, Heads, Layers int }

type block struct {
	Norm1, Norm2, QKV, Proj, Up, Down *tenon.Module

	heads int
}

func newBlock(cx *tenon.Context, sizes Sizes) *tenon.Module {
	width := sizes.Width
	return tenon.NewModule(cx, block{
		Norm1: tenon.NewLayerNorm(cx, []int{width}),
		Norm2: tenon.NewLayerNorm(cx, []int{width}),
		QKV:   tenon.NewLinear(cx, width, 3*width),
		Proj:  tenon.NewLinear(cx, width, width),
		Up:    tenon.NewLinear(cx, width, 4*width),
		Down:  tenon.NewLinear(cx, 4*width, width),
		heads: sizes.Heads,
	})
}

func (b block) Forward(cx *tenon.Context, x *tenon.Tensor) *tenon.Tensor {
	x = x.Add(cx, b.Proj.Call(cx, b.attend(cx, b.QKV.Call(cx, b.Norm1.Call(cx, x)))))
	return x.Add(cx, b.Down.Call(cx, b.Up.Call(cx, b.Norm2.Call(cx, x)).GELU(cx)))
}

// attend lets each position read the ones before it: [batch, length, 3*width] to [batch, length,
// width].
func (b block) attend(cx *tenon.Context, qkv *tenon.Tensor) *tenon.Tensor {
	batch, length := qkv.Size(cx, 0), qkv.Size(cx, 1)
	parts := qkv.View(cx, batch, length, 3, b.heads, -1).Permute(cx, 2, 0, 3, 1, 4).Unbind(cx, 0)
	if cx.Err() != nil {
		return nil
	}
	query, key, value := parts[0], parts[1], parts[2] // each [batch, heads, length, width/heads]
	causal := tenon.ScaledDotProductAttentionOptions{IsCausal: true}
	mixed := query.ScaledDotProductAttention(cx, key, value, causal)
	return mixed.Transpose(cx, 1, 2).Reshape(cx, batch, length, -1)
}

type model struct {
	Token, Position, Blocks, Norm, Head *tenon.Module

	Positions *tenon.Tensor `tenon:",transient"` // as a buffer, 0, 1, 2... follows the model
}

// New returns a model from tokens [batch, length] to the logits of the ones after them,
// [batch*length, vocab].
func New(cx *tenon.Context, sizes Sizes) *tenon.Module {
	blocks := tenon.NewSequential(cx)
	for range sizes.Layers {
		blocks.SequentialAppend(cx, newBlock(cx, sizes))
	}
	return tenon.NewModule(cx, model{
		Token:     tenon.NewEmbedding(cx, sizes.Vocab, sizes.Width),
		Position:  tenon.NewEmbedding(cx, sizes.Length, sizes.Width),
		Blocks:    blocks,
		Norm:      tenon.NewLayerNorm(cx, []int{sizes.Width}),
		Head:      tenon.NewLinear(cx, sizes.Width, sizes.Vocab),
		Positions: cx.Arange(sizes.Length),
	})
}

func (m model) Forward(cx *tenon.Context, tokens *tenon.Tensor) *tenon.Tensor {
	positions := m.Positions.Narrow(cx, 0, 0, tokens.Size(cx, 1))
	x := m.Token.Call(cx, tokens).Add(cx, m.Position.Call(cx, positions)) // [batch, length, width]
	return m.Head.Call(cx, m.Norm.Call(cx, m.Blocks.Call(cx, x))).Flatten(cx, 0, 1)
}
