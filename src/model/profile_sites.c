#include "model/profile_sites.h"

#include <inttypes.h>

#include "base/text.h"
#include "model/data.h"

#define UNKNOWN "[unknown]"

static const char *base_name(const char *path)
{
	const char *name = text_file_name(path);

	return *name && *path != '[' ? name : path;
}

/* A module's file may be compressed, as xfs.ko.zst is. */
static bool is_kernel_code(const char *path)
{
	return text_equal(path, KERNEL_MODULE_PATH) || text_ends_with(path, ".ko") ||
	       strstr(base_name(path), ".ko.");
}

const char *profile_module_path(const struct profile *profile, uint32_t location)
{
	uint32_t mapping = profile_location(profile, location)->mapping;
	const char *path =
		mapping ? profile_text(profile, profile_mapping(profile, mapping)->file) : "";

	return text_after(path, KERNEL_MODULE_PATH) ? KERNEL_MODULE_PATH : path;
}

bool profile_add_label_value(struct buffer *out, const struct profile *profile, uint32_t sample,
			     const char *key)
{
	size_t count;
	const struct profile_label *label = profile_labels(profile, sample, &count);

	for (; count; count--, label++) {
		if (!text_equal(profile_text(profile, label->key), key))
			continue;
		if (label->text)
			buffer_add_text(out, profile_text(profile, label->text));
		else
			buffer_printf(out, "%" PRId64, label->number);
		return true;
	}
	return false;
}

uint32_t profile_field_of(const struct profile *profile, uint32_t sample)
{
	uint32_t name = 0, field = 0;
	size_t count;

	for (const struct profile_label *label = profile_labels(profile, sample, &count); count;
	     count--, label++) {
		if (text_equal(profile_text(profile, label->key), DATA_NAME_LABEL))
			name = label->text;
		else if (text_equal(profile_text(profile, label->key), DATA_FIELD_LABEL))
			field = label->text;
	}
	return field == name ? 0 : field;
}

bool grouping_is_by_data(const struct grouping *grouping)
{
	return grouping->kind == SITE_LABEL && text_equal(grouping->label, DATA_NAME_LABEL);
}

/* The number of the site that is called sites->name, which this clears. INTERN_NONE on failure. */
static uint32_t add_site(struct sites *sites, struct site site, const char *module_path)
{
	struct buffer *key = &sites->key;
	bool is_line = sites->grouping->kind == SITE_LINE;
	uint32_t number;

	key->length = 0;
	buffer_add(key, buffer_text(&sites->name), sites->name.length + 1);
	buffer_printf(key, "%s%c%s%c%" PRId64, sites->grouping->by_name ? "" : module_path, 0,
		      is_line ? site.file : "", 0, site.line);
	number = key->failed || sites->name.failed
			 ? INTERN_NONE
			 : intern_add(&sites->keys, key->data, key->length);
	buffer_set_length(&sites->name, 0);
	if (number != sites->list.count)
		return number;

	site.name = intern_text(&sites->keys, number);
	site.module = base_name(module_path);
	site.file = text_or_empty(site.file);
	return array_append(&sites->list, site) ? number : INTERN_NONE;
}

static void name_by_module(struct sites *sites, uint32_t number)
{
	const struct profile_location *location = profile_location(sites->profile, number);
	const char *module = base_name(profile_module_path(sites->profile, number));
	enum site_kind kind = sites->grouping->kind;
	const struct profile_mapping *mapping;

	if (!*module) {
		if (kind == SITE_FILE || kind == SITE_MODULE || !location->address)
			buffer_add_text(&sites->name, UNKNOWN);
		else
			buffer_printf(&sites->name, "%#" PRIx64, location->address);
		return;
	}
	if (kind == SITE_MODULE || *module == '[')
		buffer_add_text(&sites->name, module);
	else
		buffer_printf(&sites->name, "[%s]", module);
	mapping = profile_mapping(sites->profile, location->mapping);
	/* A simulated profile adds up the instructions of code that has no lines, at address 0. */
	if (kind == SITE_LINE && location->address)
		buffer_printf(&sites->name, "+%#" PRIx64,
			      location->address - mapping->start + mapping->offset);
}

/* `line` is NULL for an address with no symbol. */
static bool add_line(struct sites *sites, uint32_t location, const struct profile_line *line)
{
	const struct profile *profile = sites->profile;
	const char *module = profile_module_path(profile, location), *name = "";
	enum site_kind kind = sites->grouping->kind;
	uint32_t number;
	struct site site = {
		.file = "",
		.is_kernel = is_kernel_code(module),
	};

	if (line && kind != SITE_MODULE) {
		const struct profile_function *function = profile_function(profile, line->function);

		site.file = profile_text(profile, function->file);
		site.line = kind == SITE_LINE ? line->line : 0;
		name = profile_text(profile, kind == SITE_FILE ? function->file :
						     function->name ?: function->system_name);
	}
	if (*name)
		buffer_add_text(&sites->name, name);
	else
		name_by_module(sites, location);
	if (kind == SITE_MODULE)
		site.file = module;
	number = add_site(sites, site, kind == SITE_FILE && *name ? "" : module);
	return number != INTERN_NONE && array_append(&sites->pool, number);
}

static const struct site_span *span_of(struct sites *sites, uint32_t location)
{
	struct site_span *span = &sites->spans[location];
	const struct profile_line *lines;
	size_t n_lines;

	if (span->count)
		return span;
	lines = profile_lines(sites->profile, location, &n_lines);
	span->start = (uint32_t)sites->pool.count;
	if (!n_lines && !add_line(sites, location, NULL))
		return NULL;
	for (size_t i = sites->grouping->no_inlines && n_lines ? n_lines - 1 : 0; i < n_lines; i++)
		if (!add_line(sites, location, &lines[i]))
			return NULL;
	span->count = (uint32_t)sites->pool.count - span->start;
	return span;
}

void profile_add_label_name(struct buffer *out, const struct profile *profile, uint32_t sample,
			    const char *key)
{
	if (!profile_add_label_value(out, profile, sample, key))
		buffer_printf(out, "[no %s]", data_is_label(key) ? "address" : key);
}

static void name_by_labels(struct sites *sites, uint32_t sample)
{
	const struct grouping *grouping = sites->grouping;
	bool is_thread = grouping->kind == SITE_THREAD;
	struct buffer *name = &sites->name;
	size_t length;

	if (grouping->kind == SITE_LABEL) {
		profile_add_label_name(name, sites->profile, sample, grouping->label);
		return;
	}
	if (!profile_add_label_value(name, sites->profile, sample,
				     is_thread ? "thread" : "process"))
		buffer_add_text(name, UNKNOWN);
	length = name->length;
	buffer_add_text(name, " (");
	if (!grouping->by_name &&
	    profile_add_label_value(name, sites->profile, sample, is_thread ? "tid" : "pid"))
		buffer_add_char(name, ')');
	else
		buffer_set_length(name, length);
}

static bool push_named(struct sites *sites)
{
	uint32_t number = add_site(sites, (struct site){ .file = "" }, "");

	return number != INTERN_NONE && array_append(&sites->stack, number);
}

/* In a tree by data, its fields stand between it and the functions. */
static bool push_field(struct sites *sites, uint32_t sample)
{
	uint32_t field = profile_field_of(sites->profile, sample);

	buffer_add_text(&sites->name, profile_text(sites->profile, field));
	return !field || push_named(sites);
}

static bool push_location(struct sites *sites, uint32_t location)
{
	/* A call within a file or module is no step of its own. */
	bool merges = sites->grouping->kind == SITE_FILE || sites->grouping->kind == SITE_MODULE;
	const struct site_span *span = span_of(sites, location);

	if (!span || !array_reserve(&sites->stack, span->count))
		return false;
	for (uint32_t i = 0; i < span->count; i++) {
		uint32_t site = sites->pool.items[span->start + i];
		size_t depth = sites->stack.count;

		if (!merges || !depth || sites->stack.items[depth - 1] != site)
			sites->stack.items[sites->stack.count++] = site;
	}
	return true;
}

enum pmuinfo_status sites_check_size(const struct profile *profile, struct pmuinfo_error *err)
{
	uint64_t n_frames = 0, allowed = SITES_ALLOWANCE_FRAMES;

	for (uint32_t sample = 0; sample < profile->samples.count; sample++) {
		size_t depth, n_lines;
		const uint32_t *stack = profile_stack(profile, sample, &depth);

		allowed += depth * SITES_MAX_INLINING;
		for (size_t i = 0; i < depth; i++) {
			profile_lines(profile, stack[i], &n_lines);
			n_frames += n_lines;
		}
	}
	if (n_frames <= allowed)
		return PMUINFO_OK;
	return error_set(err, PMUINFO_ERR_LIMIT, 0,
			 "the profile's frames average more than the limit of %d inlined functions",
			 SITES_MAX_INLINING);
}

bool sites_load_stack(struct sites *sites, uint32_t sample)
{
	size_t depth;
	const uint32_t *stack = profile_stack(sites->profile, sample, &depth);

	if (!sites->spans)
		sites->spans =
			calloc(profile_n_locations(sites->profile) + 1, sizeof(*sites->spans));
	if (!sites->spans)
		return false;
	sites->stack.count = 0;
	for (size_t i = 0; i < depth; i++)
		if (!push_location(sites, stack[i]))
			return false;
	if (grouping_is_by_data(sites->grouping) && !push_field(sites, sample))
		return false;
	if (site_is_from_labels(sites->grouping->kind))
		name_by_labels(sites, sample);
	else if (!depth)
		buffer_add_text(&sites->name, "[no stack]");
	else
		return true;
	return push_named(sites);
}

void site_add_title(struct buffer *out, const struct site *site)
{
	buffer_add_text(out, site->name);
	if (site->line)
		buffer_printf(out, " %s:%" PRId64, base_name(site->file), site->line);
}

/* The length of an operator's name that has an angle bracket, as "operator<<=" has; or 0. */
static size_t operator_length(const char *text)
{
	const char *signs = text_after(text, "operator");
	size_t length = signs ? strspn(signs, "<>=-") : 0;

	return length ? (size_t)(signs - text) + length : 0;
}

/* What follows the ">" that closes the "<" at `text`, or NULL. */
static const char *after_arguments(const char *text)
{
	for (size_t depth = 0; *text; text += operator_length(text) ?: 1) {
		if (*text == '<')
			depth++;
		else if (*text == '>' && text[-1] != '-' && !--depth)
			return text + 1;
	}
	return NULL;
}

void site_add_brief_name(struct buffer *out, const struct site *site)
{
	const char *at = site->name;

	while (*at) {
		/* Rust's "<Type as Trait>::method" starts with what matters most. */
		bool opens = *at == '<' && at > site->name;
		const char *next = opens ? after_arguments(at) : at + (operator_length(at) ?: 1);

		if (!next)
			break;
		if (opens && (size_t)(next - at) > strlen("<...>"))
			buffer_add_text(out, "<...>");
		else
			buffer_add(out, at, (size_t)(next - at));
		at = next;
	}
	buffer_add_text(out, at);
}

int site_compare(const struct site *a, const struct site *b)
{
	int order = strcmp(a->name, b->name);

	if (!order)
		order = strcmp(a->module, b->module);
	return order ? order : COMPARE(a->line, b->line);
}

void sites_release(struct sites *sites)
{
	array_free(&sites->list);
	array_free(&sites->stack);
	intern_free(&sites->keys);
	buffer_free(&sites->key);
	buffer_free(&sites->name);
	free(sites->spans);
	sites->spans = NULL;
	array_free(&sites->pool);
}
