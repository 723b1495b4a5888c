#include "runtime-check/layer/journal.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "passes/base/file.h"

static char folder[PATH_MAX], path[PATH_MAX + sizeof(JOURNAL_FILE)];

const char *journal_open(void)
{
	const char *given = *folder ? NULL : secure_getenv(RUN_FOLDER_VARIABLE);

	if (given) {
		snprintf(folder, sizeof(folder), "%s", given);
		snprintf(path, sizeof(path), "%s/" JOURNAL_FILE, folder);
	}
	return *folder ? folder : NULL;
}

cJSON *journal_entry(const char *event, const char *key)
{
	cJSON *entry = cJSON_CreateObject();

	cJSON_AddStringToObject(entry, "event", event);
	cJSON_AddStringToObject(entry, "key", key);
	return entry;
}

/* It is opened each time, as the program may close any descriptor. */
void journal_write(cJSON *entry)
{
	char *text = cJSON_PrintUnformatted(entry);
	int fd = text ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;

	if (fd >= 0) {
		size_t length = strlen(text);

		text[length] = '\n';
		descriptor_write(fd, path, text, length + 1, NULL);
		close(fd);
	}
	free(text);
	cJSON_Delete(entry);
}
