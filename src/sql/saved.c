/* The database to and from a file. */
#include "sql/database.h"

/* As much as SQLite allocates at once. */
#define MAX_SAVED_BYTES ((size_t)INT32_MAX - 256)

/* Selecting from each table proves that it is there. `events` is made anew, as we add its rows. */
static void adopt(struct sql *sql, unsigned char *bytes, size_t size)
{
	struct buffer text = { 0 };

	database_succeeded(sql,
			   sqlite3_deserialize(sql->db, "main", bytes, (int64_t)size, (int64_t)size,
					       SQLITE_DESERIALIZE_FREEONCLOSE |
						       SQLITE_DESERIALIZE_RESIZEABLE));
	database_succeeded(sql,
			   sqlite3_db_config(sql->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL));
	buffer_add_text(&text, "PRAGMA cell_size_check = ON;");
	for (const struct schema_table *table = schema_tables; table->name; table++)
		buffer_printf(&text, "SELECT * FROM main.%s LIMIT 0;", table->name);
	buffer_add_text(&text, "DROP TABLE events");
	if (database_check(sql, !text.failed))
		database_execute(sql, text.data);
	buffer_free(&text);
	database_create(sql, &schema_tables[TABLE_EVENTS]);
}

enum pmuinfo_status sql_restore(struct sql *sql, struct input *input, struct pmuinfo_error *err)
{
	struct buffer file = { 0 };
	enum pmuinfo_status status = input_read_all(input, MAX_SAVED_BYTES, &file, err);
	unsigned char *bytes = status ? NULL : sqlite3_malloc64(file.length);
	size_t size = file.length;

	if (bytes)
		memcpy(bytes, file.data, size);
	buffer_free(&file);
	if (!bytes)
		return status ? status : error_no_memory(err);
	adopt(sql, bytes, size);
	if (sql->failure && sql->failure != SQLITE_NOMEM)
		return error_set(err, PMUINFO_ERR_FORMAT, 0,
				 "'%s' is no database that convert saved: %s", input_name(input),
				 sqlite3_errmsg(sql->db));
	return database_status(sql, err);
}

enum pmuinfo_status sql_save(struct sql *sql, FILE *stream, struct pmuinfo_error *err)
{
	sqlite3_int64 size = 0;
	unsigned char *bytes = sqlite3_serialize(sql->db, "main", &size, 0);

	if (!bytes && size <= (sqlite3_int64)MAX_SAVED_BYTES)
		return error_no_memory(err);
	if (!bytes)
		return error_set(err, PMUINFO_ERR_LIMIT, 0,
				 "the database is too large to save: %s, of at most 2 GiB",
				 number_size((double)size).text);
	fwrite(bytes, 1, (size_t)size, stream);
	sqlite3_free(bytes);
	return PMUINFO_OK;
}
