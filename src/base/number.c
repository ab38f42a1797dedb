#include "base/number.h"

#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

struct unit {
	const char *name;
	double size;
};

/*
 * A program that uses the library may have set any locale. Asking for the C locale allocates
 * nothing in glibc and musl.
 */
static locale_t enter_c_locale(void)
{
	return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t former)
{
	locale_t ours = uselocale(former);

	if (ours != former)
		freelocale(ours);
}

static struct number_text PRINTF_LIKE(1, 2) print(const char *format, ...)
{
	locale_t former = enter_c_locale();
	struct number_text out;
	va_list args;

	va_start(args, format);
	vsnprintf(out.text, sizeof(out.text), format, args);
	va_end(args);
	leave_c_locale(former);
	return out;
}

static bool parse_digits(const char *text, unsigned int base, uint64_t *out)
{
	uint64_t value = 0;

	if (!*text)
		return false;
	for (; *text; text++) {
		char c = text_lower(*text);
		unsigned int digit = base;

		if (text_is_digit(c))
			digit = (unsigned int)(c - '0');
		else if (c >= 'a' && c <= 'f')
			digit = (unsigned int)(c - 'a' + 10);
		if (digit >= base || mul_overflows(value, base, &value) ||
		    add_overflows(value, digit, &value))
			return false;
	}
	*out = value;
	return true;
}

static bool has_hex_prefix(const char *text)
{
	return text[0] == '0' && text_lower(text[1]) == 'x';
}

bool number_parse_hex(const char *text, uint64_t *out)
{
	return parse_digits(has_hex_prefix(text) ? text + 2 : text, 16, out);
}

bool number_parse_u64(const char *text, uint64_t *out)
{
	return has_hex_prefix(text) ? number_parse_hex(text, out) : parse_digits(text, 10, out);
}

bool number_parse_i64(const char *text, int64_t *out)
{
	bool negative = *text == '-';
	uint64_t size;

	if (!number_parse_u64(text + negative, &size) || size > (uint64_t)INT64_MAX + negative)
		return false;
	*out = (int64_t)(negative ? 0 - size : size);
	return true;
}

double number_scan_real(const char *text, const char **end)
{
	locale_t former = enter_c_locale();
	char *stop;
	double value = strtod(text, &stop);

	leave_c_locale(former);
	if (end)
		*end = stop;
	return value;
}

/* Returns what follows the number, or NULL. */
static const char *scan_finite(const char *text, double *out)
{
	const char *end;

	*out = number_scan_real(text, &end);
	return end > text && (unsigned char)*text > ' ' && isfinite(*out) ? end : NULL;
}

bool number_parse_real(const char *text, double *out)
{
	double value;
	const char *end = scan_finite(text, &value);

	if (!end || *end)
		return false;
	*out = value;
	return true;
}

static bool parse_with_unit(const char *text, const struct unit *units, size_t n_units,
			    uint64_t *out)
{
	double value;
	const char *suffix = scan_finite(text, &value);

	for (size_t i = 0; suffix && value >= 0 && i < n_units; i++) {
		if (!text_equal_nocase(suffix, units[i].name))
			continue;
		value = value * units[i].size + 0.5;
		if (value >= 0x1p63)
			return false;
		*out = (uint64_t)value;
		return true;
	}
	return false;
}

bool number_parse_duration(const char *text, uint64_t unit_ns, uint64_t *out_ns)
{
	const struct unit units[] = {
		{ "", (double)unit_ns }, { "ns", 1 },  { "us", 1e3 },
		{ "ms", 1e6 },		 { "s", 1e9 }, { "m", 60e9 },
		{ "h", 3600e9 },
	};

	return parse_with_unit(text, units, ARRAY_SIZE(units), out_ns);
}

bool number_parse_size(const char *text, uint64_t *out_bytes)
{
	static const struct unit units[] = {
		{ "", 1 },	   { "B", 1 },	     { "K", 0x1p10 },	{ "KB", 0x1p10 },
		{ "KiB", 0x1p10 }, { "M", 0x1p20 },  { "MB", 0x1p20 },	{ "MiB", 0x1p20 },
		{ "G", 0x1p30 },   { "GB", 0x1p30 }, { "GiB", 0x1p30 },
	};

	return parse_with_unit(text, units, ARRAY_SIZE(units), out_bytes);
}

/*
 * Not through printf, since large tables are mostly these. Inlined, so that the base is a constant
 * and needs no division.
 */
static inline __attribute__((always_inline)) struct number_text
digits_of(uint64_t value, unsigned int base, const char *prefix)
{
	struct number_text out;
	char reversed[20], *next = stpcpy(out.text, prefix);
	size_t count = 0;

	do {
		reversed[count++] = "0123456789abcdef"[value % base];
		value /= base;
	} while (value);
	while (count)
		*next++ = reversed[--count];
	*next = '\0';
	return out;
}

struct number_text number_u64(uint64_t value)
{
	return digits_of(value, 10, "");
}

struct number_text number_i64(int64_t value)
{
	return value < 0 ? digits_of(0 - (uint64_t)value, 10, "-") : number_u64((uint64_t)value);
}

struct number_text number_hex(uint64_t value)
{
	return digits_of(value, 16, "0x");
}

/* Below this, a double holds every whole number, and 15 digits name each double alone. */
#define EXACT_LIMIT 1e15

/* `units` is the number times 10 to the power of `decimals`. */
static struct number_text with_point(uint64_t units, int decimals)
{
	struct number_text out;
	char *end = out.text + sizeof(out.text), *start = end;

	*--start = '\0';
	for (int place = 0; units || place <= decimals; place++, units /= 10) {
		if (place == decimals && decimals)
			*--start = '.';
		*--start = (char)('0' + units % 10);
	}
	memmove(out.text, start, (size_t)(end - start));
	return out;
}

struct number_text number_fixed(double value, int decimals)
{
	static const double powers[] = { 1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9 };
	double units = (size_t)decimals < ARRAY_SIZE(powers) ? value * powers[decimals] : -1;

	if (units >= 0 && units < EXACT_LIMIT)
		return with_point((uint64_t)(units + 0.5), decimals);
	return print(value > -1e21 && value < 1e21 ? "%.*f" : "%.*e", decimals, value);
}

struct number_text number_real(double value)
{
	/* A time in seconds has nine decimals, and a stream of intervals has one in every row. */
	if (value >= 1e-4 && value * 1e9 < EXACT_LIMIT) {
		uint64_t units = (uint64_t)(value * 1e9 + 0.5);
		bool exact = (double)units / 1e9 == value;
		int decimals = 9;

		for (; decimals && units % 10 == 0; decimals--)
			units /= 10;
		if (exact)
			return with_point(units, decimals);
	}
	for (int digits = 15; digits < 17; digits++) {
		struct number_text out = print("%.*g", digits, value);

		if (number_scan_real(out.text, NULL) == value)
			return out;
	}
	return print("%.17g", value);
}

/* `plain` is short enough to leave room for the commas. */
static struct number_text group(const char *plain)
{
	struct number_text out;
	char *next = out.text;

	if (*plain == '-')
		*next++ = *plain++;
	for (size_t left = strspn(plain, TEXT_DIGITS); left; left--) {
		*next++ = *plain++;
		if (left > 1 && left % 3 == 1)
			*next++ = ',';
	}
	memcpy(next, plain, strlen(plain) + 1);
	return out;
}

struct number_text number_grouped(uint64_t value)
{
	return group(number_u64(value).text);
}

struct number_text number_grouped_real(double value, int decimals)
{
	if (!(value > -1e21 && value < 1e21))
		return print("%.3e", value);
	return group(number_fixed(value, MIN(decimals, 12)).text);
}

/* The units ascend, and the first is indivisible. */
static struct number_text with_unit(double value, const struct unit *units, size_t n_units)
{
	double size = value < 0 ? -value : value;
	size_t i = 0;
	int decimals;

	while (i + 1 < n_units && size >= units[i + 1].size * 0.9995)
		i++;
	size /= units[i].size;
	decimals = i ? (size < 9.995) + (size < 99.95) : 0;
	return print("%.36s %s", number_grouped_real(value / units[i].size, decimals).text,
		     units[i].name);
}

struct number_text number_duration(double ns)
{
	static const struct unit units[] = {
		{ "ns", 1 }, { "us", 1e3 }, { "ms", 1e6 }, { "s", 1e9 }
	};

	return with_unit(ns, units, ARRAY_SIZE(units));
}

struct number_text number_size(double bytes)
{
	static const struct unit units[] = {
		{ "B", 1 },	   { "KiB", 0x1p10 }, { "MiB", 0x1p20 },
		{ "GiB", 0x1p30 }, { "TiB", 0x1p40 },
	};

	return with_unit(bytes, units, ARRAY_SIZE(units));
}
