#include "input/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/library.h"
#include "base/number.h"
#include "base/text.h"
#include "codec/input.h"
#include "host/io/folder.h"
#include "host/process/signals.h"

#define BLOCK_BYTES (64 * KIB)
#define TAR_MAGIC_OFFSET 257
#define ZIP_MAGIC "PK\3\4"
#define GZIP_MAGIC "\x1f\x8b"
#define XZ_MAGIC "\3757zXZ"
#define ZSTD_MAGIC "\x28\xb5\x2f\xfd"
#define BZIP2_MAGIC "BZh"

#define FUNCTIONS(X)                                \
	X(archive_read_new)                         \
	X(archive_read_support_filter_bzip2)        \
	X(archive_read_support_filter_xz)           \
	X(archive_read_support_filter_zstd)         \
	X(archive_read_support_format_tar)          \
	X(archive_read_support_format_zip_seekable) \
	X(archive_read_open)                        \
	X(archive_read_open_fd)                     \
	X(archive_read_next_header)                 \
	X(archive_read_data)                        \
	X(archive_read_header_position)             \
	X(archive_filter_bytes)                     \
	X(archive_format)                           \
	X(archive_read_free)                        \
	X(archive_error_string)                     \
	X(archive_entry_pathname)                   \
	X(archive_entry_filetype)                   \
	X(archive_entry_hardlink)                   \
	X(archive_entry_size)

static struct {
	FUNCTIONS(LIBRARY_MEMBER)
} call;
static const struct library_function functions[] = { FUNCTIONS(LIBRARY_ENTRY){ 0 } };

struct unpacker {
	const struct unpack_options *options;
	int fd;
	off_t size;
	struct archive *archive;
	struct input *input; /* only for gzip, whose checksum libarchive does not test */
	size_t lent_bytes;
	enum pmuinfo_status input_status;
	struct pmuinfo_error *err;
	int percent;
	uint64_t n_entries, read_bytes, n_kept, kept_bytes;
};

static bool starts_with(int fd, const char *magic)
{
	char start[8] = "";

	return pread(fd, start, sizeof(start) - 1, 0) > 0 && text_after(start, magic);
}

static bool is_tar(const char *path)
{
	static const char magic[] = "ustar";
	struct input *input = NULL;
	const uint8_t *data;
	size_t size;
	/* JSON may have that word anywhere, but never ends a name with a NUL. */
	bool found = !input_open(path, &input, NULL) &&
		     !input_peek(input, TAR_MAGIC_OFFSET + sizeof(magic), &data, &size, NULL) &&
		     size > TAR_MAGIC_OFFSET && memchr(data, 0, TAR_MAGIC_OFFSET) &&
		     text_after((const char *)data + TAR_MAGIC_OFFSET, magic);

	input_free(input);
	return found;
}

bool unpack_is_archive(const char *path)
{
	struct stat info;
	int fd =
		!stat(path, &info) && S_ISREG(info.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	bool found;

	if (fd < 0)
		return false;
	found = starts_with(fd, ZIP_MAGIC) || starts_with(fd, XZ_MAGIC) ||
		starts_with(fd, ZSTD_MAGIC) || starts_with(fd, BZIP2_MAGIC) || is_tar(path);
	close(fd);
	return found;
}

static ssize_t read_file(void *context, void *data, size_t size)
{
	const struct unpacker *unpacker = context;
	ssize_t count = read(unpacker->fd, data, size);

	return count < 0 ? -errno : count;
}

static la_ssize_t lend_block(struct archive *archive UNUSED, void *context, const void **block)
{
	struct unpacker *unpacker = context;
	const uint8_t *data = NULL;

	input_consume(unpacker->input, unpacker->lent_bytes);
	unpacker->lent_bytes = 0;
	unpacker->input_status = input_peek(unpacker->input, BLOCK_BYTES, &data,
					    &unpacker->lent_bytes, unpacker->err);
	*block = data;
	return unpacker->input_status ? -1 : (la_ssize_t)unpacker->lent_bytes;
}

static void show_progress(struct unpacker *unpacker)
{
	int percent = (int)(100 * lseek(unpacker->fd, 0, SEEK_CUR) / unpacker->size);

	if (percent != unpacker->percent)
		notice_emit(unpacker->options->notifier, NOTICE_PROGRESS, "unpacked %d%% of %s",
			    percent, unpacker->options->name);
	unpacker->percent = percent;
}

static enum pmuinfo_status archive_failure(struct unpacker *unpacker)
{
	if (unpacker->input_status)
		return unpacker->input_status;
	return error_set(unpacker->err, PMUINFO_ERR_FORMAT, 0,
			 "cannot unpack %s as a tar or zip archive: %s", unpacker->options->name,
			 call.archive_error_string(unpacker->archive) ?: "it is cut off");
}

static enum pmuinfo_status too_large(struct unpacker *unpacker, const char *limit, const char *what)
{
	return error_set(unpacker->err, PMUINFO_ERR_LIMIT, 0, "%s has more than %s %s",
			 unpacker->options->name, limit, what);
}

static enum pmuinfo_status copy_data(struct unpacker *unpacker, FILE *file, const char *path)
{
	char block[BLOCK_BYTES];
	la_ssize_t size;

	while ((size = call.archive_read_data(unpacker->archive, block, sizeof(block))) > 0) {
		unpacker->kept_bytes += (uint64_t)size;
		if (unpacker->kept_bytes > UNPACK_MAX_KEPT_BYTES)
			return too_large(unpacker, number_size(UNPACK_MAX_KEPT_BYTES).text,
					 "of tables");
		if (!fwrite(block, (size_t)size, 1, file))
			return error_system(unpacker->err, errno, "cannot write %s", path);
	}
	return size ? archive_failure(unpacker) : PMUINFO_OK;
}

static enum pmuinfo_status count_kept(struct unpacker *unpacker, uint64_t n_more)
{
	unpacker->n_kept += n_more;
	if (unpacker->n_kept <= UNPACK_MAX_KEPT_FILES)
		return PMUINFO_OK;
	return too_large(unpacker, number_grouped(UNPACK_MAX_KEPT_FILES).text,
			 "tables and folders");
}

/* Folders take room too. All on the way to a new one are counted, though some may exist. */
static enum pmuinfo_status keep_folder(struct unpacker *unpacker, const char *path)
{
	uint64_t depth = 0;

	if (!access(path, F_OK))
		return PMUINFO_OK;
	for (const char *c = path + strlen(unpacker->options->folder); *c; c++)
		depth += *c == '/';
	return count_kept(unpacker, depth) ?: folder_create(path, unpacker->err);
}

static enum pmuinfo_status keep_file(struct unpacker *unpacker, const char *name)
{
	char path[PATH_MAX], *slash;
	enum pmuinfo_status status;
	FILE *file;

	if (snprintf(path, sizeof(path), "%s/%s", unpacker->options->folder, name) >= PATH_MAX)
		return error_system(unpacker->err, ENAMETOOLONG, "%s: cannot unpack '%.80s'",
				    unpacker->options->name, name);
	slash = strrchr(path, '/');
	*slash = '\0';
	status = count_kept(unpacker, 1) ?: keep_folder(unpacker, path);
	*slash = '/';
	if (status)
		return status;
	file = fopen(path, "we");
	if (!file)
		return error_system(unpacker->err, errno, "cannot write %s", path);
	status = copy_data(unpacker, file, path);
	if (fclose(file) && !status)
		status = error_system(unpacker->err, errno, "cannot write %s", path);
	return status;
}

static bool leads_outside(const char *path)
{
	return *path == '/' || text_equal(path, "..") || text_after(path, "../") ||
	       strstr(path, "/../") || text_ends_with(path, "/..");
}

static enum pmuinfo_status take_entry(struct unpacker *unpacker, struct archive_entry *entry)
{
	const struct unpack_options *options = unpacker->options;
	const char *path = text_or_empty(call.archive_entry_pathname(entry));
	uint64_t size = (uint64_t)call.archive_entry_size(entry);

	if (options->deferred && signals_are_waiting(options->deferred))
		return error_system(unpacker->err, EINTR, "cannot unpack %s", options->name);
	if (++unpacker->n_entries > UNPACK_MAX_ENTRIES)
		return too_large(unpacker, number_grouped(UNPACK_MAX_ENTRIES).text, "entries");
	if (size > UNPACK_MAX_READ_BYTES - unpacker->read_bytes)
		return too_large(unpacker, number_size(UNPACK_MAX_READ_BYTES).text, "in it");
	unpacker->read_bytes += size;
	show_progress(unpacker);
	if (leads_outside(path))
		return error_set(unpacker->err, PMUINFO_ERR_FORMAT, 0,
				 "%s: the path '%.200s' leads outside the archive", options->name,
				 path);
	if (call.archive_entry_filetype(entry) == AE_IFDIR || !options->is_wanted(path))
		return PMUINFO_OK;
	if (call.archive_entry_filetype(entry) == AE_IFREG && !call.archive_entry_hardlink(entry))
		return keep_file(unpacker, path);
	notice_emit(options->notifier, NOTICE_WARNING, "%s/%s: skipped: it is no regular file",
		    options->name, path);
	return PMUINFO_OK;
}

static int open_archive(struct unpacker *unpacker)
{
	struct archive *archive = unpacker->archive;

	call.archive_read_support_filter_bzip2(archive);
	call.archive_read_support_filter_xz(archive);
	call.archive_read_support_filter_zstd(archive);
	call.archive_read_support_format_tar(archive);
	/* Read as a stream, a zip file that is cut between two entries would pass for whole. */
	call.archive_read_support_format_zip_seekable(archive);
	if (unpacker->input)
		return call.archive_read_open(archive, unpacker, NULL, lend_block, NULL);
	return call.archive_read_open_fd(archive, unpacker->fd, BLOCK_BYTES);
}

/* libarchive takes a tar file that is cut between two entries for whole. */
static bool lacks_end_mark(struct archive *archive)
{
	return (call.archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
	       call.archive_filter_bytes(archive, 0) == call.archive_read_header_position(archive);
}

static enum pmuinfo_status read_entries(struct unpacker *unpacker)
{
	enum pmuinfo_status status = PMUINFO_OK;
	int result = open_archive(unpacker);
	struct archive_entry *entry;
	const void *block;

	while (!status && result == ARCHIVE_OK) {
		result = call.archive_read_next_header(unpacker->archive, &entry);
		/* A warning is about a name that the locale cannot spell. */
		if (result == ARCHIVE_WARN)
			result = ARCHIVE_OK;
		if (result == ARCHIVE_OK)
			status = take_entry(unpacker, entry);
	}
	if (status || result != ARCHIVE_EOF || lacks_end_mark(unpacker->archive))
		return status ?: archive_failure(unpacker);
	/* gzip's checksum comes after the last entry. */
	while (unpacker->lent_bytes && lend_block(NULL, unpacker, &block) > 0)
		;
	return unpacker->input_status;
}

static enum pmuinfo_status open_file(struct unpacker *unpacker, const char *path)
{
	const char *name = unpacker->options->name;
	struct stat info;

	unpacker->fd = open(path, O_RDONLY | O_CLOEXEC);
	if (unpacker->fd < 0 || fstat(unpacker->fd, &info))
		return error_system(unpacker->err, errno, "cannot read %s", name);
	unpacker->size = MAX(info.st_size, (off_t)1);
	if (!starts_with(unpacker->fd, GZIP_MAGIC))
		return PMUINFO_OK;
	return input_open_reader(name, read_file, unpacker, &unpacker->input, unpacker->err);
}

enum pmuinfo_status unpack(const char *path, const struct unpack_options *options,
			   struct pmuinfo_error *err)
{
	struct unpacker unpacker = { .options = options, .err = err };
	enum pmuinfo_status status = library_load("libarchive.so.13", functions, err);

	if (status) {
		error_hint(err, "install libarchive, or unpack %s and import the folder",
			   options->name);
		return status;
	}
	unpacker.archive = call.archive_read_new();
	if (!unpacker.archive)
		return error_no_memory(err);
	status = open_file(&unpacker, path) ?: read_entries(&unpacker);
	notice_end_progress(options->notifier);
	call.archive_read_free(unpacker.archive);
	input_free(unpacker.input);
	if (unpacker.fd >= 0)
		close(unpacker.fd);
	return status;
}
