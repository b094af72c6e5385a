/* Writing a .tenon file. */
#ifndef TENON_IO_TENON_WRITE_H
#define TENON_IO_TENON_WRITE_H

#include "io/format.h"

void write_tenon(tn_context *cx, struct sink *sink, void *tree, const tn_save_options *options);

#endif
