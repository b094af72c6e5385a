/* Compiles the programs of a run on the simulator with a vendor's compiler.
 *
 *     gpu-compile-VENDOR ARCHITECTURE FOLDER [HALF]
 *
 * With HALF, which is 0 or 1, it takes a sample: of every other file, one variant in 64 of each
 * kernel, and at least one. What has compiled is remembered in the kernel cache, until it, a file
 * that it includes or the compiler changes. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "programs.h"
#include "runtime/disk_cache.h"
#include "target.h"

/* Reading the headers takes longer than compiling most variants, so they share that. */
enum { LARGEST_BATCH = 48 };
enum { SAMPLE_PERIOD = 64 };

static gpu_device device;

static char *key_of(const struct program *program) {
  char *key;
  if (asprintf(&key, "compiles\n%s\n%016" PRIx64 "\n%s", device.target,
               checksum_of_includes(program->source), program->source) < 0) {
    err(2, "%s", program->path);
  }
  return key;
}

static bool has_compiled(const struct program *program) {
  char *key = key_of(program);
  gpu_image mark = gpu_cache_read(key);
  bool found = mark.data;
  free(mark.data);
  free(key);
  return found;
}

static void remember(const struct program *program) {
  char *key = key_of(program);
  gpu_cache_write(key, &(gpu_image){.data = "yes", .bytes = 3});
  free(key);
}

static void write_name(char name[256], const struct program *program, size_t place) {
  snprintf(name, 256, program->instance ? "%s_%zu_" : "%s", program->function, place);
}

static bool compiles(const struct program *batch, size_t count, char *message) {
  char *source = NULL, name[256];
  size_t length;
  FILE *text = open_memstream(&source, &length);
  if (!text) err(2, "%s", batch->path);
  fwrite(batch->source, 1, batch->shared_length, text);
  for (size_t i = 0; i < count && batch->instance; i++) {
    write_name(name, &batch[i], i);
    fprintf(text, "GPU_ENTRY(%s%s", name, batch[i].instance);
  }
  fclose(text);
  gpu_image image = {0};
  bool good = gpu_vendor.compile(&device, source, &image, message) == TN_OK;
  for (size_t i = 0; i < count && good; i++) {
    write_name(name, &batch[i], i);
    good = is_for_target(&image, &device) && memmem(image.data, image.bytes, name, strlen(name));
    if (!good) gpu_fail(message, TN_ERROR_BACKEND, "the image has no %s for this card", name);
  }
  if (image.log) fputs(image.log, stderr);
  free(image.log);
  free(image.data);
  free(source);
  return good;
}

/* Gives the number that did not compile. The compiler's message names the variant at fault. */
static size_t compile_batch(const struct program *batch, size_t count) {
  char message[TN_MESSAGE_CAPACITY];
  if (compiles(batch, count, message)) {
    for (size_t i = 0; i < count; i++) remember(&batch[i]);
    return 0;
  }
  fprintf(stderr, "%s%s: %s\n", batch->path, count > 1 ? ", or a variant of it" : "", message);
  return count;
}

static bool is_sampled(const struct program *programs, size_t at, int half) {
  size_t first = at;
  while (first > 0 && strcmp(programs[first - 1].function, programs[at].function) == 0) first--;
  return (at - first) % SAMPLE_PERIOD == 0 && file_number(&programs[at]) % 2 == half;
}

static void warn_of(const char *warning) {
  warnx("%s", warning);
}

int main(int argc, char **argv) {
  if (argc < 3 || argc > 4) errx(2, "arguments: ARCHITECTURE FOLDER [HALF]");
  tn_plugin_entry(&(tn_host){.size = sizeof(tn_host), .warn = warn_of});
  char message[TN_MESSAGE_CAPACITY];
  if (open_target(argv[1], &device, message) != TN_OK) errx(2, "%s", message);

  size_t count, sampled = 0, fresh = 0, failed = 0;
  static struct program *programs; /* they last for the process */
  programs = read_programs(argv[2], device.lanes, &count);
  struct program *wanted = calloc(count, sizeof *wanted);
  if (!wanted) err(2, "%s", argv[2]);
  for (size_t i = 0; i < count; i++) {
    if (argc == 4 && !is_sampled(programs, i, argv[3][0] == '1')) continue;
    sampled++;
    if (!has_compiled(&programs[i])) wanted[fresh++] = programs[i];
  }
  for (size_t first = 0, size; first < fresh; first += size) {
    size = 1;
    while (first + size < fresh && size < LARGEST_BATCH &&
           have_same_start(&wanted[first], &wanted[first + size])) {
      size++;
    }
    failed += compile_batch(&wanted[first], size);
  }
  printf(
      "%s: %zu of %zu programs; %zu unchanged, %zu compiled, %zu in batches that failed; "
      "%.0f s of CPU\n",
      device.target, sampled, count, sampled - fresh, fresh - failed, failed,
      (double)clock() / CLOCKS_PER_SEC);
  free(wanted);
  return report_missing_kernels(programs, count) > 0 || failed > 0;
}
