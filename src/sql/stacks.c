#include "base/text.h"
#include "sql/loader.h"

/* Sets *id to the key's row. True if that is the table's next, which the caller then adds. */
static bool is_new(struct loader *loader, struct hashmap *known, uint64_t key, enum schema_id table,
		   uint32_t *id)
{
	const uint64_t *found = hashmap_find(known, key);

	*id = (uint32_t)(found ? *found : (uint64_t)loader->sql->n_rows[table]);
	return !found && database_check(loader->sql, hashmap_put(known, key, *id));
}

static uint32_t add_mapping(struct loader *loader, const struct module *module)
{
	uint32_t id;

	if (!module)
		return NO_ID;
	if (is_new(loader, &loader->ids.mappings, module->id, TABLE_MAPPING, &id))
		INSERT(loader->sql, TABLE_MAPPING, cell_id(id),
		       cell_string(text_or_empty(module->build_id)), cell_int(0),
		       cell_bits(module->file_offset), cell_bits(module->start),
		       cell_bits(module->end), cell_int(0), cell_string(module->path));
	return id;
}

static void write_frame(struct loader *loader, uint32_t id, const struct frame *frame)
{
	const struct module *module = frame->module;
	struct sql *sql = loader->sql;
	struct cell set = frame->n_lines ? database_next_id(sql, TABLE_SYMBOL) : cell_empty();
	uint64_t offset = module ? module->file_offset - module->start : 0;

	for (size_t i = 0; i < frame->n_lines; i++) {
		const struct frame_line *line = &frame->lines[i];

		INSERT(sql, TABLE_SYMBOL, database_next_id(sql, TABLE_SYMBOL), set,
		       cell_string(line->function), cell_text(line->file),
		       line->line ? cell_int(line->line) : cell_empty(),
		       cell_bool(i + 1 < frame->n_lines));
	}
	INSERT(sql, TABLE_FRAME, cell_id(id),
	       cell_string(frame->n_lines ? frame->lines[frame->n_lines - 1].function : NULL),
	       cell_id(add_mapping(loader, module)),
	       frame->address || !module ? cell_bits(frame->address + offset) : cell_empty(), set,
	       cell_empty());
}

static uint32_t add_callsite(struct loader *loader, uint32_t parent, uint32_t frame, size_t depth)
{
	uint32_t id;

	if (is_new(loader, &loader->callsites, (uint64_t)parent << 32 | frame, TABLE_CALLSITE, &id))
		INSERT(loader->sql, TABLE_CALLSITE, cell_id(id), cell_uint(depth), cell_id(parent),
		       cell_id(frame));
	return id;
}

uint32_t stacks_add(struct loader *loader, const struct frame *const *frames,
		    const uint64_t *addresses, size_t depth)
{
	struct file_ids *ids = &loader->ids;
	uint32_t callsite = NO_ID, id = 0;

	for (size_t i = depth; i-- > 0;) {
		if (frames && is_new(loader, &ids->frames, frames[i]->id, TABLE_FRAME, &id))
			write_frame(loader, id, frames[i]);
		if (!frames && is_new(loader, &ids->bare_frames, addresses[i], TABLE_FRAME, &id))
			write_frame(loader, id, &(struct frame){ .address = addresses[i] });
		callsite = add_callsite(loader, callsite, id, depth - 1 - i);
	}
	return callsite;
}

static void write_location(struct loader *loader, uint32_t id, const struct profile *profile,
			   uint32_t number)
{
	const struct profile_location *location = profile_location(profile, number);
	struct frame frame = { .address = location->address };
	const struct profile_line *given = profile_lines(profile, number, &frame.n_lines);
	struct frame_line *lines = calloc(frame.n_lines + 1, sizeof(*lines));
	struct module module;

	if (!lines) {
		database_check(loader->sql, false);
		return;
	}
	for (size_t i = 0; i < frame.n_lines; i++) {
		const struct profile_function *function =
			profile_function(profile, given[i].function);

		lines[i] = (struct frame_line){ .function = profile_text(profile, function->name),
						.file = profile_text(profile, function->file),
						.line = (uint32_t)given[i].line };
	}
	if (location->mapping) {
		const struct profile_mapping *mapping = profile_mapping(profile, location->mapping);

		module = (struct module){ .id = location->mapping,
					  .path = profile_text(profile, mapping->file),
					  .build_id = profile_text(profile, mapping->build_id),
					  .start = mapping->start,
					  .end = mapping->limit,
					  .file_offset = mapping->offset };
		frame.module = &module;
	}
	frame.lines = lines;
	write_frame(loader, id, &frame);
	free(lines);
}

static uint32_t add_labels(struct loader *loader, const struct profile *profile, uint32_t sample)
{
	size_t n_labels;
	const struct profile_label *labels = profile_labels(profile, sample, &n_labels);
	struct slice_arg *args = n_labels ? calloc(n_labels, sizeof(*args)) : NULL;
	uint32_t set;

	if (!args) {
		database_check(loader->sql, !n_labels);
		return 0;
	}
	for (size_t i = 0; i < n_labels; i++) {
		args[i].key = profile_text(profile, labels[i].key);
		args[i].type = labels[i].text ? ARG_TEXT : ARG_INT;
		if (labels[i].text)
			args[i].text = profile_text(profile, labels[i].text);
		else
			args[i].integer = labels[i].number;
	}
	set = args_add_set(loader, "", args, n_labels);
	database_check(loader->sql, array_append(&loader->label_sets, set));
	free(args);
	return set;
}

void stacks_add_profile(struct loader *loader, const struct profile *profile)
{
	struct sql *sql = loader->sql;

	for (uint32_t sample = 0; !sql->failure && sample < profile->samples.count; sample++) {
		uint32_t set = add_labels(loader, profile, sample), callsite = NO_ID, id;
		size_t depth;
		const uint32_t *stack = profile_stack(profile, sample, &depth);

		for (size_t i = depth; i-- > 0;) {
			if (is_new(loader, &loader->ids.frames, stack[i], TABLE_FRAME, &id))
				write_location(loader, id, profile, stack[i]);
			callsite = add_callsite(loader, callsite, id, depth - 1 - i);
		}
		for (uint32_t type = 0; type < profile->types.count; type++)
			if (profile_value(profile, sample, type))
				INSERT(sql, TABLE_PROFILE_SAMPLE,
				       database_next_id(sql, TABLE_PROFILE_SAMPLE),
				       cell_id(callsite),
				       cell_string(profile_type_name(profile, type)),
				       cell_int(profile_value(profile, sample, type)),
				       cell_text(profile_type_unit(profile, type)),
				       cell_arg_set(set), cell_id(loader->file));
	}
}
