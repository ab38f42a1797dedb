/*
 * What a command is called and what it takes. One description drives parsing, help and completion.
 * The descriptions are in cli/commands/, and refer to no code, so that both programs hold them all.
 */
#ifndef PMUINFO_CLI_COMMAND_H
#define PMUINFO_CLI_COMMAND_H

#include "cli/format.h"

struct option_spec {
	const char *name;  /* the long name, by which the handler asks for it; NULL ends a list */
	char letter;	   /* 0 for none */
	const char *value; /* what it takes, such as "FILE"; NULL for a flag */
	const char *help;
	bool value_optional;	    /* a value can only be attached, as in --simulate=auto */
	const char *const *choices; /* the words that it takes, if it has such; ends in NULL */
	bool gives_operand;	    /* its value counts as one, as that of perf's -i FILE */
	bool value_may_follow; /* an optional value may be the next word, unless that is an input */
	bool repeats;	       /* all its values are used; else a second value is refused */
};

#define CHOICES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Commands share a group to share its options, and the code that reads them. */
struct option_group {
	const char *title;
	const struct option_spec *options;
};

struct example {
	const char *purpose; /* NULL ends a list */
	const char *command_line;
};

struct command {
	const char *name;
	const char *summary;
	const char *operands; /* for the usage line, such as "[WORD...]"; NULL if it takes none */
	const char *description;
	const struct option_group *const *groups; /* ends in NULL */
	const struct example *examples;
	uint64_t formats; /* FORMAT_BIT() of each that it writes */

	/* Wraps a command as env(1) does: options end at the first operand, and failure is 125. */
	bool wraps;
	/* Its operands are files, which -o must not replace. */
	bool reads_files;
};

enum exit_status {
	EXIT_OK = 0,
	EXIT_NO = 1, /* no match, or a regression */
	EXIT_ERROR = 2,
	EXIT_WRAPPER_ERROR = 125, /* of a command that wraps another */
};

/* Those of cli/command_table.h, ending in NULL. */
extern const struct command *const commands[];

const struct command *command_find(const char *name);

/* The command's groups in turn, then the general options, then NULL. */
const struct option_group *command_group(const struct command *command, size_t index);

/* By `length` characters of its name, or by its letter if the name is NULL. */
const struct option_spec *command_find_option(const struct command *command, const char *name,
					      size_t length, char letter);

bool option_group_has(const struct option_group *group, const struct option_spec *spec);

/* Whether the list, which has each name between blanks, has this one. */
bool option_list_has(const char *list, const char *name);

/* -o, --format and --columns, which cli/outputs.h reads. */
extern const struct option_group output_options;
/* --sysroot. */
extern const struct option_group machine_options;
/* --remote. */
extern const struct option_group remote_options;
/* -v and -h, which every command takes without naming them. */
extern const struct option_group general_options;

#endif
