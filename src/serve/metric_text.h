/* An analysis's rows in the two forms that clients expect of one of Perfetto's metrics. */
#ifndef PMUINFO_SERVE_METRIC_TEXT_H
#define PMUINFO_SERVE_METRIC_TEXT_H

#include "codec/json_write.h"
#include "model/table.h"

/* Protobuf's text format: the analysis is a repeated field, with a message for each row. */
void metric_put_text(FILE *stream, const char *name, const struct table *table);

/* A member of the open object: an array, with an object for each row. */
void metric_put_json(struct json_writer *json, const char *name, const struct table *table);

#endif
