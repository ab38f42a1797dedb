#include "symbol/kernel_text.h"

#include "base/buffer.h"
#include "base/hashmap.h"

/* Part of the key. Raise it when the layout changes, or the choice of names or of their ends. */
#define LAYOUT_VERSION 1

enum part {
	PART_SIZE,
	PART_FUNCTIONS,
	PART_NAMES,
	N_PARTS
};

/* Sorted, and none overlap. */
struct function {
	uint32_t start; /* from _stext */
	uint32_t size;
	uint32_t name; /* an offset in the names */
};

bool kernel_text_open(struct kernel_text *text, struct build_id id, uint64_t start)
{
	struct cursor *parts = text->index.parts;

	if (!id.size || !start || !symbol_index_is_on())
		return false;
	text->key = hash_bytes(id.bytes, id.size) + LAYOUT_VERSION;
	text->start = start;
	if (!symbol_index_map(text->key, &text->index) || text->index.n_parts != N_PARTS)
		return false;
	text->size = cursor_u64(&parts[PART_SIZE]);
	return true;
}

void kernel_text_save(const struct kernel_text *text, const struct symtab *all, uint64_t end)
{
	struct buffer functions = { 0 }, names = { 0 };
	uint64_t size = end - text->start;

	if (!text->start || text->size || end <= text->start || size > UINT32_MAX)
		return;
	array_for_each(symbol, &all->symbols) {
		struct function function = { (uint32_t)(symbol->start - text->start),
					     (uint32_t)(symbol->end - symbol->start),
					     (uint32_t)names.length };

		if (symbol->start < text->start || symbol->start >= end)
			continue;
		buffer_add(&functions, &function, sizeof(function));
		buffer_add(&names, symbol->name, strlen(symbol->name) + 1);
	}
	if (!functions.failed && !names.failed) {
		const struct symbol_index index = {
			{ [PART_SIZE] = cursor_native(&size, sizeof(size)),
			  [PART_FUNCTIONS] =
				  cursor_native(buffer_text(&functions), functions.length),
			  [PART_NAMES] = cursor_native(buffer_text(&names), names.length) },
			N_PARTS
		};

		symbol_index_write(text->key, &index);
	}
	buffer_free(&functions);
	buffer_free(&names);
}

const char *kernel_text_find(const struct kernel_text *text, uint64_t address)
{
	const struct cursor *parts = text->index.parts;
	size_t low = 0, high = parts[PART_FUNCTIONS].size / sizeof(struct function);
	uint64_t offset = address - text->start;

	while (low < high) {
		struct cursor functions = parts[PART_FUNCTIONS], names = parts[PART_NAMES];
		size_t middle = low + (high - low) / 2;
		struct function function;

		cursor_take(&functions, middle * sizeof(function));
		function.start = cursor_u32(&functions);
		function.size = cursor_u32(&functions);
		function.name = cursor_u32(&functions);
		if (offset < function.start) {
			high = middle;
		} else if (offset - function.start >= function.size) {
			low = middle + 1;
		} else {
			cursor_take(&names, function.name);
			return cursor_text(&names);
		}
	}
	return NULL;
}

void kernel_text_free(struct kernel_text *text)
{
	symbol_index_unmap(&text->index);
}
