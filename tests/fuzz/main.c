/* libFuzzer's entry points. `--target=NAME` chooses the reader; run.sh has the names.
 *
 * Beyond what the sanitizers see, an input is a finding if it fails without a proper error, leaves
 * an object alive, or loads as a tree that cannot be saved and loaded again. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "targets.h"

/* A few bytes may stand for millions of values. Opening checks that; loading it would be slow. */
enum { MOST_VALUES_LOADED = 4096, MOST_TENSOR_BYTES = 256 << 20 };

static tn_context *cx;

static void require(bool holds, const char *what) {
  if (holds) return;
  fprintf(stderr, "%s: %s\n", what, tn_failed(cx) ? tn_error_message(cx) : "no error");
  abort();
}

static void count_values(tn_handle *tree, int64_t *count) {
  ++*count;
  bool is_dict = tn_kind_of(tree) == TN_KIND_DICT;
  if (!is_dict && tn_kind_of(tree) != TN_KIND_LIST) return;
  int64_t size = is_dict ? tn_dict_size(cx, tree) : tn_list_size(cx, tree);
  for (int64_t i = 0; i < size && *count <= MOST_VALUES_LOADED; i++) {
    count_values(is_dict ? tn_dict_value_at(cx, tree, i) : tn_list_get(cx, tree, i), count);
  }
}

/* These formats are dense, so what was read from one is never too large to write in it. */
static tn_file_format format_to_save_in(tn_file *file) {
  tn_file_format format = tn_file_format_of(cx, file);
  return format == TN_FILE_NPY || format == TN_FILE_SAFETENSORS ? format : TN_FILE_TENON;
}

static void save_and_reload(tn_handle *tree, tn_file_format format, int64_t values) {
  tn_save_options options;
  tn_save_options_init(&options, sizeof options);
  options.format = format;
  tn_bytes *saved = tn_save_to_memory(cx, tree, &options);
  tn_handle *again =
      tn_load_from_memory(cx, tn_bytes_data(cx, saved), tn_bytes_size(cx, saved), NULL);
  int64_t values_again = 0;
  count_values(again, &values_again);
  require(!tn_failed(cx) && values_again == values, "the tree did not survive a save");
}

static void exercise(tn_file *file) {
  tn_handle *stored = tn_file_tree(cx, file);
  int64_t values = 0;
  count_values(stored, &values);
  tn_handle *tree = values <= MOST_VALUES_LOADED ? tn_load_stored(cx, stored, NULL) : NULL;
  if (tree) save_and_reload(tree, format_to_save_in(file), values);
  tn_status code = tn_error_code(cx);
  require(code == TN_OK || code == TN_ERROR_IO || code == TN_ERROR_UNSUPPORTED ||
              code == TN_ERROR_DTYPE,
          "the error does not blame the file");
  tn_error_clear(cx);
}

static void fuzz_file(const uint8_t *data, size_t size) {
  exercise(tn_file_open_memory(cx, data, (int64_t)size, NULL, NULL));
}

static void fuzz_tenon(const uint8_t *data, size_t size) {
  fuzz_file(data, size);
  uint8_t *repaired = size > 0 ? malloc(size) : NULL;
  if (!repaired) return;
  memcpy(repaired, data, size);
  repair_tenon(repaired, size);
  exercise(tn_file_open_memory(cx, repaired, (int64_t)size, repaired, free));
}

static void fuzz_pickle(const uint8_t *data, size_t size) {
  uint8_t *zip = zip_around(data, size, &size);
  exercise(tn_file_open_memory(cx, zip, (int64_t)size, zip, free));
}

/* The shards that it may name are in the working directory. */
static void fuzz_index(const uint8_t *data, size_t size) {
  remove("index.json"); /* some file systems flush a file that is truncated */
  FILE *index = fopen("index.json", "wbx");
  if (!index) abort();
  fwrite(data, 1, size, index);
  fclose(index);
  exercise(tn_file_open(cx, "index.json"));
}

static const struct {
  const char *flag;
  void (*fuzz)(const uint8_t *data, size_t size);
} targets[] = {
    {"--target=tenon", fuzz_tenon},   {"--target=safetensors", fuzz_file},
    {"--target=index", fuzz_index},   {"--target=torch", fuzz_file},
    {"--target=pickle", fuzz_pickle}, {"--target=npy", fuzz_file},
};

static void (*fuzz)(const uint8_t *data, size_t size);

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
  for (int i = 1; i < *argc; i++) {
    for (size_t t = 0; t < sizeof targets / sizeof *targets; t++) {
      if (strcmp((*argv)[i], targets[t].flag) == 0) fuzz = targets[t].fuzz;
    }
  }
  cx = tn_context_new();
  tn_set_num_threads(cx, 1);
  tn_set_memory_limit(cx, "cpu", MOST_TENSOR_BYTES);
  require(fuzz && !tn_failed(cx), "it needs --target=NAME, and the cpu plugin");
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  int64_t objects = tn_live_objects(TN_KIND_NONE);
  tn_scope_open(cx);
  fuzz(data, size);
  tn_scope_close(cx);
  tn_empty_cache(cx, "cpu");
  require(tn_live_objects(TN_KIND_NONE) == objects, "an object is still alive");
  return 0;
}
