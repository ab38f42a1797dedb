#include "codec/input.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>

#include "base/compat.h"
#include "base/temporary.h"
#include "base/text.h"
#include "base/utf8.h"

#define CHUNK_BYTES (64 * KIB)
#define UTF16_MAX_BYTES 4
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

/* Bytes that were produced, and of which those before `start` are used up. */
struct window {
	struct buffer bytes;
	size_t start;
	bool ended;
};

/* The file's bytes pass through the stages that apply: gunzip, then UTF-16 to UTF-8. */
struct input {
	char *name;
	int fd;
	bool regular;
	const uint8_t *memory;
	input_read_fn *reader;
	void *reader_context;
	bool is_part; /* of the file, from part_start */
	uint64_t part_start;
	uint64_t file_size;
	uint64_t file_offset;
	struct window raw;

	bool sniffed;
	bool gzipped;
	bool member_ended;
	z_stream zlib;
	uint64_t inflated_bytes;
	struct window inflated;

	bool utf16;
	iconv_t converter;
	struct window decoded;

	uint64_t offset;
	struct pmuinfo_error failure;
};

static size_t window_size(const struct window *window)
{
	return window->bytes.length - window->start;
}

static const uint8_t *window_data(const struct window *window)
{
	return (const uint8_t *)buffer_text(&window->bytes) + window->start;
}

/* Room for one more chunk. Moves the unused bytes to the front when that is cheap. */
static uint8_t *window_room(struct window *window)
{
	size_t size = window_size(window);

	if (window->start && window->start >= size) {
		memcpy(window->bytes.data, window->bytes.data + window->start, size);
		buffer_set_length(&window->bytes, size);
		window->start = 0;
	}
	return (uint8_t *)buffer_reserve(&window->bytes, CHUNK_BYTES);
}

static void window_extend(struct window *window, size_t size)
{
	buffer_set_length(&window->bytes, window->bytes.length + size);
}

static enum pmuinfo_status fill_raw(struct input *input)
{
	uint8_t *room = window_room(&input->raw);
	size_t left = MIN(CHUNK_BYTES, input->file_size - input->file_offset);
	ssize_t got;

	if (!room)
		return error_no_memory(&input->failure);
	if (input->reader) {
		got = input->reader(input->reader_context, room, CHUNK_BYTES);
		errno = got < 0 ? (int)-got : 0;
	} else if (input->is_part) {
		got = pread(input->fd, room, left, (off_t)(input->part_start + input->file_offset));
	} else if (input->fd < 0) {
		got = (ssize_t)left;
		if (got)
			memcpy(room, input->memory + input->file_offset, (size_t)got);
	} else {
		got = TEMP_FAILURE_RETRY(read(input->fd, room, CHUNK_BYTES));
	}
	if (got < 0)
		return error_system(&input->failure, errno, "cannot read '%s'", input->name);
	window_extend(&input->raw, (size_t)got);
	input->file_offset += (uint64_t)got;
	input->raw.ended = got == 0;
	return PMUINFO_OK;
}

static enum pmuinfo_status check_inflation(struct input *input, int result)
{
	uint64_t position = input->file_offset - window_size(&input->raw);

	if (result == Z_MEM_ERROR)
		return error_no_memory(&input->failure);
	if (result != Z_OK && result != Z_STREAM_END)
		return error_set(&input->failure, PMUINFO_ERR_FORMAT, 0,
				 "%s: offset %" PRIu64 ": the gzip data is %s", input->name,
				 position, result == Z_BUF_ERROR ? "cut short" : "corrupt");
	if (input->inflated_bytes >
	    INPUT_INFLATION_ALLOWANCE_BYTES + position * INPUT_MAX_INFLATION)
		return error_set(&input->failure, PMUINFO_ERR_LIMIT, 0,
				 "%s: offset %" PRIu64
				 ": the gzip data grows past the limit of %zu "
				 "MiB plus %d times its size",
				 input->name, position, INPUT_INFLATION_ALLOWANCE_BYTES / MIB,
				 INPUT_MAX_INFLATION);
	return PMUINFO_OK;
}

static enum pmuinfo_status fill_inflated(struct input *input)
{
	z_stream *zlib = &input->zlib;
	int result;

	if (!window_size(&input->raw) && !input->raw.ended)
		return fill_raw(input);
	if (input->member_ended) {
		/* Another member may follow, or the zeros that pad a block. */
		input->inflated.ended = !window_size(&input->raw) || !*window_data(&input->raw);
		if (input->inflated.ended)
			return PMUINFO_OK;
		inflateReset(zlib);
	}
	zlib->next_out = window_room(&input->inflated);
	if (!zlib->next_out)
		return error_no_memory(&input->failure);
	zlib->avail_out = CHUNK_BYTES;
	zlib->next_in = window_data(&input->raw);
	zlib->avail_in = (uInt)window_size(&input->raw);
	result = inflate(zlib, Z_NO_FLUSH);
	input->raw.start = input->raw.bytes.length - zlib->avail_in;
	window_extend(&input->inflated, CHUNK_BYTES - zlib->avail_out);
	input->inflated_bytes += CHUNK_BYTES - zlib->avail_out;
	input->member_ended = result == Z_STREAM_END;
	return check_inflation(input, result);
}

static struct window *plain_window(struct input *input)
{
	return input->gzipped ? &input->inflated : &input->raw;
}

static enum pmuinfo_status fill_plain(struct input *input)
{
	return input->gzipped ? fill_inflated(input) : fill_raw(input);
}

/* Half of a pair, and a character that the file's end cuts, become U+FFFD. */
static enum pmuinfo_status fill_decoded(struct input *input)
{
	struct window *from = plain_window(input);
	size_t n_in = window_size(from), n_out = CHUNK_BYTES - sizeof(UTF8_REPLACEMENT_TEXT);
	char *in = (char *)window_data(from), *room, *out;

	if (n_in < (from->ended ? 1 : UTF16_MAX_BYTES)) {
		input->decoded.ended = from->ended;
		return from->ended ? PMUINFO_OK : fill_plain(input);
	}
	room = out = (char *)window_room(&input->decoded);
	if (!room)
		return error_no_memory(&input->failure);
	if (iconv(input->converter, &in, &n_in, &out, &n_out) == (size_t)-1 &&
	    (errno == EILSEQ || (errno == EINVAL && from->ended))) {
		out = stpcpy(out, UTF8_REPLACEMENT_TEXT);
		n_in -= MIN(n_in, 2);
	}
	from->start = from->bytes.length - n_in;
	window_extend(&input->decoded, (size_t)(out - room));
	return PMUINFO_OK;
}

/* What people are likely to try, and would otherwise be told is malformed. */
static enum pmuinfo_status refuse_other_packing(struct input *input)
{
#define MAGIC(text) text, sizeof(text) - 1
	static const struct {
		const char *magic;
		size_t size;
		const char *what;
		const char *remedy;
	} packings[] = {
		{ MAGIC("PK\x03\x04"), "a zip archive or a spreadsheet",
		  "unzip it, or save the sheet as CSV" },
		{ MAGIC("\xfd"
			"7zXZ\0"),
		  "compressed with xz", "unpack it with 'xz -d'" },
		{ MAGIC("\x28\xb5\x2f\xfd"), "compressed with zstd", "unpack it with 'zstd -d'" },
		{ MAGIC("BZh91AY&SY"), "compressed with bzip2", "unpack it with 'bzip2 -d'" },
		{ MAGIC("\xff\xfe\0\0"), "text in UTF-32", "save it as UTF-8" },
	};
#undef MAGIC

	for (size_t i = 0; i < ARRAY_SIZE(packings); i++) {
		if (window_size(&input->raw) < packings[i].size ||
		    memcmp(window_data(&input->raw), packings[i].magic, packings[i].size) != 0)
			continue;
		buffer_set_length(&input->raw.bytes, 0);
		error_fill(&input->failure, PMUINFO_ERR_FORMAT, 0, "'%s' is %s", input->name,
			   packings[i].what);
		error_hint(&input->failure, "%s", packings[i].remedy);
		return PMUINFO_ERR_FORMAT;
	}
	return PMUINFO_OK;
}

static enum pmuinfo_status sniff_packing(struct input *input)
{
	if (window_size(&input->raw) < 2 && !input->raw.ended)
		return fill_raw(input);
	input->sniffed = true;
	if (window_size(&input->raw) < 2 || memcmp(window_data(&input->raw), "\x1f\x8b", 2) != 0)
		return refuse_other_packing(input);
	if (inflateInit2(&input->zlib, GZIP_WINDOW_BITS) != Z_OK)
		return error_no_memory(&input->failure);
	input->gzipped = true;
	return PMUINFO_OK;
}

static struct window *final_window(struct input *input)
{
	return input->utf16 ? &input->decoded : plain_window(input);
}

enum pmuinfo_status input_peek(struct input *input, size_t wanted, const uint8_t **data,
			       size_t *size, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = input->failure.status;
	const struct window *window;

	while (!status && !input->sniffed)
		status = sniff_packing(input);
	window = final_window(input);
	while (!status && window_size(window) < wanted && !window->ended)
		status = input->utf16 ? fill_decoded(input) : fill_plain(input);
	*data = window_data(window);
	*size = window_size(window);
	if (!status || *size >= wanted)
		return PMUINFO_OK;
	if (err)
		*err = input->failure;
	return status;
}

void input_consume(struct input *input, size_t size)
{
	final_window(input)->start += size;
	input->offset += size;
}

enum pmuinfo_status input_expect_text(struct input *input, struct pmuinfo_error *err)
{
	const uint8_t *start;
	size_t size;
	enum pmuinfo_status status = input_peek(input, 3, &start, &size, err);

	if (status || input->offset)
		return status;
	if (utf8_mark_length(start, size)) {
		input_consume(input, utf8_mark_length(start, size));
	} else if (size >= 2 && (!memcmp(start, "\xff\xfe", 2) || !memcmp(start, "\xfe\xff", 2))) {
		input->converter = iconv_open("UTF-8", start[0] == 0xfe ? "UTF-16BE" : "UTF-16LE");
		if ((intptr_t)input->converter == -1)
			return error_system(err, errno, "cannot convert '%s' from UTF-16",
					    input->name);
		input_consume(input, 2);
		input->utf16 = true;
	}
	return PMUINFO_OK;
}

/* What is certain to follow the bytes of the last peek. */
static uint64_t known_unread_bytes(const struct input *input)
{
	if (input_seekable_fd(input) < 0 || input->utf16)
		return 0;
	return sub_saturating(input->file_size, input->file_offset);
}

enum pmuinfo_status input_read_all(struct input *input, size_t max_bytes, struct buffer *out,
				   struct pmuinfo_error *err)
{
	for (size_t total = 0;;) {
		const uint8_t *data;
		size_t size;
		enum pmuinfo_status status = input_peek(input, 1, &data, &size, err);

		if (status || !size)
			return status;
		total += size;
		if (total + known_unread_bytes(input) > max_bytes)
			return error_set(err, PMUINFO_ERR_LIMIT, 0,
					 "%s: larger than the limit of %zu MiB", input->name,
					 max_bytes / MIB);
		buffer_add(out, data, size);
		if (out->failed)
			return error_no_memory(err);
		input_consume(input, size);
	}
}

static struct input *input_new(const char *name)
{
	struct input *input = calloc(1, sizeof(*input));

	if (!input)
		return NULL;
	input->fd = -1;
	input->name = strdup(name);
	if (!input->name) {
		free(input);
		return NULL;
	}
	return input;
}

const char *input_main_file(const char *path, char inner[PATH_MAX])
{
	if (strcmp(path, "-") == 0 || snprintf(inner, PATH_MAX, "%s/data", path) >= PATH_MAX)
		return path;
	return access(inner, F_OK) == 0 ? inner : path;
}

enum pmuinfo_status input_open(const char *path, struct input **out, struct pmuinfo_error *err)
{
	bool standard = text_equal(path, "-");
	struct input *input = input_new(standard ? "standard input" : path);
	enum pmuinfo_status status;
	struct stat info;

	if (!input)
		return error_no_memory(err);
	input->fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
			     : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (input->fd < 0 || fstat(input->fd, &info)) {
		status = error_system(err, errno, "cannot read '%s'", input->name);
		input_free(input);
		return status;
	}
	/* Whoever had standard input before may have read a part, which is then no part of ours. */
	input->regular = S_ISREG(info.st_mode) && (!standard || lseek(input->fd, 0, SEEK_CUR) == 0);
	input->file_size = input->regular ? (uint64_t)info.st_size : 0;
	*out = input;
	return PMUINFO_OK;
}

enum pmuinfo_status input_open_memory(const char *name, const void *data, size_t size,
				      struct input **out, struct pmuinfo_error *err)
{
	struct input *input = input_new(name);

	if (!input)
		return error_no_memory(err);
	input->memory = data;
	input->file_size = size;
	*out = input;
	return PMUINFO_OK;
}

enum pmuinfo_status input_open_reader(const char *name, input_read_fn *reader, void *context,
				      struct input **out, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = input_open_memory(name, NULL, 0, out, err);

	if (!status) {
		(*out)->reader = reader;
		(*out)->reader_context = context;
	}
	return status;
}

static enum pmuinfo_status fill_part(struct input *input, struct input *part, uint64_t size,
				     struct pmuinfo_error *err)
{
	bool copies = input_seekable_fd(input) < 0;

	part->part_start = copies ? 0 : input->offset;
	part->fd = copies ? temporary_open_nameless() : fcntl(input->fd, F_DUPFD_CLOEXEC, 0);
	while (part->fd >= 0) {
		const uint8_t *data;
		size_t at_hand;
		enum pmuinfo_status status = input_peek(input, 1, &data, &at_hand, err);
		ssize_t taken = (ssize_t)MIN(at_hand, size - part->file_size);

		/* Whoever reads on meets any damage again. */
		if (!taken)
			return status == PMUINFO_ERR_FORMAT ? PMUINFO_OK : status;
		if (copies)
			taken = write(part->fd, data, (size_t)taken);
		if (taken < 0)
			break;
		input_consume(input, (size_t)taken);
		part->file_size += (uint64_t)taken;
	}
	return error_system(err, errno, "cannot set aside a part of '%s'", input->name);
}

enum pmuinfo_status input_split(struct input *input, uint64_t size, struct input **out,
				struct pmuinfo_error *err)
{
	struct input *part = input_new(input->name);
	enum pmuinfo_status status;

	if (!part)
		return error_no_memory(err);
	part->is_part = part->sniffed = true;
	status = fill_part(input, part, size, err);
	if (status)
		input_free(part);
	else
		*out = part;
	return status;
}

void input_free(struct input *input)
{
	if (!input)
		return;
	if (input->fd >= 0)
		close(input->fd);
	if (input->gzipped)
		inflateEnd(&input->zlib);
	if (input->utf16)
		iconv_close(input->converter);
	buffer_free(&input->raw.bytes);
	buffer_free(&input->inflated.bytes);
	buffer_free(&input->decoded.bytes);
	free(input->name);
	free(input);
}

const char *input_name(const struct input *input)
{
	return input->name;
}

uint64_t input_offset(const struct input *input)
{
	return input->offset;
}

int input_seekable_fd(const struct input *input)
{
	return input->regular && !input->gzipped ? input->fd : -1;
}

double input_progress(const struct input *input)
{
	if (!input->file_size)
		return -1;
	return MIN(1, (double)input->file_offset / (double)input->file_size);
}
