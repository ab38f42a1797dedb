#include "format/perfdata/decoder.h"

#include <inttypes.h>

#include "base/compat.h"
#include "base/text.h"
#include "format/perfdata/call_chain.h"
#include "format/perfdata/data_addresses.h"
#include "format/perfdata/layout.h"
#include "format/perfdata/order.h"
#include "format/perfdata/sched_records.h"
#include "model/event.h"

#define NOT_SAMPLED UINT32_MAX

struct decoder {
	struct description *description;
	struct record_sink *sink;
	bool sink_failed;

	struct order order;
	size_t window_bytes;
	uint64_t last_ns;
	uint64_t latest_ns;
	uint64_t round_latest_ns;
	uint64_t forced_ns; /* up to which a full window has been released */
	bool misordered;

	ARRAY(uint32_t) sampled_index; /* by described event, for those that were announced */
	uint32_t n_sampled;
	bool origin_announced;
	bool has_late_stacks;
	bool has_data; /* some event's samples have addresses of data */

	struct hashmap totals; /* the last value that a group's sample read, by descriptor */
	uint64_t n_lost_in_records;
	uint64_t n_lost_in_totals;
	uint64_t addresses[CALL_CHAIN_MAX_ADDRESSES];
};

struct decoder *decoder_new(struct description *description, size_t window_bytes,
			    struct record_sink *sink)
{
	struct decoder *decoder = calloc(1, sizeof(*decoder));

	if (decoder) {
		decoder->description = description;
		decoder->window_bytes = window_bytes;
		decoder->sink = sink;
	}
	return decoder;
}

void decoder_free(struct decoder *decoder)
{
	if (!decoder)
		return;
	order_free(&decoder->order);
	array_free(&decoder->sampled_index);
	hashmap_free(&decoder->totals);
	free(decoder);
}

static enum pmuinfo_status push(struct decoder *decoder, struct record record,
				struct pmuinfo_error *err)
{
	enum pmuinfo_status status = record_put(decoder->sink, &record, err);

	decoder->sink_failed |= status != PMUINFO_OK;
	return status;
}

static const struct perf_event_attr *attr_of(const struct decoder *decoder, size_t event)
{
	return &decoder->description->events.items[event].attr;
}

static bool is_software(const struct perf_event_attr *attr, uint64_t config)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == config;
}

/* PEBS and IBS note the address at once, but the stack is copied at the interrupt that follows. */
static enum pmuinfo_status announce_late_stacks(struct decoder *decoder,
						const struct perf_event_attr *attr,
						struct pmuinfo_error *err)
{
	const struct record record = {
		RECORD_NOTICE,
		.notice = "precise samples' stacks were copied a moment after their addresses, so "
			  "some callers may be wrong; without ':p' or ':P' they are exact",
		.is_caveat = true,
	};

	if (decoder->has_late_stacks || !attr->precise_ip ||
	    !(attr->sample_type & PERF_SAMPLE_STACK_USER) ||
	    !text_equal(decoder->description->origin.arch, "x86_64"))
		return PMUINFO_OK;
	decoder->has_late_stacks = true;
	return push(decoder, record, err);
}

static enum pmuinfo_status announce_event(struct decoder *decoder, size_t index,
					  struct pmuinfo_error *err)
{
	const struct perf_event_attr *attr = attr_of(decoder, index);
	bool is_dummy = is_software(attr, PERF_COUNT_SW_DUMMY) ||
			decoder->description->events.items[index].wakee_offset;
	struct sampled_event event = {
		.index = decoder->n_sampled,
		.name = description_event_name(decoder->description, index),
		.unit = event_attr_is_clock(attr) ? "ns" : NULL,
		.period = attr->freq ? 0 : attr->sample_period,
		.frequency = attr->freq ? attr->sample_freq : 0,
		.attr = attr,
	};
	enum pmuinfo_status status;

	if (!event.name ||
	    !array_append(&decoder->sampled_index, is_dummy ? NOT_SAMPLED : event.index))
		return error_no_memory(err);
	if (is_dummy)
		return PMUINFO_OK;
	decoder->n_sampled++;
	decoder->has_data |= data_addresses_are_in(attr, &decoder->description->origin);
	status = push(decoder, (struct record){ RECORD_SAMPLED_EVENT, .sampled_event = &event },
		      err);
	return status ? status : announce_late_stacks(decoder, attr, err);
}

/* This is put off until it is needed, because a pipe names its events after describing them. */
static enum pmuinfo_status announce(struct decoder *decoder, struct pmuinfo_error *err)
{
	const struct description *description = decoder->description;
	enum pmuinfo_status status = PMUINFO_OK;

	if (!decoder->origin_announced)
		status =
			push(decoder,
			     (struct record){ RECORD_ORIGIN, .origin = &description->origin }, err);
	decoder->origin_announced = true;
	while (!status && decoder->sampled_index.count < description->events.count)
		status = announce_event(decoder, decoder->sampled_index.count, err);
	return status;
}

static enum pmuinfo_status push_sample(struct decoder *decoder, struct sample *sample, size_t event,
				       uint64_t weight, struct pmuinfo_error *err)
{
	sample->event = decoder->sampled_index.items[event];
	sample->weight = weight;
	if (sample->event == NOT_SAMPLED)
		return PMUINFO_OK;
	return push(decoder, (struct record){ RECORD_SAMPLE, .sample = sample }, err);
}

/* A leader's sample that reads its group stands for one of each member that has advanced. */
static enum pmuinfo_status push_group(struct decoder *decoder, struct sample *sample,
				      struct perf_read *read, const struct perf_event_attr *leader,
				      struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;
	const struct data_access *data = sample->data;
	struct perf_read_value member;

	while (!status && perf_read_next(read, &member)) {
		const uint64_t *event = hashmap_find(&decoder->description->event_of_id, member.id);
		uint64_t key =
			leader->inherit ? hash_u64(member.id) + (uint32_t)sample->tid : member.id;
		const uint64_t *last = hashmap_find(&decoder->totals, key);
		uint64_t before = last && *last <= member.value ? *last : 0;

		if (!hashmap_put(&decoder->totals, key, member.value))
			return error_no_memory(err);
		/* The address is that of the leader's event alone. */
		sample->data = event && attr_of(decoder, *event) == leader ? data : NULL;
		if (event && member.value > before)
			status = push_sample(decoder, sample, *event, member.value - before, err);
	}
	return status;
}

static enum pmuinfo_status push_sched(struct decoder *decoder, struct sched_event sched,
				      struct pmuinfo_error *err)
{
	return push(decoder, (struct record){ RECORD_SCHED, .sched = &sched }, err);
}

static enum pmuinfo_status deliver_sample(struct decoder *decoder, const struct perf_record *record,
					  uint32_t event, struct pmuinfo_error *err)
{
	const struct perf_event_attr *attr = attr_of(decoder, event);
	uint32_t wakee_offset = decoder->description->events.items[event].wakee_offset;
	struct sched_event sched;
	struct perf_sample raw;
	struct user_state user;
	struct data_access data;
	struct sample sample;

	perf_record_sample(record, attr, &raw);
	if (decoder->sampled_index.items[event] == NOT_SAMPLED && raw.raw.size)
		return sched_records_read_sample(&raw, wakee_offset, &sched)
			       ? push_sched(decoder, sched, err)
			       : PMUINFO_OK;
	sample = (struct sample){ .pid = raw.stamp.pid,
				  .tid = raw.stamp.tid,
				  .cpu = raw.stamp.cpu,
				  .time_ns = raw.stamp.time_ns };
	call_chain_read(record, attr, &raw, decoder->addresses, &sample);
	if (data_addresses_read(record, attr, &raw, &decoder->description->origin, &data))
		sample.data = &data;
	if (raw.registers.size && (attr->sample_type & PERF_SAMPLE_STACK_USER)) {
		user = (struct user_state){
			.register_mask = attr->sample_regs_user,
			.registers = raw.registers.data,
			.is_32_bit = raw.registers_abi == PERF_SAMPLE_REGS_ABI_32,
			.stack = raw.stack.data,
			.stack_size = raw.stack.size,
		};
		sample.user = &user;
	}
	if (raw.read.format & PERF_FORMAT_ID)
		return push_group(decoder, &sample, &raw.read, attr, err);
	return push_sample(decoder, &sample, event, raw.period, err);
}

static enum pmuinfo_status deliver_mapping(struct decoder *decoder,
					   const struct perf_record *record, uint64_t time_ns,
					   struct pmuinfo_error *err)
{
	const struct description *description = decoder->description;
	unsigned int mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	bool is_data = record->misc & PERF_RECORD_MISC_MMAP_DATA;
	struct mapping mapping;
	struct perf_mmap raw;

	if ((is_data && !decoder->has_data) || mode > PERF_RECORD_MISC_USER)
		return PMUINFO_OK;
	perf_record_mmap(record, &raw);
	mapping = (struct mapping){
		.pid = mode == PERF_RECORD_MISC_KERNEL ? SAMPLE_NO_PID : raw.pid,
		.tid = raw.tid,
		.time_ns = time_ns,
		.start = raw.start,
		.size = raw.size,
		.file_offset = raw.file_offset,
		.path = raw.path,
		.build_id = raw.build_id_size ? build_id_of(raw.build_id, raw.build_id_size)
					      : description_build_id(description, raw.path),
		.inode = raw.inode,
		.device_major = raw.device_major,
		.device_minor = raw.device_minor,
		.latest_unix_ns = description->latest_unix_ns,
		.is_data = is_data,
	};
	if (description->has_clock)
		mapping.latest_unix_ns = time_ns ? time_ns + description->unix_minus_sample_ns
						 : description->origin.start_unix_ns;
	return push(decoder, (struct record){ RECORD_MAPPING, .mapping = &mapping }, err);
}

static enum pmuinfo_status deliver_task(struct decoder *decoder, const struct perf_record *record,
					uint64_t time_ns, struct pmuinfo_error *err)
{
	struct perf_task raw;
	struct task task;
	char name[TEXT_MAX_TASK_NAME_BYTES + 1];

	perf_record_task(record, &raw);
	task = (struct task){ .change = record->type == PERF_RECORD_FORK ? TASK_FORK : TASK_EXIT,
			      .pid = raw.pid,
			      .tid = raw.tid,
			      .parent_pid = raw.parent_pid,
			      .parent_tid = raw.parent_tid,
			      .time_ns = time_ns,
			      .existed = record->type == PERF_RECORD_FORK &&
					 (record->misc & PERF_RECORD_MISC_FORK_EXEC),
			      .name = raw.comm };
	if (raw.comm && strlen(raw.comm) == TEXT_MAX_TASK_NAME_BYTES) {
		text_mend_task_name(memcpy(name, raw.comm, sizeof(name)));
		task.name = name;
	}
	if (raw.comm)
		task.change = record->misc & PERF_RECORD_MISC_COMM_EXEC ? TASK_EXEC : TASK_NAME;
	return push(decoder, (struct record){ RECORD_TASK, .task = &task }, err);
}

static enum pmuinfo_status deliver_loss(struct decoder *decoder, const struct perf_record *record,
					uint64_t time_ns, struct pmuinfo_error *err)
{
	struct loss loss = { .time_ns = time_ns };

	if (record->type == PERF_RECORD_THROTTLE)
		loss.n_throttled = 1;
	else
		perf_record_lost(record, &loss.n_lost);

	if (record->type == PERF_RECORD_LOST) {
		decoder->n_lost_in_records =
			add_saturating(decoder->n_lost_in_records, loss.n_lost);
	} else if (record->type == PERF_RECORD_LOST_SAMPLES) {
		if (record->misc & PERFDATA_MISC_LOST_BY_FILTER)
			return PMUINFO_OK;
		/* The kernel's have a time. Those without are perf's closing totals. */
		if (!time_ns) {
			decoder_add_lost_total(decoder, loss.n_lost);
			return PMUINFO_OK;
		}
	}
	return push(decoder, (struct record){ RECORD_LOSS, .loss = &loss }, err);
}

static enum pmuinfo_status deliver(void *context, const struct perf_record *record, uint32_t event,
				   uint64_t time_ns, struct pmuinfo_error *err)
{
	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return deliver_sample(context, record, event, err);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return deliver_mapping(context, record, time_ns, err);
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return deliver_task(context, record, time_ns, err);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return push_sched(context,
				  sched_records_read_switch(record, attr_of(context, event)), err);
	case PERF_RECORD_OUR_GAP:
	case PERF_RECORD_OUR_RESUMPTION:
		return push_sched(context, sched_records_read_gap(record, time_ns), err);
	default:
		return deliver_loss(context, record, time_ns, err);
	}
}

static enum pmuinfo_status release(struct decoder *decoder, uint64_t until_ns,
				   struct pmuinfo_error *err)
{
	enum pmuinfo_status status = announce(decoder, err);

	return status ? status : order_release(&decoder->order, until_ns, deliver, decoder, err);
}

/* What the record is called, or NULL for a kind that is of no use here. */
static const char *kind_name(uint32_t type)
{
	switch (type) {
	case PERF_RECORD_SAMPLE:
		return "a sample";
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return "a mapping";
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return "a task's record";
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return "a switch";
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
	case PERF_RECORD_THROTTLE:
		return "a record of loss";
	default:
		return NULL;
	}
}

/* Checked on arrival, while the record's place in the file is known. */
static bool is_whole(const struct perf_record *record, const struct perf_event_attr *attr)
{
	struct perf_sample sample;
	struct perf_mmap mmap;
	struct perf_task task;
	uint64_t n_lost;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return perf_record_sample(record, attr, &sample);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return perf_record_mmap(record, &mmap);
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return perf_record_task(record, &task);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return true;
	default:
		return perf_record_lost(record, &n_lost);
	}
}

/* Events may lay their records out differently, but all agree on where the id stands. */
static uint64_t id_of(const struct decoder *decoder, const struct perf_record *record)
{
	const struct perf_event_attr *first = attr_of(decoder, 0);
	struct perf_event_attr id_only;
	struct perf_stamp stamp;

	if (first->sample_type & PERF_SAMPLE_IDENTIFIER) {
		id_only.sample_type = PERF_SAMPLE_IDENTIFIER;
		id_only.sample_id_all = first->sample_id_all;
		first = &id_only;
	}
	perf_record_stamp(record, first, &stamp);
	return stamp.id;
}

static enum pmuinfo_status put_ours(struct decoder *decoder, const struct perf_record *record,
				    struct pmuinfo_error *err)
{
	struct cursor body = record->body;
	uint64_t time_ns = cursor_u64(&body);

	decoder->latest_ns = MAX(decoder->latest_ns, time_ns);
	return order_add(&decoder->order, record, 0, time_ns) ? PMUINFO_OK : error_no_memory(err);
}

enum pmuinfo_status decoder_put(struct decoder *decoder, const struct perf_record *record,
				struct pmuinfo_error *err)
{
	const struct description *description = decoder->description;
	const char *kind = kind_name(record->type);
	struct perf_stamp stamp;
	uint32_t event = 0;

	if (record->type == PERF_RECORD_OUR_GAP || record->type == PERF_RECORD_OUR_RESUMPTION)
		return put_ours(decoder, record, err);
	if (!kind)
		return PMUINFO_OK;
	if (!description->events.count)
		return error_set(err, PMUINFO_ERR_FORMAT, 0, "%s comes before any event", kind);
	if (description->events.count > 1) {
		uint64_t id = id_of(decoder, record);
		const uint64_t *found = hashmap_find(&description->event_of_id, id);

		if (!found && id && record->type == PERF_RECORD_SAMPLE)
			return error_set(err, PMUINFO_ERR_FORMAT, 0,
					 "a sample is of the unknown event %" PRIu64, id);
		event = found ? (uint32_t)*found : 0;
	}
	if (!perf_record_stamp(record, attr_of(decoder, event), &stamp) ||
	    !is_whole(record, attr_of(decoder, event)))
		return error_set(err, PMUINFO_ERR_FORMAT, 0, "%s is too short for its fields",
				 kind);

	if (!order_add(&decoder->order, record, event, stamp.time_ns))
		return error_no_memory(err);
	if (stamp.time_ns)
		decoder->last_ns = stamp.time_ns;
	decoder->latest_ns = MAX(decoder->latest_ns, stamp.time_ns);
	if (record->type != PERF_RECORD_SAMPLE && stamp.time_ns &&
	    stamp.time_ns < decoder->forced_ns)
		decoder->misordered = true;
	if (order_size_bytes(&decoder->order) <= decoder->window_bytes)
		return PMUINFO_OK;
	decoder->forced_ns = order_median_ns(&decoder->order);
	return release(decoder, decoder->forced_ns, err);
}

uint64_t decoder_last_ns(const struct decoder *decoder)
{
	return decoder->last_ns;
}

enum pmuinfo_status decoder_end_round(struct decoder *decoder, struct pmuinfo_error *err)
{
	uint64_t until_ns = decoder->round_latest_ns;

	decoder->round_latest_ns = decoder->latest_ns;
	return release(decoder, until_ns, err);
}

void decoder_add_lost_total(struct decoder *decoder, uint64_t n_lost)
{
	decoder->n_lost_in_totals = add_saturating(decoder->n_lost_in_totals, n_lost);
}

enum pmuinfo_status decoder_finish(struct decoder *decoder, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = release(decoder, UINT64_MAX, err);
	struct loss loss = { .time_ns = decoder->latest_ns };
	const struct record misordered = {
		RECORD_NOTICE,
		.notice = "records were too far out of order, so some samples may be misnamed",
		.is_caveat = true,
	};

	if (!status && decoder->misordered)
		status = push(decoder, misordered, err);
	/* The kernel reports a loss only once it has room again, so the last may have no record. */
	if (status || decoder->n_lost_in_totals <= decoder->n_lost_in_records)
		return status;
	loss.n_lost = decoder->n_lost_in_totals - decoder->n_lost_in_records;
	return push(decoder, (struct record){ RECORD_LOSS, .loss = &loss }, err);
}

bool decoder_sink_failed(const struct decoder *decoder)
{
	return decoder->sink_failed;
}
