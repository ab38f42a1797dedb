/* What decides whether this process may open perf events, and how many. */
#ifndef PMUINFO_HOST_SYS_ACCESS_H
#define PMUINFO_HOST_SYS_ACCESS_H

#include "host/host.h"

struct perf_access {
	bool has_perf; /* the kernel has perf events: kernel.perf_event_paranoid exists */
	int paranoid;  /* that setting; 2 if it cannot be read */

	/* Effective, and in the first user namespace: the kernel honours no others here. */
	bool cap_perfmon;
	bool cap_sys_admin;
	bool is_root;	     /* by its user id, which in a container brings no such capability */
	bool user_namespace; /* this process is in another one, as in a rootless container */

	bool seccomp; /* a filter is installed, which may or may not refuse perf_event_open */
};

struct perf_access access_read(const struct host *host);

/* How this process could get the capability, for cases where no sysctl helps. */
const char *access_privilege_fix(const struct perf_access *access);

/* True if the hard-lockup detector is on and holds a counter of each CPU. */
bool access_nmi_watchdog(const struct host *host);

/* False if the kernel's release is not known. */
bool access_kernel_predates(const struct host *host, unsigned long major, unsigned long minor);

struct descriptor_limits {
	uint64_t soft;
	uint64_t hard;
};

/* This process's, whatever the host's root. */
struct descriptor_limits access_descriptor_limits(void);

#endif
