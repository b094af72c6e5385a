/* The bridge to the Catch2 test cases in conformance/scenarios. */
#ifndef CONFORMANCE_SCENARIOS_H
#define CONFORMANCE_SCENARIOS_H

#include "runner/suite.h"

/* Adds a check for each TEST_CASE, whose name is its id. */
void add_scenarios(struct suite *suite);

#endif
