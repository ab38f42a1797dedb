/*
 * A begin reads the counters last and an end reads them first, so that a region includes as little
 * of our own work as possible. Rare and costly work, such as a first visit, is subtracted from the
 * enclosing regions.
 */
#include "engine/count/region_tracker.h"

#include <stdatomic.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/compat.h"
#include "base/intern.h"
#include "base/text.h"
#include "engine/count/fast_reader.h"
#include "host/process/descriptors.h"

#define FIRST_SPANS 16
#define MOST_SPANS 4096
#define NO_PATH INTERN_NONE

/* A region within its parents. */
struct path {
	struct region_node *node;
	uint32_t last_child; /* usually the next one, too */
};

/* Of one event in one open region. */
struct mark {
	struct region_sum begin;
	struct region_sum children; /* what the regions that have ended inside it spent */
};

struct region_tracker {
	struct region_area *area;
	struct region_thread *thread;
	struct region_spans *spans;
	size_t spans_capacity;

	struct host_calls calls;
	struct host host;
	struct target target;
	struct fast_reader *fast_reader; /* NULL if nothing could be opened */
	size_t n_events; /* a request has one for each core type, which is scaled by itself */
	struct tally *now;
	struct tally *before; /* at the start of our own rare work */
	uint64_t now_ns;

	struct intern keys; /* a parent's number and a name */
	ARRAY(struct path) paths;
	uint32_t last_top;
	ARRAY(uint32_t) stack; /* the open regions' paths */
	struct mark *marks;    /* for each depth, a row like a node's totals */
	size_t marks_depth;
	size_t n_unrecorded; /* open regions inside those, past some limit */
};

static void publish(struct region_block *block, enum region_block_kind kind)
{
	atomic_thread_fence(memory_order_release);
	block->kind = kind;
}

static void set_verdict(struct region_tracker *tracker, size_t event, enum count_status status,
			struct cause cause)
{
	struct region_verdict *verdict = &tracker->thread->verdicts[event];

	verdict->status = status;
	verdict->lacking_type = 0;
	verdict->cause = (uint8_t)cause.kind;
	snprintf(verdict->text, sizeof(verdict->text), "%.*s", (int)sizeof(verdict->text) - 1,
		 text_or_empty(cause_text(cause)));
}

static int open_high(struct host *host, const struct perf_event_attr *attr, struct placement where,
		     int group_fd)
{
	int fd = host_native(NULL).calls->open(host, attr, where, group_fd);

	return fd < 0 ? fd : descriptors_move_high(fd);
}

static void open_fast_reader(struct region_tracker *tracker, const struct requests *requests)
{
	/* stat has tried this plan already. */
	struct engine_opts opts = { .requests = requests,
				    .target = &tracker->target,
				    .no_trial = true };
	enum pmuinfo_status status;
	struct pmuinfo_error err;

	tracker->host = host_native(NULL);
	tracker->calls = *tracker->host.calls;
	tracker->calls.open = open_high;
	tracker->host.calls = &tracker->calls;
	tracker->target = (struct target){ .kind = TARGET_TASKS, .no_inherit = true };
	status = idset_add(&tracker->target.tids, tracker->thread->tid)
			 ? fast_reader_open(&tracker->host, &opts, FAST_READER_BY_EVENT,
					    &tracker->fast_reader, &err)
			 : error_no_memory(&err);
	if (!status)
		status = fast_reader_read(tracker->fast_reader, tracker->now, &err);
	if (!status)
		status = engine_enable(fast_reader_engine(tracker->fast_reader), &err);
	for (size_t i = 0; i < tracker->n_events; i++)
		set_verdict(tracker, i,
			    status ? engine_failure_status(&err) : tracker->now[i].status,
			    status ? engine_failure_cause(&err)
				   : fast_reader_cause(tracker->fast_reader, i));
	for (size_t i = 0; !status && i < tracker->n_events; i++)
		tracker->thread->verdicts[i].lacking_type =
			fast_reader_is_unused(tracker->fast_reader, i);
	if (status) {
		fast_reader_free(tracker->fast_reader);
		tracker->fast_reader = NULL;
	}
}

struct region_tracker *region_tracker_new_for(struct region_area *area,
					      const struct requests *requests, pid_t pid, pid_t tid,
					      const char *comm)
{
	struct region_tracker *tracker = calloc(1, sizeof(*tracker));
	struct region_thread *thread;
	size_t n_events = 0;

	array_for_each(request, requests)
		n_events += request->n_events;
	thread = region_area_append(area, sizeof(*thread) + n_events * sizeof(*thread->verdicts));
	if (tracker && thread)
		tracker->now = calloc(2 * n_events + 1, sizeof(*tracker->now));
	if (!tracker || !tracker->now) {
		free(tracker);
		return NULL;
	}
	tracker->area = area;
	tracker->thread = thread;
	tracker->n_events = n_events;
	tracker->before = tracker->now + n_events;
	tracker->last_top = NO_PATH;
	thread->pid = pid;
	thread->tid = tid;
	snprintf(thread->comm, sizeof(thread->comm), "%s", comm);
	open_fast_reader(tracker, requests);
	publish(&thread->block, REGION_BLOCK_THREAD);
	return tracker;
}

struct region_tracker *region_tracker_new(struct region_area *area, const struct requests *requests)
{
	char comm[sizeof(((struct region_thread *)NULL)->comm)] = "";

	prctl(PR_GET_NAME, comm);
	return region_tracker_new_for(area, requests, getpid(), gettid(), comm);
}

void region_tracker_free(struct region_tracker *tracker)
{
	if (!tracker)
		return;
	fast_reader_free(tracker->fast_reader);
	target_release(&tracker->target);
	intern_free(&tracker->keys);
	array_free(&tracker->paths);
	array_free(&tracker->stack);
	free(tracker->marks);
	free(tracker->now);
	free(tracker);
}

size_t region_tracker_depth(const struct region_tracker *tracker)
{
	return tracker->stack.count + tracker->n_unrecorded;
}

static uint64_t read_clock(struct region_tracker *tracker)
{
	return tracker->area->keeps_time ? host_clock_ns(&tracker->host) : 0;
}

/* As when the program has closed our descriptors. */
static void note_gaps(struct region_tracker *tracker, const enum cause_kind *gaps,
		      const struct tally *tallies)
{
	for (size_t i = 0; i < tracker->n_events; i++)
		if (gaps[i] && tallies[i].status >= tracker->thread->verdicts[i].status)
			set_verdict(tracker, i, tallies[i].status, (struct cause){ gaps[i] });
}

/* Inlined, as a return costs a misprediction after a system call on many kernels. */
static inline __attribute__((always_inline)) void read_counters(struct region_tracker *tracker,
								struct tally *out)
{
	const enum cause_kind *gaps;

	if (!tracker->fast_reader)
		return;
	fast_reader_read(tracker->fast_reader, out, NULL);
	gaps = fast_reader_gaps(tracker->fast_reader);
	if (gaps)
		note_gaps(tracker, gaps, out);
}

static struct mark *marks_at(const struct region_tracker *tracker, size_t depth)
{
	return tracker->marks + depth * (tracker->n_events + 1);
}

static struct region_sum sum_of(const struct tally *tally)
{
	return (struct region_sum){ tally->raw, tally->enabled_ns, tally->running_ns };
}

static void add(struct region_sum *sum, struct region_sum part)
{
	sum->raw += part.raw;
	sum->enabled_ns += part.enabled_ns;
	sum->running_ns += part.running_ns;
}

static struct region_sum less(struct region_sum a, struct region_sum b)
{
	return (struct region_sum){ sub_saturating(a.raw, b.raw),
				    sub_saturating(a.enabled_ns, b.enabled_ns),
				    sub_saturating(a.running_ns, b.running_ns) };
}

/* Takes what was counted since `before` out of the open regions. */
static void forget_own_work(struct region_tracker *tracker)
{
	read_counters(tracker, tracker->now);
	for (size_t depth = 0; depth < tracker->stack.count; depth++)
		for (size_t i = 0; i < tracker->n_events; i++)
			add(&marks_at(tracker, depth)[i].begin,
			    less(sum_of(&tracker->now[i]), sum_of(&tracker->before[i])));
}

/* For one more open region. */
static bool make_room(struct region_tracker *tracker)
{
	size_t row_bytes = (tracker->n_events + 1) * sizeof(struct mark);
	size_t depth = tracker->marks_depth ? tracker->marks_depth * 2 : 4;
	struct mark *marks;

	if (tracker->stack.count < tracker->marks_depth)
		return true;
	if (!array_reserve(&tracker->stack, depth))
		return false;
	marks = realloc(tracker->marks, depth * row_bytes);
	if (!marks)
		return false;
	tracker->marks = marks;
	/* Writing them now takes their page faults while our own work is being subtracted. */
	memset(marks_at(tracker, tracker->marks_depth), 0,
	       (depth - tracker->marks_depth) * row_bytes);
	memset(tracker->stack.items + tracker->stack.count, 0, depth * sizeof(uint32_t));
	tracker->marks_depth = depth;
	return true;
}

struct key {
	uint32_t parent;
	char name[REGION_MAX_NAME_BYTES + 1];
};

static uint32_t add_path(struct region_tracker *tracker, const struct key *key, size_t key_size)
{
	struct region_node *node = region_area_append(
		tracker->area, sizeof(*node) + (tracker->n_events + 1) * sizeof(*node->totals));

	if (!node || !make_room(tracker) || !array_reserve(&tracker->paths, 1) ||
	    intern_add(&tracker->keys, key, key_size) == INTERN_NONE)
		return NO_PATH;
	node->thread = region_area_offset(tracker->area, tracker->thread);
	if (key->parent != NO_PATH)
		node->parent =
			region_area_offset(tracker->area, tracker->paths.items[key->parent].node);
	memcpy(node->name, key->name, key_size - offsetof(struct key, name));
	publish(&node->block, REGION_BLOCK_NODE);
	tracker->paths.items[tracker->paths.count] = (struct path){ node, NO_PATH };
	return (uint32_t)tracker->paths.count++;
}

static uint32_t innermost(const struct region_tracker *tracker)
{
	return tracker->stack.count ? tracker->stack.items[tracker->stack.count - 1] : NO_PATH;
}

static uint32_t *last_child_of(struct region_tracker *tracker, uint32_t parent)
{
	return parent == NO_PATH ? &tracker->last_top : &tracker->paths.items[parent].last_child;
}

static bool is_named(const struct region_tracker *tracker, uint32_t path, const char *name)
{
	return path != NO_PATH && strcmp(tracker->paths.items[path].node->name, name) == 0;
}

/* Inside the innermost open region. NO_PATH past a limit. */
static uint32_t find_path(struct region_tracker *tracker, const char *name)
{
	uint32_t parent = innermost(tracker), path = *last_child_of(tracker, parent);
	size_t length, key_size;
	struct key key;

	if (is_named(tracker, path, name))
		return path;
	length = strnlen(name, sizeof(key.name));
	if (!length || length > REGION_MAX_NAME_BYTES || tracker->stack.count == REGION_MAX_DEPTH)
		return NO_PATH;
	key.parent = parent;
	memcpy(key.name, name, length);
	key_size = offsetof(struct key, name) + length;
	path = intern_find(&tracker->keys, &key, key_size);
	if (path == NO_PATH) {
		read_counters(tracker, tracker->before);
		path = add_path(tracker, &key, key_size);
		forget_own_work(tracker);
	}
	*last_child_of(tracker, parent) = path;
	return path;
}

void region_tracker_begin(struct region_tracker *tracker, const char *name)
{
	uint32_t path = tracker->n_unrecorded ? NO_PATH : find_path(tracker, name);
	size_t n = tracker->n_events;
	struct mark *marks;

	if (path == NO_PATH) {
		tracker->n_unrecorded++;
		tracker->area->n_dropped++;
		return;
	}
	marks = marks_at(tracker, tracker->stack.count);
	tracker->stack.items[tracker->stack.count++] = path;
	tracker->paths.items[path].node->n_begun++;
	marks[n] = (struct mark){ .begin.raw = read_clock(tracker) };
	read_counters(tracker, tracker->now);
	for (size_t i = 0; i < n; i++)
		marks[i] = (struct mark){ .begin = sum_of(&tracker->now[i]) };
}

static bool add_spans(struct region_tracker *tracker)
{
	size_t capacity =
		tracker->spans ? MIN(tracker->spans_capacity * 2, MOST_SPANS) : FIRST_SPANS;
	size_t size = sizeof(struct region_spans) + capacity * sizeof(struct region_span);
	struct region_spans *spans = NULL;

	/* The last quarter is kept for counts, which matter more. */
	if (tracker->area->used_bytes < REGION_AREA_BYTES / 4 * 3)
		spans = region_area_append(tracker->area, size);
	if (!spans)
		return false;
	publish(&spans->block, REGION_BLOCK_SPANS);
	tracker->spans = spans;
	tracker->spans_capacity = capacity;
	memcpy(tracker->before, tracker->now, tracker->n_events * sizeof(*tracker->now));
	forget_own_work(tracker);
	return true;
}

static void keep_span(struct region_tracker *tracker, const struct region_node *node,
		      uint64_t begin_ns)
{
	if ((!tracker->spans || tracker->spans->count >= tracker->spans_capacity) &&
	    !add_spans(tracker)) {
		tracker->area->n_dropped_spans++;
		return;
	}
	tracker->spans->spans[tracker->spans->count] =
		(struct region_span){ region_area_offset(tracker->area, node), begin_ns,
				      tracker->now_ns };
	atomic_signal_fence(memory_order_release);
	tracker->spans->count++;
}

/* At the counts of `now`. */
static void end_innermost(struct region_tracker *tracker, bool cut)
{
	struct region_node *node = tracker->paths.items[innermost(tracker)].node;
	size_t depth = --tracker->stack.count, n = tracker->n_events;
	const struct mark *marks = marks_at(tracker, depth);

	for (size_t i = 0; i <= n; i++) {
		struct region_sum end = i < n ? sum_of(&tracker->now[i])
					      : (struct region_sum){ .raw = tracker->now_ns };
		struct region_sum spent = less(end, marks[i].begin);

		add(&node->totals[i].inclusive, spent);
		add(&node->totals[i].self, less(spent, marks[i].children));
		if (depth)
			add(&marks_at(tracker, depth - 1)[i].children, spent);
	}
	node->n_cut += cut;
	node->n_ended++;
	if (tracker->area->keeps_spans)
		keep_span(tracker, node, marks[n].begin.raw);
}

static inline __attribute__((always_inline)) void stop_clocks(struct region_tracker *tracker)
{
	read_counters(tracker, tracker->now);
	tracker->now_ns = read_clock(tracker);
}

static void note_stray_end(struct region_tracker *tracker, const char *name)
{
	uint32_t path = find_path(tracker, name);

	if (path == NO_PATH)
		tracker->area->n_dropped++;
	else
		tracker->paths.items[path].node->n_stray++;
}

void region_tracker_end(struct region_tracker *tracker, const char *name)
{
	size_t depth = tracker->stack.count;

	if (tracker->n_unrecorded) {
		tracker->n_unrecorded--;
		return;
	}
	stop_clocks(tracker);
	while (depth && !is_named(tracker, tracker->stack.items[depth - 1], name))
		depth--;
	if (!depth)
		note_stray_end(tracker, name);
	while (depth && tracker->stack.count >= depth)
		end_innermost(tracker, tracker->stack.count > depth);
}

void region_tracker_end_all(struct region_tracker *tracker)
{
	tracker->n_unrecorded = 0;
	if (tracker->stack.count)
		stop_clocks(tracker);
	while (tracker->stack.count)
		end_innermost(tracker, true);
}

void region_tracker_end_innermost(struct region_tracker *tracker, bool is_cut)
{
	if (tracker->n_unrecorded) {
		tracker->n_unrecorded--;
		return;
	}
	stop_clocks(tracker);
	end_innermost(tracker, is_cut);
}

static bool is_software(const struct perf_event_attr *attr, enum perf_sw_ids id)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == id;
}

bool region_tracker_feels_stops(const struct perf_event_attr *attr)
{
	return attr->type != PERF_TYPE_BREAKPOINT &&
	       !is_software(attr, PERF_COUNT_SW_PAGE_FAULTS) &&
	       !is_software(attr, PERF_COUNT_SW_PAGE_FAULTS_MIN) &&
	       !is_software(attr, PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

void region_tracker_hold_thread(struct region_tracker *tracker)
{
	tracker->now_ns = read_clock(tracker);
	read_counters(tracker, tracker->before);
}

/* A held thread runs one instruction of its own, whose faults and user-mode counts are kept. */
static struct region_sum cost_of_stop(const struct region_tracker *tracker, size_t i)
{
	const struct region_event *event = &tracker->area->events[i];
	struct region_sum cost = less(sum_of(&tracker->now[i]), sum_of(&tracker->before[i]));

	if (!region_tracker_feels_stops(&event->attr) ||
	    (event->pmu_kind == PMU_CORE && event->attr.exclude_kernel))
		return (struct region_sum){ 0 };
	cost.raw += is_software(&event->attr, PERF_COUNT_SW_CONTEXT_SWITCHES);
	return cost;
}

void region_tracker_release_thread(struct region_tracker *tracker)
{
	uint64_t held_ns;

	read_counters(tracker, tracker->now);
	held_ns = read_clock(tracker) - tracker->now_ns;
	for (size_t depth = 0; depth < tracker->stack.count; depth++) {
		struct mark *marks = marks_at(tracker, depth);

		for (size_t i = 0; i < tracker->n_events; i++)
			add(&marks[i].begin, cost_of_stop(tracker, i));
		marks[tracker->n_events].begin.raw += held_ns;
	}
}
