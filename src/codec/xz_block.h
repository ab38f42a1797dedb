/* Reading one xz stream that is whole in memory. */
#ifndef PMUINFO_CODEC_XZ_BLOCK_H
#define PMUINFO_CODEC_XZ_BLOCK_H

#include "base/buffer.h"

/*
 * Appends to `out`. Returns 0, -ENOMEM, -EINVAL for damaged data, or -EFBIG if the result or the
 * decoder's own memory would pass max_bytes.
 */
int xz_block_inflate(const void *data, size_t size, size_t max_bytes, struct buffer *out);

#endif
