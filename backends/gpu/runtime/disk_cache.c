/* An entry is a file that holds the image, the whole key and a checksum of both. Its name is only a
 * hash, so two keys that collide take turns. It is renamed into place, so no reader sees half of
 * one. */
#include "runtime/disk_cache.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { LARGEST_ENTRY = 1 << 28, LONGEST_NAME = 32 };

static const char *variable(const char *name) {
  const char *value = secure_getenv(name);
  return value && *value ? value : NULL;
}

static void make_folders(char *path) {
  for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path, S_IRWXU);
    *slash = '/';
  }
  mkdir(path, S_IRWXU);
}

/* Why the folder cannot serve; NULL if it can. Whoever can write there can run code on the GPU. */
static const char *prepare_folder(char *path) {
  struct stat folder;
  if (stat(path, &folder) != 0) make_folders(path);
  if (stat(path, &folder) != 0) return "it cannot be created";
  if (!S_ISDIR(folder.st_mode)) return "it is not a folder";
  if (folder.st_uid != geteuid()) return "it belongs to another user";
  return folder.st_mode & (S_IWGRP | S_IWOTH) ? "other users can write to it" : NULL;
}

static void warn_once(const char *path, const char *problem) {
  static atomic_flag warned = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&warned)) return;
  gpu_warn("compiled GPU kernels are not kept in %s: %s; TENON_CACHE_DIR names another folder",
           path, problem);
}

static bool entry_path(const char *key, char path[PATH_MAX]) {
  const char *root = variable("TENON_CACHE_DIR"), *rest = "kernels";
  if (!root) root = variable("XDG_CACHE_HOME"), rest = "tenon/kernels";
  if (!root) root = variable("HOME"), rest = ".cache/tenon/kernels";
  if (!root) {
    warn_once("the home folder", "HOME is not set");
    return false;
  }
  int length = snprintf(path, PATH_MAX, "%s/%s", root, rest);
  const char *problem =
      length + LONGEST_NAME < PATH_MAX ? prepare_folder(path) : "its name is too long";
  if (problem) {
    warn_once(path, problem);
    return false;
  }
  const Bytef *bytes = (const Bytef *)key;
  snprintf(path + length, LONGEST_NAME, "/%08lx%08lx", crc32_z(0, bytes, strlen(key)),
           adler32_z(1, bytes, strlen(key)));
  return true;
}

static uint32_t checksum(const gpu_image *image, const char *key) {
  return crc32_z(crc32_z(0, image->data, image->bytes), (const Bytef *)key, strlen(key));
}

static gpu_image read_entry(FILE *file, const char *key) {
  size_t key_bytes = strlen(key), trailer = key_bytes + sizeof(uint32_t);
  struct stat entry;
  /* The folder has been checked, but whoever can write its parent may have swapped it since. */
  if (fstat(fileno(file), &entry) != 0 || entry.st_uid != geteuid() ||
      (entry.st_mode & (S_IWGRP | S_IWOTH)) || entry.st_size > LARGEST_ENTRY ||
      (size_t)entry.st_size <= trailer) {
    return (gpu_image){0};
  }
  char *contents = malloc(entry.st_size);
  gpu_image image = {.data = contents, .bytes = entry.st_size - trailer};
  if (contents && fread(contents, entry.st_size, 1, file) == 1 &&
      memcmp(contents + image.bytes, key, key_bytes) == 0) {
    uint32_t sum = checksum(&image, key);
    if (memcmp(contents + image.bytes + key_bytes, &sum, sizeof sum) == 0) return image;
  }
  free(contents);
  return (gpu_image){0};
}

gpu_image gpu_cache_read(const char *key) {
  char path[PATH_MAX];
  FILE *file = entry_path(key, path) ? fopen(path, "rbe") : NULL;
  if (!file) return (gpu_image){0};
  gpu_image image = read_entry(file, key);
  fclose(file);
  return image;
}

static bool write_entry(int descriptor, const char *key, const gpu_image *image) {
  FILE *file = fdopen(descriptor, "wb");
  if (!file) {
    close(descriptor);
    return false;
  }
  uint32_t sum = checksum(image, key);
  bool written = fwrite(image->data, image->bytes, 1, file) == 1 && fputs(key, file) >= 0 &&
                 fwrite(&sum, sizeof sum, 1, file) == 1;
  return fclose(file) == 0 && written;
}

void gpu_cache_write(const char *key, const gpu_image *image) {
  char path[PATH_MAX], temporary[PATH_MAX + sizeof ".XXXXXX"];
  if (!entry_path(key, path)) return;
  snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
  int descriptor = mkstemp(temporary);
  if (descriptor >= 0 && write_entry(descriptor, key, image) && rename(temporary, path) == 0)
    return;
  warn_once(path, strerror(errno));
  if (descriptor >= 0) unlink(temporary);
}
