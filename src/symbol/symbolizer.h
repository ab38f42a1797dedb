/* The filter that follows address spaces, unwinds stacks and names their frames. */
#ifndef PMUINFO_SYMBOL_SYMBOLIZER_H
#define PMUINFO_SYMBOL_SYMBOLIZER_H

#include "base/array.h"
#include "host/host.h"
#include "model/record.h"

/* The deepest stack that is unwound. A deeper one is marked as cut. */
#define SYMBOLIZER_MAX_FRAMES 1024

/* Of all the binaries that are fetched for one recording. */
#define BINARY_SOURCE_MAX_BYTES (8 * (uint64_t)GIB)

/* Another machine, on which the processes run. */
struct binary_source {
	/* Writes the mapped binary to the file. Returns 0, -E2BIG past that limit, or -errno. */
	int (*fetch)(struct binary_source *source, const struct mapping *mapping, int fd);
};

/* All that it points to is borrowed for the filter's life. */
struct symbolizer_options {
	const struct host *host;
	struct strings folders; /* searched for unstripped copies, which are matched by build id */
	bool debuginfod;	/* may download from the servers in DEBUGINFOD_URLS */
	bool no_lines;		/* leave out source lines and inlined functions */
	bool no_names;		/* only unwind: samples get addresses, and no frames */
	bool live;		/* the processes are running now, on this machine */
	struct binary_source *source; /* unless NULL, no mapping's path names a file here */
	/* `next` calls symbolizer_name_late(), and reads no frame before that. */
	bool may_put_off_kernel;
};

/* The registers that samples need for unwinding on the machine that uname(2) names so; or 0. */
uint64_t symbolizer_register_mask(const char *arch);

/*
 * Takes one recording's records in order of time, and passes them all on to `next`. Samples gain
 * their frames and their tasks' names. Frames, modules and those names stay valid until the filter
 * is freed. A binary that is missing or has changed is reported by a RECORD_NOTICE.
 */
enum pmuinfo_status symbolizer_new(const struct symbolizer_options *options,
				   struct record_sink *next, struct record_sink **out,
				   struct pmuinfo_error *err);

/*
 * For a later filter that makes samples of its own: does to one what the symbolizer does, and does
 * not pass it on. Its addresses and frames are lent until the symbolizer's next sample.
 */
enum pmuinfo_status symbolizer_complete(struct record_sink *symbolizer, struct sample *sample,
					struct pmuinfo_error *err);

/*
 * Names a sample with NAMING_PUT_OFF, whose frames are a copy that it may change. In order of time.
 * `if_unnamed`, unless NULL, is a notice that is sent once if generated code gets no name.
 */
enum pmuinfo_status symbolizer_name_late(struct record_sink *sink, struct sample *sample,
					 const char *if_unnamed, struct pmuinfo_error *err);

#endif
