#include "simulate/simulation.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "simulate/channel.h"
#include "simulate/complaint.h"
#include "simulate/replay/decode.h"

#define MAX_READY 16
/* A process gets a ring's worth at a time, so that its model stays in the host's caches. */
#define MAX_PACKETS_AT_ONCE STREAM_N_CHUNKS
/* More than a socket holds. */
#define MAX_PACKETS_AT_FINISH 4096

struct link {
	struct channel channel;
	struct tracee *tracee;
	size_t index; /* in `links` */
};

struct simulation {
	struct simulation_options options;
	struct simulated_results results;
	struct strings argv;
	struct arena arena;
	int first_fd; /* the tool's end of the first socket */
	int epoll_fd;
	ARRAY(struct link *) links;
	bool is_finishing;
};

static void remove_link(struct simulation *simulation, struct link *link)
{
	struct link *last = simulation->links.items[--simulation->links.count];

	simulation->links.items[link->index] = last;
	last->index = link->index;
	/* A child that is held before its exec has a copy, so closing would not be enough. */
	epoll_ctl(simulation->epoll_fd, EPOLL_CTL_DEL, link->channel.fd, NULL);
	channel_close(&link->channel);
	tracee_free(link->tracee);
	free(link);
}

/* Takes the tracee, which is NULL if memory ran out. The link is the last of them. */
static enum pmuinfo_status add_link(struct simulation *simulation, struct tracee *tracee,
				    int *peer_fd, struct pmuinfo_error *err)
{
	struct link *link = tracee ? malloc(sizeof(*link)) : NULL;
	struct epoll_event watch = { .events = EPOLLIN, .data.ptr = link };
	enum pmuinfo_status status;

	if (!link || !array_append(&simulation->links, link)) {
		tracee_free(tracee);
		free(link);
		return error_no_memory(err);
	}
	*link = (struct link){ CHANNEL_CLOSED, tracee, simulation->links.count - 1 };
	status = channel_open(&link->channel, peer_fd, err);
	if (!status &&
	    epoll_ctl(simulation->epoll_fd, EPOLL_CTL_ADD, link->channel.fd, &watch) != 0)
		return error_system(err, errno, "cannot watch the simulator's tool");
	return status;
}

static bool build_argv(struct simulation *simulation, const char *tool, const char *const *command)
{
	struct arena *arena = &simulation->arena;
	const char *const words[] = {
		tool,
		"--tool=pmuinfo",
		"--command-line-only=yes", /* not ~/.valgrindrc or $VALGRIND_OPTS */
		"--quiet",
		"--vgdb=no",
		"--sanity-level=0",
		"--trace-children=yes",
		"--sigill-diagnostics=no",
		/* Otherwise a thread that spins can keep the one that it waits for from running. */
		"--fair-sched=yes",
		"--valgrind-stacksize=262144", /* each thread's is filled at its start */
		arena_printf(arena, "--max-threads=%d", TRACEE_MAX_THREADS + 1),
		arena_printf(arena, STREAM_FD_OPTION STREAM_FD_FORMAT, simulation->first_fd),
		"--",
	};
	bool added = !arena->failed;

	for (size_t i = 0; added && i < ARRAY_SIZE(words); i++)
		added = array_append(&simulation->argv, words[i]);
	for (size_t i = 0; added && command[i]; i++)
		added = array_append(&simulation->argv, command[i]);
	return added && array_append(&simulation->argv, NULL);
}

static enum pmuinfo_status prepare(struct simulation *simulation, struct pmuinfo_error *err)
{
	enum pmuinfo_status status;

	simulation->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (simulation->epoll_fd < 0)
		return error_system(err, errno, "cannot watch the simulator's tool");
	status = add_link(simulation, tracee_new(&simulation->options, &simulation->results),
			  &simulation->first_fd, err);
	if (!status)
		fcntl(simulation->first_fd, F_SETFD, 0);
	return status;
}

enum pmuinfo_status simulation_new(const char *tool, const char *const *command,
				   const struct simulation_options *options,
				   struct simulation **out, struct pmuinfo_error *err)
{
	struct simulation *simulation = malloc(sizeof(*simulation));
	enum pmuinfo_status status;

	if (!simulation)
		return error_no_memory(err);
	*simulation = (struct simulation){ .options = *options, .first_fd = -1, .epoll_fd = -1 };
	status = prepare(simulation, err);
	if (!status && !build_argv(simulation, tool, command))
		status = error_no_memory(err);
	if (status) {
		simulation_free(simulation);
		return status;
	}
	*out = simulation;
	return PMUINFO_OK;
}

void simulation_free(struct simulation *simulation)
{
	if (!simulation)
		return;
	simulation_launched(simulation);
	while (simulation->links.count)
		remove_link(simulation, simulation->links.items[0]);
	if (simulation->epoll_fd >= 0)
		close(simulation->epoll_fd);
	array_free(&simulation->links);
	array_free(&simulation->argv);
	arena_free(&simulation->arena);
	simulated_results_free(&simulation->results);
	free(simulation);
}

const char *const *simulation_argv(const struct simulation *simulation)
{
	return simulation->argv.items;
}

void simulation_launched(struct simulation *simulation)
{
	if (simulation->first_fd >= 0)
		close(simulation->first_fd);
	simulation->first_fd = -1;
}

int simulation_fd(const struct simulation *simulation)
{
	return simulation->epoll_fd;
}

static enum pmuinfo_status read_chunk(struct link *link, size_t size, bool may_be_cut,
				      struct pmuinfo_error *err)
{
	enum pmuinfo_status status =
		link->channel.ring && size <= STREAM_CHUNK_BYTES
			? decode_chunk(link->tracee, channel_take_chunk(&link->channel), size,
				       may_be_cut, err)
			: error_set(err, PMUINFO_ERR_FORMAT, 0, "a chunk is out of place");

	if (status == PMUINFO_ERR_FORMAT)
		error_hint(err, "the program may have written to memory that is not its own");
	if (status == PMUINFO_ERR_FORMAT || status == PMUINFO_ERR_LIMIT)
		error_prefix(err, "cannot follow the trace of process %d", link->tracee->task.pid);
	return status;
}

/* What a program wrote after its last message. */
static enum pmuinfo_status read_rest(struct link *link, struct pmuinfo_error *err)
{
	enum pmuinfo_status status;

	if (!link->channel.ring)
		return PMUINFO_OK;
	status = read_chunk(link, channel_unsent_bytes(&link->channel), true, err);
	tracee_count_to(link->tracee, link->channel.seen.n_instructions);
	return status;
}

static enum pmuinfo_status reply(struct link *link, const int *fds, size_t n_fds,
				 struct pmuinfo_error *err)
{
	return channel_send(&link->channel,
			    (struct stream_message){ STREAM_REPLY, link->tracee->wants }, fds,
			    n_fds, err);
}

static enum pmuinfo_status start_program(struct link *link, uint32_t version,
					 struct pmuinfo_error *err)
{
	enum pmuinfo_status status = read_rest(link, err);
	int ring_fd;

	if (version != STREAM_VERSION)
		return error_set(err, PMUINFO_ERR_UNSUPPORTED, 0,
				 "the simulator's tool is from another version of pmuinfo");
	if (!status && link->channel.ring)
		status = tracee_exec(link->tracee, err);
	if (!status)
		status = channel_new_ring(&link->channel, &ring_fd, err);
	if (status)
		return status;
	status = reply(link, &ring_fd, 1, err);
	close(ring_fd);
	return status;
}

static enum pmuinfo_status start_child(struct simulation *simulation, struct link *parent,
				       struct pmuinfo_error *err)
{
	int fds[] = { -1, -1 }; /* the ring and the socket */
	enum pmuinfo_status status =
		add_link(simulation, tracee_fork(parent->tracee), &fds[1], err);

	if (!status)
		status = channel_new_ring(
			&simulation->links.items[simulation->links.count - 1]->channel, &fds[0],
			err);
	if (!status)
		status = reply(parent, fds, ARRAY_SIZE(fds), err);
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		if (fds[i] >= 0)
			close(fds[i]);
	return status;
}

static enum pmuinfo_status handle(struct simulation *simulation, struct link *link,
				  struct stream_message message, struct pmuinfo_error *err)
{
	enum pmuinfo_status status;

	if (message.kind == STREAM_CHUNK) {
		status = read_chunk(link, message.value, false, err);
		if (status || simulation->is_finishing)
			return status;
		return channel_send(&link->channel, (struct stream_message){ STREAM_CHUNK_FREE },
				    NULL, 0, err);
	}
	if (simulation->is_finishing)
		return PMUINFO_OK;
	if (message.kind == STREAM_START)
		return start_program(link, message.value, err);
	if (message.kind == STREAM_FORK)
		return start_child(simulation, link, err);
	status = tracee_end(link->tracee, err);
	return status ? status : reply(link, NULL, 0, err);
}

static void note_gap(struct simulated_gaps *gaps, const struct link *link, bool has_ended)
{
	uint32_t state = link->channel.seen.state;
	char complaint[sizeof(gaps->complaint)];

	if (state == STREAM_EXITED)
		return;
	if (state == STREAM_IN_NATIVE_EXEC) {
		gaps->n_unsimulated++;
	} else if (state == STREAM_DISCONNECTED) {
		gaps->n_disconnected++;
	} else if (!has_ended) {
		gaps->n_running++;
	} else if (complaint_find(buffer_text(&link->channel.log), complaint, sizeof(complaint))) {
		if (!gaps->n_abandoned++)
			memcpy(gaps->complaint, complaint, sizeof(complaint));
	} else if (state == STREAM_IN_EXEC) {
		gaps->n_unloaded++;
	}
}

static enum pmuinfo_status end_link(struct simulation *simulation, struct link *link,
				    bool has_ended, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = read_rest(link, err);

	if (!status)
		status = tracee_end(link->tracee, err);
	note_gap(&simulation->results.gaps, link, has_ended);
	remove_link(simulation, link);
	return status;
}

/* The link is gone afterwards if its process has ended, or the simulation is finishing. */
static enum pmuinfo_status serve(struct simulation *simulation, struct link *link,
				 struct pmuinfo_error *err)
{
	size_t n_left = simulation->is_finishing ? MAX_PACKETS_AT_FINISH : MAX_PACKETS_AT_ONCE;
	enum pmuinfo_status status = PMUINFO_OK;
	enum channel_event event;

	do {
		struct stream_message message;

		event = channel_receive(&link->channel, &message);
		if (event == CHANNEL_MESSAGE)
			status = handle(simulation, link, message, err);
	} while (!status && --n_left && (event == CHANNEL_MESSAGE || event == CHANNEL_LOG));
	if (status || (event != CHANNEL_END && !simulation->is_finishing))
		return status;
	return end_link(simulation, link, event == CHANNEL_END, err);
}

enum pmuinfo_status simulation_step(struct simulation *simulation, struct pmuinfo_error *err)
{
	struct epoll_event ready[MAX_READY];
	int n_ready = epoll_wait(simulation->epoll_fd, ready, MAX_READY, 0);
	enum pmuinfo_status status = PMUINFO_OK;

	for (int i = 0; !status && i < n_ready; i++)
		status = serve(simulation, ready[i].data.ptr, err);
	return status;
}

struct simulation_progress simulation_progress(const struct simulation *simulation)
{
	struct simulation_progress progress = { simulation->results.totals.of[COST_INSTRUCTIONS],
						simulation->links.count };

	array_for_each(link, &simulation->links)
		progress.n_instructions +=
			sub_saturating(channel_header(&(*link)->channel).n_instructions,
				       (*link)->tracee->n_counted);
	return progress;
}

enum pmuinfo_status simulation_finish(struct simulation *simulation,
				      const struct simulated_results **out,
				      struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;

	simulation->is_finishing = true;
	while (!status && simulation->links.count)
		status = serve(simulation, simulation->links.items[0], err);
	if (status)
		return status;
	if (!simulation->results.n_programs)
		return error_set(err, PMUINFO_ERR_UNSUPPORTED, 0,
				 "the simulator could not load the command");
	*out = &simulation->results;
	return PMUINFO_OK;
}
