/* Which launches are searched for races, and how. */
#include <string.h>
#include <xxhash.h>

#include "runtime-check/layer/finding.h"

/* Races are looked for in a kernel's first launches with new values, while that takes little
 * work, and then now and again. The first gets more cuts.
 */
enum {
	FIRST_LAUNCHES = 1024,
	FIRST_PLANS = 24,
	FIRST_WORK = 400000,
	LATER_INTERVAL = 256,
	FIRST_CUTS = 64
};

static bool is_due_for_races(struct subject *s)
{
	const struct model *m = s->model;
	uint64_t hash = !s->launch->geometry.local[0];
	bool writes = false;

	for (int i = 0; i < m->input_count; i++)
		hash = m->inputs & input_bit(i)
			       ? XXH3_64bits_withSeed(&s->launch->inputs[i], sizeof(uint64_t), hash)
			       : hash;
	for (int i = 0; i < m->object_count; i++) {
		writes |= s->placements[i].memory && s->launch->footprints[i].must[WRITES]->count;
		for (int k = 0; k < i; k++)
			if (s->placements[k].memory == s->placements[i].memory)
				hash = XXH3_64bits_withSeed(
					(int64_t[]){i, k,
						    s->placements[i].origin -
							    s->placements[k].origin},
					3 * sizeof(int64_t), hash);
	}
	if (!writes || hash == s->last_inputs)
		return false;
	s->last_inputs = hash;
	if ((++s->distinct <= FIRST_LAUNCHES &&
	     (!s->halves ||
	      (s->halves->plans_built < FIRST_PLANS && s->halves->work_done < FIRST_WORK))) ||
	    s->distinct % LATER_INTERVAL == 0)
		return true;
	subject_count(s, UNSEARCHED, NULL);
	return false;
}

/* Without a local size, work-items are certainly in two groups only if they are far apart. */
static bool check_races_once(struct attempt *a, struct placement *open)
{
	struct subject *s = a->subject;
	const struct geometry *g = &s->launch->geometry;
	const uint64_t *steps = &s->launch->inputs[INPUT_LOCAL_SIZE];
	bool certain = g->local[0] || s->model->required_local[0];
	struct party p[2];
	struct finding f;
	cJSON *entry, *other;
	int writer;

	if ((!certain && s->model->inputs & INPUTS_OF_GROUPS) ||
	    !find_conflict(s->halves, g, open, steps, 0, s->distinct == 1 ? FIRST_CUTS : 2, p))
		return false;
	if (!certain && s->max_group_size) {
		struct party far[2];

		certain = find_conflict(s->halves, g, open, steps, s->max_group_size - 1, 2, far);
		if (certain)
			memcpy(p, far, sizeof(far));
	}
	writer = p[0].kind != WRITES;
	open[p[writer].object].memory = NULL;
	f = about(a, CHECK_RACE, p[writer].object, WRITES, certain);
	f.access = p[writer].access;
	f.item = p[writer].item;
	if (!is_new(a, &f))
		return true;
	entry = describe(a, &f, " where %s %s %s[%.300s], without atomics",
			 certain ? "another work-group"
				 : "what the driver may make another work-group",
			 kind_verbs[p[!writer].kind], s->model->objects[p[!writer].object].name,
			 p[!writer].access->index_text);
	other = cJSON_AddObjectToObject(entry, "other");
	add_place(other, a, p[!writer].access, p[!writer].item);
	journal_write(entry);
	return true;
}

static bool is_written(const struct subject *s, const void *memory)
{
	for (int i = 0; memory && i < s->model->object_count; i++)
		if (s->placements[i].memory == memory &&
		    s->launch->footprints[i].must[WRITES]->count)
			return true;
	return false;
}

/* Most of a plan's cost is in reading buffers that nothing writes, so those are left out. */
static bool prepare_halves(struct subject *s)
{
	const struct model *m = s->model;
	bool grows = !s->halves;

	for (int i = 0; i < m->object_count; i++) {
		bool is_needed = is_written(s, s->placements[i].memory);

		grows |= is_needed && !s->in_plain[i];
		s->in_plain[i] |= is_needed;
	}
	if (grows) {
		launch_free(s->halves);
		s->plain.access_count = 0;
		for (const struct access *a = m->accesses; a < m->accesses + m->access_count; a++)
			if (!a->atomic && s->in_plain[a->object])
				s->plain.accesses[s->plain.access_count++] = *a;
		s->halves = launch_create(&s->plain, &effort_quick);
	}
	if (s->halves)
		launch_copy_arguments(s->halves, s->launch);
	return s->halves;
}

void find_races(struct attempt *a)
{
	struct subject *s = a->subject;
	struct placement open[s->model->object_count + 1];

	if (!is_due_for_races(s) || !prepare_halves(s))
		return;
	for (int i = 0; i < s->model->object_count; i++) {
		struct finding f = about(a, CHECK_RACE, i, WRITES, true);

		open[i] = is_new(a, &f) ? s->placements[i] : (struct placement){0};
	}
	while (check_races_once(a, open))
		continue;
}
