/* The files that a command's words name. */
#ifndef PMUINFO_HOST_IO_COMMAND_WORD_H
#define PMUINFO_HOST_IO_COMMAND_WORD_H

#include <stdbool.h>

/* As in "./prog", "--input=file" or "sort <file", or as a program on the PATH. */
bool command_word_names(const char *word, const char *path);

#endif
