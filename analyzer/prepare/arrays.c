/* a[i] becomes i == 0 ? a[0] : i == 1 ? a[1] : ..., and a store likewise. */
#include "analyzer/prepare/prepare.h"

enum { MAX_SLOTS = 64, MAX_ACCESSES = 256 };

/* An access at constant + variable, where "variable" is a multiple of "stride". */
struct place {
	LLVMValueRef access, variable;
	int64_t constant, stride;
};

struct survey {
	struct editor *e;
	LLVMValueRef alloca;
	struct place places[MAX_ACCESSES];
	int count;
};

static struct place through(struct editor *e, struct place p, LLVMValueRef gep)
{
	LLVMTypeRef type = NULL;

	edit_before(e, gep);
	for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
		struct gep_step step = gep_step(e->layout, gep, i, &type);
		LLVMValueRef term;

		if (!step.index || LLVMIsAConstantInt(step.index)) {
			p.constant +=
				step.offset +
				(step.index ? step.stride * LLVMConstIntGetSExtValue(step.index)
					    : 0);
			continue;
		}
		term = LLVMBuildSExtOrBitCast(e->builder, step.index,
					      LLVMInt64TypeInContext(e->context), "");
		term = LLVMBuildMul(e->builder, term, int64_of(e, step.stride), "");
		p.variable = p.variable ? LLVMBuildAdd(e->builder, p.variable, term, "") : term;
		p.stride = (int64_t)wide_gcd(p.stride, step.stride);
	}
	return p;
}

/* Returns false if the array is used in a way that would keep it in memory anyway. */
static bool find_places(struct survey *s, LLVMValueRef pointer, struct place p)
{
	FOR_USES (use, pointer) {
		LLVMValueRef user = LLVMGetUser(use);
		LLVMOpcode op = opcode_of(user);

		if (op == LLVMGetElementPtr || op == LLVMAddrSpaceCast) {
			if (!find_places(s, user,
					 op == LLVMGetElementPtr ? through(s->e, p, user) : p))
				return false;
		} else if (op == LLVMLoad ||
			   (op == LLVMStore && LLVMGetOperand(user, 0) != pointer)) {
			if (s->count == MAX_ACCESSES)
				return false;
			p.access = user;
			s->places[s->count] = p;
			s->count += p.variable && p.stride;
		} else if (!starts_with(callee_name(user), "llvm.") || p.variable) {
			return false;
		}
	}
	return true;
}

static LLVMTypeRef accessed_type(const struct place *p)
{
	return LLVMTypeOf(LLVMIsALoadInst(p->access) ? p->access : LLVMGetOperand(p->access, 0));
}

/* The offsets that the access can have, a stride apart. The type's bounds are not trusted:
 * &a[n][-1] is legal. */
static struct range offsets_of(const struct survey *s, const struct place *p)
{
	LLVMTargetDataRef layout = s->e->layout;
	int64_t last = (int64_t)LLVMABISizeOfType(layout, LLVMGetAllocatedType(s->alloca)) -
		       (int64_t)LLVMStoreSizeOfType(layout, accessed_type(p));

	return RANGE(p->constant - wide_floor(p->constant, p->stride) * p->stride, last);
}

static void rewrite(struct survey *s, const struct place *p)
{
	struct editor *e = s->e;
	struct range offsets = offsets_of(s, p);
	LLVMValueRef result = NULL;

	edit_before(e, p->access);
	for (int64_t at = (int64_t)offsets.lo; at <= offsets.hi; at += p->stride) {
		LLVMValueRef slot = byte_offset(e, s->alloca, at),
			     old = LLVMBuildLoad2(e->builder, accessed_type(p), slot, "");

		if (LLVMIsALoadInst(p->access)) {
			LLVMValueRef below = LLVMBuildICmp(e->builder, LLVMIntSLT, p->variable,
							   int64_of(e, at - p->constant), "");

			result = result ? LLVMBuildSelect(e->builder, below, result, old, "") : old;
		} else {
			LLVMValueRef here = LLVMBuildICmp(e->builder, LLVMIntEQ, p->variable,
							  int64_of(e, at - p->constant), "");

			LLVMBuildStore(e->builder,
				       LLVMBuildSelect(e->builder, here,
						       LLVMGetOperand(p->access, 0), old, ""),
				       slot);
		}
	}
	if (result)
		LLVMReplaceAllUsesWith(p->access, result);
	LLVMInstructionEraseFromParent(p->access);
}

bool resolve_indices(struct editor *e, LLVMValueRef alloca)
{
	struct survey s = {.e = e, .alloca = alloca};

	if (!find_places(&s, alloca, (struct place){0}))
		return false;
	for (int i = 0; i < s.count; i++) {
		struct range offsets = offsets_of(&s, &s.places[i]);

		if (offsets.lo > offsets.hi ||
		    (offsets.hi - offsets.lo) / s.places[i].stride >= MAX_SLOTS)
			return false;
	}
	for (int i = 0; i < s.count; i++)
		rewrite(&s, &s.places[i]);
	return s.count;
}
