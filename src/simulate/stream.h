/*
 * What the Valgrind tool tells pmuinfo. Both sides include this, so it needs no C library.
 *
 * Each process has a socket of messages, which it keeps across exec, and a ring of chunks in
 * shared memory. The tool fills a chunk and says so; pmuinfo reads it and gives it back. Either
 * side sleeps on the socket when it must wait. When a process dies or execs, the ring's header
 * tells how much of the last chunk was filled, so nothing is lost.
 *
 * A chunk holds runs and records, unaligned. A stretch is a straight piece of code, which a record
 * defines once. A run says that one was executed:
 *
 *	u32	the stretch's number * STREAM_STRETCH_UNIT, plus the run's size, plus 1 if its
 *		conditional branch was taken
 *	u64	the address of each access, or 0 if it was masked off	(STREAM_WANT_ADDRESSES)
 *	u64	where it went						(stream_has_target())
 *	u64	the stack pointer: before a call, or after any other	(STREAM_WANT_STACKS and
 *									 stream_has_sp())
 *	u64	what a return gives back				(STREAM_WANT_RESULTS)
 *
 * A record is STREAM_RECORD_MARK, its kind and its payload's size, each a u32, then the payload.
 */
#ifndef PMUINFO_SIMULATE_STREAM_H
#define PMUINFO_SIMULATE_STREAM_H

#include <stdbool.h>
#include <stdint.h>

/* Change it with anything in this file. */
#define STREAM_VERSION 4

/* The tool's option for the socket. The number has a fixed width, as the tool rewrites it. */
#define STREAM_FD_OPTION "--stream-fd="
#define STREAM_FD_FORMAT "%010d"

#define STREAM_HEADER_BYTES 0x10000u
#define STREAM_CHUNK_BYTES 0x100000u
#define STREAM_N_CHUNKS 16u
#define STREAM_RING_BYTES (STREAM_HEADER_BYTES + STREAM_N_CHUNKS * STREAM_CHUNK_BYTES)

enum stream_state {
	STREAM_RUNNING,
	STREAM_EXITED,
	STREAM_IN_EXEC,
	STREAM_IN_NATIVE_EXEC, /* of a program that the tool cannot run */
	STREAM_DISCONNECTED,   /* the socket failed, and the program runs on */
};

struct stream_header {
	uint64_t cursor;	 /* the end of what is written, as the tool's address */
	uint64_t limit;		 /* past this, the tool makes room */
	uint64_t n_instructions; /* so far, unless runs are wanted */
	uint64_t address;	 /* of this header, in the tool */
	uint32_t state;
};

/* Any other packet on the socket is text from Valgrind's log. */
enum stream_message_kind {
	/* From the tool. */
	STREAM_START = 0x7f00ff00, /* a program is loaded; the value is STREAM_VERSION */
	STREAM_CHUNK,		   /* the next chunk is full; the value is its size */
	STREAM_FORK,
	STREAM_EXIT, /* only with STREAM_WANT_STACKS, to name the code while its files are there */

	/* To the tool. */
	STREAM_CHUNK_FREE,
	/* To START, with a ring; to FORK, with a ring and a socket. The value is what is wanted. */
	STREAM_REPLY,
};

struct stream_message {
	uint32_t kind;
	uint32_t value;
};

enum stream_want {
	STREAM_WANT_RUNS = 1 << 0, /* otherwise the tool only counts instructions */
	STREAM_WANT_ADDRESSES = 1 << 1,
	STREAM_WANT_PREFETCHES = 1 << 2, /* prefetch instructions are accesses */
	STREAM_WANT_STACKS = 1 << 3,	 /* also mappings and signals */
	STREAM_WANT_REGIONS = 1 << 4,
	STREAM_WANT_DATA = 1 << 5, /* the records from STREAM_MEMORY on; needs the stacks */
	STREAM_WANT_RESULTS = 1 << 6,
};

#define STREAM_RECORD_MARK UINT32_MAX
#define STREAM_MAX_PAYLOAD_BYTES 8192

/* All but the first six and STREAM_MEMORY are about the thread that was last named. */
enum stream_record_kind {
	STREAM_PROCESS,	       /* u32: its id; comes first, after a fork too */
	STREAM_PROGRAM,	       /* struct stream_program, then Valgrind's version */
	STREAM_MAPPING,	       /* struct stream_mapping, then the path if it has one */
	STREAM_STRETCH,	       /* struct stream_stretch, each instruction's size, each access */
	STREAM_FORGET,	       /* stretches are numbered from 0 again */
	STREAM_THREAD,	       /* u32: the thread that runs from now on */
	STREAM_THREAD_NAME,    /* text */
	STREAM_THREAD_END,     /* no payload */
	STREAM_INSTRUCTIONS,   /* u64: the header's count at this point */
	STREAM_SIGNAL,	       /* struct stream_place: where a handler interrupts it */
	STREAM_SIGNAL_RETURN,  /* struct stream_place: where it goes on */
	STREAM_REGION_BEGIN,   /* the name */
	STREAM_REGION_END,     /* the name */
	STREAM_UNKNOWN_OPCODE, /* u64: an instruction's address; then its first bytes */
	STREAM_MEMORY,	       /* as STREAM_MAPPING, for any new memory */
	STREAM_SPAWN,	       /* u64: Valgrind's number for the thread that it starts */
	STREAM_THREAD_START,   /* u64: that number; u64: the stack pointer */
	STREAM_CALL_BEGIN,     /* struct stream_call */
	STREAM_CALL_END,       /* u64: the block or the pthread_t; 0 if the call failed */
};

/* A longer name is cut to this, and so is still seen to be too long. */
#define STREAM_MAX_NAME_BYTES 256
#define STREAM_MAX_OPCODE_BYTES 8

struct stream_program {
	uint64_t cpu_features; /* VEX's hwcaps, which decide what the program is told of the CPU */
	uint64_t environment_bytes;
	uint64_t n_variables;
};

struct stream_mapping {
	uint64_t start;
	uint64_t size;
	uint64_t file_offset;
	uint64_t device;
	uint64_t inode;
};

struct stream_place {
	uint64_t address;
	uint64_t sp;
};

enum stream_call_kind {
	STREAM_ALLOCATES,
	STREAM_FREES,
	STREAM_CREATES, /* a thread */
	STREAM_JOINS,
	STREAM_N_CALL_KINDS,
};

struct stream_call {
	uint64_t kind;
	uint64_t subject; /* the block that it frees or the thread that it joins; or 0 */
	uint64_t size;
};

/* Whether a program could have that memory. */
static inline bool stream_is_range(uint64_t start, uint64_t size)
{
	return size && start < 1ULL << 60 && size < 1ULL << 60;
}

/* How a stretch ends. */
enum stream_branch {
	STREAM_NO_BRANCH,
	STREAM_JUMP,
	STREAM_CONDITIONAL,
	STREAM_REPEAT, /* one round of a string instruction with a `rep` prefix */
	STREAM_CALL,
	STREAM_INDIRECT_CALL,
	STREAM_INDIRECT_JUMP,
	STREAM_RETURN,
	STREAM_N_BRANCHES,
};

static inline bool stream_has_target(enum stream_branch branch)
{
	return branch >= STREAM_INDIRECT_CALL;
}

static inline bool stream_has_sp(enum stream_branch branch)
{
	return branch >= STREAM_CALL;
}

/* Stretches are numbered in order. The tool sends STREAM_FORGET before they reach this many. */
#define STREAM_MAX_STRETCHES ((1u << 20) - 1)
#define STREAM_STRETCH_UNIT (1u << 12)
#define STREAM_MAX_INSTRUCTIONS 127
#define STREAM_MAX_ACCESSES 255

struct stream_stretch {
	uint64_t address;
	uint64_t callee; /* of a STREAM_CALL */
	uint8_t branch;
	uint8_t n_instructions;
	uint8_t n_accesses;
	uint8_t restarts; /* the last instruction goes back to itself, and so has not retired */
	uint8_t sets_sp;
	uint8_t unused[3];
};

enum stream_access_flag {
	STREAM_READS = 1 << 0,
	STREAM_WRITES = 1 << 1,
	STREAM_ATOMIC = 1 << 2,
	STREAM_PREFETCHES = 1 << 3,
};

struct stream_access {
	uint8_t size;
	uint8_t flags;
	uint8_t instruction; /* its index in the stretch */
};

#endif
