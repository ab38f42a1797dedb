/* Numbers to and from text, alike in every locale. A parser takes the whole text or fails. */
#ifndef PMUINFO_BASE_NUMBER_H
#define PMUINFO_BASE_NUMBER_H

#include "base/util.h"

/* Decimal, or hex after 0x. A leading 0 does not mean octal. */
bool number_parse_u64(const char *text, uint64_t *out);
bool number_parse_i64(const char *text, int64_t *out);
/* Hex, with or without 0x. */
bool number_parse_hex(const char *text, uint64_t *out);
/* Finite numbers only. */
bool number_parse_real(const char *text, double *out);
/* As strtod() in the C locale. */
double number_scan_real(const char *text, const char **end);
/* "1.5" (in units of unit_ns), or with one of the suffixes ns, us, ms, s, m, h. */
bool number_parse_duration(const char *text, uint64_t unit_ns, uint64_t *out_ns);
/* Bytes, with an optional K, M or G (powers of 1024), then an optional B or iB. */
bool number_parse_size(const char *text, uint64_t *out_bytes);

/* Returned by value, so that a call can stand in an argument list: number_u64(n).text */
struct number_text {
	char text[48];
};

struct number_text number_u64(uint64_t value);
struct number_text number_i64(int64_t value);
struct number_text number_hex(uint64_t value); /* 0x3f24 */
/* The fewest digits that read back to the same value. */
struct number_text number_real(double value);
/* As "%.*f" with at most 9 decimals, but several times faster, and a half rounds up. */
struct number_text number_fixed(double value, int decimals);

/* For people: 1,234,567 and 1,234.50 */
struct number_text number_grouped(uint64_t value);
struct number_text number_grouped_real(double value, int decimals);
/* For people: about three significant digits, as in 12.3 ms and 1.50 MiB */
struct number_text number_duration(double ns);
struct number_text number_size(double bytes);

#endif
