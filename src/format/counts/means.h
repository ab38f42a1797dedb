/* The means of a table that has the column `run`, and lacks `runs`. For this folder only. */
#ifndef PMUINFO_FORMAT_COUNTS_MEANS_H
#define PMUINFO_FORMAT_COUNTS_MEANS_H

#include "model/count.h"

/* Of all that tells a row from the others in its result, but for the time. */
uint64_t means_hash_row(const struct count *row, uint32_t run);

/*
 * A total with no run, beside its like with runs, is their mean: this gives it their number and
 * spread. False if out of memory.
 */
bool means_restore(struct counts *counts);

#endif
