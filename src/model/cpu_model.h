/* A CPU model as the tables describe it: enough to encode its events on any machine. */
#ifndef PMUINFO_MODEL_CPU_MODEL_H
#define PMUINFO_MODEL_CPU_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CPU_MODEL_MAX_NAME_BYTES 64
#define CPU_MODEL_MAX_PATTERN_BYTES 256
#define CPU_MODEL_PATTERN_RULE \
	"that is an extended regular expression of at most 256 bytes and 6 repeats"

/* The bits of an Arm CPU's id that do not tell its model. */
#define MIDR_VARIANT_AND_REVISION UINT64_C(0x00f0000f)

/* One field of a PMU's encoding, as a file in sysfs's format folder gives it. */
struct cpu_pmu_field {
	const char *name;   /* "event" */
	const char *format; /* "config:0-7,32-35" */
};

struct cpu_pmu {
	/*
	 * The kernel's name, less any instance number: "cpu", "cpu_atom", "uncore_imc". "cpu" is
	 * the one core PMU of a model, whatever the kernel calls it (armv8_pmuv3_0, say).
	 */
	const char *name;
	const char *description;
	bool core;
	unsigned int n_counters; /* general ones that each thread is sure of; 0 if unknown */
	unsigned int n_fixed_counters;
	const struct cpu_pmu_field *fields;
	size_t n_fields;
};

/* Lists end with NULL, and neither a list nor a string is ever NULL itself. */
struct cpu_model {
	const char *name; /* "skylake-x"; lower case, and safe as a file name */
	const char *const *aliases;
	const char *vendor;
	const char *arch; /* as Linux's tree names it: "x86", "arm64", "powerpc" */
	const char *description;
	const char *const *cpuids;   /* patterns; see cpu_model_has_cpuid() */
	const char *const *families; /* names by which a table's row takes many models: "intel" */
	/*
	 * libpfm's PMUs for this model. The first is the core PMU, unless it ends in '*': such a
	 * name stands for every PMU with that prefix, as "skx_unc_*" does.
	 */
	const char *const *libpfm;
	const struct cpu_pmu *pmus; /* core PMUs first, the fastest core type first among them */
	size_t n_pmus;
	const char *source; /* as in struct event_def */
};

/*
 * Whether @cpuid, in perf's spelling, is one of this model's. An x86 id is
 * VENDOR-FAMILY-MODEL[-STEPPING], with the family in decimal and the rest in hex; a pattern without
 * a stepping takes every stepping. An Arm id is the MIDR in hex, with "0x"; its variant and
 * revision are ignored. Patterns are extended regular expressions, and case does not matter.
 */
bool cpu_model_has_cpuid(const struct cpu_model *model, const char *cpuid);

/* Whether @name is its name, an alias or its libpfm PMU. Case, '-', '_' and blanks are ignored. */
bool cpu_model_has_name(const struct cpu_model *model, const char *name);

/* The first model that has this name, else this alias, else this CPU id; or NULL. */
const struct cpu_model *cpu_model_find(const struct cpu_model *models, size_t n_models,
				       const char *name);

/* Whether the text may be a model's name, or one of its patterns. */
bool cpu_model_is_name(const char *name);
bool cpu_model_is_pattern(const char *pattern);

/* Also takes an instance's name. NULL if the tables do not describe that PMU. */
const struct cpu_pmu *cpu_model_pmu(const struct cpu_model *model, const char *name);

#endif
