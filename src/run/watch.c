#include "run/watch.h"

#include <errno.h>

static size_t find_slot(const struct watches *watches, int fd)
{
	size_t slot = 0;

	while (slot < watches->fds.count && watches->fds.items[slot].fd != fd)
		slot++;
	return slot;
}

bool watches_set(struct watches *watches, int fd, short events, struct watcher watcher)
{
	size_t slot = find_slot(watches, fd);

	if (slot == watches->fds.count)
		slot = find_slot(watches, -1);
	if (slot == watches->fds.count) {
		if (!array_reserve(&watches->fds, 1) || !array_reserve(&watches->watchers, 1))
			return false;
		watches->fds.count++;
		watches->watchers.count++;
	}
	watches->fds.items[slot] = (struct pollfd){ .fd = fd, .events = events };
	watches->watchers.items[slot] = watcher;
	return true;
}

void watches_remove(struct watches *watches, int fd)
{
	size_t slot = find_slot(watches, fd);

	if (slot < watches->fds.count)
		watches->fds.items[slot] = (struct pollfd){ .fd = -1 };
}

enum pmuinfo_status watches_poll(struct watches *watches, uint64_t timeout_ns,
				 struct pmuinfo_error *err)
{
	struct timespec timeout = timespec_of_ns(timeout_ns);
	enum pmuinfo_status status = PMUINFO_OK;
	int n_ready = ppoll(watches->fds.items, watches->fds.count,
			    timeout_ns == RUN_NO_TIMEOUT ? NULL : &timeout, NULL);

	if (n_ready < 0 && errno != EINTR)
		return error_system(err, errno, "cannot wait for the measurement");

	/* By index and by value, since a callback may move the arrays. */
	for (size_t slot = 0; n_ready > 0 && !status && slot < watches->fds.count; slot++) {
		struct pollfd polled = watches->fds.items[slot];
		struct watcher watcher = watches->watchers.items[slot];

		if (polled.revents)
			status = watcher.ready(watcher.context, polled.fd, polled.revents, err);
	}
	return status;
}

void watches_free(struct watches *watches)
{
	array_free(&watches->fds);
	array_free(&watches->watchers);
}
