#include "engine/sample/ring.h"

#include <unistd.h>

int ring_map(struct host *host, int fd, size_t data_bytes, struct ring *out)
{
	size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE), size = page_bytes;
	void *mapping;
	int result;

	while (size < data_bytes)
		size *= 2;
	/* Writable, so that the kernel heeds our tail and never overwrites what is unread. */
	result = host_perf_map(host, fd, page_bytes + size, true, &mapping);
	if (result < 0)
		return result;
	*out = (struct ring){
		.control = mapping,
		.mapped_bytes = page_bytes + size,
		.data = (const uint8_t *)mapping + page_bytes,
		.data_bytes = size,
	};
	return 0;
}

void ring_unmap(struct host *host, struct ring *ring)
{
	host_perf_unmap(host, ring->control, ring->mapped_bytes);
	*ring = (struct ring){ 0 };
}

void ring_begin(struct ring *ring)
{
	if (ring->control)
		ring->head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

bool ring_next(struct ring *ring, struct ring_scratch *scratch, struct perf_record *out)
{
	uint64_t unread = ring->head - ring->tail;
	size_t offset, to_end;
	struct cursor cursor;

	if (!unread)
		return false;
	offset = ring->tail & (ring->data_bytes - 1);
	to_end = ring->data_bytes - offset;
	cursor = cursor_native(ring->data + offset, MIN(unread, to_end));
	if (!perf_record_next(&cursor, out)) {
		/* Records are aligned to 8 bytes, so a header itself never wraps. */
		bool wraps = to_end >= PERF_RECORD_HEADER_BYTES && out->size > to_end &&
			     out->size <= MIN(unread, ring->data_bytes);

		if (!wraps) {
			ring->tail = ring->head;
			return false;
		}
		memcpy(scratch->bytes, ring->data + offset, to_end);
		memcpy(scratch->bytes + to_end, ring->data, out->size - to_end);
		cursor = cursor_native(scratch->bytes, out->size);
		perf_record_next(&cursor, out);
	}
	ring->tail += out->size;
	return true;
}

uint64_t ring_release(struct ring *ring)
{
	uint64_t former_tail, used;

	if (!ring->control)
		return UINT64_MAX;
	/* The head is read last, or the ring could fill unseen between the two steps. */
	former_tail = __atomic_exchange_n(&ring->control->data_tail, ring->tail, __ATOMIC_SEQ_CST);
	used = __atomic_load_n(&ring->control->data_head, __ATOMIC_SEQ_CST) - former_tail;
	ring->was_full |= used + PERF_RECORD_MAX_BYTES > ring->data_bytes;
	return sub_saturating(ring->data_bytes, used);
}
