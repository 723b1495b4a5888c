#include <search.h>
#include <stdlib.h>

#include "runtime-check/layer/layer.h"

static void *handles;

static int by_key(const void *x, const void *y)
{
	uintptr_t a = (uintptr_t)((const struct handle *)x)->key,
		  b = (uintptr_t)((const struct handle *)y)->key;

	return (a > b) - (a < b);
}

static struct handle *find(const void *key)
{
	struct handle **found = tfind(&(struct handle){.key = key}, &handles, by_key);

	return found ? *found : NULL;
}

static void forget(struct handle *h)
{
	if (!h)
		return;
	tdelete(h, &handles, by_key);
	if (h->retained)
		record_drop(h);
}

void *record_create(const void *key, size_t size, void (*free_record)(void *))
{
	struct handle *h = key ? calloc(1, size) : NULL;

	forget(find(key));
	if (!h)
		return NULL;
	*h = (struct handle){key, 1, 1, free_record};
	if (tsearch(h, &handles, by_key))
		return h;
	free(h);
	return NULL;
}

void *record_find(const void *key, void (*free_record)(void *))
{
	struct handle *h = find(key);

	return h && h->free == free_record ? h : NULL;
}

void *record_share(void *record)
{
	if (record)
		((struct handle *)record)->references++;
	return record;
}

/* A handle stays valid while another object holds it, as a kernel does its program. */
void record_drop(void *record)
{
	struct handle *h = record;

	if (!h || --h->references)
		return;
	if (find(h->key) == h)
		tdelete(h, &handles, by_key);
	h->free(h);
	free(h);
}

void handle_retain(const void *key, int change)
{
	struct handle *h = find(key);

	if (!h || h->retained + change < 0)
		return;
	h->retained += change;
	if (h->retained == 1 && change > 0)
		record_share(h);
	else if (!h->retained)
		record_drop(h);
}

struct walk {
	void (*visit)(void *);
	void (*free)(void *);
};

static void visit_node(const void *node, VISIT when, void *user)
{
	struct handle *h = *(struct handle *const *)node;
	const struct walk *walk = user;

	if ((when == postorder || when == leaf) && h->free == walk->free)
		walk->visit(h);
}

void each_record(void (*visit)(void *), void (*free_record)(void *))
{
	twalk_r(handles, visit_node, &(struct walk){visit, free_record});
}
