#include "libraries/loader.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct search {
  const char *const *files;
  const gpu_symbol *symbols;
  char *message;
  bool has_reason; /* a file was there, and the message says what is wrong with it */
};

static bool fill_symbols(struct search *search, void *library, const char *path) {
  for (const gpu_symbol *symbol = search->symbols; symbol->name; symbol++) {
    *symbol->function = dlsym(library, symbol->name);
    if (*symbol->function) continue;
    gpu_fail(search->message, TN_ERROR_DEVICE, "%s has no %s", path, symbol->name);
    search->has_reason = true;
    return false;
  }
  return true;
}

/* An empty folder leaves the search to the loader. */
static int open_in(struct search *search, const char *folder, int mode) {
  for (int i = 0; search->files[i]; i++) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s", folder, search->files[i]);
    if (*folder && access(path, F_OK) != 0) continue;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | mode);
    if (library && fill_symbols(search, library, path)) return i;
    const char *error = library ? NULL : dlerror();
    if (!error || mode == RTLD_NOLOAD || search->has_reason) continue;
    /* Unless the loader's complaint starts with the bare name, it found the file. */
    search->has_reason = *folder || strncmp(error, path, strlen(path)) != 0;
    if (search->has_reason || i == 0) gpu_fail(search->message, TN_ERROR_DEVICE, "%s", error);
  }
  return -1;
}

static int open_under(struct search *search, const char *root) {
  static const char *const folders[] = {"lib64", "lib"};
  int found = -1;
  for (size_t i = 0; root && *root && found < 0 && i < sizeof folders / sizeof *folders; i++) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/%s/", root, folders[i]);
    found = open_in(search, folder, 0);
  }
  return found;
}

int gpu_open_library(const gpu_toolkit *toolkit, const char *const *files,
                     const gpu_symbol *symbols, char *message) {
  enum { PLACES = sizeof toolkit->folders / sizeof *toolkit->folders };
  struct search search = {files, symbols, message, false};
  int found = open_in(&search, "", RTLD_NOLOAD);
  for (int i = 0; i < PLACES && found < 0; i++) {
    found = open_under(&search, secure_getenv(toolkit->variables[i]));
  }
  if (found < 0) found = open_in(&search, "", 0);
  for (int i = 0; i < PLACES && found < 0; i++) found = open_under(&search, toolkit->folders[i]);
  return found;
}
