#include "optimizer/updates.h"

#include "simd/vec.h"

void CPU_VARIANT(cpu_sgd_update)(const cpu_update_settings *settings, void *const *arrays,
                                 int64_t count) {
  const real *grads = arrays[CPU_GRAD];
  real *params = arrays[CPU_PARAM], *velocities = arrays[CPU_VELOCITY];
  const real factor = settings->grad_factor, lr = settings->lr, decay = settings->weight_decay;
  const real momentum = settings->momentum, undamped = 1 - settings->dampening;
  const bool nesterov = settings->nesterov, first_step = settings->first_step;
  VEC_FOR(i, lanes, count, {
    vec p = vec_stream(params + i, lanes), g = vec_stream(grads + i, lanes) * factor;
    if (decay != 0) g += decay * p;
    if (velocities) {
      vec v = first_step ? g : momentum * vec_stream(velocities + i, lanes) + undamped * g;
      vec_store_part(velocities + i, v, lanes);
      g = nesterov ? g + momentum * v : v;
    }
    vec_store_part(params + i, p - lr * g, lanes);
  });
}

void CPU_VARIANT(cpu_adam_update)(const cpu_update_settings *settings, void *const *arrays,
                                  int64_t count) {
  const real *grads = arrays[CPU_GRAD];
  real *params = arrays[CPU_PARAM], *averages = arrays[CPU_VELOCITY];
  real *squares = arrays[CPU_SQUARE], *max_squares = arrays[CPU_MAX_SQUARE];
  const real factor = settings->grad_factor, eps = settings->eps, beta2 = settings->beta2;
  const real rate1 = 1 - settings->beta1, rate2 = 1 - settings->beta2;
  const real decay = settings->decoupled ? 0 : settings->weight_decay;
  const real shrink = settings->decoupled ? 1 - settings->lr * settings->weight_decay : 1;
  const real step = settings->lr / settings->correction1, boost = 1 / sqrt(settings->correction2);
  VEC_FOR(i, lanes, count, {
    vec p = vec_stream(params + i, lanes), g = vec_stream(grads + i, lanes) * factor;
    if (decay != 0) g += decay * p;
    vec m = vec_stream(averages + i, lanes);
    m += rate1 * (g - m);
    vec v = beta2 * vec_stream(squares + i, lanes) + rate2 * g * g;
    vec_store_part(averages + i, m, lanes);
    vec_store_part(squares + i, v, lanes);
    if (max_squares) {
      v = vec_maximum(v, vec_stream(max_squares + i, lanes));
      vec_store_part(max_squares + i, v, lanes);
    }
    vec_store_part(params + i, p * shrink - step * m / (vec_sqrt(v) * boost + eps), lanes);
  });
}
