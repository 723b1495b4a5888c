#include "passes/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

reach_status descriptor_read(int fd, const char *name, char **text, size_t *size, reach_error *err)
{
	reach_status status = REACH_OK;
	size_t used = 0, room = 0;
	char *bytes = NULL;

	for (ssize_t got = 1; got && !status;) {
		if (used == room) {
			char *grown = realloc(bytes, (room = 2 * room + 65536) + 1);

			if (!grown) {
				status = fail_memory(err);
				break;
			}
			bytes = grown;
		}
		got = read(fd, bytes + used, room - used);
		used += got > 0 ? (size_t)got : 0;
		if (got < 0 && errno != EINTR)
			status = fail(err, REACH_ERROR_FILE, "%s: cannot read: %m", name);
		else if (used > FILE_LIMIT)
			status = fail(err, REACH_ERROR_FILE, "%s: larger than %zu MiB", name,
				      FILE_LIMIT >> 20);
	}
	*text = status ? NULL : bytes;
	if (status) {
		free(bytes);
		return status;
	}
	bytes[used] = 0;
	if (size)
		*size = used;
	return REACH_OK;
}

reach_status file_read(const char *path, char **text, size_t *size, reach_error *err)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	reach_status status;

	*text = NULL;
	if (fd < 0)
		return fail(err, REACH_ERROR_FILE, "%s: cannot read: %m", path);
	status = descriptor_read(fd, path, text, size, err);
	close(fd);
	return status;
}

reach_status descriptor_write(int fd, const char *name, const char *text, size_t size,
			      reach_error *err)
{
	for (size_t done = 0; done < size;) {
		ssize_t put = write(fd, text + done, size - done);

		if (put < 0 && errno != EINTR)
			return fail(err, REACH_ERROR_FILE, "%s: cannot write: %m", name);
		done += put > 0 ? (size_t)put : 0;
	}
	return REACH_OK;
}

reach_status file_write(const char *path, const char *text, size_t size, int mode, reach_error *err)
{
	struct stat info;
	reach_status status;
	char *draft = NULL;
	int fd;

	/* A link, a pipe or a device must stay what it is. */
	if (!lstat(path, &info) && !S_ISREG(info.st_mode))
		fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
	else if (asprintf(&draft, "%s.%08x.tmp", path, arc4random()) < 0)
		return fail_memory(err);
	else
		fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	if (fd < 0) {
		status = fail(err, REACH_ERROR_FILE, "%s: cannot write: %m", path);
	} else {
		status = descriptor_write(fd, path, text, size, err);
		if ((close(fd) || (!status && draft && rename(draft, path))) && !status)
			status = fail(err, REACH_ERROR_FILE, "%s: cannot write: %m", path);
		if (status && draft)
			unlink(draft);
	}
	free(draft);
	return status;
}

void make_folders(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = 0;
		mkdir(path, 0700);
	}
}

int path_folder_length(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? (int)(slash + 1 - path) : 0;
}
