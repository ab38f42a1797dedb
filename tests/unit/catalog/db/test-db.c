#include "unit/unit.h"

#include "base/text.h"
#include "catalog/db/db.h"
#include "catalog/db/index.h"
#include "catalog/db/store.h"

static struct pmuinfo_error err;

static struct db *open_db(void **state)
{
	struct db *db = NULL;

	assert_int_equal(db_new(source_path("pmu-db"), tempdir_root(*state), &db, &err),
			 PMUINFO_OK);
	return db;
}

static const struct cpu_model *find_model(struct db *db, const char *name)
{
	const struct cpu_model *model = NULL;

	if (db_find_model(db, name, &model, &err))
		fail_msg("%s", err.message);
	return model;
}

static const struct event_def *find_event(struct db *db, const char *model, enum db_events table,
					  const char *pmu, const char *name)
{
	const struct event_def *events;
	size_t n_events;

	if (db_events(db, find_model(db, model), table, &events, &n_events, &err))
		fail_msg("%s", err.message);
	for (size_t i = 0; i < n_events; i++)
		if (text_equal(events[i].name, name) && text_equal(events[i].pmu, pmu))
			return &events[i];
	return &event_def_blank;
}

/* The ranges are those of arch/x86/kernel/cpu/amd.c, where perf's map file has fewer. */
static void each_amd_model_has_its_generation(void **state)
{
	static const struct {
		unsigned int family, first, last;
		const char *name;
	} ranges[] = {
		{ 23, 0x00, 0x2f, "zen1" }, { 23, 0x50, 0x5f, "zen1" }, { 23, 0x30, 0x4f, "zen2" },
		{ 23, 0x60, 0x7f, "zen2" }, { 23, 0x90, 0x91, "zen2" }, { 23, 0xa0, 0xaf, "zen2" },
		{ 25, 0x00, 0x0f, "zen3" }, { 25, 0x20, 0x5f, "zen3" }, { 25, 0x10, 0x1f, "zen4" },
		{ 25, 0x60, 0xaf, "zen4" }, { 26, 0x00, 0x2f, "zen5" }, { 26, 0x40, 0x4f, "zen5" },
		{ 26, 0x60, 0x7f, "zen5" }, { 26, 0xd0, 0xd7, "zen5" }, { 26, 0x50, 0x5f, "zen6" },
		{ 26, 0x80, 0xaf, "zen6" }, { 26, 0xc0, 0xcf, "zen6" }, { 26, 0xd8, 0xef, "zen6" },
	};
	struct db *db = open_db(state);
	char id[32];

	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++) {
		for (unsigned int model = ranges[i].first; model <= ranges[i].last; model++) {
			snprintf(id, sizeof(id), "AuthenticAMD-%u-%X-0", ranges[i].family, model);
			if (!text_equal(find_model(db, id)->name, ranges[i].name))
				fail_msg("%s is not %s", id, ranges[i].name);
		}
	}
	db_free(db);
}

/* The ids and their models are those of Linux's map files and intel-family.h. */
static void names_and_cpu_ids_select_their_model(void **state)
{
	static const char *const cases[][2] = {
		{ "GenuineIntel-6-55-4", "skylake-x" },
		{ "GenuineIntel-6-55-7", "cascadelake-x" },
		{ "genuineintel-6-8e-a", "skylake" },
		{ "GenuineIntel-6-B7", "alderlake" },
		{ "GenuineIntel-6-BE-0", "alderlake-n" },
		{ "GenuineIntel-18-1-0", "novalake" },
		{ "AuthenticAMD-23-1-2", "zen1" },
		{ "AuthenticAMD-23-31-0", "zen2" },
		{ "AuthenticAMD-25-1-1", "zen3" },
		{ "AuthenticAMD-25-11-1", "zen4" },
		{ "AuthenticAMD-26-2-1", "zen5" },
		{ "GenuineIntel-6-9D-0", "icelake" },
		{ "GenuineIntel-6-75-0", "silvermont" },
		{ "GenuineIntel-6-D7-0", "alderlake" },
		{ "AuthenticAMD-26-50-0", "zen6" },
		{ "0x00000000413fd0c1", "neoverse-n1" },
		{ "0x410fd4f0", "neoverse-v2" },
		{ "GenuineIntel-6-66-3", "cannonlake" },
		{ "GenuineIntel-6-8A-1", "lakefield" },
		{ "GenuineIntel-19-1-0", "diamondrapids" },
		{ "HygonGenuine-24-1-1", "hygon" },
		{ "0x00000000410fd851", "cortex-x925" },
		{ "0x00000000410fd871", "cortex-a725" },
		{ "0x00000000512f0011", "oryon" },
		{ "0x00000000611f0221", "apple-m1" },
		{ "0x00000000611f0390", "apple-m2" },
		{ "IBM,9175,701,ME1,3.8,002f", "z17" },
		{ "0x004e1203", "power9" },
		{ "SkylakeX", "skylake-x" },
		{ "Raptor Lake", "alderlake" },
		{ "skx", "skylake-x" },
		{ "amd64_fam19h_zen3", "zen3" },
		{ "arm_n1", "neoverse-n1" },
		{ "GenuineIntel-6-55", NULL },
		{ "GenuineIntel-6-4E1-0", NULL },
		{ "GenuineIntel-6-5-5", NULL },
		{ "sky", NULL },
		{ "", NULL },
	};
	struct db *db = open_db(state);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct cpu_model *model = find_model(db, cases[i][0]);

		if (!text_equal(model ? model->name : NULL, cases[i][1]))
			fail_msg("'%s' selects %s", cases[i][0], model ? model->name : "nothing");
	}
	db_free(db);
}

static bool has_field(const struct cpu_pmu *pmu, const char *name, size_t length)
{
	for (size_t i = 0; i < pmu->n_fields; i++)
		if (strncmp(pmu->fields[i].name, name, length) == 0 && !pmu->fields[i].name[length])
			return true;
	return false;
}

static void check_table(struct db *db, const struct cpu_model *model, enum db_events table)
{
	const struct event_def *events;
	size_t n_events;

	assert_int_equal(db_events(db, model, table, &events, &n_events, &err), PMUINFO_OK);
	for (size_t i = 0; i < n_events; i++) {
		const struct cpu_pmu *pmu = cpu_model_pmu(model, events[i].pmu);

		if (!pmu || !*events[i].terms || !*events[i].description)
			fail_msg("%s of %s is incomplete", events[i].name, model->name);
		for (const char *term = events[i].terms; pmu && term; term = strchr(term, ',')) {
			term += *term == ',';
			if (!has_field(pmu, term, strcspn(term, "=")))
				fail_msg("%s has no field for %s", model->name, term);
		}
		for (size_t j = 0; j < i; j++)
			if (text_equal_nocase(events[i].name, events[j].name) &&
			    text_equal(events[i].pmu, events[j].pmu))
				fail_msg("%s has %s twice", model->name, events[i].name);
	}
}

static void every_installed_row_is_complete(void **state)
{
	struct db *db = open_db(state);
	const struct cpu_model *models;
	size_t n_models;

	assert_int_equal(db_models(db, &models, &n_models, &err), PMUINFO_OK);
	assert_true(n_models > 90);
	for (const struct cpu_model *model = models; model < models + n_models; model++) {
		assert_true(model->n_pmus && model->pmus[0].core);
		for (const char *const *alias = model->aliases; *alias; alias++)
			assert_ptr_equal(find_model(db, *alias), model);
		for (const char *const *pattern = model->cpuids; *pattern; pattern++) {
			assert_true(cpu_model_is_pattern(*pattern));
			if (!strpbrk(*pattern, "[(.") && find_model(db, *pattern) != model)
				fail_msg("a row above %s takes its id %s", model->name, *pattern);
		}
		check_table(db, model, DB_EVENTS_PORTABLE);
		check_table(db, model, DB_EVENTS_GENERIC);
		check_table(db, model, DB_EVENTS_NATIVE);
	}
	db_free(db);
}

static void cache_misses_is_another_cache_on_each_vendor(void **state)
{
	struct db *db = open_db(state);

	assert_string_equal(
		find_event(db, "skylake", DB_EVENTS_GENERIC, "cpu", "cache-misses")->terms,
		"event=0x2e,umask=0x41");
	assert_string_equal(find_event(db, "zen3", DB_EVENTS_GENERIC, "cpu", "cache-misses")->terms,
			    "event=0x64,umask=0x9");
	assert_string_equal(
		find_event(db, "neoverse-n1", DB_EVENTS_GENERIC, "cpu", "cache-misses")->native,
		"L1D_CACHE_REFILL");
	db_free(db);
}

static void a_portable_name_has_each_core_types_code(void **state)
{
	struct db *db = open_db(state);

	assert_string_equal(
		find_event(db, "adl", DB_EVENTS_PORTABLE, "cpu_core", "l2-misses")->terms,
		"event=0x24,umask=0x3f");
	assert_string_equal(
		find_event(db, "adl", DB_EVENTS_PORTABLE, "cpu_atom", "l2-misses")->terms,
		"event=0x24,umask=0x1");
	db_free(db);
}

static void the_users_rows_win_however_they_were_saved(void **state)
{
	const struct event_def *event;
	struct db *db;

	tempdir_write(
		*state, "events.csv",
		"\xef\xbb\xbfMy events;;;;;\r\n\r\nName;Models;TERMS;Scale;Counters;Flags\r\n"
		"L2_RQSTS.MISS;SkylakeX zen5;event=0x24,umask=0x21;0,5;0-1 3;Alone\r\n;;;;;\r\n");
	tempdir_write(*state, "portable/skylake-x.csv", "name,native\nmine,l2_rqsts.miss\n");
	db = open_db(state);
	event = find_event(db, "skylake-x", DB_EVENTS_NATIVE, "cpu", "L2_RQSTS.MISS");
	assert_string_equal(event->terms, "event=0x24,umask=0x21");
	assert_string_equal(event->origin.source, "user");
	assert_near(event->scale, 0.5, 0);
	assert_int_equal(event->counters, 0xb);
	assert_int_equal(event->flags, EVENT_DEF_ALONE);
	assert_string_equal(find_event(db, "skylake-x", DB_EVENTS_PORTABLE, "cpu", "mine")->terms,
			    "event=0x24,umask=0x21");
	assert_string_equal(
		find_event(db, "skylake", DB_EVENTS_NATIVE, "cpu", "L2_RQSTS.MISS")->terms,
		"event=0x24,umask=0x3f");
	db_free(db);
}

static void the_user_can_add_a_model_or_an_id(void **state)
{
	struct db *db;

	tempdir_write(*state, "models.csv",
		      "name,cpuids\nzen9,AuthenticAMD-26-9.\nskylake,GenuineIntel-6-F1\n");
	tempdir_write(*state, "pmus.csv",
		      "pmu,models,kind,counters,fields\ncpu,zen9,core,12,event=config:0-9\n");
	db = open_db(state);
	assert_int_equal(find_model(db, "AuthenticAMD-26-91-0")->pmus[0].n_counters, 12);
	assert_ptr_equal(find_model(db, "GenuineIntel-6-F1-3"),
			 find_model(db, "GenuineIntel-6-5E"));
	assert_string_equal(find_model(db, "GenuineIntel-6-F1-3")->libpfm[0], "skl");
	db_free(db);
}

static void one_row_adds_a_model_that_is_like_another(void **state)
{
	const struct cpu_model *model;
	struct db *db;

	tempdir_write(
		*state, "models.csv",
		"name,arch,cpuids,families\nnewlake,X86,GenuineIntel-6-F0,Intel MeteorLake\n");
	db = open_db(state);
	model = find_model(db, "GenuineIntel-6-F0-1");
	assert_string_equal(model->arch, "x86");
	assert_int_equal(model->n_pmus, find_model(db, "meteorlake")->n_pmus);
	assert_int_equal(cpu_model_pmu(model, "cpu_atom")->n_counters, 8);
	check_table(db, model, DB_EVENTS_NATIVE);
	assert_string_equal(
		find_event(db, "newlake", DB_EVENTS_PORTABLE, "cpu_core", "l2-misses")->terms,
		"event=0x24,umask=0x3f");
	db_free(db);
}

static void a_pmus_name_may_have_capitals_and_cpu_is_a_core(void **state)
{
	struct db *db;

	tempdir_write(*state, "pmus.csv", "pmu,models,counters\nCPU,zen5,12\n");
	tempdir_write(*state, "events.csv", "name,pmu,terms\nmine,Cpu,event=1\n");
	db = open_db(state);
	assert_int_equal(find_model(db, "zen5")->pmus[0].n_counters, 12);
	assert_true(find_model(db, "zen5")->pmus[0].core);
	assert_string_equal(find_event(db, "zen5", DB_EVENTS_NATIVE, "cpu", "mine")->terms,
			    "event=1");
	db_free(db);
}

static void a_bad_row_is_named_by_file_and_line(void **state)
{
	static const char *const cases[][3] = {
		{ "events.csv", "name,terms\na,event=1\nb,\n",
		  "events.csv:3: event 'b' has no terms" },
		{ "events.csv", "name,terms,flags\na,event=1,fast\n", ":2: 'fast' is not a flag" },
		{ "events.csv", "name,terms,counters\na,event=1,3-Jan\n", ":2: '3-Jan' is not" },
		{ "events.csv", "name,terms,counters\na,event=1,64\n", ":2: '64' is not" },
		{ "events.csv", "name,terms,description\na,event=0x24,umask=0x22\n",
		  ":2: the term 'umask=0x22' is outside the column 'terms'" },
		{ "events.csv", "name,terms,comment\na,event=0x24,umask=0x22\n",
		  ":2: the term 'umask=0x22' is outside the column 'terms'" },
		{ "events.csv", "name\tterms\tscale\na\tevent=1\t1.000\n",
		  "thousands or decimals" },
		{ "events.csv", "name;terms;scale\na;event=1;1.000\n", "thousands or decimals" },
		{ "events.csv", "name;terms;scale\na;event=1;64,000\n", "thousands or decimals" },
		{ "events.csv", "name,terms,scale\na,event=1,0.00\n", ":2: '0.00' is not a scale" },
		{ "models.csv", "name,cpuids\na,Intel-(6\n", "models.csv:2: 'Intel-(6' is not" },
		{ "models.csv", "name\n../a\n", ":2: '../a' is not" },
		{ "pmus.csv", "pmu,fields\ncpu,event\n", "pmus.csv:2: 'event' is not a field" },
		{ "imports.csv", "name,format,folder\na,2,a-0\n", "this pmuinfo reads format 1" },
		{ "imports.csv", "name,format,folder\na,1,../b\n", "is not an import's folder" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *path = tempdir_write(*state, cases[i][0], cases[i][1]);
		struct db *db = open_db(state);
		const struct cpu_model *model;
		const struct event_def *events;
		size_t n_events;

		assert_int_equal(
			db_find_model(db, "zen5", &model, &err)
				?: db_events(db, model, DB_EVENTS_NATIVE, &events, &n_events, &err),
			PMUINFO_ERR_FORMAT);
		assert_contains(err.message, cases[i][2]);
		db_free(db);
		assert_int_equal(remove(path), 0);
	}
}

static void import_one_event(void **state, const char *name, const char *model, const char *terms,
			     const char *source)
{
	struct event_def event = event_def_blank;
	struct db_import wanted = { .name = name };
	struct db *db = open_db(state);
	struct def_set set = { 0 };
	struct model_defs *defs = array_push(&set.models);
	const struct db_import *added;
	struct db_store *store;

	event.name = "x";
	event.terms = terms;
	event.origin.source = source;
	defs->model = model;
	assert_true(array_append(&defs->defs.events, event));
	assert_int_equal(db_store_open(db_user_dir(db), NULL, &store, &err), PMUINFO_OK);
	assert_int_equal(db_store_add(store, &wanted, &set, &added, &err), PMUINFO_OK);
	assert_int_equal(db_store_commit(store, &err), PMUINFO_OK);
	db_store_free(store);
	def_set_free(&set);
	db_free(db);
}

static void imported_tables_are_read_only_for_their_models_native_events(void **state)
{
	const struct event_def *events;
	size_t n_events;
	struct db *db;

	/* An event without terms cannot be read back. */
	import_one_event(state, "a", "zen5", "", "linux");
	db = open_db(state);
	assert_string_equal(find_event(db, "zen5", DB_EVENTS_PORTABLE, "cpu", "l2-misses")->terms,
			    "event=0x64,umask=0x9");
	assert_string_equal(find_event(db, "zen4", DB_EVENTS_NATIVE, "cpu", "ex_ret_brn")->terms,
			    "event=0xc2");
	assert_int_equal(
		db_events(db, find_model(db, "zen5"), DB_EVENTS_NATIVE, &events, &n_events, &err),
		PMUINFO_ERR_FORMAT);
	db_free(db);
}

static void the_vendor_comes_before_linux_and_the_latest_first(void **state)
{
	const struct event_def *events;
	size_t n_events;
	struct db *db;

	import_one_event(state, "a", "skylake", "event=1", "intel");
	import_one_event(state, "b", "skylake", "event=2", "linux");
	import_one_event(state, "c", "skylake", "event=3", "linux");
	db = open_db(state);
	assert_int_equal(
		db_events(db, find_model(db, "skl"), DB_EVENTS_NATIVE, &events, &n_events, &err),
		PMUINFO_OK);
	assert_string_equal(events[0].terms, "event=1");
	assert_string_equal(events[1].terms, "event=3");
	assert_string_equal(events[2].terms, "event=2");
	assert_string_equal(events[3].origin.source, "pmu-db");
	db_free(db);
}

static void a_missing_installation_is_explained(void **state)
{
	const struct cpu_model *model;
	struct db *db;

	assert_int_equal(db_new(tempdir_root(*state), "/nonexistent", &db, &err), PMUINFO_OK);
	assert_int_equal(db_find_model(db, "zen5", &model, &err), PMUINFO_ERR_IO);
	assert_contains(err.hint, "PMUINFO_DATADIR");
	db_free(db);
}

/* The first release wrote no list of an import's files, so each possible one is looked for. */
static void reading_the_first_releases_catalog_leaves_no_error(void **state UNUSED)
{
	const char *stored = source_path("tests/stored/catalog-1");
	struct pmuinfo_error error = { 0 };
	struct db_index index = { 0 };

	assert_int_equal(db_index_read(stored, &index, &error), PMUINFO_OK);
	assert_int_equal(index.count, 1);
	assert_int_equal(db_import_check(&index, index.items, &error), PMUINFO_OK);
	assert_string_equal(error.message, "");
	db_index_free(&index);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tempdir_unit_test(names_and_cpu_ids_select_their_model),
		tempdir_unit_test(each_amd_model_has_its_generation),
		tempdir_unit_test(every_installed_row_is_complete),
		tempdir_unit_test(cache_misses_is_another_cache_on_each_vendor),
		tempdir_unit_test(a_portable_name_has_each_core_types_code),
		tempdir_unit_test(the_users_rows_win_however_they_were_saved),
		tempdir_unit_test(the_user_can_add_a_model_or_an_id),
		tempdir_unit_test(one_row_adds_a_model_that_is_like_another),
		tempdir_unit_test(a_pmus_name_may_have_capitals_and_cpu_is_a_core),
		tempdir_unit_test(a_bad_row_is_named_by_file_and_line),
		tempdir_unit_test(imported_tables_are_read_only_for_their_models_native_events),
		tempdir_unit_test(the_vendor_comes_before_linux_and_the_latest_first),
		tempdir_unit_test(a_missing_installation_is_explained),
		cmocka_unit_test(reading_the_first_releases_catalog_leaves_no_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
