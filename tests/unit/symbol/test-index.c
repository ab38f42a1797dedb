/* The symbolizer's files in the index folder. */
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbol/index.h"
#include "unit/unit.h"

#define KEY 1
#define FILE_OF_KEY "index/symbols-0000000000000001"
#define HOUR_S 3600

static void save(struct tempdir *dir)
{
	const struct symbol_index index = { { cursor_native("one", 4), cursor_native("three", 6) },
					    2 };

	setenv("PMUINFO_INDEX", tempdir_path(dir, "index"), 1);
	symbol_index_write(KEY, &index);
}

static bool is_found(uint64_t key)
{
	struct symbol_index index;

	if (!symbol_index_map(key, &index))
		return false;
	assert_int_equal(index.n_parts, 2);
	assert_string_equal(cursor_text(&index.parts[0]), "one");
	assert_string_equal(cursor_text(&index.parts[1]), "three");
	symbol_index_unmap(&index);
	return true;
}

static void set_age(const char *path, time_t age_s)
{
	const struct timespec then = { time(NULL) - age_s };

	assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){ then, then }, 0), 0);
}

static void only_its_owner_can_read_a_file(void **state)
{
	struct stat status;

	save(*state);
	assert_true(is_found(KEY));
	assert_int_equal(stat(tempdir_path(*state, FILE_OF_KEY), &status), 0);
	assert_int_equal(status.st_mode & 0077, 0);
}

static void any_flipped_bit_or_cut_is_noticed(void **state)
{
	uint8_t bytes[64];
	const char *whole;
	size_t size;

	save(*state);
	whole = tempdir_read(*state, FILE_OF_KEY, &size);
	assert_in_range(size, 10, sizeof(bytes));
	for (size_t bit = 0; bit < size * 8; bit++) {
		memcpy(bytes, whole, size);
		bytes[bit / 8] ^= (uint8_t)BIT(bit % 8);
		tempdir_write_bytes(*state, FILE_OF_KEY, bytes, size);
		assert_false(is_found(KEY));
	}
	for (size_t length = 0; length <= size; length++) {
		tempdir_write_bytes(*state, FILE_OF_KEY, whole, length);
		assert_int_equal(is_found(KEY), length == size);
	}
}

static void a_file_of_another_key_is_not_used(void **state)
{
	save(*state);
	assert_int_equal(rename(tempdir_path(*state, FILE_OF_KEY),
				tempdir_path(*state, "index/symbols-0000000000000002")),
			 0);
	assert_false(is_found(2));
}

static void a_file_of_another_user_is_not_used(void **state)
{
	save(*state);
	if (chown(tempdir_path(*state, FILE_OF_KEY), geteuid() + 1, (gid_t)-1))
		skip_because("only root can give a file away");
	assert_false(is_found(KEY));
}

static void an_unfinished_file_is_left_to_its_writer_and_replaced_later(void **state)
{
	const char *path = tempdir_write(*state, FILE_OF_KEY, "begun");

	save(*state);
	assert_string_equal(tempdir_read(*state, FILE_OF_KEY, NULL), "begun");
	set_age(path, HOUR_S);
	save(*state);
	assert_true(is_found(KEY));
}

static void the_oldest_files_make_room_and_others_are_left(void **state)
{
	static const char *const names[] = { "index/symbols-00000000000000aa",
					     "index/symbols-00000000000000bb",
					     "index/symbols-of-mine" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *path = tempdir_write(*state, names[i], "");

		assert_int_equal(truncate(path, SYMBOL_INDEX_MAX_BYTES / 2), 0);
		set_age(path, (time_t)(i + 1) * HOUR_S);
	}
	save(*state);
	assert_true(is_found(KEY));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_int_equal(access(tempdir_path(*state, names[i]), F_OK), i == 1 ? -1 : 0);
}

static void nothing_is_written_past_the_limit_on_file_sizes(void **state)
{
	struct rlimit before;

	assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
	assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 16, before.rlim_max }), 0);
	save(*state);
	assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
	assert_int_equal(access(tempdir_path(*state, FILE_OF_KEY), F_OK), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tempdir_unit_test(only_its_owner_can_read_a_file),
		tempdir_unit_test(any_flipped_bit_or_cut_is_noticed),
		tempdir_unit_test(a_file_of_another_key_is_not_used),
		tempdir_unit_test(a_file_of_another_user_is_not_used),
		tempdir_unit_test(an_unfinished_file_is_left_to_its_writer_and_replaced_later),
		tempdir_unit_test(the_oldest_files_make_room_and_others_are_left),
		tempdir_unit_test(nothing_is_written_past_the_limit_on_file_sizes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
