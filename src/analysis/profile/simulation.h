/* What a profile says of the simulation that gave it. Profiles keep such facts in comments. */
#ifndef PMUINFO_ANALYSIS_PROFILE_SIMULATION_H
#define PMUINFO_ANALYSIS_PROFILE_SIMULATION_H

#include "model/count.h"
#include "model/profile.h"

/* If every value is simulated, says so once, with the caches and the method, and returns true. */
bool profile_describe_simulation(struct profile *profile, const struct counts *counts);

bool profile_is_simulated(const struct profile *profile);

/* False, with a warning in `profile`, if `other` was not simulated as it was. */
bool profile_compare_simulations(struct profile *profile, const struct profile *other);

enum simulation_remark {
	SIMULATION_OTHER,
	SIMULATION_METHOD, /* true of every simulation */
	SIMULATION_CACHES,
	SIMULATION_COHERENCE,
};

/* What one of a profile's warnings is about. */
enum simulation_remark simulation_remark_of(const char *warning);

#endif
