#include "runner/cases/trial.h"

#include <stdarg.h>
#include <stdlib.h>

struct block {
  struct block *next;
  void *memory;
};

void *trial_allocate(struct trial *trial, size_t count, size_t size) {
  struct block *block = allocate(1, sizeof *block);
  *block = (struct block){trial->blocks, allocate(count, size)};
  trial->blocks = block;
  return block->memory;
}

const char *trial_text(struct trial *trial, const char *format, ...) {
  struct phrase *phrase = trial_allocate(trial, 1, sizeof *phrase);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(phrase->text, sizeof phrase->text, format, arguments);
  va_end(arguments);
  return phrase->text;
}

void trial_free(struct trial *trial) {
  while (trial->blocks) {
    struct block *block = trial->blocks;
    trial->blocks = block->next;
    free(block->memory);
    free(block);
  }
}
