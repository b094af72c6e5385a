/* `tenon info`: what this installation can run on, and why not on the rest. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "commands.h"

enum { LONGEST_NAME = 64, LONGEST_TEXT = 2 * PATH_MAX };

/* Prints the context's error in place of what could not be found out, and carries on. */
static bool report_failure(tn_context *cx) {
  if (!tn_failed(cx)) return false;
  printf("unavailable: %s\n", tn_error_message(cx));
  tn_error_clear(cx);
  return true;
}

static bool was_refused(tn_context *cx, int64_t plugin) {
  return tn_plugin_refusal(cx, plugin, NULL, 0) > 0;
}

static void print_devices_of(tn_context *cx, int64_t plugin) {
  char kind[LONGEST_NAME] = "";
  tn_plugin_kind(cx, plugin, kind, sizeof kind);
  int64_t count = tn_device_count(cx, kind);
  for (int64_t i = 0; i < count && !tn_failed(cx); i++) {
    char device[2 * LONGEST_NAME], name[LONGEST_NAME] = "", description[LONGEST_TEXT] = "";
    snprintf(device, sizeof device, "%s:%" PRId64, kind, i);
    tn_device_name(cx, device, name, sizeof name);
    tn_device_description(cx, device, description, sizeof description);
    printf("  %-12s ", *name ? name : device);
    if (!report_failure(cx)) puts(description);
  }
}

static void print_plugin(tn_context *cx, int64_t plugin) {
  char path[PATH_MAX] = "", text[LONGEST_TEXT] = "";
  tn_plugin_path(cx, plugin, path, sizeof path);
  bool refused = was_refused(cx, plugin);
  (refused ? tn_plugin_refusal : tn_plugin_description)(cx, plugin, text, sizeof text);
  printf("  %s\n    %s: %s\n", path, refused ? "refused" : "loaded", text);
}

void command_info(tn_context *cx, const struct request *request) {
  (void)request;
  int64_t version = tn_version(), plugins = tn_plugin_count(cx);
  if (tn_failed(cx)) return;
  printf("Tenon %" PRId64 ".%" PRId64 ".%" PRId64 "\n", version / 10000, version / 100 % 100,
         version % 100);

  printf("\nDevices\n");
  for (int64_t i = 0; i < plugins; i++) {
    if (!was_refused(cx, i)) print_devices_of(cx, i);
  }

  char chosen[LONGEST_NAME];
  printf("\nDefaults\n  %-12s ", "auto");
  tn_device_name(cx, "auto", chosen, sizeof chosen);
  if (!report_failure(cx)) puts(chosen);
  printf("  %-12s ", "cpu threads");
  int64_t threads = tn_get_num_threads(cx);
  if (!report_failure(cx)) printf("%" PRId64 "\n", threads);

  printf("\nPlugins\n");
  for (int64_t i = 0; i < plugins; i++) print_plugin(cx, i);
  if (plugins == 0) puts("  none, beside the library or on TENON_PLUGIN_PATH");
}
