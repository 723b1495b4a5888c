#include "passes/base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CHUNK = 4096, LARGEST_CHUNK = 1 << 20, FIRST_ARRAY = 8 };

struct arena_chunk {
	struct arena_chunk *older;
	_Alignas(16) char bytes[];
};

void *arena_alloc(struct arena *arena, size_t size)
{
	size = (size + 15) & ~(size_t)15;
	if (!arena->chunks || size > arena->room - arena->used) {
		size_t room =
			arena->room < LARGEST_CHUNK ? 2 * arena->room + FIRST_CHUNK : LARGEST_CHUNK;
		struct arena_chunk *chunk;

		room = room < size ? size : room;
		chunk = malloc(sizeof(*chunk) + room);
		if (!chunk)
			longjmp(*arena->escape, 1);
		chunk->older = arena->chunks;
		arena->chunks = chunk;
		arena->room = room;
		arena->used = 0;
	}
	arena->used += size;
	return memset(arena->chunks->bytes + arena->used - size, 0, size);
}

void *arena_copy(struct arena *arena, const void *from, size_t size)
{
	void *to = arena_alloc(arena, size);

	return size ? memcpy(to, from, size) : to;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list args;
	size_t size;
	char *text;

	va_start(args, format);
	size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
	va_end(args);
	text = arena_alloc(arena, size);
	va_start(args, format);
	vsnprintf(text, size, format, args);
	va_end(args);
	return text;
}

/* An array's room is its count rounded up to a power of two, so it need not be stored. */
void *arena_grow(struct arena *arena, void *array, size_t count, size_t size)
{
	if (!array)
		return arena_alloc(arena, FIRST_ARRAY * size);
	if (count < FIRST_ARRAY || (count & (count - 1)))
		return array;
	return memcpy(arena_alloc(arena, 2 * count * size), array, count * size);
}

void arena_free(struct arena *arena)
{
	while (arena->chunks) {
		struct arena_chunk *older = arena->chunks->older;

		free(arena->chunks);
		arena->chunks = older;
	}
	arena->used = arena->room = 0;
}
