#include "base/idset.h"

#include "base/text.h"

/* The index of the first member that is not below `id`. */
static size_t lower_bound(const struct idset *set, int id)
{
	size_t low = 0, high = set->count;

	/* Most sets are built in order. */
	if (high && set->items[high - 1] < id)
		return high;
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (set->items[middle] < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool idset_has(const struct idset *set, int id)
{
	size_t i = lower_bound(set, id);

	return i < set->count && set->items[i] == id;
}

bool idset_add(struct idset *set, int id)
{
	size_t i = lower_bound(set, id);

	if (i < set->count && set->items[i] == id)
		return true;
	if (!array_reserve(set, 1))
		return false;
	memmove(&set->items[i + 1], &set->items[i], (set->count++ - i) * sizeof(*set->items));
	set->items[i] = id;
	return true;
}

static bool scan_id(const char **text, int *out)
{
	const char *next = *text + strspn(*text, " ");
	int id = 0;

	if (!text_is_digit(*next))
		return false;
	for (; text_is_digit(*next); next++)
		if (mul_overflows(id, 10, &id) || add_overflows(id, *next - '0', &id))
			return false;
	*text = next + strspn(next, " ");
	*out = id;
	return true;
}

static bool scan_range(const char **text, int *first, int *last)
{
	if (!scan_id(text, first))
		return false;
	*last = *first;
	if (**text == '-') {
		(*text)++;
		if (!scan_id(text, last) || *last < *first)
			return false;
	}
	return !**text || (**text == ',' && (*text)[1]);
}

static int compare_ids(const void *a, const void *b)
{
	return COMPARE(*(const int *)a, *(const int *)b);
}

void idset_restore_order(struct idset *set)
{
	size_t kept = MIN(set->count, 1);

	while (kept < set->count && set->items[kept - 1] < set->items[kept])
		kept++;
	if (kept == set->count)
		return;
	array_sort(set, compare_ids);
	kept = 1;
	for (size_t i = 1; i < set->count; i++)
		if (set->items[kept - 1] != set->items[i])
			set->items[kept++] = set->items[i];
	set->count = kept;
}

/* Appends in any order. */
static enum pmuinfo_status append_list(struct idset *set, const char *list,
				       struct pmuinfo_error *err)
{
	size_t total = 0;

	for (const char *next = list; *next; next += *next == ',') {
		const char *start = next;
		int first, last;
		size_t count;

		if (!scan_range(&next, &first, &last))
			return error_set(err, PMUINFO_ERR_INVALID, 0,
					 "'%s' is not a list such as 0-3,8: see '%s'", list, start);
		count = (size_t)(last - first) + 1;
		total += count;
		if (total > IDSET_MAX_PARSED)
			return error_set(err, PMUINFO_ERR_LIMIT, 0,
					 "'%s' names more than %d numbers", list, IDSET_MAX_PARSED);
		if (!array_reserve(set, count))
			return error_no_memory(err);
		for (size_t i = 0; i < count; i++)
			set->items[set->count++] = first + (int)i;
	}
	return PMUINFO_OK;
}

enum pmuinfo_status idset_parse(struct idset *set, const char *list, struct pmuinfo_error *err)
{
	size_t before = set->count;
	enum pmuinfo_status status = append_list(set, list, err);

	if (status)
		set->count = before;
	idset_restore_order(set);
	return status;
}

void idset_format(const struct idset *set, struct buffer *buffer)
{
	for (size_t i = 0; i < set->count; i++) {
		size_t first = i;

		while (i + 1 < set->count && set->items[i + 1] - 1 == set->items[i])
			i++;
		buffer_printf(buffer, "%s%d", first ? "," : "", set->items[first]);
		if (i > first)
			buffer_printf(buffer, "-%d", set->items[i]);
	}
}
