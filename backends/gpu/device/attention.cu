/* Attention that never stores the scores. A block keeps one tile of queries (or of keys) and passes
 * over the tiles of the other side, so no two blocks write the same element. */
#include "attention_tiles.cuh"
#include "philox.cuh"

/* The block's head and tile, and what the head's scores depend on besides queries and keys. */
template <class T, int D, int R, bool DROPS>
struct attender : tiling<T, D, R> {
  using tiling<T, D, R>::ROWS;
  const attention_params &p;
  int64_t first;       /* the first row of the block's own tile */
  int64_t first_query; /* the head's, counting through all heads */

  /* Under a causal mask, late queries and early keys have the most work, so they start first. */
  DEVICE attender(const attention_params &params, bool owns_keys) : p(params) {
    auto [any_head, tile] = divide(block_index(), p.tiles);
    division split = divide(any_head, p.heads);
    this->batch = split.quotient;
    this->head = split.remainder;
    first = (owns_keys ? tile : p.tiles.value - 1 - tile) * ROWS;
    first_query = any_head * p.query.length;
  }

  /* The end of the keys that the block's own queries see. */
  DEVICE int keys_seen() const {
    return int(p.causal ? lesser(p.key.length, first + ROWS) : p.key.length);
  }

  DEVICE float score(float product, int query, int key) const {
    if (query >= int(p.query.length) || key >= int(p.key.length) || (p.causal && key > query)) {
      return -infinity<float>();
    }
    if (!p.mask) return product * p.scale;
    const int64_t *strides = p.mask_strides;
    int64_t at =
        this->batch * strides[0] + this->head * strides[1] + query * strides[2] + key * strides[3];
    return product * p.scale + widen(as<T>(p.mask)[at]);
  }

  /* What dropout multiplies a probability by. */
  DEVICE float survival(int query, int key) const {
    if constexpr (!DROPS) return 1;
    uint64_t element = (first_query + query) * p.key.length + key;
    auto words = philox(draw_of(p.state), element / 4);
    uint32_t word = element & 2 ? (element & 1 ? words.at[3] : words.at[2])
                                : (element & 1 ? words.at[1] : words.at[0]);
    return uniform_from(word) >= p.dropout_p ? p.dropout_boost : 0;
  }
};

/* Each query's sums are kept relative to its largest score so far, and rescaled when that grows. */
template <class T, int D, int R, bool DROPS>
KERNEL void attention(const attention_params &p) {
  using Block = attender<T, D, R, DROPS>;
  struct memory {
    typename Block::feature_tile queries, keys, values;
    typename Block::score_tile weights;
  } &shared = *as<memory>(dynamic_shared());
  Block block(p, false);
  block.load(shared.queries, p.query, block.first);

  typename Block::features outputs = {};
  auto largest = repeated<R>(-infinity<float>()), sums = repeated<R>(0.0f);
  for (int first_key = 0; first_key < block.keys_seen(); first_key += Block::ROWS) {
    block.load(shared.keys, p.key, first_key);
    block.load(shared.values, p.value, first_key);
    sync_block();
    typename Block::scores scores;
    block.compare(scores, shared.queries, shared.keys);
    UNROLL
    for (int i = 0; i < R; i++) {
      int query = int(block.first) + block.row(i);
      float most = largest.at[i];
      UNROLL
      for (int j = 0; j < R; j++) {
        scores[i][j] = block.score(scores[i][j], query, first_key + block.column(j));
        most = greater(most, scores[i][j]);
      }
      most = group_reduce(most, Block::SIDE, [](float a, float b) { return greater(a, b); });
      float origin = most == -infinity<float>() ? 0 : most, shrink = exp(largest.at[i] - origin);
      largest.at[i] = most;
      sums.at[i] *= shrink;
      UNROLL
      for (float &output : outputs[i].at) output *= shrink;
      UNROLL
      for (int j = 0; j < R; j++) {
        float weight = exp(scores[i][j] - origin);
        sums.at[i] += weight;
        shared.weights[block.row(i)][block.column(j)] =
            weight * block.survival(query, first_key + block.column(j));
      }
    }
    sync_block();
    block.mix(outputs, shared.weights, shared.values);
    sync_block();
  }

  UNROLL
  for (int i = 0; i < R; i++) {
    int64_t query = block.first + block.row(i);
    float sum = group_sum(sums.at[i], Block::SIDE), share = 1 / sum;
    UNROLL
    for (float &output : outputs[i].at) output = sum == 0 ? 0 : output * share;
    if (block.x() == 0 && query < p.query.length) {
      p.logsumexp[block.first_query + query] = sum == 0 ? 0 : largest.at[i] + log(sum);
    }
  }
  block.store(p.output, block.first, outputs);
}

/* With P the probabilities, dP = grad_output @ value^T and dS = P * (dP - overlap) * scale:
 *
 *   grad_query = dS @ key      grad_key = dS^T @ query      grad_value = P^T @ grad_output
 *
 * Each side has a matcher (query, key) and a carrier (grad_output, value), so one program serves
 * both. The queries' side runs first, and leaves the overlaps for the keys'. */
template <class T, int D, int R, bool DROPS, bool OWNS_KEYS>
KERNEL void attention_backward(const attention_params &p) {
  using Block = attender<T, D, R, DROPS>;
  constexpr int ROWS = Block::ROWS;
  struct memory {
    typename Block::feature_tile own_matchers, own_carriers, matchers, carriers;
    typename Block::score_tile grad_scores, probabilities;
  } &shared = *as<memory>(dynamic_shared());
  Block block(p, OWNS_KEYS);
  block.load(shared.own_matchers, OWNS_KEYS ? p.key : p.query, block.first);
  block.load(shared.own_carriers, OWNS_KEYS ? p.value : p.grad_output, block.first);

  /* These are for the thread's queries: its rows, or its columns if the block owns keys. */
  float logsumexp[R], overlap[R];
  auto of_query = [&](const float *values, int64_t query) {
    return query < p.query.length ? values[block.first_query + query] : 0;
  };
  if constexpr (!OWNS_KEYS) {
    UNROLL
    for (int i = 0; i < R; i++) {
      int64_t query = block.first + block.row(i);
      auto output = block.read(p.output, query), grad = block.read(p.grad_output, query);
      float sum = 0;
      UNROLL
      for (int c = 0; c < Block::RUN; c++) sum += output.at[c] * grad.at[c];
      overlap[i] = group_sum(sum, Block::SIDE);
      logsumexp[i] = of_query(p.logsumexp, query);
      if (block.x() == 0 && query < p.query.length)
        p.overlap[block.first_query + query] = overlap[i];
    }
  }

  typename Block::features grad_matchers = {}, grad_values = {};
  int end = OWNS_KEYS ? int(p.query.length) : block.keys_seen();
  for (int first = OWNS_KEYS && p.causal ? int(block.first) : 0; first < end; first += ROWS) {
    block.load(shared.matchers, OWNS_KEYS ? p.query : p.key, first);
    block.load(shared.carriers, OWNS_KEYS ? p.grad_output : p.value, first);
    if constexpr (OWNS_KEYS) {
      UNROLL
      for (int j = 0; j < R; j++) {
        logsumexp[j] = of_query(p.logsumexp, first + block.column(j));
        overlap[j] = of_query(p.overlap, first + block.column(j));
      }
    }
    sync_block();
    typename Block::scores products, grad_probabilities;
    block.compare(products, shared.own_matchers, shared.matchers);
    block.compare(grad_probabilities, shared.own_carriers, shared.carriers);
    UNROLL
    for (int i = 0; i < R; i++) {
      UNROLL
      for (int j = 0; j < R; j++) {
        int own = int(block.first) + block.row(i), other = first + block.column(j);
        int query = OWNS_KEYS ? other : own, key = OWNS_KEYS ? own : other, at = OWNS_KEYS ? j : i;
        float probability = exp(block.score(products[i][j], query, key) - logsumexp[at]);
        float survival = block.survival(query, key);
        shared.grad_scores[block.row(i)][block.column(j)] =
            probability * (grad_probabilities[i][j] * survival - overlap[at]) * p.scale;
        if (OWNS_KEYS) shared.probabilities[block.row(i)][block.column(j)] = probability * survival;
      }
    }
    sync_block();
    block.mix(grad_matchers, shared.grad_scores, shared.matchers);
    if constexpr (OWNS_KEYS) block.mix(grad_values, shared.probabilities, shared.carriers);
    sync_block();
  }
  block.store(OWNS_KEYS ? p.grad_key : p.grad_query, block.first, grad_matchers);
  if constexpr (OWNS_KEYS) block.store(p.grad_value, block.first, grad_values);
}
