#include "base/error.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"

#define ELLIPSIS "..."

/* The arguments may point into `out`. A text that is too long ends in "...". */
static void PRINTF_LIKE(3, 0) fill(char *out, size_t size, const char *format, va_list args)
{
	char text[sizeof(((struct pmuinfo_error *)NULL)->message)];
	int length = vsnprintf(text, size, format, args);

	if (length < 0) {
		text[0] = '\0';
	} else if ((size_t)length >= size) {
		char *cut = text + size - sizeof(ELLIPSIS);

		while (cut > text && utf8_continues(*cut))
			cut--;
		memcpy(cut, ELLIPSIS, sizeof(ELLIPSIS));
	}
	memcpy(out, text, strlen(text) + 1);
}

static void PRINTF_LIKE(2, 3) set_message(struct pmuinfo_error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fill(err->message, sizeof(err->message), format, args);
	va_end(args);
}

void error_fill(struct pmuinfo_error *err, enum pmuinfo_status status, int sys_errno,
		const char *format, ...)
{
	va_list args;

	if (!err)
		return;
	va_start(args, format);
	fill(err->message, sizeof(err->message), format, args);
	va_end(args);
	err->status = status;
	err->sys_errno = sys_errno;
	err->hint[0] = '\0';
}

enum pmuinfo_status error_status_of(int sys_errno)
{
	switch (sys_errno) {
	case ENOENT:
	case ENOTDIR:
	case ESRCH:
		return PMUINFO_ERR_NOT_FOUND;
	case EACCES:
	case EPERM:
		return PMUINFO_ERR_DENIED;
	case EMFILE:
	case ENFILE:
		return PMUINFO_ERR_RESOURCE;
	case ENOMEM:
		return PMUINFO_ERR_NO_MEMORY;
	case ENOSYS:
	case EOPNOTSUPP:
		return PMUINFO_ERR_UNSUPPORTED;
	default:
		return PMUINFO_ERR_IO;
	}
}

void error_hint(struct pmuinfo_error *err, const char *format, ...)
{
	va_list args;

	_Static_assert(sizeof(err->hint) <= sizeof(err->message), "fill() holds a message at most");
	if (!err)
		return;
	va_start(args, format);
	fill(err->hint, sizeof(err->hint), format, args);
	va_end(args);
}

void error_prefix(struct pmuinfo_error *err, const char *format, ...)
{
	/* Half, so that a long path never pushes out the cause. Its end has name and line. */
	const size_t most = sizeof(err->message) / 2;
	char place[PATH_MAX + sizeof(err->message)] = "";
	const char *shown = place;
	va_list args;

	if (!err)
		return;
	va_start(args, format);
	vsnprintf(place, sizeof(place), format, args);
	va_end(args);
	shown += sub_saturating(strlen(place), most);
	while (shown > place && utf8_continues(*shown))
		shown++;
	set_message(err, "%s%s: %s", shown > place ? ELLIPSIS : "", shown, err->message);
}
