/* What a scheduler is. A policy gives its settings and its formula; the epochs, the state_dict and
 * the dealings with the optimizer are the same for all. */
#ifndef TENON_OPTIM_SCHEDULERS_SCHEDULER_H
#define TENON_OPTIM_SCHEDULERS_SCHEDULER_H

#include <math.h>
#include <tenon/lr_scheduler.h>

#include "optim/optimizer.h"

enum { MOST_PHASES = 3 };

/* All that a step or a load may change. The names are those of PyTorch's attributes. */
struct schedule {
  int64_t last_epoch, step_count;
  tn_list *base_lrs, *last_lr; /* of scalars, one for each group */
  void *table;                 /* a handle of the policy's, which is replaced but never changed */
  union {
    struct {
      double gamma;
      int64_t step_size;
    } decay;
    struct {
      double start_factor, end_factor;
      int64_t total_iters;
    } ramp;
    struct {
      double eta_min, t_cur;
      int64_t t_max, t_0, t_i, t_mult;
    } cosine;
    struct {
      int64_t total_steps, phase_count;
      double phase_ends[MOST_PHASES];
      int32_t anneal_strategy;
      bool cycle_momentum;
    } cycle;
    struct {
      double factor, threshold, eps, best;
      double default_min_lr; /* NaN if each group has its own */
      int64_t patience, cooldown, cooldown_counter, num_bad_epochs;
      int32_t mode, threshold_mode;
    } plateau;
  };
};

struct tn_scheduler {
  struct object object;
  claim claim;
  const struct policy *policy;
  tn_optimizer *optimizer;
  struct closure *lambda; /* LambdaLR's */
  tn_list *children;      /* SequentialLR's */
  bool is_calling_back;
  struct schedule schedule;
};

/* A change to a scheduler and its optimizer's options. It is made on copies, which take effect
 * together when it is committed, so a failure changes nothing. */
struct change {
  tn_scheduler *scheduler;
  struct schedule next;
  double *options;
  int64_t groups;
  int64_t lr;      /* the rate's place in a row of options */
  bool is_initial; /* the scheduler is being made */
};

/* One key of a state_dict, and where it is in a schedule. */
struct field {
  const char *key;
  enum { FIELD_INT, FIELD_REAL, FIELD_BOOL, FIELD_WORD } type;
  size_t offset;
  const char *const *words; /* for FIELD_WORD: PyTorch's word for each constant, and then NULL */
};

#define FIELD(key, type, member, ...) \
  {key, FIELD_##type, offsetof(struct schedule, member), __VA_ARGS__}

enum { MOST_FIELDS = 11 };

struct policy {
  const char *name;
  struct field fields[MOST_FIELDS];

  /* Checks the settings, whether they were given or loaded. May be NULL. */
  void (*check)(tn_context *cx, const struct schedule *schedule);

  /* A group's rate at `next.last_epoch`. It is NULL for the two policies that have no formula, and
   * so no base rates. */
  double (*rate)(tn_context *cx, struct change *change, int64_t group);

  /* The rate at epoch 0, whatever it is now, for when a SequentialLR hands over. It is NULL if
   * `rate` does not depend on the rate before. */
  double (*first_rate)(tn_context *cx, struct change *change, int64_t group);

  /* tn_scheduler_step, if that is not `advance`. */
  void (*step)(tn_context *cx, struct change *change);

  /* The part of a state that is no field. Either may be NULL. */
  void (*save)(tn_context *cx, const tn_scheduler *scheduler, tn_dict *state);
  void (*load)(tn_context *cx, struct change *change, tn_dict *state);
};

/* scheduler.c */

/* A scheduler that has not touched its optimizer yet; NULL on failure. */
tn_scheduler *scheduler_new(tn_context *cx, const struct policy *policy, tn_optimizer *optimizer,
                            const struct schedule *settings);

/* Checks the application's handle. `begin_change` claims the optimizer too. */
bool read_scheduler(tn_context *cx, tn_scheduler *scheduler);
bool begin_change(tn_context *cx, tn_scheduler *scheduler, struct change *change);

/* Each does nothing after an error, and cannot fail. `commit_change` does the options as well. */
void commit_schedule(tn_context *cx, const struct change *change);
void commit_change(tn_context *cx, const struct change *change);

/* Notes the base rates and sets the first rates, within a change. */
void start_schedule(tn_context *cx, struct change *change);

/* scheduler_new, and `start_schedule` in a change of its own. */
tn_scheduler *scheduler_started(tn_context *cx, const struct policy *policy,
                                tn_optimizer *optimizer, const struct schedule *settings);

/* Moves on by one epoch, as the policy does that. */
void step_schedule(tn_context *cx, struct change *change);

/* Gives every group the rate that a formula says, and notes those as the last rates. */
void set_rates(tn_context *cx, struct change *change,
               double (*rate)(tn_context *cx, struct change *change, int64_t group));

/* Two such formulas. */
double current_rate(tn_context *cx, struct change *change, int64_t group);
double base_rate(tn_context *cx, struct change *change, int64_t group);

static inline double *row_of(const struct change *change, int64_t group) {
  return change->options + group * change->scheduler->optimizer->width;
}

/* INITIAL_LR and its kin. */
static inline double *schedule_option(const struct change *change, int64_t group, int which) {
  return row_of(change, group) + change->scheduler->optimizer->algorithm->option_count + which;
}

/* Checks a list that has one number for each group. */
bool require_one_per_group(tn_context *cx, const struct change *change, const double *items,
                           int64_t count, const char *name);

/* state_dict.c */

extern const struct stateful scheduler_state;

tn_dict *save_schedule(tn_context *cx, const tn_scheduler *scheduler);

/* Reads and checks a state, within a change. */
void load_schedule(tn_context *cx, struct change *change, tn_dict *state);

/* Whether a state has a key that all of this policy's have. */
bool require_policy_key(tn_context *cx, const struct change *change, tn_dict *state,
                        const char *key);

/* A copy of a state's list of one finite number for each group. It may be as short as the
 * scheduler's `own`, since groups may have been added after that was made. */
tn_list *state_group_rates(tn_context *cx, const struct change *change, tn_dict *state,
                           const char *key, const tn_list *own);

/* The position, among `words`, of the string under a key; 0 on failure. */
int32_t state_word(tn_context *cx, tn_dict *state, const char *key, const char *const *words);

/* sequential.c */

struct changes {
  struct change *at;
  int64_t count;
};

/* A change for each child, if there are any, into which its part of a state has been loaded. */
struct changes load_children(tn_context *cx, const tn_scheduler *scheduler, tn_dict *state);

/* plateau.c */

extern const char *const metric_modes[];

static inline double worst_metric(tn_metric_mode mode) {
  return mode == TN_METRIC_MODE_MIN ? INFINITY : -INFINITY;
}

#endif
