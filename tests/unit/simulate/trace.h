/* Writes a stream as the tool would, and decodes it. */
#ifndef PMUINFO_TESTS_UNIT_SIMULATE_TRACE_H
#define PMUINFO_TESTS_UNIT_SIMULATE_TRACE_H

#include "simulate/replay/decode.h"
#include "unit/unit.h"

#define TRACE_PID 100
/* Each instruction has this size. */
#define TRACE_INSTRUCTION_BYTES 4

struct trace {
	struct simulation_options options;
	struct simulated_results results;
	struct tracee *tracee;
	struct buffer pending;
	uint32_t n_stretches;
	struct costs flushed;
};

/* Changes the standard caches by that text, and wants every cost unless the options name some. */
struct trace *trace_new(const char *caches, struct simulation_options options);
void trace_free(struct trace *trace);

void trace_record(struct trace *trace, enum stream_record_kind kind, const void *payload,
		  size_t size);
void trace_number(struct trace *trace, enum stream_record_kind kind, uint32_t number);
void trace_text(struct trace *trace, enum stream_record_kind kind, const char *text);

/* Returns its number. Its last instruction has the access, unless the size of that is 0. */
uint32_t trace_define(struct trace *trace, struct stream_stretch stretch,
		      struct stream_access access);
/* The same, with as many as the stretch says. */
uint32_t trace_define_accesses(struct trace *trace, struct stream_stretch stretch,
			       const struct stream_access *accesses);

void trace_run(struct trace *trace, uint32_t stretch, bool taken, const uint64_t *words,
	       size_t n_words);
#define trace_run_with(trace, stretch, ...)                           \
	trace_run(trace, stretch, false, (uint64_t[]){ __VA_ARGS__ }, \
		  ARRAY_SIZE(((uint64_t[]){ __VA_ARGS__ })))

/* Decodes what is pending, and returns what the totals have gained since the last call. */
struct costs trace_flush(struct trace *trace);

/* Ends the process, so that the results are whole. */
void trace_end(struct trace *trace);

#endif
