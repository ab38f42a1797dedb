#include "cli/record/status.h"

#include "analysis/ledger.h"
#include "cli/stat/outputs.h"

enum pmuinfo_status record_show_status(struct record_events *events, struct output *output,
				       struct pmuinfo_error *err)
{
	const struct ledger_options options = { .requests = &events->requests };
	const struct stat_events shown = { .requests = events->requests,
					   .n_named = events->requests.count };
	struct stat_outputs outputs = { .output = *output };
	struct ledger *ledger = NULL;
	enum pmuinfo_status status =
		stat_outputs_open(&outputs, &(struct stat_options){ 0 }, &shown, err);

	if (!status)
		status = ledger_new(&options, &ledger, err);
	if (!status)
		status = engine_read(events->engine, err);
	if (!status)
		status = ledger_add(ledger, events->engine, LEDGER_TOTAL, err);
	if (!status)
		status = ledger_emit(ledger, &(struct count){ 0 }, &(struct ledger_times){ 0 },
				     outputs.head, err);
	if (!status)
		status = stat_outputs_commit(&outputs, err);
	ledger_free(ledger);
	stat_outputs_release(&outputs);
	return status;
}
