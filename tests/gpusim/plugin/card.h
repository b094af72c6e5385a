/* The simulated cards, as the environment chooses them, and which one a thread has entered. */
#ifndef GPUSIM_CARD_H
#define GPUSIM_CARD_H

#include "vendor.h"

enum { SIM_DEVICES = 2, SIM_MOST_LANES = 64, SIM_MOST_THREADS = 1024 };

/* All the devices are like this one. It is set by sim_choose_card. */
extern gpu_device sim_card;

tn_status sim_choose_card(char *message);

tn_status sim_enter(int64_t device, void **previous, char *message);
void sim_leave(int64_t device, void *previous);

/* The device that the thread has entered; TN_HOST if none. */
int64_t sim_entered(void);

/* Fails unless `owner`, the device of the thing that `what` names, is the one that is entered. */
tn_status sim_require_entered(int64_t owner, const char *what, char *message);

#endif
