/* Memory that is freed all at once.
 *
 * An allocation never returns NULL. It jumps to "escape" instead, which the arena's owner sets
 * around the work that allocates.
 */
#ifndef PASSES_BASE_ARENA_H
#define PASSES_BASE_ARENA_H

#include <setjmp.h>
#include <stddef.h>

struct arena {
	struct arena_chunk *chunks;
	size_t used, room; /* of the newest chunk */
	jmp_buf *escape;
};

/* Zeroed. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t size);
__attribute__((returns_nonnull)) void *arena_copy(struct arena *arena, const void *from,
						  size_t size);
__attribute__((returns_nonnull, format(printf, 2, 3))) char *arena_printf(struct arena *arena,
									  const char *format, ...);
__attribute__((returns_nonnull)) void *arena_grow(struct arena *arena, void *array, size_t count,
						  size_t size);
void arena_free(struct arena *arena);

#define NEW(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (size_t)(count)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Appends to an array that only PUSH has allocated. The array may move. */
#define PUSH(arena, array, count, ...)                                                  \
	do {                                                                            \
		__typeof__(*(array)) pushed_ = __VA_ARGS__;                             \
		(array) = arena_grow(arena, array, count, sizeof(__typeof__(pushed_))); \
		(array)[(count)++] = pushed_;                                           \
	} while (0)

#endif
