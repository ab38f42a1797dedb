/* An event list: its commas and braces, and the labels of its requests. */
#include <ctype.h>

#include "base/intern.h"
#include "base/text.h"
#include "catalog/resolve/breakpoint.h"
#include "catalog/resolve/encode.h"
#include "catalog/resolve/event_builder.h"
#include "catalog/resolve/finish.h"
#include "catalog/resolve/modifier.h"
#include "catalog/resolve/names.h"
#include "catalog/resolve/terms.h"
#include "catalog/resolve/tracepoint.h"

struct list {
	struct resolver resolver;
	struct requests *out;
	unsigned int n_braces;

	/* Each label in `out`, and the first request that has it. */
	struct intern labels;
	ARRAY(size_t) label_owners;
};

/* The members of a pair of braces. */
struct braces {
	unsigned int number;
	const char *letters;
	bool has_leader;
	bool no_inherit; /* the leader's */
};

/* Commas and braces between slashes or quotes are part of the name. */
static size_t name_length(const char *name)
{
	bool breakpoint = text_after(name, "mem:"), in_terms = false, quoted = false;
	size_t length;

	for (length = 0; name[length]; length++) {
		char c = name[length];

		quoted ^= in_terms && c == '\'';
		if (quoted)
			continue;
		if (c == '/' && (in_terms || !breakpoint || !text_is_digit(name[length + 1])))
			in_terms = !in_terms;
		else if (!in_terms && strchr(",{}", c))
			break;
	}
	return length;
}

static bool same_request(const struct request *request, const struct event_builders *builders)
{
	if (request->n_events != builders->count)
		return false;
	for (size_t i = 0; i < builders->count; i++)
		if (!event_same_encoding(&request->events[i], &builders->items[i].event))
			return false;
	return true;
}

static uint32_t add_label(struct list *list, const char *label, size_t request)
{
	uint32_t number = intern_add_text(&list->labels, label);

	if (number == list->label_owners.count && !array_append(&list->label_owners, request))
		return INTERN_NONE;
	return number;
}

/* The label, or "label#N" with the request's place if another encoding has it. */
static const char *unique_label(struct list *list, const char *label)
{
	struct arena *arena = &list->resolver.catalog->arena;
	size_t place = list->out->count;

	for (label = arena_strdup(arena, label); label;
	     label = arena_printf(arena, "%s#%zu", label, place + 1)) {
		uint32_t number = add_label(list, label, place);
		size_t owner;

		if (number == INTERN_NONE)
			return NULL;
		owner = list->label_owners.items[number];
		if (owner == place ||
		    same_request(&list->out->items[owner], &list->resolver.builders))
			break;
	}
	return label;
}

/* "{a,b}:u" gives the labels that "a:u,b:u" would. */
static const char *label_of(struct resolver *resolver, const char *name,
			    const struct braces *braces)
{
	const char *colon = strrchr(name, ':'), *slash = strrchr(name, '/');
	bool has_letters = colon && !strchr(colon, '=') && modifier_is_general(colon + 1);
	bool has_terms = slash && !text_is_digit(slash[1]);

	if (resolver->label || !braces || !*braces->letters)
		return resolver->label ? resolver->label : name;
	return arena_printf(&resolver->scratch, "%s%s%s", name, has_letters || has_terms ? "" : ":",
			    braces->letters);
}

static bool is_for_some_cores(const struct resolver *resolver, const char *name)
{
	const struct event_builder *first = resolver->builders.items;
	const struct pmu *pmu = first->event.pmu;

	return pmu->kind == PMU_CORE && pmu->present && !strchr(name, '/') &&
	       resolver->builders.count < platform_n_cores(first->device->family->platform);
}

/* The kernel copies a group to a new task as a whole, or not at all. */
static enum pmuinfo_status join_braces(struct resolver *resolver, struct braces *braces)
{
	bool no_inherit = resolver->builders.items->event.settings.no_inherit;

	if (braces->has_leader && no_inherit != braces->no_inherit)
		return error_set(resolver->err, PMUINFO_ERR_INVALID, 0,
				 "in braces, no-inherit must be on every event or on none");
	braces->has_leader = true;
	braces->no_inherit = no_inherit;
	return PMUINFO_OK;
}

static enum pmuinfo_status finish_builders(struct resolver *resolver, struct braces *braces)
{
	enum pmuinfo_status status = PMUINFO_OK;

	array_for_each(builder, &resolver->builders) {
		struct perf_event_attr before = builder->event.attr;

		if (!status && braces)
			status = modifier_apply_letters(builder, braces->letters, resolver->err);
		/* The kernel takes these from a group's leader alone. */
		if (braces && braces->has_leader) {
			builder->event.attr.pinned = before.pinned;
			builder->event.attr.exclusive = before.exclusive;
		}
		if (!status)
			status = encode_require_parameters(builder, resolver->err);
		if (!status)
			status = builder_finish(resolver->catalog, builder, resolver->err);
	}
	return status || !braces ? status : join_braces(resolver, braces);
}

static enum pmuinfo_status add_request(struct list *list, const char *name,
				       const struct braces *braces)
{
	const char *label = label_of(&list->resolver, name, braces);
	struct catalog *catalog = list->resolver.catalog;
	const struct event_builders *builders = &list->resolver.builders;
	struct event *events = arena_alloc(&catalog->arena, builders->count, sizeof(*events));
	struct event_builder *kept =
		arena_copy(&catalog->arena, builders->items, builders->count * sizeof(*kept));
	struct request request = {
		.name = label ? unique_label(list, label) : NULL,
		.events = events,
		.n_events = builders->count,
		.braces = braces ? braces->number : 0,
		.weak = builders->items[0].weak,
		.some_cores = is_for_some_cores(&list->resolver, name),
	};

	if (!request.name || catalog->arena.failed)
		return error_no_memory(list->resolver.err);
	for (size_t i = 0; i < builders->count; i++) {
		kept[i].event.name = request.name;
		events[i] = kept[i].event;
		if (!hashmap_put(&catalog->builders, (uintptr_t)&events[i], (uintptr_t)&kept[i]))
			return error_no_memory(list->resolver.err);
	}
	return array_append(list->out, request) ? PMUINFO_OK : error_no_memory(list->resolver.err);
}

static enum pmuinfo_status resolve_name(struct resolver *resolver, const char *name)
{
	const char *address = text_after(name, "mem:");

	if (address)
		return breakpoint_resolve(resolver, address);
	return strchr(name, '/') ? terms_resolve(resolver, name) : names_resolve(resolver, name);
}

static enum pmuinfo_status add_name(struct list *list, const char *name, struct braces *braces)
{
	struct resolver *resolver = &list->resolver;
	enum pmuinfo_status status;

	resolver->builders.count = 0;
	resolver->label = NULL;
	status = resolve_name(resolver, name);
	if (!status)
		status = finish_builders(resolver, braces);
	return status ? status : add_request(list, name, braces);
}

static enum pmuinfo_status add_pattern(struct list *list, const char *text, size_t length,
				       struct braces *braces)
{
	struct resolver *resolver = &list->resolver;
	struct strings names = { 0 };
	enum pmuinfo_status status;
	char *name;

	if (length >= CATALOG_MAX_NAME_BYTES)
		return error_set(resolver->err, PMUINFO_ERR_LIMIT, 0,
				 "the event '%.40s...' is longer than %d bytes", text,
				 CATALOG_MAX_NAME_BYTES - 1);
	name = arena_strndup(&resolver->scratch, text, length);
	if (!name)
		return error_no_memory(resolver->err);
	name = text_trim(name);
	if (!*name)
		return error_set(resolver->err, PMUINFO_ERR_INVALID, 0,
				 "the event list has an empty name");
	status = tracepoint_expand(resolver, name, &names);
	if (!status && !names.count)
		status = add_name(list, name, braces);
	for (size_t i = 0; !status && i < names.count; i++)
		status = add_name(list, names.items[i], braces);
	array_free(&names);
	if (resolver->scratch.failed)
		return error_no_memory(resolver->err);
	/* A message that quotes the whole name needs no more. */
	if (status && status != PMUINFO_ERR_NO_MEMORY && status != PMUINFO_ERR_FORMAT &&
	    !text_equal(resolver->err->message,
			arena_printf(&resolver->scratch, "unknown event '%s'", name)))
		error_prefix(resolver->err, "event '%.200s'", name);
	return status;
}

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, " \t\r\n");
}

/* *text is just past the opening brace, and is left past the modifiers. */
static enum pmuinfo_status add_braces(struct list *list, const char **text)
{
	struct braces braces = { .number = ++list->n_braces };
	struct resolver *resolver = &list->resolver;
	enum pmuinfo_status status = PMUINFO_OK;
	const char *end = *text, *letters;
	char *copy;

	for (;; end++) {
		end = skip_blanks(end);
		end += name_length(end);
		if (*end != ',')
			break;
	}
	if (*end != '}')
		return error_set(resolver->err, PMUINFO_ERR_INVALID, 0, "%s",
				 *end ? "braces in an event list cannot be nested"
				      : "the event list lacks a closing '}'");
	letters = end[1] == ':' ? end + 2 : end + 1;
	copy = arena_strndup(&resolver->scratch, letters,
			     end[1] == ':' ? strcspn(letters, ",") : 0);
	if (!copy)
		return error_no_memory(resolver->err);
	letters += strlen(copy);
	braces.letters = text_trim(copy);
	for (const char *at = *text; !status && at <= end; at += name_length(at) + 1) {
		at = skip_blanks(at);
		status = add_pattern(list, at, name_length(at), &braces);
	}
	*text = letters;
	return status;
}

static bool is_event(struct resolver *resolver, const char *name)
{
	resolver->builders.count = 0;
	return resolve_name(resolver, name) == PMUINFO_OK;
}

/* perf lets braces have a name, which labels no count. "cycles{a,b}" only lacks a comma. */
static bool is_name_of_braces(struct resolver *resolver, const char *text, size_t length)
{
	const char *name = arena_strndup(&resolver->scratch, text, length);

	for (size_t i = 0; i < length; i++)
		if (!isalnum((unsigned char)text[i]) && !strchr("_.-", text[i]))
			return false;
	return !length || (name && !is_event(resolver, name));
}

static enum pmuinfo_status add_list(struct list *list, const char *text)
{
	if (strlen(text) > CATALOG_MAX_LIST_BYTES)
		return error_set(list->resolver.err, PMUINFO_ERR_LIMIT, 0,
				 "the event list is longer than 1 MiB");
	for (;; text++) {
		enum pmuinfo_status status;
		size_t length;

		arena_free(&list->resolver.scratch);
		text = skip_blanks(text);
		length = name_length(text);
		if (text[length] == '{' && is_name_of_braces(&list->resolver, text, length)) {
			text += length + 1;
			status = add_braces(list, &text);
		} else {
			status = add_pattern(list, text, length, NULL);
			text += length;
		}
		text = skip_blanks(text);
		if (status || !*text)
			return status;
		if (*text != ',')
			return error_set(list->resolver.err, PMUINFO_ERR_INVALID, 0,
					 "the event list has '%.40s' where a comma belongs", text);
	}
}

enum pmuinfo_status catalog_resolve_lists(struct catalog *catalog, const struct strings *texts,
					  struct requests *out, struct pmuinfo_error *err)
{
	struct pmuinfo_error own = { 0 };
	struct list list = { .resolver = { .catalog = catalog, .err = &own }, .out = out };
	enum pmuinfo_status status = PMUINFO_OK;
	size_t count = out->count;

	for (size_t i = 0; !status && i < count; i++) {
		list.n_braces = MAX(list.n_braces, out->items[i].braces);
		if (add_label(&list, out->items[i].name, i) == INTERN_NONE)
			status = error_no_memory(&own);
	}
	for (size_t i = 0; !status && i < texts->count; i++)
		status = add_list(&list, texts->items[i]);
	if (status) {
		out->count = count;
		error_fill(err, status, own.sys_errno, "%s", own.message);
		error_hint(err, "%s", own.hint);
	}
	array_free(&list.resolver.builders);
	arena_free(&list.resolver.scratch);
	intern_free(&list.labels);
	array_free(&list.label_owners);
	return status;
}

enum pmuinfo_status catalog_resolve_one(struct catalog *catalog, const char *text,
					struct request *out, struct pmuinfo_error *err)
{
	struct requests found = { 0 };
	enum pmuinfo_status status = catalog_resolve(catalog, text, &found, err);

	if (!status && found.count != 1)
		status = error_set(err, PMUINFO_ERR_INVALID, 0, "'%s' names %zu events, not one",
				   text, found.count);
	if (!status)
		*out = found.items[0];
	array_free(&found);
	return status;
}

static struct event event_for_core(const struct request *request, const struct pmu *pmu)
{
	struct event missing = request->events[0];

	for (size_t i = 0; i < request->n_events; i++)
		if (request->events[i].pmu == pmu)
			return request->events[i];
	missing.pmu = pmu;
	missing.attr.type = EVENT_TYPE_MISSING;
	missing.note = NULL;
	missing.refusal = NULL;
	return missing;
}

enum pmuinfo_status catalog_add_missing_cores(struct catalog *catalog, struct requests *requests,
					      struct pmuinfo_error *err)
{
	array_for_each(request, requests) {
		struct event *events;
		size_t n = 0;

		if (!request->some_cores)
			continue;
		events = arena_alloc(&catalog->arena, catalog->devices.count, sizeof(*events));
		if (!events)
			return error_no_memory(err);
		array_for_each(family, &catalog->platform->families)
			array_for_each(device, &(*family)->devices)
				if ((*device)->pmu.kind == PMU_CORE && (*device)->pmu.present)
					events[n++] = event_for_core(request, &(*device)->pmu);
		request->events = events;
		request->n_events = n;
		request->some_cores = false;
	}
	return PMUINFO_OK;
}
