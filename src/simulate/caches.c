#include "simulate/caches.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"
#include "base/text.h"
#include "host/sys/sysfs.h"

#define MIN_LINE_BYTES 32
#define MAX_LINE_BYTES 4096
#define MIN_PAGE_BYTES 4096
#define MAX_PAGE_BYTES GIB

static const char *const level_names[N_CACHE_LEVELS] = {
	"l1i", "l1d", "l2", "llc", "l1-dtlb", "dtlb", "itlb",
};

/* The L2's ways and line are for when only its size is given. */
const struct caches standard_caches = { {
	[CACHE_L1I] = { .n_entries = 32 * KIB / 64, .ways = 8, .line_bytes = 64 },
	[CACHE_L1D] = { .n_entries = 32 * KIB / 64, .ways = 8, .line_bytes = 64 },
	[CACHE_L2] = { .n_entries = 0, .ways = 8, .line_bytes = 64 },
	[CACHE_LLC] = { .n_entries = 8 * MIB / 64, .ways = 16, .line_bytes = 64 },
	[CACHE_L1_DTLB] = { .n_entries = 64, .ways = 4, .line_bytes = 4 * KIB },
	[CACHE_DTLB] = { .n_entries = 1536, .ways = 12, .line_bytes = 4 * KIB },
	[CACHE_ITLB] = { .n_entries = 512, .ways = 8, .line_bytes = 4 * KIB },
} };

/* As people give it: the size of a cache is in bytes, and that of a TLB in entries. */
struct shape {
	uint64_t size;
	uint64_t ways;
	uint64_t line_bytes;
};

static bool is_tlb(enum cache_level level)
{
	return level >= CACHE_L1_DTLB;
}

static uint64_t entry_size(enum cache_level level, uint64_t line_bytes)
{
	return is_tlb(level) ? 1 : line_bytes;
}

static bool is_power_of_two_within(uint64_t number, uint64_t least, uint64_t most)
{
	return number >= least && number <= most && (number & (number - 1)) == 0;
}

/* What is wrong with it, apart from a set that is not whole; or NULL. */
static const char *shape_problem(enum cache_level level, struct shape shape)
{
	uint64_t n_entries;

	if (is_tlb(level) &&
	    !is_power_of_two_within(shape.line_bytes, MIN_PAGE_BYTES, MAX_PAGE_BYTES))
		return "a page must be a power of two from 4K to 1G";
	if (!is_tlb(level) &&
	    !is_power_of_two_within(shape.line_bytes, MIN_LINE_BYTES, MAX_LINE_BYTES))
		return "a line must be a power of two from 32 to 4096 bytes";
	if (shape.ways < 1 || shape.ways > CACHE_MAX_WAYS)
		return "there must be from 1 to 1024 ways";
	if (shape.size > CACHE_MAX_BYTES)
		return "the size is over the limit of 1G";
	n_entries = shape.size / entry_size(level, shape.line_bytes);
	if (n_entries < shape.ways)
		return "the size must hold an entry for each way";
	if (level != CACHE_L2 && level != CACHE_LLC && n_entries > CACHE_MAX_SMALL_ENTRIES)
		return "an L1 cache or a TLB may have at most 16384 entries";
	return NULL;
}

/* Leaves out a set that is not whole. */
static struct cache cache_of(enum cache_level level, struct shape shape)
{
	uint64_t n_sets = shape.size / entry_size(level, shape.line_bytes) / shape.ways;

	return (struct cache){ n_sets * shape.ways, shape.ways, shape.line_bytes };
}

static uint64_t read_number(const struct host *host, const char *folder, const char *name,
			    uint64_t fallback, struct buffer *text)
{
	uint64_t number = 0;

	if (sysfs_read(host, text, "%s/%s", folder, name) != 0 ||
	    !number_parse_size(buffer_text(text), &number))
		number = 0;
	return number ? number : fallback;
}

static void read_cache(const struct host *host, const char *folder, enum cache_level level,
		       struct caches *caches, struct buffer *text)
{
	const struct cache *standard = &standard_caches.level[level];
	uint64_t size = read_number(host, folder, "size", 0, text);
	struct shape shape = {
		.size = MIN(size, CACHE_MAX_BYTES),
		.ways = read_number(host, folder, "ways_of_associativity", standard->ways, text),
		.line_bytes = read_number(host, folder, "coherency_line_size", standard->line_bytes,
					  text),
	};

	if (!shape_problem(level, shape))
		caches->level[level] = cache_of(level, shape);
}

bool caches_of_host(const struct host *host, struct caches *out)
{
	struct caches caches = standard_caches;
	struct buffer type = { 0 }, text = { 0 };
	uint64_t last_level = 1;
	bool failed;

	for (unsigned int index = 0;; index++) {
		char folder[64];
		uint64_t level;

		snprintf(folder, sizeof(folder), SYSFS_CPU_FOLDER "/cpu0/cache/index%u", index);
		if (sysfs_read(host, &type, "%s/type", folder) != 0)
			break;
		level = read_number(host, folder, "level", 0, &text);
		if (level == 1 && !text_equal(type.data, "Data"))
			read_cache(host, folder, CACHE_L1I, &caches, &text);
		if (text_equal(type.data, "Instruction"))
			continue;
		if (level == 1 || level == 2)
			read_cache(host, folder, level == 1 ? CACHE_L1D : CACHE_L2, &caches, &text);
		if (level > last_level) {
			read_cache(host, folder, CACHE_LLC, &caches, &text);
			last_level = level;
		}
	}
	if (last_level == 2)
		caches.level[CACHE_L2] = standard_caches.level[CACHE_L2];
	caches.prefetches = true;
	*out = caches;
	failed = type.failed || text.failed;
	buffer_free(&type);
	buffer_free(&text);
	return !failed;
}

static void describe_size(uint64_t bytes, struct buffer *out)
{
	if (bytes % MIB == 0)
		buffer_printf(out, "%" PRIu64 "M", bytes / MIB);
	else if (bytes % KIB == 0)
		buffer_printf(out, "%" PRIu64 "K", bytes / KIB);
	else
		buffer_printf(out, "%" PRIu64, bytes);
}

static void describe_cache(enum cache_level level, struct cache cache, struct buffer *out)
{
	buffer_printf(out, "%s=", level_names[level]);
	if (!cache.n_entries) {
		buffer_add_text(out, "off");
		return;
	}
	if (is_tlb(level))
		buffer_printf(out, "%" PRIu64, cache.n_entries);
	else
		describe_size(cache.n_entries * cache.line_bytes, out);
	buffer_printf(out, ":%" PRIu64 ":", cache.ways);
	describe_size(cache.line_bytes, out);
}

void caches_describe(const struct caches *caches, struct buffer *out)
{
	for (enum cache_level level = 0; level < N_CACHE_LEVELS; level++) {
		describe_cache(level, caches->level[level], out);
		buffer_add_char(out, ',');
	}
	buffer_printf(out, "prefetch=%s", caches->prefetches ? "on" : "off");
}

static enum pmuinfo_status set_cache(const char *text, enum cache_level level, struct shape shape,
				     struct cache *out, struct pmuinfo_error *err)
{
	const char *problem = shape_problem(level, shape);
	struct buffer advice = { 0 };
	struct cache cache;

	if (problem)
		return error_set(err, PMUINFO_ERR_INVALID, 0, "cannot simulate the cache '%s': %s",
				 text, problem);
	cache = cache_of(level, shape);
	if (cache.n_entries * entry_size(level, cache.line_bytes) == shape.size) {
		*out = cache;
		return PMUINFO_OK;
	}
	error_fill(err, PMUINFO_ERR_INVALID, 0,
		   "cannot simulate the cache '%s': its %" PRIu64 " ways cannot be of equal size",
		   text, shape.ways);
	describe_cache(level, cache, &advice);
	error_hint(err, "give other ways, or the next smaller size: %s", buffer_text(&advice));
	buffer_free(&advice);
	return PMUINFO_ERR_INVALID;
}

/* Takes "SIZE[:WAYS[:LINE]]" apart in place. */
static bool parse_shape(char *text, struct shape *shape)
{
	return number_parse_size(strsep(&text, ":"), &shape->size) &&
	       (!text || number_parse_u64(strsep(&text, ":"), &shape->ways)) &&
	       (!text || number_parse_size(text, &shape->line_bytes));
}

static bool parse_switch(const char *text, struct caches *caches)
{
	if (text_equal_nocase(text, "standard"))
		*caches = standard_caches;
	else if (text_equal_nocase(text, "l2=off"))
		caches->level[CACHE_L2] = standard_caches.level[CACHE_L2];
	else if (text_equal_nocase(text, "prefetch=on"))
		caches->prefetches = true;
	else if (text_equal_nocase(text, "prefetch=off"))
		caches->prefetches = false;
	else
		return false;
	return true;
}

static enum pmuinfo_status parse_part(const char *text, struct arena *arena, struct caches *caches,
				      struct pmuinfo_error *err)
{
	char *value = arena_strdup(arena, text);
	const char *name = strsep(&value, "=");

	if (!name)
		return error_no_memory(err);
	if (parse_switch(text, caches))
		return PMUINFO_OK;
	for (enum cache_level level = 0; value && level < N_CACHE_LEVELS; level++) {
		struct cache *cache = &caches->level[level];
		struct shape shape = { .ways = cache->ways, .line_bytes = cache->line_bytes };

		if (text_equal_nocase(name, level_names[level]) && parse_shape(value, &shape))
			return set_cache(text, level, shape, cache, err);
	}
	error_fill(err, PMUINFO_ERR_INVALID, 0, "'%s' does not describe a cache", text);
	error_hint(err,
		   "a name such as zen4 comes first; then l1i, l1d, l2 or llc=SIZE[:WAYS[:LINE]]; "
		   "l1-dtlb, dtlb or itlb=ENTRIES[:WAYS[:PAGE]]; l2=off; or prefetch=on|off");
	return PMUINFO_ERR_INVALID;
}

/* Both levels translate the same addresses. */
static enum pmuinfo_status check_pages(const struct caches *caches, struct pmuinfo_error *err)
{
	if (caches->level[CACHE_L1_DTLB].line_bytes == caches->level[CACHE_DTLB].line_bytes)
		return PMUINFO_OK;
	error_fill(err, PMUINFO_ERR_INVALID, 0, "cannot simulate data TLBs whose pages differ");
	error_hint(err, "give both the same, as in l1-dtlb=32:4:2M,dtlb=1536:12:2M");
	return PMUINFO_ERR_INVALID;
}

enum pmuinfo_status caches_parse(const char *text, struct caches *caches, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;
	struct strings parts = { 0 };
	struct arena arena = { 0 };

	if (!text_split(text, ",", &arena, &parts))
		status = error_no_memory(err);
	else if (parts.count == 0)
		status = parse_part(text, &arena, caches, err);
	for (size_t i = 0; !status && i < parts.count; i++)
		status = parse_part(parts.items[i], &arena, caches, err);
	array_free(&parts);
	arena_free(&arena);
	return status ?: check_pages(caches, err);
}
