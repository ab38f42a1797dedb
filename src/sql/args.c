#include "base/text.h"
#include "sql/loader.h"

/* A set is an array of these, which have no padding. */
struct stored_arg {
	uint32_t key; /* in the loader's texts, as is a value that is text */
	uint32_t type;
	union {
		uint64_t bits;
		double real;
	};
};

static uint32_t number_set(struct loader *loader)
{
	const struct buffer *set = &loader->scratch;
	uint32_t number =
		set->failed ? INTERN_NONE : intern_add(&loader->arg_sets, set->data, set->length);

	return database_check(loader->sql, number != INTERN_NONE) ? number + 1 : 0;
}

uint32_t args_add_set(struct loader *loader, const char *group, const struct slice_arg *args,
		      size_t n_args)
{
	struct buffer *key = &loader->key;

	if (!n_args)
		return 0;
	buffer_set_length(&loader->scratch, 0);
	for (const struct slice_arg *arg = args; arg < args + n_args; arg++) {
		struct stored_arg stored = { .type = arg->type };

		buffer_set_length(key, 0);
		buffer_add_text(key, group);
		buffer_separate(key, ".");
		buffer_add_text(key, arg->key);
		stored.key = intern_add(&loader->texts, buffer_text(key), key->length);
		if (arg->type == ARG_TEXT)
			stored.bits = intern_add_text(&loader->texts, text_or_empty(arg->text));
		else if (arg->type != ARG_NULL)
			stored.bits = arg->natural;
		database_check(loader->sql,
			       !key->failed && stored.key != INTERN_NONE &&
				       (arg->type != ARG_TEXT || stored.bits != INTERN_NONE));
		buffer_add(&loader->scratch, &stored, sizeof(stored));
	}
	return number_set(loader);
}

uint32_t args_join_sets(struct loader *loader, uint32_t first, uint32_t second)
{
	const struct intern_key *sets = loader->arg_sets.keys.items;

	if (!first || !second || first == second)
		return first ?: second;
	buffer_set_length(&loader->scratch, 0);
	buffer_add(&loader->scratch, sets[first - 1].data, sets[first - 1].size);
	buffer_add(&loader->scratch, sets[second - 1].data, sets[second - 1].size);
	return number_set(loader);
}

/* The key without its array indexes. */
static const char *flatten(const char *key, struct buffer *flat)
{
	if (!strchr(key, '['))
		return key;
	buffer_set_length(flat, 0);
	for (; *key; key++) {
		size_t n_digits = *key == '[' ? strspn(key + 1, TEXT_DIGITS) : 0;

		if (n_digits && key[n_digits + 1] == ']')
			key += n_digits + 1;
		else
			buffer_add_char(flat, *key);
	}
	return buffer_text(flat);
}

static void write_arg(struct loader *loader, uint32_t set, const struct stored_arg *arg)
{
	static const char *const types[] = {
		[ARG_NULL] = "null",   [ARG_BOOL] = "bool",	  [ARG_INT] = "int",
		[ARG_UINT] = "uint",   [ARG_POINTER] = "pointer", [ARG_REAL] = "real",
		[ARG_TEXT] = "string",
	};
	const char *key = intern_text(&loader->texts, arg->key);
	bool is_text = arg->type == ARG_TEXT, is_real = arg->type == ARG_REAL;

	INSERT(loader->sql, TABLE_ARGS, database_next_id(loader->sql, TABLE_ARGS), cell_int(set),
	       cell_string(flatten(key, &loader->key)), cell_string(key),
	       is_text || is_real || arg->type == ARG_NULL ? cell_empty() : cell_bits(arg->bits),
	       cell_string(is_text ? intern_text(&loader->texts, (uint32_t)arg->bits) : NULL),
	       is_real ? cell_real(arg->real) : cell_empty(), cell_string(types[arg->type]));
}

void args_write_sets(struct loader *loader, const bool *is_used)
{
	for (uint32_t set = 1; set <= loader->arg_sets.keys.count; set++) {
		const struct intern_key *stored = &loader->arg_sets.keys.items[set - 1];
		const struct stored_arg *args = (const void *)stored->data;

		for (size_t i = 0; is_used[set] && i < stored->size / sizeof(*args); i++)
			write_arg(loader, set, &args[i]);
	}
	database_check(loader->sql, !loader->key.failed);
}
