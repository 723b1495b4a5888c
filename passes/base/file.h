/* Whole files. */
#ifndef PASSES_BASE_FILE_H
#define PASSES_BASE_FILE_H

#include <stddef.h>

#include "passes/base/error.h"

#define FILE_LIMIT ((size_t)1 << 28)

/* The caller frees *text, which has a NUL after its *size bytes. "size" may be NULL.
 * Files over FILE_LIMIT are refused. "name" is for messages.
 */
reach_status file_read(const char *path, char **text, size_t *size, reach_error *err);
reach_status descriptor_read(int fd, const char *name, char **text, size_t *size, reach_error *err);
reach_status descriptor_write(int fd, const char *name, const char *text, size_t size,
			      reach_error *err);

/* Replaces a regular file in one step, so that no reader and no failure finds half of it. */
reach_status file_write(const char *path, const char *text, size_t size, int mode,
			reach_error *err);

/* Makes the folders before each slash, for this user alone. "path" is changed, and put back. */
void make_folders(char *path);

/* The length of a path's folder, with its slash. */
int path_folder_length(const char *path);

#endif
