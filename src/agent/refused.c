/*
 * What measure calls only for options that --remote refuses: the simulator, --function, --mem and
 * --off-cpu. These stand in their place, to keep the agent small and free of libraries.
 */
#include "catalog/catalog.h"
#include "measure/count/simulate.h"
#include "measure/count/simulate_choice.h"
#include "measure/count/simulated_rows.h"
#include "measure/function/functions.h"
#include "symbol/symbolizer.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter) */

static enum pmuinfo_status refuse(struct pmuinfo_error *err)
{
	return error_set(err, PMUINFO_ERR_UNSUPPORTED, 0, "the agent cannot do that");
}

enum pmuinfo_status simulate_prepare(struct simulated_run *run, const struct count_options *options,
				     const struct count_events *events, bool with_profile,
				     struct function_finder *functions, struct child_options launch,
				     struct measurement *measurement, struct pmuinfo_error *err)
{
	return refuse(err);
}

void simulate_show_progress(struct simulated_run *run, const struct measurement *measurement,
			    uint64_t *timeout_ns)
{
}

enum pmuinfo_status simulate_collect(struct simulated_run *run,
				     const struct measurement *measurement,
				     struct pmuinfo_error *err)
{
	return refuse(err);
}

void simulate_release(struct simulated_run *run)
{
}

void simulate_advise(const struct engine *engine, const struct requests *requests, size_t n_named,
		     const char *advice, struct pmuinfo_error *out)
{
}

enum pmuinfo_status simulated_rows_send(const struct simulated_results *results,
					const struct simulated_rows_options *options,
					struct record_sink *sink, struct pmuinfo_error *err)
{
	return refuse(err);
}

enum pmuinfo_status simulated_profile_send(struct simulated_profile *self,
					   const struct simulated_results *results,
					   struct record_sink *sink, struct pmuinfo_error *err)
{
	return refuse(err);
}

enum pmuinfo_status functions_open(struct functions *functions, const struct strings *names,
				   const struct function_tools *tools, struct pmuinfo_error *err)
{
	return refuse(err);
}

enum pmuinfo_status functions_start_tracer(struct functions *functions, struct region_area *area,
					   struct pmuinfo_error *err)
{
	return refuse(err);
}

enum pmuinfo_status functions_attach(struct functions *functions, struct child *child,
				     struct pmuinfo_error *err)
{
	return refuse(err);
}

enum pmuinfo_status functions_conclude(struct functions *functions, struct pmuinfo_error *err)
{
	return refuse(err);
}

void functions_release(struct functions *functions)
{
}

enum pmuinfo_status catalog_host_pmus(struct catalog *catalog, const struct pmu *const **pmus,
				      size_t *n_pmus, struct pmuinfo_error *err)
{
	return refuse(err);
}

enum pmuinfo_status symbolizer_complete(struct record_sink *symbolizer, struct sample *sample,
					struct pmuinfo_error *err)
{
	return refuse(err);
}

enum pmuinfo_status symbolizer_name_late(struct record_sink *sink, struct sample *sample,
					 const char *if_unnamed, struct pmuinfo_error *err)
{
	return refuse(err);
}

/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */
