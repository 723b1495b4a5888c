#include "runtime-check/analysis/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "passes/base/file.h"

#define DEFAULT_LIMIT (64LL << 20)

struct entry {
	const char *name;
	struct timespec used;
	long long size;
};

static const char *setting(const char *name)
{
	const char *value = secure_getenv(name);

	return value && *value ? value : NULL;
}

/* Makes the folder if need be. */
static bool entry_path(struct hash key, char path[PATH_MAX])
{
	const char *own = setting("CLREACH_CACHE"), *shared = setting("XDG_CACHE_HOME"),
		   *home = setting("HOME");
	struct stat info;
	int length;

	if (!own && !shared && !home)
		return false;
	length = snprintf(path, PATH_MAX, "%s%s/",
			  own	   ? own
			  : shared ? shared
				   : home,
			  own	   ? ""
			  : shared ? "/clreach"
				   : "/.cache/clreach");
	if (length > PATH_MAX - 64)
		return false;
	if (stat(path, &info))
		make_folders(path);
	if (stat(path, &info) || info.st_uid != geteuid() || info.st_mode & (S_IWGRP | S_IWOTH))
		return false;
	snprintf(path + length, PATH_MAX - length, "%s.json", key.hex);
	return true;
}

char *cache_load(struct hash key)
{
	char path[PATH_MAX], *text = NULL;

	if (entry_path(key, path) && !file_read(path, &text, NULL, NULL))
		utimensat(AT_FDCWD, path, NULL, 0);
	return text;
}

cJSON *cache_load_json(struct hash key)
{
	char *text = cache_load(key);
	cJSON *json = text ? cJSON_Parse(text) : NULL;

	free(text);
	return json;
}

/* Entries, and drafts that a process left behind; the folder may hold other files too. */
static int is_ours(const struct dirent *file)
{
	return strspn(file->d_name, "0123456789abcdef") == 32 &&
	       !fnmatch(".json?(.*.tmp)", file->d_name + 32, FNM_EXTMATCH);
}

static int newest_first(const void *x, const void *y)
{
	struct timespec a = ((const struct entry *)x)->used, b = ((const struct entry *)y)->used;

	return a.tv_sec != b.tv_sec ? (a.tv_sec < b.tv_sec ? 1 : -1) : (int)(b.tv_nsec - a.tv_nsec);
}

static void evict(const char *folder)
{
	const char *given = setting("CLREACH_CACHE_BYTES");
	long long room = given && !given[strspn(given, "0123456789")] ? strtoll(given, NULL, 10)
								      : DEFAULT_LIMIT;
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct dirent **files = NULL;
	int count = fd < 0 ? 0 : scandirat(fd, ".", &files, is_ours, NULL);
	struct entry *entries = count > 0 ? calloc(count, sizeof(*entries)) : NULL;

	for (int i = 0; entries && i < count; i++) {
		struct stat info = {0};

		fstatat(fd, files[i]->d_name, &info, AT_SYMLINK_NOFOLLOW);
		entries[i] = (struct entry){files[i]->d_name, info.st_mtim, info.st_size};
	}
	if (entries)
		qsort(entries, count, sizeof(*entries), newest_first);
	for (int i = 0; entries && i < count; i++)
		if ((room -= entries[i].size) < 0)
			unlinkat(fd, entries[i].name, 0);
	for (int i = 0; i < count; i++)
		free(files[i]);
	free(files);
	free(entries);
	if (fd >= 0)
		close(fd);
}

void cache_store(struct hash key, const char *text)
{
	char path[PATH_MAX];

	if (!entry_path(key, path) || file_write(path, text, strlen(text), 0600, NULL))
		return;
	path[path_folder_length(path)] = 0;
	evict(path);
}

void cache_store_json(struct hash key, cJSON *json)
{
	char *text = cJSON_PrintUnformatted(json);

	if (text)
		cache_store(key, text);
	free(text);
	cJSON_Delete(json);
}
