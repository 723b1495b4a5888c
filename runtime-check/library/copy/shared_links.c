#include "runtime-check/library/copy/shared_links.h"

#include <stdlib.h>

/* A copy that waits for its turn has a thread, which some drivers keep spinning. */
enum { MAX_BORROWERS = 4 };

struct entry {
	struct link link; /* first */
	struct entry *next;
	cl_device_id device;
	int borrowers;
};

struct shared_links {
	struct shared_links *next;
	cl_context context;
	int references;
	struct entry *entries;
};

static struct shared_links *all;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t given_back = PTHREAD_COND_INITIALIZER;

static struct shared_links **find(cl_context context)
{
	struct shared_links **at = &all;

	while (*at && (*at)->context != context)
		at = &(*at)->next;
	return at;
}

struct shared_links *shared_links_retain(cl_context context)
{
	struct shared_links **at, *links;

	pthread_mutex_lock(&lock);
	at = find(context);
	links = *at = *at ? *at : calloc(1, sizeof(*links));
	if (links) {
		links->context = context;
		links->references++;
	}
	pthread_mutex_unlock(&lock);
	return links;
}

void shared_links_release(struct shared_links *links)
{
	if (!links)
		return;
	pthread_mutex_lock(&lock);
	if (--links->references) {
		pthread_mutex_unlock(&lock);
		return;
	}
	*find(links->context) = links->next;
	for (const struct entry *e = links->entries; e; e = e->next)
		while (e->borrowers)
			pthread_cond_wait(&given_back, &lock);
	pthread_mutex_unlock(&lock);
	for (struct entry *e = links->entries, *next; e; e = next) {
		next = e->next;
		link_free(&e->link);
		free(e);
	}
	free(links);
}

static struct entry *entry_for(struct shared_links *links, cl_device_id device)
{
	struct entry *e = links->entries;

	while (e && e->device != device)
		e = e->next;
	if (e || !(e = calloc(1, sizeof(*e))))
		return e;
	if (link_init(&e->link, links->context, device, NULL)) {
		link_free(&e->link);
		free(e);
		return NULL;
	}
	e->device = device;
	e->next = links->entries;
	return links->entries = e;
}

struct link *shared_link_borrow(cl_command_queue queue)
{
	struct shared_links *links;
	struct queue_facts facts;
	struct entry *e;

	if (queue_examine(queue, &facts, NULL) || !facts.is_in_order)
		return NULL;
	pthread_mutex_lock(&lock);
	links = *find(facts.context);
	e = links ? entry_for(links, facts.device) : NULL;
	if (e && e->borrowers < MAX_BORROWERS)
		e->borrowers++;
	else
		e = NULL;
	pthread_mutex_unlock(&lock);
	return e ? &e->link : NULL;
}

void shared_link_give_back(struct link *link)
{
	pthread_mutex_lock(&lock);
	((struct entry *)link)->borrowers--;
	pthread_cond_broadcast(&given_back);
	pthread_mutex_unlock(&lock);
}
