/* The instructions other than calls, PHIs and branches. */
#include <string.h>

#include "analyzer/clang/shim.h"
#include "analyzer/extract/extract.h"

static const char unfollowed[] = "it depends on an operation that is not followed";

static const uint8_t ops[] = {
	[LLVMAdd] = OP_ADD,	  [LLVMSub] = OP_SUB,	  [LLVMMul] = OP_MUL,
	[LLVMUDiv] = OP_UDIV,	  [LLVMSDiv] = OP_SDIV,	  [LLVMURem] = OP_UREM,
	[LLVMSRem] = OP_SREM,	  [LLVMShl] = OP_SHL,	  [LLVMLShr] = OP_LSHR,
	[LLVMAShr] = OP_ASHR,	  [LLVMAnd] = OP_AND,	  [LLVMOr] = OP_OR,
	[LLVMXor] = OP_XOR,	  [LLVMFAdd] = OP_FADD,	  [LLVMFSub] = OP_FSUB,
	[LLVMFMul] = OP_FMUL,	  [LLVMFDiv] = OP_FDIV,	  [LLVMTrunc] = OP_TRUNC,
	[LLVMZExt] = OP_ZEXT,	  [LLVMSExt] = OP_SEXT,	  [LLVMFPToUI] = OP_FTOU,
	[LLVMFPToSI] = OP_FTOS,	  [LLVMUIToFP] = OP_UTOF, [LLVMSIToFP] = OP_STOF,
	[LLVMFPTrunc] = OP_FCAST, [LLVMFPExt] = OP_FCAST,
};

/* Halves and integers of over 64 bits are held as unknowns, which no operation may look into. */
static bool is_followed(const struct extractor *x, LLVMTypeRef type)
{
	type = lane_type(x, type, 0, NULL);
	return is_pointer(type) || scalar_like(type).real ||
	       (LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) <= 64);
}

/* The value of "known" where two pointers have one target, and any value elsewhere. */
static int if_same_target(struct extractor *x, struct lane a, struct lane b, int known)
{
	int same = binary(&x->g, OP_EQ, a.target, b.target);

	x->uses_addresses |= same != NODE_TRUE && width_of(&x->g, known) > 1;
	return selected(&x->g, same, known,
			opaque(x, *node_at(&x->g, known), "it depends on an address"));
}

static int compare_lanes(struct extractor *x, enum op op, struct lane a, struct lane b)
{
	struct graph *g = &x->g;
	int null = target_node(x, TARGET_NULL), first;

	if (op == OP_EQ && a.target && b.target && (a.target == null || b.target == null)) {
		first = points_nowhere(x, a.target == null ? b.target : a.target);
		return conjunction(g, first, binary(g, OP_EQ, a.node, b.node));
	}
	if (a.target && b.target && !is_data(g, a.node) && !is_data(g, b.node))
		return if_same_target(x, a, b,
				      binary(g, op == OP_EQ ? op : OP_SLT, a.node, b.node));
	if (a.target && a.target == b.target && target_of(x, a) &&
	    target_of(x, a)->kind >= TARGET_OBJECT)
		return binary(g, op == OP_EQ ? op : OP_SLT, a.node, b.node);
	first = number(x, a);
	return binary(g, op, first, number(x, b));
}

static int compare_integers(struct extractor *x, LLVMIntPredicate p, struct lane a, struct lane b)
{
	bool swaps = p == LLVMIntUGT || p == LLVMIntULE || p == LLVMIntSGT || p == LLVMIntSLE;
	bool negates = p == LLVMIntNE || p == LLVMIntUGE || p == LLVMIntULE || p == LLVMIntSGE ||
		       p == LLVMIntSLE;
	int holds = compare_lanes(x,
				  p <= LLVMIntNE    ? OP_EQ
				  : p <= LLVMIntULE ? OP_ULT
						    : OP_SLT,
				  swaps ? b : a, swaps ? a : b);

	return negates ? inverse(&x->g, holds) : holds;
}

/* The bits of a predicate say whether it holds for: equal, greater, less, unordered. */
static int compare_reals(struct graph *g, unsigned predicate, int a, int b)
{
	int less;

	if (predicate & 8)
		return inverse(g, compare_reals(g, ~predicate & 7, a, b));
	if (predicate <= 1)
		return predicate ? binary(g, OP_FEQ, a, b) : NODE_FALSE;
	if (predicate < 6)
		return binary(g, predicate & 1 ? OP_FLE : OP_FLT, predicate & 4 ? a : b,
			      predicate & 4 ? b : a);
	less = compare_reals(g, predicate & 5, a, b);
	return disjunction(g, less, compare_reals(g, 2, a, b));
}

/* An address stays an offset into its target while constants of the launch are added to it. */
static bool address_arithmetic(struct extractor *x, enum op op, struct lane a, struct lane b,
			       struct lane *out)
{
	struct graph *g = &x->g;
	struct lane other = a.target ? b : a;

	if (op == OP_SUB && a.target && b.target) {
		out->node = if_same_target(x, a, b, binary(g, OP_SUB, a.node, b.node));
		return true;
	}
	if (other.target || (x->uses_addresses && node_at(g, other.node)->traits & TRAIT_DATA))
		return false;
	if (op == OP_ADD || (op == OP_SUB && a.target))
		out->node = binary(g, op, a.node, b.node);
	else if ((op == OP_AND || op == OP_OR) && is_constant(g, other.node))
		out->node = opaque(x, *node_at(g, a.node), "it depends on an address");
	else
		return false;
	out->target = a.target | b.target;
	return true;
}

static struct lane lane_operation(struct extractor *x, LLVMValueRef v, struct node n, struct lane a,
				  struct lane b)
{
	struct graph *g = &x->g;
	struct lane out = {.defined = conjunction(g, a.defined, b.defined)};
	LLVMOpcode opcode = opcode_of(v);

	if (opcode == LLVMICmp) {
		out.node = compare_integers(x, LLVMGetICmpPredicate(v), a, b);
	} else if (opcode == LLVMFCmp) {
		out.node = compare_reals(g, LLVMGetFCmpPredicate(v), a.node, b.node);
	} else if (opcode == LLVMFNeg) {
		int zero = intern(g, n);

		n.op = OP_FSUB;
		n.in[0] = zero;
		n.in[1] = a.node;
		out.node = simplified(g, n);
	} else if (LLVMGetNumOperands(v) == 1 || !(a.target | b.target) ||
		   !address_arithmetic(x, ops[opcode], a, b, &out)) {
		n.op = ops[opcode];
		n.flag = n.real ? may_reassociate(v) : n.op <= OP_MUL && has_no_signed_wrap(v);
		n.in[0] = number(x, a);
		n.in[1] = op_info[n.op].operands == 2 ? number(x, b) : 0;
		out.node = simplified(g, n);
	}
	return out;
}

static const struct value *lanewise(struct extractor *x, LLVMValueRef v)
{
	const struct value *a = value_of(x, LLVMGetOperand(v, 0)),
			   *b = value_of(x, LLVMGetOperand(v, LLVMGetNumOperands(v) - 1));
	bool followed =
		is_followed(x, LLVMTypeOf(v)) && is_followed(x, LLVMTypeOf(LLVMGetOperand(v, 0)));
	struct node like = scalar_like(lane_type(x, LLVMTypeOf(v), 0, NULL));
	struct value *out =
		followed ? new_value(x, LLVMTypeOf(v)) : unknown_of(x, LLVMTypeOf(v), unfollowed);

	for (int i = 0; i < out->count; i++) {
		if (followed)
			out->lanes[i] = lane_operation(x, v, like, a->lanes[i], b->lanes[i]);
		else
			out->lanes[i].defined =
				conjunction(&x->g, a->lanes[i].defined, b->lanes[i].defined);
	}
	return out;
}

static int retyped(struct extractor *x, int node, struct node like)
{
	struct node n = *node_at(&x->g, node);

	if (n.real == like.real)
		return node;
	if (n.op == OP_UNKNOWN)
		return fresh(&x->g, like.width, like.real, (int)n.bits);
	n.real = like.real;
	return n.op == OP_CONST || n.op == OP_ARG
		       ? intern(&x->g, n)
		       : opaque(x, like, "it depends on the bits of a real");
}

/* Lane "index" of a value's bits, cut into lanes of another width. */
static struct lane reinterpret(struct extractor *x, const struct value *from, int index,
			       struct node like)
{
	struct graph *g = &x->g;
	int width = width_of(g, from->lanes[0].node), first = index * like.width;
	struct lane out = plain(integer(g, like.width, 0));

	if (width == like.width && !like.real && !node_at(g, from->lanes[0].node)->real)
		return from->lanes[index];
	for (int i = first / width; i * width < first + like.width; i++) {
		int part = retyped(x, number(x, from->lanes[i]), (struct node){.width = width});

		part = resized(g, with_constant(g, OP_LSHR, part, MAX(first - i * width, 0)),
			       like.width, false);
		out.node =
			binary(g, OP_ADD, with_constant(g, OP_SHL, part, MAX(i * width - first, 0)),
			       out.node);
		out.defined = conjunction(g, out.defined, from->lanes[i].defined);
	}
	out.node = retyped(x, out.node, like);
	return out;
}

static const struct value *cast(struct extractor *x, LLVMValueRef v)
{
	const struct value *from = value_of(x, LLVMGetOperand(v, 0));
	struct node like = scalar_like(lane_type(x, LLVMTypeOf(v), 0, NULL));
	bool followed =
		is_followed(x, LLVMTypeOf(v)) && is_followed(x, LLVMTypeOf(LLVMGetOperand(v, 0)));
	struct value *out =
		followed ? new_value(x, LLVMTypeOf(v)) : unknown_of(x, LLVMTypeOf(v), unfollowed);
	unsigned address_bits = 8 * LLVMPointerSizeForAS(x->layout, SPACE_GLOBAL);

	for (int i = 0; i < out->count; i++) {
		struct lane lane = from->lanes[MIN(i, from->count - 1)];

		if (!followed) {
			for (int j = i * from->count / out->count;
			     j * out->count < (i + 1) * from->count; j++)
				out->lanes[i].defined = conjunction(&x->g, out->lanes[i].defined,
								    from->lanes[j].defined);
			continue;
		}
		if (opcode_of(v) == LLVMBitCast) {
			lane = reinterpret(x, from, i, like);
		} else if (opcode_of(v) == LLVMPtrToInt && like.width < address_bits) {
			lane = (struct lane){resized(&x->g, number(x, lane), like.width, false), 0,
					     lane.defined};
		} else if (opcode_of(v) == LLVMIntToPtr && !lane.target) {
			lane.target = target_node(x, is_constant(&x->g, lane.node) ? TARGET_NULL
										   : TARGET_ANY);
			lane.node = is_constant(&x->g, lane.node)
					    ? lane.node
					    : opaque(x, like, "it depends on an address");
			if (!is_constant(&x->g, lane.node))
				note(x, "a pointer made from an integer");
		}
		lane.node = like.real ? lane.node : resized(&x->g, lane.node, like.width, true);
		out->lanes[i] = lane;
	}
	return out;
}

static const struct value *element_pointer(struct extractor *x, LLVMValueRef gep)
{
	struct value *out = new_value(x, LLVMTypeOf(gep));
	struct graph *g = &x->g;
	LLVMTypeRef type = NULL;

	if (out->count > 1)
		return unknown_of(x, LLVMTypeOf(gep), unfollowed);
	out->lanes[0] = value_of(x, LLVMGetOperand(gep, 0))->lanes[0];
	for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
		struct gep_step step = gep_step(x->layout, gep, i, &type);
		int bytes = integer(g, 64, step.offset);

		if (step.index)
			bytes = with_constant(
				g, OP_MUL,
				resized(g, number(x, value_of(x, step.index)->lanes[0]), 64, true),
				step.stride);
		out->lanes[0] = advanced(x, out->lanes[0], bytes);
	}
	return out;
}

static const struct value *rearrange(struct extractor *x, LLVMValueRef v)
{
	const struct value *a = value_of(x, LLVMGetOperand(v, 0)),
			   *b = value_of(x, LLVMGetOperand(v, 1)), *c = b;
	struct value *out = new_value(x, LLVMTypeOf(v));
	struct graph *g = &x->g;

	if (LLVMGetNumOperands(v) > 2)
		c = value_of(x, LLVMGetOperand(v, 2));
	for (int i = 0, from; i < out->count; i++) {
		switch (opcode_of(v)) {
		case LLVMSelect:
			out->lanes[i] = select_lane(x, a->lanes[a->count > 1 ? i : 0].node,
						    b->lanes[i], c->lanes[i]);
			break;
		case LLVMExtractElement:
			out->lanes[i] = pick_lane(x, a->lanes, a->count, b->lanes[0].node);
			break;
		case LLVMInsertElement:
			from = with_constant(g, OP_EQ, resized(g, c->lanes[0].node, 64, false), i);
			out->lanes[i] = from <= NODE_TRUE
						? (from ? b->lanes[0] : a->lanes[i])
						: select_lane(x, from, b->lanes[0], a->lanes[i]);
			break;
		default:
			from = LLVMGetMaskValue(v, i);
			if (from < 0)
				out->lanes[i] =
					value_of(x, LLVMGetUndef(LLVMGetElementType(LLVMTypeOf(v))))
						->lanes[0];
			else
				out->lanes[i] = from < a->count ? a->lanes[from]
								: b->lanes[from - a->count];
		}
	}
	return out;
}

static const struct value *member_access(struct extractor *x, LLVMValueRef v)
{
	const struct value *whole = value_of(x, LLVMGetOperand(v, 0)), *part;
	LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(v, 0));
	struct value *out = new_value(x, LLVMTypeOf(v));
	int first = 0;

	if (member_count(lane_type(x, type, 0, NULL)))
		return unknown_of(x, LLVMTypeOf(v), unfollowed);
	for (unsigned depth = 0; depth < LLVMGetNumIndices(v); depth++) {
		int64_t offset;

		for (unsigned i = 0; i < LLVMGetIndices(v)[depth]; i++)
			first += lane_count(member_of(x->layout, type, i, &offset));
		type = member_of(x->layout, type, LLVMGetIndices(v)[depth], &offset);
	}
	if (opcode_of(v) == LLVMExtractValue) {
		memcpy(out->lanes, whole->lanes + first, out->count * sizeof(struct lane));
		return out;
	}
	part = value_of(x, LLVMGetOperand(v, 1));
	memcpy(out->lanes, whole->lanes, out->count * sizeof(struct lane));
	memcpy(out->lanes + first, part->lanes, part->count * sizeof(struct lane));
	return out;
}

static const struct value *memory_access(struct extractor *x, LLVMValueRef v)
{
	LLVMValueRef pointer = LLVMGetOperand(v, LLVMIsAStoreInst(v) ? 1 : 0),
		     stored =
			     LLVMGetOperand(v, LLVMIsAStoreInst(v) ? 0 : LLVMGetNumOperands(v) - 1);
	struct lane at = value_of(x, pointer)->lanes[0];
	struct access *a;

	if (LLVMIsALoadInst(v)) {
		x->epoch += LLVMGetVolatile(v) || LLVMGetOrdering(v) != LLVMAtomicOrderingNotAtomic;
		return load_value(x, at, LLVMTypeOf(v), LLVMGetAlignment(v));
	}
	if (LLVMIsAStoreInst(v)) {
		store_value(x, pointer, at, LLVMTypeOf(stored), value_of(x, stored));
		return NULL;
	}
	escape(x, value_of(x, stored)->lanes[0]);
	a = touch(x, pointer, at, (int64_t)LLVMStoreSizeOfType(x->layout, LLVMTypeOf(stored)),
		  KIND_READ | KIND_WRITE);
	a->atomic = "other";
	a->result_used = LLVMGetFirstUse(v);
	return unknown_of(x, LLVMTypeOf(v), "it depends on the result of an atomic");
}

const struct value *evaluate(struct extractor *x, LLVMValueRef v)
{
	LLVMOpcode opcode = opcode_of(v);

	switch (opcode) {
	case LLVMAlloca:
		pointer_to(x, v);
		return value_of(x, v);
	case LLVMCall:
		return evaluate_call(x);
	case LLVMGetElementPtr:
		return element_pointer(x, v);
	case LLVMLoad:
	case LLVMStore:
	case LLVMAtomicRMW:
	case LLVMAtomicCmpXchg:
		return memory_access(x, v);
	case LLVMAddrSpaceCast:
	case LLVMFreeze:
		return value_of(x, LLVMGetOperand(v, 0));
	case LLVMBitCast:
	case LLVMPtrToInt:
	case LLVMIntToPtr:
		return cast(x, v);
	case LLVMSelect:
	case LLVMExtractElement:
	case LLVMInsertElement:
	case LLVMShuffleVector:
		return (opcode == LLVMShuffleVector && !LLVMIsAInstruction(v)) ||
				       member_count(lane_type(x, LLVMTypeOf(LLVMGetOperand(v, 0)),
							      0, NULL)) ||
				       member_count(lane_type(x, LLVMTypeOf(v), 0, NULL))
			       ? unknown_of(x, LLVMTypeOf(v), unfollowed)
			       : rearrange(x, v);
	case LLVMExtractValue:
	case LLVMInsertValue:
		return member_access(x, v);
	case LLVMICmp:
	case LLVMFCmp:
	case LLVMFNeg:
		return lanewise(x, v);
	case LLVMFence:
		x->epoch++;
		return NULL;
	default:
		if ((int)opcode < COUNT_OF(ops) && ops[opcode])
			return lanewise(x, v);
		return LLVMGetTypeKind(LLVMTypeOf(v)) == LLVMVoidTypeKind
			       ? NULL
			       : unknown_of(x, LLVMTypeOf(v), unfollowed);
	}
}
