#include "remote/fields.h"

#include <signal.h>

#define MAX_CAUSES (CAUSES_MAX_VARIANTS + N_CAUSE_KINDS)
#define MAX_ADDRESSES 8192 /* a perf record has no room for more */

/* tests/e2e/test_wire.py fails on a field that is neither described here nor named in this. */
#define NOT_SENT(field) ((void)&(field))

void fields_hello(struct wire *wire, struct hello *hello)
{
	wire_chars(wire, hello->identity.host, sizeof(hello->identity.host));
	wire_chars(wire, hello->identity.kernel, sizeof(hello->identity.kernel));
	wire_chars(wire, hello->identity.arch, sizeof(hello->identity.arch));
	WIRE(wire, hello->max_descriptors);
}

/* As the kernel lays it out, up to `size` bytes. */
static void attr_bytes(struct wire *wire, void *attr, size_t size)
{
	const void *data = attr;
	size_t passed = size;

	wire_bytes(wire, &data, &passed);
	if (!wire->out)
		memcpy(attr, data, MIN(passed, size));
}

void fields_attr(struct wire *wire, struct perf_attr *attr)
{
	attr_bytes(wire, attr, PERF_ATTR_BYTES_WITH_CONFIG3);
}

void fields_job(struct wire *wire, struct job_order *order)
{
	wire_name(wire, &order->command);
	WIRE_ARRAY(wire, order->words.items, order->words.count, SIZE_MAX);
	array_for_each(word, &order->words)
		wire_text(wire, word);
	WIRE(wire, order->is_under_ctl);
}

static void pmu_fields(struct wire *wire, struct pmu *pmu)
{
	wire_text(wire, &pmu->name);
	wire_text(wire, &pmu->family);
	WIRE(wire, pmu->kind);
	WIRE(wire, pmu->type);
	WIRE(wire, pmu->present);
	WIRE(wire, pmu->machine_wide);
	WIRE_ARRAY(wire, pmu->cpus.items, pmu->cpus.count, SIZE_MAX);
	array_for_each(cpu, &pmu->cpus)
		WIRE(wire, *cpu);
	wire_text(wire, &pmu->model);
	WIRE(wire, pmu->n_core_types);
	WIRE(wire, pmu->n_general_counters);
	WIRE(wire, pmu->n_fixed_counters);
}

struct known_pmus {
	ARRAY_MEMBERS(const struct pmu *);
};

/* Events of one PMU share its address, so each PMU is sent once and then numbered. */
static void shared_pmu(struct wire *wire, const struct pmu **pmu, struct known_pmus *known)
{
	size_t index = 0;

	while (index < known->count && known->items[index] != *pmu)
		index++;
	WIRE_UP_TO(wire, index, known->count);
	if (index == known->count) {
		struct pmu *first = WIRE_OPTIONAL(wire, *pmu);

		if (first)
			pmu_fields(wire, first);
		if (!array_append(known, first))
			*(wire->out ? &wire->out->failed : &wire->in.failed) = true;
	} else if (!wire->out) {
		*pmu = known->items[index];
	}
}

static void event_fields(struct wire *wire, struct event *event, struct known_pmus *known)
{
	struct pmuinfo_error *refusal;

	wire_text(wire, &event->name);
	shared_pmu(wire, &event->pmu, known);
	attr_bytes(wire, &event->attr, PERF_ATTR_BYTES_WITH_CONFIG3);
	WIRE(wire, event->modes_given);
	WIRE(wire, event->most_precise);
	WIRE(wire, event->constraint.general_mask);
	WIRE(wire, event->constraint.fixed_mask);
	WIRE(wire, event->constraint.fixed_only);
	WIRE(wire, event->constraint.alone);
	WIRE(wire, event->settings.per_core);
	WIRE(wire, event->settings.inherit);
	WIRE(wire, event->settings.no_inherit);
	WIRE(wire, event->settings.has_call_graph);
	WIRE(wire, event->settings.call_graph);
	WIRE(wire, event->settings.stack_bytes);
	WIRE(wire, event->by_alias);
	WIRE(wire, event->generic_type);
	WIRE(wire, event->generic_config);
	wire_text(wire, &event->portable_name);
	WIRE(wire, event->portable_altered);
	wire_real(wire, &event->scale);
	wire_text(wire, &event->unit);
	WIRE(wire, event->per_package);
	WIRE(wire, event->snapshot);
	wire_text(wire, &event->note);
	WIRE(wire, event->left_to_another_rank);
	refusal = WIRE_OPTIONAL(wire, event->refusal);
	if (refusal)
		wire_error(wire, refusal);
}

static void request_fields(struct wire *wire, struct request *request, struct known_pmus *known)
{
	struct event *events = WIRE_ARRAY(wire, request->events, request->n_events, SIZE_MAX);

	for (size_t i = 0; events && i < request->n_events; i++)
		event_fields(wire, &events[i], known);
	wire_text(wire, &request->name);
	WIRE(wire, request->braces);
	WIRE(wire, request->weak);
	WIRE(wire, request->some_cores);
	WIRE(wire, request->first);
}

void fields_requests(struct wire *wire, struct requests *requests)
{
	struct known_pmus known = { 0 };

	WIRE_ARRAY(wire, requests->items, requests->count, SIZE_MAX);
	array_for_each(request, requests)
		request_fields(wire, request, &known);
	array_free(&known);
}

static void set_fields(struct wire *wire, struct request_set *set)
{
	size_t *indexes = WIRE_ARRAY(wire, set->requests, set->n_requests, SIZE_MAX);

	for (size_t i = 0; indexes && i < set->n_requests; i++)
		WIRE(wire, indexes[i]);
}

static void sets_fields(struct wire *wire, struct request_sets *sets)
{
	WIRE_ARRAY(wire, sets->items, sets->count, SIZE_MAX);
	array_for_each(set, sets)
		set_fields(wire, set);
}

void fields_count_order(struct wire *wire, struct count_order *order)
{
	fields_requests(wire, &order->events.requests);
	WIRE(wire, order->events.n_typed);
	WIRE(wire, order->events.n_named);
	WIRE(wire, order->events.n_wanted);
	WIRE(wire, order->events.n_needed);
	WIRE(wire, order->events.defaults);
	WIRE(wire, order->events.defaults_cut);
	sets_fields(wire, &order->groups);
	sets_fields(wire, &order->metric_inputs);
	WIRE(wire, order->rows.ratios);
	WIRE(wire, order->rows.omit_times);
	WIRE(wire, order->rows.omit_boxes);
	WIRE(wire, order->rows.omit_obvious_notes);
	WIRE(wire, order->rows.omit_repeat_numbers);
	WIRE(wire, order->rows.omit_profile);
	WIRE(wire, order->failure_report);

	/* The agent has no catalog, computes no metric and simulates nothing. */
	NOT_SENT(order->events.catalog);
	NOT_SENT(order->events.metrics);
	NOT_SENT(order->events.simulated);
	NOT_SENT(order->events.caches);
	NOT_SENT(order->events.arena);
}

void fields_end(struct wire *wire, struct job_end *end)
{
	wire_error(wire, &end->failure);
	wire_error(wire, &end->hook_failure);
	WIRE_UP_TO(wire, end->exit_status, UINT8_MAX);
}

void fields_notice(struct wire *wire, struct notice *notice)
{
	WIRE_UP_TO(wire, notice->level, NOTICE_ERROR);
	wire_name(wire, &notice->text);
	wire_text(wire, &notice->hint);
}

void fields_progress(struct wire *wire, struct run_progress *progress)
{
	WIRE_UP_TO(wire, progress->state, RUN_FINISHED);
	WIRE_UP_TO(wire, progress->end, RUN_END_STOP);
	WIRE(wire, progress->elapsed_ns);
	WIRE(wire, progress->enabled_ns);
	WIRE_UP_TO(wire, progress->signal, NSIG);

	/* The agent makes the notices that tell of these. */
	NOT_SENT(progress->signal_sent);
	NOT_SENT(progress->signal_passed);
	NOT_SENT(progress->n_orphans);
}

void fields_run_exit(struct wire *wire, struct run_exit *run_exit)
{
	WIRE_UP_TO(wire, run_exit->status, UINT8_MAX);
	WIRE_UP_TO(wire, run_exit->signal, NSIG);
	wire_text(wire, &run_exit->cut);
}

static void cause_fields(struct wire *wire, struct cause *cause)
{
	WIRE_UP_TO(wire, cause->kind, N_CAUSE_KINDS - 1);
	wire_text(wire, &cause->detail);
	wire_require(wire, cause->kind != CAUSE_NONE && cause->kind != CAUSE_UNKNOWN);
	NOT_SENT(cause->word);
}

static void causes_fields(struct wire *wire, struct causes *causes)
{
	struct cause *items = WIRE_ARRAY(wire, causes->items, causes->count, MAX_CAUSES);

	for (size_t i = 0; items && i < causes->count; i++)
		cause_fields(wire, &items[i]);
}

static void count_fields(struct wire *wire, struct count *count)
{
	const char **texts[] = { &count->unit,	 &count->pmu,	  &count->id,	   &count->comm,
				 &count->cgroup, &count->region,  &count->command, &count->method,
				 &count->start,	 &count->formula, &count->hint,	   &count->beside,
				 &count->caption };

	wire_name(wire, &count->event);
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		wire_text(wire, texts[i]);
	WIRE_UP_TO(wire, count->kind, COUNT_METRIC);
	WIRE_UP_TO(wire, count->status, COUNT_DENIED);
	WIRE_UP_TO(wire, count->scope, SCOPE_PROCESS);
	WIRE(wire, count->is_real);
	WIRE(wire, count->whole);
	wire_real(wire, &count->real);
	WIRE(wire, count->has_reading);
	WIRE(wire, count->raw);
	WIRE(wire, count->has_times);
	WIRE(wire, count->enabled_ns);
	WIRE(wire, count->running_ns);
	WIRE(wire, count->self);
	WIRE(wire, count->has_time);
	WIRE(wire, count->time_ns);
	WIRE_UP_TO(wire, count->run, COUNT_MAX_RUNS);
	WIRE(wire, count->n_cpus);
	WIRE(wire, count->among_cpus);
	causes_fields(wire, &count->causes);
	wire_require(wire, count->scope == SCOPE_TOTAL || count->id);

	/* job_read_record() gives the machine. */
	NOT_SENT(count->host);
	NOT_SENT(count->model);
	NOT_SENT(count->has_rank);
	NOT_SENT(count->rank);
	NOT_SENT(count->ranks);
	/* The top-down tree, means and spreads are made from the rows that have arrived. */
	NOT_SENT(count->parent);
	NOT_SENT(count->threshold);
	NOT_SENT(count->locate);
	NOT_SENT(count->runs);
	NOT_SENT(count->stddev);
	NOT_SENT(count->spread);
	NOT_SENT(count->number);
}

static void origin_fields(struct wire *wire, struct origin *origin)
{
	WIRE(wire, origin->start_unix_ns);
	WIRE(wire, origin->start_sample_ns);
	WIRE(wire, origin->duration_ns);

	/* The client describes the machine and the target. */
	NOT_SENT(origin->host);
	NOT_SENT(origin->kernel);
	NOT_SENT(origin->arch);
	NOT_SENT(origin->cpu);
	NOT_SENT(origin->cpu_id);
	NOT_SENT(origin->model);
	NOT_SENT(origin->n_cpus);
	NOT_SENT(origin->has_rank);
	NOT_SENT(origin->rank);
	NOT_SENT(origin->ranks);
	NOT_SENT(origin->version);
	NOT_SENT(origin->command);
	NOT_SENT(origin->target);
}

static void sampled_event_fields(struct wire *wire, struct sampled_event *event)
{
	struct perf_event_attr *attr = WIRE_OPTIONAL(wire, event->attr);

	if (attr)
		attr_bytes(wire, attr, sizeof(*attr));
	if (attr && !wire->out)
		attr->size = sizeof(*attr);
	WIRE(wire, event->index);
	wire_name(wire, &event->name);
	wire_text(wire, &event->unit);
	WIRE(wire, event->period);
	WIRE(wire, event->frequency);
}

static void user_state_fields(struct wire *wire, struct user_state *user)
{
	size_t needed, size;

	WIRE(wire, user->register_mask);
	size = needed = (size_t)__builtin_popcountll(user->register_mask) * sizeof(uint64_t);
	wire_bytes(wire, &user->registers, &size);
	wire_require(wire, size == needed);
	WIRE(wire, user->is_32_bit);
	wire_bytes(wire, &user->stack, &user->stack_size);
}

static void sample_fields(struct wire *wire, struct sample *sample)
{
	uint64_t *addresses =
		WIRE_ARRAY(wire, sample->addresses, sample->n_addresses, MAX_ADDRESSES);
	struct user_state *user;

	for (size_t i = 0; addresses && i < sample->n_addresses; i++)
		WIRE(wire, addresses[i]);
	WIRE_UP_TO(wire, sample->n_kernel_addresses, sample->n_addresses);
	WIRE(wire, sample->event);
	WIRE(wire, sample->pid);
	WIRE(wire, sample->tid);
	WIRE(wire, sample->cpu);
	WIRE(wire, sample->time_ns);
	WIRE(wire, sample->weight);
	WIRE(wire, sample->cut);
	user = WIRE_OPTIONAL(wire, sample->user);
	if (user)
		user_state_fields(wire, user);

	/* --mem is refused, and the client finds the names. */
	NOT_SENT(sample->data);
	NOT_SENT(sample->data_name);
	NOT_SENT(sample->frames);
	NOT_SENT(sample->naming);
	NOT_SENT(sample->process_name);
	NOT_SENT(sample->thread_name);
}

static void mapping_fields(struct wire *wire, struct mapping *mapping)
{
	const void *id = mapping->build_id.bytes;
	size_t id_size = mapping->build_id.size;

	WIRE(wire, mapping->pid);
	WIRE(wire, mapping->tid);
	WIRE(wire, mapping->time_ns);
	WIRE(wire, mapping->start);
	WIRE(wire, mapping->size);
	WIRE(wire, mapping->file_offset);
	wire_name(wire, &mapping->path);
	wire_bytes(wire, &id, &id_size);
	if (!wire->out)
		mapping->build_id = build_id_of(id, id_size);
	WIRE(wire, mapping->inode);
	WIRE(wire, mapping->device_major);
	WIRE(wire, mapping->device_minor);
	WIRE(wire, mapping->is_data);
	/* It is for comparing with the times of the files here. */
	NOT_SENT(mapping->latest_unix_ns);
}

static void task_fields(struct wire *wire, struct task *task)
{
	WIRE_UP_TO(wire, task->change, TASK_EXIT);
	WIRE(wire, task->pid);
	WIRE(wire, task->tid);
	WIRE(wire, task->parent_pid);
	WIRE(wire, task->parent_tid);
	WIRE(wire, task->time_ns);
	WIRE(wire, task->existed);
	if (task->change == TASK_NAME || task->change == TASK_EXEC)
		wire_name(wire, &task->name);
}

static void loss_fields(struct wire *wire, struct loss *loss)
{
	WIRE(wire, loss->time_ns);
	WIRE(wire, loss->n_lost);
	WIRE(wire, loss->n_throttled);
}

/* Describes what the record points to, which must be there. */
#define CONTENT(wire, pointer, describe)                       \
	({                                                     \
		void *content_ = WIRE_OPTIONAL(wire, pointer); \
		wire_require(wire, content_);                  \
		if (content_)                                  \
			describe(wire, content_);              \
	})

void fields_record(struct wire *wire, struct record *record)
{
	WIRE_UP_TO(wire, record->kind, UINT8_MAX);
	WIRE(wire, record->is_caveat);
	if (record->kind == RECORD_ORIGIN)
		CONTENT(wire, record->origin, origin_fields);
	else if (record->kind == RECORD_COUNT)
		CONTENT(wire, record->count, count_fields);
	else if (record->kind == RECORD_SAMPLED_EVENT)
		CONTENT(wire, record->sampled_event, sampled_event_fields);
	else if (record->kind == RECORD_SAMPLE)
		CONTENT(wire, record->sample, sample_fields);
	else if (record->kind == RECORD_MAPPING)
		CONTENT(wire, record->mapping, mapping_fields);
	else if (record->kind == RECORD_TASK)
		CONTENT(wire, record->task, task_fields);
	else if (record->kind == RECORD_LOSS)
		CONTENT(wire, record->loss, loss_fields);
	else if (record->kind == RECORD_NOTICE)
		wire_name(wire, &record->notice);
	else
		wire_require(wire, record->kind == RECORD_FLUSH);
}
