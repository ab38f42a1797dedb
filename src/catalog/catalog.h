/*
 * The events of one CPU model: libpfm's, pmu-db's, sysfs's and tracefs's, under one set of names.
 * catalog/browse/walk.h enumerates them.
 *
 * A catalog reads each source when it is first needed, so one thread at a time may use it; separate
 * catalogs are independent. All that it returns is its own, and lasts until catalog_free().
 */
#ifndef PMUINFO_CATALOG_CATALOG_H
#define PMUINFO_CATALOG_CATALOG_H

#include "base/error.h"
#include "host/host.h"
#include "model/event.h"

#define CATALOG_MAX_LIST_BYTES MIB  /* of one event list */
#define CATALOG_MAX_NAME_BYTES 4096 /* of one event in it */

struct catalog;
struct db;
struct cpu_model;

/* Whether the event can be counted on the host; if not, the cause and the fix. */
typedef enum pmuinfo_status catalog_probe_fn(struct host *host, const struct event *event,
					     struct pmuinfo_error *err);

struct catalog_options {
	const char *model; /* a model's name, a libpfm PMU or a CPU id; NULL for the host's CPU */
	bool all_models;   /* every model's PMUs, and none of the host's own */
	/* Decides "countable" in a walk. Without it, that means present and not refused. */
	catalog_probe_fn *probe;
	bool use_index; /* walks read, and may write, the index in the user's cache folder */
};

/*
 * Borrows the host; options may be NULL. Reads nothing, unless a model is named: an unknown one
 * fails with PMUINFO_ERR_NOT_FOUND.
 */
enum pmuinfo_status catalog_open(struct host *host, const struct catalog_options *options,
				 struct catalog **out, struct pmuinfo_error *err);

/* Accepts NULL. */
void catalog_free(struct catalog *catalog);

/*
 * Appends a request for each event of lists in the syntax of pmuinfo-events(7), such as
 * "cycles:u,{L2_RQSTS:MISS,r3f24},sched:*". Brace numbers and labels stay distinct from those
 * that `out` already holds. On failure `out` is as it was.
 *
 * A known event that cannot be counted here is no failure: it has a `refusal`. An unknown name
 * is PMUINFO_ERR_NOT_FOUND, with the nearest names as the hint; bad syntax is PMUINFO_ERR_INVALID.
 */
enum pmuinfo_status catalog_resolve_lists(struct catalog *catalog, const struct strings *texts,
					  struct requests *out, struct pmuinfo_error *err);

/* The same for one list. Each call reads all that `out` holds, so a loop of them is quadratic. */
static inline enum pmuinfo_status catalog_resolve(struct catalog *catalog, const char *text,
						  struct requests *out, struct pmuinfo_error *err)
{
	return catalog_resolve_lists(catalog, &(struct strings){ .items = &text, .count = 1 }, out,
				     err);
}

/* The same for a text that must name exactly one request. */
enum pmuinfo_status catalog_resolve_one(struct catalog *catalog, const char *text,
					struct request *out, struct pmuinfo_error *err);

/*
 * Before measuring: gives each request with `some_cores` an EVENT_TYPE_MISSING event for the other
 * core types. Without them, a count of one type would pass for the whole program's.
 */
enum pmuinfo_status catalog_add_missing_cores(struct catalog *catalog, struct requests *requests,
					      struct pmuinfo_error *err);

/* NULL stands for what is not known. */
struct catalog_cpu {
	const char *id;	   /* GenuineIntel-6-55-4, or an Arm MIDR: 0x00000000410fd0c0 */
	const char *name;  /* the maker's */
	const char *model; /* the catalog's name for it, such as skylake-x */
	bool foreign;	   /* not the host's CPU: none of its codes may be opened */
};

/* The CPU whose events these are. Reads pmu-db's models; host/sys/cpu_id.h is cheaper. */
enum pmuinfo_status catalog_cpu(struct catalog *catalog, struct catalog_cpu *out,
				struct pmuinfo_error *err);

/* Whether this CPU has only pmu-db's few events: libpfm has no table, and none was imported. */
bool catalog_is_partial(struct catalog *catalog);
#define CATALOG_UPDATE_ADVICE "'pmuinfo update' downloads the newest tables of Linux, Intel and Arm"
#define CATALOG_PARTIAL_ADVICE                                                  \
	"the catalog has no table of this CPU, so only some of its events are " \
	"known; " CATALOG_UPDATE_ADVICE

/* For metrics: pmu-db, and this CPU's model in it, which is NULL if it has none. */
enum pmuinfo_status catalog_db(struct catalog *catalog, struct db **db,
			       const struct cpu_model **model, struct pmuinfo_error *err);

/* After catalog_db(): whether a metric with that `compat` is for one of this CPU's PMUs. */
bool catalog_is_compatible(struct catalog *catalog, const char *compat);

/* Every PMU that the host's kernel presents, by name. Reads sysfs alone. */
enum pmuinfo_status catalog_host_pmus(struct catalog *catalog, const struct pmu *const **pmus,
				      size_t *n_pmus, struct pmuinfo_error *err);

#endif
