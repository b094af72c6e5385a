# A GPT, as two layers of our own. Sizes are (features, position, example).

using Tenon

struct Block
    norm1::Layer
    norm2::Layer
    qkv::Layer
    proj::Layer
    up::Layer
    down::Layer
    heads::Int
end

Block(width; heads) = Block(
    LayerNorm(width), LayerNorm(width), Linear(width, 3width), Linear(width, width),
    Linear(width, 4width), Linear(4width, width), heads)

"Lets each position read the ones before it: (3width, length, batch) -> (width, length, batch)"
function attend(qkv, heads)
    _, length, batch = size(qkv)
    parts = permutedims(reshape(qkv, :, heads, 3, length, batch), (1, 4, 2, 5, 3))
    query, key, value = eachslice(parts; dims=5)  # each (width ÷ heads, length, heads, batch)
    mixed = scaled_dot_product_attention(query, key, value; is_causal=true)
    return reshape(permutedims(mixed, (1, 3, 2, 4)), :, length, batch)
end

attention(block, x) = x + block.proj(attend(block.qkv(block.norm1(x)), block.heads))
feed_forward(block, x) = x + block.down(gelu(block.up(block.norm2(x))))

(block::Block)(x) = feed_forward(block, attention(block, x))

struct GPT
    token::Layer
    position::Layer
    blocks::Layer
    norm::Layer
    head::Layer
    positions::Tensor  # a buffer, so that 1, 2, 3... follows the model to any device
end

function GPT(; vocab, length, width=128, heads=4, layers=4)
    blocks = Sequential((Block(width; heads) for _ in 1:layers)...)
    gpt = GPT(Embedding(vocab, width), Embedding(length, width), blocks, LayerNorm(width),
              Linear(width, vocab), Tensor(1:length))
    return Layer(gpt; transient=(:positions,))
end

embed(gpt, tokens) = gpt.token(tokens) .+ gpt.position(view(gpt.positions, axes(tokens, 1)))

# The logits of the token after each one: (length, batch) -> (vocab, length * batch)
(gpt::GPT)(tokens) = flatten(gpt.head(gpt.norm(gpt.blocks(embed(gpt, tokens)))); start_dim=2)
