#include "host/feeds.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sock_diag.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "host/host.h"
#include "host/signals.h"
#include "host/sockets.h"

/* No datagram is larger. */
#define CHUNK_BYTES (64 * KIB)
/* A file gives no sign when it grows. */
#define LOOK_INTERVAL_MS 20

enum feed_kind {
	FEED_FILE,
	FEED_STREAM, /* a pipe, a serial port or a connection */
	FEED_LISTENER,
	FEED_DATAGRAMS,
};

struct feed {
	struct feeds *feeds;
	enum feed_kind kind;
	int fd;
	struct buffer name;
	bool ended;
	int error;
	off_t size;	       /* of a file, at the last look */
	off_t n_read;	       /* of a file */
	struct buffer backlog; /* of any other kind */
	size_t n_taken;
};

struct feeds {
	struct feed items[FEEDS_MAX];
	size_t count;
	struct host host;
	struct signals *signals; /* NULL once all feeds are to end */
	uint64_t patience_ns;
	uint64_t heard_ns;
};

bool feed_is_socket(const char *source)
{
	return text_after(source, "tcp://") || text_after(source, "udp://");
}

bool feed_is_url(const char *source)
{
	return feed_is_socket(source) || text_after(source, "file://");
}

enum pmuinfo_status feeds_new(uint64_t patience_ns, struct feeds **out, struct pmuinfo_error *err)
{
	struct feeds *feeds = calloc(1, sizeof(*feeds));
	enum pmuinfo_status status;

	if (!feeds)
		return error_no_memory(err);
	feeds->host = host_native(NULL);
	feeds->patience_ns = patience_ns;
	feeds->heard_ns = host_clock_ns(&feeds->host);
	status = signals_catch(&feeds->signals, err);
	if (status)
		feeds_free(feeds);
	else
		*out = feeds;
	return status;
}

void feeds_free(struct feeds *feeds)
{
	if (!feeds)
		return;
	for (struct feed *feed = feeds->items; feed < feeds->items + feeds->count; feed++) {
		if (feed->fd >= 0)
			close(feed->fd);
		buffer_free(&feed->name);
		buffer_free(&feed->backlog);
	}
	signals_free(feeds->signals);
	free(feeds);
}

static enum pmuinfo_status open_path(struct feed *feed, const char *path, struct pmuinfo_error *err)
{
	bool standard = text_equal(path, "-");
	struct stat info;

	buffer_add_text(&feed->name, standard ? "standard input" : path);
	/* Without O_NONBLOCK, opening a FIFO waits for its writer, deaf to signals. */
	feed->fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
			    : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	if (feed->fd < 0 || fstat(feed->fd, &info))
		return error_system(err, errno, "cannot read '%s'", feed_name(feed));
	feed->kind = S_ISREG(info.st_mode) ? FEED_FILE : FEED_STREAM;
	return PMUINFO_OK;
}

static enum pmuinfo_status open_socket(struct feed *feed, const char *source,
				       struct pmuinfo_error *err)
{
	bool tcp = text_after(source, "tcp://");
	const char *scheme = tcp ? "tcp://" : "udp://";
	const char *text = text_after(source, scheme), *colon = strrchr(text, ':');
	struct address asked, bound;
	enum pmuinfo_status status;

	if (!colon || strchr(colon, ']') || address_parse(text, 0, &asked, NULL))
		return error_set(err, PMUINFO_ERR_INVALID, 0,
				 "'%s' needs a host and a port, as in %s127.0.0.1:5000", source,
				 scheme);
	feed->kind = tcp ? FEED_LISTENER : FEED_DATAGRAMS;
	status = sockets_listen(&asked, tcp ? SOCKET_TCP : SOCKET_UDP, &feed->fd, &bound, err);
	if (!status)
		buffer_printf(&feed->name, "%s%s", scheme, address_format(&bound).text);
	return status;
}

enum pmuinfo_status feeds_open(struct feeds *feeds, const char *source, struct feed **out,
			       struct pmuinfo_error *err)
{
	enum pmuinfo_status status;
	struct feed *feed;

	if (feeds->count == FEEDS_MAX)
		return error_set(err, PMUINFO_ERR_LIMIT, 0, "at most %d sources can be followed",
				 FEEDS_MAX);
	feed = &feeds->items[feeds->count++];
	*feed = (struct feed){ .feeds = feeds, .fd = -1 };
	status = feed_is_socket(source)
			 ? open_socket(feed, source, err)
			 : open_path(feed, text_after(source, "file://") ?: source, err);
	if (!status && feed->name.failed)
		status = error_no_memory(err);
	if (!status)
		*out = feed;
	return status;
}

const char *feed_name(const struct feed *feed)
{
	return buffer_text(&feed->name);
}

uint64_t feed_count_drops(const struct feed *feed)
{
	uint32_t info[SK_MEMINFO_VARS] = { 0 };
	socklen_t size = sizeof(info);

	if (feed->kind != FEED_DATAGRAMS ||
	    getsockopt(feed->fd, SOL_SOCKET, SO_MEMINFO, info, &size))
		return 0;
	return info[SK_MEMINFO_DROPS];
}

static size_t backlog_size(const struct feed *feed)
{
	return feed->backlog.length - feed->n_taken;
}

static void accept_sender(struct feed *feed)
{
	int fd = accept4(feed->fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

	if (fd >= 0) {
		close(feed->fd);
		feed->fd = fd;
		feed->kind = FEED_STREAM;
	} else if (errno != EAGAIN && errno != ECONNABORTED) {
		feed->error = errno;
		feed->ended = true;
	}
}

static void receive(struct feed *feed)
{
	struct buffer *backlog = &feed->backlog;
	char *room;
	ssize_t got;

	if (feed->n_taken > backlog_size(feed)) {
		memcpy(backlog->data, backlog->data + feed->n_taken, backlog_size(feed));
		buffer_set_length(backlog, backlog_size(feed));
		feed->n_taken = 0;
	}
	room = buffer_reserve(backlog, CHUNK_BYTES);
	got = room ? read(feed->fd, room, CHUNK_BYTES) : -1;
	if (got > 0)
		buffer_set_length(backlog, backlog->length + (size_t)got);
	else if (!room)
		feed->error = ENOMEM;
	else if (got < 0 && errno != EAGAIN && errno != EINTR && errno != ECONNRESET)
		feed->error = errno;
	feed->ended = feed->error || (!got && feed->kind == FEED_STREAM);
}

static bool has_grown(struct feed *feed)
{
	struct stat info;

	if (fstat(feed->fd, &info) || info.st_size <= feed->size)
		return false;
	feed->size = info.st_size;
	return true;
}

/* Takes in what comes within the time, and returns whether anything did. */
static bool gather(struct feeds *feeds, int timeout_ms)
{
	struct pollfd fds[FEEDS_MAX + 1] = { { signals_fd(feeds->signals), POLLIN } };
	bool heard = false;

	for (size_t i = 0; i < feeds->count; i++) {
		struct feed *feed = &feeds->items[i];
		bool wanted = feed->kind != FEED_FILE && !feed->ended &&
			      backlog_size(feed) < FEEDS_MAX_BACKLOG_BYTES;

		fds[i + 1] = (struct pollfd){ wanted ? feed->fd : -1, POLLIN };
		heard |= feed->kind == FEED_FILE && has_grown(feed);
	}
	if (poll(fds, feeds->count + 1, heard ? 0 : timeout_ms) <= 0)
		return heard;
	for (size_t i = 0; i < feeds->count; i++) {
		if (fds[i + 1].revents && feeds->items[i].kind == FEED_LISTENER)
			accept_sender(&feeds->items[i]);
		else if (fds[i + 1].revents)
			receive(&feeds->items[i]);
		heard |= fds[i + 1].revents != 0;
	}
	return heard;
}

static void listen_once(struct feeds *feeds, int timeout_ms)
{
	bool heard = gather(feeds, timeout_ms);
	uint64_t now_ns = host_clock_ns(&feeds->host);

	if (heard)
		feeds->heard_ns = now_ns;
	if (!signals_await_stop(feeds->signals, 0) &&
	    (heard || !timeout_ms || now_ns - feeds->heard_ns < feeds->patience_ns))
		return;
	/* What the kernel holds by now counts too, but a sender cannot keep us for ever. */
	while (gather(feeds, 0) &&
	       host_clock_ns(&feeds->host) - now_ns < LOOK_INTERVAL_MS * NS_PER_MS)
		;
	signals_free(feeds->signals);
	feeds->signals = NULL;
}

/* 0 if there is nothing just now. */
static ssize_t take(struct feed *feed, void *data, size_t size)
{
	ssize_t got;

	if (feed->kind != FEED_FILE) {
		size = MIN(size, backlog_size(feed));
		memcpy(data, buffer_text(&feed->backlog) + feed->n_taken, size);
		feed->n_taken += size;
		return size ? (ssize_t)size : -feed->error;
	}
	got = read(feed->fd, data, MIN(size, (size_t)(feed->size - feed->n_read)));
	if (got < 0)
		return -errno;
	feed->n_read += got;
	return got;
}

ssize_t feed_read(struct feed *feed, void *data, size_t size)
{
	struct feeds *feeds = feed->feeds;

	for (int timeout_ms = 0;; timeout_ms = LOOK_INTERVAL_MS) {
		ssize_t got;

		if (feeds->signals)
			listen_once(feeds, timeout_ms);
		got = take(feed, data, size);
		if (got || feed->ended || !feeds->signals)
			return got;
	}
}
