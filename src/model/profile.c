#include "model/profile.h"

#include "base/text.h"

void profile_free(struct profile *profile)
{
	array_for_each(type, &profile->types)
		array_free(&type->values);
	array_free(&profile->types);
	array_free(&profile->samples);
	array_free(&profile->comments);
	intern_free(&profile->distinct_texts);
	array_free(&profile->texts);
	array_free(&profile->first_texts);
	intern_free(&profile->functions);
	intern_free(&profile->mappings);
	array_free(&profile->mapping_flags);
	intern_free(&profile->locations);
	intern_free(&profile->stacks);
	intern_free(&profile->label_sets);
	hashmap_free(&profile->sample_numbers);
	hashmap_free(&profile->commented);
	buffer_free(&profile->scratch);
	*profile = (struct profile){ 0 };
}

enum pmuinfo_status profile_status(const struct profile *profile, struct pmuinfo_error *err)
{
	if (!profile->failure)
		return PMUINFO_OK;
	if (profile->failure == PMUINFO_ERR_NO_MEMORY)
		return error_no_memory(err);
	if (profile->types.count == PROFILE_MAX_TYPES)
		return error_set(err, PMUINFO_ERR_LIMIT, 0, "a profile holds at most %d events",
				 PROFILE_MAX_TYPES);
	return error_set(err, PMUINFO_ERR_LIMIT, 0, "a sum of samples does not fit in 63 bits");
}

static uint32_t fail(struct profile *profile, enum pmuinfo_status status)
{
	if (!profile->failure)
		profile->failure = status;
	return 0;
}

/* The key's number in the pool, counting from 1. */
static uint32_t add_key(struct profile *profile, struct intern *pool, const void *key, size_t size)
{
	uint32_t number;

	if (profile->failure)
		return 0;
	number = intern_add(pool, size ? key : "", size);
	return number == INTERN_NONE ? fail(profile, PMUINFO_ERR_NO_MEMORY) : number + 1;
}

static uint32_t add_bytes(struct profile *profile, const void *data, size_t size, bool always)
{
	uint32_t distinct = add_key(profile, &profile->distinct_texts, data, size);
	uint32_t next = (uint32_t)profile->texts.count;

	if (!distinct)
		return 0;
	distinct--;
	if (distinct < profile->first_texts.count) {
		if (!always)
			return profile->first_texts.items[distinct];
	} else if (!array_append(&profile->first_texts, next)) {
		return fail(profile, PMUINFO_ERR_NO_MEMORY);
	}
	return array_append(&profile->texts, distinct) ? next
						       : fail(profile, PMUINFO_ERR_NO_MEMORY);
}

uint32_t profile_add_bytes(struct profile *profile, const void *data, size_t size)
{
	if (!size)
		return 0;
	if (!profile->texts.count)
		add_bytes(profile, "", 0, true);
	return add_bytes(profile, data, size, false);
}

uint32_t profile_append_bytes(struct profile *profile, const void *data, size_t size)
{
	if (size && !profile->texts.count)
		add_bytes(profile, "", 0, true);
	return add_bytes(profile, data, size, true);
}

uint32_t profile_add_text(struct profile *profile, const char *text)
{
	return text ? profile_add_bytes(profile, text, strlen(text)) : 0;
}

void profile_add_comment(struct profile *profile, const char *format, ...)
{
	struct buffer comment = { 0 };
	uint32_t text;
	va_list args;

	va_start(args, format);
	buffer_vprintf(&comment, format, args);
	va_end(args);
	text = comment.failed ? fail(profile, PMUINFO_ERR_NO_MEMORY)
			      : profile_add_text(profile, buffer_text(&comment));
	buffer_free(&comment);

	/* pprof's reader appends a file's comments itself, to keep their repeats. */
	if (!profile->commented.count)
		array_for_each(known, &profile->comments)
			if (!hashmap_put(&profile->commented, *known, 0))
				fail(profile, PMUINFO_ERR_NO_MEMORY);
	if (!text || hashmap_find(&profile->commented, text))
		return;
	if (!hashmap_put(&profile->commented, text, 0) || !array_append(&profile->comments, text))
		fail(profile, PMUINFO_ERR_NO_MEMORY);
}

uint32_t profile_append_type(struct profile *profile, uint32_t name, uint32_t unit)
{
	if (profile->failure || profile->types.count == PROFILE_MAX_TYPES)
		return fail(profile, PMUINFO_ERR_LIMIT);
	if (!array_append(&profile->types, (struct profile_type){ .name = name, .unit = unit }))
		return fail(profile, PMUINFO_ERR_NO_MEMORY);
	return (uint32_t)profile->types.count - 1;
}

uint32_t profile_add_type(struct profile *profile, const char *name, const char *unit)
{
	uint32_t name_text = profile_add_text(profile, name);
	uint32_t unit_text = profile_add_text(profile, unit ? unit : "count");

	array_for_each(type, &profile->types)
		if (type->name == name_text && type->unit == unit_text)
			return (uint32_t)(type - profile->types.items);
	return profile_append_type(profile, name_text, unit_text);
}

uint32_t profile_add_function(struct profile *profile, const struct profile_function *function)
{
	return add_key(profile, &profile->functions, function, sizeof(*function));
}

uint32_t profile_add_mapping(struct profile *profile, const struct profile_mapping *mapping,
			     unsigned int flags)
{
	uint32_t number = add_key(profile, &profile->mappings, mapping, sizeof(*mapping));

	if (!number)
		return 0;
	if (number > profile->mapping_flags.count && !array_push(&profile->mapping_flags))
		return fail(profile, PMUINFO_ERR_NO_MEMORY);
	profile->mapping_flags.items[number - 1] |= flags;
	return number;
}

uint32_t profile_add_location(struct profile *profile, const struct profile_location *location,
			      const struct profile_line *lines, size_t n_lines)
{
	struct buffer *key = &profile->scratch;

	key->length = 0;
	buffer_add(key, location, sizeof(*location));
	if (n_lines)
		buffer_add(key, lines, n_lines * sizeof(*lines));
	if (key->failed)
		return fail(profile, PMUINFO_ERR_NO_MEMORY);
	return add_key(profile, &profile->locations, key->data, key->length);
}

uint32_t profile_add_frame(struct profile *profile, const char *function, const char *file,
			   int64_t line)
{
	struct profile_function entry = { .name = profile_add_text(profile, function) };
	struct profile_line place = { .line = line };

	entry.file = profile_add_text(profile, file);
	place.function = profile_add_function(profile, &entry);
	return profile_add_location(profile, &(struct profile_location){ 0 }, &place, 1);
}

struct profile_label profile_text_label(struct profile *profile, const char *key, const char *text)
{
	struct profile_label label = { .key = profile_add_text(profile, key) };

	label.text = profile_add_text(profile, text);
	return label;
}

struct profile_label profile_number_label(struct profile *profile, const char *key, int64_t number,
					  const char *unit)
{
	struct profile_label label = { .key = profile_add_text(profile, key), .number = number };

	label.unit = profile_add_text(profile, unit);
	return label;
}

static struct profile_sample make_sample(struct profile *profile, const uint32_t *stack,
					 size_t depth, const struct profile_label *labels,
					 size_t n_labels)
{
	uint32_t stack_key = add_key(profile, &profile->stacks, stack, depth * sizeof(*stack));
	uint32_t labels_key =
		add_key(profile, &profile->label_sets, labels, n_labels * sizeof(*labels));

	return (struct profile_sample){ .stack = stack_key - 1, .labels = labels_key - 1 };
}

static uint32_t append_sample(struct profile *profile, struct profile_sample sample)
{
	if (profile->failure || profile->samples.count == UINT32_MAX ||
	    !array_append(&profile->samples, sample))
		return fail(profile, PMUINFO_ERR_NO_MEMORY);
	return (uint32_t)profile->samples.count - 1;
}

uint32_t profile_append_sample(struct profile *profile, const uint32_t *stack, size_t depth,
			       const struct profile_label *labels, size_t n_labels)
{
	return append_sample(profile, make_sample(profile, stack, depth, labels, n_labels));
}

uint32_t profile_add_sample(struct profile *profile, const uint32_t *stack, size_t depth,
			    const struct profile_label *labels, size_t n_labels)
{
	struct profile_sample sample = make_sample(profile, stack, depth, labels, n_labels);
	uint64_t key = (uint64_t)sample.stack << 32 | sample.labels;
	const uint64_t *known = hashmap_find(&profile->sample_numbers, key);
	uint32_t number;

	if (profile->failure)
		return 0;
	if (known)
		return (uint32_t)*known;
	number = append_sample(profile, sample);
	if (!hashmap_put(&profile->sample_numbers, key, number))
		return fail(profile, PMUINFO_ERR_NO_MEMORY);
	return number;
}

void profile_add_value(struct profile *profile, uint32_t sample, uint32_t type, int64_t value)
{
	struct profile_type *column;
	int64_t *sum;

	if (profile->failure || !value)
		return;
	column = &profile->types.items[type];
	while (column->values.count <= sample) {
		if (!array_push(&column->values)) {
			fail(profile, PMUINFO_ERR_NO_MEMORY);
			return;
		}
	}
	sum = &column->values.items[sample];
	if (add_overflows(*sum, value, sum))
		fail(profile, PMUINFO_ERR_LIMIT);
}

const char *profile_text(const struct profile *profile, uint32_t text)
{
	return text ? intern_text(&profile->distinct_texts, profile->texts.items[text]) : "";
}

size_t profile_text_size(const struct profile *profile, uint32_t text)
{
	return text ? profile->distinct_texts.keys.items[profile->texts.items[text]].size : 0;
}

static const void *key_data(const struct intern *pool, uint64_t index)
{
	return pool->keys.items[index].data;
}

const struct profile_function *profile_function(const struct profile *profile, uint64_t function)
{
	return key_data(&profile->functions, function - 1);
}

const struct profile_mapping *profile_mapping(const struct profile *profile, uint32_t mapping)
{
	return key_data(&profile->mappings, mapping - 1);
}

unsigned int profile_mapping_flags(const struct profile *profile, uint32_t mapping)
{
	return profile->mapping_flags.items[mapping - 1];
}

const struct profile_location *profile_location(const struct profile *profile, uint32_t location)
{
	return key_data(&profile->locations, location - 1);
}

const struct profile_line *profile_lines(const struct profile *profile, uint32_t location,
					 size_t *n_lines)
{
	size_t size = profile->locations.keys.items[location - 1].size;

	*n_lines = (size - sizeof(struct profile_location)) / sizeof(struct profile_line);
	return (const void *)(profile_location(profile, location) + 1);
}

const uint32_t *profile_stack(const struct profile *profile, uint32_t sample, size_t *depth)
{
	uint32_t index = profile->samples.items[sample].stack;

	*depth = profile->stacks.keys.items[index].size / sizeof(uint32_t);
	return key_data(&profile->stacks, index);
}

const struct profile_label *profile_labels(const struct profile *profile, uint32_t sample,
					   size_t *n_labels)
{
	uint32_t index = profile->samples.items[sample].labels;

	*n_labels = profile->label_sets.keys.items[index].size / sizeof(struct profile_label);
	return key_data(&profile->label_sets, index);
}

const char *profile_next_warning(const struct profile *profile, size_t *position)
{
	const char *warning = NULL;

	while (!warning && *position < profile->comments.count)
		warning = text_after(profile_text(profile, profile->comments.items[(*position)++]),
				     PROFILE_WARNING);
	return warning;
}

enum pmuinfo_status profile_total(const struct profile *profile, uint32_t type, int64_t *out,
				  struct pmuinfo_error *err)
{
	int64_t magnitude = 0;

	*out = 0;
	array_for_each(value, &profile->types.items[type].values) {
		if (*value < 0 ? sub_overflows(magnitude, *value, &magnitude)
			       : add_overflows(magnitude, *value, &magnitude))
			return error_set(err, PMUINFO_ERR_LIMIT, 0,
					 "the total of '%s' does not fit in 63 bits",
					 profile_type_name(profile, type));
		*out += *value;
	}
	return PMUINFO_OK;
}

bool profile_find_type(const struct profile *profile, const char *name, uint32_t *out)
{
	for (uint32_t type = 0; type < profile->types.count; type++) {
		if (text_equal(profile_type_name(profile, type), name)) {
			*out = type;
			return true;
		}
	}
	return false;
}

uint32_t profile_default_type(const struct profile *profile)
{
	uint32_t type = (uint32_t)profile->types.count - 1;

	if (profile->default_type)
		profile_find_type(profile, profile_text(profile, profile->default_type), &type);
	return type;
}
