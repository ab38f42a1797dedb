#include "unit/unit.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

struct loan {
	struct loan *next;
	char text[];
};

struct tempdir {
	char root[PATH_MAX];
	struct loan *loans;
};

void unit_assert_near(double actual, double expected, double tolerance, const char *file, int line)
{
	if (fabs(actual - expected) <= tolerance)
		return;
	print_error("%.17g is not within %g of %.17g\n", actual, tolerance, expected);
	_fail(file, line);
}

void unit_assert_contains(const char *text, const char *part, bool wanted, const char *file,
			  int line)
{
	if (text && (strstr(text, part) != NULL) == wanted)
		return;
	print_error("\"%s\" %s \"%s\"\n", text ? text : "(null)", wanted ? "lacks" : "contains",
		    part);
	_fail(file, line);
}

void skip_because(const char *reason)
{
	printf("# skipped: %s\n", reason);
	skip();
}

struct tempdir *tempdir_new(void)
{
	struct tempdir *dir = calloc(1, sizeof(*dir));
	const char *base = getenv("TMPDIR");

	assert_non_null(dir);
	snprintf(dir->root, sizeof(dir->root), "%s/pmuinfo-test-XXXXXX", base ? base : "/tmp");
	assert_non_null(mkdtemp(dir->root));
	return dir;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
	(void)info;
	(void)type;
	(void)walk;
	return remove(path);
}

void tempdir_free(struct tempdir *dir)
{
	if (!dir)
		return;
	nftw(dir->root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
	while (dir->loans) {
		struct loan *loan = dir->loans;

		dir->loans = loan->next;
		free(loan);
	}
	free(dir);
}

int tempdir_setup(void **state)
{
	*state = tempdir_new();
	return 0;
}

int tempdir_teardown(void **state)
{
	tempdir_free(*state);
	return 0;
}

const char *tempdir_root(const struct tempdir *dir)
{
	return dir->root;
}

static char *lend(struct tempdir *dir, size_t size)
{
	struct loan *loan = calloc(1, sizeof(*loan) + size);

	assert_non_null(loan);
	loan->next = dir->loans;
	dir->loans = loan;
	return loan->text;
}

static char *lend_path(struct tempdir *dir, const char *name)
{
	char path[2 * PATH_MAX];
	size_t size = (size_t)snprintf(path, sizeof(path), "%s/%s", dir->root, name) + 1;

	assert_true(size <= sizeof(path));
	return memcpy(lend(dir, size), path, size);
}

const char *tempdir_path(struct tempdir *dir, const char *name)
{
	return lend_path(dir, name);
}

const char *tempdir_write_bytes(struct tempdir *dir, const char *name, const void *data,
				size_t size)
{
	char *path = lend_path(dir, name);
	FILE *file;

	for (char *slash = path + strlen(dir->root); (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		assert_true(mkdir(path, 0777) == 0 || errno == EEXIST);
		*slash = '/';
	}
	file = fopen(path, "we");
	assert_non_null(file);
	if (size)
		assert_int_equal(fwrite(data, 1, size, file), size);
	assert_int_equal(fclose(file), 0);
	return path;
}

const char *tempdir_write(struct tempdir *dir, const char *name, const char *text)
{
	return tempdir_write_bytes(dir, name, text, strlen(text));
}

const char *tempdir_read(struct tempdir *dir, const char *name, size_t *size)
{
	FILE *file = fopen(tempdir_path(dir, name), "re");
	struct stat info;
	char *text;

	assert_non_null(file);
	assert_int_equal(fstat(fileno(file), &info), 0);
	text = lend(dir, (size_t)info.st_size + 1);
	assert_int_equal(fread(text, 1, (size_t)info.st_size, file), info.st_size);
	fclose(file);
	if (size)
		*size = (size_t)info.st_size;
	return text;
}

const char *source_path(const char *name)
{
	static char path[PATH_MAX];
	const char *top = getenv("PMUINFO_SRCDIR");

	snprintf(path, sizeof(path), "%s/%s", top ? top : ".", name);
	return path;
}

/* SplitMix64, for which any seed will do. */
uint64_t random_next(uint64_t *state)
{
	uint64_t bits = *state += 0x9e3779b97f4a7c15;

	bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
	return bits ^ (bits >> 31);
}
