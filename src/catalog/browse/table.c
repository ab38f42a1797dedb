/* Merging the sources' leaves by name, and grouping them into events. */
#include "catalog/browse/table.h"

#include "base/text.h"
#include "catalog/browse/sources.h"
#include "catalog/resolve/native.h"

/* Within a unit mask, libpfm has '_' where Intel has a second dot. */
static int compare_parts(const char *a, const char *b, bool in_umask)
{
	a = text_or_empty(a);
	b = text_or_empty(b);
	/* Names share long starts, which need no folding. */
	for (; *a && *a == *b && *a != ':' && *a != '.'; a++)
		b++;
	for (;; a++, b++) {
		int left = in_umask && *a == '.' ? '_' : (unsigned char)native_fold(*a);
		int right = in_umask && *b == '.' ? '_' : (unsigned char)native_fold(*b);

		if (left != right || !left)
			return COMPARE(left, right);
		in_umask |= left == ':';
	}
}

static int compare_events(const struct entry *a, const struct entry *b)
{
	if (a->leaf.portable != b->leaf.portable)
		return a->leaf.portable ? -1 : 1;
	/* The leaves of one of libpfm's events share its name. */
	return a->event.name == b->event.name ? 0
					      : compare_parts(a->event.name, b->event.name, false);
}

static int compare_names(const struct entry *a, const struct entry *b)
{
	int order = compare_events(a, b);

	return order ? order : compare_parts(a->leaf.umask, b->leaf.umask, true);
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = *(struct entry *const *)left, *b = *(struct entry *const *)right;
	int order = compare_names(a, b);

	return order ? order : COMPARE(a->rank, b->rank);
}

static void add_conflict(struct arena *arena, struct catalog_leaf *leaf,
			 const struct catalog_leaf *loser)
{
	struct catalog_conflict *conflict = arena_alloc(arena, 1, sizeof(*conflict));

	if (!conflict)
		return;
	*conflict = (struct catalog_conflict){ loser->source, loser->code, leaf->conflicts };
	leaf->conflicts = conflict;
}

/* The winner keeps its code, and copies the fields that it lacks. libpfm's name is always kept. */
static void merge_leaf(struct arena *arena, struct catalog_leaf *leaf, const struct entry *entry)
{
	const struct catalog_leaf *loser = &entry->leaf;
	bool agree =
		leaf->encoded && loser->encoded && pmu_format_same_code(&leaf->code, &loser->code);

	if (leaf->encoded && loser->encoded && !agree)
		add_conflict(arena, leaf, loser);
	if (!leaf->description)
		leaf->description = loser->description;
	if (agree && !leaf->def) {
		leaf->def = loser->def;
		leaf->constraint = loser->constraint;
	}
	if (!entry->leaf.in_libpfm)
		return;
	leaf->in_libpfm = true;
	leaf->name = loser->name;
	leaf->umask = loser->umask;
	leaf->is_default = loser->is_default;
	/* pmu-db repeats a few of libpfm's events, so that portable names need no libpfm. */
	if (agree && text_equal(leaf->source, DB_SOURCE_INSTALLED)) {
		leaf->source = loser->source;
		leaf->description = loser->description ? loser->description : leaf->description;
		leaf->precise |= loser->precise;
	}
}

static void merge(struct catalog *catalog, struct entry *const *sorted, size_t count,
		  struct catalog_leaf *leaves, struct family *family, struct catalog_event *events)
{
	struct catalog_event *event = NULL;
	struct catalog_leaf *leaf = NULL;

	for (size_t i = 0; i < count; i++) {
		const struct entry *entry = sorted[i];

		if (!event || compare_events(sorted[i - 1], entry)) {
			event = &events[family->n_events++];
			*event = entry->event;
			event->leaves = leaves;
			leaf = NULL;
		}
		if (entry->leaf.in_libpfm) {
			event->name = entry->event.name;
			event->description = entry->event.description;
			event->modifiers = entry->event.modifiers;
			event->n_modifiers = entry->event.n_modifiers;
			event->unread_modifiers = entry->event.unread_modifiers;
		}
		if (leaf && compare_names(sorted[i - 1], entry) == 0) {
			sources_complete(catalog, family, leaf);
			sources_complete(catalog, family, &entry->leaf);
			merge_leaf(&catalog->arena, leaf, entry);
		} else {
			leaf = leaves++;
			*leaf = entry->leaf;
			event->n_leaves++;
		}
		if (!event->description && !leaf->umask)
			event->description = leaf->description;
	}
}

static bool fill_table(struct catalog *catalog, struct family *family, struct entries *entries)
{
	ARRAY(struct entry *) sorted = { 0 };
	struct catalog_event *events;
	struct catalog_leaf *leaves;
	size_t n_events = 1;

	if (!array_reserve(&sorted, entries->count + 1))
		return false;
	array_for_each(entry, entries)
		sorted.items[sorted.count++] = entry;
	/* Generic events are in the order of their use already, and tracepoints sorted. */
	if (family != family->platform->hardware && family != catalog->software &&
	    family != catalog->tracepoint)
		array_sort(&sorted, compare_entries);
	for (size_t i = 1; i < sorted.count; i++)
		n_events += compare_events(sorted.items[i - 1], sorted.items[i]) != 0;
	events = arena_alloc(&catalog->arena, n_events, sizeof(*events));
	leaves = arena_alloc(&catalog->arena, sorted.count + 1, sizeof(*leaves));
	family->n_events = 0;
	family->events = events;
	if (events && leaves)
		merge(catalog, sorted.items, sorted.count, leaves, family, events);
	array_free(&sorted);
	return !catalog->arena.failed;
}

static bool read_index(struct catalog *catalog, struct family *family, struct index_query query,
		       struct arena *arena, struct index_events *out)
{
	const struct index_family *entry = index_family_of(family);

	if (!entry || !entry->has_table ||
	    !index_read_events(family->platform->index, entry, query, arena, out))
		return false;
	return !out->count || family == family->platform->hardware ||
	       !family_read(catalog, family, NULL);
}

enum pmuinfo_status table_build(struct catalog *catalog, struct family *family,
				struct pmuinfo_error *err)
{
	struct entries entries = { 0 };
	struct index_events indexed;
	enum pmuinfo_status status;

	if (family->has_table)
		return PMUINFO_OK;
	if (read_index(catalog, family, (struct index_query){ 0 }, &catalog->arena, &indexed)) {
		family->events = indexed.items;
		family->n_events = indexed.count;
		family->has_table = true;
		return PMUINFO_OK;
	}
	/* The kernel's fixed families have no definitions. */
	status = family_is_fixed(catalog, family)
			 ? PMUINFO_OK
			 : platform_load(catalog, family->platform, PLATFORM_LIBPFM, err);
	if (!status)
		status = sources_collect(catalog, family, &entries, err);
	if (!status && !fill_table(catalog, family, &entries))
		status = error_no_memory(err);
	family->has_table = !status;
	array_free(&entries);
	return status;
}

enum pmuinfo_status table_candidates(struct catalog *catalog, struct family *family,
				     struct index_query query, struct arena *arena,
				     struct index_events *out, struct pmuinfo_error *err)
{
	enum pmuinfo_status status;

	if (!family->has_table && read_index(catalog, family, query, arena, out))
		return PMUINFO_OK;
	status = table_build(catalog, family, err);
	*out = (struct index_events){ family->events, status ? 0 : family->n_events };
	return status;
}

static void complete_event(struct catalog *catalog, const struct family *family,
			   const struct catalog_event *event)
{
	if (!event)
		return;
	sources_complete_event(catalog, event);
	for (size_t i = 0; i < event->n_leaves; i++)
		sources_complete(catalog, family, &event->leaves[i]);
}

enum pmuinfo_status table_build_complete(struct catalog *catalog, struct family *family,
					 struct pmuinfo_error *err)
{
	enum pmuinfo_status status = table_build(catalog, family, err);

	if (status || family->table_is_complete)
		return status;
	for (size_t i = 0; i < family->n_events; i++)
		complete_event(catalog, family, &family->events[i]);
	if (catalog->arena.failed)
		return error_no_memory(err);
	family->table_is_complete = true;
	return PMUINFO_OK;
}

static struct catalog_row find_among(const struct family *family, struct index_events events,
				     const char *name)
{
	struct catalog_row row = { .pmu = &family->info };

	for (size_t i = 0; i < events.count; i++) {
		const struct catalog_event *event = &events.items[i];

		for (size_t j = 0; j < event->n_leaves; j++) {
			if (compare_parts(event->leaves[j].name, name, false) == 0) {
				row.event = event;
				row.leaf = &event->leaves[j];
				return row;
			}
		}
		if (compare_parts(event->name, name, false) == 0)
			row.event = event;
	}
	return row;
}

struct catalog_row table_find(const struct family *family, const char *name)
{
	return find_among(family, (struct index_events){ family->events, family->n_events }, name);
}

enum pmuinfo_status table_look_up(struct catalog *catalog, struct family *family, const char *name,
				  struct catalog_row *out, struct pmuinfo_error *err)
{
	struct signature_test test = signature_test_of_event(name);
	struct index_events events;
	enum pmuinfo_status status = table_candidates(
		catalog, family, (struct index_query){ &test, 1 }, &catalog->arena, &events, err);

	*out = find_among(family, events, name);
	complete_event(catalog, family, out->event);
	return status;
}
