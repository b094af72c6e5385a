/* The six benchmark workloads. workloads.py defines the same ones for PyTorch. */
#ifndef BENCHMARKS_WORKLOADS_H
#define BENCHMARKS_WORKLOADS_H

#include <tenon/tenon.h>

/* A model, its optimizer, and one fixed random batch. */
struct job {
  tn_module *model;
  tn_optimizer *optimizer;
  tn_tensor *inputs, *targets;
};

struct workload {
  const char *name;
  struct job (*build)(tn_context *cx); /* into the open scope */
};

enum { WORKLOAD_COUNT = 6 };
extern const struct workload workloads[WORKLOAD_COUNT];

#endif
