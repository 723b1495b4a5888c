/* Calls: which built-in function one is, and what is assumed of any other. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/extract/extract.h"

enum { MAX_LANEWISE_ARGS = 3 };

/* Reads the first parameter of an Itanium mangling, through its pointer and qualifiers. */
static void read_first_param(struct call *c, const char *at)
{
	char *end;

	c->lanes = 1;
	while (*at && strchr("PVKrU", *at)) {
		if (*at++ == 'U') {
			long length = strtol(at, &end, 10);

			at = end + strnlen(end, length);
		}
	}
	if (starts_with(at, "Dv")) {
		c->lanes = (int)strtol(at + 2, &end, 10);
		at = end + (*end == '_');
	}
	c->is_real = *at && strchr("fdD", *at);
	c->is_signed = *at && strchr("casil", *at);
	c->size = !*at					       ? 0
		  : strchr("cah", *at)			       ? 1
		  : strchr("st", *at) || starts_with(at, "Dh") ? 2
		  : strchr("ijf", *at)			       ? 4
		  : strchr("lmd", *at)			       ? 8
							       : 0;
}

static struct call describe(struct extractor *x, const char *symbol)
{
	struct call c = {.name = symbol,
			 .params = "",
			 .arg_count = (int)LLVMGetNumArgOperands(x->at),
			 .type = LLVMTypeOf(x->at)};
	char *start;

	if (starts_with(symbol, "_Z") && isdigit((unsigned char)symbol[2])) {
		long length = strtol(symbol + 2, &start, 10);

		c.name = arena_printf(x->arena, "%.*s", (int)length, start);
		c.params = start + strlen(c.name);
		read_first_param(&c, c.params);
	} else if (starts_with(symbol, "llvm.")) {
		size_t length = strcspn(symbol + 5, ".");

		if (starts_with(symbol + 5 + length, ".sat"))
			length += 4;
		c.name = arena_printf(x->arena, "%.*s", (int)length + 5, symbol);
	}
	c.why = arena_printf(x->arena, "it depends on the result of %s", c.name);
	return c;
}

/* A function of each lane by itself. A scalar argument serves all lanes. */
static const struct value *call_lanewise(struct extractor *x, const struct call *c)
{
	const struct value *args[MAX_LANEWISE_ARGS];
	struct value *out = new_value(x, c->type);
	struct node like = scalar_like(lane_type(x, c->type, 0, NULL));

	for (int i = 0; i < c->arg_count; i++) {
		args[i] = operand_of(x, i);
		if (args[i]->count != 1 && args[i]->count != out->count)
			return NULL;
	}
	for (int lane = 0; lane < out->count; lane++) {
		int nodes[MAX_LANEWISE_ARGS] = {0}, defined = NODE_TRUE, node = -1;

		for (int i = 0; i < c->arg_count; i++) {
			struct lane in = args[i]->lanes[args[i]->count > 1 ? lane : 0];

			nodes[i] = number(x, in);
			defined = conjunction(&x->g, defined, in.defined);
		}
		if (starts_with(c->name, "convert_"))
			node = call_convert(x, c, nodes[0]);
		else if (node_at(&x->g, nodes[0])->real)
			node = call_real(x, c, nodes);
		else if (!like.real && !strstr(c->params, "Dh") &&
			 LLVMGetTypeKind(lane_type(x, c->type, 0, NULL)) == LLVMIntegerTypeKind)
			node = call_integer(x, c, nodes);
		if (node < 0 || width_of(&x->g, node) != like.width ||
		    node_at(&x->g, node)->real != like.real)
			node = opaque(x, like, c->why);
		out->lanes[lane] = (struct lane){node, 0, defined};
	}
	return out;
}

/* In whole, or in part once the kernel has taken an address apart. */
static bool may_be_address(const struct extractor *x, const struct node *n, LLVMTypeRef type)
{
	return n->op != OP_CONST && LLVMGetTypeKind(type) == LLVMIntegerTypeKind &&
	       (n->width == 64 || x->uses_addresses);
}

/* What a function of unknown effect is given may be read and written anywhere. */
static void touch_arguments(struct extractor *x, const struct call *c, const char *why,
			    bool is_foreign)
{
	int reach = TARGET_NONE;

	for (int i = 0; i < c->arg_count; i++) {
		const struct value *arg = operand_of(x, i);

		for (const struct lane *lane = arg->lanes; lane < arg->lanes + arg->count; lane++) {
			if (lane->target && lane->target != target_node(x, TARGET_NONE)) {
				touch_anywhere(x, LLVMGetOperand(x->at, i), *lane, why);
				if (is_foreign)
					escape(x, *lane);
				reach = reach == TARGET_ANY ? reach : TARGET_ESCAPED;
			} else if (!lane->target &&
				   may_be_address(x, node_at(&x->g, lane->node),
						  lane_type(x, LLVMTypeOf(LLVMGetOperand(x->at, i)),
							    (int)(lane - arg->lanes), NULL))) {
				reach = TARGET_ANY;
			}
		}
	}
	if (*callee_name(x->at) && !LLVMIsDeclaration(LLVMGetCalledValue(x->at)))
		reach = LLVMGetStringAttributeAtIndex(LLVMGetCalledValue(x->at),
						      LLVMAttributeFunctionIndex, PRIVATE_MARK,
						      strlen(PRIVATE_MARK))
				? TARGET_NONE
				: TARGET_ANY;
	if (is_foreign)
		touch_anywhere(x, NULL, (struct lane){0, target_node(x, reach), NODE_TRUE}, why);
}

static const struct value *call_foreign(struct extractor *x, const struct call *c)
{
	const char *what = arena_printf(x->arena, "a call of '%s'", c->name), *why;

	if (LLVMIsAInlineAsm(LLVMGetCalledValue(x->at)))
		what = "inline assembly";
	else if (starts_with(c->name, "__enqueue_kernel"))
		what = "device-side enqueue";
	why = arena_printf(x->arena, "%s may reach it", what);
	note(x, what);
	touch_arguments(x, c, why, true);
	x->epoch++;
	return unknown_of(x, c->type,
			  arena_printf(x->arena, "it depends on the result of %s", what));
}

static bool takes_pointer(struct extractor *x, const struct call *c)
{
	for (int i = 0; i < c->arg_count; i++)
		if (is_pointer(LLVMTypeOf(LLVMGetOperand(x->at, i))))
			return true;
	return false;
}

const struct value *evaluate_call(struct extractor *x)
{
	const char *symbol = callee_name(x->at);
	bool is_void = LLVMGetTypeKind(LLVMTypeOf(x->at)) == LLVMVoidTypeKind;
	const struct value *result = NULL;
	struct call c = describe(x, symbol);

	if (!*symbol || !LLVMIsDeclaration(LLVMGetCalledValue(x->at)))
		return call_foreign(x, &c);
	if (call_memory(x, &c, &result) ||
	    (!is_void && (call_work_item(x, &c, &result) || call_vector(x, &c, &result)))) {
		/* done */
	} else if (is_named(&c, "llvm.*trap")) {
		x->guard = conjunction(
			&x->g, x->guard,
			opaque(x, (struct node){.width = 1}, "a trap may end the work-item"));
	} else if (c.name == symbol) {
		return call_foreign(x, &c);
	} else if (is_void || takes_pointer(x, &c)) {
		touch_arguments(x, &c, arena_printf(x->arena, "'%s' may reach it", c.name), false);
		x->epoch++; /* a barrier, for one */
	} else if (c.arg_count && c.arg_count <= MAX_LANEWISE_ARGS) {
		result = call_lanewise(x, &c);
	}
	if (result || is_void)
		return result;
	return unknown_of(x, c.type, c.why);
}
