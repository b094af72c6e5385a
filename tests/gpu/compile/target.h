/* A vendor's compiler, for a card that is not there. */
#ifndef TENON_TESTS_TARGET_H
#define TENON_TESTS_TARGET_H

#include "vendor.h"

/* Opens the compiler, and describes a card of this architecture as far as compiling needs. */
tn_status open_target(const char *architecture, gpu_device *device, char *message);

/* Whether the image is machine code for that card. */
bool is_for_target(const gpu_image *image, const gpu_device *device);

#endif
