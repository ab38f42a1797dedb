/* For the code that runs at every instruction, where a taken branch is costly. */
#ifndef PMUINFO_SIMULATE_MODEL_LIKELY_H
#define PMUINFO_SIMULATE_MODEL_LIKELY_H

#include "base/compat.h"

#define likely(condition) __builtin_expect(!!(condition), true)
#define unlikely(condition) __builtin_expect_with_probability(!!(condition), true, 0.01)

#endif
