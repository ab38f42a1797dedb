#include "host/cpu_id.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/number.h"
#include "base/text.h"
#include "host/sysfs.h"

/* The numbers of one processor's paragraph in /proc/cpuinfo. */
struct cpuinfo {
	char vendor[32];
	uint64_t family, model, stepping;
	uint64_t implementer, variant, part, revision;
};

static void take_line(struct cpuinfo *info, struct cpu_id *cpu, const char *key, const char *value)
{
	const struct {
		const char *key;
		uint64_t *number;
	} numbers[] = {
		{ "cpu family", &info->family },     { "model", &info->model },
		{ "stepping", &info->stepping },     { "CPU implementer", &info->implementer },
		{ "CPU variant", &info->variant },   { "CPU part", &info->part },
		{ "CPU revision", &info->revision },
	};

	if (text_equal(key, "vendor_id"))
		snprintf(info->vendor, sizeof(info->vendor), "%s", value);
	if (text_equal(key, "model name") || text_equal(key, "cpu"))
		snprintf(cpu->name, sizeof(cpu->name), "%s", value);
	if (text_equal(key, "flags"))
		cpu->is_virtual = strstr(value, " hypervisor");
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (text_equal(key, numbers[i].key) && !number_parse_u64(value, numbers[i].number))
			*numbers[i].number = 0;
}

/* Stops after the wanted paragraph, as the kernel makes each one on demand, and slowly. */
static void read_cpuinfo(const struct host *host, int wanted, struct cpuinfo *info,
			 struct cpu_id *cpu)
{
	int fd = sysfs_open(host, "/proc/cpuinfo");
	FILE *stream = fd < 0 ? NULL : fdopen(fd, "r");
	bool inside = false;
	char *line = NULL;
	size_t size = 0;

	if (!stream) {
		if (fd >= 0)
			close(fd);
		return;
	}
	while (getline(&line, &size, stream) > 0) {
		char *colon = strchr(line, ':');
		const char *key, *value;
		int64_t number;

		if (!colon && inside)
			break;
		if (!colon)
			continue;
		*colon = '\0';
		key = text_trim(line);
		value = text_trim(colon + 1);
		if (text_equal(key, "processor") && inside)
			break;
		if (text_equal(key, "processor"))
			inside = wanted < 0 ||
				 (number_parse_i64(value, &number) && number == wanted);
		else if (inside || wanted < 0)
			take_line(info, cpu, key, value);
	}
	free(line);
	fclose(stream);
}

static bool read_midr(const struct host *host, int cpu, uint64_t *midr)
{
	struct buffer text = { 0 };
	bool found = sysfs_read(host, &text, SYSFS_CPU_FOLDER "/cpu%d/regs/identification/midr_el1",
				MAX(cpu, 0)) == 0 &&
		     number_parse_hex(buffer_text(&text), midr);

	buffer_free(&text);
	return found;
}

struct cpu_id cpu_id_read(const struct host *host, int cpu)
{
	struct cpuinfo info = { 0 };
	struct cpu_id result = { 0 };
	uint64_t midr = 0;

	read_cpuinfo(host, cpu, &info, &result);
	if (info.vendor[0] && info.family) {
		snprintf(result.id, sizeof(result.id), "%s-%u-%X-%X", info.vendor,
			 (uint16_t)info.family, (uint16_t)info.model, (uint16_t)info.stepping);
		return result;
	}
	/* The architecture field is 0xf on every core that has an arm64 kernel. */
	if (!read_midr(host, cpu, &midr) && info.implementer)
		midr = info.implementer << 24 | info.variant << 20 | 0xf << 16 | info.part << 4 |
		       info.revision;
	if (midr)
		snprintf(result.id, sizeof(result.id), "0x%016" PRIx64, midr);
	return result;
}
