/* Optimizer steps. One launch updates many tensors, a chunk for each block. */
#include "optimizer.h"
#include "runs.cuh"

DEVICE int tensor_of_block(const step_params &p) {
  int tensor = 0;
  for (int leap = STEP_MOST_TENSORS / 2; leap > 0; leap /= 2) {
    if (tensor + leap < p.tensor_count && p.first_blocks[tensor + leap] <= block_index())
      tensor += leap;
  }
  return tensor;
}

DEVICE double setting(const step_params &p, int i) {
  return read_control<double>(p.settings, i);
}

DEVICE bool is_skipped(const step_params &p) {
  return p.found_inf && *p.found_inf != 0;
}

/* The same run of each of a tensor's lists. */
template <class T>
struct step_run {
  static constexpr int N = pack_size<T>;
  void *const *lists;
  int64_t at, left;

  DEVICE bool has(int list) const {
    return lists[list];
  }
  DEVICE auto load(int list) const {
    return load_wide<N>(as<T>(lists[list]) + at, left);
  }
  DEVICE void store(int list, pack<wide<T>, N> values) const {
    store_narrow<N>(as<T>(lists[list]) + at, left, values);
  }
};

/* update(run, params, grads) changes the parameters of each of the block's runs. The gradients are
 * already unscaled, and include `decay` times the parameter. */
template <class T, class Update>
DEVICE void update_chunk(const step_params &p, int tensor, wide<T> decay, Update update) {
  using W = wide<T>;
  constexpr int N = pack_size<T>;
  W factor = W(p.maximize ? -1 : 1) / (p.grad_scale ? W(*p.grad_scale) : W(1));
  int64_t start = int64_t(block_index() - p.first_blocks[tensor]) * STEP_CHUNK;
  int64_t end = lesser<int64_t>(start + STEP_CHUNK, p.tensors[tensor].length);
  for (int64_t at = start + thread_index() * N; at < end; at += THREADS * N) {
    step_run<T> run = {p.tensors[tensor].lists, at, end - at};
    auto params = run.load(STEP_PARAM), grads = run.load(STEP_GRAD);
    UNROLL
    for (int i = 0; i < N; i++) {
      grads.at[i] *= factor;
      if (decay != 0) grads.at[i] += decay * params.at[i];
    }
    update(run, params.at, grads.at);
    run.store(STEP_PARAM, params);
  }
}

template <class T>
KERNEL void sgd_step(const step_params &p) {
  using W = wide<T>;
  constexpr int N = pack_size<T>;
  if (is_skipped(p)) return;
  W lr = W(setting(p, 0)), momentum = W(setting(p, 1)), undamped = W(1 - setting(p, 2));
  update_chunk<T>(p, tensor_of_block(p), W(setting(p, 3)), [&](step_run<T> run, W *param, W *g) {
    if (run.has(STEP_VELOCITY)) {
      auto v = run.load(STEP_VELOCITY);
      UNROLL
      for (int i = 0; i < N; i++) {
        v.at[i] = p.first_step ? g[i] : momentum * v.at[i] + undamped * g[i];
        g[i] = p.nesterov ? g[i] + momentum * v.at[i] : v.at[i];
      }
      run.store(STEP_VELOCITY, v);
    }
    UNROLL
    for (int i = 0; i < N; i++) param[i] -= lr * g[i];
  });
}

/* base^step by squaring, which for a whole step is far cheaper than pow. */
DEVICE double raised(double base, float step) {
  if (!(step >= 0 && step < 1 << 30) || step != int(step)) return pow(base, double(step));
  double power = 1;
  for (int left = int(step); left; left /= 2, base *= base) {
    if (left % 2) power *= base;
  }
  return power;
}

template <class T>
KERNEL void adam_step(const step_params &p) {
  using W = wide<T>;
  constexpr int N = pack_size<T>;
  if (is_skipped(p)) return;
  int tensor = tensor_of_block(p);
  double lr = setting(p, 0), beta1 = setting(p, 1), beta2 = setting(p, 2), decay = setting(p, 4);

  /* The last of a tensor's blocks to have read the count of steps is the one to raise it. */
  SHARED W pace, boost;
  if (thread_index() == 0) {
    float *count = as<float>(p.tensors[tensor].lists[STEP_COUNT]), step = *count + 1;
    pace = W(lr / (1 - raised(beta1, step)));
    boost = W(1 / sqrt(1 - raised(beta2, step)));
    fence_device();
    uint32_t blocks = p.first_blocks[tensor + 1] - p.first_blocks[tensor];
    if (atomic_add(p.tickets + tensor, 1u) == blocks - 1) {
      p.tickets[tensor] = 0;
      *count = step;
    }
  }
  sync_block();

  W rate1 = W(1 - beta1), rate2 = W(1 - beta2), kept2 = W(beta2), eps = W(setting(p, 3));
  W shrink = W(p.decoupled ? 1 - lr * decay : 1);
  update_chunk<T>(p, tensor, W(p.decoupled ? 0 : decay), [&](step_run<T> run, W *param, W *g) {
    auto m = run.load(STEP_VELOCITY), v = run.load(STEP_SQUARE);
    UNROLL
    for (int i = 0; i < N; i++) {
      m.at[i] += rate1 * (g[i] - m.at[i]);
      v.at[i] = kept2 * v.at[i] + rate2 * g[i] * g[i];
    }
    run.store(STEP_VELOCITY, m);
    run.store(STEP_SQUARE, v);
    if (run.has(STEP_MAX_SQUARE)) {
      auto most = run.load(STEP_MAX_SQUARE);
      UNROLL
      for (int i = 0; i < N; i++) {
        if (most.at[i] > v.at[i] || most.at[i] != most.at[i]) v.at[i] = most.at[i];
      }
      run.store(STEP_MAX_SQUARE, v);
    }
    UNROLL
    for (int i = 0; i < N; i++) {
      param[i] = param[i] * shrink - pace * m.at[i] / (sqrt(v.at[i]) * boost + eps);
    }
  });
}
