#include "runtime-check/analysis/match.h"

#include <stdlib.h>
#include <string.h>

#include "passes/base/file.h"

struct found {
	const char **paths;
	int count;
};

/* Returns false if the folder has another header of that name. */
static bool look_in(const char *folder, int length, const struct include *include,
		    struct found *found, struct arena *arena)
{
	const char *path = *include->name == '/'
				   ? include->name
				   : arena_printf(arena, "%.*s/%s", length, folder, include->name);
	char *text;
	bool same;

	if (file_read(path, &text, NULL, NULL))
		return true;
	same = !strcmp(hash_source(text).hex, include->hash);
	free(text);
	if (found->count < 16)
		PUSH(arena, found->paths, found->count, path);
	return same;
}

/* Drivers search in different orders, so each file that one of them could pick must be the same. */
static const char *header_mismatch(const struct origin *origin, const struct options *options,
				   struct arena *arena)
{
	struct found *found = NEW(arena, struct found, origin->include_count);

	for (int i = 0; i < origin->include_count; i++) {
		const struct include *include = &origin->includes[i];
		const struct found *parent = include->parent < 0 ? NULL : &found[include->parent];
		bool same = look_in(".", 1, include, &found[i], arena);

		for (int j = 0; parent && j < parent->count; j++)
			same &= look_in(parent->paths[j], path_folder_length(parent->paths[j]),
					include, &found[i], arena);
		for (int j = 0; j < options->folder_count; j++)
			same &= look_in(options->folders[j], (int)strlen(options->folders[j]),
					include, &found[i], arena);
		if (!same || !found[i].count)
			return arena_printf(
				arena,
				same ? "the header '%s' is not on the include path"
				     : "the include path has another version of the header '%s'",
				include->name);
	}
	return NULL;
}

const char *origin_mismatch(const struct origin *origin, const char *source,
			    const struct options *options, struct arena *arena)
{
	struct hash hash = hash_source(source);

	if (!origin->hash)
		return "the summary was made from LLVM IR";
	if (strcmp(origin->options, options_canonical(options, arena)) != 0)
		return "the summary was made with other build options";
	if (origin->flat_hash && !strcmp(origin->flat_hash, hash.hex))
		return NULL;
	if (strcmp(origin->hash, hash.hex) != 0)
		return "the summary was made from other source";
	return header_mismatch(origin, options, arena);
}
