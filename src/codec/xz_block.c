#include "codec/xz_block.h"

#include <errno.h>
#include <lzma.h>

#define STEP_BYTES (256 * KIB)

int xz_block_inflate(const void *data, size_t size, size_t max_bytes, struct buffer *out)
{
	lzma_stream xz = { .next_in = data, .avail_in = size };
	lzma_ret result = lzma_stream_decoder(&xz, max_bytes, 0);

	while (result == LZMA_OK && xz.total_out <= max_bytes) {
		xz.next_out = (uint8_t *)buffer_reserve(out, STEP_BYTES);
		xz.avail_out = STEP_BYTES;
		result = xz.next_out ? lzma_code(&xz, LZMA_FINISH) : LZMA_MEM_ERROR;
		if (xz.next_out)
			buffer_set_length(out, out->length + STEP_BYTES - xz.avail_out);
	}
	lzma_end(&xz);
	if (result == LZMA_MEM_ERROR)
		return -ENOMEM;
	if (result == LZMA_MEMLIMIT_ERROR || xz.total_out > max_bytes)
		return -EFBIG;
	return result == LZMA_STREAM_END ? 0 : -EINVAL;
}
