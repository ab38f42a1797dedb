#include "symbol/kallsyms.h"

#include <errno.h>
#include <unistd.h>

#include "host/sys/sysfs.h"

/* Older x86 kernels list several hundred per-CPU variables ahead of the code. */
#define HEAD_BYTES (64 * KIB)
#define NOTES_BYTES (4 * KIB)
/* No function is longer. Modules lie far apart, and their last symbols have no end. */
#define MAX_FUNCTION_BYTES (256 * KIB)

struct line {
	uint64_t address;
	char type;
	const char *name;
};

/* Over 100,000 lines, strtoull() would take a sixth of the time. */
static char *take_address(char *text, uint64_t *out)
{
	for (*out = 0;; text++) {
		if (*text >= '0' && *text <= '9')
			*out = *out << 4 | (uint64_t)(*text - '0');
		else if (*text >= 'a' && *text <= 'f')
			*out = *out << 4 | (uint64_t)(*text - 'a' + 10);
		else
			return text;
	}
}

/* Takes "ADDRESS TYPE NAME[\t[MODULE]]", and ends the name in place. */
static bool take_line(char **text, struct line *out)
{
	char *line, *rest;

	while ((line = strsep(text, "\n"))) {
		rest = take_address(line, &out->address);
		if (rest == line || rest[0] != ' ' || !rest[1] || rest[2] != ' ')
			continue;
		out->type = rest[1];
		out->name = rest + 3;
		*strchrnul(rest + 3, '\t') = '\0';
		return true;
	}
	return false;
}

static enum symbol_binding binding_of(char type)
{
	if (type == 'T')
		return SYMBOL_GLOBAL;
	return type == 't' ? SYMBOL_LOCAL : SYMBOL_WEAK;
}

static int load(struct kallsyms *kallsyms, const struct host *host)
{
	int result = sysfs_read(host, &kallsyms->text, "/proc/kallsyms");
	char *text = kallsyms->text.data;
	uint64_t highest = 0, text_end = 0;
	struct line line;

	while (!result && take_line(&text, &line)) {
		bool is_code = strchr("tTwW", line.type);

		highest = MAX(highest, line.address);
		if (!text_end && strcmp(line.name, "_etext") == 0)
			text_end = line.address;
		if (line.address && !symtab_add(&kallsyms->symbols, line.address, 0,
						is_code ? line.name : NULL, binding_of(line.type)))
			result = -ENOMEM;
	}
	if (!result && !highest)
		result = -EACCES;
	if (!result && !symtab_add(&kallsyms->symbols, add_saturating(highest, MAX_FUNCTION_BYTES),
				   0, NULL, SYMBOL_LOCAL))
		result = -ENOMEM;
	symtab_sort(&kallsyms->symbols);
	array_for_each(symbol, &kallsyms->symbols.symbols)
		symbol->end = MIN(symbol->end, add_saturating(symbol->start, MAX_FUNCTION_BYTES));
	if (!result)
		kernel_text_save(&kallsyms->kernel_text, &kallsyms->symbols, text_end);
	return result;
}

static void *run_load(void *context)
{
	struct kallsyms *kallsyms = context;

	kallsyms->result = load(kallsyms, kallsyms->host);
	atomic_store(&kallsyms->is_loaded, true);
	return NULL;
}

static void begin_load(struct kallsyms *kallsyms)
{
	if (kallsyms->has_begun)
		return;
	kallsyms->has_begun = true;
	/* A connection is for one thread. */
	kallsyms->in_thread = !kallsyms->host->files &&
			      pthread_create(&kallsyms->thread, NULL, run_load, kallsyms) == 0;
	if (!kallsyms->in_thread)
		run_load(kallsyms);
}

void kallsyms_open(struct kallsyms *kallsyms, const struct host *host)
{
	if (kallsyms->host)
		return;
	kallsyms->host = host;
	if (host->files || !kernel_text_open(&kallsyms->kernel_text, kallsyms_build_id(host),
					     kallsyms_find_start(host, "_stext")))
		begin_load(kallsyms);
}

void kallsyms_expect(struct kallsyms *kallsyms, uint64_t address)
{
	if (kallsyms->host && !kernel_text_covers(&kallsyms->kernel_text, address))
		begin_load(kallsyms);
}

bool kallsyms_is_loading(struct kallsyms *kallsyms)
{
	return kallsyms->in_thread && !atomic_load(&kallsyms->is_loaded);
}

int kallsyms_finish_load(struct kallsyms *kallsyms)
{
	if (kallsyms->in_thread)
		pthread_join(kallsyms->thread, NULL);
	kallsyms->in_thread = false;
	return kallsyms->result;
}

int kallsyms_find(struct kallsyms *kallsyms, uint64_t address, const char **name)
{
	const struct symbol *symbol;
	int result;

	if (kernel_text_covers(&kallsyms->kernel_text, address)) {
		*name = kernel_text_find(&kallsyms->kernel_text, address);
		return 0;
	}
	begin_load(kallsyms);
	result = kallsyms_finish_load(kallsyms);
	symbol = result ? NULL : symtab_find(&kallsyms->symbols, address);
	*name = symbol ? symbol->name : NULL;
	return result;
}

void kallsyms_free(struct kallsyms *kallsyms)
{
	kallsyms_finish_load(kallsyms);
	kernel_text_free(&kallsyms->kernel_text);
	symtab_free(&kallsyms->symbols);
	buffer_free(&kallsyms->text);
}

uint64_t kallsyms_find_start(const struct host *host, const char *name)
{
	int fd = sysfs_open(host, "/proc/kallsyms");
	char head[HEAD_BYTES], *text = head;
	size_t length = 0;
	ssize_t n_read;

	if (fd < 0)
		return 0;
	while ((n_read = read(fd, head + length, sizeof(head) - 1 - length)) > 0) {
		char *end, *lines = text;
		struct line line;

		length += (size_t)n_read;
		end = memrchr(text, '\n', (size_t)(head + length - text));
		if (!end)
			continue;
		*end = '\0';
		text = end + 1;
		while (take_line(&lines, &line)) {
			if (strcmp(line.name, name) == 0) {
				close(fd);
				return line.address;
			}
		}
	}
	close(fd);
	return 0;
}

struct build_id kallsyms_build_id(const struct host *host)
{
	int fd = sysfs_open(host, "/sys/kernel/notes");
	uint8_t notes[NOTES_BYTES];
	ssize_t size;

	if (fd < 0)
		return (struct build_id){ 0 };
	size = read(fd, notes, sizeof(notes));
	close(fd);
	return build_id_from_notes(cursor_native(notes, size > 0 ? (size_t)size : 0));
}
