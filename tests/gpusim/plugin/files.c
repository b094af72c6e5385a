#include "files.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

const char *sim_path(char path[PATH_MAX], const char *folder, const char *name) {
  if (snprintf(path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX) path[0] = '\0';
  return path;
}

bool sim_make_temporary_folder(char folder[PATH_MAX]) {
  const char *parent = getenv("TMPDIR");
  sim_path(folder, parent && *parent ? parent : P_tmpdir, "tenon-gpusim-XXXXXX");
  return mkdtemp(folder);
}

static int remove_entry(const char *path, const struct stat *entry, int type, struct FTW *walk) {
  (void)entry, (void)type, (void)walk;
  return remove(path);
}

void sim_remove_folder(const char *folder) {
  nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

bool sim_write_file(const char *folder, const char *name, const void *contents, size_t bytes) {
  char path[PATH_MAX];
  FILE *file = fopen(sim_path(path, folder, name), "wbe");
  if (!file) return false;
  bool written = fwrite(contents, 1, bytes, file) == bytes;
  return fclose(file) == 0 && written;
}

gpu_image sim_read_file(const char *folder, const char *name) {
  char path[PATH_MAX];
  FILE *file = fopen(sim_path(path, folder, name), "rbe");
  if (!file) return (gpu_image){0};
  struct stat entry;
  char *contents = fstat(fileno(file), &entry) == 0 ? calloc(entry.st_size + 1, 1) : NULL;
  size_t bytes = contents ? fread(contents, 1, entry.st_size, file) : 0;
  bool whole = contents && bytes == (size_t)entry.st_size;
  fclose(file);
  if (whole) return (gpu_image){.data = contents, .bytes = bytes};
  free(contents);
  return (gpu_image){0};
}
