/* A hipRTC whose code is its first option and then its source. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "card.h"

enum { COMPILATION_ERROR = 6 };

/* Like the real one's, it does not end with a zero. */
static const char complaint[] = {'n', 'o', ' ', 'g', 'o', 'o', 'd'};

unsigned hiprtcCreateProgram(char ***program, const char *source, const char *name, int count,
                             const char **texts, const char **names) {
  MOCK_REQUIRE(name && count > 0 && strlen(texts[count - 1]) > strlen(names[count - 1]));
  MOCK_REQUIRE((*program = malloc(sizeof **program)) && (**program = strdup(source)));
  return 0;
}

unsigned hiprtcCompileProgram(char **program, int count, const char **options) {
  char *source = *program;
  fputs("compiling\n", stderr);
  MOCK_REQUIRE(count > 0 && asprintf(program, "%s %s", options[0], source) > 0);
  free(source);
  return getenv("MOCK_REFUSES_SOURCE") ? COMPILATION_ERROR : 0;
}

unsigned hiprtcDestroyProgram(char ***program) {
  free(**program);
  free((void *)*program);
  return 0;
}

const char *hiprtcGetErrorString(unsigned result) {
  return result ? "HIPRTC_ERROR_COMPILATION" : "HIPRTC_SUCCESS";
}

unsigned hiprtcGetProgramLogSize(char **program, size_t *bytes) {
  MOCK_REQUIRE(program);
  *bytes = sizeof complaint;
  return 0;
}

unsigned hiprtcGetProgramLog(char **program, char *log) {
  MOCK_REQUIRE(program);
  memcpy(log, complaint, sizeof complaint);
  return 0;
}

unsigned hiprtcGetCodeSize(char **program, size_t *bytes) {
  *bytes = strlen(*program) + 1;
  return 0;
}

unsigned hiprtcGetCode(char **program, char *code) {
  memcpy(code, *program, strlen(*program) + 1);
  return 0;
}
