#include "symbol/objects.h"

#include <errno.h>
#include <inttypes.h>

#include "base/text.h"
#include "symbol/cache.h"

#define MAX_RETRIES 16
#define CHANGED "it has changed since it was recorded"

enum object_kind object_kind_of(const struct mapping *mapping)
{
	static const char *const anonymous[] = { "//anon",	   "/memfd:", "/dev/zero",
						 "/anon_hugepage", "/SYSV",   "[anon",
						 "[heap]",	   "[stack",  NULL };
	const char *path = mapping->path;

	if (mapping->pid == SAMPLE_NO_PID)
		return text_after(path, KERNEL_MODULE_PATH) ? OBJECT_KERNEL : OBJECT_KERNEL_MODULE;
	if (text_equal(path, "[vdso]"))
		return OBJECT_VDSO;
	if (!mapping->build_id.size && text_starts_with_any(path, anonymous))
		return OBJECT_GENERATED;
	return path[0] == '/' ? OBJECT_FILE : OBJECT_UNKNOWN;
}

static bool is_32_bit_vdso(const struct mapping *mapping)
{
	return object_kind_of(mapping) == OBJECT_VDSO && mapping->start <= UINT32_MAX;
}

static struct object *add_object(struct objects *objects, const struct mapping *mapping,
				 int32_t parent_pid)
{
	struct object *object = arena_alloc(&objects->arena, 1, sizeof(*object));

	if (!object || !array_append(&objects->all, object))
		return NULL;
	object->kind = object_kind_of(mapping);
	object->first = *mapping;
	object->first.path = arena_strdup(&objects->arena, mapping->path);
	object->parent_pid = parent_pid;
	object->jit = (struct jit_map){ .pid = mapping->pid, .live = objects->options->live };
	if (object->kind == OBJECT_KERNEL)
		objects->kernel = object;
	return object->first.path ? object : NULL;
}

/* The process that had it first may have ended too soon for us to look into its namespace. */
static void retry_through(struct object *object, const struct mapping *mapping, int32_t parent_pid)
{
	const char *path = object->first.path;

	if (object->kind != OBJECT_FILE || !object->opened || object->binary ||
	    object->n_retries == MAX_RETRIES)
		return;
	object->n_retries++;
	object->opened = false;
	object->first = *mapping;
	object->first.path = path;
	object->parent_pid = parent_pid;
}

/* A recording can outlast a program, and then a build may write over the mapped file. */
static bool was_overwritten(const struct objects *objects, const struct object *object)
{
	return objects->options->live && object->binary &&
	       elf_file_was_rewritten(binary_file(object->binary));
}

/* The file that was missed is gone, and the one that is mapped now has taken its inode. */
static bool was_replaced(const struct objects *objects, const struct object *object,
			 const struct mapping *mapping)
{
	struct stat file;

	return objects->options->live && !objects->options->source && object->kind == OBJECT_FILE &&
	       object->problem && !mapping->build_id.size && !stat(mapping->path, &file) &&
	       mapping_may_be_of(mapping, &file) && !mapping_may_be_of(&object->first, &file);
}

struct object *objects_get(struct objects *objects, const struct mapping *mapping,
			   int32_t parent_pid)
{
	struct buffer key = { 0 };
	uint32_t number = INTERN_NONE;
	struct object **object;

	if (object_kind_of(mapping) == OBJECT_GENERATED)
		return add_object(objects, mapping, parent_pid);
	buffer_printf(&key, "%s %" PRIu64 " %" PRIu32 ":%" PRIu32 " %d%d %s",
		      build_id_hex(&mapping->build_id).text, mapping->inode, mapping->device_major,
		      mapping->device_minor, object_kind_of(mapping), is_32_bit_vdso(mapping),
		      mapping->path);
	if (!key.failed && array_reserve(&objects->by_key, 1))
		number = intern_add(&objects->keys, key.data, key.length);
	buffer_free(&key);
	if (number == INTERN_NONE)
		return NULL;
	if (number == objects->by_key.count)
		objects->by_key.items[objects->by_key.count++] = NULL;
	object = &objects->by_key.items[number];
	/* The inode is the same, but what is known of the old content must not name the new. */
	if (!*object || was_overwritten(objects, *object) ||
	    was_replaced(objects, *object, mapping))
		*object = add_object(objects, mapping, parent_pid);
	else if (objects->options->live)
		retry_through(*object, mapping, parent_pid);
	return *object;
}

static bool is_what_was_mapped(const struct mapping *mapping, const struct elf_file *file)
{
	return mapping->build_id.size ? build_id_equal(&mapping->build_id, &file->build_id)
				      : mapping_may_be_of(mapping, &file->status);
}

/* Takes the file, which may be NULL. */
static void adopt(struct objects *objects, struct object *object, struct elf_file *file,
		  const char *root)
{
	if (!file)
		return;
	object->binary = binary_new(file, &objects->finder, root, object->first.path);
	objects->arena.failed |= !object->binary;
	object->problem = NULL;
}

static void try_path(struct objects *objects, struct object *object, const char *root,
		     const char *path)
{
	const char *whole = root && path ? arena_printf(&objects->arena, "%s%s", root, path) : NULL;
	struct elf_file *file = NULL;
	int result;

	if (object->binary || !whole)
		return;
	result = elf_file_open(whole, &file);
	if (result == 0 && file && is_what_was_mapped(&object->first, file)) {
		adopt(objects, object, file, root);
		return;
	}
	elf_file_free(file);
	objects->arena.failed |= result == -ENOMEM;
	if (result == 0)
		object->problem = CHANGED;
	else if (!object->problem)
		object->problem = result == -ENOEXEC ? "it is not an ELF file" : strerror(-result);
}

static const char *proc_path(struct objects *objects, int32_t pid, const char *name)
{
	return arena_printf(&objects->arena, "%s/proc/%d/%s", objects->options->host->root, pid,
			    name);
}

static void open_file(struct objects *objects, struct object *object)
{
	const struct mapping *mapping = &object->first;
	bool provable = mapping->build_id.size || (objects->options->live && mapping->inode);

	try_path(objects, object, "", mapping->path);
	if (object->binary || !provable)
		return;
	/* It may be in another mount namespace, where the parent may still be running. */
	try_path(objects, object, proc_path(objects, mapping->pid, "root"), mapping->path);
	if (object->parent_pid)
		try_path(objects, object, proc_path(objects, object->parent_pid, "root"),
			 mapping->path);
	/* It may have been deleted or replaced while the process runs on. */
	try_path(objects, object, "", proc_path(objects, mapping->pid, "exe"));
	try_path(objects, object, "",
		 arena_printf(&objects->arena, "%s/proc/%d/map_files/%" PRIx64 "-%" PRIx64,
			      objects->options->host->root, mapping->pid, mapping->start,
			      mapping->start + mapping->size));
	object->via_process = object->binary != NULL;
}

static bool is_running(const struct objects *objects, const struct build_id *recorded,
		       const struct build_id *running)
{
	if (recorded->size && running->size)
		return build_id_equal(recorded, running);
	return objects->options->live || objects->options->source || objects->same_system;
}

static void open_vdso(struct objects *objects, struct object *object)
{
	struct elf_file *file = NULL;

	object->problem = "it is not the running kernel's";
	if (is_32_bit_vdso(&object->first) || elf_file_open_vdso(&file) != 0)
		return;
	if (is_running(objects, &object->first.build_id, &file->build_id))
		adopt(objects, object, file, "");
	else
		elf_file_free(file);
}

/* The kernel's mapping gives the address of one symbol, since it moves with each boot. */
static const char *reference_symbol(const struct object *kernel)
{
	return text_or_empty(text_after(kernel->first.path, KERNEL_MODULE_PATH));
}

/* NULL if the cache lacks it, or if another kernel's symbols have been taken from there. */
static const struct host *find_kept_kernel(struct objects *objects, const struct object *kernel)
{
	struct host *kept = &objects->kept_kernel;
	char root[PATH_MAX];

	if (!binary_cache_find_kernel(&kernel->first.build_id, root))
		return NULL;
	if (!kept->root)
		*kept = host_native(arena_strdup(&objects->arena, root));
	return text_equal(kept->root, root) ? kept : NULL;
}

bool objects_expect_kernel(struct objects *objects, const struct object *kernel)
{
	struct build_id running = kallsyms_build_id(objects->options->host);
	const struct host *host = is_running(objects, &kernel->first.build_id, &running)
					  ? objects->options->host
					  : find_kept_kernel(objects, kernel);

	if (!host)
		return false;
	kallsyms_open(&objects->kallsyms, host);
	return objects->kallsyms.host == host;
}

static void check_kallsyms(struct objects *objects, struct object *object, int result)
{
	objects->arena.failed |= result == -ENOMEM;
	if (result)
		object->problem = "/proc/kallsyms hides its addresses from this user";
}

static void open_running_kernel(struct objects *objects, struct object *object)
{
	uint64_t reference;
	int result;

	if (!objects_expect_kernel(objects, object)) {
		object->problem = "another kernel is running now";
		return;
	}
	reference = kallsyms_find_start(objects->kallsyms.host, reference_symbol(object));
	result = kallsyms_finish_load(&objects->kallsyms);
	check_kallsyms(objects, object, result);
	object->in_kallsyms = result == 0;
	if (object->in_kallsyms && objects->options->source)
		binary_cache_keep_kernel(&object->first.build_id, objects->kallsyms.host);
	if (reference && object->first.file_offset)
		object->kernel_delta = reference - object->first.file_offset;
}

/* In a vmlinux, _text and _stext are at the start of .head.text, if there is one, and .text. */
static void place_vmlinux(struct object *object)
{
	const struct elf_file *file = binary_file(object->binary);
	bool from_head = text_equal(reference_symbol(object), "_text");
	uint64_t reference = elf_file_section_address(file, from_head ? ".head.text" : ".text");

	if (!reference)
		reference = elf_file_section_address(file, ".text");
	object->kernel_delta =
		object->first.file_offset ? reference - object->first.file_offset : 0;
}

static void open_module(struct objects *objects, struct object *object)
{
	struct object *kernel = objects->kernel;

	if (kernel && !kernel->opened)
		open_running_kernel(objects, kernel);
	/* Modules move separately, so only the same boot will do. */
	object->in_kallsyms = kernel && kernel->in_kallsyms && !kernel->kernel_delta;
	if (!object->in_kallsyms)
		object->problem = "its symbols are not in /proc/kallsyms";
}

/* Its path is another machine's, so no debug link is followed from it. */
static void open_elsewhere(struct objects *objects, struct object *object)
{
	const struct mapping *mapping = &object->first;
	struct elf_file *file = mapping->build_id.size
					? finder_find_copy(&objects->finder, &mapping->build_id)
					: NULL;
	struct elf_file *debug_only = file && !elf_file_has_code(file) ? file : NULL;
	int result = 0;

	if (!file || debug_only)
		result = binary_cache_fetch(objects->options->source, mapping, &file);
	if (file != debug_only)
		elf_file_free(debug_only);
	if (!file) {
		object->problem = result == -ESTALE ? CHANGED
				  : result == -E2BIG
					  ? "the limit of 8 GiB of fetched binaries was reached"
					  : strerror(-result);
		return;
	}
	object->binary = binary_new(file, &objects->finder, "", "");
	objects->arena.failed |= !object->binary;
}

void objects_open(struct objects *objects, struct object *object)
{
	if (object->opened)
		return;
	object->opened = true;
	if (objects->options->source &&
	    (object->kind == OBJECT_FILE || object->kind == OBJECT_VDSO))
		open_elsewhere(objects, object);
	else if (object->kind == OBJECT_FILE)
		open_file(objects, object);
	else if (object->kind == OBJECT_VDSO)
		open_vdso(objects, object);
	else if (object->kind == OBJECT_KERNEL)
		open_running_kernel(objects, object);
	else if (object->kind == OBJECT_KERNEL_MODULE)
		open_module(objects, object);

	if (!object->problem || object->kind == OBJECT_KERNEL_MODULE ||
	    !object->first.build_id.size)
		return;
	adopt(objects, object, finder_find_copy(&objects->finder, &object->first.build_id), "");
	if (object->binary && object->kind == OBJECT_KERNEL)
		place_vmlinux(object);
}

struct binary *objects_binary(struct objects *objects, struct object *object)
{
	objects_open(objects, object);
	if (was_overwritten(objects, object))
		object->problem = CHANGED;
	return object->problem ? NULL : object->binary;
}

void objects_check_generated(struct objects *objects, struct object *object)
{
	if (objects->options->source)
		object->problem = "its names are not fetched from another machine";
	else if (object->dump.file)
		object->problem = object->dump.problem;
	else if (jit_map_exists(&object->jit, objects->options->host))
		object->problem = NULL;
	else if (object->maps_dump)
		object->problem = "its jitdump file is gone, unreadable or replaced";
	else
		object->problem = "its runtime wrote no /tmp/perf-PID.map and no jitdump file";
}

static const char *find_generated(struct objects *objects, struct object *object, uint64_t address)
{
	objects_check_generated(objects, object);
	if (objects->options->source)
		return NULL;
	return jit_map_find(&object->jit, objects->options->host, address);
}

const char *objects_listed_name(struct objects *objects, struct object *object, uint64_t address)
{
	const char *name;

	objects_open(objects, object);
	if (object->kind == OBJECT_GENERATED)
		return find_generated(objects, object, address);
	if (!object->in_kallsyms)
		return NULL;
	check_kallsyms(objects, object,
		       kallsyms_find(&objects->kallsyms, address + object->kernel_delta, &name));
	return name;
}

bool objects_failed(const struct objects *objects, const struct object *object)
{
	return objects->arena.failed || object->jit.arena.failed || object->dump.arena.failed ||
	       (object->binary && binary_failed(object->binary));
}

void objects_free(struct objects *objects)
{
	array_for_each(object, &objects->all) {
		binary_free((*object)->binary);
		jit_map_free(&(*object)->jit);
		jitdump_free(&(*object)->dump);
	}
	array_free(&objects->all);
	array_free(&objects->by_key);
	intern_free(&objects->keys);
	kallsyms_free(&objects->kallsyms);
	finder_free(&objects->finder);
	arena_free(&objects->arena);
}
