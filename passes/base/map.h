/* A hash table in an arena, from a few words to one. */
#ifndef PASSES_BASE_MAP_H
#define PASSES_BASE_MAP_H

#include <stdint.h>

#include "passes/base/arena.h"

struct key {
	uint64_t words[3];
};

union slot {
	void *pointer;
	int number;
};

struct map {
	struct map_entry *entries;
	size_t count, room;
};

#define KEY(...) ((struct key){{__VA_ARGS__}})

static inline uint64_t key_pair(int high, int low)
{
	return (uint64_t)(uint32_t)high << 32 | (uint32_t)low;
}

/* NULL if the key is absent. */
union slot *map_find(const struct map *map, struct key key);

/* Adds a zeroed slot if the key is absent. The slot is valid until the next map_put. */
union slot *map_put(struct arena *arena, struct map *map, struct key key);

#endif
