#include "runner/cases/expectation.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "runner/cases/tensor_spec.h"
#include "runner/manifest.h"

/* A block's sum may be off by this many times the root of its elements' squared allowances. */
enum { BLOCK_MARGIN = 4 };

/* A tensor under judgement. */
struct subject {
  struct trial *trial;
  const char *name;
  tn_tensor *tensor;
  struct tensor_spec expected;
  struct tolerance tolerance;
  const void *elements;
};

static struct tolerance tolerance_for(const struct trial *trial, tn_dtype dtype) {
  struct tolerance tolerance = default_tolerance(dtype);
  if (!is_floating(dtype)) return tolerance;
  json_t *rtol = json_object_get(trial->record, "rtol");
  json_t *atol = json_object_get(trial->record, "atol");
  if (rtol) tolerance.relative = json_number_value(rtol);
  if (atol) tolerance.absolute = json_number_value(atol);
  return tolerance;
}

static struct number element_at(const struct subject *subject, int64_t index) {
  return load_element(subject->expected.dtype, subject->elements, index);
}

static bool has_device(const struct subject *subject) {
  const struct trial *trial = subject->trial;
  json_t *asked = json_object_get(json_object_get(trial->record, "args"), "device");
  char device[DEVICE_NAME_CAPACITY] = "";
  tn_device_of(trial->cx, subject->tensor, device, sizeof device);
  return json_is_string(asked) || strcmp(device, trial->target->device) == 0 ||
         fail(trial->outcome, "%s is on %s, not on %s", subject->name, device,
              trial->target->device);
}

static bool has_layout(const struct subject *subject) {
  const struct trial *trial = subject->trial;
  const struct tensor_spec *expected = &subject->expected;
  int64_t shape[TN_MAX_DIMS], strides[TN_MAX_DIMS];
  tn_dtype dtype = tn_dtype_of(trial->cx, subject->tensor);
  int64_t ndim = tn_shape(trial->cx, subject->tensor, shape, TN_MAX_DIMS);
  tn_strides(trial->cx, subject->tensor, strides, TN_MAX_DIMS);
  if (!succeeded(trial->outcome, trial->cx, subject->name)) return false;
  if (dtype != expected->dtype || ndim != expected->ndim ||
      memcmp(shape, expected->shape, ndim * sizeof *shape) != 0) {
    return fail(trial->outcome, "%s is %s %s, expected %s %s", subject->name, tn_dtype_name(dtype),
                describe_list(shape, ndim).text, tn_dtype_name(expected->dtype),
                describe_list(expected->shape, expected->ndim).text);
  }
  for (int64_t dim = 0; expected->has_strides && dim < ndim; dim++) {
    if (shape[dim] > 1 && strides[dim] != expected->strides[dim]) {
      return fail(trial->outcome, "%s has strides %s, expected %s", subject->name,
                  describe_list(strides, ndim).text, describe_list(expected->strides, ndim).text);
    }
  }
  return true;
}

static bool conclude(const struct subject *subject, const struct comparison *comparison) {
  return comparison->wrong == 0 ||
         fail(subject->trial->outcome, "%s: %s", subject->name,
              describe_worst(comparison, subject->expected.shape, subject->expected.ndim).text);
}

static bool has_elements(const struct subject *subject) {
  const struct tensor_spec *expected = &subject->expected;
  struct comparison comparison = {.dtype = expected->dtype, .tolerance = subject->tolerance};
  for (int64_t i = 0; expected->source != NO_VALUES && i < expected->numel; i++) {
    compare_element(&comparison, i, element_at(subject, i),
                    rounded_to(expected->dtype, spec_element(expected, i)));
  }
  return conclude(subject, &comparison);
}

static bool has_samples(const struct subject *subject, json_t *samples) {
  const struct tensor_spec *expected = &subject->expected;
  json_t *indices = json_object_get(samples, "index"), *data = json_object_get(samples, "data");
  struct comparison comparison = {.dtype = expected->dtype, .tolerance = subject->tolerance};
  bool valid = json_is_array(data) && json_array_size(data) == json_array_size(indices);
  for (size_t i = 0; valid && i < json_array_size(data); i++) {
    struct number value;
    int64_t index = json_integer_value(json_array_get(indices, i));
    valid = json_is_integer(json_array_get(indices, i)) && index >= 0 && index < expected->numel &&
            read_number(json_array_get(data, i), &value);
    if (valid) {
      compare_element(&comparison, index, element_at(subject, index),
                      rounded_to(expected->dtype, value));
    }
  }
  return valid ? conclude(subject, &comparison)
               : fail(subject->trial->outcome,
                      "bad case: %s: \"samples\" needs a number in \"data\" for each row-major "
                      "position in \"index\"",
                      subject->name);
}

static bool has_block_sums(const struct subject *subject, json_t *blocks) {
  struct outcome *outcome = subject->trial->outcome;
  json_t *sums = json_object_get(blocks, "data");
  int64_t size = json_integer_value(json_object_get(blocks, "size"));
  int64_t numel = subject->expected.numel, count = (int64_t)json_array_size(sums);
  if (size < 1 || !is_number_list(sums) || count != numel / size + (numel % size != 0)) {
    return fail(
        outcome,
        "bad case: %s: \"block_sums\" needs a \"size\", and in \"data\" a number for each block",
        subject->name);
  }
  for (int64_t block = 0; block < count; block++) {
    int64_t start = block * size, end = block + 1 < count ? start + size : numel;
    double sum = 0, squares = 0;
    for (int64_t i = start; i < end; i++) {
      double value = element_at(subject, i).real, allowed = allowance(subject->tolerance, value);
      sum += value;
      squares += allowed * allowed;
    }
    struct number expected;
    read_number(json_array_get(sums, block), &expected);
    double allowed = BLOCK_MARGIN * sqrt(squares);
    if (real_excess(sum, expected.real, allowed) > 1) {
      return fail(outcome,
                  "%s: elements %" PRId64 " to %" PRId64
                  " sum to %.12g, expected %.12g within %.3g",
                  subject->name, start, end - 1, sum, expected.real, allowed);
    }
  }
  return true;
}

bool meets_expectation(struct trial *trial, const char *name, tn_tensor *actual, json_t *expected) {
  if (json_is_null(expected)) return !actual || fail(trial->outcome, "%s should be None", name);
  struct subject subject = {.trial = trial, .name = name, .tensor = actual};
  if (!read_tensor_spec(trial, name, expected, &subject.expected)) return false;
  if (!actual) return fail(trial->outcome, "%s is None, expected a tensor", name);
  if (!has_layout(&subject) || !has_device(&subject)) return false;

  tn_dtype dtype = subject.expected.dtype;
  void *elements = trial_allocate(trial, subject.expected.numel, tn_dtype_size(dtype));
  tn_to_data(trial->cx, actual, dtype, elements, subject.expected.numel);
  subject.elements = elements;
  subject.tolerance = tolerance_for(trial, dtype);
  json_t *samples = json_object_get(expected, "samples");
  json_t *blocks = json_object_get(expected, "block_sums");
  return succeeded(trial->outcome, trial->cx, trial_text(trial, "reading %s", name)) &&
         has_elements(&subject) && (!samples || has_samples(&subject, samples)) &&
         (!blocks || has_block_sums(&subject, blocks));
}
