/* What is wrong with a launch. Each kind of finding is written once for an argument. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "passes/plan/verdict.h"
#include "passes/region/json.h"
#include "runtime-check/layer/layer.h"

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

static const char *const verbs[] = {"reads", "writes"};
static region scratch[2];

struct finding {
	enum check check;
	int arg, kind; /* -1 for what is no argument */
	bool certain;
	const char *name;
	const struct access *access;
	const uint64_t *item;
};

static uint32_t *reported(const struct attempt *a, const struct finding *f)
{
	return &a->subject->reported[f->arg < 0 ? a->subject->arg_count : (cl_uint)f->arg];
}

/* A certain finding stands for the possible one too. */
static uint32_t bits_of(const struct finding *f)
{
	return (f->certain ? 3U : 1U) << (4 * f->check + 2 * f->kind);
}

static bool is_new(const struct attempt *a, const struct finding *f)
{
	return ~*reported(a, f) & bits_of(f);
}

static struct finding about(const struct attempt *a, enum check check, int object, int kind,
			    bool certain)
{
	const struct object *o = &a->subject->model->objects[object];

	return (struct finding){check, o->arg, kind, certain, o->name, NULL, NULL};
}

static void add_place(cJSON *to, const struct attempt *a, const struct access *access,
		      const uint64_t *item)
{
	bool is_own = !access || !strcmp(access->file, SOURCE_NAME);

	cJSON_AddStringToObject(to, "file", is_own ? a->subject->part->name : access->file);
	cJSON_AddNumberToObject(to, "line", access ? access->line : 0);
	cJSON_AddNumberToObject(to, "column", access ? access->column : 0);
	if (item)
		cJSON_AddItemToObject(to, "work_item",
				      integers_json((const int64_t *)item, (int)a->range.dims));
}

/* The caller writes it. The message says what the access does, and then this. */
__attribute__((format(printf, 3, 4))) static cJSON *
describe(struct attempt *a, const struct finding *f, const char *format, ...)
{
	static const char *const names[] = {"outside", "access_mode", "unwritten", "race",
					    "summary"};
	cJSON *entry = journal_entry("finding", a->subject->key);
	const char *index = f->access ? f->access->index_text : NULL;
	char message[3000] = "";
	va_list args;
	int length =
		f->check == CHECK_SUMMARY
			? 0
			: snprintf(message, 800, "'%.200s' %s %.200s%s%.300s%s", a->subject->name,
				   f->certain ? verbs[f->kind]
				   : f->kind  ? "may write"
					      : "may read",
				   f->name, index ? "[" : "", index ? index : "", index ? "]" : "");

	va_start(args, format);
	vsnprintf(message + length, sizeof(message) - length, format, args);
	va_end(args);
	cJSON_AddStringToObject(entry, "kind", names[f->check]);
	cJSON_AddBoolToObject(entry, "certain", f->certain);
	cJSON_AddStringToObject(entry, "kernel", a->subject->name);
	cJSON_AddStringToObject(entry, "argument", f->name);
	cJSON_AddStringToObject(entry, "access", kind_names[1 + f->kind]);
	cJSON_AddStringToObject(entry, "message", message);
	add_place(entry, a, f->access, f->item);
	*reported(a, f) |= bits_of(f);
	a->findings++;
	return entry;
}

static struct memory *memory_of(const struct attempt *a, int object)
{
	const struct object *o = &a->subject->model->objects[object];

	return o->space == SPACE_LOCAL || o->arg < 0 ? NULL
						     : argument_memory(&a->kernel->args[o->arg]);
}

/* Names an access that touches some of the bytes, or NULL for any outside. */
static void find_culprit(struct attempt *a, struct finding *f, int object, const region *bytes,
			 uint64_t item[3])
{
	struct launch *l = a->subject->launch;

	f->access = f->certain ? find_witness(l, object, f->kind, bytes, item) : NULL;
	f->item = f->access ? item : NULL;
	if (!f->access)
		f->access = find_suspect(l, object, f->kind, bytes);
}

static void check_bounds(struct attempt *a, int object, int kind, bool certain)
{
	const struct footprint *footprint = &a->subject->launch->footprints[object];
	struct finding f = about(a, CHECK_OUTSIDE, object, kind, certain);
	uint64_t item[3];

	if (footprint->outside[kind] != (certain ? OUTSIDE_CERTAIN : OUTSIDE_POSSIBLE) ||
	    footprint->size == BUFFER_LIMIT || !is_new(a, &f))
		return;
	find_culprit(a, &f, object, NULL, item);
	journal_write(describe(a, &f, " outside its %" PRId64 " bytes", footprint->size));
}

static void check_mode(struct attempt *a, int object, int kind, const region *bytes, bool certain)
{
	const struct memory *m =
		bytes->count && a->subject->placements[object].memory ? memory_of(a, object) : NULL;
	struct finding f = about(a, CHECK_MODE, object, kind, certain);
	uint64_t item[3];

	if (!m || !(m->flags & (kind == READS ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY)) ||
	    !is_new(a, &f))
		return;
	find_culprit(a, &f, object, bytes, item);
	journal_write(describe(a, &f, ", but the buffer is %s",
			       kind == READS ? "CL_MEM_WRITE_ONLY" : "CL_MEM_READ_ONLY"));
}

static bool lacks_element(const struct box *box, void *grain)
{
	int64_t size = MAX(*(const int64_t *)grain, 1);

	return (box->offset + size - 1) / size * size + size > box->offset + box->size;
}

/* Only whole elements count, as a read takes in padding, and lanes that it does not use.
 * What the launch itself may write does not count, unless it has read that just before. */
static void check_written(struct attempt *a, int object, const region *read,
			  const struct tracer *trace)
{
	const struct subject *s = a->subject;
	const struct placement *place = &s->placements[object];
	const struct memory *root = place->memory;
	struct finding f = about(a, CHECK_UNWRITTEN, object, READS, true);
	region *rest = &scratch[0];
	long work = effort_quick.region;
	uint64_t item[3];
	region moved = {0};

	if (!root || !read->count || root->is_opaque ||
	    region_bytes(&root->written) == root->size || !is_new(a, &f))
		return;
	region_move(&scratch[1], read, place->origin);
	region_combine(rest, &scratch[1], REGION_SUBTRACT, &root->written, &work);
	for (int i = 0; i < s->model->object_count && rest->count; i++) {
		if (s->placements[i].memory != root || (i == object && !s->writes_blindly[i]))
			continue;
		region_move(&moved, s->launch->footprints[i].may[WRITES], s->placements[i].origin);
		region_combine(&scratch[1], rest, REGION_SUBTRACT, &moved, &work);
		region_swap(rest, &scratch[1]);
	}
	region_move(&moved, rest, -place->origin);
	if (!moved.failed &&
	    !region_each_box(&moved, BOX_MAX_REPEATS, lacks_element, &s->grains[object])) {
		find_culprit(a, &f, object, &moved, item);
		journal_write(describe(
			a, &f,
			", where nothing has written %" PRId64 " bytes, from byte %" PRId64 " on%s",
			region_bytes(&moved), region_start(&moved), trace ? " (traced)" : ""));
	}
	region_free(&moved);
}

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
			 verbs[p[!writer].kind], s->model->objects[p[!writer].object].name,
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

static void check_races(struct attempt *a)
{
	struct subject *s = a->subject;
	struct placement open[s->model->object_count + 1];

	for (int i = 0; i < s->model->object_count; i++) {
		struct finding f = about(a, CHECK_RACE, i, WRITES, true);

		open[i] = is_new(a, &f) ? s->placements[i] : (struct placement){0};
	}
	while (check_races_once(a, open))
		continue;
}

void find_certain(struct attempt *a)
{
	struct subject *s = a->subject;

	for (int i = 0; i < s->model->object_count; i++) {
		for (int kind = READS; kind <= WRITES; kind++) {
			check_bounds(a, i, kind, true);
			check_mode(a, i, kind, s->launch->footprints[i].must[kind], true);
		}
		check_written(a, i, s->launch->footprints[i].must[READS], NULL);
	}
	if (is_due_for_races(s) && prepare_halves(s))
		check_races(a);
}

void find_possible(struct attempt *a, const struct tracer *trace)
{
	const struct subject *s = a->subject;

	for (int i = 0; i < 2 * s->model->object_count; i++) {
		if (!trace ||
		    (trace->misses_local && s->model->objects[i / 2].space == SPACE_LOCAL))
			check_bounds(a, i / 2, i % 2, false);
		if (!trace && !s->launch->footprints[i / 2].exact[i % 2])
			check_mode(a, i / 2, i % 2, s->launch->footprints[i / 2].may[i % 2], false);
	}
}

static void check_trespass(struct attempt *a, const struct tracer *trace, int place, int kind)
{
	const struct traced_object *o = &trace->objects[place];
	struct finding f = {CHECK_OUTSIDE, place <= (int)trace->arg_count ? place - 1 : -1,
			    kind,	   true,
			    o->name,	   NULL,
			    NULL};
	struct trespass found;
	struct access access = {0};

	if (!tracer_trespass(trace, place, kind, &found) || !is_new(a, &f))
		return;
	access.file = found.file;
	access.line = found.line;
	f.access = &access;
	f.item = found.at->item;
	journal_write(place ? describe(a, &f, " at byte %ld, outside it (traced)", found.at->offset)
			    : describe(a, &f, " (traced)"));
}

void find_in_trace(struct attempt *a, const struct tracer *trace)
{
	const struct subject *s = a->subject;
	reach_error err;

	for (int i = 0; i < 2 * trace->count; i++)
		check_trespass(a, trace, i / 2, i % 2);
	for (int i = 0; i < s->model->object_count; i++) {
		struct finding f = about(a, CHECK_SUMMARY, i, READS, true);

		if (is_new(a, &f) && tracer_compare(trace, s->launch, i, &err) == REACH_ERROR_CHECK)
			journal_write(
				describe(a, &f, "%s; this is a fault in clreach", err.message));
		if (!s->placements[i].memory)
			continue;
		for (int kind = READS; kind <= WRITES; kind++)
			check_mode(a, i, kind, &trace->objects[1 + f.arg].bytes[kind], true);
		check_written(a, i, &trace->objects[1 + f.arg].bytes[READS], trace);
	}
}
