/* What every unit test includes: cmocka, a few more assertions, and temporary folders. */
#ifndef PMUINFO_TESTS_UNIT_H
#define PMUINFO_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* Fails unless actual is within tolerance of expected. NaN is near nothing. */
#define assert_near(actual, expected, tolerance) \
	unit_assert_near((double)(actual), (double)(expected), tolerance, __FILE__, __LINE__)

/* Both fail on a NULL text. */
#define assert_contains(text, part) unit_assert_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) unit_assert_contains(text, part, false, __FILE__, __LINE__)

void unit_assert_near(double actual, double expected, double tolerance, const char *file, int line);
void unit_assert_contains(const char *text, const char *part, bool wanted, const char *file,
			  int line);

/* Ends the running test as skipped. */
void skip_because(const char *reason);

/*
 * A temporary folder. These functions fail the running test instead of returning an error, and
 * every string that they return lives until tempdir_free().
 */
struct tempdir;

struct tempdir *tempdir_new(void);

/* Removes the folder with all that it holds. Accepts NULL. */
void tempdir_free(struct tempdir *dir);

/* For cmocka_unit_test_setup_teardown(): *state is a struct tempdir. */
int tempdir_setup(void **state);
int tempdir_teardown(void **state);
#define tempdir_unit_test(test) \
	cmocka_unit_test_setup_teardown(test, tempdir_setup, tempdir_teardown)

const char *tempdir_root(const struct tempdir *dir);

/* The full path of name, which need not exist. */
const char *tempdir_path(struct tempdir *dir, const char *name);

/* Create or replace a file, and the folders that lead to it. They return its full path. */
const char *tempdir_write(struct tempdir *dir, const char *name, const char *text);
const char *tempdir_write_bytes(struct tempdir *dir, const char *name, const void *data,
				size_t size);

/* A file's contents, with a NUL after them. size may be NULL. */
const char *tempdir_read(struct tempdir *dir, const char *name, size_t *size);

/* The path of name in the source tree, valid until the next call. */
const char *source_path(const char *name);

/* The next number of the sequence that the first *state seeds, for property tests. */
uint64_t random_next(uint64_t *state);

#endif
