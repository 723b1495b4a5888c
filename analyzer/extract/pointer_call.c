/* The built-in functions that take a pointer. */
#include <string.h>

#include "analyzer/extract/extract.h"

/* The most that cl_khr_subgroup_ballot's masks can describe. */
enum { MAX_SUB_GROUP_SIZE = 128 };

static struct lane pointer_arg(struct extractor *x, int index)
{
	return operand_of(x, index)->lanes[0];
}

static int size_arg(struct extractor *x, int index)
{
	return resized(&x->g, number(x, operand_of(x, index)->lanes[0]), 64, false);
}

static struct access *touch_arg(struct extractor *x, int index, int offset, int64_t size,
				unsigned kinds)
{
	return touch(x, LLVMGetOperand(x->at, index), advanced(x, pointer_arg(x, index), offset),
		     size, kinds);
}

static struct access *touch_start(struct extractor *x, int index, int64_t size, unsigned kinds)
{
	return touch_arg(x, index, integer(&x->g, 64, 0), size, kinds);
}

static void uncertain(struct access *a, const char *why)
{
	a->sure = NODE_FALSE;
	a->why = why;
}

/* Touches as many bytes as argument "length" says. */
static struct access *touch_bytes(struct extractor *x, int index, int length, unsigned kinds)
{
	int size = size_arg(x, length);
	struct repetition r;
	struct access *a;

	if (is_constant(&x->g, size) && node_at(&x->g, size)->bits <= INT32_MAX)
		return touch_start(x, index, (int64_t)node_at(&x->g, size)->bits, kinds);
	r = repeat(x, size);
	a = touch_arg(x, index, r.counter, 1, kinds);
	end_repeat(x, &r);
	return a;
}

static void marker(struct extractor *x, const struct call *c, const struct value **result)
{
	enum touch what = (enum touch)LLVMConstIntGetZExtValue(LLVMGetOperand(x->at, 2));
	struct access *a =
		touch_bytes(x, 0, 1, what == TOUCH_WRITE_PADDING ? KIND_WRITE : KIND_READ);

	(void)c, (void)result;
	if (what != TOUCH_READ)
		uncertain(a, "drivers may or may not touch padding");
}

static void fill(struct extractor *x, const struct call *c, const struct value **result)
{
	const struct target *from = c->name[8] == 's' ? NULL : target_of(x, pointer_arg(x, 1));
	const struct target *to = target_of(x, pointer_arg(x, 0));
	enum space space = c->name[8] == 's' ? SPACE_GLOBAL : space_of(LLVMGetOperand(x->at, 1));
	bool unset = from ? from->kind == TARGET_PRIVATE || from->kind == TARGET_UNSET
			  : space == SPACE_PRIVATE || space == SPACE_GENERIC;
	struct access *a = touch_bytes(x, 0, 2, KIND_WRITE);

	(void)result;
	if (unset || (c->name[8] != 's' && !LLVMIsNull(LLVMGetOperand(x->at, c->arg_count - 1))))
		uncertain(a, "the copy may hold padding, or fields that were never set");
	/* Pointers from outside may come in with the bytes. */
	if (c->name[8] != 's' && (!to || to->kind == TARGET_PRIVATE) && !(from && unset))
		escape(x, (struct lane){.target = target_node(x, TARGET_ANY)});
}

/* v{load,store}[a][_half]N[_rounding] */
static void vector_access(struct extractor *x, const struct call *c, const struct value **result)
{
	bool stores = c->name[1] == 's', half = strstr(c->name, "_half");
	LLVMTypeRef type = stores ? LLVMTypeOf(LLVMGetOperand(x->at, 0)) : c->type;
	int lanes = lane_count(type), step = lanes == 3 && strstr(c->name, "a_half") ? 4 : lanes;
	int64_t size =
		half ? 2 : (int64_t)LLVMStoreSizeOfType(x->layout, lane_type(x, type, 0, NULL));
	struct lane at = advanced(x, pointer_arg(x, 1 + stores),
				  with_constant(&x->g, OP_MUL, size_arg(x, stores), step * size));
	LLVMValueRef pointer = LLVMGetOperand(x->at, 1 + stores);

	if (half)
		type = LLVMVectorType(LLVMInt16TypeInContext(LLVMGetTypeContext(type)), lanes);
	if (stores)
		store_value(x, pointer, at, type, operand_of(x, 0));
	else
		touch(x, pointer, at, lanes * size, KIND_READ);
	if (!stores && !half)
		*result = load_value(x, at, type, (unsigned)size);
	if (step > lanes)
		touch_padding(x, pointer, advanced(x, at, integer(&x->g, 64, 6)), 2,
			      stores ? KIND_WRITE : KIND_READ);
}

static void second_result(struct extractor *x, const struct call *c, const struct value **result)
{
	int lanes = lane_count(c->type), last = c->arg_count - 1;
	int64_t size =
		is_named(c, "@(frexp|remquo|lgamma_r)")
			? 4
			: (int64_t)LLVMStoreSizeOfType(x->layout, lane_type(x, c->type, 0, NULL));

	(void)result;
	touch_start(x, last, lanes * size, KIND_WRITE);
	if (lanes == 3)
		uncertain(touch_arg(x, last, integer(&x->g, 64, 3 * size), size, KIND_WRITE),
			  "drivers may or may not touch padding");
}

static void atomic(struct extractor *x, const struct call *c, const struct value **result)
{
	const char *operation = strchr(c->name, '_') + 1,
		   *explicit = strstr(operation, "_explicit");
	unsigned kinds = is_named(c, "atomic_load*")			   ? KIND_READ
			 : is_named(c, "atomic_@(store|init|flag_clear)*") ? KIND_WRITE
									   : KIND_READ | KIND_WRITE;
	struct access *a = touch_start(x, 0, c->size ? c->size : 8, kinds);

	(void)result;
	operation += starts_with(operation, "fetch_") ? 6 : 0;
	a->atomic = arena_printf(
		x->arena, "%.*s%s",
		(int)(explicit ? (size_t)(explicit - operation) : strlen(operation)), operation,
		!is_named(c, "*_@(min|max)*") ? ""
		: c->is_signed		      ? "_signed"
					      : "_unsigned");
	a->result_used = LLVMGetFirstUse(x->at);
	if (c->is_real && kinds == (KIND_READ | KIND_WRITE))
		a->atomic = "other"; /* on reals, which do not commute */
	if (!c->size)
		uncertain(a, "the atomic's type is not known");
	if (is_named(c, "atomic_compare_exchange*")) {
		touch_start(x, 1, c->size ? c->size : 8, KIND_READ);
		uncertain(touch_start(x, 1, c->size ? c->size : 8, KIND_WRITE),
			  "it is written only if the exchange fails");
	}
	for (int i = 1; i < c->arg_count; i++)
		escape(x, pointer_arg(x, i));
	x->epoch++;
}

/* Only the global side is strided. */
static void group_copy(struct extractor *x, const struct call *c, const struct value **result)
{
	struct graph *g = &x->g;
	int64_t size = (int64_t)c->size * c->lanes,
		step = c->lanes == 3 ? 4 * (int64_t)c->size : size;
	struct repetition r = repeat(x, size_arg(x, 2));

	(void)result;
	for (int side = 0; side < 2; side++) {
		unsigned kinds = side ? KIND_READ : KIND_WRITE;
		int index = r.counter;

		if (c->arg_count == 5 && space_of(LLVMGetOperand(x->at, side)) != SPACE_LOCAL)
			index = binary(g, OP_MUL, index, size_arg(x, 3));
		index = with_constant(g, OP_MUL, index, step);
		if (!size)
			touch_anywhere(x, LLVMGetOperand(x->at, side), pointer_arg(x, side),
				       "the type that is copied is not known");
		touch_arg(x, side, index, size, kinds);
		if (step > size)
			uncertain(touch_arg(x, side, with_constant(g, OP_ADD, index, size),
					    step - size, kinds),
				  "drivers may or may not touch padding");
	}
	end_repeat(x, &r);
}

/* (to, offset, from, offset, element size, elements, lines[, planes], pitches of "from", pitches of
 * "to") */
static void block_copy(struct extractor *x, const struct call *c, const struct value **result)
{
	struct graph *g = &x->g;
	int outer = c->arg_count == 10 ? 1 : 2, element = size_arg(x, 4);
	struct repetition loops[3];

	(void)result;
	loops[0] = repeat(x, binary(g, OP_MUL, element, size_arg(x, 5)));
	for (int d = 1; d <= outer; d++)
		loops[d] = repeat(x, size_arg(x, 5 + d));
	for (int side = 0; side < 2; side++) {
		int index = size_arg(x, 2 * side + 1);

		for (int d = 1; d <= outer; d++)
			index = binary(g, OP_ADD, index,
				       binary(g, OP_MUL, loops[d].counter,
					      size_arg(x, 5 + outer * (2 - side) + d)));
		touch_arg(x, 2 * side,
			  binary(g, OP_ADD, binary(g, OP_MUL, index, element), loops[0].counter), 1,
			  side ? KIND_READ : KIND_WRITE);
	}
	end_repeat(x, &loops[0]);
}

/* p[lane + k * max_sub_group_size] */
static void sub_group_block(struct extractor *x, const struct call *c, const struct value **result)
{
	bool writes = strstr(c->name, "write");
	int lanes =
		lane_count(writes ? LLVMTypeOf(LLVMGetOperand(x->at, c->arg_count - 1)) : c->type);

	(void)result;
	uncertain(touch_start(x, 0, (int64_t)lanes * MAX(c->size, 1) * MAX_SUB_GROUP_SIZE,
			      writes ? KIND_WRITE : KIND_READ),
		  "the compiler chooses the sub-group size");
}

/* (pipe, [reservation, index,] packet, size, alignment) */
static void pipe_access(struct extractor *x, const struct call *c, const struct value **result)
{
	(void)result;
	note(x, "a pipe");
	uncertain(touch_bytes(x, c->arg_count - 3, c->arg_count - 2,
			      c->name[2] == 'r' ? KIND_WRITE : KIND_READ),
		  "the pipe may be empty or full");
}

/* to_global and its kin give NULL for a pointer into another space. */
static void narrow_space(struct extractor *x, const struct call *c, const struct value **result)
{
	struct lane pointer = pointer_arg(x, 0),
		    null = {integer(&x->g, 64, 0), target_node(x, TARGET_NULL), NODE_TRUE};
	struct value *out = new_value(x, c->type);

	out->lanes[0] =
		select_lane(x, points_into(x, pointer.target, space_of(x->at)), pointer, null);
	*result = out;
}

static void handle(struct extractor *x, const struct call *c, const struct value **result)
{
	struct value *out = unknown_of(x, c->type, c->why);

	out->lanes[0].target = out->lanes[0].target ? target_node(x, TARGET_NONE) : 0;
	*result = out;
	x->epoch += starts_with(c->name, "wait");
}

bool call_memory(struct extractor *x, const struct call *c, const struct value **result)
{
	static const struct {
		const char *pattern;
		int least_args, most_args;
		void (*build)(struct extractor *, const struct call *, const struct value **);
	} functions[] = {
		{TOUCH_PREFIX "*", 3, 3, marker},
		{"llvm.mem@(cpy|move|set)", 4, 4, fill},
		{"vload?(?(a)_half)*([0-9])", 2, 2, vector_access},
		{"vstore?(?(a)_half)*([0-9])?(_rt?)", 3, 3, vector_access},
		{"@(fract|modf|sincos|frexp|remquo|lgamma_r)", 2, 3, second_result},
		{"atom?(ic)_!(work_item_fence)", 1, 6, atomic},
		{"async_work_group_?(strided_)copy", 4, 5, group_copy},
		{"async_work_group_copy_2D2D", 10, 10, block_copy},
		{"async_work_group_copy_3D3D", 13, 13, block_copy},
		{"intel_sub_group_block_@(read|write)*", 1, 2, sub_group_block},
		{"__@(read|write)_pipe_[24]*", 4, 6, pipe_access},
		{"__to_@(global|local|private)", 1, 1, narrow_space},
		{"@(printf|prefetch|wait_group_events|get_fence|__translate_sampler_initializer|__*"
		 "_pipe*|__get_kernel_*|"
		 "ndrange_?D|get_default_queue|create_user_event|llvm.@(lifetime|dbg|assume|"
		 "experimental|invariant|prefetch))",
		 0, 1000, handle},
	};
	bool takes_pointer = false;

	for (int i = 0; i < c->arg_count; i++)
		takes_pointer |= is_pointer(LLVMTypeOf(LLVMGetOperand(x->at, i)));
	if (!takes_pointer && *c->params && !is_pointer(c->type))
		return false;
	for (int i = 0; i < COUNT_OF(functions); i++) {
		if (c->arg_count < functions[i].least_args ||
		    c->arg_count > functions[i].most_args ||
		    (functions[i].build == second_result && !LLVMTypeIsSized(c->type)) ||
		    !is_named(c, functions[i].pattern))
			continue;
		functions[i].build(x, c, result);
		return true;
	}
	return false;
}
