/* The messages of one connection to an agent, and the streams and signals of the command there. */
#ifndef PMUINFO_REMOTE_LINK_H
#define PMUINFO_REMOTE_LINK_H

#include "host/process/signals.h"
#include "remote/transport.h"
#include "remote/wire.h"

/* Of messages that wait while a binary is fetched. */
#define LINK_MAX_QUEUED_BYTES (1024 * MIB)

struct link_queue {
	struct buffer messages;
	size_t n_taken_bytes;
	struct buffer current; /* the last that was taken, which more arrivals must not move */
};

struct link {
	struct transport transport;
	struct buffer outgoing;
	struct link_queue answers; /* to our questions */
	struct link_queue reports; /* from the job */
	uint64_t pumped_ns;	   /* 0 until the agent runs */
	uint64_t silent_ns;
	bool was_heard;	  /* the agent has received something */
	const char *loss; /* why nothing more will arrive; or NULL */

	/* A job sets these. */
	struct signals *signals;
	int command_fds[3]; /* -1 where there is nothing to pass on */
	bool wants_input;
};

/* Close it either way. */
enum pmuinfo_status link_open(struct link *link, const char *command, struct pmuinfo_error *err);
void link_close(struct link *link);

/* A failure to send shows when the answer does not come. */
struct wire link_begin(struct link *link, enum message_kind kind);
void link_send(struct link *link, struct wire *wire);

/* The descriptor from which the command's input is due now, or -1. */
int link_input_fd(const struct link *link);

/* Waits for at most that long, and passes on or queues whatever is ready. */
void link_pump(struct link *link, int timeout_ms);

/* The message is lent until the next is taken from that queue. False if none has arrived. */
bool link_take(struct link *link, struct link_queue *queue, struct message *out);

/* The same, but false only if the connection is lost. */
bool link_await(struct link *link, struct link_queue *queue, struct message *out);

/* Ends a connection whose other side has broken the protocol. */
void link_reject(struct link *link);

/* The same, where it has passed a limit. `why` names the limit, and is borrowed. */
void link_refuse(struct link *link, const char *why);

/* Describes the loss. */
enum pmuinfo_status link_failure(const struct link *link, struct pmuinfo_error *err);

#endif
