/*
 * The events of all cores, merged by time as they are read. A file holds one core, several one
 * after the other, or two interleaved. Memory follows the tasks, not the files.
 */
#ifndef PMUINFO_FORMAT_SYSTEMVIEW_READER_H
#define PMUINFO_FORMAT_SYSTEMVIEW_READER_H

#include "format/systemview/map.h"

/* How much is held back at the start, until each core has shown what it was running. */
#define SYSVIEW_MAX_HELD_EVENTS 4096

struct sysview_reader;

bool sysview_recognise(const uint8_t *start, size_t size);

/* Reads the headers, and numbers the cores in the inputs' order. Borrows those and the map. */
enum pmuinfo_status sysview_reader_new(struct input *const *inputs, size_t n_inputs,
				       const struct sysview_map *map, struct sysview_reader **out,
				       struct pmuinfo_error *err);

/* Accepts NULL. */
void sysview_reader_free(struct sysview_reader *reader);

/*
 * Lends the next event until the next call, or gives NULL at the end. At equal times the lower
 * core's come first. Damage ends only its own stream.
 */
enum pmuinfo_status sysview_reader_next(struct sysview_reader *reader,
					const struct sysview_event **out,
					struct pmuinfo_error *err);

/* The rest are for the end. The first damage, or NULL. */
const struct pmuinfo_error *sysview_reader_damage(const struct sysview_reader *reader);

/* Adds what else the user must be told, such as an overflow. False if out of memory. */
bool sysview_reader_notices(const struct sysview_reader *reader, struct arena *arena,
			    struct strings *notices);

/* The id of the first event of the heap and the function module; 0 if it was not announced. */
void sysview_reader_modules(const struct sysview_reader *reader, uint32_t *heap_id,
			    uint32_t *function_id);

#endif
