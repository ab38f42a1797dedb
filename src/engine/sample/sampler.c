#include "engine/sample/sampler.h"

#include <errno.h>
#include <time.h>

#include "base/compat.h"
#include "engine/sample/ring.h"
#include "model/data.h"

#define SAMPLE_FIELDS                                                                   \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
	 PERF_SAMPLE_CPU)
#define MIN_RING_BYTES (32 * KIB)
/* The reader is woken when this part of a ring is full. */
#define WAKE_DIVISOR 4
/* More than a switch, a wake-up or a task's record takes, with a record of loss before it. */
#define SMALL_RECORD_BYTES 256

/* A ring belongs to an event of our own thread, so that it outlives every task of the target. */
struct cpu_ring {
	int fd;
	struct ring ring;
};

struct sampler {
	size_t ring_bytes;
	bool has_switches;
	ARRAY(struct cpu_ring) rings;
	struct hashmap ring_of_cpu;
	struct hashmap source_of_id;
	struct ring_scratch scratch;
};

void sampler_set_clock(struct member *member)
{
	member->attr.use_clockid = 1;
	member->attr.clockid = CLOCK_MONOTONIC;
}

static void set_rate(struct perf_event_attr *attr, const struct sampling *sampling)
{
	bool is_rare = attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT;

	if (!attr->sample_period) {
		attr->freq = !sampling->period && (sampling->frequency_for_all || !is_rare);
		attr->sample_period = attr->freq ? sampling->frequency : MAX(sampling->period, 1);
	}
	/* Or each sample would stand for less time than had passed. */
	if (event_attr_is_clock(attr))
		attr->sample_period =
			attr->freq ? MIN(attr->sample_period, NS_PER_S / CLOCK_MIN_PERIOD_NS)
				   : MAX(attr->sample_period, CLOCK_MIN_PERIOD_NS);
}

/* The stack pointer tells which mapping is the thread's stack. */
static void ask_for_addresses(struct perf_event_attr *attr, const struct sampling *sampling)
{
	if (data_has_pebs(sampling->cpu_id) && data_is_auxiliary_event(attr))
		attr->sample_period = attr->freq = 0;
	else if (data_has_pebs(sampling->cpu_id) && data_is_pebs_memory_event(attr) &&
		 !attr->precise_ip)
		attr->precise_ip = 2;
	if (!data_event_has_addresses(attr, sampling->cpu_id))
		return;
	attr->sample_regs_user |= sampling->stack_pointer_mask;
	attr->sample_type |=
		PERF_SAMPLE_ADDR | (attr->sample_regs_user ? PERF_SAMPLE_REGS_USER : 0);
	if (sampling->data_sources)
		attr->sample_type |= PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT;
}

static void set_sampling(struct member *member, const struct sampling *sampling)
{
	const struct event_settings *own = &member->event->settings;
	enum call_graph call_graph = own->has_call_graph ? own->call_graph : sampling->call_graph;
	struct perf_event_attr *attr = &member->attr;

	sampler_set_clock(member);
	set_rate(attr, sampling);
	attr->exclude_idle |= sampling->skip_idle && event_attr_is_clock(attr);
	attr->sample_id_all = 1;
	/* With this field and a fixed period, the kernel samples a software event at every hit. */
	attr->sample_type = SAMPLE_FIELDS | (attr->freq ? PERF_SAMPLE_PERIOD : 0) |
			    (attr->sample_type & PERF_SAMPLE_RAW);
	if (call_graph != CALL_GRAPH_NONE)
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (call_graph == CALL_GRAPH_DWARF) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr->sample_regs_user = sampling->register_mask;
		attr->sample_stack_user = own->stack_bytes ?: sampling->stack_bytes;
		attr->exclude_callchain_user = 1;
	}
	if (sampling->data_addresses)
		ask_for_addresses(attr, sampling);
	/*
	 * A PEBS sample has its own IP, but the other registers are those of the later interrupt.
	 * Asking for any one register in this field makes the kernel take all user registers from
	 * PEBS.
	 */
	if (call_graph == CALL_GRAPH_DWARF && attr->precise_ip) {
		attr->sample_type |= PERF_SAMPLE_REGS_INTR;
		attr->sample_regs_intr = BIT(0);
	}
}

static bool kernel_accepts(struct host *host, const struct perf_event_attr *attr)
{
	int fd = host_perf_open(host, attr, (struct placement){ .pid = 0, .cpu = -1 }, -1);

	host_perf_close(host, fd);
	return fd != -EINVAL;
}

static void make_tracker(struct engine *engine)
{
	struct perf_event_attr *attr = &engine->tracker.attr, trial;

	engine->tracker = member_of(&member_dummy_event, PLAN_NO_REQUEST);
	sampler_set_clock(&engine->tracker);
	attr->sample_type = SAMPLE_FIELDS;
	attr->sample_id_all = attr->disabled = 1;
	attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = 1;

	/* Counts of lost records came with Linux 6.0, and build ids in mappings with 5.12. */
	trial = *attr;
	trial.read_format = PERF_FORMAT_LOST;
	engine->counts_lost = kernel_accepts(engine->host, &trial);

	/*
	 * Many kernels, such as Linux 6.18.44, leave the flag for a build id set in the records
	 * that they write next for other recorders, and perf crashes on those. So we ask for build
	 * ids only where no other task's mappings are seen.
	 */
	if (engine_target(engine)->kind != TARGET_COMMAND)
		return;
	PERF_ATTR_BUILD_ID(attr) = 1;
	PERF_ATTR_BUILD_ID(attr) = engine->counts_lost || kernel_accepts(engine->host, attr);
}

bool sampler_new(struct engine *engine, const struct sampling *sampling)
{
	engine->sampler = calloc(1, sizeof(*engine->sampler));
	if (!engine->sampler)
		return false;
	engine->sampler->ring_bytes = sampling->ring_bytes;
	for (size_t i = 0; i < engine->n_members; i++) {
		set_sampling(&engine->members[i], sampling);
		engine->sampler->has_switches |= engine->members[i].attr.context_switch;
	}
	sampler_set_clock(&engine->clock);
	make_tracker(engine);
	engine->tracker.attr.mmap_data = sampling->data_addresses;
	return true;
}

void sampler_close(struct engine *engine)
{
	struct sampler *sampler = engine->sampler;

	if (!sampler)
		return;
	array_for_each(each, &sampler->rings) {
		ring_unmap(engine->host, &each->ring);
		host_perf_close(engine->host, each->fd);
	}
	array_free(&sampler->rings);
	hashmap_free(&sampler->ring_of_cpu);
	hashmap_free(&sampler->source_of_id);
}

void sampler_free(struct engine *engine)
{
	sampler_close(engine);
	free(engine->sampler);
	engine->sampler = NULL;
}

/* Sets *refused if it was the opening that failed, and not the mapping. */
static int add_ring(struct engine *engine, int cpu, bool *refused)
{
	struct member owner = member_of(&member_dummy_event, PLAN_NO_REQUEST);
	struct sampler *sampler = engine->sampler;
	struct cpu_ring *added = array_push(&sampler->rings);

	if (!added)
		return -ENOMEM;
	sampler_set_clock(&owner);
	owner.attr.watermark = 1;
	owner.attr.wakeup_watermark = (uint32_t)(sampler->ring_bytes / WAKE_DIVISOR);
	added->fd = member_open(engine->host, &owner, (struct open_mode){ 0 },
				(struct placement){ .pid = 0, .cpu = cpu }, -1);
	*refused = added->fd < 0;
	if (*refused)
		return added->fd;
	if (!hashmap_put(&sampler->ring_of_cpu, (uint64_t)cpu, sampler->rings.count - 1))
		return -ENOMEM;
	return ring_map(engine->host, added->fd, sampler->ring_bytes, &added->ring);
}

static int add_rings(struct engine *engine, bool *refused)
{
	sampler_close(engine);
	array_for_each(cpu, &engine->topology.online) {
		int result = add_ring(engine, *cpu, refused);

		if (result < 0)
			return result;
	}
	return 0;
}

enum pmuinfo_status sampler_open(struct engine *engine, struct pmuinfo_error *err)
{
	struct sampler *sampler = engine->sampler;
	bool refused = false;
	int result = add_rings(engine, &refused);

	while (!refused && (result == -EPERM || result == -ENOMEM) &&
	       sampler->ring_bytes > MIN_RING_BYTES) {
		sampler->ring_bytes /= 2;
		result = add_rings(engine, &refused);
	}
	if (result == 0)
		return PMUINFO_OK;
	if (result == -EMFILE || result == -ENOMEM)
		return instance_error(engine, -result, err);
	if (refused)
		return member_explain(engine->host, &engine->tracker,
				      (struct placement){ .pid = 0, .cpu = -1 }, -result, err);
	error_fill(err, PMUINFO_ERR_RESOURCE, -result, "cannot map the buffers for samples");
	error_hint(err, "end other recordings, or raise 'ulimit -l' or kernel.perf_event_mlock_kb");
	return PMUINFO_ERR_RESOURCE;
}

static uint64_t source_id(size_t index)
{
	return index + 1;
}

static int connect_counter(struct engine *engine, const struct member *member, int fd, int cpu)
{
	struct sampler *sampler = engine->sampler;
	const uint64_t *ring = hashmap_find(&sampler->ring_of_cpu, (uint64_t)cpu);
	uint64_t id = 0;
	int result;

	if (!ring)
		return -ENODEV;
	result = host_perf_ioctl(engine->host, fd, PERF_EVENT_IOC_SET_OUTPUT,
				 (unsigned long)sampler->rings.items[*ring].fd);
	if (result < 0)
		return result;
	if (member == &engine->tracker)
		return host_perf_ioctl(engine->host, fd, PERF_EVENT_IOC_ENABLE, 0);
	result = host_perf_ioctl(engine->host, fd, PERF_EVENT_IOC_ID, (unsigned long)&id);
	if (result == 0 &&
	    !hashmap_put(&sampler->source_of_id, id, source_id((size_t)(member - engine->members))))
		return -ENOMEM;
	return result;
}

int sampler_connect(struct engine *engine, const struct target_instance *instance)
{
	for (size_t i = 0; i < instance->layout->slots.count; i++) {
		const struct slot *slot = &instance->layout->slots.items[i];
		bool writes = slot->member->request != PLAN_NO_REQUEST ||
			      slot->member == &engine->tracker;
		int fd = instance->fds[i], result = 0;

		if (writes && fd >= 0)
			result = connect_counter(
				engine, slot->member, fd,
				instance->layout->cpu_groups.items[slot->cpu_group].cpu);
		if (result < 0)
			return result;
	}
	return 0;
}

bool sampling_source(const struct engine *engine, size_t index, struct sampled_source *out)
{
	const struct member *member;

	if (index >= engine->n_members)
		return false;
	member = &engine->members[index];
	*out = (struct sampled_source){ .request = member->request,
					.event = member->event,
					.attr = &member->attr,
					.user_only = member->user_only,
					.id = source_id(index) };
	return true;
}

int sampling_ring_fd(const struct engine *engine, size_t index)
{
	return index < engine->sampler->rings.count ? engine->sampler->rings.items[index].fd : -1;
}

size_t sampling_ring_bytes(const struct engine *engine)
{
	return engine->sampler->ring_bytes;
}

bool sampling_filled_a_ring(const struct engine *engine)
{
	array_for_each(each, &engine->sampler->rings)
		if (each->ring.was_full)
			return true;
	return false;
}

/* The kernel has an id for each descriptor, and more come with each process that is added. */
static void add_record(const struct sampler *sampler, const struct perf_record *record,
		       struct buffer *out)
{
	struct perf_event_header header = { record->type, record->misc, record->size };
	struct cursor body = record->body;
	const uint64_t *id = NULL;

	if (record->type == PERF_RECORD_SAMPLE) {
		id = hashmap_find(&sampler->source_of_id, cursor_u64(&body));
		if (!id)
			return;
	}
	buffer_add(out, &header, sizeof(header));
	if (id)
		buffer_add(out, id, sizeof(*id));
	buffer_add(out, body.data + body.offset, cursor_left(&body));
}

/* The kernel's own record of a loss comes only with the ring's next record, which is too late. */
static void drain_ring(struct engine *engine, struct ring *ring, struct buffer *out)
{
	struct sampler *sampler = engine->sampler;
	struct perf_stamp last = { 0 };
	struct perf_record record;

	ring_begin(ring);
	while (ring_next(ring, &sampler->scratch, &record)) {
		/* Another recorder's flag; see make_tracker(). */
		if (record.type == PERF_RECORD_MMAP2 && !PERF_ATTR_BUILD_ID(&engine->tracker.attr))
			record.misc &= (uint16_t)~PERF_RECORD_MISC_MMAP_BUILD_ID;
		add_record(sampler, &record, out);
		if (sampler->has_switches)
			perf_record_stamp(&record, &engine->tracker.attr, &last);
	}
	if (ring_release(ring) >= SMALL_RECORD_BYTES || !sampler->has_switches)
		return;
	perf_record_add_ours(out, PERF_RECORD_OUR_GAP, last.time_ns);
	perf_record_add_ours(out, PERF_RECORD_OUR_RESUMPTION, host_clock_ns(engine->host));
}

void sampling_drain(struct engine *engine, struct buffer *out)
{
	array_for_each(each, &engine->sampler->rings)
		drain_ring(engine, &each->ring, out);
}

uint64_t sampling_n_lost(const struct engine *engine)
{
	uint64_t n_lost = 0;

	array_for_each(instance, &engine->instances)
		for (size_t i = 0; i < (*instance)->layout->slots.count; i++)
			n_lost += (*instance)->counters[i].n_lost;
	return n_lost;
}
