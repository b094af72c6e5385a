#include "runtime/memory.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <tenon/plugin.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

/* Large blocks are mapped directly, so that freeing one returns it to the system. Under
 * AddressSanitizer they all come from malloc, which guards their ends. */
static bool is_mapped(uint64_t bytes) {
#ifdef __SANITIZE_ADDRESS__
  (void)bytes;
  return false;
#else
  return bytes >= HUGE_PAGE;
#endif
}

static void *map_huge_pages(uint64_t bytes) {
  uint64_t page = sysconf(_SC_PAGESIZE);
  uint64_t length = (bytes + page - 1) / page * page;
  char *mapping =
      mmap(NULL, length + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return NULL;
  uint64_t lead = -(uintptr_t)mapping % HUGE_PAGE;
  char *block = mapping + lead;
  if (lead) munmap(mapping, lead);
  munmap(block + length, HUGE_PAGE - lead);
  madvise(block, length, MADV_HUGEPAGE);
  return block;
}

void *cpu_allocate(uint64_t bytes) {
  if (bytes > PTRDIFF_MAX) return NULL;
  if (is_mapped(bytes)) return map_huge_pages(bytes);
  void *memory;
  return posix_memalign(&memory, TN_MEMORY_ALIGNMENT, bytes ? bytes : 1) == 0 ? memory : NULL;
}

void cpu_free(void *memory, uint64_t bytes) {
  if (is_mapped(bytes)) {
    munmap(memory, bytes);
  } else {
    free(memory);
  }
}
