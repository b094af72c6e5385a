#include "runner/cases/inputs.h"

#include <inttypes.h>
#include <string.h>

#include "runner/manifest.h"

/* What gaps hold, so that reading one spoils the result: NaN, true, or a large integer. */
static int gap_byte(tn_dtype dtype) {
  return is_floating(dtype) ? 0xFF : dtype == TN_BOOL ? 1 : 0x5A;
}

static int64_t position_of(const struct tensor_spec *spec, int64_t index) {
  if (!spec->has_strides) return spec->offset + index;
  return spec->offset + strided_position(index, spec->shape, spec->strides, spec->ndim);
}

static void make_image(struct trial *trial, struct input *input) {
  const struct tensor_spec *spec = &input->spec;
  size_t size = tn_dtype_size(spec->dtype);
  input->span = spec->numel ? position_of(spec, spec->numel - 1) + 1 : spec->offset;
  if (spec->storage) input->span = (int64_t)json_array_size(spec->storage);
  input->image = trial_allocate(trial, input->span, size);
  if (spec->has_strides || spec->offset) {
    memset(input->image, gap_byte(spec->dtype), input->span * size);
  }
  for (size_t i = 0; i < json_array_size(spec->storage); i++) {
    struct number value;
    read_number(json_array_get(spec->storage, i), &value);
    store_element(spec->dtype, input->image, (int64_t)i, value);
  }
  for (int64_t i = 0; i < spec->numel; i++) {
    store_element(spec->dtype, input->image, position_of(spec, i), spec_element(spec, i));
  }
}

struct input *make_input(struct trial *trial, const char *name, json_t *json) {
  tn_context *cx = trial->cx;
  struct input *input = trial_allocate(trial, 1, sizeof *input);
  const struct tensor_spec *spec = &input->spec;
  if (!read_tensor_spec(trial, name, json, &input->spec)) return NULL;
  if (spec->source == NO_VALUES && spec->numel > 0) {
    fail(trial->outcome, "bad case: %s: an input needs \"data\", \"fill\" or \"seed\"", name);
    return NULL;
  }
  make_image(trial, input);
  if (spec->has_strides || spec->offset) {
    input->storage = tn_from_data(cx, input->image, spec->dtype, &input->span, 1, NULL);
    input->tensor = tn_detach(cx, tn_as_strided(cx, input->storage, spec->shape, spec->ndim,
                                                spec->strides, spec->ndim, &spec->offset));
  } else {
    input->storage = tn_from_data(cx, input->image, spec->dtype, spec->shape, spec->ndim, NULL);
    input->tensor = input->storage;
  }
  if (flag_of(json, "requires_grad")) tn_requires_grad_(cx, input->tensor, true);
  input->name = name;
  input->next = trial->inputs;
  trial->inputs = input;
  return succeeded(trial->outcome, cx, trial_text(trial, "making %s", name)) ? input : NULL;
}

static bool is_intact(struct trial *trial, const struct input *input) {
  const struct tensor_spec *spec = &input->spec;
  size_t size = tn_dtype_size(spec->dtype);
  char *now = trial_allocate(trial, input->span, size);
  tn_to_data(trial->cx, input->storage, spec->dtype, now, input->span);
  if (!succeeded(trial->outcome, trial->cx, "reading the inputs back")) return false;
  for (int64_t i = 0; input->written && i < spec->numel; i++) {
    size_t start = position_of(spec, i) * size;
    memcpy(now + start, input->image + start, size);
  }
  if (memcmp(now, input->image, input->span * size) == 0) return true;

  int64_t at = 0;
  while (memcmp(now + at * size, input->image + at * size, size) == 0) at++;
  return fail(
      trial->outcome, "%s was changed%s: position %" PRId64 " of its storage went from %g to %g",
      input->name, input->written ? " outside its elements" : "", at,
      load_element(spec->dtype, input->image, at).real, load_element(spec->dtype, now, at).real);
}

bool inputs_are_intact(struct trial *trial) {
  for (const struct input *input = trial->inputs; input; input = input->next) {
    if (!is_intact(trial, input)) return false;
  }
  return true;
}
