#include "remote/link.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#define BROKEN "the other side broke the protocol"
#define NO_MEMORY "memory ran out"
#define TOO_LONG "a message is longer than the limit of 65 MiB"

struct wire link_begin(struct link *link, enum message_kind kind)
{
	buffer_set_length(&link->outgoing, 0);
	return wire_begin(&link->outgoing, kind);
}

static void lose(struct link *link, const char *why)
{
	link->loss = link->loss ?: why;
	/* The agent then ends the command. */
	shutdown(link->transport.fd, SHUT_WR);
}

void link_send(struct link *link, struct wire *wire)
{
	wire_end(wire);
	if (link->outgoing.failed)
		lose(link, NO_MEMORY);
	else if (link->outgoing.length > WIRE_HEADER_BYTES + WIRE_MAX_BYTES)
		lose(link, TOO_LONG);
	else if (!link->loss)
		transport_send(&link->transport, link->outgoing.data, link->outgoing.length);
}

void link_refuse(struct link *link, const char *why)
{
	link->loss = NULL;
	lose(link, why);
	link->answers.n_taken_bytes = link->answers.messages.length;
	link->reports.n_taken_bytes = link->reports.messages.length;
}

void link_reject(struct link *link)
{
	link_refuse(link, BROKEN);
}

enum pmuinfo_status link_failure(const struct link *link, struct pmuinfo_error *err)
{
	error_fill(err, PMUINFO_ERR_IO, 0, "the connection was lost: %s", link->loss);
	if (!link->was_heard)
		error_hint(err, "the agent never answered, so the transport may not pass standard "
				"input on: " TRANSPORT_INPUT_FIX);
	return PMUINFO_ERR_IO;
}

/* If our reader has gone, the command learns so as it would here: by SIGPIPE. */
static void pass_output(struct link *link, struct cursor fields)
{
	int stream = cursor_u8(&fields) == STDERR_FILENO ? STDERR_FILENO : STDOUT_FILENO;
	size_t size = cursor_left(&fields);
	struct wire wire;

	if (link->command_fds[stream] < 0 ||
	    wire_write(link->command_fds[stream], cursor_take(&fields, size), size))
		return;
	link->command_fds[stream] = -1;
	wire = link_begin(link, MESSAGE_CLOSE_OUTPUT);
	wire_put(&wire, (uint64_t)stream);
	link_send(link, &wire);
}

static void enqueue(struct link *link, struct link_queue *queue, const struct message *message)
{
	buffer_add(&queue->messages, message->fields.data - WIRE_HEADER_BYTES,
		   WIRE_HEADER_BYTES + message->fields.size);
	if (queue->messages.failed)
		lose(link, NO_MEMORY);
	if (queue->messages.length > LINK_MAX_QUEUED_BYTES)
		lose(link, "more than the limit of 1 GiB arrived while binaries were fetched");
}

static void sort_messages(struct link *link)
{
	struct buffer *received = &link->transport.received;
	struct cursor stream = cursor_over(received->data, received->length);
	struct message message = { 0 };

	while (!link->loss && wire_next(&stream, &message)) {
		if (message.kind == MESSAGE_OUTPUT)
			pass_output(link, message.fields);
		else if (message.kind == MESSAGE_WANT_INPUT)
			link->wants_input = true;
		else if (message.kind == MESSAGE_ALIVE)
			link->was_heard = true;
		else if (message.kind < MESSAGE_ALIVE)
			enqueue(link, &link->answers, &message);
		else
			enqueue(link, &link->reports, &message);
	}
	if (stream.failed)
		lose(link, message.kind < N_MESSAGE_KINDS ? BROKEN ": " TOO_LONG : BROKEN);
	wire_consume(received, stream.offset);
}

int link_input_fd(const struct link *link)
{
	int fd = link->wants_input ? link->command_fds[STDIN_FILENO] : -1;
	pid_t foreground = fd < 0 ? -1 : tcgetpgrp(fd);

	/* Reading the terminal from the background would stop us, whatever the command does. */
	return foreground > 0 && foreground != getpgrp() ? -1 : fd;
}

static void pass_input(struct link *link)
{
	struct wire wire = link_begin(link, MESSAGE_INPUT);

	if (!wire_receive(link->command_fds[STDIN_FILENO], wire.out))
		link->command_fds[STDIN_FILENO] = -1;
	else if (wire.out->length == WIRE_HEADER_BYTES)
		return;
	link->wants_input = false;
	link_send(link, &wire);
}

static void pass_signals(struct link *link)
{
	struct signal_event event;

	while (signals_next(link->signals, &event)) {
		struct wire wire = link_begin(link, MESSAGE_SIGNAL);

		wire_put(&wire, (uint64_t)event.number);
		wire_put(&wire, event.from_keyboard);
		if (event.number != SIGCHLD)
			link_send(link, &wire);
	}
}

/* The time for which we were stopped does not count, since the transport was stopped with us. */
static void note_silence(struct link *link)
{
	link->silent_ns += MIN(wire_clock_ns() - link->pumped_ns, WIRE_ALIVE_MS * NS_PER_MS);
	if (link->silent_ns > TRANSPORT_SILENCE_S * NS_PER_S)
		lose(link, "the other machine has gone silent");
}

void link_pump(struct link *link, int timeout_ms)
{
	struct pollfd polled[] = { { link->transport.fd, POLLIN },
				   { link_input_fd(link), POLLIN },
				   { link->signals ? signals_fd(link->signals) : -1, POLLIN } };

	if (link->loss || poll(polled, ARRAY_SIZE(polled), timeout_ms) < 0)
		return;
	if (polled[2].revents)
		pass_signals(link);
	if (polled[1].revents)
		pass_input(link);
	if (!polled[0].revents) {
		note_silence(link);
	} else if (wire_receive(link->transport.fd, &link->transport.received)) {
		sort_messages(link);
		link->silent_ns = 0;
	} else {
		lose(link, link->transport.received.failed
				   ? NO_MEMORY
				   : "the transport or the agent has ended");
	}
	link->pumped_ns = wire_clock_ns();
}

bool link_take(struct link *link, struct link_queue *queue, struct message *out)
{
	struct cursor stream = cursor_over(queue->messages.data, queue->messages.length);

	cursor_take(&stream, queue->n_taken_bytes);
	if (!wire_next(&stream, out)) {
		buffer_set_length(&queue->messages, 0);
		queue->n_taken_bytes = 0;
		return false;
	}
	queue->n_taken_bytes = stream.offset;
	buffer_set_length(&queue->current, 0);
	buffer_add(&queue->current, out->fields.data, out->fields.size);
	out->fields = cursor_over(buffer_text(&queue->current), queue->current.length);
	if (queue->current.failed)
		lose(link, NO_MEMORY);
	return !queue->current.failed;
}

bool link_await(struct link *link, struct link_queue *queue, struct message *out)
{
	while (!link_take(link, queue, out)) {
		if (link->loss)
			return false;
		link_pump(link, WIRE_ALIVE_MS);
	}
	return true;
}

enum pmuinfo_status link_open(struct link *link, const char *command, struct pmuinfo_error *err)
{
	enum pmuinfo_status status;

	*link = (struct link){ .command_fds = { -1, -1, -1 } };
	status = transport_open(&link->transport, command, err);
	if (status)
		return status;
	link->pumped_ns = wire_clock_ns();
	sort_messages(link);
	return PMUINFO_OK;
}

void link_close(struct link *link)
{
	struct wire wire = link_begin(link, MESSAGE_BYE);

	/* A terminal in between would not pass on the end of the file. */
	if (link->pumped_ns)
		link_send(link, &wire);
	transport_close(&link->transport);
	buffer_free(&link->outgoing);
	buffer_free(&link->answers.messages);
	buffer_free(&link->answers.current);
	buffer_free(&link->reports.messages);
	buffer_free(&link->reports.current);
}
