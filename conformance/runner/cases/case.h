/* Running one case. docs/conformance.md gives the format. */
#ifndef CONFORMANCE_CASE_H
#define CONFORMANCE_CASE_H

#include "runner/suite.h"

/* A case's `variant`: whether it runs the op that it names, or that op's in-place form. */
enum case_form { PLAIN_FORM, IN_PLACE_FORM };

extern const struct check_kind case_kind;

#endif
