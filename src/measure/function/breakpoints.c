/* Traps in the code, since hardware breakpoints would allow only four addresses. */
#include "measure/function/breakpoints.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "symbol/proc_snapshot.h"

#define for_each_breakpoint(entry, breakpoints)     \
	for (struct hashmap_entry * (entry) = NULL; \
	     ((entry) = hashmap_next(&(breakpoints)->by_address, entry));)

static struct breakpoint *find(const struct breakpoints *breakpoints, uint64_t address)
{
	const uint64_t *known = hashmap_find(&breakpoints->by_address, address);

	return known ? hashmap_pointer(*known) : NULL;
}

static bool holds(const struct breakpoints *breakpoints, uint64_t address, const void *bytes)
{
	uint8_t now[TRACED_TRAP_BYTES];

	return pread(breakpoints->memory, now, sizeof(now), (off_t)address) == sizeof(now) &&
	       memcmp(now, bytes, sizeof(now)) == 0;
}

/* Brings memory in line with its purposes. Code that has been replaced is left alone. */
static void update(struct breakpoints *breakpoints, struct breakpoint *point)
{
	bool is_wanted = !breakpoints->is_cleared &&
			 (point->enters || point->resolves || point->hooks || point->n_waiting);
	const void *from = is_wanted ? (const void *)point->original : TRACED_TRAP;
	const void *to = is_wanted ? TRACED_TRAP : (const void *)point->original;

	if (holds(breakpoints, point->address, from))
		point->is_planted = pwrite(breakpoints->memory, to, TRACED_TRAP_BYTES,
					   (off_t)point->address) == TRACED_TRAP_BYTES &&
				    is_wanted;
	else
		point->is_planted = is_wanted && holds(breakpoints, point->address, to);
}

static struct breakpoint *add(struct breakpoints *breakpoints, const struct breakpoint *like)
{
	struct breakpoint *point = malloc(sizeof(*point));

	if (point && hashmap_put(&breakpoints->by_address, like->address, (uintptr_t)point))
		return memcpy(point, like, sizeof(*point));
	free(point);
	breakpoints->search->failed = true;
	return NULL;
}

/* Generated code gets none, as its owner may move or rewrite it. */
static bool is_in_file(const struct breakpoints *breakpoints, uint64_t address)
{
	array_for_each(range, &breakpoints->ranges)
		if (address - range->start < range->size)
			return true;
	return false;
}

/* One that can be planted, or NULL. */
static struct breakpoint *prepare(struct breakpoints *breakpoints, uint64_t address)
{
	struct breakpoint *point = find(breakpoints, address), fresh = { address };
	uint8_t code[DISPLACED_BYTES] = { 0 };

	if (point && point->is_planted)
		return point;
	if (!breakpoints->scratch || !is_in_file(breakpoints, address) ||
	    pread(breakpoints->memory, code, sizeof(code), (off_t)address) < TRACED_TRAP_BYTES ||
	    !displaced_decode(&fresh.instruction, code))
		return NULL;
	memcpy(fresh.original, code, sizeof(fresh.original));
	return point ? memcpy(point, &fresh, sizeof(fresh)) : add(breakpoints, &fresh);
}

static void add_site(struct breakpoints *breakpoints, uint64_t address, enum function_role role,
		     uint64_t functions)
{
	struct breakpoint *point = prepare(breakpoints, address);

	if (point) {
		point->enters |= role == FUNCTION_ENTRY ? functions : 0;
		point->resolves |= role == FUNCTION_RESOLVER ? functions : 0;
		point->hooks |= functions ? 0 : 1u << role;
		update(breakpoints, point);
	}
	/* The memory of a process that was killed reads as empty. */
	if ((!point || !point->is_planted) && !breakpoints->is_cleared &&
	    pread(breakpoints->memory, &(char){ 0 }, 1, (off_t)address) != 0)
		breakpoints->search->unplanted |= functions;
}

void breakpoints_add_entry(struct breakpoints *breakpoints, uint64_t address, uint64_t functions)
{
	add_site(breakpoints, address, FUNCTION_ENTRY, functions);
}

bool breakpoints_wait(struct breakpoints *breakpoints, uint64_t address)
{
	struct breakpoint *point = prepare(breakpoints, address);

	if (!point)
		return false;
	point->n_waiting++;
	update(breakpoints, point);
	return point->is_planted;
}

void breakpoints_end_wait(struct breakpoints *breakpoints, uint64_t address)
{
	struct breakpoint *point = find(breakpoints, address);

	if (point && point->n_waiting && --point->n_waiting == 0)
		update(breakpoints, point);
}

const struct breakpoint *breakpoints_find_hit(const struct breakpoints *breakpoints,
					      uint64_t address)
{
	const struct breakpoint *point = find(breakpoints, address);

	return point && (point->is_planted || !holds(breakpoints, address, TRACED_TRAP)) ? point
											 : NULL;
}

static void add_file(struct breakpoints *breakpoints, pid_t tid, const struct mapping *mapping)
{
	struct code_search *search = breakpoints->search;
	const struct function_file *file;
	char root[32];

	snprintf(root, sizeof(root), "/proc/%d/root", tid);
	file = search->finder->open(search->finder, root, mapping->path);
	if (!file || intern_add_text(&search->paths, mapping->path) == INTERN_NONE) {
		search->failed = true;
		return;
	}
	search->defined |= file->defined;
	search->may_load_code |= file->may_load_code;
	search->is_refused |= file->is_refused;
	array_for_each(site, &file->sites)
		if (site->file_offset - mapping->file_offset < mapping->size)
			add_site(breakpoints,
				 mapping->start + site->file_offset - mapping->file_offset,
				 site->role, site->functions);
}

void breakpoints_scan(struct breakpoints *breakpoints, pid_t tid)
{
	__typeof__(breakpoints->ranges) before = breakpoints->ranges;
	const struct host host = host_native(NULL);
	struct proc_snapshot snapshot = { 0 };
	bool *failed = &breakpoints->search->failed;

	/* Those of a library that was unloaded have gone with it. */
	for_each_breakpoint(entry, breakpoints)
	{
		struct breakpoint *point = hashmap_pointer(entry->value);

		point->is_planted &= holds(breakpoints, point->address, TRACED_TRAP);
	}
	*failed |= !proc_snapshot_add_process(&snapshot, &host, tid);
	array_for_each(mapping, &snapshot.mappings)
		if (text_equal(mapping->path, "[vdso]"))
			breakpoints->scratch = mapping->start + mapping->size - DISPLACED_BYTES;
	memset(&breakpoints->ranges, 0, sizeof(breakpoints->ranges));
	array_for_each(mapping, &snapshot.mappings) {
		struct code_range range = { mapping->start, mapping->size, mapping->inode };
		bool is_known = false;

		/* An ifunc may select code in the vDSO. */
		if (text_equal(mapping->path, "[vdso]"))
			*failed |= !array_append(&breakpoints->ranges, range);
		if (!mapping->inode || text_after(mapping->path, "/memfd:"))
			continue;
		array_for_each(old, &before)
			is_known |= memcmp(old, &range, sizeof(range)) == 0;
		*failed |= !array_append(&breakpoints->ranges, range);
		if (!is_known)
			add_file(breakpoints, tid, mapping);
	}
	array_free(&before);
	proc_snapshot_free(&snapshot);
}

/* The parent's other threads may have planted or removed some since its memory was copied. */
static void inherit(struct breakpoints *breakpoints, const struct breakpoints *parent)
{
	breakpoints->scratch = parent->scratch;
	breakpoints->is_cleared = parent->is_cleared;
	array_for_each(range, &parent->ranges)
		breakpoints->search->failed |= !array_append(&breakpoints->ranges, *range);
	for_each_breakpoint(entry, parent)
	{
		struct breakpoint *point = add(breakpoints, hashmap_pointer(entry->value));

		if (!point)
			return;
		point->n_waiting = 0;
		if (is_in_file(breakpoints, point->address))
			update(breakpoints, point);
	}
}

static int open_memory(pid_t tid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/mem", tid);
	return open(path, O_RDWR | O_CLOEXEC);
}

bool breakpoints_can_follow_fork(pid_t tid)
{
	int memory = open_memory(tid);

	if (memory < 0)
		return errno != EACCES;
	close(memory);
	return true;
}

struct breakpoints *breakpoints_new(struct code_search *search, pid_t tid,
				    const struct breakpoints *parent)
{
	struct breakpoints *breakpoints = calloc(1, sizeof(*breakpoints));

	if (!breakpoints)
		return NULL;
	*breakpoints = (struct breakpoints){ search, 1, open_memory(tid) };
	if (breakpoints->memory < 0) {
		free(breakpoints);
		return NULL;
	}
	if (parent)
		inherit(breakpoints, parent);
	else
		breakpoints_scan(breakpoints, tid);
	return breakpoints;
}

void breakpoints_clear(struct breakpoints *breakpoints)
{
	if (breakpoints->is_cleared)
		return;
	breakpoints->is_cleared = true;
	for_each_breakpoint(entry, breakpoints)
	{
		struct breakpoint *point = hashmap_pointer(entry->value);

		if (point->is_planted)
			update(breakpoints, point);
	}
}

void breakpoints_drop(struct breakpoints *breakpoints)
{
	if (!breakpoints || --breakpoints->n_users)
		return;
	for_each_breakpoint(entry, breakpoints) free(hashmap_pointer(entry->value));
	hashmap_free(&breakpoints->by_address);
	array_free(&breakpoints->ranges);
	close(breakpoints->memory);
	free(breakpoints);
}
