#include "unit/simulate/trace.h"

struct trace *trace_new(const char *caches, struct simulation_options options)
{
	struct trace *trace = calloc(1, sizeof(*trace));

	assert_non_null(trace);
	trace->options = options;
	trace->options.costs = options.costs ?: BIT(N_COSTS) - 1;
	trace->options.caches = standard_caches;
	assert_int_equal(caches_parse(caches, &trace->options.caches, NULL), PMUINFO_OK);
	trace->tracee = tracee_new(&trace->options, &trace->results);
	assert_non_null(trace->tracee);
	trace_number(trace, STREAM_PROCESS, TRACE_PID);
	trace_number(trace, STREAM_THREAD, TRACE_PID);
	trace_text(trace, STREAM_THREAD_NAME, "main");
	return trace;
}

void trace_free(struct trace *trace)
{
	tracee_free(trace->tracee);
	simulated_results_free(&trace->results);
	buffer_free(&trace->pending);
	free(trace);
}

void trace_record(struct trace *trace, enum stream_record_kind kind, const void *payload,
		  size_t size)
{
	const uint32_t head[] = { STREAM_RECORD_MARK, kind, (uint32_t)size };

	buffer_add(&trace->pending, head, sizeof(head));
	buffer_add(&trace->pending, payload, size);
}

void trace_number(struct trace *trace, enum stream_record_kind kind, uint32_t number)
{
	trace_record(trace, kind, &number, sizeof(number));
}

void trace_text(struct trace *trace, enum stream_record_kind kind, const char *text)
{
	trace_record(trace, kind, text, strlen(text));
}

uint32_t trace_define_accesses(struct trace *trace, struct stream_stretch stretch,
			       const struct stream_access *accesses)
{
	struct buffer payload = { 0 };

	buffer_add(&payload, &stretch, sizeof(stretch));
	for (size_t i = 0; i < stretch.n_instructions; i++)
		buffer_add_char(&payload, TRACE_INSTRUCTION_BYTES);
	buffer_add(&payload, accesses, stretch.n_accesses * sizeof(*accesses));
	trace_record(trace, STREAM_STRETCH, payload.data, payload.length);
	buffer_free(&payload);
	return trace->n_stretches++;
}

uint32_t trace_define(struct trace *trace, struct stream_stretch stretch,
		      struct stream_access access)
{
	stretch.n_instructions = stretch.n_instructions ?: 1;
	stretch.n_accesses = access.size != 0;
	access.instruction = stretch.n_instructions - 1;
	return trace_define_accesses(trace, stretch, &access);
}

static void decode_pending(struct trace *trace)
{
	struct pmuinfo_error err;

	if (decode_chunk(trace->tracee, (const uint8_t *)buffer_text(&trace->pending),
			 trace->pending.length, false, &err))
		fail_msg("%s", err.message);
	buffer_set_length(&trace->pending, 0);
}

void trace_run(struct trace *trace, uint32_t stretch, bool taken, const uint64_t *words,
	       size_t n_words)
{
	uint32_t size = (uint32_t)(sizeof(uint32_t) + n_words * sizeof(*words));
	uint32_t head = stretch * STREAM_STRETCH_UNIT + size + taken;

	if (trace->pending.length > 16 * KIB)
		decode_pending(trace);
	buffer_add(&trace->pending, &head, sizeof(head));
	if (n_words)
		buffer_add(&trace->pending, words, n_words * sizeof(*words));
}

struct costs trace_flush(struct trace *trace)
{
	struct costs gained;

	decode_pending(trace);
	tracee_settle(trace->tracee);
	gained = costs_since(&trace->results.totals, &trace->flushed);
	trace->flushed = trace->results.totals;
	return gained;
}

void trace_end(struct trace *trace)
{
	decode_pending(trace);
	assert_int_equal(tracee_end(trace->tracee, NULL), PMUINFO_OK);
}
