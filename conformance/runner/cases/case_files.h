/* Reading JSON-lines files of cases. */
#ifndef CONFORMANCE_CASE_FILES_H
#define CONFORMANCE_CASE_FILES_H

#include "runner/suite.h"

/* Adds the cases of the files that the options name, or else the installed ones. A line that is no
 * case becomes a check that fails, whatever the filters. */
void add_cases(struct suite *suite);

#endif
