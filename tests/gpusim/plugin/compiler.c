/* Compiling is most of a cold run, so libraries are cached here a second time, under a key that
 * holds only what they depend on. Editing a file then spares the programs that do not include it,
 * and a program that never mentions LANES is built once for both cards. */
#include "compiler.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include "files.h"
#include "runtime/disk_cache.h"

enum { MOST_FILES = 256 };

/* The shell splits the user's options. A higher level of optimisation costs the conformance suite
 * more than it saves. Linking no libraries is quicker, and the process has those that are needed.
 */
static const char command[] =
    "exec \"$0\" -std=c++17 -Og -w -pipe -nostdinc -I. -fPIC -fvisibility=hidden "
    "-fno-strict-aliasing -fno-exceptions -fno-rtti -fno-threadsafe-statics "
    "-fno-asynchronous-unwind-tables -fno-stack-protector -fdiagnostics-color=never "
    "-shared -nostdlib -x c++ kernel.cu -o program.so $TENON_GPUSIM_OPTIONS >log 2>&1";

tn_status sim_open_compiler(char *target, size_t capacity, char *message) {
  const char *options = getenv("TENON_GPUSIM_OPTIONS");
  int length = snprintf(target, capacity, "%s %08lx %s", SIM_COMPILER_NAME,
                        crc32_z(0, (const Bytef *)command, sizeof command), options ? options : "");
  if ((size_t)length >= capacity) {
    return gpu_fail(message, TN_ERROR_DEVICE, "TENON_GPUSIM_OPTIONS is too long");
  }
  if (dlopen(LIBM_SO, RTLD_NOW | RTLD_GLOBAL)) return TN_OK;
  return gpu_fail(message, TN_ERROR_DEVICE, "%s", dlerror());
}

/* What a source depends on. Only those files are shown to the compiler, and a LANES that seems
 * unused is taken away, so that a mistake here is a compiler's error rather than a stale program.
 */
struct dependencies {
  bool includes[MOST_FILES];
  int mentions_of_lanes;
};

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

static void scan(const char *text, struct dependencies *found) {
  for (const char *at = text; *at; at++) {
    const char *end_of_comment = starts_with(at, "/*") ? strstr(at, "*/") : NULL;
    if (end_of_comment) at = end_of_comment;
    found->mentions_of_lanes += *at == 'L' && starts_with(at, "LANES");
    for (int i = 0; (*at == '"' || *at == '<') && i < gpu_file_count; i++) {
      if (found->includes[i] || !starts_with(at + 1, gpu_files[i].name)) continue;
      found->includes[i] = true;
      scan(gpu_files[i].text, found);
    }
  }
}

static void remove_unused_lanes(char *source, const struct dependencies *found) {
  static const char unused[] = "int NOLANES=00";
  char *definition = strstr(source, "int LANES = ");
  if (definition && found->mentions_of_lanes == 1 && strlen(definition) >= sizeof unused) {
    memcpy(definition, unused, sizeof unused - 1);
  }
}

static char *key_of(const gpu_device *device, const char *source,
                    const struct dependencies *found) {
  uLong crc = 0, adler = 1;
  for (int i = 0; i < gpu_file_count; i++) {
    if (!found->includes[i]) continue;
    crc = crc32_z(crc, (const Bytef *)gpu_files[i].text, strlen(gpu_files[i].text));
    adler = adler32_z(adler, (const Bytef *)gpu_files[i].text, strlen(gpu_files[i].text));
  }
  char *key;
  int length =
      asprintf(&key, "gpusim library\n%s\n%lx %lx\n%s", device->target, crc, adler, source);
  return length < 0 ? NULL : key;
}

static bool write_sources(const char *folder, const char *source,
                          const struct dependencies *found) {
  for (int i = 0; i < gpu_file_count; i++) {
    const gpu_file *file = &gpu_files[i];
    if (found->includes[i] && !sim_write_file(folder, file->name, file->text, strlen(file->text))) {
      return false;
    }
  }
  return sim_write_file(folder, "kernel.cu", source, strlen(source));
}

/* Whether it ran. It leaves a library only if it succeeds. */
static bool run_compiler(const char *folder) {
  char *const arguments[] = {"sh", "-c", (char *)command, SIM_COMPILER, NULL};
  posix_spawn_file_actions_t actions;
  pid_t child;
  int error = posix_spawn_file_actions_init(&actions);
  if (!error) {
    error = posix_spawn_file_actions_addchdir_np(&actions, folder);
    if (!error) error = posix_spawn(&child, "/bin/sh", &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
  }
  int status = 0;
  if (!error) TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  errno = error ? error : EINTR;
  return !error && !WIFSIGNALED(status);
}

/* A message is short, so it starts at the line of the first error. */
static tn_status explain(const char *folder, gpu_image *library, char *message) {
  char *log = sim_read_file(folder, "log").data;
  const char *from = log ? strstr(log, "error") : NULL;
  while (from && from > log && from[-1] != '\n') from--;
  gpu_fail(message, TN_ERROR_BACKEND, "%s could not compile a kernel: %s", SIM_COMPILER_NAME,
           from  ? from
           : log ? log
                 : "it gave no reason");
  library->log = log;
  return TN_ERROR_BACKEND;
}

static tn_status build(const char *source, const struct dependencies *found, gpu_image *library,
                       char *message) {
  char folder[PATH_MAX];
  tn_status status = TN_OK;
  bool made = sim_make_temporary_folder(folder);
  if (made && write_sources(folder, source, found) && run_compiler(folder)) {
    *library = sim_read_file(folder, "program.so");
    if (!library->data) status = explain(folder, library, message);
  } else {
    status = gpu_fail(message, TN_ERROR_BACKEND, "cannot run %s in %s: %s", SIM_COMPILER, folder,
                      strerror(errno));
  }
  if (made) sim_remove_folder(folder);
  return status;
}

static tn_status find_or_build(const gpu_device *device, const char *original, gpu_image *library,
                               char *message) {
  struct dependencies found = {0};
  scan(original, &found);
  char *source = strdup(original);
  if (source) remove_unused_lanes(source, &found);
  char *key = source ? key_of(device, source, &found) : NULL;
  tn_status status = TN_OK;
  if (key) *library = gpu_cache_read(key);
  if (key && !library->data) {
    status = build(source, &found, library, message);
    if (status == TN_OK) gpu_cache_write(key, library);
  }
  free(key);
  free(source);
  return status;
}

tn_status sim_compile(const gpu_device *device, const char *source, gpu_image *image,
                      char *message) {
  if (gpu_file_count > MOST_FILES) {
    return gpu_fail(message, TN_ERROR_BACKEND, "there are over %d files to include", MOST_FILES);
  }
  gpu_image library = {0};
  tn_status status = find_or_build(device, source, &library, message);
  image->log = library.log;
  if (status != TN_OK) return status;
  size_t source_bytes = strlen(source) + 1;
  char *joined = library.data ? malloc(source_bytes + library.bytes) : NULL;
  if (joined) memcpy(mempcpy(joined, source, source_bytes), library.data, library.bytes);
  *image = (gpu_image){.data = joined, .bytes = source_bytes + library.bytes};
  free(library.data);
  return joined ? TN_OK : gpu_fail(message, TN_ERROR_MEMORY, "out of host memory");
}
