#include "render/terminal.h"

#include <limits.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "base/text.h"
#include "base/utf8.h"

#define PARAGRAPH_WIDTH 100
#define LIST_WIDTH 72
#define NARROWEST 20

static bool locale_is_utf8(void)
{
	static const char *const variables[] = { "LC_ALL", "LC_CTYPE", "LANG" };

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		const char *name = getenv(variables[i]);

		if (!text_is_empty(name))
			return text_find_nocase(name, "utf-8") || text_find_nocase(name, "utf8");
	}
	return false;
}

static unsigned int choose_width(const struct winsize *size)
{
	uint64_t columns;

	if (number_parse_u64(text_or_empty(getenv("COLUMNS")), &columns) && columns &&
	    columns <= USHRT_MAX)
		return (unsigned int)columns;
	return size->ws_col ? size->ws_col : 80;
}

struct terminal terminal_describe(FILE *stream, int fd)
{
	struct terminal terminal = { .stream = stream, .utf8 = locale_is_utf8() };
	struct winsize size;

	if (ioctl(fd, TIOCGWINSZ, &size))
		return terminal;
	terminal.width = MAX(choose_width(&size), NARROWEST);
	terminal.height = size.ws_row ? size.ws_row : 24;
	terminal.interactive = !text_equal(getenv("TERM"), "dumb");
	terminal.color = terminal.interactive && text_is_empty(getenv("NO_COLOR"));
	return terminal;
}

const char *terminal_tone_code(const struct terminal *terminal, enum tone tone)
{
	static const char *const codes[] = {
		[TONE_STRONG] = "\033[1m", [TONE_DIM] = "\033[2m",  [TONE_GOOD] = "\033[32m",
		[TONE_WARN] = "\033[33m",  [TONE_BAD] = "\033[31m",
	};

	return terminal->color ? codes[tone] : NULL;
}

static void write_toned(const struct terminal *terminal, enum tone tone, const char *text,
			size_t length)
{
	const char *code = terminal_tone_code(terminal, tone);

	if (code)
		fputs(code, terminal->stream);
	fwrite(text, 1, length, terminal->stream);
	if (code)
		fputs("\033[0m", terminal->stream);
}

/* Leaves a mark where text was lost, so that what remains is not taken for the whole. */
static const char *text_or_mark(const struct buffer *text)
{
	return text->failed ? "[out of memory]" : buffer_text(text);
}

/* Leaves out the last `n_omitted` bytes, which are ASCII. */
static void put_printable(const struct terminal *terminal, enum tone tone, const char *text,
			  size_t n_omitted)
{
	struct buffer printable = { 0 };

	if (!text_is_plain_ascii(text)) {
		text_add_printable(&printable, text);
		text = text_or_mark(&printable);
	}
	write_toned(terminal, tone, text, strlen(text) - (printable.failed ? 0 : n_omitted));
	buffer_free(&printable);
}

static void put_blanks(const struct terminal *terminal, size_t n_blanks)
{
	while (n_blanks--)
		putc_unlocked(' ', terminal->stream);
}

void terminal_print(const struct terminal *terminal, enum tone tone, const char *format, ...)
{
	bool ends_line = text_ends_with(format, "\n");
	struct buffer text = { 0 };
	va_list args;

	va_start(args, format);
	buffer_vprintf(&text, format, args);
	va_end(args);
	if (ends_line && text.length)
		buffer_set_length(&text, text.length - 1);
	put_printable(terminal, tone, text_or_mark(&text), 0);
	if (ends_line)
		putc('\n', terminal->stream);
	buffer_free(&text);
}

/* wcwidth() goes by the locale, which is loaded only for text that is not ASCII. */
static size_t width_of_character(const char *text)
{
	static _Thread_local locale_t utf8;
	mbstate_t state = { 0 };
	wchar_t character;
	locale_t former;
	int width = 1;

	if (!(*text & 0x80))
		return 1;
	if (utf8_continues(*text))
		return 0;
	utf8 = utf8 ?: newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
	former = uselocale(utf8);
	if (mbrtowc(&character, text, strnlen(text, UTF8_MAX_BYTES), &state) <= UTF8_MAX_BYTES)
		width = wcwidth(character);
	uselocale(former);
	return width < 0 ? 1 : (size_t)width;
}

size_t terminal_width_of(const char *text)
{
	size_t width = 0;

	for (; *text; text++)
		width += *text & 0x80 ? width_of_character(text) : 1;
	return width;
}

void terminal_widen(size_t *width, const char *text)
{
	size_t needed = terminal_width_of(text);

	*width = MAX(*width, needed);
}

size_t terminal_fitting_length(const char *text, size_t width)
{
	size_t length = 0;

	for (size_t used = 0; text[length]; length++) {
		used += width_of_character(text + length);
		if (used > width)
			break;
	}
	return length;
}

size_t terminal_line_length(const char *text, size_t width)
{
	size_t fits = 0, past_comma = 0;

	for (size_t i = 0, used = 0;; i++) {
		if (used > width && (fits || past_comma))
			return fits ?: past_comma;
		if (!text[i])
			return i;
		if (text[i] == ' ' && i)
			fits = i;
		/* A list that is longer than a line breaks after a comma. A number does not. */
		if (text[i] == ',' && used < MIN(width, LIST_WIDTH) && !text_is_digit(text[i + 1]))
			past_comma = i + 1;
		/* A blank just past the end is where the line breaks, and takes no room. */
		if (!(text[i] == ' ' && used == width))
			used += width_of_character(text + i);
	}
}

struct terminal_line terminal_line_begin(const struct terminal *terminal, size_t indent)
{
	return (struct terminal_line){ .terminal = terminal, .n_blanks = indent };
}

static void line_put(struct terminal_line *line, enum tone tone, const char *text)
{
	size_t length = strlen(text), n_trailing = 0;

	while (n_trailing < length && text[length - n_trailing - 1] == ' ')
		n_trailing++;
	if (n_trailing < length) {
		put_blanks(line->terminal, line->n_blanks);
		put_printable(line->terminal, tone, text, n_trailing);
		line->n_blanks = 0;
	}
	line->n_blanks += n_trailing;
}

void terminal_line_left(struct terminal_line *line, size_t gap, size_t width, enum tone tone,
			const char *text)
{
	line->n_blanks += gap;
	line_put(line, tone, text);
	line->n_blanks += sub_saturating(width, terminal_width_of(text));
}

void terminal_line_right(struct terminal_line *line, size_t gap, size_t width, enum tone tone,
			 const char *text)
{
	line->n_blanks += gap + sub_saturating(width, terminal_width_of(text));
	line_put(line, tone, text);
}

void terminal_line_end(struct terminal_line *line)
{
	putc('\n', line->terminal->stream);
}

void terminal_paragraph(const struct terminal *terminal, enum tone tone, unsigned int indent,
			const char *text)
{
	size_t width = terminal->width ? MIN(terminal->width, PARAGRAPH_WIDTH) : PARAGRAPH_WIDTH;
	struct buffer source = { 0 }, printable = { 0 };

	width = width > indent + NARROWEST ? width - indent : NARROWEST;
	while (*text) {
		size_t length = strcspn(text, "\n");
		const char *rest;

		buffer_set_length(&source, 0);
		buffer_set_length(&printable, 0);
		buffer_add(&source, text, length);
		text += length + (text[length] == '\n');
		text_add_printable(&printable, text_or_mark(&source));
		rest = text_or_mark(&printable);
		do {
			length = terminal_line_length(rest, width);
			put_blanks(terminal, length ? indent : 0);
			write_toned(terminal, tone, rest, length);
			putc('\n', terminal->stream);
			rest += length + strspn(rest + length, " ");
		} while (*rest);
	}
	buffer_free(&source);
	buffer_free(&printable);
}
