/* Ending a run once a validation metric has stopped improving. */
#ifndef TENON_EARLY_STOPPING_H
#define TENON_EARLY_STOPPING_H

#include <tenon/lr_scheduler.h>
#include <tenon/module.h>

/* Remembers the best metric so far, and a module's weights at that time. It has a state_dict. */
typedef struct tn_early_stopping tn_early_stopping;

/* The options of tn_early_stopping_new. */
typedef struct tn_early_stopping_options {
  uint64_t size;
  int64_t patience;    /* 3; it stops after this many epochs in a row with no improvement */
  double min_delta;    /* 0; an improvement beats the best by more than this */
  tn_metric_mode mode; /* min */
  int32_t unused;
} tn_early_stopping_options;

/* Fills in the defaults. */
TN_API void tn_early_stopping_options_init(TN_OUT tn_early_stopping_options *options,
                                           uint64_t size);

/* With a module, each improvement copies that module's state_dict to `cpu`. */
TN_API tn_early_stopping *tn_early_stopping_new(
    tn_context *cx, TN_NULLABLE tn_module *module,
    TN_NULLABLE const tn_early_stopping_options *options);

/* Takes one epoch's metric, and says whether to stop. NaN is no improvement. */
TN_API TN_BLOCKS bool tn_early_stopping_step(tn_context *cx, tn_early_stopping *stopping,
                                             double metric);

/* What the last step said, which a resumed run asks before it trains. */
TN_API bool tn_early_stopping_should_stop(tn_context *cx, tn_early_stopping *stopping);

/* The best metric. Before there is one, it is the worst infinity. */
TN_API double tn_early_stopping_best(tn_context *cx, tn_early_stopping *stopping);

/* The step that gave the best metric, counted from 0; -1 before there is one. */
TN_API int64_t tn_early_stopping_best_epoch(tn_context *cx, tn_early_stopping *stopping);

/* Loads the best epoch's weights and buffers into the module. It fails if there are none. */
TN_API TN_BLOCKS void tn_early_stopping_restore_best_weights(tn_context *cx,
                                                             tn_early_stopping *stopping);

#endif
