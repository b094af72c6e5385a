/* A vendor's libraries are opened at run time, so that the plugin loads where they are absent and
 * can say what is missing. */
#ifndef TENON_GPU_LOADER_H
#define TENON_GPU_LOADER_H

#include "vendor.h"

/* A table of functions is a struct of pointers. GPU_FUNCTION makes a member with the type that the
 * vendor's header declares. Where the header renames a function to its current version, the member
 * and the symbol follow it. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name */
#define GPU_FUNCTION(name) __typeof__(name) *name;
#define GPU_SYMBOL(table, name) {GPU_QUOTE(name), (void **)&(table).name},
#define GPU_QUOTE(name) #name

typedef struct gpu_symbol {
  const char *name;
  void **function;
} gpu_symbol;

/* Where a vendor's libraries may be, besides the loader's path: in lib or lib64 of these. */
typedef struct gpu_toolkit {
  const char *variables[2]; /* of the environment, which name a folder */
  const char *folders[2];
} gpu_toolkit;

#define GPU_FILES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Opens one of the files, whose list ends with NULL, and fills in the symbols, whose list ends with
 * {0}. Gives the file's index, or -1 and the reason. The library stays open.
 *
 * It takes the first file that has the symbols from the first place that has one: the process,
 * which must not hold two versions; the toolkit's variables; the loader's path; its folders. */
int gpu_open_library(const gpu_toolkit *toolkit, const char *const *files,
                     const gpu_symbol *symbols, char *message);

#endif
