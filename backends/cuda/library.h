/* NVIDIA's libraries are opened at run time, so that the plugin loads where they are absent and can
 * say what is missing. */
#ifndef TENON_CUDA_LIBRARY_H
#define TENON_CUDA_LIBRARY_H

#include "vendor.h"

/* A table of functions is a struct of CUDA_FUNCTION members, each with the type that NVIDIA's
 * header declares. Where the header renames a function to its current version, the member and the
 * symbol follow it. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name */
#define CUDA_FUNCTION(name) __typeof__(name) *name;
#define CUDA_SYMBOL(table, name) {CUDA_QUOTE(name), (void **)&(table).name},
#define CUDA_QUOTE(name) #name

typedef struct cuda_symbol {
  const char *name;
  void **function;
} cuda_symbol;

/* Opens a library from the loader's path or from the toolkit's folder, and fills in the symbols,
 * whose list ends with {0}. The library stays open. */
tn_status cuda_open_library(const char *file, const cuda_symbol *symbols, char *message);

#endif
