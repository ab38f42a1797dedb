#include "format/counts/document.h"

#include <time.h>

#include "base/number.h"
#include "base/text.h"

#define TIME_FORMAT "%Y-%m-%dT%H:%M:%SZ"

bool document_recognise(const uint8_t *start, size_t size, const char *format, const char *rows_key)
{
	const struct json_node *value = NULL;
	struct json_reader *json = NULL;
	struct input *input = NULL;
	bool found = false;
	const char *key;
	bool going = !input_open_memory("", start, size, &input, NULL) &&
		     !json_reader_new(input, &json, NULL) &&
		     json_reader_enter(json, JSON_KIND_OBJECT, NULL);

	/* A tool that sorts keys puts the rows, of any size, ahead of the format's name. */
	while (going && !found && json_reader_next(json, &key, NULL)) {
		if (text_equal(key, "format")) {
			found = json_reader_tree(json, &value, NULL) &&
				text_equal(json_node_text(value), format);
			break;
		}
		found = text_equal(key, rows_key);
		going = found || json_reader_skip(json, NULL);
	}
	json_reader_free(json);
	input_free(input);
	return found;
}

enum pmuinfo_status document_check_version(const struct json_node *node, int version,
					   struct pmuinfo_error *err)
{
	const char *text = json_node_text(node);
	double found;

	if (!json_node_real(node, &found) && !(text && number_parse_real(text, &found)))
		return error_set(err, PMUINFO_ERR_UNSUPPORTED, 0,
				 "the format has no version number");
	if (found == version)
		return PMUINFO_OK;
	error_fill(err, PMUINFO_ERR_UNSUPPORTED, 0, "the format's version is %s, not %d",
		   number_real(found).text, version);
	if (found > version)
		error_hint(err, "a later pmuinfo wrote it, and can read it");
	return PMUINFO_ERR_UNSUPPORTED;
}

static void put_uint_if_known(struct json_writer *json, const char *key, uint64_t value)
{
	if (value)
		json_put_uint(json, key, value);
	else
		json_put_text(json, key, NULL);
}

static void put_start_time(struct json_writer *json, uint64_t unix_ns)
{
	time_t seconds = (time_t)(unix_ns / NS_PER_S);
	char text[32];
	struct tm utc;
	bool known = unix_ns && gmtime_r(&seconds, &utc) &&
		     strftime(text, sizeof(text), TIME_FORMAT, &utc);

	json_put_text(json, "start", known ? text : NULL);
}

void document_put_machine(struct json_writer *json, const struct origin *origin)
{
	json_put_text(json, "host", origin->host);
	json_put_text(json, "kernel", origin->kernel);
	json_put_text(json, "arch", origin->arch);
	json_put_text(json, "cpu", origin->cpu);
	json_put_text(json, "cpu_id", origin->cpu_id);
	json_put_text(json, "model", origin->model);
}

void document_put_origin(struct json_writer *json, const struct origin *origin)
{
	json_begin_object(json, "run");
	json_begin_array(json, "command");
	for (const char *const *word = origin->command; word && *word; word++)
		json_put_text(json, NULL, *word);
	json_end_array(json);
	json_put_text(json, "target", origin->target);
	put_start_time(json, origin->start_unix_ns);
	put_uint_if_known(json, "duration_ns", origin->duration_ns);
	document_put_machine(json, origin);
	put_uint_if_known(json, "cpus", origin->n_cpus);
	json_put_text(json, "pmuinfo", origin->version);
	json_end_object(json);
}

static uint64_t uint_of(const struct json_node *object, const char *key)
{
	int64_t value = 0;

	return json_node_int(json_node_get(object, key), &value) && value > 0 ? (uint64_t)value : 0;
}

static const char *text_of(const struct json_node *object, const char *key)
{
	return json_node_text(json_node_get(object, key));
}

static uint64_t parse_start_time(const char *text)
{
	struct tm utc = { 0 };
	time_t seconds = text && strptime(text, TIME_FORMAT, &utc) ? timegm(&utc) : 0;

	return seconds > 0 && seconds < INT64_MAX / (int64_t)NS_PER_S ? (uint64_t)seconds * NS_PER_S
								      : 0;
}

void document_read_origin(struct origin *out, const struct json_node *run, struct arena *arena)
{
	const struct json_node *command = json_node_get(run, "command");
	size_t n_words = json_node_count(command);
	const char **words = arena_alloc(arena, n_words + 1, sizeof(*words));
	const struct origin origin = {
		.host = text_of(run, "host"),
		.kernel = text_of(run, "kernel"),
		.arch = text_of(run, "arch"),
		.cpu = text_of(run, "cpu"),
		.cpu_id = text_of(run, "cpu_id"),
		.model = text_of(run, "model"),
		.n_cpus = (unsigned int)uint_of(run, "cpus"),
		.version = text_of(run, "pmuinfo"),
		.command = n_words ? words : NULL,
		.target = text_of(run, "target"),
		.start_unix_ns = parse_start_time(text_of(run, "start")),
		.duration_ns = uint_of(run, "duration_ns"),
	};

	for (size_t i = 0; words && i < n_words; i++)
		words[i] = text_or_empty(json_node_text(json_node_at(command, i)));
	origin_copy(out, &origin, arena);
}
