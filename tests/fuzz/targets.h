/* How each fuzz target turns an input into a file. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include <tenon/tenon.h>

/* Makes the length and every checksum of a .tenon file right, as far as they can be found. The
 * bytes are aligned as by malloc. */
void repair_tenon(uint8_t *file, size_t size);

/* A torch.save zip around a pickle, with ten storages. The caller frees it. */
uint8_t *zip_around(const uint8_t *pickle, size_t pickle_size, size_t *size);

#endif
