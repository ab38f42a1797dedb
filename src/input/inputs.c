#include "input/inputs.h"

#include <stdio.h>

#include "base/number.h"
#include "base/text.h"
#include "format/systemview/header.h"
#include "format/systemview/reader.h"
#include "input/systemview.h"

#define PROGRESS_RECORDS 256
#define PROGRESS_INTERVAL_NS (250 * NS_PER_MS)

/* Watches one file's records on their way to the sink, which it does not finish. */
struct watcher {
	struct record_sink sink;
	struct record_sink *next;
	struct inputs *inputs;
	bool sink_failed;
	uint64_t n_records;
	uint64_t n_results; /* records that are worth keeping if damage follows */
	uint64_t shown_ns;
	struct loss loss;
	const char *told[N_CAUSE_KINDS]; /* the sentences already shown */
	struct arena arena;
};

static void show_progress(struct watcher *watcher)
{
	struct input *input = watcher->inputs->input;
	uint64_t now_ns = host_clock_ns(&watcher->inputs->host);
	double share = input_progress(input);

	if (now_ns - watcher->shown_ns < PROGRESS_INTERVAL_NS)
		return;
	watcher->shown_ns = now_ns;
	if (share < 0)
		notice_emit(watcher->inputs->options->notifier, NOTICE_PROGRESS,
			    "reading %s: %s records", input_name(input),
			    number_grouped(watcher->n_records).text);
	else
		notice_emit(watcher->inputs->options->notifier, NOTICE_PROGRESS,
			    "reading %s: %d%%, %s records", input_name(input), (int)(100 * share),
			    number_grouped(watcher->n_records).text);
}

PRINTF_LIKE(2, 3) static void warn(const struct watcher *watcher, const char *format, ...)
{
	const struct inputs *inputs = watcher->inputs;
	struct buffer text = { 0 };
	va_list args;

	if (inputs->request.quiet)
		return;
	if (inputs->paths->count > 1 && !inputs->cores.count)
		buffer_printf(&text, "%s: ", input_name(inputs->input));
	va_start(args, format);
	buffer_vprintf(&text, format, args);
	va_end(args);
	notice_emit(inputs->options->notifier, NOTICE_WARNING, "%s",
		    text.failed ? "out of memory" : buffer_text(&text));
	buffer_free(&text);
}

/* CSV says how the command ended, and what is missing, only in causes, which many results omit. */
static void warn_of_causes(struct watcher *watcher, const struct count *row)
{
	array_for_each(cause, &row->causes) {
		const char **told = &watcher->told[cause->kind];

		if (*told || !(cause_is_ending(cause) ||
			       (cause_is_gap(cause) && row->status == COUNT_PARTIAL)))
			continue;
		*told = cause_sentence(cause, &watcher->arena);
		if (*told)
			warn(watcher, "%s", *told);
	}
}

static void warn_of_notice(const struct watcher *watcher, const char *notice)
{
	for (size_t i = 0; i < N_CAUSE_KINDS; i++)
		if (text_equal(notice, watcher->told[i]))
			return;
	warn(watcher, "%s", notice);
}

static void watch(struct watcher *watcher, const struct record *record)
{
	size_t position = 0;
	const char *warning;

	switch (record->kind) {
	case RECORD_COUNT:
		warn_of_causes(watcher, record->count);
		watcher->n_results++;
		break;
	case RECORD_NOTICE:
		warn_of_notice(watcher, record->notice);
		break;
	case RECORD_SKIPPED:
		warn(watcher, "skipped %s: %s", record->skipped->what,
		     number_grouped(record->skipped->count).text);
		break;
	case RECORD_LOSS:
		loss_add(&watcher->loss, record->loss);
		break;
	case RECORD_PROFILE:
		while ((warning = profile_next_warning(record->profile, &position)))
			warn(watcher, "%s", warning);
		watcher->n_results += record->profile->samples.count;
		break;
	case RECORD_SCHED:
		watcher->n_results += record->sched->has_tracks;
		break;
	case RECORD_ORIGIN:
	case RECORD_SAMPLED_EVENT:
	case RECORD_MAPPING:
	case RECORD_TASK:
	case RECORD_TASK_FACTS:
	case RECORD_TRACK:
	case RECORD_FLUSH:
		break;
	default:
		watcher->n_results++;
	}
}

static enum pmuinfo_status watcher_put(struct record_sink *sink, const struct record *record,
				       struct pmuinfo_error *err)
{
	struct watcher *watcher = container_of(sink, struct watcher, sink);
	enum pmuinfo_status status;

	watch(watcher, record);
	if (++watcher->n_records % PROGRESS_RECORDS == 0)
		show_progress(watcher);
	status = watcher->arena.failed ? error_no_memory(err)
				       : record_put(watcher->next, record, err);
	watcher->sink_failed = watcher->sink_failed || status;
	return status;
}

static void warn_of_losses(const struct watcher *watcher)
{
	if (watcher->loss.n_lost)
		warn(watcher, "%s samples were lost", number_grouped(watcher->loss.n_lost).text);
	if (watcher->loss.n_throttled)
		warn(watcher, "the kernel throttled sampling %s times",
		     number_grouped(watcher->loss.n_throttled).text);
}

static enum pmuinfo_status open_path(struct inputs *inputs, struct input **out,
				     struct pmuinfo_error *err)
{
	const char *path = inputs->paths->items[inputs->n_opened++];
	char inner[PATH_MAX];

	if (inputs->live.live_inputs)
		return live_input(&inputs->live, inputs->n_opened - 1, out, err);
	return input_open(input_main_file(path, inner), out, err);
}

/* A core whose capture has nothing yet is still a core. */
static bool is_core(const struct inputs *inputs, struct input *input)
{
	const uint8_t *start;
	size_t size;

	return inputs->live.live_inputs ||
	       (!input_peek(input, SYSVIEW_SYNC_BYTES + 1, &start, &size, NULL) &&
		(!size || sysview_recognise(start, size)));
}

static enum pmuinfo_status open_cores(struct inputs *inputs, struct pmuinfo_error *err)
{
	if (!array_append(&inputs->cores, inputs->input))
		return error_no_memory(err);
	while (inputs->n_opened < inputs->paths->count) {
		enum pmuinfo_status status = open_path(inputs, &inputs->ahead, err);

		if (status || !is_core(inputs, inputs->ahead))
			return status;
		if (!array_append(&inputs->cores, inputs->ahead))
			return error_no_memory(err);
		inputs->ahead = NULL;
	}
	return PMUINFO_OK;
}

static void close_file(struct inputs *inputs)
{
	for (size_t i = 1; i < inputs->cores.count; i++)
		input_free(inputs->cores.items[i]);
	array_free(&inputs->cores);
	input_free(inputs->input);
	inputs->input = NULL;
}

static bool has_more(const struct inputs *inputs)
{
	return inputs->ahead || inputs->n_opened < inputs->paths->count;
}

/* An empty file is no failure unless all are. */
static bool can_pass_over(const struct inputs *inputs)
{
	const uint8_t *start;
	size_t size;

	return !inputs->live.live_inputs && (inputs->format || has_more(inputs)) &&
	       !input_peek(inputs->input, 1, &start, &size, NULL) && !size;
}

/* Leaves inputs->input NULL if only empty files were left. */
static enum pmuinfo_status open_next(struct inputs *inputs, struct pmuinfo_error *err)
{
	close_file(inputs);
	inputs->input = inputs->ahead;
	inputs->ahead = NULL;
	while (!inputs->input && has_more(inputs)) {
		const char *path = inputs->paths->items[inputs->n_opened];
		enum pmuinfo_status status = open_path(inputs, &inputs->input, err);

		if (status || !can_pass_over(inputs))
			return status;
		close_file(inputs);
		notice_emit(inputs->options->notifier, NOTICE_WARNING, INPUTS_EMPTY_WARNING, path);
		if (!array_append(&inputs->empty_paths, path))
			return error_no_memory(err);
	}
	return PMUINFO_OK;
}

static enum pmuinfo_status open_file(struct inputs *inputs, struct pmuinfo_error *err)
{
	size_t n_empty = inputs->empty_paths.count;
	enum pmuinfo_status status = open_next(inputs, err);

	if (status || !inputs->input)
		return status;
	if (inputs->live.live_inputs)
		inputs->format = input_format_systemview();
	else
		status = input_format_find(inputs->input, &inputs->format, err);
	if (status || !(inputs->format->content & CONTENT_SYSTEMVIEW))
		return status;
	/* A core's number is its position, so none can be left out. */
	if (inputs->empty_paths.count > n_empty)
		return error_set(err, PMUINFO_ERR_FORMAT, 0,
				 "'%s' is empty, and so cannot be the first core of a trace",
				 inputs->empty_paths.items[n_empty]);
	return open_cores(inputs, err);
}

enum pmuinfo_status inputs_open(struct inputs *inputs, const struct inputs_options *options,
				const struct strings *paths, struct pmuinfo_error *err)
{
	enum pmuinfo_status status;

	*inputs = (struct inputs){ .options = options, .paths = paths, .host = host_native(NULL) };
	status = live_is_wanted(options, paths) ? live_open(&inputs->live, options, paths, err)
						: PMUINFO_OK;
	return status ? status : open_file(inputs, err);
}

enum pmuinfo_status inputs_open_upload(struct inputs *inputs, const struct inputs_options *options,
				       const struct buffer *file, struct pmuinfo_error *err)
{
	static const char *name = "upload";
	static const struct strings names = { &name, 1 };
	enum pmuinfo_status status;

	*inputs = (struct inputs){
		.options = options, .paths = &names, .n_opened = 1, .host = host_native(NULL)
	};
	status = input_open_memory(name, buffer_text(file), file->length, &inputs->ahead, err);
	return status ? status : open_file(inputs, err);
}

static enum pmuinfo_status push_profile(struct inputs *inputs, struct record_sink *sink,
					struct pmuinfo_error *err)
{
	struct profile profile = { 0 };
	struct record record = { .kind = RECORD_PROFILE, .profile = &profile };
	enum pmuinfo_status status = inputs->format->read_profile(inputs->input, &profile, err);

	if (!status || status == PMUINFO_ERR_FORMAT)
		status = record_put(sink, &record, err) ?: status;
	profile_free(&profile);
	return status;
}

static enum pmuinfo_status push_records(struct inputs *inputs, struct record_sink *sink,
					struct pmuinfo_error *err)
{
	struct symbolizer_options symbols = inputs->options->symbols;
	struct record_sink *symbolizer = NULL;
	enum pmuinfo_status status;

	if (inputs->cores.count)
		return systemview_push_records(inputs, sink, err);
	if (inputs->format->read_profile)
		return push_profile(inputs, sink, err);
	if (inputs->format->content != CONTENT_SAMPLES)
		return inputs->format->read(inputs->input, sink, err);

	symbols.host = &inputs->host;
	symbols.no_names = inputs->request.no_names;
	status = symbolizer_new(&symbols, sink, &symbolizer, err);
	if (status)
		return status;
	status = inputs->format->read(inputs->input, symbolizer, err);
	if (!status || status == PMUINFO_ERR_FORMAT)
		status = record_sink_finish(symbolizer, err) ?: status;
	record_sink_free(symbolizer);
	return status;
}

static enum pmuinfo_status keep_damaged(struct inputs *inputs, struct record_sink *sink,
					struct pmuinfo_error *err)
{
	char text[sizeof(err->message) + 64];
	const struct record notice = { RECORD_NOTICE, .notice = text, .is_caveat = true };

	if (!inputs->damage.status)
		inputs->damage = *err;
	else if (!inputs->request.quiet)
		notice_emit_error(inputs->options->notifier, NOTICE_WARNING, err);
	snprintf(text, sizeof(text), "%s; only what could be read is counted", err->message);
	return record_put(sink, &notice, err);
}

static enum pmuinfo_status read_file(struct watcher *watcher, struct pmuinfo_error *err)
{
	struct inputs *inputs = watcher->inputs;
	struct record source = { .kind = RECORD_SOURCE, .source = input_name(inputs->input) };
	enum pmuinfo_status status;

	if (!(inputs->format->content & inputs->request.contents))
		return error_set(err, PMUINFO_ERR_INVALID, 0,
				 "'%s' (%s) cannot be combined with the files before it",
				 source.source, inputs->format->name);
	notice_emit(inputs->options->notifier, NOTICE_VERBOSE, "reading '%s' as %s", source.source,
		    inputs->format->name);
	watcher->n_results = 0;
	watcher->loss = (struct loss){ 0 };
	show_progress(watcher);
	status = record_put(watcher->next, &source, err);
	if (status)
		return status;
	status = push_records(inputs, &watcher->sink, err);
	warn_of_losses(watcher);
	memset(watcher->told, 0, sizeof(watcher->told));
	arena_free(&watcher->arena);
	if (status == PMUINFO_ERR_FORMAT && watcher->n_results && !watcher->sink_failed)
		return keep_damaged(inputs, watcher->next, err);
	return status;
}

enum pmuinfo_status inputs_read(struct inputs *inputs, struct read_request request,
				struct record_sink *sink, struct pmuinfo_error *err)
{
	struct watcher watcher = { .sink.put = watcher_put,
				   .next = sink,
				   .inputs = inputs,
				   .shown_ns = host_clock_ns(&inputs->host) };
	enum pmuinfo_status status;

	inputs->request = request;
	status = read_file(&watcher, err);
	while (!status && has_more(inputs)) {
		status = open_file(inputs, err);
		if (!status && inputs->input)
			status = read_file(&watcher, err);
	}
	notice_end_progress(inputs->options->notifier);
	return status ? status : record_sink_finish(sink, err);
}

enum pmuinfo_status inputs_check(const struct inputs *inputs, struct pmuinfo_error *err)
{
	if (!inputs->damage.status)
		return PMUINFO_OK;
	*err = inputs->damage;
	error_hint(err, "the result was written, and holds what could be read");
	return inputs->damage.status;
}

void inputs_release(struct inputs *inputs)
{
	close_file(inputs);
	input_free(inputs->ahead);
	inputs->ahead = NULL;
	live_release(&inputs->live);
	array_free(&inputs->empty_paths);
}
