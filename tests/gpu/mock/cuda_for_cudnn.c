/* The driver's functions that only cuDNN looks for. It loads what it has compiled with a few. */
#include <string.h>

#include "card.h"

static char anything;

int cuLibraryLoadData(void **library, const void *image) {
  MOCK_REQUIRE(memcmp(image, "\177ELF", 4) == 0);
  *library = &anything;
  return 0;
}

int cuLibraryGetKernel(void **kernel, void *library, const char *name) {
  mock_note("cuDNN compiled %s", name);
  *kernel = library;
  return 0;
}

#define IGNORED(name) \
  int name(void) {    \
    return 0;         \
  }
#define UNUSED(name)             \
  void name(void) {              \
    mock_refuse(#name, "a GPU"); \
  }

/* clang-format off */
IGNORED(cuLibraryUnload) IGNORED(cuKernelSetAttribute)
UNUSED(cuCtxGetLimit) UNUSED(cuCtxPopCurrent) UNUSED(cuCtxPushCurrent) UNUSED(cuStreamGetCtx)
UNUSED(cuLinkCreate) UNUSED(cuLinkAddData) UNUSED(cuLinkComplete) UNUSED(cuLinkDestroy)
UNUSED(cuLibraryLoadFromFile) UNUSED(cuKernelGetAttribute) UNUSED(cuLaunchCooperativeKernel)
UNUSED(cuLaunchKernelEx) UNUSED(cuOccupancyMaxPotentialClusterSize)
    /* clang-format on */
