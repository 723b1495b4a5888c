/* Accesses, and the values that loads give. */
#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "analyzer/extract/extract.h"

static const char *file_of(struct extractor *x)
{
	unsigned length = 0;
	const char *path = LLVMGetDebugLocFilename(x->at, &length), *name;

	if (!length)
		return "";
	name = memrchr(path, '/', length);
	name = name ? name + 1 : path;
	return arena_printf(x->arena, "%.*s", (int)(path + length - name), name);
}

struct access *touch(struct extractor *x, LLVMValueRef operand, struct lane pointer, int64_t size,
		     unsigned kinds)
{
	const struct target *target = target_of(x, pointer);
	struct model *m = &x->g.m;

	x->epoch += kinds >= KIND_WRITE;
	if (size <= 0 || !pointer.target ||
	    (target && (target->kind < TARGET_ANY || target->kind > TARGET_PRIVATE)))
		return NEW(x->arena, struct access, 1);
	if (size > INT32_MAX)
		die(EXIT_REFUSED, "line %d: one access is larger than 2 GiB", x->g.line);
	PUSH(x->arena, x->sites, x->site_count,
	     {x->at, operand ? space_of(operand) : SPACE_GENERIC});
	PUSH(x->arena, m->accesses, m->access_count,
	     {.object = pointer.target,
	      .kinds = kinds,
	      .size = size,
	      .loop = x->g.loop,
	      .offset = pointer.node,
	      .guard = conjunction(&x->g, x->context, x->guard),
	      .sure = NODE_TRUE,
	      .file = file_of(x),
	      .line = x->g.line,
	      .column = (int)LLVMGetDebugLocColumn(x->at)});
	return &m->accesses[m->access_count - 1];
}

void touch_padding(struct extractor *x, LLVMValueRef operand, struct lane pointer, int64_t size,
		   unsigned kinds)
{
	struct access *a = touch(x, operand, pointer, size, kinds);

	a->sure = NODE_FALSE;
	a->why = "drivers may or may not touch padding";
}

void touch_anywhere(struct extractor *x, LLVMValueRef operand, struct lane pointer, const char *why)
{
	struct access *a;

	pointer.node = opaque(x, (struct node){.width = 64}, why);
	a = touch(x, operand, pointer, 1, KIND_READ | KIND_WRITE);
	a->sure = NODE_FALSE;
	a->why = why;
}

/* One access for each run of lanes that are defined alike. */
void store_value(struct extractor *x, LLVMValueRef operand, struct lane pointer, LLVMTypeRef type,
		 const struct value *value)
{
	int64_t start = 0, end = 0, padded = (int64_t)LLVMABISizeOfType(x->layout, type);
	LLVMValueRef vector = metadata_item(metadata_of(x->at, LANE_MARK), 0);

	for (int i = 0; i < value->count; i++) {
		int64_t at = 0, next = 0;
		LLVMTypeRef scalar = lane_type(x, type, i, &at);
		struct access *a;

		escape(x, value->lanes[i]);
		end = at + (int64_t)LLVMStoreSizeOfType(x->layout, scalar);
		if (i + 1 < value->count)
			lane_type(x, type, i + 1, &next);
		if (next == end && value->lanes[i + 1].defined == value->lanes[i].defined)
			continue;
		a = touch(x, operand, advanced(x, pointer, integer(&x->g, 64, start)), end - start,
			  KIND_WRITE);
		a->sure = member_count(scalar) ? NODE_FALSE : value->lanes[i].defined;
		if (i == 3 && value->count == 4 && start == at && a->sure == NODE_FALSE)
			a->why = "the fourth lane is padding, or was never set";
		a->granule = vector ? (int)LLVMConstIntGetZExtValue(vector) : 0;
		start = next ? next : padded;
		if (start > end && LLVMIsAStoreInst(x->at))
			touch_padding(x, operand, advanced(x, pointer, integer(&x->g, 64, end)),
				      start - end, KIND_WRITE);
	}
}

static const char *load_reason(struct extractor *x, const struct target *target)
{
	if (!target || target->kind < TARGET_OBJECT)
		return "it depends on a value loaded from memory";
	if (target->kind == TARGET_UNSET)
		return "it depends on a variable that may not be set";
	return arena_printf(x->arena, "it depends on a value loaded from '%.*s'",
			    (int)strcspn(target->kind == TARGET_OBJECT
						 ? x->g.m.objects[target->index].name
						 : name_of(target->origin),
					 "."),
			    target->kind == TARGET_OBJECT ? x->g.m.objects[target->index].name
							  : name_of(target->origin));
}

/* The lane of a struct argument or of a constant variable; -1 if it is not known. */
static int known_lane(struct extractor *x, struct target *target, int offset, LLVMTypeRef type,
		      bool aligned)
{
	struct node n = scalar_like(type);
	struct graph *g = &x->g;

	if (!target || (LLVMGetTypeKind(type) != LLVMIntegerTypeKind && !n.real) ||
	    LLVMSizeOfTypeInBits(x->layout, type) > 64)
		return -1;
	if (target->kind == TARGET_VARIABLE)
		return table_load(x, target, offset, type, aligned);
	if (target->kind != TARGET_BYVAL || !is_constant(g, offset) ||
	    (wide)node_at(g, offset)->bits + (n.width + 7) / 8 > g->m.args[target->index].size)
		return -1;
	n.op = OP_ARG;
	n.index = target->index;
	n.bits = node_at(g, offset)->bits;
	return intern(g, n);
}

const struct value *load_value(struct extractor *x, struct lane pointer, LLVMTypeRef type,
			       unsigned alignment)
{
	struct key key = KEY(key_pair(pointer.target, pointer.node), key_pair(x->epoch, x->g.loop),
			     (uintptr_t)type);
	union slot *known = map_find(&x->loads, key);
	struct target *target = target_of(x, pointer);
	bool may_be_private = !target || target->kind == TARGET_PRIVATE;
	int defined = !target || target->kind != TARGET_UNSET;
	struct value *value;

	if (may_be_private)
		touch(x, NULL, pointer, (int64_t)LLVMStoreSizeOfType(x->layout, type), 0);
	if (known && !(may_be_private && may_be_unset(x, x->at)))
		return known->pointer;
	value = unknown_of(x, type, load_reason(x, target));
	if (may_be_private && may_be_unset(x, x->at))
		defined = opaque(x, (struct node){.width = 1}, x->g.m.labels[x->label - 1].text);
	if (target && target->kind == TARGET_PRIVATE)
		PUSH(x->arena, x->array_loads, x->array_load_count,
		     {target->origin, is_pointer(type) ? -1 : x->label - 1});
	for (int i = 0; target && i < value->count; i++) {
		struct lane *lane = &value->lanes[i];
		int64_t at = 0;
		LLVMTypeRef scalar = lane_type(x, type, i, &at);
		int node = known_lane(x, target, advanced(x, pointer, integer(&x->g, 64, at)).node,
				      scalar, alignment >= LLVMStoreSizeOfType(x->layout, scalar));

		lane->node = node < 0 ? lane->node : node;
		if (lane->target &&
		    (target->kind == TARGET_UNSET || target->kind == TARGET_PRIVATE))
			lane->target = target_node(
				x, target->kind == TARGET_UNSET ? TARGET_NONE : TARGET_ESCAPED);
	}
	for (int i = 0; i < value->count; i++) {
		value->lanes[i].defined = defined;
		if (value->lanes[i].target == target_node(x, TARGET_ANY))
			note(x, "a pointer loaded from memory");
	}
	if (!target || target->kind != TARGET_UNSET)
		map_put(x->arena, &x->loads, key)->pointer = value;
	return value;
}

struct repetition repeat(struct extractor *x, int count)
{
	struct graph *g = &x->g;
	struct repetition r = {0, g->loop, x->context, x->guard};
	int next;

	g->loop = add_loop(g, g->loop);
	r.counter = new_phi(g, g->loop, integer(g, 64, 0), add_label(g, "element"));
	next = with_constant(g, OP_ADD, r.counter, 1);
	g->m.nodes[r.counter].in[1] = next;
	x->context = conjunction(g, x->context, x->guard);
	x->guard = binary(g, OP_ULT, r.counter, resized(g, count, 64, false));
	g->m.loops[g->loop].back = x->guard;
	return r;
}

void end_repeat(struct extractor *x, const struct repetition *r)
{
	x->g.loop = r->loop;
	x->context = r->context;
	x->guard = r->guard;
}
