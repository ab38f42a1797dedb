#include "host/sys/access.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "host/sys/sysfs.h"

/* From linux/capability.h, which lacks the last before Linux 5.8. */
enum {
	BIT_SYS_ADMIN = 21,
	BIT_PERFMON = 38
};

static uint64_t status_field(const struct buffer *status, const char *label, int base)
{
	const char *found = strstr(buffer_text(status), label);

	return found ? strtoull(found + strlen(label), NULL, base) : 0;
}

/* Only the first namespace maps the whole range of ids. */
static bool in_user_namespace(const struct host *host, struct buffer *text)
{
	return sysfs_read(host, text, "/proc/self/uid_map") == 0 &&
	       !strstr(buffer_text(text), " 4294967295");
}

struct perf_access access_read(const struct host *host)
{
	struct perf_access access = { 0 };
	struct buffer text = { 0 };
	int64_t paranoid;
	int result = sysfs_read_int(host, &paranoid, "/proc/sys/kernel/perf_event_paranoid");

	access.has_perf = result != -ENOENT;
	access.paranoid = result == 0 ? (int)paranoid : 2;
	access.user_namespace = in_user_namespace(host, &text);
	if (sysfs_read(host, &text, "/proc/self/status") == 0) {
		uint64_t caps = access.user_namespace ? 0 : status_field(&text, "CapEff:", 16);

		access.cap_perfmon = caps & BIT(BIT_PERFMON);
		access.cap_sys_admin = caps & BIT(BIT_SYS_ADMIN);
		access.is_root = strstr(buffer_text(&text), "Uid:\t0\t") != NULL;
		access.seccomp = status_field(&text, "Seccomp:", 10) != 0;
	}
	buffer_free(&text);
	return access;
}

const char *access_privilege_fix(const struct perf_access *access)
{
	if (access->user_namespace)
		return "run pmuinfo as root outside this user namespace";
	return access->is_root
		       ? "give pmuinfo CAP_SYS_ADMIN, as with a container's '--cap-add SYS_ADMIN'"
		       : "run pmuinfo with sudo";
}

bool access_nmi_watchdog(const struct host *host)
{
	int64_t on;

	return sysfs_read_int(host, &on, "/proc/sys/kernel/nmi_watchdog") == 0 && on;
}

bool access_kernel_predates(const struct host *host, unsigned long major, unsigned long minor)
{
	struct buffer text = { 0 };
	bool predates = false;

	if (sysfs_read(host, &text, "/proc/sys/kernel/osrelease") == 0) {
		char *rest;
		unsigned long first = strtoul(buffer_text(&text), &rest, 10);

		predates = first < major ||
			   (first == major && *rest == '.' && strtoul(rest + 1, NULL, 10) < minor);
	}
	buffer_free(&text);
	return predates;
}

struct descriptor_limits access_descriptor_limits(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	return (struct descriptor_limits){ .soft = limit.rlim_cur, .hard = limit.rlim_max };
}
