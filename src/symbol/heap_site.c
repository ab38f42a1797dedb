#include "symbol/heap_site.h"

#include <inttypes.h>

#include "base/text.h"
#include "model/library_code.h"

static const char *const allocators[] = {
	"malloc",	   "calloc",	     "realloc",
	"reallocarray",	   "memalign",	     "aligned_alloc",
	"posix_memalign",  "valloc",	     "pvalloc",
	"operator new*",   "__libc_*alloc*", "__GI_*alloc*",
	"_mid_memalign",   "x[mc]alloc",     "xrealloc",
	"g_malloc",	   "g_malloc0",	     "g_realloc",
	"*__rust_*alloc*", "*__rdl_*alloc*", NULL,
};

/* No block is named after these either, whoever wrote them. */
static const char *const allocator_wrappers[] = { "*::allocate", "*strdup", "*strndup", NULL };

static const char *outermost_function(const struct frame *frame)
{
	return frame->n_lines ? frame->lines[frame->n_lines - 1].function : NULL;
}

bool heap_frame_is_allocator(const struct frame *frame)
{
	return library_code_matches(outermost_function(frame), allocators);
}

bool heap_frame_is_single_new(const struct frame *frame)
{
	return text_equal(outermost_function(frame), "operator new");
}

static bool is_library_line(const struct frame_line *line)
{
	return library_code_matches(line->function, allocators) ||
	       library_code_matches(line->function, allocator_wrappers) ||
	       library_code_has(NULL, line->function, line->file);
}

/* `line` is NULL for a frame with no symbol. */
static void add_place(const struct frame *frame, const struct frame_line *line, struct buffer *out)
{
	const struct module *module = frame->module;

	if (line)
		buffer_printf(out, "%s ", line->function);
	if (line && line->file && line->line)
		buffer_printf(out, "(%s:%" PRIu32 ")", text_file_name(line->file), line->line);
	else
		buffer_printf(out, "(%s+%#" PRIx64 ")", text_file_name(module->path),
			      frame->address - module->start + module->file_offset);
}

size_t heap_site_add_name(const struct frame *const *frames, size_t count, struct buffer *out)
{
	size_t first = 0;

	for (size_t i = 0; i < count; i++) {
		const struct frame *frame = frames[i];

		if (library_code_has_module(text_file_name(frame->module->path)))
			continue;
		for (size_t line = 0; line < MAX(frame->n_lines, 1); line++) {
			if (frame->n_lines && is_library_line(&frame->lines[line]))
				continue;
			add_place(frame, frame->n_lines ? &frame->lines[line] : NULL, out);
			return i;
		}
	}
	/* The library allocated it for itself. */
	while (first + 1 < count && heap_frame_is_allocator(frames[first]))
		first++;
	add_place(frames[first], frames[first]->n_lines ? frames[first]->lines : NULL, out);
	return first;
}
