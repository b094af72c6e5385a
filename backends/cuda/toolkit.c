#include "toolkit.h"

#include <stdio.h>

enum { MOST_MAJORS = 8 };

const gpu_toolkit cuda_toolkit = {{"CUDA_HOME", "CUDA_PATH"}, {"/usr/local/cuda", "/opt/cuda"}};

bool cuda_open_newest(const char *stem, int newest_major, const gpu_symbol *symbols,
                      char *message) {
  char names[MOST_MAJORS][32];
  const char *files[MOST_MAJORS + 1] = {0};
  for (int i = 0; i < MOST_MAJORS && newest_major - i >= CUDA_OLDEST_MAJOR; i++) {
    snprintf(names[i], sizeof names[i], "%s.so.%d", stem, newest_major - i);
    files[i] = names[i];
  }
  return gpu_open_library(&cuda_toolkit, files, symbols, message) >= 0;
}
