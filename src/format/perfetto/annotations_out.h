/* Arguments as annotations, nested again as their keys say: "a.b[0]" is in an array in a
 * dictionary. */
#ifndef PMUINFO_FORMAT_PERFETTO_ANNOTATIONS_OUT_H
#define PMUINFO_FORMAT_PERFETTO_ANNOTATIONS_OUT_H

#include "format/perfetto/sequence_out.h"
#include "model/trace.h"

/* Start with the sequence, which numbers the names. */
struct annotations_out {
	struct sequence_out *sequence;
	ARRAY(Perfetto__Annotation) outermost;
	ARRAY(Perfetto__Annotation *) list;
	struct arena arena;
};

/* Lends the event its annotations, until the next call. False if out of memory. */
bool annotations_out_fill(struct annotations_out *out, const struct slice *slice,
			  Perfetto__TrackEvent *event);

void annotations_out_release(struct annotations_out *out);

#endif
