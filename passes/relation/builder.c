/* The builder's variables, and the launch constants that become its parameters. */
#include "passes/relation/builder.h"

#include <isl/ctx.h>

enum { INTERPRETER_STEPS = 200000, LEAST_PARAMETER_BITS = 10 };

void builder_init(struct builder *b)
{
	PUSH(b->arena, b->vars, b->var_count, {.range = {1, 1}});
	b->body = NEW(b->arena, struct frame, 1);
	*b->body = (struct frame){.loop = -1, .copies = 1};
	if (b->inputs) {
		interpreter_init(&b->interpreter, b->model, b->arena);
		b->interpreter.inputs = b->inputs;
		interpreter_reset(&b->interpreter);
	}
}

void builder_free(struct builder *b)
{
	isl_ctx_free(b->isl);
	b->isl = NULL;
}

poly new_var(struct builder *b, struct range range, uint32_t depths)
{
	PUSH(b->arena, b->vars, b->var_count, {.range = range, .depths = depths});
	b->work--;
	return poly_var(b->arena, b->var_count - 1);
}

void define_var(struct builder *b, poly var, formula definition)
{
	b->vars[var->terms[0].var].definition = definition;
}

const struct doubt *new_doubt(struct builder *b, int kind, const char *why, int line)
{
	struct doubt doubt = {why, line, kind};

	return arena_copy(b->arena, &doubt, sizeof(doubt));
}

poly unknown(struct builder *b, const struct frame *f, struct range range, const struct doubt *why)
{
	poly var = new_var(b, range, f->depths);

	b->vars[b->var_count - 1].doubt = why;
	return var;
}

struct range poly_range(const struct builder *b, poly p)
{
	struct range sum = RANGE(p->constant, p->constant);

	for (const struct term *t = p->terms; t < p->terms + p->count; t++) {
		struct range term = range_scale(b->vars[t->var].range, t->coef);

		sum = range_add(sum, t->scale ? range_mul(term, b->vars[t->scale].range) : term);
	}
	return sum;
}

uint32_t poly_depths(const struct builder *b, poly p)
{
	uint32_t depths = 0;

	for (int i = 0; i < p->count; i++)
		depths |= b->vars[p->terms[i].var].depths;
	return depths;
}

const struct doubt *poly_doubt(const struct builder *b, poly p)
{
	const struct doubt *worst = NULL;

	for (int i = 0; i < p->count; i++) {
		const struct doubt *doubt = b->vars[p->terms[i].var].doubt;

		if (doubt && (!worst || doubt->kind > worst->kind))
			worst = doubt;
	}
	return worst;
}

/* The values for which one plan serves: those of the same sign, up to four times as large.
 * Bounding them is what lets interval arithmetic rule out wrap-around ahead of the launch.
 */
static struct range neighbourhood(wide value, struct range type)
{
	wide limit = (wide)1 << LEAST_PARAMETER_BITS;

	while (limit <= 2 * wide_abs(value))
		limit *= 2;
	return range_meet(value < 0 ? RANGE(-limit, -1) : RANGE(0, limit - 1), type);
}

static poly parameter(struct builder *b, struct source source, uint64_t inputs, wide value,
		      struct range range)
{
	struct key key = KEY(0, source.kind, key_pair(source.a, source.b));
	union slot *known = map_find(&b->cache, key);
	struct var *var;
	poly p;

	if (known)
		return known->pointer;
	p = new_var(b, range, 0);
	var = &b->vars[b->var_count - 1];
	var->source = source;
	var->inputs = inputs;
	var->value = value;
	map_put(b->arena, &b->cache, key)->pointer = (void *)p;
	return p;
}

poly input_value(struct builder *b, int input)
{
	wide value = b->inputs ? b->inputs[input] : 0;
	bool from_0 = (input >= INPUT_GLOBAL_OFFSET && input < INPUT_NUM_GROUPS) ||
		      (input >= INPUT_FIRST && input < INPUT_END);
	struct range range = RANGE(!from_0, WIDE_INF);

	if (b->fixed & input_bit(input))
		return constant(b, value);
	return parameter(b, (struct source){SOURCE_INPUT, input, 0}, input_bit(input), value,
			 b->inputs ? neighbourhood(value, range) : range);
}

bool is_uniform(const struct builder *b, const struct node *n)
{
	uint64_t varying = b->free_local ? INPUTS_OF_GROUPS : 0;

	for (int input = INPUT_RAGGED; b->inputs && input < INPUT_ARGS; input++)
		varying |= b->inputs[input] ? input_bit(input) : 0;
	return !n->traits && !n->depths && !(n->inputs & varying);
}

static bool is_unsigned_arg(const struct builder *b, const struct node *n)
{
	return n->op == OP_ARG && b->model->args[n->index].base_type[0] == 'u';
}

poly uniform_value(struct builder *b, int node, bool is_signed)
{
	const struct node *n = &b->model->nodes[node];
	struct source source = {is_signed && n->width > 1 ? SOURCE_SIGNED : SOURCE_UNSIGNED, node,
				0};
	struct range range = n->width == 1 ? RANGE(0, 1) : RANGE_ALL;
	uint64_t bits;
	wide value;

	if (!b->inputs && n->op != OP_CONST) {
		source.kind = SOURCE_SIGNED;
		return parameter(b, source, n->inputs, 0,
				 is_unsigned_arg(b, n) ? RANGE(0, WIDE_INF) : range);
	}
	b->interpreter.work = INTERPRETER_STEPS;
	bits = n->bits;
	if (n->op != OP_CONST && !interpret(&b->interpreter, node, &bits))
		return NULL;
	value = bits_value(bits, n->width, source.kind == SOURCE_SIGNED);
	if (!(n->inputs & ~b->fixed))
		return constant(b, value);
	range = neighbourhood(value, range_of_type(n->width, source.kind == SOURCE_SIGNED));
	return parameter(b, source, n->inputs, value, range);
}

static bool only_parameters(const struct builder *b, poly p)
{
	for (int i = 0; i < p->count; i++)
		if (!b->vars[p->terms[i].var].source.kind)
			return false;
	return true;
}

/* The parameter that is the product of two; 0 stands for one. */
static int times(struct builder *b, int x, int y)
{
	struct source source = {SOURCE_PRODUCT, MIN(x, y), MAX(x, y)};

	if (!x || !y)
		return x + y;
	return parameter(b, source, b->vars[x].inputs | b->vars[y].inputs,
			 wide_mul(b->vars[x].value, b->vars[y].value),
			 range_mul(b->vars[x].range, b->vars[y].range))
		->terms[0]
		.var;
}

poly scaled(struct builder *b, poly p, poly q)
{
	poly sum;

	if (!only_parameters(b, q))
		return only_parameters(b, p) ? scaled(b, q, p) : NULL;
	sum = poly_linear(b->arena, q->constant, p, 0);
	for (const struct term *s = q->terms; s < q->terms + q->count && poly_is_tame(sum); s++) {
		int factor = times(b, s->var, s->scale);

		sum = poly_combine(b->arena, 1, sum, wide_mul(s->coef, p->constant),
				   poly_var(b->arena, factor), 0);
		for (const struct term *t = p->terms; t < p->terms + p->count && poly_is_tame(sum);
		     t++) {
			struct term term = {wide_mul(s->coef, t->coef), t->var,
					    times(b, t->scale, factor)};

			if (!b->inputs && b->vars[t->var].source.kind)
				term = (struct term){term.coef, times(b, term.var, term.scale), 0};
			sum = poly_add(b->arena, sum, poly_term(b->arena, term));
		}
	}
	return poly_is_tame(sum) ? sum : NULL;
}

const struct doubt *demand(struct builder *b, uint64_t inputs)
{
	static const struct doubt unfixed = {"affine once the launch's values are fixed", 0,
					     DOUBT_UNFIXED};

	b->demanded |= inputs & ~b->fixed;
	return inputs & ~b->fixed ? &unfixed : NULL;
}

const struct doubt *demand_affine(struct builder *b, poly p)
{
	static const struct doubt too_large = {"the expression is too large", 0, DOUBT_SHAPE};
	uint64_t inputs = 0;

	for (int i = 0; i < p->count; i++)
		inputs |= b->vars[p->terms[i].scale].inputs;
	return poly_is_tame(p) ? demand(b, inputs) : &too_large;
}
