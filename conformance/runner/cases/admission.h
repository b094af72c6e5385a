/* Whether a case should run at all. */
#ifndef CONFORMANCE_ADMISSION_H
#define CONFORMANCE_ADMISSION_H

#include "runner/cases/trial.h"

/* Fails a case with a misspelt or mistyped key, which would otherwise check less than it means to.
 * Skips one that needs a dtype that the device lacks, or more elements than the options allow. */
bool is_admitted(struct trial *trial);

#endif
