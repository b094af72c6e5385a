/* What a run tells programs. Both functions accept a NULL path, and give up if they cannot write.
 */
#ifndef CONFORMANCE_REPORT_FILES_H
#define CONFORMANCE_REPORT_FILES_H

#include "runner/report.h"

void write_json_report(const struct report *report, const char *path);
void write_junit_report(const struct report *report, const char *path);

/* Gives up now, before a long run, if a report could not be written there. */
void require_writable(const char *path);

#endif
