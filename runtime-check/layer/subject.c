#include <stdlib.h>
#include <string.h>

#include "passes/region/json.h"
#include "runtime-check/layer/layer.h"

static const char *const tally_names[] = {"launches", "unanalysed", "traced", "untraced",
					  "unsearched"};

static int branch(const struct model *m, int condition, int test, bool outcome)
{
	const struct node *n = &m->nodes[condition];

	return condition == test			? outcome
	       : n->op == OP_SELECT && n->in[0] == test ? n->in[outcome ? 1 : 2]
							: condition;
}

/* Of two conditions, which are decision diagrams. False in doubt. */
static bool implies(const struct model *m, int a, int b, int depth)
{
	int test = m->nodes[a].in[0];

	return a == b || a == NODE_FALSE || b == NODE_TRUE ||
	       (depth && m->nodes[a].op == OP_SELECT &&
		implies(m, branch(m, a, test, true), branch(m, b, test, true), depth - 1) &&
		implies(m, branch(m, a, test, false), branch(m, b, test, false), depth - 1));
}

/* Whether the bytes that an access writes have always been read just before. */
static bool updates(const struct model *m, const struct access *write)
{
	enum { LOOKED_BACK = 256 };

	for (const struct access *a = write; a >= m->accesses && write - a < LOOKED_BACK; a--)
		if (a->kinds & KIND_READ && a->object == write->object &&
		    a->offset == write->offset && a->size == write->size &&
		    loop_within(m, write->loop, a->loop) && implies(m, write->guard, a->sure, 8))
			return true;
	return false;
}

static void study(struct subject *s)
{
	const struct model *m = s->model;

	s->placements = NEW(&s->arena, struct placement, m->object_count);
	s->writes_blindly = NEW(&s->arena, bool, m->object_count);
	s->grains = NEW(&s->arena, int64_t, m->object_count);
	s->plain = *m;
	s->plain.accesses = NEW(&s->arena, struct access, m->access_count);
	s->in_plain = NEW(&s->arena, bool, m->object_count);
	for (const struct access *a = m->accesses; a < m->accesses + m->access_count; a++) {
		if (a->kinds & KIND_WRITE && !s->writes_blindly[a->object])
			s->writes_blindly[a->object] = !updates(m, a);
		if (a->kinds & KIND_READ)
			s->grains[a->object] = MAX(s->grains[a->object], a->size);
	}
	s->launch = launch_create(m, &effort_quick);
	if (!s->launch)
		s->model = NULL;
}

static void introduce(const struct subject *s)
{
	cJSON *entry = journal_entry("kernel", s->key),
	      *list = cJSON_AddArrayToObject(entry, "accesses");
	char device[256] = "";

	clGetDeviceInfo(s->device, CL_DEVICE_NAME, sizeof(device) - 1, device, NULL);
	cJSON_AddStringToObject(entry, "name", s->name);
	cJSON_AddStringToObject(entry, "source", s->part ? s->part->name : "");
	cJSON_AddStringToObject(entry, "device", device);
	cJSON_AddStringToObject(entry, "device_key",
				device_key(s->device, (const char *[]){"rates", NULL}).hex);
	for (int i = 0; s->model && i < s->model->access_count; i++) {
		const struct access *a = &s->model->accesses[i];

		if (!strcmp(a->file, SOURCE_NAME) && i < 2000)
			cJSON_AddItemToArray(list, access_json(s->model, a));
	}
	journal_write(entry);
	if (!s->part || s->part->is_introduced)
		return;
	s->part->is_introduced = true;
	entry = journal_entry("source", s->part->name);
	cJSON_AddStringToObject(entry, "name", s->part->name);
	cJSON_AddStringToObject(entry, "text", s->part->source);
	journal_write(entry);
}

static bool complete(struct subject *s, const struct kernel *k)
{
	jmp_buf escape;

	s->arena.escape = &escape;
	if (setjmp(escape))
		return false;
	s->part = k->program;
	s->code = program_code(&s->part, s->device, k->name);
	s->name = arena_printf(&s->arena, "%s", k->name);
	s->key = arena_printf(&s->arena, "%s:%s", s->part ? s->part->name : "", k->name);
	s->arg_count = k->arg_count;
	s->reported = NEW(&s->arena, uint32_t, k->arg_count + 1);
	s->before = NEW(&s->arena, uint32_t, k->arg_count + 1);
	clGetKernelWorkGroupInfo((cl_kernel)k->handle.key, s->device, CL_KERNEL_WORK_GROUP_SIZE,
				 sizeof(size_t), &s->max_group_size, NULL);
	if (s->code && s->code->summary &&
	    (summary_find(&s->code->summary->summary, k->name, &s->model, NULL) ||
	     s->model->arg_count != (int)k->arg_count))
		s->model = NULL;
	if (s->model)
		study(s);
	introduce(s);
	return true;
}

struct subject *subject_of(struct kernel *k, cl_command_queue queue)
{
	struct subject *s = k->subject;
	cl_device_id device;

	if (clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL))
		return NULL;
	if (s && s->device == device)
		return s;
	for (s = k->program->subjects; s; s = s->next)
		if (s->device == device && !strcmp(s->name, k->name))
			return k->subject = s;
	s = calloc(1, sizeof(*s));
	if (!s)
		return NULL;
	s->device = device;
	if (!complete(s, k)) {
		subject_free(s);
		return NULL;
	}
	s->next = k->program->subjects;
	return k->subject = k->program->subjects = s;
}

static void write_tally(const struct subject *s, enum tally tally, int64_t count, const char *why)
{
	cJSON *entry = journal_entry("tally", s->key);

	cJSON_AddStringToObject(entry, "name", tally_names[tally]);
	cJSON_AddItemToObject(entry, "count", integer_json(count));
	if (why)
		cJSON_AddStringToObject(entry, "why", why);
	journal_write(entry);
}

/* The first is written at once, so that a program that crashes still has it. */
void subject_count(struct subject *s, enum tally tally, const char *why)
{
	if (!s->tallies[tally]++)
		write_tally(s, tally, 1, why);
}

void subject_report(struct subject *s)
{
	for (enum tally tally = 0; tally < TALLIES; tally++) {
		if (s->tallies[tally] > 1)
			write_tally(s, tally, s->tallies[tally] - 1, NULL);
		s->tallies[tally] = 0;
	}
}

void subject_free(struct subject *s)
{
	subject_report(s);
	launch_free(s->launch);
	launch_free(s->halves);
	tracer_free(s->tracer);
	arena_free(&s->arena);
	free(s);
}
