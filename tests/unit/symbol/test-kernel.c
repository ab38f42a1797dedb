/* Naming the kernel's addresses, from a made-up /proc and /sys. */
#include "symbol/symbolizer.h"
#include "unit/unit.h"

#define BOOT_TEXT UINT64_C(0xffffffff81000000)
#define MODULE_TEXT UINT64_C(0xffffffffc0000000)
#define SLIDE 0x200000

static const char kallsyms[] = "ffffffff81000000 T _text\n"
			       "ffffffff81000100 T schedule\n"
			       "ffffffff81000200 D some_data\n"
			       "ffffffffc0000000 t driver_poll\t[driver]\n";
/* The index keeps what lies between the two marks. */
static const char marked[] = "ffffffff81000000 T _stext\n"
			     "ffffffff81000000 T _text\n"
			     "ffffffff81000100 W weak_alias\n"
			     "ffffffff81000100 T schedule\n"
			     "ffffffff81000200 D some_data\n"
			     "ffffffff81000300 t last\n"
			     "ffffffff81000400 T _etext\n"
			     "ffffffff81000500 t init_only\n"
			     "ffffffffc0000000 t driver_poll\t[driver]\n";
/* Another boot. Its name for the function shows whether the list was read. */
static const char moved[] = "ffffffff81200000 T _stext\n"
			    "ffffffff81200000 T _text\n"
			    "ffffffff81200100 T from_the_list\n"
			    "ffffffff81200400 T _etext\n"
			    "ffffffffc0000000 t reloaded\t[driver]\n";

struct outcome {
	struct record_sink sink;
	char function[64];
	char notice[256];
};

static enum pmuinfo_status keep(struct record_sink *sink, const struct record *record,
				struct pmuinfo_error *err UNUSED)
{
	struct outcome *outcome = container_of(sink, struct outcome, sink);

	if (record->kind == RECORD_NOTICE)
		snprintf(outcome->notice, sizeof(outcome->notice), "%s", record->notice);
	if (record->kind == RECORD_SAMPLE && record->sample->frames[0]->n_lines)
		snprintf(outcome->function, sizeof(outcome->function), "%s",
			 record->sample->frames[0]->lines[0].function);
	return PMUINFO_OK;
}

/* Of one sample, recorded under the kernel with that build id and that address of _text. */
static struct outcome name_under(struct tempdir *dir, const char *running, const char *list,
				 const char *build_id, uint64_t text, uint64_t address)
{
	struct {
		uint32_t owner_size, id_size, type;
		char owner[4], id[4];
	} notes = { 4, 4, 3, "GNU" };
	const struct mapping kernel = { .pid = SAMPLE_NO_PID,
					.start = text,
					.size = GIB / 2,
					.file_offset = text,
					.path = "[kernel.kallsyms]_text",
					.build_id = build_id_of(build_id, strlen(build_id)) };
	const struct mapping module = {
		.pid = SAMPLE_NO_PID, .start = MODULE_TEXT, .size = KIB, .path = "[driver]"
	};
	const struct sample sample = { .addresses = &address,
				       .n_addresses = 1,
				       .n_kernel_addresses = 1 };
	const struct record records[] = { { RECORD_MAPPING, .mapping = &kernel },
					  { RECORD_MAPPING, .mapping = &module },
					  { RECORD_SAMPLE, .sample = &sample } };
	struct host host = host_native(tempdir_root(dir));
	struct symbolizer_options options = { .host = &host };
	struct outcome outcome = { .sink.put = keep };
	struct record_sink *symbolizer = NULL;

	setenv("PMUINFO_INDEX", tempdir_path(dir, "index"), 1);
	memcpy(notes.id, running, sizeof(notes.id));
	tempdir_write(dir, "proc/kallsyms", list);
	tempdir_write_bytes(dir, "sys/kernel/notes", &notes, sizeof(notes));
	assert_int_equal(symbolizer_new(&options, &outcome.sink, &symbolizer, NULL), PMUINFO_OK);
	for (size_t i = 0; symbolizer && i < ARRAY_SIZE(records); i++)
		assert_int_equal(record_put(symbolizer, &records[i], NULL), PMUINFO_OK);
	record_sink_free(symbolizer);
	return outcome;
}

static struct outcome name(struct tempdir *dir, const char *list, const char *build_id,
			   uint64_t text, uint64_t address)
{
	return name_under(dir, "ours", list, build_id, text, address);
}

static void same_boot_names_the_kernel_and_its_modules(void **state)
{
	assert_string_equal(name(*state, kallsyms, "ours", BOOT_TEXT, BOOT_TEXT + 0x1ff).function,
			    "schedule");
	assert_string_equal(name(*state, kallsyms, "ours", BOOT_TEXT, BOOT_TEXT + 0x200).function,
			    "");
	assert_string_equal(name(*state, kallsyms, "ours", BOOT_TEXT, MODULE_TEXT + 8).function,
			    "driver_poll");
}

static void another_boot_names_the_kernel_but_not_its_modules(void **state)
{
	uint64_t text = BOOT_TEXT + SLIDE;

	assert_string_equal(name(*state, kallsyms, "ours", text, text + 0x100).function,
			    "schedule");
	assert_string_equal(name(*state, kallsyms, "ours", text, MODULE_TEXT + 8).function, "");
}

static void another_kernel_gives_no_names(void **state)
{
	struct outcome outcome = name(*state, kallsyms, "else", BOOT_TEXT, BOOT_TEXT + 0x100);

	assert_string_equal(outcome.function, "");
	assert_contains(outcome.notice, "another kernel is running");
}

static void hidden_addresses_give_no_names(void **state)
{
	struct outcome outcome = name(*state, "0000000000000000 T _text\n0000000000000000 T last\n",
				      "ours", BOOT_TEXT, BOOT_TEXT + 0x100);

	assert_string_equal(outcome.function, "");
	assert_contains(outcome.notice, "hides its addresses");
}

static void the_index_gives_the_names_that_the_list_does(void **state)
{
	static const struct {
		uint64_t offset;
		const char *function;
	} cases[] = { { 0x100, "schedule" }, { 0, "_text" },	    { 0xff, "_text" },
		      { 0x100, "schedule" }, { 0x1ff, "schedule" }, { 0x200, "" },
		      { 0x2ff, "" },	     { 0x300, "last" },	    { 0x3ff, "last" },
		      { 0x500, "init_only" } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(
			name(*state, marked, "ours", BOOT_TEXT, BOOT_TEXT + cases[i].offset)
				.function,
			cases[i].function);
}

static void the_index_serves_each_boot_of_its_kernel_but_no_module(void **state)
{
	uint64_t text = BOOT_TEXT + SLIDE;

	name(*state, marked, "ours", BOOT_TEXT, MODULE_TEXT);
	assert_string_equal(name(*state, moved, "ours", text, text + 0x100).function, "schedule");
	assert_string_equal(name(*state, moved, "ours", BOOT_TEXT, BOOT_TEXT + 0x100).function,
			    "schedule");
	assert_string_equal(name(*state, moved, "ours", text, MODULE_TEXT).function, "reloaded");
	assert_string_equal(name_under(*state, "else", moved, "else", text, text + 0x100).function,
			    "from_the_list");
}

static void the_index_gives_no_names_while_addresses_are_hidden(void **state)
{
	struct outcome outcome;

	name(*state, marked, "ours", BOOT_TEXT, BOOT_TEXT);
	outcome = name(*state, "0000000000000000 T _stext\n0000000000000000 T _etext\n", "ours",
		       BOOT_TEXT, BOOT_TEXT + 0x100);
	assert_string_equal(outcome.function, "");
	assert_contains(outcome.notice, "hides its addresses");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tempdir_unit_test(same_boot_names_the_kernel_and_its_modules),
		tempdir_unit_test(another_boot_names_the_kernel_but_not_its_modules),
		tempdir_unit_test(another_kernel_gives_no_names),
		tempdir_unit_test(hidden_addresses_give_no_names),
		tempdir_unit_test(the_index_gives_the_names_that_the_list_does),
		tempdir_unit_test(the_index_serves_each_boot_of_its_kernel_but_no_module),
		tempdir_unit_test(the_index_gives_no_names_while_addresses_are_hidden),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
