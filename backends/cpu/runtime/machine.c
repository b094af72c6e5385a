#include "runtime/machine.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "kernel.h"

/* Copies what follows `key` on the first line of the file that holds it. */
static bool read_after(const char *path, const char *key, char *value, size_t capacity) {
  FILE *file = fopen(path, "re");
  if (!file) return false;
  char line[PATH_MAX];
  const char *found = NULL;
  while (!found && fgets(line, sizeof line, file)) found = strstr(line, key);
  fclose(file);
  if (!found) return false;
  found += strlen(key);
  snprintf(value, capacity, "%.*s", (int)strcspn(found, "\n"), found);
  return true;
}

/* The number at `position` in a control group's file; not above 0 if it is missing or "max". */
static int64_t read_setting(const char *mount, const char *group, const char *name, int position) {
  char path[2 * PATH_MAX], text[64];
  snprintf(path, sizeof path, "%s%s/%s", mount, group, name);
  if (!read_after(path, "", text, sizeof text)) return 0;
  char *rest = text;
  int64_t number = 0;
  for (int i = 0; i <= position; i++) number = strtoll(rest, &rest, 10);
  return number;
}

typedef struct {
  const char *key; /* what precedes the group's path in /proc/self/cgroup */
  const char *mount, *quota_file, *period_file;
  int period_position;
} cgroup_layout;

/* A quota on any ancestor binds too. */
static int64_t limit_by_quota(int64_t cores, const cgroup_layout *layout) {
  char group[PATH_MAX] = "";
  read_after("/proc/self/cgroup", layout->key, group, sizeof group);
  for (;;) {
    int64_t quota = read_setting(layout->mount, group, layout->quota_file, 0);
    int64_t period =
        read_setting(layout->mount, group, layout->period_file, layout->period_position);
    if (quota > 0 && period > 0) cores = cpu_min(cores, cpu_divide_up(quota, period));
    char *slash = strrchr(group, '/');
    if (!slash) return cores;
    *slash = '\0';
  }
}

int64_t cpu_usable_cores(void) {
  static const cgroup_layout version_2 = {"0::", "/sys/fs/cgroup", "cpu.max", "cpu.max", 1};
  static const cgroup_layout version_1 = {":cpu,cpuacct:", "/sys/fs/cgroup/cpu", "cpu.cfs_quota_us",
                                          "cpu.cfs_period_us", 0};
  cpu_set_t allowed;
  int64_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                      ? CPU_COUNT(&allowed)
                      : sysconf(_SC_NPROCESSORS_ONLN);
  return cpu_max(1, limit_by_quota(limit_by_quota(cores, &version_2), &version_1));
}

uint64_t cpu_memory_bytes(void) {
  return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

void cpu_model_name(char *name, size_t capacity) {
  if (read_after("/proc/cpuinfo", "model name\t: ", name, capacity)) return;
  struct utsname system; /* Arm kernels give no model name */
  snprintf(name, capacity, "%s", uname(&system) == 0 ? system.machine : "CPU");
}
