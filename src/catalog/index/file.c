#include "catalog/index/file.h"

#include <sys/mman.h>
#include <unistd.h>

#include "catalog/index/record.h"
#include "host/io/index_folder.h"

/* The key covers the program that wrote the file, so the layout needs no version. */
#define MAGIC "pmuindex"
#define MAGIC_BYTES 8
#define PLACE_BYTES 16
#define HEADER_BYTES (MAGIC_BYTES + 8 + PLACE_BYTES)

static void record_place(struct record *record, struct index_block *block)
{
	record_u32(record, &block->offset);
	record_u32(record, &block->size);
	record_u64(record, &block->hash);
}

static void record_family(struct record *record, struct index_family *family)
{
	record_name(record, &family->kernel_name);
	record_bool(record, &family->is_from_db);
	record_bool(record, &family->has_table);
	record_bool(record, &family->has_vendor_defs);
	record_u32(record, &family->n_defs);
	record_place(record, &family->defs);
	record_place(record, &family->summary);
}

static struct index_block read_place(struct cursor *cursor)
{
	struct index_block block;

	block.offset = cursor_u32(cursor);
	block.size = cursor_u32(cursor);
	block.hash = cursor_u64(cursor);
	return block;
}

static struct cursor read_block(const struct index_file *file, struct index_block place)
{
	struct cursor bytes = file->bytes, block;

	cursor_take(&bytes, place.offset);
	block = cursor_split(&bytes, place.size);
	block.failed = block.failed || index_hash(block.data, block.size) != place.hash;
	return block;
}

bool index_file_parse(struct index_file *file, struct cursor bytes, uint64_t key)
{
	struct cursor header = bytes;
	const char *magic = cursor_take(&header, MAGIC_BYTES);
	struct record record;

	file->bytes = bytes;
	if (!magic || memcmp(magic, MAGIC, MAGIC_BYTES) != 0 || cursor_u64(&header) != key)
		return false;
	record = record_reader(read_block(file, read_place(&header)), NULL);
	while (cursor_left(&record.numbers)) {
		struct index_family *family = array_push(&file->families);

		if (!family)
			return false;
		record_family(&record, family);
	}
	return record_is_sound(&record) && file->families.count;
}

bool index_file_map(struct index_file *file, const char *path, uint64_t key)
{
	struct cursor bytes = index_map_bytes(path, INDEX_IN_PARTS);

	if (!bytes.data)
		return false;
	file->path = path;
	if (index_file_parse(file, bytes, key))
		return true;
	index_file_release(file);
	return false;
}

void index_file_evict(const struct index_file *file)
{
	if (file && file->path)
		madvise((void *)file->bytes.data, file->bytes.size, MADV_DONTNEED);
}

void index_file_release(struct index_file *file)
{
	if (file->path)
		index_unmap_bytes(file->bytes);
	array_free(&file->families);
	*file = (struct index_file){ 0 };
}

static bool reject(struct index_file *file)
{
	file->is_damaged = true;
	if (file->path)
		unlink(file->path);
	return false;
}

const struct index_family *index_family_of(const struct family *family)
{
	const struct platform *platform = family->platform;
	const struct index_file *file = platform->index;

	for (size_t i = 0; file && !file->is_damaged && i < file->families.count; i++) {
		const struct index_family *entry = &file->families.items[i];

		if (i <= platform->families.count &&
		    family == (i ? platform->families.items[i - 1] : platform->hardware))
			return text_equal(entry->kernel_name, family->info.kernel_name) ? entry
											: NULL;
	}
	return NULL;
}

bool index_read_defs(struct index_file *file, const struct index_family *family,
		     struct arena *arena, const struct event_def **defs)
{
	struct record record = record_reader(read_block(file, family->defs), arena);
	struct event_def *read = NULL;

	if (family->n_defs <= cursor_left(&record.numbers))
		read = arena_alloc(arena, (size_t)family->n_defs + 1, sizeof(*read));
	for (size_t i = 0; read && i < family->n_defs; i++)
		record_def(&record, &read[i]);
	*defs = read;
	return (read && record_is_sound(&record)) || reject(file);
}

/* Steps over an event's signatures. Whether any passes; those are chosen. */
static bool test_leaves(struct cursor *summary, size_t n_leaves, struct index_query query,
			struct leaf_choice *choice)
{
	choice->count = choice->n_chosen = 0;
	summary->failed |= n_leaves > cursor_left(summary) / sizeof(struct signature) ||
			   !array_reserve(choice, n_leaves);
	if (summary->failed)
		return false;
	for (size_t i = 0; i < n_leaves; i++) {
		struct signature signature;
		size_t n_passed = 0;

		cursor_copy(summary, &signature, sizeof(signature));
		while (n_passed < query.n_tests &&
		       signature_passes(&signature, &query.tests[n_passed]))
			n_passed++;
		choice->items[choice->count++] = n_passed == query.n_tests;
		choice->n_chosen += n_passed == query.n_tests;
	}
	return choice->n_chosen;
}

bool index_read_events(struct index_file *file, const struct index_family *family,
		       struct index_query query, struct arena *arena, struct index_events *out)
{
	struct cursor summary = read_block(file, family->summary);
	struct leaf_choice choice = { 0 };
	ARRAY(struct catalog_event) events = { 0 };

	*out = (struct index_events){ 0 };
	while (cursor_left(&summary)) {
		struct index_block place = read_place(&summary);
		size_t n_leaves = cursor_u32(&summary);
		struct catalog_event event = { 0 };
		struct record record;

		if (!test_leaves(&summary, n_leaves, query, &choice))
			continue;
		record = record_reader(read_block(file, place), arena);
		record_event(&record, &event, &choice);
		summary.failed = !record_is_sound(&record) || !array_append(&events, event);
	}
	if (events.count)
		out->items = arena_copy(arena, events.items, events.count * sizeof(*events.items));
	out->count = events.count;
	array_free(&events);
	array_free(&choice);
	return (!summary.failed && !arena->failed) || reject(file);
}

static bool rules_out(const struct index_file *file, const struct index_family *family,
		      const struct signature_test *test)
{
	struct cursor summary = read_block(file, family->summary);

	while (cursor_left(&summary)) {
		read_place(&summary);
		for (uint32_t n_leaves = cursor_u32(&summary); n_leaves && !summary.failed;
		     n_leaves--) {
			struct signature signature;

			cursor_copy(&summary, &signature, sizeof(signature));
			if (signature_passes(&signature, test))
				return false;
		}
	}
	return !summary.failed;
}

bool index_rules_out(const struct platform *platform, const char *name)
{
	const struct index_file *file = platform->index;
	struct signature_test test = signature_test_of_event(name);

	if (!file)
		return false;
	array_for_each(family, &file->families)
		if (!rules_out(file, family, &test))
			return false;
	return true;
}

bool index_family_rules_out(const struct family *family, const char *name)
{
	const struct index_family *entry = index_family_of(family);
	struct signature_test test = signature_test_of_event(name);

	return entry && entry->has_table && rules_out(family->platform->index, entry, &test);
}

/* Of what has been added since `start`. */
static struct index_block place_since(struct buffer *out, size_t start)
{
	size_t size = out->length - start;

	out->failed |= out->length > UINT32_MAX;
	return (struct index_block){ (uint32_t)start, (uint32_t)size,
				     index_hash((const uint8_t *)buffer_text(out) + start, size) };
}

static struct index_block write_record(struct record *record, struct buffer *out)
{
	size_t start = out->length;

	record_finish(record, out);
	return place_since(out, start);
}

static struct index_block write_defs(const struct family *family, struct buffer *out)
{
	struct record record = { .is_writing = true };

	array_for_each(def, &family->defs) {
		struct event_def copy = **def;

		record_def(&record, &copy);
	}
	return write_record(&record, out);
}

/* Returns the place of their summary among the summaries. */
static struct index_block write_events(const struct family *family, struct buffer *summaries,
				       struct buffer *out)
{
	struct record summary = { .is_writing = true };
	size_t start = summaries->length;

	for (size_t i = 0; i < family->n_events; i++) {
		struct catalog_event event = family->events[i];
		struct record record = { .is_writing = true };
		struct index_block place;

		record_event(&record, &event, NULL);
		place = write_record(&record, out);
		record_place(&summary, &place);
		record_u32(&summary, &(uint32_t){ (uint32_t)event.n_leaves });
		for (size_t j = 0; j < event.n_leaves; j++) {
			struct signature signature = signature_of_leaf(&event, &event.leaves[j]);

			buffer_add(&summary.new_numbers, &signature, sizeof(signature));
		}
	}
	buffer_add(summaries, buffer_text(&summary.new_numbers), summary.new_numbers.length);
	summaries->failed |= summary.new_numbers.failed;
	buffer_free(&summary.new_numbers);
	return place_since(summaries, start);
}

/* The summaries go together, so that a search maps few pages. Returns the directory's place. */
static struct index_block write_families(const struct index_contents *contents, struct buffer *out)
{
	const struct platform *platform = contents->platform;
	struct record directory = { .is_writing = true };
	ARRAY(struct index_family) entries = { 0 };
	struct buffer summaries = { 0 };

	for (size_t i = 0; i <= platform->families.count; i++) {
		const struct family *family =
			i ? platform->families.items[i - 1] : platform->hardware;
		struct index_family entry = {
			.kernel_name = family->info.kernel_name,
			.is_from_db = i > contents->first_from_db &&
				      i <= contents->first_from_db + contents->n_from_db,
			.has_table = family->has_table,
			.has_vendor_defs = family->has_vendor_defs,
			.n_defs = (uint32_t)family->defs.count,
		};

		entry.defs = write_defs(family, out);
		entry.summary = write_events(family, &summaries, out);
		out->failed |= !array_append(&entries, entry);
	}
	array_for_each(entry, &entries) {
		entry->summary.offset += (uint32_t)out->length;
		record_family(&directory, entry);
	}
	buffer_add(out, buffer_text(&summaries), summaries.length);
	out->failed |= summaries.failed;
	buffer_free(&summaries);
	array_free(&entries);
	return write_record(&directory, out);
}

void index_file_write(const struct index_contents *contents, struct buffer *out)
{
	struct record header = { .is_writing = true };
	struct index_block place;

	buffer_add(out, (char[HEADER_BYTES]){ MAGIC }, HEADER_BYTES);
	place = write_families(contents, out);
	record_u64(&header, &(uint64_t){ contents->key });
	record_place(&header, &place);
	out->failed |= header.new_numbers.failed;
	if (!out->failed)
		memcpy(out->data + MAGIC_BYTES, header.new_numbers.data, header.new_numbers.length);
	buffer_free(&header.new_numbers);
}
