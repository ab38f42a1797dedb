/* Samples, and the records that give them meaning: events, mappings, tasks and losses. */
#ifndef PMUINFO_MODEL_SAMPLE_H
#define PMUINFO_MODEL_SAMPLE_H

#include <linux/perf_event.h>
#include <sys/stat.h>

#include "base/cursor.h"
#include "base/util.h"

/* What was sampled. It comes before its samples; a stream numbers its events from 0, in order. */
struct sampled_event {
	uint32_t index;
	const char *name;
	const char *unit;   /* of its samples' weights: "ns", or NULL for a plain count */
	uint64_t period;    /* events from one sample to the next; 0 if it varies */
	uint64_t frequency; /* samples a second that were asked for; 0 if the period is fixed */
	const struct perf_event_attr *attr; /* NULL if the source is not perf's */
};

#define BUILD_ID_MAX_BYTES 20

struct build_id {
	uint8_t size; /* 0 if unknown */
	uint8_t bytes[BUILD_ID_MAX_BYTES];
};

struct build_id_text {
	char text[2 * BUILD_ID_MAX_BYTES + 1];
};

/* Longer ids are cut short, as the kernel and perf cut them. */
struct build_id build_id_of(const void *bytes, size_t size);
/* Finds the GNU build id among ELF notes. Its size is 0 if there is none. */
struct build_id build_id_from_notes(struct cursor cursor);
/* Trailing zeros do not count, since older perf pads every id to 20 bytes. */
bool build_id_equal(const struct build_id *a, const struct build_id *b);
struct build_id_text build_id_hex(const struct build_id *id);

#define KERNEL_MODULE_PATH "[kernel.kallsyms]"

/* The pid of the kernel's mappings, and of a sample that does not say whose it is. */
#define SAMPLE_NO_PID (-1)

/* Code or data that appeared in a process's address space. It replaces whatever it overlaps. */
struct mapping {
	int32_t pid;
	int32_t tid;
	uint64_t time_ns; /* 0 if it was there before the recording began */
	uint64_t start;
	uint64_t size;
	uint64_t file_offset; /* for "[kernel.kallsyms]SYMBOL", the address of that symbol */
	const char *path;     /* or a name such as "[vdso]" or "//anon" */
	struct build_id build_id;
	uint64_t inode; /* 0 if unknown */
	uint32_t device_major;
	uint32_t device_minor;
	uint64_t latest_unix_ns; /* it was mapped by then, so a newer file is another; or 0 */
	bool is_data;		 /* not executable */
};

/* Judged by inode and time, for where there is no build id to go by. */
bool mapping_may_be_of(const struct mapping *mapping, const struct stat *file);

enum task_change {
	TASK_FORK, /* a new thread if pid equals parent_pid, else a new process */
	TASK_NAME,
	TASK_EXEC, /* a new name and an empty address space */
	TASK_EXIT, /* samples may still trail it */
};

struct task {
	enum task_change change;
	int32_t pid;
	int32_t tid;
	int32_t parent_pid; /* TASK_FORK and TASK_EXIT */
	int32_t parent_tid;
	uint64_t time_ns;
	bool existed;	  /* a TASK_FORK that only describes a task from before the recording */
	const char *name; /* TASK_NAME and TASK_EXEC; arbitrary bytes */
};

/* What is missing from the samples. Losses add up: a source never reports one twice. */
struct loss {
	uint64_t time_ns;
	uint64_t n_lost;      /* samples and other records that the kernel dropped */
	uint64_t n_throttled; /* times that the kernel paused sampling to lower its rate */
};

static inline void loss_add(struct loss *sum, const struct loss *loss)
{
	sum->n_lost = add_saturating(sum->n_lost, loss->n_lost);
	sum->n_throttled = add_saturating(sum->n_throttled, loss->n_throttled);
}

/* A binary, the kernel or a process's generated code, at the place where it was first met. */
struct module {
	uint32_t id;
	const char *path;     /* or "[kernel.kallsyms]", "[vdso]", "[jit]", "[unknown]" */
	const char *build_id; /* in hex; NULL if unknown */
	uint64_t start;
	uint64_t end;
	uint64_t file_offset;
	bool is_kernel;
	bool is_program; /* a process's executable, as against a library */
};

struct frame_line {
	const char *function;	 /* for people; never NULL */
	const char *system_name; /* the linker's; never NULL */
	const char *file;	 /* NULL if unknown */
	uint32_t line;		 /* 0 if unknown */
	uint32_t start_line;	 /* of the function; 0 if unknown */
};

/*
 * One place in the code. Frames and modules are each numbered from 0 within one stream, so an
 * array indexed by id can cache whatever a sink derives from them. Processes that run the same
 * binary share its frames, wherever they mapped it.
 */
struct frame {
	uint32_t id;
	const struct module *module;	/* never NULL */
	uint64_t address;		/* as in module; a caller's is within its call */
	const struct frame_line *lines; /* the innermost inlined function first */
	size_t n_lines;			/* 0 if no symbol covers it */
};

/* A thread's user-mode state, from which its callers can be unwound. */
struct user_state {
	uint64_t register_mask; /* perf's numbers for the sampled machine */
	const void *registers;	/* 64 bits for each bit of the mask, lowest first; not aligned */
	bool is_32_bit;
	const void *stack; /* begins at the stack pointer */
	size_t stack_size;
};

/* A recorder may pass a sample on twice, if its runtime has yet to name its code. */
enum sample_naming {
	NAMING_DONE,
	NAMING_PUT_OFF, /* it will come again, so a sink that needs names passes over it */
	NAMING_LATE,	/* it has come before, and is now out of order */
};

struct sample {
	uint32_t event; /* a sampled_event's index */
	int32_t pid;
	int32_t tid;
	int32_t cpu;	  /* -1 if unknown */
	uint64_t time_ns; /* on the recording's own clock; 0 if unknown */
	uint64_t weight;  /* the events that it stands for */
	bool cut;	  /* the outermost callers are missing */

	/* As recorded: the sampled address, then return addresses. The kernel's come first. */
	const uint64_t *addresses;
	size_t n_addresses;
	size_t n_kernel_addresses;
	const struct user_state *user;	/* unless NULL, the user part is yet to be unwound */
	const struct data_access *data; /* what it touched (model/data.h); NULL if unknown */

	/* Once symbolised: a frame for each address, and the names at that time. Otherwise NULL. */
	const struct frame *const *frames;
	enum sample_naming naming;
	const char *process_name;
	const char *thread_name;
	const struct data_name *data_name; /* if it has `data` */
};

#endif
