#include "base/utf8.h"

#include <string.h>

#define FIRST_HALF 0xd800
#define SECOND_HALF 0xdc00
#define HALF_BITS 10

static bool is_half(uint32_t code, uint32_t half)
{
	return code >> HALF_BITS == half >> HALF_BITS;
}

static bool is_character(uint32_t code)
{
	return code <= 0x10ffff && !is_half(code, FIRST_HALF) && !is_half(code, SECOND_HALF);
}

size_t utf8_length(const char *text, size_t size)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	size_t length;
	uint32_t code;

	if (!size)
		return 0;
	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return 0;
	length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
	if (length > size)
		return 0;
	code = bytes[0] & (0x7fU >> length);
	for (size_t i = 1; i < length; i++) {
		if (!utf8_continues(text[i]))
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	return code >= smallest[length] && is_character(code) ? length : 0;
}

size_t utf8_mark_length(const void *text, size_t size)
{
	size_t length = strlen(UTF8_BYTE_ORDER_MARK);

	return size >= length && memcmp(text, UTF8_BYTE_ORDER_MARK, length) == 0 ? length : 0;
}

char *utf8_put(char *out, uint32_t code)
{
	static const uint8_t leads[] = { 0, 0, 0xc0, 0xe0, 0xf0 };
	size_t length;

	if (!is_character(code))
		code = UTF8_REPLACEMENT;
	length = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
	for (size_t i = length - 1; i > 0; i--, code >>= 6)
		out[i] = (char)(0x80 | (code & 0x3f));
	out[0] = (char)(leads[length] | code);
	return out + length;
}

uint32_t utf8_join_pair(uint32_t first, uint32_t second)
{
	if (!is_half(first, FIRST_HALF) || !is_half(second, SECOND_HALF))
		return 0;
	return 0x10000 + ((first - FIRST_HALF) << HALF_BITS) + (second - SECOND_HALF);
}
