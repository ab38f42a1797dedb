/*
 * Writes a pprof profile of made-up stacks, as an interpreter would of its script's.
 *
 *	cc profile.c $(pkg-config --cflags --libs libpmuinfo) -o profile
 *	./profile script.pb.gz && pmuinfo report script.pb.gz
 */
#include <stdio.h>

#include <pmuinfo.h>

static const struct {
	const char *function;
	int line;
	int64_t steps;
} calls[] = { { "parse", 10, 250 }, { "evaluate", 42, 500 }, { "evaluate", 42, 250 } };

static enum pmuinfo_status fill(struct pmuinfo_profile *profile, struct pmuinfo_error *err)
{
	const struct pmuinfo_label label = { .key = "coroutine", .text = "main" };
	enum pmuinfo_status status = pmuinfo_profile_add_type(profile, "steps", "count", err);
	uint32_t stack[2];

	if (!status)
		status = pmuinfo_profile_add_frame(profile, "<top>", "script.lua", 1, &stack[1],
						   err);
	for (size_t i = 0; !status && i < sizeof(calls) / sizeof(calls[0]); i++) {
		status = pmuinfo_profile_add_frame(profile, calls[i].function, "script.lua",
						   calls[i].line, &stack[0], err);
		if (!status)
			status = pmuinfo_profile_add_sample(profile, stack, 2, &calls[i].steps, 1,
							    &label, 1, err);
	}
	return status;
}

int main(int argc, char **argv)
{
	struct pmuinfo_error err;
	struct pmuinfo_profile *profile = NULL;
	int failed = pmuinfo_profile_new(&profile, &err) || fill(profile, &err) ||
		     pmuinfo_profile_save(profile, argc > 1 ? argv[1] : "script.pb.gz", &err);

	if (failed)
		fprintf(stderr, "%s\n", err.message);
	pmuinfo_profile_free(profile);
	return failed;
}
