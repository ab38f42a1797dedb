/* One of Chrome's trace events, into records. */
#ifndef PMUINFO_FORMAT_CHROME_EVENT_H
#define PMUINFO_FORMAT_CHROME_EVENT_H

#include "codec/json_flat.h"
#include "model/trace_source.h"

/* Start with the source's sink and err. */
struct chrome_events {
	struct trace_source source;
	struct json_flat flat; /* the event at hand */
	ARRAY(struct slice_arg) args;
	struct intern id_names; /* given in place of a pid or tid */
	struct buffer text;
	bool has_samples;
};

/* An event that makes no sense is tallied. Failures show in the source. */
void chrome_events_take(struct chrome_events *events);

/* As trace_source_end(). */
enum pmuinfo_status chrome_events_end(struct chrome_events *events);

#endif
