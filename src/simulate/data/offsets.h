/* Many offsets in one object, in little room: their bounds, and a stride that all of them keep. */
#ifndef PMUINFO_SIMULATE_DATA_OFFSETS_H
#define PMUINFO_SIMULATE_DATA_OFFSETS_H

#include "base/util.h"

struct offsets {
	uint64_t least;
	uint64_t greatest;
	uint64_t stride; /* the greatest common divisor of their differences */

	/* These test for a multiple of the stride without a division (Granlund and Montgomery). */
	uint64_t inverse;
	uint64_t limit;
	unsigned int shift;
};

static inline uint64_t common_divisor(uint64_t a, uint64_t b)
{
	while (b) {
		uint64_t rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

static inline struct offsets offsets_of(uint64_t first)
{
	return (struct offsets){ first, first, .inverse = 1 };
}

static inline void offsets_set_stride(struct offsets *offsets, uint64_t stride)
{
	uint64_t odd;

	offsets->stride = stride;
	offsets->shift = (unsigned int)__builtin_ctzll(stride);
	offsets->limit = UINT64_MAX / stride;
	offsets->inverse = odd = stride >> offsets->shift;
	/* Each of Newton's steps doubles the bits that are right. */
	while (offsets->inverse * odd != 1)
		offsets->inverse *= 2 - offsets->inverse * odd;
}

static inline void offsets_add(struct offsets *offsets, uint64_t offset)
{
	uint64_t distance = offset - offsets->least, product;

	if (__builtin_expect(offset < offsets->least, false)) {
		distance = -distance;
		offsets->least = offset;
	}
	offsets->greatest = MAX(offsets->greatest, offset);
	product = distance * offsets->inverse;
	if (__builtin_expect((product >> offsets->shift | product << (-offsets->shift & 63)) >
				     offsets->limit,
			     false))
		offsets_set_stride(offsets, common_divisor(offsets->stride, distance));
}

static inline void offsets_merge(struct offsets *offsets, const struct offsets *more)
{
	offsets_add(offsets, more->least);
	offsets_add(offsets, more->least + more->stride);
	offsets_add(offsets, more->greatest);
}

#endif
