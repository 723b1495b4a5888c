#include "runtime-check/analysis/request.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "passes/base/file.h"

static bool find_beside(const char *file, const char *folder, const char *name, char path[PATH_MAX])
{
	char real[PATH_MAX];

	return realpath(file, real) &&
	       snprintf(path, PATH_MAX, "%.*s%s/%s", path_folder_length(real), real, folder, name) <
		       PATH_MAX &&
	       !access(path, R_OK);
}

bool find_helper(const char *name, char path[PATH_MAX])
{
	const char *search = secure_getenv("PATH");
	Dl_info self;

	if (dladdr(HELPERS_FROM_LIB, &self) &&
	    (find_beside(self.dli_fname, HELPERS_FROM_LIB, name, path) ||
	     find_beside(self.dli_fname, "../clreach", name, path)))
		return true;
	if (find_beside("/proc/self/exe", HELPERS_FROM_BIN, name, path))
		return true;
	for (size_t length; search && *search; search += length + (search[length] == ':')) {
		char command[PATH_MAX];

		length = strcspn(search, ":");
		snprintf(command, sizeof(command), "%.*s/clreach", (int)length, search);
		if (*search == '/' && find_beside(command, HELPERS_FROM_BIN, name, path))
			return true;
	}
	return false;
}

static bool find_analyzer(char path[PATH_MAX])
{
	const char *given = secure_getenv("CLREACH_ANALYZER");

	if (given && *given)
		return snprintf(path, PATH_MAX, "%s", given) < PATH_MAX && !access(path, X_OK);
	return find_helper("clreach-analyzer", path);
}

/* NULL if memory runs out. */
static char *request_text(const struct request *r)
{
	cJSON *json = cJSON_CreateObject(), *files = cJSON_AddArrayToObject(json, "files");
	cJSON *macros = cJSON_AddObjectToObject(json, "macros");
	bool ok = files && macros && cJSON_AddStringToObject(json, "release", CLREACH_VERSION) &&
		  cJSON_AddStringToObject(json, "options", r->options) &&
		  cJSON_AddBoolToObject(json, "flat", r->flat) &&
		  (!r->variant || cJSON_AddStringToObject(json, "variant", r->variant)) &&
		  cJSON_AddBoolToObject(json, "relations", r->relations) &&
		  (!r->kernel || cJSON_AddStringToObject(json, "kernel", r->kernel));
	char *text;

	for (int i = 0; ok && i < r->path_count; i++) {
		cJSON *file = cJSON_CreateObject();

		ok = cJSON_AddItemToArray(files, file) &&
		     cJSON_AddStringToObject(file, "path", r->paths[i]) &&
		     (i || !r->first_text || cJSON_AddStringToObject(file, "text", r->first_text));
	}
	for (const struct macro *m = r->macros; ok && m < r->macros + r->macro_count; m++)
		ok = m->defined && m->has_value
			     ? cJSON_AddNumberToObject(macros, m->name, m->value)
			     : cJSON_AddBoolToObject(macros, m->name, m->defined);
	text = ok ? cJSON_PrintUnformatted(json) : NULL;
	cJSON_Delete(json);
	return text;
}

/* Runs it on files in memory, which need no polling. "*ending" is a wait status, or -1 if the
 * host program has taken it.
 */
static reach_status run(char *path, const int fds[3], int *ending, reach_error *err)
{
	posix_spawn_file_actions_t actions;
	int error = posix_spawn_file_actions_init(&actions);
	pid_t child;

	for (int i = 0; i < 3 && !error; i++)
		error = posix_spawn_file_actions_adddup2(&actions, fds[i], i);
	if (!error)
		error = posix_spawn(&child, path, &actions, NULL, (char *[]){path, NULL}, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (error) {
		errno = error;
		return fail(err, REACH_ERROR_ANALYZER, "cannot start %s: %m", path);
	}
	*ending = -1;
	while (waitpid(child, ending, 0) < 0 && errno == EINTR)
		continue;
	return REACH_OK;
}

static reach_status judge(struct reply *reply, int ending, reach_error *err)
{
	int code = ending == -1	       ? *reply->diagnostics != 0
		   : WIFEXITED(ending) ? WEXITSTATUS(ending)
				       : -1;
	size_t length = strlen(reply->diagnostics);

	if (length && reply->diagnostics[length - 1] == '\n')
		reply->diagnostics[length - 1] = 0;
	if (length && (code == 1 || code == 2))
		return fail(err, code == 1 ? REACH_ERROR_COMPILE : REACH_ERROR_ARGUMENT, "%s",
			    reply->diagnostics);
	if (code < 0)
		return fail(err, REACH_ERROR_ANALYZER, "the analyzer was ended by signal %d%s%s",
			    WTERMSIG(ending), length ? ": " : "", reply->diagnostics);
	reply->about = code ? NULL : cJSON_ParseWithOpts(reply->output, &reply->summary, false);
	if (!reply->about || *reply->summary++ != '\n')
		return fail(err, REACH_ERROR_ANALYZER, "the analyzer failed with status %d%s%s",
			    code, length ? ": " : "", reply->diagnostics);
	return REACH_OK;
}

/* Above the standard descriptors, which a host program may have closed. */
static int memory_file(void)
{
	int fd = memfd_create("clreach", MFD_CLOEXEC),
	    moved = fd < 0 ? fd : fcntl(fd, F_DUPFD_CLOEXEC, 3);

	if (fd >= 0)
		close(fd);
	return moved;
}

reach_status request_run(const struct request *request, struct reply *reply, reach_error *err)
{
	int fds[3] = {memory_file(), memory_file(), memory_file()}, ending = 0;
	char path[PATH_MAX], *text = request_text(request);
	reach_status status;

	*reply = (struct reply){0};
	if (!find_analyzer(path))
		status = fail(err, REACH_ERROR_ANALYZER,
			      "no analyzer was found: install clreach, or set CLREACH_ANALYZER to "
			      "its clreach-analyzer");
	else if (fds[0] < 0 || fds[1] < 0 || fds[2] < 0)
		status = fail(err, REACH_ERROR_ANALYZER, "cannot open files for the analyzer");
	else
		status = text ? descriptor_write(fds[0], "the request", text, strlen(text), err)
			      : fail_memory(err);
	if (!status) {
		lseek(fds[0], 0, SEEK_SET);
		status = run(path, fds, &ending, err);
	}
	for (int i = 0; i < 3; i++) {
		if (i && !status) {
			lseek(fds[i], 0, SEEK_SET);
			status = descriptor_read(fds[i], "the summary",
						 i == 1 ? &reply->output : &reply->diagnostics,
						 NULL, err);
		}
		if (fds[i] >= 0)
			close(fds[i]);
	}
	free(text);
	return status ? status : judge(reply, ending, err);
}

void reply_free(struct reply *reply)
{
	free(reply->output);
	free(reply->diagnostics);
	cJSON_Delete(reply->about);
	*reply = (struct reply){0};
}
