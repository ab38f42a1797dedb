#include "catalog/index/file.h"
#include "catalog/index/record.h"
#include "fuzz/fuzz.h"
#include "host/io/index_folder.h"
#include "symbol/kernel_text.h"

#define HEADER_BYTES 32

static void check_event(const struct catalog_event *event)
{
	fuzz_require(event->name && event->n_leaves);
	for (size_t i = 0; i < event->n_leaves; i++) {
		signature_of_leaf(event, &event->leaves[i]);
		fuzz_require(event->leaves[i].name && event->leaves[i].source);
	}
}

/* Whether it had definitions or events that could be read. */
static bool read_family(struct index_file *file, const struct index_family *family)
{
	struct signature_test test = signature_test_of("miss");
	const struct event_def *defs;
	struct index_events events;
	struct arena arena = { 0 };
	bool has_defs = index_read_defs(file, family, &arena, &defs);
	bool has_events =
		index_read_events(file, family, (struct index_query){ &test, 1 }, &arena, &events);

	for (size_t i = 0; has_defs && i < family->n_defs; i++)
		fuzz_require(strlen(defs[i].origin.file) < file->bytes.size);
	for (size_t i = 0; has_events && i < events.count; i++)
		check_event(&events.items[i]);
	arena_free(&arena);
	return has_defs || has_events;
}

/* The input is the one block of a file. It gets its right hash, which a search would never find. */
static bool read_as_block(struct fuzz_input input)
{
	const struct index_block block = { HEADER_BYTES, (uint32_t)input.size,
					   index_hash(input.data, input.size) };
	struct record header = { .is_writing = true };
	struct buffer *bytes = &header.new_numbers;
	struct index_family family = { .n_defs = 1, .defs = block, .summary = block };
	struct index_file file = { 0 };
	bool accepted;

	buffer_printf(bytes, "pmuindex");
	record_u64(&header, &(uint64_t){ 0 });
	record_u32(&header, &family.defs.offset);
	record_u32(&header, &family.defs.size);
	record_u64(&header, &family.defs.hash);
	buffer_add(bytes, input.data, input.size);
	accepted = index_file_parse(&file, cursor_over(bytes->data, bytes->length), 0);
	if (accepted)
		array_for_each(entry, &file.families)
			read_family(&file, entry);
	accepted |= read_family(&file, &family);
	index_file_release(&file);
	buffer_free(bytes);
	return accepted;
}

static bool read_as_event(struct fuzz_input input)
{
	bool chosen[] = { true, false, true };
	struct arena arena = { 0 };
	bool accepted = false;

	for (size_t n_leaves = 1; n_leaves <= ARRAY_SIZE(chosen); n_leaves++) {
		struct record record = record_reader(cursor_over(input.data, input.size), &arena);
		struct leaf_choice choice = { .items = chosen,
					      .count = n_leaves,
					      .n_chosen = (n_leaves + 1) / 2 };
		struct catalog_event event = { 0 };

		record_event(&record, &event, &choice);
		if (record_is_sound(&record))
			check_event(&event);
		accepted |= record_is_sound(&record);
	}
	arena_free(&arena);
	return accepted;
}

bool fuzz_index(struct fuzz_input input)
{
	bool is_event = read_as_event(input);

	return read_as_block(input) || is_event;
}

bool fuzz_symbol_index(struct fuzz_input input)
{
	struct kernel_text text = { 0 };
	bool found = false;

	symbol_index_parse(cursor_over(input.data, input.size), 0, &text.index);
	for (unsigned int shift = 0; shift < 64; shift += 4) {
		const char *name = kernel_text_find(&text, BIT(shift));

		fuzz_require(!name || strlen(name) < input.size);
		found |= name && *name;
	}
	return found;
}
