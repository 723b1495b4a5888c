#include "passes/schedule/classes.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 12 };

/* How many of the node's low bits are certainly zeros. */
static int low_zeros(const struct model *m, int node, int depth)
{
	const struct node *n = &m->nodes[node];

	if (n->op == OP_CONST)
		return n->bits ? __builtin_ctzll(n->bits) : 64;
	if (!depth--)
		return 0;
	switch (n->op) {
	case OP_ADD:
	case OP_SUB:
	case OP_OR:
	case OP_XOR: {
		int left = low_zeros(m, n->in[0], depth),
		    right = left ? low_zeros(m, n->in[1], depth) : 0;

		return MIN(left, right);
	}
	case OP_SELECT: {
		int left = low_zeros(m, n->in[1], depth),
		    right = left ? low_zeros(m, n->in[2], depth) : 0;

		return MIN(left, right);
	}
	case OP_MUL:
		return low_zeros(m, n->in[0], depth) + low_zeros(m, n->in[1], depth);
	case OP_SHL:
		return low_zeros(m, n->in[0], depth) +
		       (m->nodes[n->in[1]].op == OP_CONST ? (int)(m->nodes[n->in[1]].bits & 63)
							  : 0);
	case OP_ZEXT:
	case OP_SEXT:
	case OP_TRUNC:
		return low_zeros(m, n->in[0], depth);
	case OP_PHI: { /* a pointer that moves by steps */
		const struct node *next = &m->nodes[n->in[1]];
		int start = low_zeros(m, n->in[0], depth), step;

		if (next->op != OP_ADD || (next->in[0] != node && next->in[1] != node))
			return 0;
		step = low_zeros(m, next->in[next->in[0] == node], depth);
		return MIN(start, step);
	}
	default:
		return 0;
	}
}

static enum merge_op op_of(const struct access *a)
{
	if (!a->atomic || a->result_used || (a->size != 4 && a->size != 8))
		return MERGE_STORES;
	if (!fnmatch("@(sub|inc|dec)", a->atomic, FNM_EXTMATCH))
		return MERGE_ADD;
	for (enum merge_op op = MERGE_ADD; op < MERGE_OPS; op++)
		if (!strcmp(a->atomic, merge_names[op]))
			return op;
	return MERGE_STORES;
}

static int store_width(const struct model *m, const struct access *a)
{
	int zeros = low_zeros(m, a->offset, MAX_DEPTH), width = MERGE_MAX_WIDTH;

	while (a->size % width || __builtin_ctz(width) > zeros)
		width /= 2;
	return width;
}

static void classify(struct classes *c, struct access *a, bool merges_atomics)
{
	struct model *m = &c->model;
	struct access_class wanted = {merges_atomics ? op_of(a) : MERGE_STORES, (int)a->size};
	int object = 0;

	if (m->objects[a->object].space == SPACE_LOCAL ||
	    (wanted.op == MERGE_STORES && a->kinds != KIND_WRITE))
		return;
	if (wanted.op == MERGE_STORES)
		wanted.width = store_width(m, a);
	while (object < m->object_count &&
	       (m->objects[object].arg != m->objects[a->object].arg ||
		c->of[object].op != wanted.op || c->of[object].width != wanted.width))
		object++;
	if (object == m->object_count) {
		m->objects[m->object_count++] = m->objects[a->object];
		c->of[object] = wanted;
	}
	a->object = object;
}

static bool derive(struct classes *c, const struct model *m, bool merges_atomics)
{
	jmp_buf escape;

	c->arena.escape = &escape;
	if (setjmp(escape))
		return false;
	c->model = *m;
	c->model.objects = NEW(&c->arena, struct object, m->object_count + m->access_count);
	c->model.accesses = NEW(&c->arena, struct access, m->access_count);
	c->of = NEW(&c->arena, struct access_class, m->object_count + m->access_count);
	c->arena.escape = NULL;
	for (int i = 0; i < m->object_count; i++)
		c->model.objects[i] = m->objects[i];
	for (int i = 0; i < m->access_count; i++) {
		c->model.accesses[i] = m->accesses[i];
		classify(c, &c->model.accesses[i], merges_atomics);
	}
	return true;
}

struct classes *classes_create(const struct model *m, const struct effort *effort,
			       bool merges_atomics)
{
	struct classes *c = calloc(1, sizeof(*c));

	if (c && derive(c, m, merges_atomics) && (c->launch = launch_create(&c->model, effort)))
		return c;
	classes_free(c);
	return NULL;
}

void classes_free(struct classes *c)
{
	if (!c)
		return;
	launch_free(c->launch);
	arena_free(&c->arena);
	free(c);
}
