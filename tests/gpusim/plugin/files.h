/* The files through which the compiler and the loader are reached. A failure sets errno. */
#ifndef GPUSIM_FILES_H
#define GPUSIM_FILES_H

#include <limits.h>

#include "vendor.h"

/* Returns `path`, which is empty if the name does not fit. */
const char *sim_path(char path[PATH_MAX], const char *folder, const char *name);

bool sim_make_temporary_folder(char folder[PATH_MAX]);
void sim_remove_folder(const char *folder); /* and the files in it */

bool sim_write_file(const char *folder, const char *name, const void *contents, size_t bytes);

/* The contents, and after them a zero that is not counted; `data` is NULL on failure. */
gpu_image sim_read_file(const char *folder, const char *name);

#endif
