/* Measuring a link: each way is timed on one short row, on many, and on one long one. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "passes/base/wide.h"
#include "runtime-check/library/copy/link.h"
#include "runtime-check/library/copy/pinned.h"

enum { LONG_BYTES = 4 << 20, ROW_BYTES = 64, ROWS = 4096, SAMPLE_BYTES = 1 << 20, TRIALS = 3 };

/* The least time of a copy between the link's scratch and the host, or NaN. */
static double time_copy(struct link *l, struct ring *ring, enum direction direction,
			const char *host, int64_t size, int64_t rows)
{
	struct box box = {0, size, 1, {{rows, LONG_BYTES / ROWS}}};
	region bytes = {0};
	struct copy copy = {direction, &bytes, {l->scratch, LONG_BYTES, 0}, .host = (char *)host};
	reach_status status = REACH_OK;
	double least = INFINITY;

	region_set_box(&bytes, &box, NULL);
	for (int i = 0; i < TRIALS && !status; i++) {
		struct flight f = {.is_staged = ring, .chain = {.queue = l->queues[direction]}};
		double start = seconds_now();

		if (ring)
			status = ring_begin(ring, &f.ticket, &copy, NULL)
					 ?: ring_finish(ring, &f.ticket, NULL);
		else
			status = enqueue_copy(&f.chain, &copy, ENDS_BLOCKING, NULL)
					 ?: CALL(NULL, clFinish, f.chain.queue);
		least = fmin(least, seconds_now() - start);
		release_event(f.chain.last);
	}
	region_free(&bytes);
	return status ? NAN : least;
}

static bool measure_way(struct link *l, struct ring *ring, const char *host, struct cost costs[2])
{
	for (enum direction d = UP; d <= DOWN; d++) {
		double whole = time_copy(l, ring, d, host, LONG_BYTES, 1);
		double rows = time_copy(l, ring, d, host, ROW_BYTES, ROWS);
		double fixed = time_copy(l, ring, d, host, ROW_BYTES, 1);

		if (isnan(whole + rows + fixed))
			return false;
		costs[d] = (struct cost){fixed, MAX(whole - fixed, whole / 2) / LONG_BYTES,
					 MAX(rows - fixed, 0) / ROWS};
	}
	return true;
}

static bool measure(struct link *l, char *host, struct pinned *pinned)
{
	struct cost(*of)[2] = l->costs.of;

	l->scratch = clCreateBuffer(l->context, CL_MEM_READ_WRITE, LONG_BYTES, NULL, NULL);
	if (!l->scratch || !measure_way(l, NULL, memset(host, 1, LONG_BYTES), of[WAY_PAGEABLE]))
		return false;
	memcpy(of[WAY_PINNED], of[WAY_PAGEABLE], sizeof(*of));
	memcpy(of[WAY_STAGED], of[WAY_PAGEABLE], sizeof(*of));
	return l->is_cpu || (!pinned_create(pinned, l->context, l->queues[UP], LONG_BYTES, NULL) &&
			     measure_way(l, NULL, pinned->bytes, of[WAY_PINNED]) &&
			     !ring_create(l->context, l->queues, &l->ring, NULL) &&
			     measure_way(l, l->ring, host, of[WAY_STAGED]));
}

void link_open(struct link *l)
{
	pthread_mutex_lock(&l->opening);
	if (!l->is_open) {
		char *host = malloc(LONG_BYTES);
		struct pinned pinned = {0};

		l->costs.are_measured = host && measure(l, host, &pinned);
		if (!l->costs.are_measured) {
			ring_free(l->ring);
			l->ring = NULL;
		}
		pinned_free(&pinned);
		free(host);
		l->is_open = true;
	}
	pthread_mutex_unlock(&l->opening);
}

static bool find_sample(const struct box *box, void *sample)
{
	if (box->size >= LINK_SMALL_BYTES)
		*(struct box *)sample =
			(struct box){.offset = box->offset, .size = MIN(box->size, SAMPLE_BYTES)};
	return box->size < LINK_SMALL_BYTES;
}

/* A wrong answer, as for an address that is used anew, costs time and nothing else. */
void link_examine(struct link *l, const char *host, const region *bytes)
{
	struct box sample = {0};
	struct load load;
	double quick, slow;
	bool is_pinned;

	if (!l->ring || link_knows(l, host) >= 0 || region_each_box(bytes, 2, find_sample, &sample))
		return;
	load = (struct load){(double)sample.size, 1};
	quick = cost_seconds(&l->costs.of[WAY_PINNED][UP], load);
	slow = cost_seconds(&l->costs.of[WAY_PAGEABLE][UP], load);
	is_pinned = time_copy(l, NULL, UP, host + sample.offset, sample.size, 1) <
		    (2 * quick + slow) / 3;
	pthread_mutex_lock(&l->lock);
	l->known[l->known_count % LINK_KNOWN_HOSTS].host = host;
	l->known[l->known_count++ % LINK_KNOWN_HOSTS].is_pinned = is_pinned;
	pthread_mutex_unlock(&l->lock);
}
