#include "measure/sample/recorder.h"

#include <poll.h>
#include <signal.h>

#include "base/number.h"
#include "host/sys/identity.h"
#include "measure/sample/off_cpu.h"
#include "measure/target/origin.h"

/* A record reaches the file within three of these. */
#define DRAIN_PERIOD_NS (100 * NS_PER_MS)
/* A wait that no sample shows gets a stack only if it outlasts that delay. */
#define OFF_CPU_DRAIN_PERIOD_NS (10 * NS_PER_MS)

static void schedule_drain(struct recorder *recorder)
{
	recorder->next_drain_ns = host_clock_ns(recorder->options.host) +
				  (recorder->off_cpu ? OFF_CPU_DRAIN_PERIOD_NS : DRAIN_PERIOD_NS);
}

static enum pmuinfo_status drain(struct recorder *recorder, struct pmuinfo_error *err)
{
	schedule_drain(recorder);
	return worker_drain(recorder->worker, recorder->events.engine, err);
}

static enum pmuinfo_status on_ring(void *context, int fd UNUSED, short events UNUSED,
				   struct pmuinfo_error *err)
{
	return drain(context, err);
}

static enum pmuinfo_status on_drain(struct measurement *measurement, uint64_t *timeout_ns,
				    struct pmuinfo_error *err)
{
	struct recorder *recorder = container_of(measurement, struct recorder, measurement);
	uint64_t now_ns = host_clock_ns(recorder->options.host);
	enum pmuinfo_status status;

	/* The agent waits for its client before the recording begins. */
	if (!recorder->worker)
		return PMUINFO_OK;
	status = now_ns >= recorder->next_drain_ns ? drain(recorder, err) : PMUINFO_OK;
	*timeout_ns = MIN(*timeout_ns, recorder->next_drain_ns - now_ns);
	return status;
}

static enum pmuinfo_status on_attached(struct measurement *measurement, pid_t pid,
				       struct pmuinfo_error *err)
{
	struct recorder *recorder = container_of(measurement, struct recorder, measurement);

	if (!proc_snapshot_add_process(&recorder->attached, recorder->options.host, pid))
		return error_no_memory(err);
	return recorder->worker
		       ? worker_add_proc_snapshot(recorder->worker, &recorder->attached, err)
		       : PMUINFO_OK;
}

static enum pmuinfo_status on_switched(struct measurement *measurement, bool on,
				       struct pmuinfo_error *err)
{
	struct recorder *recorder = container_of(measurement, struct recorder, measurement);

	if (!recorder->off_cpu || !recorder->worker)
		return PMUINFO_OK;
	return worker_add_our_record(recorder->worker, recorder->events.engine,
				     on ? PERF_RECORD_OUR_RESUMPTION : PERF_RECORD_OUR_GAP,
				     host_clock_ns(recorder->options.host), err);
}

static enum pmuinfo_status add_filters(struct recorder *recorder, struct pmuinfo_error *err)
{
	const struct sample_options *sample = recorder->options.sample;
	struct symbolizer_options symbols = sample->symbols;
	struct record_sink *next = &recorder->summary.sink;

	symbols.may_put_off_kernel = !sample->off_cpu;
	if (sample->off_cpu) {
		next = recorder->off_cpu = off_cpu_new(&(struct off_cpu_options){
			recorder->options.host, &sample->choice.target, &recorder->events.off_cpu,
			&recorder->symbolizer, next });
		if (!next)
			return error_no_memory(err);
	}
	return symbolizer_new(&symbols, next, &recorder->symbolizer, err);
}

enum pmuinfo_status recorder_open(struct recorder *recorder, const struct recorder_options *options,
				  struct pmuinfo_error *err)
{
	enum pmuinfo_status status;

	*recorder = (struct recorder){ .options = *options };
	recorder->attached.with_data = options->sample->sampling.data_addresses;
	options->sample->is_one_of_many = options->rank.known && options->rank.size != 1;
	status = sample_events_plan(&recorder->events, options->sample, options->host,
				    options->notifier, err);
	return status ? status : add_filters(recorder, err);
}

static enum pmuinfo_status describe(struct recorder *recorder, struct pmuinfo_error *err)
{
	const struct recorder_options *options = &recorder->options;
	struct description *description = &recorder->description;
	struct origin *origin = &description->origin;
	enum pmuinfo_status status = sample_events_describe(&recorder->events, description, err);

	origin_describe_target(origin, &options->sample->choice, &options->rank);
	origin->start_unix_ns = identity_unix_time_ns();
	origin->start_sample_ns = host_clock_ns(options->host);
	description->unix_minus_sample_ns = origin->start_unix_ns - origin->start_sample_ns;
	description->has_clock = true;
	return status ? status
		      : origin_describe_machine(origin, options->host, recorder->events.catalog,
						&description->arena, options->notifier, err);
}

enum pmuinfo_status recorder_prepare(struct recorder *recorder, struct pmuinfo_error *err)
{
	static const struct measurement_hooks hooks = { .drain = on_drain,
							.attached = on_attached,
							.switched = on_switched };
	const struct recorder_options *options = &recorder->options;
	const struct target_choice *choice = &options->sample->choice;
	const struct measurement_options measurement = { options->host, choice, &hooks,
							 options->notifier };
	const struct child_options launch = { .argv = choice->command,
					      .standard_fds = options->standard_fds };
	enum pmuinfo_status status = measurement_open(&recorder->measurement, &measurement, err);

	if (!status)
		status = measurement_prepare(&recorder->measurement, recorder->events.engine, 0,
					     &launch, err);
	return status ? status : describe(recorder, err);
}

/* The kernel already reports changes, so none is missed between this and the first record. */
static enum pmuinfo_status take_proc_snapshot(struct recorder *recorder, struct pmuinfo_error *err)
{
	const struct target *target = &recorder->options.sample->choice.target;
	const struct host *host = recorder->options.host;
	struct proc_snapshot *proc_snapshot = &recorder->attached;
	bool ok = !sample_events_sample_kernel(&recorder->events) ||
		  proc_snapshot_add_kernel(proc_snapshot, host);

	if (target->kind == TARGET_CPUS)
		ok = ok && proc_snapshot_add_all_processes(proc_snapshot, host);
	array_for_each(pid, &target->pids)
		ok = ok && proc_snapshot_add_process(proc_snapshot, host, *pid);
	array_for_each(tid, &target->tids)
		ok = ok && proc_snapshot_add_process(proc_snapshot, host, *tid);
	return ok ? worker_add_proc_snapshot(recorder->worker, proc_snapshot, err)
		  : error_no_memory(err);
}

enum pmuinfo_status recorder_begin(struct recorder *recorder, struct record_sink *sink,
				   struct pmuinfo_error *err)
{
	bool is_command = recorder->options.sample->choice.target.kind == TARGET_COMMAND;
	enum pmuinfo_status status;
	int fd;

	late_names_init(&recorder->late_names, recorder->symbolizer, sink);
	summary_init(&recorder->summary, &recorder->late_names.sink);
	task_filter_init(&recorder->tasks, !recorder->events.by_cpu_obstacle,
			 is_command ? child_pid(recorder->measurement.child) : 0,
			 recorder->symbolizer);
	status = worker_new(&recorder->description, &recorder->tasks.sink, &recorder->worker, err);
	for (size_t i = 0; !status && (fd = sampling_ring_fd(recorder->events.engine, i)) >= 0; i++)
		status = run_watch(recorder->measurement.run, fd, POLLIN, on_ring, recorder, err);
	schedule_drain(recorder);
	return status ? status : take_proc_snapshot(recorder, err);
}

/* 0 unless it covers the same tasks and span of time as the samples. */
static uint64_t cpu_time_ns(const struct recorder *recorder)
{
	const struct target *target = &recorder->options.sample->choice.target;
	const struct child_outcome *outcome = measurement_outcome(&recorder->measurement);

	if (!outcome || target->kind != TARGET_COMMAND || target->delayed || target->no_inherit ||
	    recorder->measurement.ran_unmeasured ||
	    run_progress(recorder->measurement.run).n_orphans)
		return 0;
	return outcome->user_ns + outcome->system_ns;
}

/* Samples are dropped for other reasons too, but forks and mappings only for want of room. */
static bool may_have_lost_tasks(const struct recorder *recorder)
{
	return recorder->summary.n_lost && recorder->summary.filled_a_ring;
}

/* A CPU's events see every task. A lost mapping would make an ordinary exec look hidden. */
static uint64_t count_hidden(const struct recorder *recorder)
{
	return target_follows_tasks(&recorder->options.sample->choice.target) &&
			       !may_have_lost_tasks(recorder)
		       ? recorder->tasks.n_hidden
		       : 0;
}

/* Empties the text, and sends nothing if it was empty. */
static enum pmuinfo_status send_caveat(struct recorder *recorder, struct buffer *text,
				       struct pmuinfo_error *err)
{
	const struct record record = { RECORD_NOTICE, .notice = text->data, .is_caveat = true };
	enum pmuinfo_status status = text->failed ? error_no_memory(err) : PMUINFO_OK;

	if (!status && text->length)
		status = record_put(recorder->symbolizer, &record, err);
	buffer_free(text);
	return status;
}

/* Only the record of its fork tells that a process is the target's. */
static enum pmuinfo_status send_lost_forks(struct recorder *recorder, struct pmuinfo_error *err)
{
	static const struct record caveat = {
		RECORD_NOTICE,
		.notice = "records were lost while sampling by CPU, so a process that started "
			  "then may be missing, with all its children",
		.is_caveat = true,
	};

	return recorder->tasks.drops_others && may_have_lost_tasks(recorder)
		       ? record_put(recorder->symbolizer, &caveat, err)
		       : PMUINFO_OK;
}

static enum pmuinfo_status send_coverage(struct recorder *recorder, struct pmuinfo_error *err)
{
	const struct summary *summary = &recorder->summary;
	size_t first = recorder->off_cpu ? N_THREAD_TIMES : 0;
	uint64_t n_hidden = count_hidden(recorder);
	struct buffer text = { 0 };
	struct coverages coverages = { 0 };
	enum pmuinfo_status status;

	if (n_hidden)
		buffer_printf(&text,
			      "%s program%s hidden and unsampled: the kernel stops sampling at a "
			      "program that gains privilege or is unreadable",
			      number_grouped(n_hidden).text, n_hidden == 1 ? " is" : "s are");
	status = send_caveat(recorder, &text, err);
	if (!status && !sample_events_list_coverage(&recorder->events, &coverages))
		status = error_no_memory(err);
	for (size_t i = 0; !status && i < coverages.count && first + i < summary->events.count;
	     i++) {
		const struct event_total *event = &summary->events.items[first + i];
		struct coverage coverage = coverages.items[i];

		coverage.name = event->name;
		coverage.sampled = event->weight;
		coverage.period = event->period;
		coverage.frequency = event->frequency;
		coverage.cpu_time_ns = cpu_time_ns(recorder);
		coverage.n_exits = coverage.count ? recorder->tasks.n_exits : 0;
		coverage.has_samples = summary->n_samples;
		coverage.has_hidden = n_hidden;
		coverage.has_losses = summary->n_lost || summary->n_throttled;
		recorder->missed_short_tasks |= coverage_misses_short_tasks(&coverage);
		coverage_describe(&coverage, &text);
		status = send_caveat(recorder, &text, err);
	}
	array_free(&coverages);
	return status;
}

/* The profile of a command that a signal ended would look like that of its whole work. */
static enum pmuinfo_status send_signal_caveat(struct recorder *recorder, struct pmuinfo_error *err)
{
	const struct child_outcome *outcome = measurement_outcome(&recorder->measurement);
	struct run_progress progress = run_progress(recorder->measurement.run);
	int number = outcome ? outcome->signal ?: progress.signal_passed : 0;
	struct buffer text = { 0 };

	if (number && !progress.signal_sent)
		buffer_printf(&text, "the command was %s by signal %d (%s)",
			      outcome->signal ? "killed" : "interrupted", number,
			      strsignal(number));
	return send_caveat(recorder, &text, err);
}

static enum pmuinfo_status send_ending(struct recorder *recorder, struct pmuinfo_error *err)
{
	const struct target *target = &recorder->options.sample->choice.target;
	struct run_progress progress = run_progress(recorder->measurement.run);
	struct origin *origin = &recorder->description.origin;
	struct record_sink *sink = recorder->symbolizer;
	enum pmuinfo_status status = sample_events_send_caveats(&recorder->events, sink, err);
	const struct record orphans = {
		RECORD_NOTICE,
		.notice = "the command left processes running, and what they did afterwards is "
			  "missing (--wait-children waits for them)",
		.is_caveat = true,
	};

	if (!status && progress.n_orphans && target->kind == TARGET_COMMAND && !target->no_inherit)
		status = record_put(sink, &orphans, err);
	if (!status)
		status = send_signal_caveat(recorder, err);
	if (!status)
		status = send_lost_forks(recorder, err) ?: send_coverage(recorder, err);
	origin->duration_ns = progress.enabled_ns;
	return status ? status : record_put_origin(sink, origin, err);
}

enum pmuinfo_status recorder_conclude(struct recorder *recorder, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = worker_finish(recorder->worker, recorder->events.engine, err);

	recorder->summary.ring_bytes = sampling_ring_bytes(recorder->events.engine);
	recorder->summary.filled_a_ring = sampling_filled_a_ring(recorder->events.engine);
	array_for_each(request, &recorder->events.requests)
		recorder->summary.has_rate_terms |= request->events->attr.sample_period != 0;
	if (!status)
		status = send_ending(recorder, err);
	return status ? status : record_sink_finish(recorder->symbolizer, err);
}

void recorder_warn(const struct recorder *recorder)
{
	const struct sample_options *options = recorder->options.sample;
	struct notifier *notifier = recorder->options.notifier;
	size_t ring_bytes = recorder->summary.ring_bytes;

	if (options->ring_size && ring_bytes < options->sampling.ring_bytes)
		notice_emit(notifier, NOTICE_WARNING,
			    "each buffer had only %s, as 'ulimit -l' allows no more",
			    number_size((double)ring_bytes).text);
	summary_warn(&recorder->summary, &options->sampling, notifier);
	if (recorder->missed_short_tasks && options->by == SAMPLE_BY_DEFAULT)
		notice_emit(
			notifier, NOTICE_INFO,
			"a higher rate misses less of short-lived tasks; --sample-by cpu misses "
			"none, and was not used: %s",
			recorder->events.by_cpu_obstacle);
}

void recorder_summarize(const struct recorder *recorder, const char *host)
{
	int signal_sent = run_progress(recorder->measurement.run).signal_sent;
	struct notifier *notifier = recorder->options.notifier;

	if (signal_sent)
		notice_emit(notifier, NOTICE_INFO,
			    "the command was sent %s, because the recording had ended",
			    signal_sent == SIGKILL ? "SIGKILL" : "SIGTERM");
	if (recorder->events.fallback)
		notice_emit(notifier, NOTICE_INFO, "%s", recorder->events.fallback);
	summary_tell(&recorder->summary, host, notifier);
}

void recorder_release(struct recorder *recorder)
{
	worker_free(recorder->worker);
	measurement_end(&recorder->measurement);
	record_sink_free(recorder->symbolizer);
	record_sink_free(recorder->off_cpu);
	task_filter_release(&recorder->tasks);
	late_names_release(&recorder->late_names);
	summary_release(&recorder->summary);
	proc_snapshot_free(&recorder->attached);
	description_free(&recorder->description);
	sample_events_release(&recorder->events);
	measurement_release(&recorder->measurement);
}
