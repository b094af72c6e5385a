#include "programs.h"

#include <err.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "vendor.h"

static struct program read_program(const char *path) {
  FILE *file = fopen(path, "r");
  char *source = NULL;
  size_t capacity = 0;
  if (!file || getdelim(&source, &capacity, '\0', file) < 0) err(2, "%s", path);
  fclose(file);
  const char *name = strrchr(path, '/') + 1;
  struct program program = {path, strndup(name, strcspn(name, "-")), .source = source};
  if (!program.function) err(2, "%s", path);
  const char *entry = strstr(program.source, ".cu\"\nGPU_ENTRY(");
  program.instance = entry ? strchr(entry, ',') : NULL;
  program.shared_length =
      entry ? (size_t)(strchr(entry, '\n') + 1 - program.source) : strlen(program.source);
  return program;
}

static int compare_sources(const void *program, const void *other) {
  return strcmp(((const struct program *)program)->source, ((const struct program *)other)->source);
}

struct program *read_programs(const char *folder, int lanes, size_t *count) {
  static glob_t files;
  char *pattern;
  if (asprintf(&pattern, "%s/*.%d.cu", folder, lanes) < 0) err(2, "%s", folder);
  if (glob(pattern, 0, NULL, &files) != 0) errx(2, "there is no %s", pattern);
  free(pattern);
  *count = files.gl_pathc;
  struct program *programs = calloc(*count, sizeof *programs);
  if (!programs) err(2, "%s", folder);
  for (size_t i = 0; i < *count; i++) programs[i] = read_program(files.gl_pathv[i]);
  qsort(programs, *count, sizeof *programs, compare_sources);
  return programs;
}

bool have_same_start(const struct program *program, const struct program *other) {
  return program->instance && other->instance && program->shared_length == other->shared_length &&
         memcmp(program->source, other->source, program->shared_length) == 0;
}

int file_number(const struct program *program) {
  int number = 0;
  for (const gpu_file *file = gpu_files; file < gpu_files + gpu_file_count; file++) {
    char quoted[128];
    snprintf(quoted, sizeof quoted, "\"%s\"", file->name);
    if (!strstr(quoted, ".cu\"")) continue;
    if (strstr(program->source, quoted)) break;
    number++;
  }
  return number;
}

int report_missing_kernels(const struct program *programs, size_t count) {
  static const char mark[] = "\nKERNEL void ";
  int missing = 0;
  for (const gpu_file *file = gpu_files; file < gpu_files + gpu_file_count; file++) {
    for (const char *at = file->text; (at = strstr(at, mark));) {
      at += strlen(mark);
      char function[128];
      snprintf(function, sizeof function, "tenon_%.*s", (int)strcspn(at, "("), at);
      size_t i = 0;
      while (i < count && strcmp(programs[i].function, function) != 0) i++;
      if (i == count) warnx("the run never asked for %s, of %s", function, file->name);
      missing += i == count;
    }
  }
  return missing;
}

uint64_t checksum_of_includes(const char *source) {
  static const char directive[] = "#include \"";
  uint64_t sum = 0;
  for (const char *at = source; (at = strstr(at, directive));) {
    at += strlen(directive);
    for (const gpu_file *file = gpu_files; file < gpu_files + gpu_file_count; file++) {
      size_t length = strlen(file->name);
      if (strncmp(at, file->name, length) != 0 || at[length] != '"') continue;
      sum = sum * 0x9E3779B97F4A7C15 + crc32_z(0, (const Bytef *)file->text, strlen(file->text));
      sum = sum * 0x9E3779B97F4A7C15 + checksum_of_includes(file->text);
    }
  }
  return sum;
}
