#include "analysis/profile/shared_lines.h"

#include "base/text.h"
#include "model/data.h"
#include "model/library_code.h"
#include "model/profile_sites.h"

static const char *const keys[N_SHARED_LABELS] = {
	[SHARED_PID] = "pid",
	[SHARED_LINE] = DATA_LINE_LABEL,
	[SHARED_KIND] = DATA_SHARING_LABEL,
	[SHARED_OPERATION] = DATA_OPERATION_LABEL,
	[SHARED_OFFSETS] = DATA_OFFSETS_LABEL,
	[SHARED_TID] = "tid",
	[SHARED_THREAD] = "thread",
	[SHARED_DATA] = DATA_NAME_LABEL,
	[SHARED_FIELD] = DATA_FIELD_LABEL,
	[SHARED_BOUND] = DATA_BOUND_LABEL,
};

struct finding {
	struct shared_lines *lines;
	const struct profile *profile;
	struct sites sites;
	struct intern uses;
	struct intern groups;
	ARRAY(int64_t) writes; /* by group */
	struct buffer text;
};

/* Equal texts get one address, so that a use's first members are its key. */
static bool read_labels(struct finding *finding, uint32_t sample, struct shared_use *use)
{
	for (size_t i = 0; i < N_SHARED_LABELS; i++) {
		buffer_set_length(&finding->text, 0);
		profile_add_label_value(&finding->text, finding->profile, sample, keys[i]);
		use->labels[i] = intern_keep(&finding->lines->texts, buffer_text(&finding->text));
		if (!use->labels[i])
			return false;
	}
	return !finding->text.failed;
}

/* The innermost site outside the standard libraries, preferably with a line; or else of all. */
static const struct site *choose_site(const struct sites *sites)
{
	const struct site *own = NULL;

	array_for_each(number, &sites->stack) {
		const struct site *site = &sites->list.items[*number];
		bool is_library = library_code_has(site->module, site->name, site->file);

		if (site->line && !is_library)
			return site;
		/* Many of the kernel's functions are named as a library's are, with "__". */
		if (!own && *site->module && (site->is_kernel || !is_library))
			own = site;
	}
	return own ?: &sites->list.items[sites->stack.items[0]];
}

static bool read_place(struct finding *finding, uint32_t sample, struct shared_use *use)
{
	const struct site *site;

	if (!sites_load_stack(&finding->sites, sample))
		return false;
	site = choose_site(&finding->sites);
	use->function = intern_keep(&finding->lines->texts, site->name);
	use->file = intern_keep(&finding->lines->texts, site->file);
	use->line = site->line;
	return use->function && use->file;
}

static bool add_sample(struct finding *finding, uint32_t sample, int64_t n_accesses)
{
	struct shared_lines *lines = finding->lines;
	struct shared_use use = { 0 };
	uint32_t number;

	if (!read_labels(finding, sample, &use))
		return false;
	if (!*use.labels[SHARED_KIND])
		return true;
	if (!read_place(finding, sample, &use))
		return false;
	use.group = intern_add(&finding->groups, use.labels, (SHARED_LINE + 1) * sizeof(char *));
	number = intern_add(&finding->uses, &use, offsetof(struct shared_use, n_accesses));
	if (use.group == INTERN_NONE || number == INTERN_NONE ||
	    (use.group == finding->writes.count && !array_push(&finding->writes)) ||
	    (number == lines->uses.count && !array_append(&lines->uses, use)))
		return false;
	lines->uses.items[number].n_accesses += n_accesses;
	if (text_equal(use.labels[SHARED_OPERATION], "write"))
		finding->writes.items[use.group] += n_accesses;
	return true;
}

static int compare_uses(const void *first, const void *second)
{
	const struct shared_use *a = first, *b = second;

	return COMPARE(b->n_line_writes, a->n_line_writes)
		       ?: COMPARE(a->group, b->group)
		       ?: COMPARE(b->n_accesses, a->n_accesses)
		       ?: strverscmp(a->labels[SHARED_OFFSETS], b->labels[SHARED_OFFSETS])
		       ?: strverscmp(a->labels[SHARED_TID], b->labels[SHARED_TID])
		       ?: COMPARE(a->line, b->line);
}

enum pmuinfo_status shared_lines_find(struct shared_lines *lines, const struct profile *profile,
				      struct pmuinfo_error *err)
{
	static const struct grouping by_line = { SITE_LINE };
	struct finding finding = { lines, profile, { profile, &by_line } };
	enum pmuinfo_status status;
	uint32_t type;
	int64_t total;

	if (!profile_find_type(profile, DATA_SHARED_TYPE, &type)) {
		error_fill(err, PMUINFO_ERR_NOT_FOUND, 0,
			   "the profile does not say which threads read and wrote which bytes");
		error_hint(err, "record it with 'pmuinfo record --simulate --mem'");
		return PMUINFO_ERR_NOT_FOUND;
	}
	/* If the total fits, so does every sum below. */
	status = profile_total(profile, type, &total, err);
	for (uint32_t sample = 0; !status && sample < profile->samples.count; sample++) {
		int64_t n_accesses = profile_value(profile, sample, type);

		if (n_accesses && !add_sample(&finding, sample, n_accesses))
			status = error_no_memory(err);
	}
	for (size_t i = 0; finding.writes.items && i < lines->uses.count; i++)
		lines->uses.items[i].n_line_writes =
			finding.writes.items[lines->uses.items[i].group];
	array_sort(&lines->uses, compare_uses);
	lines->n_lines = finding.writes.count;
	sites_release(&finding.sites);
	intern_free(&finding.uses);
	intern_free(&finding.groups);
	array_free(&finding.writes);
	buffer_free(&finding.text);
	return status;
}

void shared_lines_release(struct shared_lines *lines)
{
	array_free(&lines->uses);
	intern_free(&lines->texts);
}
