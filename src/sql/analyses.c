#include "sql/analyses.h"

#include "base/nearest.h"
#include "base/text.h"
#include "catalog/db/analyses.h"
#include "codec/input.h"

/* SQLite would stop at a NUL, and would not end a comment at a carriage return. */
static enum pmuinfo_status clean_text(struct buffer *sql, const char *name,
				      struct pmuinfo_error *err)
{
	size_t length = strlen(buffer_text(sql));

	if (length < sql->length)
		return error_set(err, PMUINFO_ERR_FORMAT, 0,
				 "%s: offset %zu: SQL cannot hold a NUL", name, length);
	if (strchr(buffer_text(sql), '\n'))
		return PMUINFO_OK;
	for (size_t i = 0; i < length; i++)
		if (sql->data[i] == '\r')
			sql->data[i] = '\n';
	return PMUINFO_OK;
}

enum pmuinfo_status analyses_read_file(const char *path, struct buffer *sql,
				       struct pmuinfo_error *err)
{
	struct input *input = NULL;
	enum pmuinfo_status status = input_open(path, &input, err);

	if (!status)
		status = input_expect_text(input, err);
	if (!status)
		status = input_read_all(input, ANALYSES_MAX_SQL_BYTES, sql, err);
	if (!status)
		status = clean_text(sql, input_name(input), err);
	input_free(input);
	return status;
}

static enum pmuinfo_status refuse(const struct db_analyses *all, const char *name,
				  struct pmuinfo_error *err)
{
	struct nearest nearest = { .wanted = name };

	array_for_each(analysis, all)
		nearest_offer(&nearest, analysis->name);
	error_fill(err, PMUINFO_ERR_NOT_FOUND, 0, "there is no analysis '%s'", name);
	if (!nearest_hint(&nearest, err))
		error_hint(err, "see 'pmuinfo query --analyses'");
	return PMUINFO_ERR_NOT_FOUND;
}

enum pmuinfo_status analyses_read(const char *name, struct buffer *sql, struct pmuinfo_error *err)
{
	struct db_analyses all = { 0 };
	enum pmuinfo_status status = db_analyses_scan(&all, err);
	const struct db_analysis *found = status ? NULL : db_analyses_find(&all, name);

	if (!status)
		status =
			found ? analyses_read_file(found->path, sql, err) : refuse(&all, name, err);
	db_analyses_free(&all);
	return status;
}

static char *first_comment(struct buffer *sql)
{
	if (!text_after(buffer_text(sql), "--"))
		return NULL;
	sql->data[strcspn(sql->data, "\n")] = '\0';
	return text_trim(sql->data + strlen("--"));
}

enum pmuinfo_status analyses_list(struct table *out, struct pmuinfo_error *err)
{
	static const struct column columns[] = {
		{ "analysis" },
		{ "description", COLUMN_WRAP },
		{ "path", COLUMN_CUT },
	};
	struct db_analyses all = { 0 };
	enum pmuinfo_status status = db_analyses_scan(&all, err);

	*out = TABLE_OF(columns);
	for (size_t i = 0; !status && i < all.count; i++) {
		struct buffer sql = { 0 };

		status = analyses_read_file(all.items[i].path, &sql, err);
		table_add_row(out, (struct cell[]){ cell_text(all.items[i].name),
						    cell_text(first_comment(&sql)),
						    cell_text(all.items[i].path) });
		buffer_free(&sql);
	}
	db_analyses_free(&all);
	return status;
}
