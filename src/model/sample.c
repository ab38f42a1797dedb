#include "model/sample.h"

#include "base/cursor.h"

#define NOTE_GNU_BUILD_ID 3

struct build_id build_id_of(const void *bytes, size_t size)
{
	struct build_id id = { .size = (uint8_t)MIN(size, BUILD_ID_MAX_BYTES) };

	memcpy(id.bytes, bytes, id.size);
	return id;
}

static const void *take_note_field(struct cursor *cursor, uint64_t size)
{
	return cursor_take(cursor, (size + 3) / 4 * 4);
}

struct build_id build_id_from_notes(struct cursor cursor)
{
	while (cursor_left(&cursor)) {
		uint32_t owner_size = cursor_u32(&cursor);
		uint32_t id_size = cursor_u32(&cursor);
		uint32_t type = cursor_u32(&cursor);
		const void *owner = take_note_field(&cursor, owner_size);
		const void *id = take_note_field(&cursor, id_size);

		if (owner && id && type == NOTE_GNU_BUILD_ID && owner_size == sizeof("GNU") &&
		    memcmp(owner, "GNU", sizeof("GNU")) == 0)
			return build_id_of(id, id_size);
	}
	return (struct build_id){ 0 };
}

bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return memcmp(a->bytes, b->bytes, sizeof(a->bytes)) == 0;
}

struct build_id_text build_id_hex(const struct build_id *id)
{
	static const char digits[] = "0123456789abcdef";
	struct build_id_text hex = { 0 };

	for (size_t i = 0; i < id->size; i++) {
		hex.text[2 * i] = digits[id->bytes[i] >> 4];
		hex.text[2 * i + 1] = digits[id->bytes[i] & 0xf];
	}
	return hex;
}

bool mapping_may_be_of(const struct mapping *mapping, const struct stat *file)
{
	/* For a file server whose clock is ahead. A build that reuses the inode takes longer. */
	const uint64_t slack_ns = 10 * NS_PER_MS;
	/*
	 * `cp -p` can set any mtime, so ctime is safer. But deleting a file moves its ctime too,
	 * and with no inode to compare, the file may be a later copy of the right one.
	 */
	uint64_t written_ns =
		timespec_ns(mapping->inode && file->st_nlink ? file->st_ctim : file->st_mtim);

	/* Devices are not compared: overlayfs and btrfs give stat(2) other numbers than perf. */
	if (mapping->inode && mapping->inode != file->st_ino)
		return false;
	return !mapping->latest_unix_ns ||
	       written_ns <= add_saturating(mapping->latest_unix_ns, slack_ns);
}
