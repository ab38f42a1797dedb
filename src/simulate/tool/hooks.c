/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "simulate/tool/hooks.h"

#include <pub_tool_mallocfree.h>
#include <pub_tool_seqmatch.h>
#include <pub_tool_wordfm.h>

#include "simulate/tool/opcode.h"
#include "simulate/tool/symbols.h"
#include "simulate/tool/writer.h"

#define NO_CALL UINT64_MAX

/* Arguments are numbered from 1, and 0 is none. */
static const struct function {
	const HChar *pattern;
	enum stream_call_kind kind;
	UChar subject;
	UChar size;
	UChar count;
	UChar result; /* points to the result, if the function returns 0 */
} functions[] = {
	{ "malloc", STREAM_ALLOCATES, .size = 1 },
	{ "valloc", STREAM_ALLOCATES, .size = 1 },
	{ "pvalloc", STREAM_ALLOCATES, .size = 1 },
	{ "calloc", STREAM_ALLOCATES, .size = 2, .count = 1 },
	{ "realloc", STREAM_ALLOCATES, .subject = 1, .size = 2 },
	{ "reallocarray", STREAM_ALLOCATES, .subject = 1, .size = 3, .count = 2 },
	{ "memalign", STREAM_ALLOCATES, .size = 2 },
	{ "aligned_alloc", STREAM_ALLOCATES, .size = 2 },
	{ "posix_memalign", STREAM_ALLOCATES, .size = 3, .result = 1 },
	{ "free", STREAM_FREES, .subject = 1 },

	/* C++'s operators new and delete, also for arrays, but not those for placement. */
	{ "_Zn?m", STREAM_ALLOCATES, .size = 1 },
	{ "_Zn?mRKSt9nothrow_t", STREAM_ALLOCATES, .size = 1 },
	{ "_Zn?mSt11align_val_t", STREAM_ALLOCATES, .size = 1 },
	{ "_Zn?mSt11align_val_tRKSt9nothrow_t", STREAM_ALLOCATES, .size = 1 },
	{ "_Zd?Pv", STREAM_FREES, .subject = 1 },
	{ "_Zd?Pvm", STREAM_FREES, .subject = 1 },
	{ "_Zd?PvSt11align_val_t", STREAM_FREES, .subject = 1 },
	{ "_Zd?PvmSt11align_val_t", STREAM_FREES, .subject = 1 },

	/* Newer versions of Rust mangle these. */
	{ "__rust_alloc", STREAM_ALLOCATES, .size = 1 },
	{ "_R*__rust_alloc", STREAM_ALLOCATES, .size = 1 },
	{ "__rust_alloc_zeroed", STREAM_ALLOCATES, .size = 1 },
	{ "_R*__rust_alloc_zeroed", STREAM_ALLOCATES, .size = 1 },
	{ "__rust_realloc", STREAM_ALLOCATES, .subject = 1, .size = 4 },
	{ "_R*__rust_realloc", STREAM_ALLOCATES, .subject = 1, .size = 4 },
	{ "__rust_dealloc", STREAM_FREES, .subject = 1 },
	{ "_R*__rust_dealloc", STREAM_FREES, .subject = 1 },

	{ "pthread_create", STREAM_CREATES, .result = 1 },
	{ "pthread_join", STREAM_JOINS, .subject = 1 },
	{ "pthread_tryjoin_np", STREAM_JOINS, .subject = 1 },
	{ "pthread_timedjoin_np", STREAM_JOINS, .subject = 1 },
	{ "pthread_clockjoin_np", STREAM_JOINS, .subject = 1 },
	{ "thrd_create", STREAM_CREATES, .result = 1 },
	{ "thrd_join", STREAM_JOINS, .subject = 1 },
};

struct open_call {
	const struct function *function; /* NULL if there is none */
	Addr sp;
	Addr return_address;
	Addr result_place;
	UWord subject;
};

uint64_t hooks_return_sp = NO_CALL;

static WordFM *hooks;		/* each function, by its address */
static struct open_call *calls; /* by thread */

static void add_symbol(const HChar *name, Addr address)
{
	for (SizeT i = 0; i < sizeof(functions) / sizeof(functions[0]); i++) {
		const HChar *pattern = functions[i].pattern;

		if (name[0] != pattern[0] || name[1] != pattern[1] ||
		    !VG_(string_match)(pattern, name))
			continue;
		if (!hooks_find(address))
			VG_(addToFM)(hooks, address, (UWord)&functions[i]);
		return;
	}
}

static Bool find_first_in(const struct stream_mapping *mapping, UWord *address)
{
	Bool found;

	VG_(initIterAtFM)(hooks, mapping->start);
	found = VG_(nextIterFM)(hooks, address, NULL);
	VG_(doneIterFM)(hooks);
	return found && *address - mapping->start < mapping->size;
}

void hooks_add_code(const struct stream_mapping *mapping, const HChar *path)
{
	UWord address;

	if (!hooks)
		hooks = VG_(newFM)(VG_(malloc), "pmuinfo.hooks", VG_(free), NULL);
	while (find_first_in(mapping, &address))
		VG_(delFromFM)(hooks, NULL, NULL, address);
	if (*path)
		symbols_visit(mapping, path, add_symbol);
}

static struct open_call *call_of(ThreadId thread)
{
	if (!calls)
		calls = VG_(calloc)("pmuinfo.calls", VG_N_THREADS, sizeof(*calls));
	return &calls[thread];
}

void hooks_switch_thread(ThreadId thread)
{
	hooks_return_sp = call_of(thread)->function ? call_of(thread)->sp : NO_CALL;
}

void hooks_start_thread(ThreadId thread)
{
	call_of(thread)->function = NULL;
	hooks_return_sp = NO_CALL;
}

UWord hooks_find(Addr address)
{
	UWord function;

	return hooks && VG_(lookupFM)(hooks, NULL, &function, address) ? function : 0;
}

static void close_call(struct open_call *call, ULong result)
{
	writer_record(STREAM_CALL_END, &result, sizeof(result), NULL, 0);
	call->function = NULL;
	hooks_return_sp = NO_CALL;
}

static UWord argument(ThreadId thread, UInt number)
{
	return number ? opcode_argument(thread, number - 1) : 0;
}

void hooks_enter(UWord hook)
{
	const struct function *function = (const struct function *)hook;
	ThreadId thread = VG_(get_running_tid)();
	struct open_call *call = call_of(thread);
	Addr sp = VG_(get_SP)(thread) + OPCODE_CALL_PUSH_BYTES;
	struct stream_call begun = { function->kind };

	if (call->function && sp <= call->sp)
		return;
	if (call->function)
		close_call(call, 0);
	begun.subject = argument(thread, function->subject);
	begun.size = argument(thread, function->size);
	if (function->count)
		begun.size *= argument(thread, function->count);
	*call = (struct open_call){ function, sp, opcode_return_address(thread),
				    argument(thread, function->result), begun.subject };
	hooks_return_sp = sp;
	writer_record(STREAM_CALL_BEGIN, &begun, sizeof(begun), NULL, 0);
}

static UWord result_of(const struct open_call *call, UWord returned)
{
	Bool succeeded = (UInt)returned == 0;

	if (call->function->kind == STREAM_JOINS)
		return succeeded ? call->subject : 0;
	if (!call->function->result)
		return returned;
	if (!succeeded ||
	    !VG_(am_is_valid_for_client)(call->result_place, sizeof(UWord), VKI_PROT_READ))
		return 0;
	return *(const UWord *)call->result_place;
}

void hooks_leave(UWord sp, UWord target, UWord result)
{
	struct open_call *call = call_of(VG_(get_running_tid)());

	/* After an exception, it is another function that returns. */
	if (call->function)
		close_call(call, sp == call->sp && target == call->return_address
					 ? result_of(call, result)
					 : 0);
}
