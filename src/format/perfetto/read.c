/* A file, and the compressed blocks in it, as packets. */
#include <inttypes.h>

#include "base/cursor.h"
#include "codec/zlib_block.h"
#include "codec/zstd_stream.h"
#include "format/perfetto/packet.h"

#define MAX_HEADER_BYTES 11
#define SCRATCH_BYTES (32 * KIB)
#define MAX_UNPACKED_BYTES (8 * PERFETTO_MAX_PACKET_BYTES)
#define PACKETS_TO_RECOGNISE 8

/* The memory of one unpacked packet. Few need more than the first block. */
struct scratch {
	uint64_t block[SCRATCH_BYTES / sizeof(uint64_t)];
	size_t used_bytes;
	struct arena more;
	bool is_exhausted; /* MAX_UNPACKED_BYTES was not enough */
};

struct file {
	struct reader reader;
	struct scratch scratch;
	struct buffer inflated;
	struct zstd_stream *zstd;
	uint64_t inflated_bytes; /* of all blocks so far */
	bool only_measures;
};

static void *scratch_allocate(void *context, size_t size)
{
	struct scratch *scratch = context;
	size_t start = scratch->used_bytes;

	if (size > MAX_UNPACKED_BYTES - start) {
		scratch->is_exhausted = true;
		return NULL;
	}
	scratch->used_bytes += (size + 7) & ~(size_t)7;
	if (scratch->used_bytes <= SCRATCH_BYTES)
		return (char *)scratch->block + start;
	return arena_alloc(&scratch->more, 1, size);
}

static void scratch_ignore(void *context UNUSED, void *pointer UNUSED)
{
}

static enum pmuinfo_status too_large(struct pmuinfo_error *err)
{
	return error_set(err, PMUINFO_ERR_LIMIT, 0, "a packet passes the limit of %zu MiB",
			 PERFETTO_MAX_PACKET_BYTES / MIB);
}

static enum pmuinfo_status inflate_packets(struct file *file, const Perfetto__Packet *packet,
					   struct pmuinfo_error *err)
{
	struct cursor zstd = cursor_over(packet->zstd_compressed_packets.data,
					 packet->zstd_compressed_packets.len);
	enum pmuinfo_status status = PMUINFO_OK;
	bool more = zstd.size;

	buffer_set_length(&file->inflated, 0);
	if (packet->has_compressed_packets)
		status = zlib_block_inflate(packet->compressed_packets.data,
					    (uint32_t)packet->compressed_packets.len,
					    PERFETTO_MAX_PACKET_BYTES, &file->inflated, err);
	if (more && !file->zstd && !(file->zstd = zstd_stream_new()))
		return error_no_memory(err);
	while (!status && more && file->inflated.length <= PERFETTO_MAX_PACKET_BYTES)
		status = zstd_stream_inflate(file->zstd, &zstd, &file->inflated, &more, err);
	return !status && file->inflated.length > PERFETTO_MAX_PACKET_BYTES ? too_large(err)
									    : status;
}

/* Sets *holds_packets if there are then some in file->inflated; NULL if there must be none. */
static enum pmuinfo_status take_packet(struct file *file, struct cursor bytes, bool *holds_packets,
				       struct pmuinfo_error *err)
{
	struct reader *reader = &file->reader;
	const Perfetto__Packet *packet;

	if (file->scratch.used_bytes > SCRATCH_BYTES)
		arena_free(&file->scratch.more);
	file->scratch.used_bytes = 0;
	packet = perfetto__packet__unpack(&reader->allocator, bytes.size, bytes.data);
	if (packet && !file->only_measures)
		reader_take_packet(reader, packet);
	if (!trace_source_check(&reader->source, !file->scratch.more.failed))
		return reader->source.status;
	if (file->scratch.is_exhausted)
		return error_set(err, PMUINFO_ERR_LIMIT, 0,
				 "a packet passes the limit of %zu MiB once it is unpacked",
				 MAX_UNPACKED_BYTES / MIB);
	if (!packet)
		return error_set(err, PMUINFO_ERR_FORMAT, 0, "a packet is damaged");
	if (!packet->has_compressed_packets && !packet->has_zstd_compressed_packets)
		return PMUINFO_OK;
	if (!holds_packets)
		return error_set(err, PMUINFO_ERR_FORMAT, 0, "packets are compressed twice");
	*holds_packets = true;
	return inflate_packets(file, packet, err);
}

/* The limit is that of gzip. Without one, a few kilobytes could keep us busy for hours. */
static enum pmuinfo_status count_inflated(struct file *file, uint64_t read_bytes,
					  struct pmuinfo_error *err)
{
	file->inflated_bytes += file->inflated.length;
	if (file->inflated_bytes <=
	    INPUT_INFLATION_ALLOWANCE_BYTES + read_bytes * INPUT_MAX_INFLATION)
		return PMUINFO_OK;
	return error_set(
		err, PMUINFO_ERR_LIMIT, 0,
		"the compressed packets grow past the limit of %zu MiB plus %d times their size",
		INPUT_INFLATION_ALLOWANCE_BYTES / MIB, INPUT_MAX_INFLATION);
}

static enum pmuinfo_status take_inflated(struct file *file, struct pmuinfo_error *err)
{
	struct cursor cursor = cursor_over(file->inflated.data, file->inflated.length);
	enum pmuinfo_status status = PMUINFO_OK;

	while (!status && cursor_left(&cursor)) {
		uint8_t tag = cursor_u8(&cursor);
		struct cursor packet = cursor_split(&cursor, cursor_varint(&cursor));

		if (tag != PACKET_TAG || cursor.failed)
			return error_set(err, PMUINFO_ERR_FORMAT, 0,
					 "the compressed data is not whole packets");
		status = take_packet(file, packet, NULL, err);
	}
	return status;
}

/* Of the next packet with its header; that header's size is the cursor's offset. */
static enum pmuinfo_status measure_packet(struct cursor *cursor, size_t *size,
					  struct pmuinfo_error *err)
{
	uint64_t length;

	if (cursor_u8(cursor) != PACKET_TAG)
		return error_set(err, PMUINFO_ERR_FORMAT, 0, "expected a packet");
	length = cursor_varint(cursor);
	if (length > PERFETTO_MAX_PACKET_BYTES)
		return too_large(err);
	*size = cursor->offset + length;
	return PMUINFO_OK;
}

static enum pmuinfo_status read_packet(struct file *file, struct input *input, bool *ended,
				       struct pmuinfo_error *err)
{
	size_t at_hand, size = 0;
	const uint8_t *data;
	enum pmuinfo_status status = input_peek(input, MAX_HEADER_BYTES, &data, &at_hand, err);
	struct cursor header = cursor_over(data, at_hand);
	bool holds_packets = false;

	*ended = !at_hand;
	if (status || *ended)
		return status;
	status = measure_packet(&header, &size, err);
	if (!status && size > at_hand) {
		status = input_peek(input, size, &data, &at_hand, err);
		if (status)
			return status;
	}
	if (!status && (header.failed || size > at_hand))
		status = error_set(err, PMUINFO_ERR_FORMAT, 0, "the trace is cut short");
	if (!status)
		status = take_packet(file, cursor_over(data + header.offset, size - header.offset),
				     &holds_packets, err);
	if (!status && holds_packets)
		status = count_inflated(file, input_offset(input) + size, err);
	if (!status && holds_packets && !file->only_measures)
		status = take_inflated(file, err);
	if (!status)
		input_consume(input, size);
	else if (!file->reader.source.status)
		error_prefix(err, "%s: byte %" PRIu64, input_name(input), input_offset(input));
	return status;
}

static struct file *file_new(struct record_sink *sink, struct pmuinfo_error *err)
{
	struct file *file = calloc(1, sizeof(*file));

	if (!file)
		return NULL;
	file->reader.source = (struct trace_source){ .sink = sink, .err = err };
	file->reader.allocator =
		(ProtobufCAllocator){ scratch_allocate, scratch_ignore, &file->scratch };
	return file;
}

/* Frees it, and returns the reader's first failure. */
static enum pmuinfo_status file_end(struct file *file)
{
	enum pmuinfo_status status = reader_end(&file->reader);

	arena_free(&file->scratch.more);
	buffer_free(&file->inflated);
	zstd_stream_free(file->zstd);
	free(file);
	return status;
}

enum pmuinfo_status perfetto_read(struct input *input, struct record_sink *sink,
				  struct pmuinfo_error *err)
{
	struct file *file = file_new(sink, err);
	enum pmuinfo_status status = PMUINFO_OK;
	bool ended = false;

	if (!file)
		return error_no_memory(err);
	while (!status && !ended)
		status = read_packet(file, input, &ended, err);
	return file_end(file) ?: status;
}

uint64_t perfetto_unpacked_size(struct input *input, uint64_t max_bytes)
{
	struct file *file = file_new(NULL, NULL);
	bool ended = false;
	uint64_t size = 0;

	if (!file)
		return 0;
	file->only_measures = true;
	while (!ended && size <= max_bytes && read_packet(file, input, &ended, NULL) == PMUINFO_OK)
		size = input_offset(input) + file->inflated_bytes;
	file_end(file);
	return size;
}

/*
 * Whether these are fields, as far as they go. Sets *is_telling at one that the first message of
 * a pprof profile, which has the same tag, cannot have.
 */
static bool has_fields(struct cursor packet, bool is_whole, bool *is_telling)
{
	while (cursor_left(&packet)) {
		uint64_t tag = cursor_varint(&packet), type = tag & 7;

		if (type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
			cursor_take(&packet, cursor_varint(&packet));
		else if (type == PROTOBUF_C_WIRE_TYPE_VARINT)
			cursor_varint(&packet);
		else
			return false;
		*is_telling = *is_telling || type || tag >> 3 > 2;
	}
	return !packet.failed || !is_whole;
}

bool perfetto_recognise(const uint8_t *start, size_t size)
{
	struct cursor cursor = cursor_over(start, size);
	bool is_telling = false, is_binary = false;
	size_t n_packets = 0;

	for (; n_packets < PACKETS_TO_RECOGNISE && cursor_left(&cursor); n_packets++) {
		uint8_t tag = cursor_u8(&cursor);
		uint64_t length = cursor_varint(&cursor), at_hand = cursor_left(&cursor);

		if (tag != PACKET_TAG || !has_fields(cursor_split(&cursor, MIN(length, at_hand)),
						     length <= at_hand, &is_telling))
			break;
	}
	/* The tag is also a line feed, with which text may start. */
	for (size_t i = 0; i < cursor.offset && !is_binary; i++)
		is_binary = start[i] < '\t';
	return n_packets && is_telling && is_binary;
}
