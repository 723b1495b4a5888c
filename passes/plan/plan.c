#include "passes/plan/plan.h"

#include <stdlib.h>
#include <string.h>

#include "passes/plan/compile.h"

enum { PARAMETER_STEPS = 200000, TANGLED_ROWS = 4 };

/* What a build owns, apart from its stack, which a failed allocation unwinds. */
struct build {
	struct builder b;
	struct arena arena, scratch;
	struct plan *plan;
	const struct effort *effort;
	struct harvest *harvest;
	long enumeration;
	jmp_buf escape;
};

void harvest_take(struct harvest *harvest, region out[2][2])
{
	for (int kind = 0; kind < 2; kind++) {
		region *certain = &out[0][kind], *possible = &out[1][kind];
		struct range hull = RANGE_NONE;

		for (int doubted = 0; doubted < 2; doubted++) {
			struct pile *pile = &harvest->piles[doubted][kind];

			if (pile->added)
				hull = range_hull(hull, RANGE(pile->start, pile->end));
			pile_take(pile, &out[doubted][kind], &harvest->work);
		}
		if (certain->failed || possible->failed)
			region_set_range(possible, (int64_t)hull.lo, (int64_t)hull.hi);
		if (certain->failed)
			region_clear(certain);
	}
}

static void drop_pieces(struct share *share, int from)
{
	while (share->count > from)
		region_free(&share->pieces[--share->count].listed);
}

/* Whether running the work-items could do better than the pieces from "first" on. */
static bool is_worth_enumerating(const struct compiler *c, int first)
{
	const struct share *share = &c->plan->shares[c->access->object];
	const struct model *m = c->b->model;
	bool loose = false;

	if (m->nodes[c->access->offset].traits & TRAIT_ALWAYS_DATA || m->inputs & ~c->b->fixed ||
	    (c->b->free_local && m->inputs & INPUTS_OF_GROUPS))
		return false;
	for (const struct piece *p = share->pieces + first; p < share->pieces + share->count; p++)
		loose |= (p->doubt && p->doubt->kind == DOUBT_SHAPE) ||
			 p->coupled_count > TANGLED_ROWS;
	return loose;
}

static void enumerate(struct build *build, struct compiler *c, int first)
{
	static const struct doubt data = {"its guard depends on data", 0, DOUBT_DATA};
	struct share *share = &c->plan->shares[c->access->object];
	struct interpreter *in = &c->b->interpreter;
	const struct doubt *why = &data;
	struct piece *added;

	for (int i = first; i < share->count; i++)
		why = share->pieces[i].doubt ? share->pieces[i].doubt : why;
	add_piece(c, NULL);
	added = add_piece(c, why) - 1;
	in->work = build->enumeration / 2;
	build->enumeration -= in->work;
	if (access_enumerate(in, c->access, 0, &added[0].listed, &added[1].listed)) {
		for (int i = 0; i < 2; i++) {
			struct piece held = share->pieces[first + i];

			share->pieces[first + i] = added[i];
			added[i] = held;
		}
		drop_pieces(share, first + 2);
	} else {
		drop_pieces(share, share->count - 2);
	}
	build->enumeration += MAX(in->work, 0);
}

static bool same_shift(poly a, poly b)
{
	return a && b ? poly_same_terms(a, b) : a == b;
}

static void settle_share(struct build *build, struct share *share)
{
	const struct piece *end = share->pieces + share->count;

	for (const struct piece *first = share->pieces; first < end; first++) {
		bool settled = first->parametric;

		for (int i = 0; i < share->shape_count && !settled; i++)
			settled = same_shift(share->shapes[i].shift, first->shift);
		if (settled)
			continue;
		PUSH(&build->plan->arena, share->shapes, share->shape_count,
		     {.shift = first->shift});
		build->harvest->boxes = build->effort->boxes;
		build->harvest->work = build->effort->region;
		for (const struct piece *p = first; p < end; p++)
			if (!p->parametric && same_shift(p->shift, first->shift))
				piece_scan(p, NULL, build->harvest);
		harvest_take(build->harvest, share->shapes[share->shape_count - 1].regions);
	}
}

/* Stops early if it demands more inputs to be fixed. */
static void fill_plan(struct build *build)
{
	struct builder *b = &build->b;
	const struct model *m = b->model;
	struct plan *plan = build->plan;
	struct compiler c = {.b = b, .plan = plan, .scratch = &build->scratch};

	plan->shares = NEW(&plan->arena, struct share, m->object_count);
	plan->inputs = arena_copy(&plan->arena, b->inputs, m->input_count * sizeof(uint64_t));
	PUSH(&plan->arena, plan->parameters, plan->parameter_count, {.range = {1, 1}});
	builder_init(b);
	for (int i = 0; i < m->access_count; i++) {
		int first = plan->shares[m->accesses[i].object].count;

		c.access = &m->accesses[i];
		c.kinds = access_kinds(b, i);
		if (!c.kinds)
			continue;
		/* One hard access must not use up what the others need. */
		b->work = MAX(b->work, build->effort->relation / m->access_count / 2);
		compile_access(&c);
		if (is_worth_enumerating(&c, first))
			enumerate(build, &c, first);
	}
	if (b->demanded)
		return;
	compile_parameters(&c);
	plan->values = NEW(&plan->arena, wide, plan->parameter_count);
	for (int i = 0; i < m->object_count; i++)
		settle_share(build, &plan->shares[i]);
}

static bool try_build(struct build *build)
{
	if (setjmp(build->escape))
		return false;
	fill_plan(build);
	return true;
}

struct plan *plan_build(const struct model *m, const uint64_t *inputs, bool free_local,
			uint64_t *fixed, const struct effort *effort, struct harvest *harvest)
{
	for (;;) {
		struct build build = {
			.effort = effort, .harvest = harvest, .enumeration = effort->enumeration};
		bool built;

		build.plan = malloc(sizeof(*build.plan));
		if (!build.plan)
			return NULL;
		*build.plan = (struct plan){.model = m, .fixed = *fixed, .free_local = free_local};
		build.arena.escape = build.scratch.escape = build.plan->arena.escape =
			&build.escape;
		build.b = (struct builder){.model = m,
					   .arena = &build.arena,
					   .inputs = inputs,
					   .fixed = *fixed,
					   .free_local = free_local,
					   .work = effort->relation};
		built = try_build(&build);
		builder_free(&build.b);
		arena_free(&build.arena);
		arena_free(&build.scratch);
		build.plan->arena.escape = NULL;
		if (built && !build.b.demanded)
			return build.plan;
		plan_free(build.plan);
		if (!built)
			return NULL;
		*fixed |= build.b.demanded;
	}
}

void plan_free(struct plan *plan)
{
	if (!plan)
		return;
	for (int i = 0; plan->shares && i < plan->model->object_count; i++) {
		drop_pieces(&plan->shares[i], 0);
		for (int k = 0; k < 4 * plan->shares[i].shape_count; k++)
			region_free(&plan->shares[i].shapes[k / 4].regions[k / 2 % 2][k % 2]);
	}
	arena_free(&plan->arena);
	free(plan);
}

static bool bind_parameter(struct plan *plan, struct interpreter *in, int index)
{
	const struct parameter *p = &plan->parameters[index];
	wide *value = &plan->values[index], before = *value;
	uint64_t bits;

	if (p->source.kind == SOURCE_INPUT) {
		*value = in->inputs[p->source.a];
	} else if (p->source.kind == SOURCE_PRODUCT) {
		*value = wide_mul(plan->values[p->source.a], plan->values[p->source.b]);
	} else {
		in->work = PARAMETER_STEPS;
		if (!interpret(in, p->source.a, &bits))
			return false;
		*value = bits_value(bits, plan->model->nodes[p->source.a].width,
				    p->source.kind == SOURCE_SIGNED);
	}
	plan->changed |= *value != before ? input_bit(index) : 0;
	return *value >= p->range.lo && *value <= p->range.hi;
}

bool plan_bind(struct plan *plan, struct interpreter *in, bool free_local)
{
	uint64_t checked = plan->fixed & plan->model->inputs;

	if (plan->free_local != free_local)
		return false;
	for (int i = 0; i < plan->model->input_count; i++)
		if (in->inputs[i] != plan->inputs[i] && checked & input_bit(i))
			return false;
	for (int i = 1; i < plan->parameter_count; i++)
		if (!bind_parameter(plan, in, i))
			return false;
	return true;
}
