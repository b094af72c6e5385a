/* A step of the build: fails, and names them, if any ops in the manifest have no case. */
#include <stdlib.h>

#include "runner/cases/case_files.h"
#include "runner/manifest.h"

int main(int count, char **arguments) {
  struct options options = options_parse(count, arguments);
  struct suite suite = {.options = &options};
  add_cases(&suite);

  bool complete = true;
  json_t *covered = json_object(), *op;
  for (const struct check *check = suite.checks; check < suite.checks + suite.count; check++) {
    if (check->op) {
      json_object_set_new(covered, check->op, json_true());
    } else {
      fprintf(stderr, "%s: %s\n", check->id, check->complaint);
      complete = false;
    }
  }
  size_t i;
  json_array_foreach(manifest_section("ops"), i, op) {
    if (flag_of(covered, text_of(op, "name"))) continue;
    fprintf(stderr, "abi/ops/%s.ops: the op '%s' has no case; see conformance/recorder/README.md\n",
            text_of(op, "family"), text_of(op, "name"));
    complete = false;
  }
  json_decref(covered);
  suite_free(&suite);
  options_free(&options);
  return complete ? EXIT_SUCCESS : EXIT_FAILURE;
}
