/* Saves and loads with the first allocation failing, then the second, and so on. Each attempt must
 * succeed or give TN_ERROR_MEMORY, and leave no object and no open file behind.
 *
 *     checkpoint-no-memory INPUT OUTPUT */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <tenon/tenon.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier): these are glibc's names for its own allocator.
void *__libc_malloc(size_t size);
void *__libc_realloc(void *ptr, size_t size);
// NOLINTEND(bugprone-reserved-identifier)

static _Thread_local int64_t countdown; /* the allocation that takes it to 0 fails */

__attribute__((visibility("default"))) void *malloc(size_t size) {
  return --countdown == 0 ? NULL : __libc_malloc(size);
}

__attribute__((visibility("default"))) void *realloc(void *ptr, size_t size) {
  return --countdown == 0 ? NULL : __libc_realloc(ptr, size);
}

static void copy_file(tn_context *cx, const char *input, const char *output) {
  tn_save_options options;
  tn_save_options_init(&options, sizeof options);
  options.sync = false;
  tn_scope_open(cx);
  tn_file *file = tn_file_open(cx, input);
  options.metadata = tn_file_metadata(cx, file);
  tn_dict *tree = tn_strip_prefix(cx, tn_file_tree(cx, file), NULL), *run = tn_dict_new(cx);
  tn_dict_set(cx, run, "views", NULL);
  tn_restore_from_tree(cx, run, tree);
  tn_save(cx, tn_load_stored(cx, tree, NULL), output, &options);
  tn_scope_close(cx);
}

static int lowest_free_descriptor(void) {
  int descriptor = dup(STDERR_FILENO);
  if (descriptor >= 0) close(descriptor);
  return descriptor;
}

int main(int argc, char **argv) {
  if (argc != 3) return EXIT_FAILURE;
  tn_context *cx = tn_context_new();
  copy_file(cx, argv[1], argv[2]);
  if (tn_failed(cx)) errx(EXIT_FAILURE, "%s", tn_error_message(cx));
  int64_t objects = tn_live_objects(TN_KIND_NONE), refusals = 0;
  int descriptor = lowest_free_descriptor();

  for (long failing = 1; countdown <= 0; failing++) {
    countdown = failing;
    copy_file(cx, argv[1], argv[2]);
    if (tn_failed(cx) && tn_error_code(cx) != TN_ERROR_MEMORY) {
      errx(EXIT_FAILURE, "allocation %ld: %s", failing, tn_error_message(cx));
    }
    refusals += tn_failed(cx);
    tn_error_clear(cx);
    if (tn_live_objects(TN_KIND_NONE) != objects || lowest_free_descriptor() != descriptor) {
      errx(EXIT_FAILURE, "allocation %ld: something was left behind", failing);
    }
  }
  countdown = 0;
  printf("%ld failed allocations were reported\n", (long)refusals);
  tn_context_free(cx);
  return refusals > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
