/* Making a table in a forked process, which can be ended where SQLite cannot be interrupted. */
#ifndef PMUINFO_SQL_WORKER_H
#define PMUINFO_SQL_WORKER_H

#include "base/error.h"
#include "model/table.h"

/* Appends cells to the table. */
typedef enum pmuinfo_status worker_fn(void *context, struct table *table,
				      struct pmuinfo_error *err);

/*
 * Of all that the function does, only the cells that it adds and its error come back. It fails if
 * it takes longer than `time_ns`, which is not 0. False if no process could be started.
 */
bool worker_run(worker_fn *work, void *context, uint64_t time_ns, struct table *table,
		enum pmuinfo_status *status, struct pmuinfo_error *err);

#endif
