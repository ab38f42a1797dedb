/* What Callgrind leaves for the simulator. */
#include <stdlib.h>
#include <string.h>

#include "fuzz/fuzz.h"
#include "simulate/dump.h"

static void add_line(void *context, const struct dump_line *line)
{
	uint64_t *n_fetches = context;

	*n_fetches += line->costs.of[COST_FETCHES];
}

bool fuzz_callgrind(struct fuzz_input input)
{
	char *text = strndup((const char *)input.data, input.size);
	uint64_t n_fetches = 0;
	struct dump dump;
	bool accepted;

	fuzz_require(text);
	accepted = dump_parse(text, &dump) && !dump_walk(&dump, add_line, &n_fetches, NULL);
	fuzz_require(!accepted || n_fetches == dump.totals.of[COST_FETCHES]);
	free(text);
	return accepted;
}
