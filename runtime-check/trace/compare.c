/* A trace against the footprints of its launch. */
#include <inttypes.h>
#include <string.h>

#include "runtime-check/trace/tracer.h"

const char *const kind_verbs[] = {"reads", "writes"};

bool tracer_trespass(const struct tracer *t, int place, int kind, struct trespass *out)
{
	const struct reach_outside *at = &t->records[place].outside[kind];
	const cJSON *site =
		at->site ? cJSON_GetArrayItem(cJSON_GetObjectItem(t->program->variant, "sites"),
					      (int)at->site - 1)
			 : NULL;

	if (site)
		*out = (struct trespass){
			cJSON_GetStringValue(cJSON_GetObjectItem(site, "file")),
			(int)cJSON_GetNumberValue(cJSON_GetObjectItem(site, "line")), at};
	return site;
}

static bool has_trespass(const struct tracer *t)
{
	for (int i = 0; i < 2 * t->count; i++)
		if (t->records[i / 2].outside[i % 2].site)
			return true;
	return false;
}

/* What is known of one buffer, over all arguments that it is passed as. */
struct sides {
	region traced, may, must, scratch;
	bool left;
	enum outside outside;
};

static void gather(struct sides *s, const struct tracer *t, const struct launch *l, int arg,
		   int kind)
{
	for (int i = 0; i < l->model->arg_count; i++) {
		const struct footprint *f =
			l->object_of[i] < 0 ? NULL : &l->footprints[l->object_of[i]];

		if (!f || (i != arg && (!t->objects[1 + i].buffer ||
					t->objects[1 + i].buffer != t->objects[1 + arg].buffer)))
			continue;
		region_update(&s->traced, REGION_UNION, &t->objects[1 + i].bytes[kind],
			      &s->scratch);
		region_update(&s->may, REGION_UNION, f->may[kind], &s->scratch);
		region_update(&s->must, REGION_UNION, f->must[kind], &s->scratch);
		s->left |= t->records[1 + i].outside[kind].site != 0;
		s->outside = MAX(s->outside, f->outside[kind]);
	}
}

static reach_status compare_sides(struct sides *s, const struct tracer *t, const char *name,
				  int kind, reach_error *err)
{
	const char *kernel = t->name;
	region_combine(&s->scratch, &s->traced, REGION_SUBTRACT, &s->may, NULL);
	if (s->scratch.count)
		return fail(err, REACH_ERROR_CHECK,
			    "'%s' %s byte %" PRId64 " of '%s', which its summary leaves out",
			    kernel, kind_verbs[kind], region_start(&s->scratch), name);
	if (s->left && s->outside == OUTSIDE_NO)
		return fail(err, REACH_ERROR_CHECK,
			    "'%s' %s outside '%s', which its summary rules out", kernel,
			    kind_verbs[kind], name);
	if (has_trespass(t)) /* an access that was not performed takes its bytes with it */
		return REACH_OK;
	if (s->outside == OUTSIDE_CERTAIN)
		return fail(err, REACH_ERROR_CHECK,
			    "'%s' stays inside '%s', which by its summary it leaves", kernel, name);
	region_combine(&s->scratch, &s->must, REGION_SUBTRACT, &s->traced, NULL);
	if (s->scratch.count)
		return fail(err, REACH_ERROR_CHECK,
			    "'%s' never %s byte %" PRId64
			    " of '%s', of which its summary is certain",
			    kernel, kind_verbs[kind], region_start(&s->scratch), name);
	return s->scratch.failed ? fail_memory(err) : REACH_OK;
}

/* Local memory has only its bounds traced, and a pointer into it may be taken for a neighbour's. */
static reach_status compare_local(const struct tracer *t, const struct launch *l, const char *name,
				  reach_error *err)
{
	for (int i = 0; i < l->model->object_count; i++)
		if (l->model->objects[i].space == SPACE_LOCAL &&
		    (l->footprints[i].outside[READS] || l->footprints[i].outside[WRITES]))
			return REACH_OK;
	for (int i = 0; i < t->count; i++)
		if (t->objects[i].space == SPACE_LOCAL && !strcmp(t->objects[i].name, name) &&
		    (t->records[i].outside[READS].site || t->records[i].outside[WRITES].site))
			return fail(err, REACH_ERROR_CHECK,
				    "'%s' leaves '%s', which its summary rules out", l->model->name,
				    name);
	return REACH_OK;
}

reach_status tracer_compare(const struct tracer *t, const struct launch *l, int object,
			    reach_error *err)
{
	const struct object *o = &l->model->objects[object];
	reach_status status = REACH_OK;

	if (o->space == SPACE_LOCAL)
		return compare_local(t, l, o->name, err);
	for (int kind = WRITES; kind >= READS && !status && o->arg >= 0; kind--) {
		struct sides s = {0};

		gather(&s, t, l, o->arg, kind);
		status = compare_sides(&s, t, o->name, kind, err);
		region_free(&s.traced);
		region_free(&s.may);
		region_free(&s.must);
		region_free(&s.scratch);
	}
	return status;
}

reach_status tracer_refusal(const struct tracer *t, int place, int kind, reach_error *err)
{
	struct trespass found;

	if (!tracer_trespass(t, place, kind, &found))
		return REACH_OK;
	return fail(err, REACH_ERROR_BOUNDS,
		    place ? "%s:%d: work-item (%lu, %lu, %lu) of '%s' %s outside '%s', at byte %ld"
			  : "%s:%d: work-item (%lu, %lu, %lu) of '%s' %s through a pointer to %s, "
			    "at %ld",
		    found.file, found.line, found.at->item[0], found.at->item[1], found.at->item[2],
		    t->name, kind_verbs[kind], t->objects[place].name, found.at->offset);
}

reach_status tracer_judge(const struct tracer *t, const struct launch *l, reach_error *err)
{
	reach_status status = REACH_OK;

	for (int i = 0; l && i < l->model->object_count && !status; i++)
		status = tracer_compare(t, l, i, err);
	for (int i = 0; i < 2 * t->count && !status; i++)
		status = tracer_refusal(t, i / 2, i % 2, err);
	return status;
}
