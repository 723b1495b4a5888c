#include "passes/base/map.h"

#include <stdbool.h>
#include <string.h>
#include <xxhash.h>

struct map_entry {
	struct key key;
	union slot slot;
	bool used;
};

static struct map_entry *probe(const struct map *map, const struct key *key)
{
	for (size_t at = XXH3_64bits(key, sizeof(*key));; at++) {
		struct map_entry *entry = &map->entries[at & (map->room - 1)];

		if (!entry->used || !memcmp(&entry->key, key, sizeof(*key)))
			return entry;
	}
}

union slot *map_find(const struct map *map, struct key key)
{
	struct map_entry *entry = map->room ? probe(map, &key) : NULL;

	return entry && entry->used ? &entry->slot : NULL;
}

union slot *map_put(struct arena *arena, struct map *map, struct key key)
{
	struct map_entry *entry;

	if (3 * map->count >= 2 * map->room) {
		struct map grown = {.count = map->count, .room = map->room ? 2 * map->room : 32};

		grown.entries = NEW(arena, struct map_entry, grown.room);
		for (size_t i = 0; i < map->room; i++)
			if (map->entries[i].used)
				*probe(&grown, &map->entries[i].key) = map->entries[i];
		*map = grown;
	}
	entry = probe(map, &key);
	map->count += !entry->used;
	entry->key = key;
	entry->used = true;
	return &entry->slot;
}
