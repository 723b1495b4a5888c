/* LLVM values as lanes of nodes. */
#include <string.h>

#include "analyzer/extract/extract.h"

/* A larger aggregate is one unknown lane. */
enum { MAX_LANES = 256 };

static int64_t count_scalars(LLVMTypeRef type)
{
	int64_t count = 0;

	if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
		return member_count(type)
			       ? MIN(member_count(type) * count_scalars(LLVMGetElementType(type)),
				     MAX_LANES + 1)
			       : 1;
	for (unsigned i = 0; i < member_count(type); i++)
		count += count_scalars(LLVMStructGetTypeAtIndex(type, i));
	return MAX(count, 1);
}

int lane_count(LLVMTypeRef type)
{
	int64_t count = count_scalars(type);

	return count > MAX_LANES ? 1 : (int)count;
}

LLVMTypeRef lane_type(const struct extractor *x, LLVMTypeRef type, int index, int64_t *offset)
{
	int64_t ignored = 0;

	offset = offset ? offset : &ignored;
	while (member_count(type) && count_scalars(type) <= MAX_LANES) {
		unsigned member = 0;
		int64_t at;

		if (LLVMGetTypeKind(type) != LLVMStructTypeKind) {
			member = index / lane_count(LLVMGetElementType(type));
			index %= lane_count(LLVMGetElementType(type));
		}
		for (; LLVMGetTypeKind(type) == LLVMStructTypeKind &&
		       index >= lane_count(LLVMStructGetTypeAtIndex(type, member));
		     member++)
			index -= lane_count(LLVMStructGetTypeAtIndex(type, member));
		type = member_of(x->layout, type, member, &at);
		*offset += at;
	}
	return type;
}

struct node scalar_like(LLVMTypeRef type)
{
	switch (LLVMGetTypeKind(type)) {
	case LLVMIntegerTypeKind:
		return (struct node){.width = MIN(LLVMGetIntTypeWidth(type), 64)};
	case LLVMFloatTypeKind:
		return (struct node){.width = 32, .real = true};
	case LLVMDoubleTypeKind:
		return (struct node){.width = 64, .real = true};
	case LLVMHalfTypeKind:
		return (struct node){.width = 16};
	default:
		return (struct node){.width = 64};
	}
}

struct lane plain(int node)
{
	return (struct lane){node, 0, NODE_TRUE};
}

int opaque(struct extractor *x, struct node like, const char *why)
{
	if (!x->label || x->g.m.labels[x->label - 1].text != why)
		x->label = 1 + add_label(&x->g, why);
	return fresh(&x->g, like.width, like.real, x->label - 1);
}

struct value *new_value(struct extractor *x, LLVMTypeRef type)
{
	struct value *value =
		arena_alloc(x->arena, sizeof(*value) + lane_count(type) * sizeof(struct lane));

	value->count = lane_count(type);
	return value;
}

struct value *unknown_of(struct extractor *x, LLVMTypeRef type, const char *why)
{
	struct value *value = new_value(x, type);

	for (int i = 0; i < value->count; i++) {
		LLVMTypeRef scalar = lane_type(x, type, i, NULL);

		value->lanes[i] = plain(opaque(x, scalar_like(scalar), why));
		if (is_pointer(scalar))
			value->lanes[i].target = target_node(x, TARGET_ANY);
	}
	return value;
}

static int real_constant(struct extractor *x, LLVMValueRef v)
{
	struct node n = scalar_like(LLVMTypeOf(v));
	LLVMBool inexact;
	double value = LLVMConstRealGetDouble(v, &inexact);
	float single = (float)value;

	memcpy(&n.bits, n.width == 32 ? (void *)&single : &value, n.width / 8);
	return intern(&x->g, n);
}

static const struct value *constant_value(struct extractor *x, LLVMValueRef v)
{
	LLVMTypeRef type = LLVMTypeOf(v);
	struct value *value = new_value(x, type);

	if (LLVMIsUndef(v)) {
		value = unknown_of(x, type, "the value is undefined");
		for (int i = 0; i < value->count; i++) {
			value->lanes[i].defined = NODE_FALSE;
			value->lanes[i].target =
				value->lanes[i].target ? target_node(x, TARGET_NONE) : 0;
		}
	} else if (LLVMIsAConstantExpr(v)) {
		return evaluate(x, v);
	} else if (member_count(type) && count_scalars(type) <= MAX_LANES) {
		for (unsigned i = 0, at = 0; i < member_count(type); i++) {
			const struct value *member = value_of(x, LLVMGetAggregateElement(v, i));

			memcpy(value->lanes + at, member->lanes,
			       member->count * sizeof(struct lane));
			at += member->count;
		}
	} else if (is_pointer(type)) {
		value->lanes[0] = pointer_to(x, v);
	} else if (LLVMIsAConstantInt(v) && LLVMGetIntTypeWidth(type) <= 64) {
		value->lanes[0] = plain(integer(&x->g, (int)LLVMGetIntTypeWidth(type),
						LLVMConstIntGetZExtValue(v)));
	} else if (LLVMIsAConstantFP(v) && scalar_like(type).real) {
		value->lanes[0] = plain(real_constant(x, v));
	} else {
		return unknown_of(x, type, "its type is not followed");
	}
	return value;
}

void set_value(struct extractor *x, LLVMValueRef v, const struct value *value)
{
	map_put(x->arena, &x->values, KEY((uintptr_t)v))->pointer = (void *)value;
}

const struct value *value_of(struct extractor *x, LLVMValueRef v)
{
	union slot *known = map_find(&x->values, KEY((uintptr_t)v));
	const struct value *value = known ? known->pointer : NULL;
	struct value *seen = NULL;
	struct graph *g = &x->g;

	if (!value && !LLVMIsAConstant(v))
		return unknown_of(x, LLVMTypeOf(v), "its type is not followed");
	if (!value)
		return constant_value(x, v);
	for (int i = 0; i < value->count; i++) {
		struct lane lane = value->lanes[i];
		struct lane outer = {seen_from(g, g->loop, lane.node),
				     seen_from(g, g->loop, lane.target),
				     seen_from(g, g->loop, lane.defined)};

		if (!seen && memcmp(&lane, &outer, sizeof(lane)) != 0)
			seen = arena_copy(x->arena, value,
					  sizeof(*value) + value->count * sizeof(lane));
		if (seen)
			seen->lanes[i] = outer;
	}
	return seen ? seen : value;
}

const struct value *operand_of(struct extractor *x, int index)
{
	return value_of(x, LLVMGetOperand(x->at, index));
}

int number(struct extractor *x, struct lane lane)
{
	static const char why[] = "it depends on an address";
	struct target *target = target_of(x, lane);
	int inside = x->g.loop;

	if (!lane.target || (target && target->kind == TARGET_NULL))
		return lane.node;
	x->uses_addresses = true;
	if (!target || target->kind < TARGET_OBJECT)
		return opaque(x, *node_at(&x->g, lane.node), why);
	x->g.loop = -1;
	if (!target->address)
		target->address = opaque(x, (struct node){.width = 64}, why);
	x->g.loop = inside;
	return binary(&x->g, OP_ADD,
		      resized(&x->g, target->address, width_of(&x->g, lane.node), false),
		      lane.node);
}

struct lane select_lane(struct extractor *x, int condition, struct lane then, struct lane otherwise)
{
	struct graph *g = &x->g;
	struct lane lane = {.defined = selected(g, condition, then.defined, otherwise.defined)};

	if (!then.target != !otherwise.target) {
		then.node = number(x, then);
		otherwise.node = number(x, otherwise);
	} else {
		lane.target =
			then.target ? selected(g, condition, then.target, otherwise.target) : 0;
	}
	lane.node = selected(g, condition, then.node, otherwise.node);
	return lane;
}

struct lane pick_lane(struct extractor *x, const struct lane *lanes, int count, int index)
{
	struct graph *g = &x->g;
	struct lane lane = lanes[0];

	if (is_constant(g, index) && node_at(g, index)->bits < (uint64_t)count)
		return lanes[node_at(g, index)->bits];
	index = resized(g, index, MAX(width_of(g, index), 32), false);
	lane.node = opaque(x, *node_at(g, lane.node), "a lane's index may be out of range");
	for (int i = count - 1; i >= 0; i--)
		lane = select_lane(x, with_constant(g, OP_ULT, index, i + 1), lanes[i], lane);
	return lane;
}

void note(struct extractor *x, const char *text)
{
	struct model *m = &x->g.m;

	for (int i = 0; i < m->note_count; i++)
		if (!strcmp(m->notes[i].text, text))
			return;
	PUSH(x->arena, m->notes, m->note_count, {text, x->g.line});
}
