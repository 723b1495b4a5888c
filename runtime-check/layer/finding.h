/* A finding as an entry of the journal. Each kind is written once for an argument. */
#ifndef RUNTIME_CHECK_LAYER_FINDING_H
#define RUNTIME_CHECK_LAYER_FINDING_H

#include "runtime-check/layer/layer.h"

struct finding {
	enum check check;
	int arg, kind; /* -1 for what is no argument */
	bool certain;
	const char *name;
	const struct access *access;
	const uint64_t *item;
};

struct finding about(const struct attempt *a, enum check check, int object, int kind, bool certain);
bool is_new(const struct attempt *a, const struct finding *f);

/* The caller writes it. The message says what the access does, and then this. */
__attribute__((format(printf, 3, 4))) cJSON *describe(struct attempt *a, const struct finding *f,
						      const char *format, ...);

/* Either of "access" and "item" may be NULL. */
void add_place(cJSON *to, const struct attempt *a, const struct access *access,
	       const uint64_t *item);

/* races.c */
void find_races(struct attempt *a);

#endif
