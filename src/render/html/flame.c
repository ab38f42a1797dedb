/* The page gets the call tree in depth-first order, as one array for each of a node's members. */
#include "render/html/flame.h"

#include "base/assignments.h"
#include "base/text.h"
#include "model/call_tree.h"
#include "model/profile_unit.h"
#include "model/waits.h"
#include "render/html/page.h"

/* Each grouping is a tree of its own, so a page offers only a few, and a large one none. */
#define MAX_LABEL_TREES 6
#define MAX_REGROUPED_STACKS 100000

static const char style[] =
#include "render/html/flame.css.inc"
	;

/* The last of these starts the page. */
static const char script[] =
#include "render/html/flame_graph.js.inc"
#include "render/html/flame_source.js.inc"
#include "render/html/flame_tree.js.inc"
#include "render/html/flame_view.js.inc"
	;

static const char *origin_of(const struct site *site)
{
	if (site->is_kernel)
		return "kernel";
	if (*site->name == '[' || text_after(site->name, "0x"))
		return "unknown";
	return *site->module == '[' || strstr(site->module, ".so") ? "library" : "program";
}

static bool put_sites(struct json_writer *json, const struct call_tree *tree)
{
	struct buffer title = { 0 }, brief = { 0 };
	bool ok;

	json_begin_array(json, "sites");
	array_for_each(site, &tree->sites.list) {
		buffer_set_length(&title, 0);
		site_add_title(&title, site);
		buffer_set_length(&brief, 0);
		site_add_brief_name(&brief, site);
		if (!title.failed)
			buffer_add_text(&brief, buffer_text(&title) + strlen(site->name));
		json_begin_array(json, NULL);
		json_put_text(json, NULL, buffer_text(&title));
		json_put_text(json, NULL, site->module);
		json_put_text(json, NULL, site->file);
		json_put_text(json, NULL, origin_of(site));
		if (brief.length < title.length)
			json_put_text(json, NULL, buffer_text(&brief));
		json_end_array(json);
	}
	json_end_array(json);
	ok = !title.failed && !brief.failed;
	buffer_free(&title);
	buffer_free(&brief);
	return ok;
}

static void put_nodes(struct json_writer *json, const struct call_tree *tree)
{
	json_begin_array(json, "nodeSites");
	for (uint32_t node = CALL_TREE_ROOT; (node = call_tree_next(tree, node, true));)
		json_put_uint(json, NULL, tree->nodes.items[node].site);
	json_end_array(json);
	json_begin_array(json, "nodeDepths");
	for (uint32_t node = CALL_TREE_ROOT; (node = call_tree_next(tree, node, true));)
		json_put_uint(json, NULL, tree->nodes.items[node].depth);
	json_end_array(json);
}

static void put_waiters(struct json_writer *json, const struct call_tree *tree)
{
	json_begin_array(json, "nodeWaiters");
	for (uint32_t node = CALL_TREE_ROOT; (node = call_tree_next(tree, node, true));)
		json_put_uint(json, NULL, tree->nodes.items[node].waiter);
	json_end_array(json);
}

static void put_column(struct json_writer *json, const char *key, const struct call_tree *tree,
		       size_t column)
{
	json_begin_array(json, key);
	for (uint32_t node = CALL_TREE_ROOT; (node = call_tree_next(tree, node, true));)
		json_put_int(json, NULL, call_tree_shares(tree, node)[column].self);
	json_end_array(json);
}

/* The tree's columns are in the order of list_types(). */
static void put_events(struct json_writer *json, const struct profile_view *view,
		       const struct call_tree *tree, bool splits_waits)
{
	size_t column = 0, first_wait = tree->n_columns / 2;

	json_begin_array(json, "events");
	array_for_each(series, &view->series) {
		const char *unit_name = profile_type_unit(view->profile, series->type);
		struct profile_unit unit = profile_unit_parse(unit_name);

		json_begin_object(json, NULL);
		json_put_text(json, "name", profile_type_name(view->profile, series->type));
		json_put_text(json, "unit", profile_base_unit(unit.quantity) ?: unit_name);
		json_put_int(json, "scale", unit.size);
		if (splits_waits)
			put_column(json, "waited", tree, first_wait + column);
		put_column(json, "self", tree, column++);
		if (series->has_samples && series->samples != series->type)
			put_column(json, "samples", tree, column++);
		if (series->has_base && splits_waits)
			put_column(json, "baseWaited", tree, first_wait + column);
		if (series->has_base)
			put_column(json, "base", tree, column++);
		json_end_object(json);
	}
	json_end_array(json);
}

static size_t list_types(const struct profile_view *view, uint32_t *types)
{
	size_t count = 0;

	array_for_each(series, &view->series) {
		types[count++] = series->type;
		if (series->has_samples && series->samples != series->type)
			types[count++] = series->samples;
		if (series->has_base)
			types[count++] = series->base;
	}
	return count;
}

static void put_warnings(struct json_writer *json, const struct profile *profile,
			 flame_note_fn *is_note)
{
	size_t position = 0;
	const char *warning;

	json_begin_array(json, "warnings");
	while ((warning = profile_next_warning(profile, &position))) {
		json_begin_object(json, NULL);
		json_put_text(json, "text", warning);
		json_put_bool(json, "isNote", is_note(warning));
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_comments(struct json_writer *json, const struct profile *profile)
{
	struct arena arena = { 0 };

	json_begin_array(json, "comments");
	array_for_each(comment, &profile->comments)
		if (!text_after(profile_text(profile, *comment), PROFILE_WARNING))
			json_put_text(json, NULL,
				      assignments_hide(profile_text(profile, *comment), &arena));
	json_end_array(json);
	arena_free(&arena);
}

static void put_row(struct json_writer *json, const struct listing_row *row, size_t n_types)
{
	json_begin_object(json, NULL);
	json_put_int(json, "line", row->line);
	if (row->text)
		json_put_text(json, "text", row->text);
	if (row->callee) {
		json_put_text(json, row->is_inlined ? "inlined" : "calls", row->callee->name);
		json_put_text(json, "module", row->callee->module);
	}
	if (row->values) {
		json_begin_array(json, "values");
		for (size_t i = 0; i < n_types; i++)
			json_put_int(json, NULL, row->values[i]);
		json_end_array(json);
	}
	json_end_object(json);
}

static void put_listing(struct json_writer *json, const struct listing *listing)
{
	json_begin_array(json, "lineEvents");
	array_for_each(type, &listing->types)
		json_put_text(json, NULL, profile_type_name(listing->sites.profile, *type));
	json_end_array(json);
	json_begin_array(json, "functions");
	array_for_each(function, &listing->functions) {
		if (!*function->file && !function->is_chosen)
			continue;
		json_begin_object(json, NULL);
		json_put_text(json, "name", function->site->name);
		json_put_text(json, "module", function->site->module);
		json_put_text(json, "file", function->file);
		json_put_text(json, "warning", function->warning);
		json_put_uint(json, "omitted", function->n_omitted);
		json_put_uint(json, "chosen", function->is_chosen);
		json_begin_array(json, "rows");
		array_for_each(row, &function->rows)
			put_row(json, row, listing->types.count);
		json_end_array(json);
		json_end_object(json);
	}
	json_end_array(json);
}

static bool has_waits(const struct profile *profile)
{
	for (uint32_t sample = 0; sample < profile->samples.count; sample++)
		if (waits_has_sample(profile, sample))
			return true;
	return false;
}

static enum pmuinfo_status put_tree(struct json_writer *json, const struct profile_view *view,
				    struct grouping grouping, struct pmuinfo_error *err)
{
	uint32_t *types = calloc(view->series.count, 3 * sizeof(*types));
	struct call_tree_options options = { .grouping = grouping,
					     .types = types,
					     .splits_waits = has_waits(view->profile) };
	bool has_labels = site_is_from_labels(grouping.kind);
	enum pmuinfo_status status;
	struct call_tree tree;

	if (!types)
		return error_no_memory(err);
	options.n_types = list_types(view, types);
	status = call_tree_build(&tree, view->profile, &options, err);
	if (!status) {
		json_begin_object(json, NULL);
		json_put_text(json, "by", grouping.label ?: "function");
		json_put_uint(json, "hasLabels", has_labels);
		if (!put_sites(json, &tree))
			status = error_no_memory(err);
		put_nodes(json, &tree);
		if (options.splits_waits)
			put_waiters(json, &tree);
		put_events(json, view, &tree, options.splits_waits);
		json_end_object(json);
	}
	call_tree_release(&tree);
	free(types);
	return status;
}

/* The keys of the first few labels whose text tells samples apart. Returns their number. */
static size_t find_labels(const struct profile *profile, const char **keys)
{
	struct hashmap first_texts = { 0 }; /* by key; 0 once the key is listed */
	size_t count = 0, n_labels;

	for (uint32_t sample = 0; sample < profile->samples.count; sample++) {
		const struct profile_label *label = profile_labels(profile, sample, &n_labels);

		for (; n_labels && count < MAX_LABEL_TREES; n_labels--, label++) {
			uint64_t *first = hashmap_find(&first_texts, label->key);

			if (!first && label->text) {
				hashmap_put(&first_texts, label->key, label->text);
			} else if (first && *first && *first != label->text) {
				keys[count++] = profile_text(profile, label->key);
				*first = 0;
			}
		}
	}
	hashmap_free(&first_texts);
	return count;
}

/* The view's own grouping, and then others for the reader to choose. */
static enum pmuinfo_status put_trees(struct json_writer *json, const struct profile_view *view,
				     struct pmuinfo_error *err)
{
	bool has_room = view->profile->samples.count <= MAX_REGROUPED_STACKS;
	const char *keys[MAX_LABEL_TREES];
	size_t n_keys = has_room ? find_labels(view->profile, keys) : 0;
	struct grouping other = { .no_inlines = view->grouping.no_inlines,
				  .by_name = view->grouping.by_name };
	enum pmuinfo_status status;

	json_begin_array(json, "trees");
	status = put_tree(json, view, view->grouping, err);
	if (!status && has_room && view->grouping.kind != SITE_FUNCTION)
		status = put_tree(json, view, other, err);
	other.kind = SITE_LABEL;
	for (size_t i = 0; !status && i < n_keys; i++) {
		other.label = keys[i];
		if (!text_equal(other.label, view->grouping.label))
			status = put_tree(json, view, other, err);
	}
	json_end_array(json);
	return status;
}

/* NULL unless the profile is of one command. */
static const char *find_command(const struct profile *profile)
{
	const char *found = NULL;

	array_for_each(comment, &profile->comments) {
		const char *command = text_after(profile_text(profile, *comment), "command: ");

		if (command && found)
			return NULL;
		found = command ?: found;
	}
	return text_or_null(found);
}

enum pmuinfo_status flame_graph_write(const struct profile_view *view,
				      const struct listing *listing, flame_note_fn *is_note,
				      FILE *stream, struct pmuinfo_error *err)
{
	struct html_page page = { .title = view->title, .style = style, .script = script };
	const char *command = find_command(view->profile);
	struct arena arena = { 0 };
	enum pmuinfo_status status;
	struct json_writer json;

	if (command) {
		page.title = text_or_empty(assignments_hide(command, &arena));
		page.subtitle = view->title;
	}
	json = html_page_begin(stream, &page);
	json_begin_object(&json, NULL);
	json_put_text(&json, "base", view->base_title);
	json_put_int(&json, "durationNs", view->profile->duration_ns);
	put_warnings(&json, view->profile, is_note);
	put_comments(&json, view->profile);
	put_listing(&json, listing);
	status = put_trees(&json, view, err);
	json_end_object(&json);
	html_page_end(stream, &page);
	arena_free(&arena);
	return status;
}
