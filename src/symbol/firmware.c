#include "symbol/firmware.h"

#include <errno.h>

#include "base/hashmap.h"
#include "base/text.h"
#include "symbol/binary.h"
#include "symbol/namer.h"

struct firmware {
	struct finder finder;
	struct binary *binary;
	struct module module;
	struct hashmap frames; /* by address */
	bool knows_some;
	struct source_lines lines;
	struct namer namer;
	struct arena arena;
};

enum pmuinfo_status firmware_open(const char *path, struct firmware **out,
				  struct pmuinfo_error *err)
{
	struct elf_file *file = NULL;
	int result = path ? elf_file_open(path, &file) : 0;
	struct firmware *firmware;

	if (result == -ENOEXEC)
		return error_set(err, PMUINFO_ERR_FORMAT, 0, "'%s' is not an ELF file", path);
	if (result)
		return error_system(err, -result, "cannot read '%s'", path);
	firmware = calloc(1, sizeof(*firmware));
	if (!firmware) {
		elf_file_free(file);
		return error_no_memory(err);
	}
	firmware->module = (struct module){ .end = BIT(32), .is_program = true };
	firmware->module.path = arena_strdup(&firmware->arena, text_or_empty(path));
	if (file)
		firmware->binary = binary_new(file, &firmware->finder, "", path);
	if (firmware->arena.failed || (file && !firmware->binary)) {
		firmware_free(firmware);
		return error_no_memory(err);
	}
	*out = firmware;
	return PMUINFO_OK;
}

void firmware_free(struct firmware *firmware)
{
	if (!firmware)
		return;
	binary_free(firmware->binary);
	finder_free(&firmware->finder);
	hashmap_free(&firmware->frames);
	namer_free(&firmware->namer);
	arena_free(&firmware->arena);
	free(firmware);
}

static bool describe_frame(struct firmware *firmware, struct frame *frame)
{
	binary_describe(firmware->binary, frame->address, true, &firmware->lines);
	if (binary_failed(firmware->binary) ||
	    !namer_fill(&firmware->namer, frame, &firmware->lines))
		return false;
	firmware->knows_some |= frame->n_lines > 0;
	return true;
}

const struct frame *firmware_frame(struct firmware *firmware, uint64_t address)
{
	const uint64_t *known = hashmap_find(&firmware->frames, address);
	struct frame *frame;

	if (known)
		return hashmap_pointer(*known);
	frame = arena_alloc(&firmware->arena, 1, sizeof(*frame));
	if (!frame)
		return NULL;
	*frame = (struct frame){ (uint32_t)firmware->frames.count, &firmware->module, address };
	if (firmware->binary && !describe_frame(firmware, frame))
		return NULL;
	return hashmap_put(&firmware->frames, address, (uintptr_t)frame) ? frame : NULL;
}

bool firmware_is_foreign(const struct firmware *firmware)
{
	return firmware->binary && firmware->frames.count && !firmware->knows_some;
}
